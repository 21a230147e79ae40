//! The builder with which Rust code puts a transform op into a script.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::TransformOp;
use crate::model::{Field, Kind};

/// One thing that a builder can be told: a parameter, and the statement that records it in `__builder`.
struct Input {
    ident: Ident,
    ty: TokenStream,
    record: TokenStream,
    is_required: bool,
}

fn script_values(field: &Field) -> TokenStream {
    let (span, field) = (field.ty.span(), field.as_trait());
    quote_spanned!(span=> #field::Each<__rt::ScriptValue<<#field::Handle as __rt::Handle>::Kind>>)
}

impl TransformOp<'_> {
    fn inputs(&self) -> Vec<Input> {
        let plain = self.plain_fields().filter_map(|field| {
            let (Field { index, ty, .. }, ident) = (field, field.parameter());
            let (as_trait, shape) = (field.as_trait(), field.shape());
            let is_list = field.spelling() == "Vec";
            let is_spared =
                field.options.default.is_some() || matches!(&*field.spelling(), "Option" | "bool");
            let (ty, record, is_required) = match field.kind {
                Kind::Operand => (
                    script_values(field),
                    quote!(#as_trait::set_operands(&mut __builder, #index, #ident)),
                    !is_spared && !is_list,
                ),
                Kind::Result => (
                    quote_spanned!(ty.span()=> #shape::Of<'_, __rt::Type>),
                    quote!(__builder.results(#index, #shape::as_slice(&#ident))),
                    false,
                ),
                Kind::Attribute => (
                    quote!(impl __rt::IntoAttr<#ty>),
                    quote!(__builder.attribute(#index, #ident.into_attr())),
                    !is_spared,
                ),
                Kind::Region if is_list => (
                    quote!(::core::primitive::usize),
                    quote!(__builder.variadic_regions(#ident)),
                    false,
                ),
                Kind::Region | Kind::Successor => return None,
            };
            Some(Input { ident, ty, record, is_required })
        });
        let mixed = self.mixed.iter().map(|mixed| {
            let (ident, parts) = (&mixed.ident, mixed.parts(self.declaration));
            let size = quote!(impl ::core::convert::Into<__rt::ScriptSize>);
            Input {
                ident: ident.clone(),
                ty: quote!(impl ::core::iter::IntoIterator<Item = #size>),
                record: quote!(__rt::SizeFields::set(#parts, &mut __builder, #ident)),
                is_required: false,
            }
        });
        plain.chain(mixed).collect()
    }

    /// The builder's `create`, which fills the regions and returns the results.
    fn create(&self) -> TokenStream {
        let op = self.declaration;
        let results = op.fields_of(Kind::Result);
        let (indices, traits): (Vec<_>, Vec<_>) =
            results.clone().map(|field| (field.index, field.as_trait())).unzip();
        let results = results.map(script_values);
        let (bodies, regions): (Vec<_>, Vec<_>) =
            op.required_regions().map(|region| (&region.ident, region.index)).unzip();
        let closure = op.region_closure();
        let fill = op.fill_method();
        quote! {
            #[inline]
            pub fn create(self, __rw: &mut __rt::Rewriter #(, #bodies: #closure)*) -> (#(#results),*) {
                let __op = self.0.create(__rw);
                #(__NAME.#fill(__rw, __op, #regions, #bodies);)*
                (#(#traits::script_values(__rw, __op, #indices)),*)
            }
        }
    }

    /// The results and attributes that the builder can be told, which is all, if it has `create`.
    pub(super) fn given_to_create(&self) -> Option<TokenStream> {
        let op = self.declaration;
        let slots =
            op.fields_of(Kind::Result).chain(op.fields_of(Kind::Attribute)).map(Field::slot);
        op.has_create().then(|| quote!(&[#(#slots),*]))
    }

    pub(super) fn builder(&self) -> TokenStream {
        let (required, optional): (Vec<_>, Vec<_>) =
            self.inputs().into_iter().partition(|input| input.is_required);
        let parameters = required.iter().map(|Input { ident, ty, .. }| quote!(#ident: #ty));
        let records = required.iter().map(|input| &input.record);
        let setters = optional.iter().map(|Input { ident, ty, record, .. }| {
            quote! {
                #[inline]
                pub fn #ident(self, #ident: #ty) -> Self {
                    let mut __builder = self.0;
                    #record;
                    Self(__builder)
                }
            }
        });
        let (indices, traits): (Vec<_>, Vec<_>) = self
            .declaration
            .fields_of(Kind::Result)
            .map(|field| (field.index, field.as_trait()))
            .unzip();
        let methods: String =
            optional.iter().map(|input| format!("`{}`, ", input.ident.unraw())).collect();
        let create = self.declaration.has_create().then(|| self.create());
        let finishers = match (&create, self.declaration.required_regions().next()) {
            (Some(_), None) => {
                "`create`, which returns the op's results, and `create_op`".to_owned()
            }
            (Some(_), Some(_)) => format!(
                "`create`, which returns the op's results, and `create_op`, which leaves the regions empty. \
                 `create` takes a closure for each region, which runs in the new block, gets its arguments, {}",
                self.declaration.how_closure_ends()
            ),
            (None, _) => {
                "`create_op`, whose op is not valid until the caller has completed it".to_owned()
            }
        };
        let docs = format!(
            "Starts this op in a script. The builder has the methods {methods}{finishers}."
        );
        let ident = &self.declaration.ident;
        quote! {
            #[must_use = "nothing is added to the script until `create` is called"]
            pub struct __Builder(__rt::OpBuilder);

            #[allow(unused_mut)]
            impl #ident {
                #[doc = #docs]
                #[inline]
                pub fn builder(#(#parameters),*) -> __Builder {
                    let mut __builder = __rt::OpBuilder::new(__NAME);
                    #(#records;)*
                    #(#traits::set_default_type(&mut __builder, __NAME, #indices);)*
                    __Builder(__builder)
                }
            }

            impl __Builder {
                #(#setters)*

                #create

                #[inline]
                pub fn create_op(self, __rw: &mut __rt::Rewriter) -> __rt::Op {
                    self.0.create(__rw)
                }
            }
        }
    }
}
