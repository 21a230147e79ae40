//! `#[type_def]` and `#[attr_def]`: a type or attribute, seen through a typed view.

mod arguments;
mod fields;
mod view;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Ident, ItemStruct, LitStr};

use self::arguments::Arguments;
use crate::format::Format;
use crate::mistakes::Mistakes;
use crate::model::{self, Declaration};
use crate::table::{option, rust_path};

/// What is being declared. The variants are those of the IR's `Sort`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sort {
    Type,
    Attr,
}

impl Sort {
    fn noun(self) -> &'static str {
        if self == Sort::Type { "type" } else { "attribute" }
    }

    fn sigil(self) -> char {
        if self == Sort::Type { '!' } else { '#' }
    }
}

/// A declaration whose fields are all attributes, as those of an op can be.
struct ParamsDef {
    sort: Sort,
    arguments: Arguments,
    declaration: Declaration,
    self_type: Option<usize>,
}

pub(crate) fn expand(sort: Sort, arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut mistakes = Mistakes::default();
    let written = match syn::parse2::<ItemStruct>(item.clone()) {
        Ok(written) => written,
        Err(error) => {
            let noun = sort.noun();
            mistakes.at(error.span(), format!("declare the {noun} as a struct with named fields"));
            return quote!(#item #mistakes);
        }
    };
    let arguments = model::parse_arguments(arguments, &mut mistakes).unwrap_or_default();
    let def = ParamsDef::new(sort, arguments, written, &mut mistakes);

    let given_path = def.arguments.crate_path.as_ref();
    let held = def.arguments.held_item(sort, &mut mistakes);
    let runtime = given_path.map_or_else(|| quote!(transform_runtime), ToTokens::to_token_stream);
    let ir = if held.is_some() { quote!(#runtime::ir) } else { model::crate_path(given_path) };
    let handle = held.map(|item| def.as_handle_type(&runtime, &item));
    let (table, view, as_field) = (def.table(), def.view(), def.as_field());
    let Declaration { ident, vis, attrs, .. } = &def.declaration;
    let derives = crate::payload_op::missing_derives(attrs);
    let base = if sort == Sort::Type { quote!(Type) } else { quote!(Attr) };
    quote! {
        #(#attrs)*
        #[derive(#(::core::#derives),*)]
        #vis struct #ident(#ir::#base);

        #[allow(private_interfaces, dead_code, unused_imports, unused_parens, unused_qualifications, clippy::all)]
        const _: () = {
            use #ir::def::expansion::{self as __ir, NoViewHooks as _, ParamElement as __E};
            #table
            #view
            #as_field
            #handle
            #mistakes
        };
    }
}

impl ParamsDef {
    fn new(sort: Sort, arguments: Arguments, item: ItemStruct, mistakes: &mut Mistakes) -> Self {
        if !item.generics.params.is_empty() {
            let message = format!("a declared {} cannot be generic; use a field", sort.noun());
            mistakes.on(&item.generics, message);
        }
        let declaration = Declaration::of_params(arguments.name.clone(), item, mistakes);
        let mut def = ParamsDef { sort, arguments, declaration, self_type: None };
        if !mistakes.any() {
            def.arguments.check(sort, &def.declaration.ident, mistakes);
            fields::check(&def.declaration, mistakes);
            def.self_type = fields::self_type(&def.declaration, sort, mistakes);
            def.declaration.format = def.format_literal().and_then(|literal| {
                Format::of_params(&literal, &mut def.declaration, def.self_type, mistakes)
            });
        }
        def
    }

    /// The format as it is written, or the one that the other arguments stand for.
    fn format_literal(&self) -> Option<LitStr> {
        let Declaration { ident, fields, .. } = &self.declaration;
        let text = if self.arguments.format.is_some() {
            return self.arguments.format.clone();
        } else if self.arguments.custom_syntax.is_present() {
            let variables: Vec<_> = fields.iter().map(|field| format!("${}", field.name)).collect();
            let arguments = if fields.is_empty() { "params".into() } else { variables.join(", ") };
            format!("`` custom<{ident}>({arguments})")
        } else if fields.len() > usize::from(self.self_type.is_some()) {
            "`<` struct(params) `>`".to_owned()
        } else {
            return None;
        };
        Some(LitStr::new(&text, ident.span()))
    }

    fn table(&self) -> TokenStream {
        let (def, arguments) = (&self.declaration, &self.arguments);
        let (ident, name, docs) = (&def.ident, def.name(), model::docs(&def.attrs));
        let (entries, params) = fields::tables(def);
        let span = arguments.format.as_ref().map_or(ident.span(), LitStr::span);
        let format = def.format.as_ref();
        let steps = format.map_or_else(|| quote!(&[]), |format| format.lower_params(def, span));
        let shown = format.filter(|_| !arguments.custom_syntax.is_present());
        let format_text = shown.map_or("", |format| &format.text);
        let with_sigil = |alias: &LitStr| format!("{}{}", self.sort.sigil(), alias.value());
        let alias = option(arguments.alias.as_ref().map(with_sigil));
        let self_type = option(self.self_type);
        let (sort, register) = match self.sort {
            Sort::Type => (quote!(Type), quote!(register_type)),
            Sort::Attr => (quote!(Attr), quote!(register_attr)),
        };
        let rust_path = rust_path(ident);
        let entry = quote_spanned! {ident.span()=>
            __ir::DialectDef::declared(#name, #docs, #rust_path, __ir::DialectBody::Params(&__DEF))
        };
        quote! {
            #entries
            static __DEF: __ir::ParamsDef = __ir::ParamsDef {
                name: #name,
                sort: __ir::Sort::#sort,
                params: #params,
                format: #steps,
                format_text: #format_text,
                alias: #alias,
                self_type: #self_type,
                verify: __ir::ViewProbe::<#ident>::VERIFY,
            };
            __ir::#register! { #entry }
        }
    }

    /// `item` is the Rust type of what one such handle holds.
    fn as_handle_type(&self, runtime: &TokenStream, item: &Ident) -> TokenStream {
        let ident = &self.declaration.ident;
        quote! {
            use #runtime::expansion::{self as __rt, AnyPayload as _};

            impl __rt::HandleType<__ir::#item> for #ident {}

            #runtime::register_handle_type! { __rt::PayloadProbe::<#ident, __ir::#item>::DEF }
        }
    }
}
