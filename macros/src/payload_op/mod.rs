//! `#[op]`: a payload op, seen through a typed view.

mod accessors;
mod constructor;
mod family_view;
mod mixed;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, ItemStruct, Path, Token};

use self::mixed::Mixed;
use crate::family::Family;
use crate::mistakes::Mistakes;
use crate::model::{self, Arguments, Declaration, Flavor};
use crate::table::{self, Additions, Membership};

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = match model::parse_struct(item) {
        Ok(item) => item,
        Err(fallback) => return fallback,
    };
    if Family::is_declared_by(&item) {
        return family_view::expand(Family::read(arguments, item));
    }
    let mut mistakes = Mistakes::default();
    let op = PayloadOp::read(arguments, item, &mut mistakes);
    op.generate(None, mistakes)
}

struct PayloadOp {
    declaration: Declaration,
    mixed: Vec<Mixed>,
}

impl PayloadOp {
    fn read(arguments: TokenStream, item: ItemStruct, mistakes: &mut Mistakes) -> Self {
        let arguments: Option<Arguments> = model::parse_arguments(arguments, mistakes);
        let (item, lists) = mixed::lower(item, mistakes);
        let mut declaration = Declaration::new(Flavor::Payload, arguments, item, mistakes);
        let mixed = lists.into_iter().filter_map(|list| list.link(&mut declaration, mistakes));
        let mixed = mixed.collect();
        PayloadOp { declaration, mixed }
    }

    fn generate(&self, membership: Option<Membership>, mistakes: Mistakes) -> TokenStream {
        let op = &self.declaration;
        let ir = model::crate_path(op.arguments.crate_path.as_ref());
        let additions = Additions {
            items: self.view(),
            given_to_create: self.given_to_create(),
            membership,
            ..Additions::default()
        };
        let table = table::generate(op, &ir, additions, mistakes);
        let Declaration { ident, vis, attrs, .. } = op;
        let derives = missing_derives(attrs);
        quote! {
            #(#attrs)*
            #[derive(#(::core::#derives),*)]
            #vis struct #ident(#ir::Op);
            #table
        }
    }

    fn view(&self) -> TokenStream {
        let (ident, name) = (&self.declaration.ident, self.declaration.name());
        let accessors = self.accessors(&quote!(__NAME), |_| true);
        let constructors = self.constructors();
        let conversions = conversions_to_op(ident);
        quote! {
            impl #ident {
                #accessors
                #constructors
            }

            impl __ir::OpView for #ident {
                const NAME: &'static ::core::primitive::str = #name;

                #[inline]
                fn op_name() -> __ir::OpName {
                    __NAME
                }

                #[inline]
                fn from_op_unchecked(op: __ir::Op) -> Self {
                    Self(op)
                }
            }

            #conversions
        }
    }
}

/// For a view whose first field is the op.
fn conversions_to_op(view: &Ident) -> TokenStream {
    quote! {
        impl ::core::ops::Deref for #view {
            type Target = __ir::Op;

            #[inline]
            fn deref(&self) -> &__ir::Op {
                &self.0
            }
        }

        impl ::core::convert::From<#view> for __ir::Op {
            #[inline]
            fn from(view: #view) -> Self {
                view.0
            }
        }
    }
}

/// What every view derives, less what the user has derived already.
pub(crate) fn missing_derives(attrs: &[Attribute]) -> Vec<TokenStream> {
    let lists = attrs.iter().filter(|attr| attr.path().is_ident("derive")).filter_map(|attr| {
        attr.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated).ok()
    });
    let written: Vec<Ident> =
        lists.flatten().filter_map(|path| Some(path.segments.last()?.ident.clone())).collect();
    let needed = [
        ("clone", "Clone"),
        ("marker", "Copy"),
        ("fmt", "Debug"),
        ("cmp", "PartialEq"),
        ("cmp", "Eq"),
        ("hash", "Hash"),
    ];
    let missing = needed.into_iter().filter(|(_, name)| written.iter().all(|other| other != name));
    let path = |(module, name)| {
        let (module, name) = (format_ident!("{module}"), format_ident!("{name}"));
        quote!(#module::#name)
    };
    missing.map(path).collect()
}
