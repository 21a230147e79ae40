//! `#[pass]`: a struct whose fields are the options of a pass.

use darling::FromMeta;
use darling::util::Override;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Field, Fields, Ident, ItemStruct, Lit, LitStr, Meta, Path, Type};

use crate::mistakes::Mistakes;
use crate::model::{self, ArgumentList, Range, Written};

#[derive(Default, FromMeta)]
#[darling(default)]
struct Arguments {
    name: Option<LitStr>,
    on: Option<Path>,
    patterns: Option<Written>,
    title: Option<LitStr>,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

impl ArgumentList for Arguments {
    fn examples() -> Vec<&'static str> {
        vec![
            "name = \"my-pass\"",
            "on = func::Func",
            "patterns = MyPatterns",
            "title = \"MyPass\"",
            "crate = path",
        ]
    }
}

/// The arguments of `#[option(..)]`.
#[derive(Default, FromMeta)]
#[darling(default)]
struct Marker {
    name: Option<LitStr>,
    default: Option<Override<Written>>,
    range: Option<Range>,
}

impl ArgumentList for Marker {
    fn examples() -> Vec<&'static str> {
        vec!["default = 16", "range = 1..", "name = \"tile-size\""]
    }
}

struct PassOption {
    ident: Ident,
    ty: Type,
    name: LitStr,
    docs: TokenStream,
    marker: Marker,
}

impl PassOption {
    /// Takes the marker off `field`.
    fn read(field: &mut Field, mistakes: &mut Mistakes) -> Option<Self> {
        let mut written = TokenStream::new();
        for marker in field.attrs.extract_if(.., |attr| attr.path().is_ident("option")) {
            match marker.meta {
                Meta::Path(_) => {}
                Meta::List(list) if written.is_empty() => written = list.tokens,
                other => {
                    mistakes.on(other, "a field has one marker, as in `#[option(default = 16)]`")
                }
            }
        }
        let marker: Marker = model::parse_arguments(written, mistakes).unwrap_or_default();
        let ident = field.ident.clone()?;
        let dashed = || LitStr::new(&ident.unraw().to_string().replace('_', "-"), ident.span());
        let name = marker.name.clone().unwrap_or_else(dashed);
        let docs = model::docs(&field.attrs);
        Some(PassOption { ident, ty: field.ty.clone(), name, docs, marker })
    }

