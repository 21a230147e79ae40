//! `#[op_interface]` and `#[attach]`.

use darling::FromMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{ItemImpl, ItemTrait, Path, parse_quote};

use crate::mistakes::Mistakes;
use crate::model::{self, ArgumentList};

#[derive(Default, FromMeta)]
struct InterfaceArguments {
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

impl ArgumentList for InterfaceArguments {
    fn examples() -> Vec<&'static str> {
        vec!["crate = path"]
    }
}

#[derive(Default, FromMeta)]
struct AttachArguments {
    /// The type is not an op.
    none: Flag,
    /// The type is a class of ops: all that have this interface.
    through: Option<Path>,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

impl ArgumentList for AttachArguments {
    fn examples() -> Vec<&'static str> {
        vec!["crate = path", "none", "through = StructuredOp"]
    }
}

pub(crate) fn declare(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let arguments: InterfaceArguments =
        model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    let ir = model::crate_path(arguments.crate_path.as_ref());
    let Some(mut declared) = mistakes.handle(syn::parse2::<ItemTrait>(item.clone())) else {
        return quote!(#item #mistakes);
    };
    // The trait cannot name `dyn` of itself among its own bounds, so another trait does.
    let bound = format_ident!("__{}IsAttached", declared.ident.unraw());
    declared.colon_token.get_or_insert_default();
    declared.supertraits.push(parse_quote!(#bound));
    let ItemTrait { ident, vis, attrs, .. } = &declared;
    let (name, docs) = (ident.to_string(), model::docs(attrs));
    let message =
        format!("`{name}` is not attached to `{{Self}}`, so `op.interface` would not find it");
    quote! {
        #declared

        #[doc(hidden)]
        #[diagnostic::on_unimplemented(
            message = #message,
            label = "put `#[attach]` on this `impl`",
            note = "for a type that is not an op, write `#[attach(none)]`"
        )]
        #vis trait #bound {}

        #[diagnostic::do_not_recommend]
        impl<T: #ir::def::expansion::Attached<dyn #ident>> #bound for T {}

        impl #ir::def::Interface for dyn #ident {
            const NAME: &'static ::core::primitive::str = #name;
        }

        #ir::def::expansion::inventory::submit! {
            #ir::def::InterfaceDef {
                name: #name,
                docs: #docs,
                module_path: ::core::module_path!(),
                is_implemented_by: #ir::OpName::implements::<dyn #ident>,
            }
        }
        #mistakes
    }
}

pub(crate) fn attach(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let arguments: AttachArguments =
        model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    let ir = model::crate_path(arguments.crate_path.as_ref());
    let ir = quote!(#ir::def::expansion);
    let Some(written) = mistakes.handle(syn::parse2::<ItemImpl>(item.clone())) else {
        return quote!(#item #mistakes);
    };
    let ItemImpl { trait_, self_ty: op, generics, .. } = &written;
    let is_listed = !arguments.none.is_present();
    if trait_.is_none() || (is_listed && !generics.params.is_empty()) {
        mistakes.on(op, "`#[attach]` goes on `impl Interface for SomeOp`, for one op");
    }
    let Some((interface, _)) = trait_ else { return quote!(#item #mistakes) };
    let object = quote_spanned!(interface.span()=> dyn #interface);
    let registration = (is_listed && !mistakes.any()).then(|| {
        if let Some(base) = &arguments.through {
            return quote! {
                #ir::inventory::submit! {
                    #ir::Derivation(
                        ::std::any::TypeId::of::<#ir::Maker<dyn #base>>,
                        &const {
                            #ir::maker::<#object>(|ir, op| {
                                ::std::boxed::Box::new(#ir::classify_derived::<#op>(ir, op))
                            })
                        },
                    )
                }
            };
        }
        quote! {
            #ir::inventory::submit! {
                #ir::Attachment(
                    <#op as #ir::FromOp>::declares,
                    &const {
                        #ir::maker::<#object>(|ir, op| {
                            ::std::boxed::Box::new(<#op as #ir::FromOp>::from_op(ir, op))
                        })
                    },
                )
            }
        }
    });
    let (parameters, _, bounds) = generics.split_for_impl();
    quote! {
        #item
        impl #parameters #ir::Attached<#object> for #op #bounds {}
        #registration
        #mistakes
    }
}
