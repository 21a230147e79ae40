//! The methods that read and change the fields of a payload op.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Ident};

use super::PayloadOp;
use crate::model::{Field, Kind};

impl PayloadOp {
    /// The methods for the fields that are `wanted`. `name` is an expression for the op's `OpName`.
    pub(super) fn accessors(
        &self,
        name: &TokenStream,
        wanted: impl Fn(&Field) -> bool,
    ) -> TokenStream {
        let op = &self.declaration;
        let plain = op.fields.iter().filter(|field| wanted(field)).map(|field| {
            let getter = getter(name, field);
            let setter = setter(name, field).filter(|_| self.is_free(&setter_name(&field.ident)));
            let locator = self.locator(name, field);
            quote!(#getter #setter #locator)
        });
        let mixed =
            self.mixed.iter().filter(|list| wanted(&op.fields[list.operands])).map(|list| {
                let (ident, ty, index) = (&list.ident, &list.ty, op.fields[list.operands].index);
                let docs = docs_or(&list.attrs, &format!("The list `{}`.", ident.unraw()));
                let setter = setter_name(ident);
                let summary = format!("Sets both parts of the list `{}`.", ident.unraw());
                let read = quote_spanned!(ty.span()=> __ir::mixed_field::<#ty>);
                quote! {
                    #docs
                    #[inline]
                    pub fn #ident(self, ir: &__ir::Ir) -> __ir::Vec<__ir::OpFoldResult> {
                        #read(#name, ir, self.0, #index)
                    }

                    #[doc = #summary]
                    #[inline]
                    pub fn #setter(self, rw: &mut __ir::Rewriter, list: &[__ir::OpFoldResult]) {
                        #name.set_mixed(rw, self.0, #index, list);
                    }
                }
            });
        plain.chain(mixed).collect()
    }

    /// Whether no field's getter has the name `method`.
    fn is_free(&self, method: &Ident) -> bool {
        self.declaration.fields.iter().all(|field| field.ident != *method)
    }

    /// What says where the field is: among the operands, or in an `OpState`.
    fn locator(&self, name: &TokenStream, field: &Field) -> Option<TokenStream> {
        let Field { ident, ty, index, name: text, .. } = field;
        let unless_taken = |suffix: &str| {
            let method = format_ident!("{}_{suffix}", ident.unraw());
            self.is_free(&method).then_some(method)
        };
        match field.kind {
            Kind::Attribute => {
                let key = format_ident!("{}_ATTR", ident.unraw().to_string().to_uppercase());
                let summary = format!("Names the attribute `{text}` where there is no op yet.");
                Some(quote! {
                    #[doc = #summary]
                    pub const #key: __ir::AttrKey<#ty> = __ir::AttrKey::new(#text);
                })
            }
            Kind::Operand if field.spelling() == "Vec" => {
                let method = unless_taken("range")?;
                let summary = format!("The positions of `{text}` among all operands.");
                Some(quote! {
                    #[doc = #summary]
                    #[inline]
                    pub fn #method(self, ir: &__ir::Ir) -> __ir::Range<::core::primitive::usize> {
                        #name.operand_range(ir, self.0, #index)
                    }
                })
            }
            Kind::Operand => {
                let (method, shape) = (unless_taken("use")?, field.shape());
                let summary = format!("The place where the op uses `{text}`.");
                let output = quote_spanned!(ty.span()=> #shape::Uses);
                Some(quote! {
                    #[doc = #summary]
                    #[inline]
                    pub fn #method(self, ir: &__ir::Ir) -> #output {
                        #shape::uses(ir, self.0, #name.operand_range(ir, self.0, #index))
                    }
                })
            }
            Kind::Result | Kind::Region | Kind::Successor => None,
        }
    }
}

fn setter_name(field: &Ident) -> Ident {
    format_ident!("set_{}", field.unraw())
}

/// `attrs`, and `summary` if they hold no doc comment.
pub(super) fn docs_or(attrs: &[Attribute], summary: &str) -> TokenStream {
    let has_docs = attrs.iter().any(|attr| attr.path().is_ident("doc"));
    let summary = (!has_docs).then(|| quote!(#[doc = #summary]));
    quote!(#(#attrs)* #summary)
}

fn getter(name: &TokenStream, field: &Field) -> TokenStream {
    let Field { ident, ty, index, attrs, .. } = field;
    let (as_trait, shape) = (field.as_trait(), field.shape());
    let (output, body) = match field.kind {
        Kind::Operand => (
            quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Value>),
            quote!(#shape::from_slice(#name.operand_group(ir, self.0, #index))),
        ),
        Kind::Result => (
            quote_spanned!(ty.span()=> #shape::Results),
            quote!(#shape::from_results(#name.result_group(ir, self.0, #index))),
        ),
        Kind::Successor => (
            quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Block>),
            quote!(#shape::from_slice(#name.successor_group(ir, self.0, #index))),
        ),
        Kind::Attribute => (quote!(#ty), quote!(#as_trait::field(#name, ir, self.0, #index))),
        Kind::Region => (quote!(#ty), quote!(#as_trait::field(ir, self.0, #index))),
    };
    let docs = docs_or(attrs, &format!("The {} `{}`.", field.kind.noun(), field.name));
    quote! {
        #docs
        #[inline]
        pub fn #ident(self, ir: &__ir::Ir) -> #output {
            #body
        }
    }
}

fn setter(name: &TokenStream, field: &Field) -> Option<TokenStream> {
    let Field { ty, index, options, .. } = field;
    let shape = field.shape();
    let (parameter, body) = match field.kind {
        Kind::Attribute => (
            quote!(impl __ir::IntoAttr<#ty>),
            quote!(#name.set_attribute(rw, self.0, #index, value.into_attr())),
        ),
        // An attribute describes these operands, and would no longer fit them.
        Kind::Operand if options.segments.is_some() || options.constants.is_some() => return None,
        Kind::Operand => (
            quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Value>),
            quote!(#name.set_operand_group(rw, self.0, #index, #shape::as_slice(&value))),
        ),
        Kind::Successor if field.spelling() == "Block" => {
            (quote!(__ir::Block), quote!(rw.set_successor(self.0, #index, value)))
        }
        Kind::Result | Kind::Region | Kind::Successor => return None,
    };
    let method = setter_name(&field.ident);
    let summary = format!("Sets the {} `{}`.", field.kind.noun(), field.name);
    Some(quote! {
        #[doc = #summary]
        #[inline]
        pub fn #method(self, rw: &mut __ir::Rewriter, value: #parameter) {
            #body;
        }
    })
}
