//! The arguments that `#[op]` and `#[transform_op]` share.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, LitStr, Meta, Path, RangeLimits, Token};

use crate::mistakes::Mistakes;

#[derive(Default, FromMeta)]
#[darling(default)]
pub(crate) struct Arguments {
    pub name: Option<LitStr>,
    pub format: Option<LitStr>,
    pub custom_syntax: Flag,
    pub infer_types: Flag,
    #[darling(multiple)]
    pub traits: Vec<List<Ident>>,
    #[darling(multiple)]
    pub same_type: Vec<List<Ident>>,
    #[darling(multiple)]
    pub derived_type: Vec<List<Derivation>>,
    pub effects: List<Ident>,
    pub parent: List<LitStr>,
    pub terminator: Option<LitStr>,
    pub default_dialect: Option<LitStr>,
    pub result_name: Option<LitStr>,
    #[darling(rename = "crate")]
    pub crate_path: Option<Path>,
}

impl Arguments {
    pub fn traits(&self) -> impl Iterator<Item = &Ident> {
        self.traits.iter().flat_map(|list| &list.0)
    }

    pub fn derivations(&self) -> impl Iterator<Item = &Derivation> {
        self.derived_type.iter().flat_map(|list| &list.0)
    }
}

/// Reads the arguments of an attribute macro.
pub(crate) fn parse_arguments<T: FromMeta>(
    tokens: TokenStream,
    mistakes: &mut Mistakes,
) -> Option<T> {
    let mut items = mistakes.handle(NestedMeta::parse_meta_list(tokens))?;
    mistakes.handle(T::from_list(&items)).or_else(|| {
        // The arguments that are right still shape the code, so the wrong one causes no further errors.
        items.retain(|item| T::from_list(std::slice::from_ref(item)).is_ok());
        T::from_list(&items).ok()
    })
}

/// The path of `transform-ir`. It is relative, so that a prelude can supply it to a crate that does not
/// depend on `transform-ir` itself.
pub(crate) fn crate_path(written: Option<&Path>) -> TokenStream {
    written.map_or_else(|| quote!(transform_ir), ToTokens::to_token_stream)
}

/// `name(a, b)`.
pub(crate) struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        List(Vec::new())
    }
}

impl<T: Parse> FromMeta for List<T> {
    fn from_meta(item: &Meta) -> darling::Result<Self> {
        let items =
            item.require_list()?.parse_args_with(Punctuated::<T, Token![,]>::parse_terminated)?;
        Ok(List(items.into_iter().collect()))
    }
}

/// `target = source => function`.
pub(crate) struct Derivation {
    pub target: Ident,
    pub source: Ident,
    pub function: Expr,
}

impl Parse for Derivation {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let target = input.parse()?;
        input.parse::<Token![=]>()?;
        let source = input.parse()?;
        input.parse::<Token![=>]>()?;
        Ok(Derivation { target, source, function: input.parse()? })
    }
}

/// An expression as it is written. Darling's own `Expr` would read a string literal as code.
#[derive(Clone)]
pub(crate) struct Written(pub Expr);

impl FromMeta for Written {
    fn from_expr(expr: &Expr) -> darling::Result<Self> {
        Ok(Written(ungroup(expr).clone()))
    }
}

/// `expr` without the invisible brackets that `macro_rules!` puts around a fragment.
pub(super) fn ungroup(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungroup(&group.expr),
        _ => expr,
    }
}

/// A range of integers, or a single one. As tokens, it is a `Bounds`.
#[derive(Clone)]
pub(crate) struct Range(pub Expr);

impl FromMeta for Range {
    fn from_expr(expr: &Expr) -> darling::Result<Self> {
        Ok(Range(ungroup(expr).clone()))
    }
}

impl ToTokens for Range {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (min, max) = match &self.0 {
            Expr::Range(range) => (
                range
                    .start
                    .as_ref()
                    .map_or_else(|| quote!(__ir::Bounds::ANY.min), |start| quote!(#start)),
                match (&range.end, range.limits) {
                    (None, _) => quote!(__ir::Bounds::ANY.max),
                    (Some(end), RangeLimits::Closed(_)) => quote!(#end),
                    (Some(end), RangeLimits::HalfOpen(_)) => quote!(#end - 1),
                },
            ),
            exact => (quote!(#exact), quote!(#exact)),
        };
        tokens.extend(quote!(__ir::Bounds { min: #min, max: #max }));
    }
}
