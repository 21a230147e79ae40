//! `#[pattern_set]`: a struct that patterns join, and whose fields are their options.

use darling::FromMeta;
use darling::util::Flag;
use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, ItemStruct, Path, Token, parse_quote};

use crate::mistakes::Mistakes;
use crate::model::{self, ArgumentList, List, Written};

#[derive(Default, FromMeta)]
#[darling(default)]
struct Arguments {
    includes: List<Expr>,
    converts: Flag,
    target: Option<Written>,
    converter: Option<Written>,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

impl ArgumentList for Arguments {
    fn examples() -> Vec<&'static str> {
        vec![
            "includes(OtherSet, &ONE_PATTERN)",
            "converts",
            "target = my_rules",
            "converter = my_converter()",
            "crate = path",
        ]
    }
}

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let Ok(mut set) = syn::parse2::<ItemStruct>(item.clone()) else {
        let message = "a set of patterns is a struct, whose fields are the patterns' options";
        mistakes.at(Span::call_site(), message);
        return quote!(#item #mistakes);
    };
    if !set.generics.params.is_empty() {
        let advice = "keep a function as an `Rc<dyn Fn(..)>`";
        mistakes.on(&set.generics, format!("a set of patterns cannot be generic; {advice}"));
        return quote!(#item #mistakes);
    }
    let arguments: Arguments = model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    // Last, so that it sees the struct as `#[transform_op]` leaves it.
    if !set.attrs.iter().any(derives_clone) {
        set.attrs.push(parse_quote!(#[derive(::core::clone::Clone)]));
    }

    let ir = model::crate_path(arguments.crate_path.as_ref());
    let ident = &set.ident;
    let suffix = format!("::{ident}");
    let docs = model::docs(&set.attrs);
    let included = &arguments.includes.0;
    let implementation = implementation(ident, &arguments, &mut mistakes);
    let texts = included.iter().map(|it| quote!(::core::stringify!(#it)));
    quote! {
        #set
        const _: () = {
            use #ir::pattern_expansion as __ir;
            static __DEF: __ir::PatternSetDef = __ir::PatternSetDef {
                path: ::core::concat!(::core::module_path!(), #suffix),
                docs: #docs,
                includes: &[#(#texts),*],
                members: __ir::Members::new(),
            };
            __ir::inventory::submit! { __ir::SetRegistration(&__DEF) }

            #[diagnostic::do_not_recommend]
            impl __ir::NamedSet for #ident {
                fn def() -> &'static __ir::PatternSetDef {
                    &__DEF
                }
            }

            #implementation
        };
        #mistakes
    }
}

fn implementation(ident: &Ident, arguments: &Arguments, mistakes: &mut Mistakes) -> TokenStream {
    let Arguments { includes: List(included), converts, target, converter, .. } = arguments;
    let of_conversion = target.iter().chain(converter).next();
    if let Some(Written(value)) = of_conversion.filter(|_| !converts.is_present()) {
        mistakes.on(value, "only a conversion has this; add `converts` to the macro's arguments");
    }
    if !converts.is_present() && of_conversion.is_none() {
        return quote! {
            #[diagnostic::do_not_recommend]
            impl __ir::Patterns for #ident {
                fn populate(&self, __patterns: &mut __ir::PatternSet) {
                    __ir::PatternSetDef::add_members(self, __patterns);
                    #(__patterns.include(#included);)*
                }
            }
        };
    }
    let target = target.iter().map(|Written(rules)| rules);
    let converter = converter.iter().map(|Written(converter)| converter);
    quote! {
        #[diagnostic::do_not_recommend]
        impl __ir::ConversionSet for #ident {}

        #[diagnostic::do_not_recommend]
        impl __ir::ConversionPatterns for #ident {
            fn populate(&self, __types: &__ir::Rc<__ir::TypeConverter>, __patterns: &mut __ir::ConversionPatternSet) {
                __patterns.add_members(self, __types);
                #(__patterns.include(#included, __types);)*
            }

            fn populate_target(&self, __types: &__ir::Rc<__ir::TypeConverter>, __target: &mut __ir::ConversionTarget) {
                #(__target.include(#included, __types);)*
                #(__ir::add_rules(__target, __types, #target);)*
            }

            #(fn type_converter(&self) -> ::core::option::Option<__ir::TypeConverter> {
                ::core::option::Option::Some(#converter)
            })*
        }
    }
}

fn derives_clone(attr: &Attribute) -> bool {
    let is_clone = |path: &Path| path.segments.last().is_some_and(|last| last.ident == "Clone");
    attr.path().is_ident("derive")
        && attr
            .parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)
            .is_ok_and(|derived| derived.iter().any(is_clone))
}
