//! The arguments that `#[op]` and `#[transform_op]` share.

use darling::FromMeta;
use darling::ast::NestedMeta;
use darling::util::Flag;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Ident, Lit, LitStr, Meta, Path, RangeLimits, Token};

use crate::mistakes::{Mistakes, suggestion};

#[derive(Default, FromMeta)]
#[darling(default)]
pub(crate) struct Arguments {
    pub name: Option<LitStr>,
    pub format: Option<LitStr>,
    pub custom_syntax: Flag,
    pub infer_types: Flag,
    pub no_create: Flag,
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

/// A macro's list of arguments.
pub(crate) trait ArgumentList: FromMeta {
    /// An example of each argument.
    fn examples() -> Vec<&'static str>;
}

impl ArgumentList for Arguments {
    fn examples() -> Vec<&'static str> {
        vec![
            "name = \"my.tile\"",
            "format = \"$target attr-dict\"",
            "custom_syntax",
            "infer_types",
            "no_create",
            "traits(Pure, Commutative)",
            "same_type(lhs, rhs)",
            "derived_type(result = source => function)",
            "effects(Read, Write)",
            "parent(\"scf.for\")",
            "terminator = \"scf.yield\"",
            "default_dialect = \"func\"",
            "result_name = \"dim\"",
            "crate = path",
        ]
    }
}

/// What to write for the fields of an ODS record.
const ODS_FIELDS: [(&str, &str); 9] = [
    ("assemblyFormat", "write `format`"),
    ("summary", "write a doc comment"),
    ("description", "write a doc comment"),
    ("arguments", "write each as a field"),
    ("results", "write each as a field"),
    ("hasCustomAssemblyFormat", "write `custom_syntax`"),
    ("hasVerifier", "implement `Verify`"),
    ("hasFolder", "implement `Fold`"),
    ("hasCanonicalizer", "write a `#[pattern(canonicalizes)]`"),
];

/// Reads the arguments of an attribute macro. Those that are right still shape the code.
pub(crate) fn parse_arguments<T: ArgumentList>(
    tokens: TokenStream,
    mistakes: &mut Mistakes,
) -> Option<T> {
    let mut items = mistakes.handle(NestedMeta::parse_meta_list(tokens))?;
    if let Ok(arguments) = T::from_list(&items) {
        return Some(arguments);
    }
    items.retain(|item| {
        let is_right = T::from_list(std::slice::from_ref(item)).is_ok();
        if !is_right {
            report_argument(item, &T::examples(), mistakes);
        }
        is_right
    });
    mistakes.handle(T::from_list(&items))
}

fn report_argument(item: &NestedMeta, examples: &[&'static str], mistakes: &mut Mistakes) {
    let NestedMeta::Meta(item) = item else {
        return mistakes.on(item, format!("an argument has a name, as in `{}`", examples[0]));
    };
    let word = item.path().to_token_stream().to_string();
    let names: Vec<_> =
        examples.iter().filter_map(|example| example.split([' ', '(']).next()).collect();
    if let Some(known) = names.iter().position(|name| *name == word) {
        return mistakes.on(item, format!("`{word}` is written as in `{}`", examples[known]));
    }
    let from_ods = ODS_FIELDS.iter().find(|field| field.0 == word);
    let advice = from_ods
        .map(|field| format!("; {}", field.1))
        .or_else(|| suggestion(&word, &names))
        .unwrap_or_else(|| format!("; the arguments are `{}`", names.join("`, `")));
    mistakes.on(item.path(), format!("there is no argument `{word}`{advice}"));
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
        let expr = ungroup(expr);
        let ends = match expr {
            Expr::Range(range) => [range.start.as_deref(), range.end.as_deref()],
            exact => [Some(exact), None],
        };
        if ends.into_iter().flatten().any(is_float) {
            let message = "bounds are integers, as in `0..=1`; check any others in `impl Verify`";
            return Err(syn::Error::new_spanned(expr, message).into());
        }
        Ok(Range(expr.clone()))
    }
}

fn is_float(expr: &Expr) -> bool {
    match ungroup(expr) {
        Expr::Unary(negated) => is_float(&negated.expr),
        other => matches!(other, Expr::Lit(ExprLit { lit: Lit::Float(_), .. })),
    }
}

impl Range {
    /// Whether it is written `..end`.
    pub fn excludes_end(&self) -> bool {
        matches!(&self.0, Expr::Range(range)
            if range.end.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_)))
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
