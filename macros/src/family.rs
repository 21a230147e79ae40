//! `#[members(..)]`, which makes one declaration stand for several ops, and `#[for_ops(..)]`, which
//! repeats an `impl` for several.

use darling::FromMeta;
use darling::ast::NestedMeta;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, Fields, FieldsNamed, Ident, ItemImpl, ItemStruct, Meta, Path, Token, Type,
    parse_quote, token,
};

use crate::mistakes::Mistakes;
use crate::model::Written;

/// The arguments to which a member adds. Any other of a member takes the place of the family's.
const CUMULATIVE: [&str; 3] = ["traits", "same_type", "derived_type"];

/// A declaration with `#[members(..)]`, taken apart.
pub(crate) struct Family {
    /// The struct, without that attribute and its constants.
    pub shared: ItemStruct,
    pub constants: Vec<Constant>,
    pub members: Vec<Member>,
    pub mistakes: Mistakes,
}

/// A `#[constant]` field.
pub(crate) struct Constant {
    pub ident: Ident,
    pub ty: Type,
    pub attrs: Vec<Attribute>,
    /// One for each member.
    pub values: Vec<Expr>,
}

/// One op of a family, as if it had been declared alone.
pub(crate) struct Member {
    pub arguments: TokenStream,
    pub item: ItemStruct,
    pub own_fields: Vec<Ident>,
}

/// `Name(arguments) { fields }`, where the fields may be left out.
struct Entry {
    attrs: Vec<Attribute>,
    ident: Ident,
    arguments: Vec<NestedMeta>,
    fields: Option<FieldsNamed>,
}

impl Parse for Entry {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attrs = input.call(Attribute::parse_outer)?;
        let ident: Ident = input.parse()?;
        if !input.peek(token::Paren) {
            let message = format!("a member is written as in `{ident}(name = \"my.op\")`");
            return Err(syn::Error::new(ident.span(), message));
        }
        let arguments;
        syn::parenthesized!(arguments in input);
        let arguments = NestedMeta::parse_meta_list(arguments.parse()?)?;
        let fields = if input.peek(token::Brace) { Some(input.parse()?) } else { None };
        Ok(Entry { attrs, ident, arguments, fields })
    }
}

#[derive(Default, FromMeta)]
struct ConstantOptions {
    default: Option<Written>,
}

fn key(argument: &NestedMeta) -> Option<&Ident> {
    match argument {
        NestedMeta::Meta(meta) => meta.path().get_ident(),
        _ => None,
    }
}

fn take_attribute(attrs: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    let position = attrs.iter().position(|attr| attr.path().is_ident(name))?;
    Some(attrs.remove(position))
}

impl Family {
    pub fn is_declared_by(item: &ItemStruct) -> bool {
        item.attrs.iter().any(|attr| attr.path().is_ident("members"))
    }

    pub fn read(arguments: TokenStream, mut shared: ItemStruct) -> Self {
        let mut mistakes = Mistakes::default();
        let arguments = mistakes.handle(NestedMeta::parse_meta_list(arguments)).unwrap_or_default();
        if let Some(name) = arguments.iter().filter_map(key).find(|key| *key == "name") {
            mistakes.on(name, "a family has no name; each of its members has one");
        }
        let mut entries = Vec::new();
        while let Some(list) = take_attribute(&mut shared.attrs, "members") {
            let parsed = list.parse_args_with(Punctuated::<Entry, Token![,]>::parse_terminated);
            entries.extend(mistakes.handle(parsed).into_iter().flatten());
        }
        if entries.is_empty() && !mistakes.any() {
            mistakes.on(&shared.ident, "the family has no members");
        }
        let constants = take_constants(&mut shared, &mut entries, &mut mistakes);
        let members =
            entries.into_iter().map(|entry| entry.complete(&arguments, &shared)).collect();
        Family { shared, constants, members, mistakes }
    }

    /// A macro with the family's name, through which `#[for_ops(Family::*)]` learns the members.
    pub fn repeater(&self, ir: &TokenStream) -> TokenStream {
        let family = &self.shared.ident;
        let hidden = format_ident!("__members_of_{family}");
        let members = self.members.iter().map(|member| &member.item.ident);
        quote! {
            #[allow(unused_macros)]
            macro_rules! #hidden {
                ($($item:tt)*) => { #[#ir::for_ops(#(#members),*)] $($item)* };
            }
            #[allow(unused_imports)]
            pub(crate) use #hidden as #family;
        }
    }
}

