//! The code through which Rust makes and reads a declared type or attribute.

use proc_macro2::TokenStream;
use quote::quote;

use super::{ParamsDef, Sort};
use crate::model::Field;

impl ParamsDef {
    pub(super) fn view(&self) -> TokenStream {
        let (ident, name) = (&self.declaration.ident, self.declaration.name());
        let (base, view) = match self.sort {
            Sort::Type => (quote!(__ir::Type), quote!(__ir::TypeView)),
            Sort::Attr => (quote!(__ir::Attr), quote!(__ir::AttrView)),
        };
        let accessors = self.declaration.fields.iter().map(accessor);
        let constructors = self.constructors();
        quote! {
            impl #ident {
                #constructors
                #(#accessors)*
            }

            impl #view for #ident {
                const NAME: &'static ::core::primitive::str = #name;
            }

            impl __ir::View for #ident {
                #[inline]
                fn table() -> &'static __ir::ParamsDef {
                    &__DEF
                }

                #[inline]
                fn wrap(viewed: #base) -> Self {
                    Self(viewed)
                }
            }

            impl ::core::ops::Deref for #ident {
                type Target = #base;

                #[inline]
                fn deref(&self) -> &#base {
                    &self.0
                }
            }

            impl ::core::convert::From<#ident> for #base {
                #[inline]
                fn from(view: #ident) -> Self {
                    view.0
                }
            }

            impl ::core::fmt::Display for #ident {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Display::fmt(&self.0, f)
                }
            }
        }
    }

    fn constructors(&self) -> TokenStream {
        let (ident, fields) = (&self.declaration.ident, &self.declaration.fields);
        if fields.is_empty() {
            return quote! {
                /// The only value.
                pub fn new() -> Self {
                    static ONLY: ::std::sync::OnceLock<#ident> = ::std::sync::OnceLock::new();
                    *ONLY.get_or_init(|| __ir::View::unchecked(&[]))
                }
            };
        }
        let names: Vec<_> = fields.iter().map(Field::parameter).collect();
        let types = fields.iter().map(|field| &field.ty);
        let traits = fields.iter().map(Field::as_trait);
        let parameters = quote!(#(#names: impl __ir::IntoAttr<#types>),*);
        let values = quote!(&[#(#traits::store(#names)),*]);
        quote! {
            /// The value with these parameters, or the rule that they break.
            pub fn try_new(#parameters) -> ::core::result::Result<Self, ::std::string::String> {
                __ir::View::checked(#values)
            }

            /// Like [`try_new`](Self::try_new), for parameters that are known to be valid. Panics if not.
            #[track_caller]
            pub fn new(#parameters) -> Self {
                __ir::View::valid(#values)
            }
        }
    }

    /// Lets the view be the type of an op's field, or of another's parameter.
    pub(super) fn as_field(&self) -> TokenStream {
        let ident = &self.declaration.ident;
        let description = match &self.arguments.description {
            Some(description) => description.value(),
            None => format!("{}{}", self.sort.sigil(), self.declaration.name()),
        };
        let first_byte = match &self.declaration.format {
            Some(format) if !self.declaration.fields.is_empty() => format.first_byte(),
            _ => self.sort.sigil() as u8,
        };
        let as_attribute = match self.sort {
            Sort::Type => quote! {
                const HOLDS_TYPES: bool = true;
                const AS_PARAM: ::core::option::Option<__ir::ParamSyntax> =
                    __ir::Some(__ir::ParamSyntax::stripped::<Self>(#first_byte));

                fn from_attr(attr: __ir::Attr) -> ::core::option::Option<Self> {
                    attr.as_type()?.cast()
                }
            },
            Sort::Attr => {
                let takes_type = self.self_type.is_some();
                quote! {
                    const FIRST_BYTE: u8 = #first_byte;
                    const TAKES_TYPE: bool = #takes_type;

                    fn from_attr(attr: __ir::Attr) -> ::core::option::Option<Self> {
                        attr.cast()
                    }
                    fn is_next(p: &mut __ir::Parser) -> bool {
                        __DEF.is_next(p)
                    }
                    fn parse(p: &mut __ir::Parser) -> __ir::ParseResult<__ir::Attr> {
                        __DEF.parse_stripped(p)
                    }
                    fn print(p: &mut __ir::Printer, attr: __ir::Attr) {
                        __DEF.print_stripped(p, attr)
                    }
                }
            }
        };
        let constraint = (self.sort == Sort::Type).then(|| self.as_constraint(&description));
        quote! {
            impl __ir::AttrValue for #ident {
                #as_attribute

                fn describe() -> ::std::string::String {
                    ::core::convert::Into::into(#description)
                }
                fn to_attr(&self) -> __ir::Attr {
                    ::core::convert::Into::into(self.0)
                }
            }
            #constraint
        }
    }

    fn as_constraint(&self, description: &str) -> TokenStream {
        let ident = &self.declaration.ident;
        let shape = match self.declaration.fields.is_empty() {
            true => quote!(
                const FIXED: ::core::option::Option<fn() -> __ir::Type> =
                    __ir::Some(|| Self::new().0);
            ),
            false => quote! {
                const DECLARED: ::core::option::Option<fn() -> &'static __ir::ParamsDef> = __ir::Some(|| &__DEF);
            },
        };
        quote! {
            impl __ir::TypeConstraint for #ident {
                const DESCRIPTION: &'static ::core::primitive::str = #description;
                #shape

                #[inline]
                fn accepts(ty: __ir::Type) -> bool {
                    ty.is::<Self>()
                }
            }
        }
    }
}

fn accessor(field: &Field) -> TokenStream {
    let Field { ident, ty, index, attrs, name, .. } = field;
    let as_trait = field.as_trait();
    let summary = format!("The parameter `{name}`.");
    let summary =
        attrs.iter().all(|attr| !attr.path().is_ident("doc")).then(|| quote!(#[doc = #summary]));
    quote! {
        #(#attrs)*
        #summary
        #[inline]
        pub fn #ident(self) -> #ty {
            #as_trait::read(__ir::View::params(self)[#index])
        }
    }
}
