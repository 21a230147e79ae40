//! `#[op]`: a payload op, seen through a typed view.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Path, Token};

use crate::mistakes::Mistakes;
use crate::model::{self, Arguments, Declaration, Field, Flavor, Kind};
use crate::table::{self, Additions};

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item = match model::parse_struct(item) {
        Ok(item) => item,
        Err(fallback) => return fallback,
    };
    let mut mistakes = Mistakes::default();
    let arguments: Option<Arguments> = model::parse_arguments(arguments, &mut mistakes);
    let op = Declaration::new(Flavor::Payload, arguments, item, &mut mistakes);

    let ir = model::crate_path(op.arguments.crate_path.as_ref());
    let table =
        table::generate(&op, &ir, Additions { items: view(&op), ..Additions::default() }, mistakes);
    let Declaration { ident, vis, attrs, .. } = &op;
    let derives = missing_derives(attrs);
    quote! {
        #(#attrs)*
        #[derive(#(::core::#derives),*)]
        #vis struct #ident(#ir::Op);
        #table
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

fn view(op: &Declaration) -> TokenStream {
    let (ident, name) = (&op.ident, op.name());
    let accessors = op.fields.iter().map(accessors);
    let constructor = constructor(op);
    quote! {
        impl #ident {
            #(#accessors)*
            #constructor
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

        impl ::core::ops::Deref for #ident {
            type Target = __ir::Op;

            #[inline]
            fn deref(&self) -> &__ir::Op {
                &self.0
            }
        }

        impl ::core::convert::From<#ident> for __ir::Op {
            #[inline]
            fn from(view: #ident) -> Self {
                view.0
            }
        }
    }
}

fn accessors(field: &Field) -> TokenStream {
    let Field { ident, ty, index, attrs, name, .. } = field;
    let (as_trait, shape) = (field.as_trait(), field.shape());
    let (output, body) = match field.kind {
        Kind::Operand => (
            quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Value>),
            quote!(#shape::from_slice(__NAME.operand_group(ir, self.0, #index))),
        ),
        Kind::Result => (
            quote_spanned!(ty.span()=> #shape::Results),
            quote!(#shape::from_results(__NAME.result_group(ir, self.0, #index))),
        ),
        Kind::Successor => (
            quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Block>),
            quote!(#shape::from_slice(__NAME.successor_group(ir, self.0, #index))),
        ),
        Kind::Attribute => (quote!(#ty), quote!(#as_trait::field(__NAME, ir, self.0, #index))),
        Kind::Region => (quote!(#ty), quote!(#as_trait::field(ir, self.0, #index))),
    };
    let summary = format!("The {} `{name}`.", field.kind.noun());
    let summary =
        attrs.iter().all(|attr| !attr.path().is_ident("doc")).then(|| quote!(#[doc = #summary]));
    let setter = (field.kind == Kind::Attribute).then(|| {
        let (setter, summary) =
            (format_ident!("set_{}", ident.unraw()), format!("Sets the attribute `{name}`."));
        quote! {
            #[doc = #summary]
            pub fn #setter(self, rw: &mut __ir::Rewriter, value: impl __ir::IntoAttr<#ty>) {
                __NAME.set_attribute(rw, self.0, #index, value.into_attr());
            }
        }
    });
    quote! {
        #(#attrs)*
        #summary
        #[inline]
        pub fn #ident(self, ir: &__ir::Ir) -> #output {
            #body
        }
        #setter
    }
}

fn constructor(op: &Declaration) -> TokenStream {
    let [rw, builder] = ["rw", "builder"].map(|name| Ident::new(name, Span::mixed_site()));
    let results = op.results_to_give();
    let parameter = |field: &Field| {
        let (Field { ty, index, .. }, ident) = (field, field.parameter());
        let shape = field.shape();
        let items = quote!(#shape::as_slice(&#ident));
        let is_optional = field.options.default.is_some()
            || matches!(field.spelling().as_str(), "Option" | "bool");
        let (ty, call) = match field.kind {
            Kind::Operand => (
                quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Value>),
                quote!(operands(#index, #items)),
            ),
            Kind::Successor => (
                quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Block>),
                quote!(successors(#items)),
            ),
            Kind::Result if results.iter().any(|given| given.index == *index) => (
                quote_spanned!(ty.span()=> #shape::Of<'_, __ir::Type>),
                quote!(results(#index, #items)),
            ),
            Kind::Attribute if !is_optional => {
                (quote!(impl __ir::IntoAttr<#ty>), quote!(attribute(#index, #ident.into_attr())))
            }
            Kind::Region if field.spelling() == "Vec" => {
                (quote!(::core::primitive::usize), quote!(variadic_regions(#ident)))
            }
            _ => return None,
        };
        Some((quote!(#ident: #ty), call))
    };
    let (parameters, calls): (Vec<_>, Vec<_>) = op.fields.iter().filter_map(parameter).unzip();
    quote! {
        /// Creates the op at the rewriter's insertion point and location, with empty regions.
        #[inline]
        #[allow(unused_mut)]
        pub fn create(#rw: &mut __ir::Rewriter, #(#parameters),*) -> Self {
            let mut #builder = __ir::OpBuilder::new(__NAME);
            #(#builder.#calls;)*
            Self(#builder.create(#rw))
        }
    }
}
