//! `#[derive(AttrEnum)]` and `attr_flags!`.

use darling::FromAttributes;
use darling::util::Flag;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Data, DeriveInput, Expr, Ident, LitStr, Path, Token, Visibility};

use crate::mistakes::Mistakes;
use crate::model;

#[derive(Default, FromAttributes)]
#[darling(attributes(attr_enum))]
struct Arguments {
    storage: Option<LitStr>,
    dialect: Option<LitStr>,
    bare: Flag,
    separator: Option<LitStr>,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

#[derive(FromAttributes)]
#[darling(attributes(attr_enum))]
struct CaseArguments {
    name: Option<String>,
}

/// One variant or flag: its keyword, and its number as an expression.
struct Case {
    keyword: String,
    bits: TokenStream,
}

fn keyword(
    ident: &Ident,
    attrs: &[Attribute],
    earlier: &[Case],
    mistakes: &mut Mistakes,
) -> String {
    let given =
        mistakes.handle(CaseArguments::from_attributes(attrs)).and_then(|arguments| arguments.name);
    let keyword = given.unwrap_or_else(|| model::snake_case(&ident.unraw().to_string()));
    if earlier.iter().any(|case| case.keyword == keyword) {
        mistakes.on(
            ident,
            format!(
                "an earlier case is also written `{keyword}`; add `#[attr_enum(name = \"..\")]`"
            ),
        );
    }
    keyword
}

fn storage(arguments: &Arguments, mistakes: &mut Mistakes) -> TokenStream {
    if let (Some(storage), Some(_)) = (&arguments.storage, &arguments.dialect) {
        mistakes.on(
            storage,
            "an enum is stored either as an integer or as a `dialect` attribute; remove one",
        );
    }
    match &arguments.dialect {
        Some(name) if arguments.bare.is_present() => quote!(BareDialect(#name)),
        Some(name) => quote!(Dialect(#name)),
        None => {
            let written =
                arguments.storage.as_ref().map_or_else(|| "i64".to_owned(), LitStr::value);
            let width = written
                .strip_prefix('i')
                .and_then(|width| width.parse::<u32>().ok())
                .filter(|width| (2..=64).contains(width));
            if width.is_none() {
                mistakes.on(
                    &arguments.storage,
                    "`storage` is an integer type, such as \"i32\" or \"i64\"",
                );
            }
            let width = width.unwrap_or(64);
            quote!(Integer(#width))
        }
    }
}

/// `conversions` holds `bits` and `from_bits`.
fn implement(
    ident: &Ident,
    attrs: &[Attribute],
    arguments: &Arguments,
    separator: TokenStream,
    cases: &[Case],
    conversions: TokenStream,
    mut mistakes: Mistakes,
) -> TokenStream {
    let ir = model::crate_path(arguments.crate_path.as_ref());
    let storage = storage(arguments, &mut mistakes);
    let cases = cases.iter().map(|Case { keyword, bits }| quote!((#keyword, #bits)));
    let dialect = arguments.dialect.iter();
    let (docs, rust_path) = (model::docs(attrs), crate::table::rust_path(ident));
    let first_byte =
        if arguments.dialect.is_some() && !arguments.bare.is_present() { b'<' } else { 0 };
    quote! {
        #[allow(unused_qualifications, clippy::all)]
        const _: () = {
            use #ir::def::expansion as __ir;

            const __DEF: &__ir::EnumDef =
                &__ir::EnumDef { cases: &[#(#cases),*], storage: __ir::EnumStorage::#storage, separator: #separator };

            impl __ir::AttrEnum for #ident {
                const DEF: &'static __ir::EnumDef = __DEF;
                #conversions
            }

            impl __ir::AttrValue for #ident {
                const FIRST_BYTE: u8 = #first_byte;
                const AS_PARAM: ::core::option::Option<__ir::ParamSyntax> = __ir::EnumDef::param_syntax::<Self>();

                fn describe() -> ::std::string::String {
                    __DEF.describe()
                }
                fn from_attr(attr: __ir::Attr) -> ::core::option::Option<Self> {
                    <Self as __ir::AttrEnum>::from_bits(__DEF.decode(attr)?)
                }
                fn to_attr(&self) -> __ir::Attr {
                    __DEF.encode(__ir::AttrEnum::bits(self))
                }
                fn is_next(p: &mut __ir::Parser) -> bool {
                    __DEF.is_next(p)
                }
                fn parse(p: &mut __ir::Parser) -> __ir::ParseResult<__ir::Attr> {
                    __DEF.parse(p)
                }
                fn print(p: &mut __ir::Printer, attr: __ir::Attr) {
                    __DEF.print(p, attr)
                }
            }

            #(__ir::register_attr! {
                __ir::DialectDef::declared(#dialect, #docs, #rust_path, __ir::DialectBody::Enum(__DEF))
            })*
            #mistakes
        };
    }
}

pub(crate) fn derive(item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let Some(item) = mistakes.handle(syn::parse2::<DeriveInput>(item)) else {
        return quote!(#mistakes);
    };
    let ident = &item.ident;
    let variants = match &item.data {
        Data::Enum(data) if data.variants.iter().all(|variant| variant.fields.is_empty()) => {
            &data.variants
        }
        _ => {
            mistakes.on(
                ident,
                "`AttrEnum` is for enums whose variants hold nothing; \
                 otherwise implement `AttrValue`",
            );
            return quote!(#mistakes);
        }
    };
    let arguments = mistakes.handle(Arguments::from_attributes(&item.attrs)).unwrap_or_default();
    if let Some(separator) = &arguments.separator {
        mistakes.on(separator, "only flags have a separator; declare them with `attr_flags!`");
    }
    let mut cases = Vec::new();
    for syn::Variant { ident: variant, attrs, .. } in variants {
        cases.push(Case {
            keyword: keyword(variant, attrs, &cases, &mut mistakes),
            bits: quote!(#ident::#variant as u64),
        });
    }
    let variants = variants.iter().map(|variant| &variant.ident);
    let conversions = quote! {
        fn bits(&self) -> u64 {
            *self as u64
        }
        fn from_bits(bits: u64) -> ::core::option::Option<Self> {
            #(if bits == Self::#variants as u64 { return __ir::Some(Self::#variants); })*
            __ir::None
        }
    };
    implement(ident, &item.attrs, &arguments, quote!(__ir::None), &cases, conversions, mistakes)
}

/// `struct Name { const FLAG = 1; }`.
struct Flags {
    attrs: Vec<Attribute>,
    vis: Visibility,
    ident: Ident,
    flags: Vec<(Vec<Attribute>, Ident, Expr)>,
}

impl Parse for Flags {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (attrs, vis) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![struct]>()?;
        let ident = input.parse()?;
        let body;
        syn::braced!(body in input);
        let mut flags = Vec::new();
        while !body.is_empty() {
            let attrs = body.call(Attribute::parse_outer)?;
            body.parse::<Token![const]>()?;
            let name = body.parse()?;
            body.parse::<Token![=]>()?;
            flags.push((attrs, name, body.parse()?));
            body.parse::<Token![;]>()?;
        }
        Ok(Flags { attrs, vis, ident, flags })
    }
}

fn other_attrs(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| !attr.path().is_ident("attr_enum"))
}

pub(crate) fn flags(item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let Some(Flags { attrs, vis, ident, flags }) = mistakes.handle(syn::parse2(item)) else {
        return quote!(#mistakes);
    };
    let arguments = mistakes.handle(Arguments::from_attributes(&attrs)).unwrap_or_default();
    let mut cases = Vec::new();
    for (attrs, name, _) in &flags {
        cases.push(Case {
            keyword: keyword(name, attrs, &cases, &mut mistakes),
            bits: quote!(#ident::#name.bits()),
        });
    }
    let constants = flags.iter().map(|(attrs, name, bits)| {
        let attrs = other_attrs(attrs);
        quote!(#(#attrs)* const #name = #bits;)
    });
    let conversions = quote! {
        fn bits(&self) -> u64 {
            self.0
        }
        fn from_bits(bits: u64) -> ::core::option::Option<Self> {
            #ident::from_bits(bits)
        }
    };
    let separator = arguments.separator.as_ref().map_or_else(|| "|".to_owned(), LitStr::value);
    let implementation = implement(
        &ident,
        &attrs,
        &arguments,
        quote!(__ir::Some(#separator)),
        &cases,
        conversions,
        mistakes,
    );
    let ir = model::crate_path(arguments.crate_path.as_ref());
    let attrs = other_attrs(&attrs);
    quote! {
        #(#attrs)*
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::default::Default)]
        #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
        #vis struct #ident(u64);

        #ir::def::expansion::bitflags::bitflags! {
            impl #ident: u64 {
                #(#constants)*
            }
        }
        #implementation
    }
}