    fn bounds(&self) -> TokenStream {
        self.marker.range.as_ref().map_or(quote!(__ir::Bounds::ANY), |range| quote!(#range))
    }

    fn definition(&self) -> TokenStream {
        let PassOption { ty, name, docs, .. } = self;
        let default = match &self.marker.default {
            Some(Override::Explicit(Written(value))) => quote!(::core::stringify!(#value)),
            _ => quote!(""),
        };
        let case = match &self.marker.default {
            Some(Override::Explicit(Written(case @ Expr::Path(_)))) => Some(quote!(#case)),
            Some(Override::Inherit) => Some(quote!(<#ty as ::core::default::Default>::default())),
            _ => None,
        };
        let keyword = case.map(|case| {
            quote!(.with_keyword(|| <#ty as __ir::OptionValue>::keyword_of(::core::option::Option::Some(#case))))
        });
        let has_default = self.marker.default.is_some();
        let bounds = self.bounds();
        quote!(__ir::OptionDef::new(<#ty as __ir::OptionValue>::KIND, #name, #docs, #has_default, #default, #bounds) #keyword)
    }

    fn initializer(&self, index: usize) -> TokenStream {
        let PassOption { ident, ty, .. } = self;
        let some = quote!(::core::option::Option::Some);
        let default = match &self.marker.default {
            None => quote!(::core::option::Option::None),
            Some(Override::Inherit) => quote!(#some(<#ty as ::core::default::Default>::default())),
            Some(Override::Explicit(Written(Expr::Lit(ExprLit {
                lit: Lit::Str(text), ..
            })))) => {
                quote_spanned!(text.span()=> #some(::core::convert::Into::into(#text)))
            }
            Some(Override::Explicit(Written(value))) => quote!(#some(#value)),
        };
        quote!(#ident: <#ty as __ir::OptionValue>::read(__options, &__OPTIONS[#index], #default)?)
    }
}

pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let Ok(mut pass) = syn::parse2::<ItemStruct>(item.clone()) else {
        mistakes.at(Span::call_site(), "a pass is a struct, whose fields are its options");
        return quote!(#item #mistakes);
    };
    let arguments: Arguments = model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    let options: Vec<PassOption> =
        pass.fields.iter_mut().filter_map(|field| PassOption::read(field, &mut mistakes)).collect();
    check(&pass, &arguments, &options, &mut mistakes);
    if mistakes.any() {
        return quote!(#[allow(dead_code)] #pass #mistakes);
    }

    let ir = model::crate_path(arguments.crate_path.as_ref());
    let Arguments { name, on, patterns, title, .. } = &arguments;
    let ident = &pass.ident;
    let title = title.as_ref().map_or_else(|| ident.to_string(), LitStr::value);
    let docs = model::docs(&pass.attrs);
    let class = on.as_ref().map_or(quote!(__ir::Op), |class| quote!(#class));
    let definitions = options.iter().map(PassOption::definition);
    let fields = options.iter().enumerate().map(|(index, option)| option.initializer(index));
    let run = patterns.as_ref().map(|Written(patterns)| {
        quote! {
            #[diagnostic::do_not_recommend]
            impl __ir::Pass<#class> for #ident {
                fn run(&self, __op: #class, __rw: &mut __ir::Rewriter, _: &mut __ir::PassContext) -> __ir::VerifyResult {
                    __ir::apply_patterns(__op, __rw, #patterns)
                }
            }
        }
    });
    quote! {
        #pass
        const _: () = {
            use #ir::pass::expansion as __ir;
            const __OPTIONS: &[__ir::OptionDef] = &[#(#definitions),*];
            __ir::register_pass! {
                __ir::PassDef::new(#name, #docs, |__options| __ir::boxed::<#ident, #class>(#ident { #(#fields),* }))
                    .titled(#title)
                    .declared::<#class>(::core::module_path!(), __OPTIONS)
            }
            #run
            #mistakes
        };
    }
}

fn check(
    pass: &ItemStruct,
    arguments: &Arguments,
    options: &[PassOption],
    mistakes: &mut Mistakes,
) {
    match &arguments.name {
        Some(name) => check_name(name, mistakes),
        None if mistakes.any() => {}
        None => mistakes.on(&pass.ident, "the pass has no name; add `name = \"my-pass\"`"),
    }
    if !pass.generics.params.is_empty() {
        mistakes.on(&pass.generics, "a pass cannot be generic");
    }
    if let Fields::Unnamed(fields) = &pass.fields {
        mistakes.on(fields, "each field of a pass is an option, and needs a name");
    }
    for (index, PassOption { name, ty, marker, .. }) in options.iter().enumerate() {
        check_name(name, mistakes);
        if options[..index].iter().any(|earlier| earlier.name.value() == name.value()) {
            mistakes.on(name, format!("two options are called `{}`", name.value()));
        }
        if let Some(bounds @ Range(range)) = &marker.range {
            let is_unbounded = quote!(!<#ty as __ir::OptionValue>::IS_INTEGER);
            mistakes.when(
                is_unbounded,
                range.span(),
                "`range` bounds integers, and this option has none",
            );
            if let Some(Override::Explicit(Written(default))) = &marker.default
                && is_integer(default)
            {
                let is_outside = quote!(!(#bounds).contains(#default));
                mistakes.when(is_outside, default.span(), "the default is outside the `range`");
            }
        }
    }
}

fn is_integer(expr: &Expr) -> bool {
    match expr {
        Expr::Unary(negated) => is_integer(&negated.expr),
        other => matches!(other, Expr::Lit(ExprLit { lit: Lit::Int(_), .. })),
    }
}

/// A name has to survive as a flag and inside a pipeline.
fn check_name(name: &LitStr, mistakes: &mut Mistakes) {
    let text = name.value();
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    if !text.starts_with(|first: char| first.is_ascii_alphanumeric())
        || !text.chars().all(is_allowed)
    {
        mistakes
            .on(name, "a command line needs a name of letters, digits and dashes, as in `my-name`");
    }
}