/// Removes the `#[constant]` fields from `shared`, and their values from the arguments of `entries`.
fn take_constants(
    shared: &mut ItemStruct,
    entries: &mut [Entry],
    mistakes: &mut Mistakes,
) -> Vec<Constant> {
    let Fields::Named(named) = &mut shared.fields else { return Vec::new() };
    let mut constants = Vec::new();
    for mut field in std::mem::take(&mut named.named) {
        let marker = take_attribute(&mut field.attrs, "constant");
        let (Some(marker), Some(ident)) = (marker, field.ident.clone()) else {
            named.named.push(field);
            continue;
        };
        let options = match &marker.meta {
            Meta::Path(_) => None,
            meta => mistakes.handle(ConstantOptions::from_meta(meta)),
        };
        let default = options.and_then(|options| options.default).map(|written| written.0);
        let value = |entry: &mut Entry| {
            entry.take_value(&ident).or_else(|| default.clone()).unwrap_or_else(|| {
                let message = format!("`{}` lacks the constant; add `{ident} = ..`", entry.ident);
                let error = syn::Error::new(entry.ident.span(), message).into_compile_error();
                parse_quote!({ #error })
            })
        };
        let values = entries.iter_mut().map(value).collect();
        constants.push(Constant { ident, ty: field.ty, attrs: field.attrs, values });
    }
    constants
}

impl Entry {
    fn take_value(&mut self, constant: &Ident) -> Option<Expr> {
        let position = self.arguments.iter().position(|it| key(it) == Some(constant))?;
        match self.arguments.remove(position) {
            NestedMeta::Meta(Meta::NameValue(given)) => Some(given.value),
            _ => None,
        }
    }

    fn complete(self, shared_arguments: &[NestedMeta], shared: &ItemStruct) -> Member {
        let is_replaced = |argument: &NestedMeta| {
            key(argument).is_some_and(|word| {
                !CUMULATIVE.iter().any(|cumulative| word == cumulative)
                    && self.arguments.iter().any(|own| key(own) == Some(word))
            })
        };
        let inherited = shared_arguments.iter().filter(|argument| !is_replaced(argument));
        let arguments = self.arguments.iter().chain(inherited);
        let arguments = quote!(#(#arguments),*);

        let own: Vec<_> = self.fields.into_iter().flat_map(|fields| fields.named).collect();
        let fields = shared.fields.iter().chain(&own);
        let has_docs = self.attrs.iter().any(|attr| attr.path().is_ident("doc"));
        let inherited =
            shared.attrs.iter().filter(|attr| !(has_docs && attr.path().is_ident("doc")));
        let item = ItemStruct {
            attrs: self.attrs.iter().chain(inherited).cloned().collect(),
            ident: self.ident,
            fields: Fields::Named(parse_quote!({ #(#fields),* })),
            semi_token: None,
            ..shared.clone()
        };
        Member { arguments, item, own_fields: own.into_iter().filter_map(|it| it.ident).collect() }
    }
}

/// `SomeOp`, or `Family::*` for each of its members.
struct Target {
    path: Path,
    is_each_member: bool,
}

impl Parse for Target {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut path = Path::from(input.call(<Ident as syn::ext::IdentExt>::parse_any)?);
        while input.peek(Token![::]) {
            input.parse::<Token![::]>()?;
            if input.parse::<Option<Token![*]>>()?.is_some() {
                return Ok(Target { path, is_each_member: true });
            }
            path.segments.push(input.call(<Ident as syn::ext::IdentExt>::parse_any)?.into());
        }
        Ok(Target { path, is_each_member: false })
    }
}

/// `#[for_ops(..)]`.
pub(crate) fn repeat(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let targets =
        mistakes.handle(Punctuated::<Target, Token![,]>::parse_terminated.parse2(arguments));
    let template = syn::parse2::<ItemImpl>(item).ok();
    let template = template.filter(|it| it.self_ty.to_token_stream().to_string() == "Self");
    let Some(template) = template else {
        let message = "`#[for_ops]` goes on `impl Trait for Self` or `impl Self`";
        mistakes.at(Span::call_site(), message);
        return mistakes.into_token_stream();
    };
    if targets.as_ref().is_some_and(Punctuated::is_empty) {
        mistakes.at(Span::call_site(), "name the ops, as in `#[for_ops(Add, Sub, Casts::*)]`");
    }
    let copies = targets.into_iter().flatten().map(|Target { path, is_each_member }| {
        if is_each_member {
            return quote!(#path! { #template });
        }
        ItemImpl { self_ty: parse_quote!(#path), ..template.clone() }.into_token_stream()
    });
    quote!(#(#copies)* #mistakes)
}
