//! The functions that create a payload op and fill its regions.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::PayloadOp;
use crate::model::{Field, Kind};

/// One thing that a constructor is told, and the call that hands it to the `OpBuilder`.
struct Parameter {
    ident: Ident,
    ty: TokenStream,
    call: TokenStream,
}

impl PayloadOp {
    pub(super) fn constructors(&self) -> TokenStream {
        let [rw, builder] = ["rw", "builder"].map(|name| Ident::new(name, Span::mixed_site()));
        let parameters = self.parameters();
        let calls = parameters.iter().map(|parameter| &parameter.call);
        let signature = parameters.iter().map(|Parameter { ident, ty, .. }| quote!(#ident: #ty));
        let signature = quote!(#rw: &mut __ir::Rewriter, #(#signature,)*);
        let body = quote! {
            let mut #builder = __ir::OpBuilder::new(__NAME);
            #(#builder.#calls;)*
            Self(#builder.create(#rw))
        };
        let regions = self.declaration.fields_of(Kind::Region);
        if regions.clone().next().is_none() {
            if !self.declaration.has_create() {
                return TokenStream::new();
            }
            return quote! {
                /// Creates the op at the rewriter's insertion point and location.
                #[inline]
                #[allow(unused_mut)]
                pub fn create(#signature) -> Self {
                    #body
                }
            };
        }
        let fillers =
            regions.filter(|region| self.declaration.can_fill(region)).map(|it| self.filler(it));
        let create = self.declaration.has_create().then(|| {
            let names = parameters.iter().map(|parameter| &parameter.ident);
            let bodies: Vec<_> =
                self.declaration.required_regions().map(|region| &region.ident).collect();
            let fillers = bodies.iter().map(|body| filler_name(body));
            let closure = self.declaration.region_closure();
            quote! {
                /// Creates the op at the rewriter's insertion point and location. Each closure fills a
                /// region, as for its `fill_` method.
                #[inline]
                pub fn create(#signature #(#bodies: #closure),*) -> Self {
                    let #builder = Self::create_unfilled(#rw, #(#names),*);
                    #(#builder.#fillers(#rw, #bodies);)*
                    #builder
                }
            }
        });
        quote! {
            /// Creates the op with no block in its regions. It is not valid until the caller has filled
            /// them, for instance with the blocks of the op that it replaces.
            #[inline]
            #[allow(unused_mut)]
            pub fn create_unfilled(#signature) -> Self {
                #body
            }
            #create
            #(#fillers)*
        }
    }

    /// The results and attributes that `create` takes, if it exists, as a slice of `Slot`s.
    pub(super) fn given_to_create(&self) -> Option<TokenStream> {
        let op = &self.declaration;
        let attributes = op.fields_of(Kind::Attribute).filter(|field| !is_optional(field));
        let slots = op.results_to_give().into_iter().chain(attributes).map(Field::slot);
        self.declaration.has_create().then(|| quote!(&[#(#slots),*]))
    }

    fn filler(&self, region: &Field) -> TokenStream {
        let ending = self.declaration.how_closure_ends();
        let method = self.declaration.fill_method();
        let summary = format!(
            "Gives the empty region `{}` its block. `body` runs with the insertion point in the \
             block, gets its arguments, {ending}.",
            region.name
        );
        let (filler, closure, index) =
            (filler_name(&region.ident), self.declaration.region_closure(), region.index);
        quote! {
            #[doc = #summary]
            #[inline]
            pub fn #filler(self, rw: &mut __ir::Rewriter, body: #closure) {
                __NAME.#method(rw, self.0, #index, body);
            }
        }
    }

    fn parameters(&self) -> Vec<Parameter> {
        let op = &self.declaration;
        let results = op.results_to_give();
        let parameter = |(position, field): (usize, &Field)| {
            let (Field { ty, index, .. }, ident) = (field, field.parameter());
            if let Some(list) = self.mixed.iter().find(|list| list.operands == position) {
                let ident = list.ident.clone();
                let call = quote!(mixed(#index, #ident));
                return Some(Parameter { ident, ty: quote!(&[__ir::OpFoldResult]), call });
            }
            if self.mixed.iter().any(|list| list.constants == position) || field.is_implied {
                return None;
            }
            let shape = field.shape();
            let items = quote!(#shape::as_slice(&#ident));
            let (ty, call) = match field.kind {
                Kind::Operand if field.options.segments.is_some() => {
                    (quote!(&[&[__ir::Value]]), quote!(operand_lists(#index, #ident)))
                }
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
                Kind::Attribute if !is_optional(field) => (
                    quote!(impl __ir::IntoAttr<#ty>),
                    quote!(attribute(#index, #ident.into_attr())),
                ),
                Kind::Region if field.spelling() == "Vec" => {
                    (quote!(::core::primitive::usize), quote!(variadic_regions(#ident)))
                }
                _ => return None,
            };
            Some(Parameter { ident, ty, call })
        };
        op.fields.iter().enumerate().filter_map(parameter).collect()
    }
}

fn filler_name(region: &Ident) -> Ident {
    format_ident!("fill_{}", region.unraw())
}

fn is_optional(attribute: &Field) -> bool {
    attribute.options.default.is_some() || matches!(&*attribute.spelling(), "Option" | "bool")
}
