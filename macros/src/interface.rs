//! `#[op_interface]` and `#[attach]`.

use darling::FromMeta;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{ItemImpl, ItemTrait, Path};

use crate::mistakes::Mistakes;
use crate::model;

#[derive(FromMeta)]
struct Arguments {
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

impl model::ArgumentList for Arguments {
    fn examples() -> Vec<&'static str> {
        vec!["crate = path"]
    }
}

fn expansion_path(arguments: TokenStream, mistakes: &mut Mistakes) -> TokenStream {
    let arguments: Option<Arguments> = model::parse_arguments(arguments, mistakes);
    let ir = model::crate_path(arguments.and_then(|arguments| arguments.crate_path).as_ref());
    quote!(#ir::def::expansion)
}

pub(crate) fn declare(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let ir = expansion_path(arguments, &mut mistakes);
    let marker = mistakes.handle(syn::parse2::<ItemTrait>(item.clone())).map(|ItemTrait { ident, .. }| {
        let name = ident.to_string();
        quote!(impl #ir::Interface for dyn #ident { const NAME: &'static ::core::primitive::str = #name; })
    });
    quote!(#item #marker #mistakes)
}

pub(crate) fn attach(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let ir = expansion_path(arguments, &mut mistakes);
    let registration = match mistakes.handle(syn::parse2::<ItemImpl>(item.clone())) {
        Some(ItemImpl { trait_: Some((interface, _)), self_ty: op, generics, .. })
            if generics.params.is_empty() =>
        {
            quote! {
                #ir::inventory::submit! {
                    #ir::Attachment(
                        <#op as #ir::FromOp>::declared_name,
                        &const {
                            #ir::Maker::<dyn #interface>::new(|ir, op| {
                                ::std::boxed::Box::new(<#op as #ir::FromOp>::from_op(ir, op))
                            })
                        },
                    )
                }
            }
        }
        Some(other) => {
            mistakes
                .on(other.self_ty, "`#[attach]` goes on `impl Interface for SomeOp`, for one op");
            TokenStream::new()
        }
        None => TokenStream::new(),
    };
    quote!(#item #registration #mistakes)
}
