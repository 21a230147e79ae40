//! `#[pdl::constraint]` and `#[pdl::rewrite]`: typed functions for PDL patterns to call.

use darling::FromMeta;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{FnArg, Ident, ItemFn, LitStr, Path, ReturnType, Type};

use crate::mistakes::Mistakes;
use crate::model::{self, ArgumentList};

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Constraint,
    Rewrite,
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct Arguments {
    name: Option<LitStr>,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

impl ArgumentList for Arguments {
    fn examples() -> Vec<&'static str> {
        vec!["name = \"has_one_use\"", "crate = path"]
    }
}

/// The types of the parameters, of which there is at least one, and of what is returned.
fn types(function: &ItemFn) -> Option<(Vec<&Type>, &Type)> {
    let inputs = function.sig.inputs.iter().map(|input| match input {
        FnArg::Typed(input) => Some(&*input.ty),
        FnArg::Receiver(_) => None,
    });
    let inputs: Vec<&Type> = inputs.collect::<Option<_>>()?;
    let ReturnType::Type(_, returned) = &function.sig.output else { return None };
    matches!(inputs.first(), Some(Type::Reference(_))).then_some((inputs, returned))
}

pub(crate) fn expand(role: Role, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let arguments: Arguments = model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    let (entry, outcome, example) = match role {
        Role::Constraint => {
            (quote!(NativeConstraint), quote!(Checked), "`fn name(ir: &Ir, value: Value) -> bool`")
        }
        Role::Rewrite => (
            quote!(NativeRewrite),
            quote!(Rewritten),
            "`fn name(rw: &mut Rewriter, op: Op) -> Matched`",
        ),
    };
    let function = syn::parse2::<ItemFn>(item.clone()).ok();
    let Some((function, (inputs, returned))) =
        function.as_ref().and_then(|it| Some((it, types(it)?)))
    else {
        let span = function.as_ref().map_or_else(Span::call_site, |it| it.sig.ident.span());
        mistakes.at(span, format!("a function for PDL is written as in {example}"));
        return quote!(#[allow(dead_code)] #item #mistakes);
    };

    let pdl = arguments.crate_path.map_or(quote!(pdl), |dialects| quote!(#dialects::pdl));
    let ident = &function.sig.ident;
    let name = arguments.name.map_or_else(|| ident.unraw().to_string(), |name| name.value());
    let context = Ident::new("context", Span::mixed_site().located_at(inputs[0].span()));
    let parameters = &inputs[1..];
    let positions = 0..parameters.len();
    let outcome = quote_spanned!(returned.span()=> <#returned as __pdl::#outcome>);
    quote! {
        #item
        const _: () = {
            use #pdl::expansion as __pdl;
            __pdl::inventory::submit! {
                __pdl::#entry::new(#name, |#context, __arguments| {
                    #outcome::entities(#ident(#context, #(<#parameters as __pdl::Typed>::of(&__arguments[#positions])),*))
                })
                .typed(&[#(<#parameters as __pdl::Typed>::ty),*], #outcome::types)
            }
        };
        #mistakes
    }
}
