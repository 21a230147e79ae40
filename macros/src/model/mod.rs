//! What a declaration says, whichever macro it is written for.

mod arguments;
mod check;
mod field;
mod regions;
mod relations;

pub(crate) use arguments::{
    ArgumentList, Arguments, Derivation, List, Range, Written, crate_path, parse_arguments,
};
pub(crate) use check::check_bounds;
pub(crate) use field::{Field, Flavor, Kind, Role};
use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Ident, ItemStruct, Lit, LitStr, Visibility};

use crate::format::Format;
use crate::mistakes::{Mistakes, suggestion};

/// One op. After a mistake it holds what could still be understood, so that code can be generated and
/// the mistake causes no further errors.
pub(crate) struct Declaration {
    pub ident: Ident,
    pub vis: Visibility,
    /// The struct's own attributes, doc comments included.
    pub attrs: Vec<Attribute>,
    pub arguments: Arguments,
    /// The fields in the order written, then those that they imply.
    pub fields: Vec<Field>,
    pub format: Option<Format>,
}

impl Declaration {
    /// Reads and checks `item`. `arguments` is `None` if they could not be read.
    pub fn new(
        flavor: Flavor,
        arguments: Option<Arguments>,
        item: ItemStruct,
        mistakes: &mut Mistakes,
    ) -> Self {
        if !item.generics.params.is_empty() {
            mistakes.on(
                &item.generics,
                "an op cannot be generic; declare a family of ops with `#[members(..)]`",
            );
        }
        let fields = field::read_all(flavor, &item.fields, mistakes);
        let (ident, vis, attrs) = (item.ident, item.vis, item.attrs);
        let is_readable = !mistakes.any();
        let mut declaration = Declaration {
            ident,
            vis,
            attrs,
            arguments: arguments.unwrap_or_default(),
            fields,
            format: None,
        };
        if is_readable {
            check::check(&declaration, mistakes);
            if declaration.arguments.format.is_none()
                && flavor == Flavor::Transform
                && !declaration.has_custom_syntax()
            {
                declaration.arguments.format =
                    Some(LitStr::new(&declaration.default_format(), declaration.ident.span()));
            }
            if let Some(literal) = declaration.arguments.format.clone() {
                declaration.format = Format::new(&literal, &mut declaration, mistakes);
            }
        }
        declaration
    }

    /// Reads the fields of a type or attribute, and leaves the checks and the format to the caller.
    pub fn of_params(name: Option<LitStr>, item: ItemStruct, mistakes: &mut Mistakes) -> Self {
        Declaration {
            fields: field::read_all(Flavor::Params, &item.fields, mistakes),
            ident: item.ident,
            vis: item.vis,
            attrs: item.attrs,
            arguments: Arguments { name, ..Arguments::default() },
            format: None,
        }
    }

    /// A format that suits any op.
    fn default_format(&self) -> String {
        let has = |kind| self.fields_of(kind).next().is_some();
        let parts = [
            ("operands", has(Kind::Operand)),
            ("successors", has(Kind::Successor)),
            ("attr-dict", !has(Kind::Region)),
            ("attr-dict-with-keyword", has(Kind::Region)),
            ("`:` functional-type(operands, results)", has(Kind::Operand) || has(Kind::Result)),
            ("regions", has(Kind::Region)),
        ];
        parts.iter().filter(|part| part.1).map(|part| part.0).collect::<Vec<_>>().join(" ")
    }

    pub fn has_custom_syntax(&self) -> bool {
        self.arguments.custom_syntax.is_present()
    }

    pub fn has_trait(&self, name: &str) -> bool {
        self.arguments.traits().any(|written| written == name)
    }

    /// The op's name, or an empty one after a mistake.
    pub fn name(&self) -> String {
        self.arguments.name.as_ref().map(LitStr::value).unwrap_or_default()
    }

    pub fn fields_of(&self, kind: Kind) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().filter(move |field| field.kind == kind)
    }

    /// The position in `fields` of the one that `name` means: by its MLIR name, its Rust name, or the
    /// camel case of that.
    pub fn position(&self, name: &str) -> Option<usize> {
        let by = |matches: &dyn Fn(&Field) -> bool| self.fields.iter().position(matches);
        by(&|field| field.name == name)
            .or_else(|| by(&|field| field.ident.unraw() == snake_case(name)))
    }

    /// Completes a message about an unknown field.
    pub fn suggest_field(&self, name: &str, sigil: &str) -> String {
        let names: Vec<_> =
            self.fields.iter().map(|field| format!("{sigil}{}", field.name)).collect();
        suggestion(&format!("{sigil}{name}"), &names).unwrap_or_else(|| match names.is_empty() {
            true => "; the struct has no fields".to_owned(),
            false => format!("; the fields are `{}`", names.join("`, `")),
        })
    }
}

/// Reads `item` as a struct, or hands it back with the error.
pub(crate) fn parse_struct(item: TokenStream) -> Result<ItemStruct, TokenStream> {
    syn::parse2(item.clone()).map_err(|error| {
        let error =
            syn::Error::new(error.span(), "an op is declared as a struct with named fields");
        [error.into_compile_error(), item].into_iter().collect()
    })
}

/// The text of the doc comments among `attrs`, as an expression.
pub(crate) fn docs(attrs: &[Attribute]) -> TokenStream {
    let values = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    let values: Vec<&Expr> =
        values.filter_map(|attr| Some(&attr.meta.require_name_value().ok()?.value)).collect();
    let line = |value: &Expr| match arguments::ungroup(value) {
        Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => {
            let line = line.value();
            Some(line.strip_prefix(' ').unwrap_or(&line).to_owned())
        }
        _ => None,
    };
    if let Some(lines) = values.iter().map(|value| line(value)).collect::<Option<Vec<_>>>() {
        let text = lines.join("\n");
        return quote::quote!(#text);
    }
    let lines = values.iter().map(|value| {
        line(value).map_or_else(|| quote::quote!(#value), |line| quote::quote!(#line))
    });
    quote::quote!(::core::concat!(#(#lines, "\n"),*))
}

pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut follows_lowercase = false;
    for letter in name.chars() {
        if letter.is_uppercase() && follows_lowercase {
            snake.push('_');
        }
        follows_lowercase = letter.is_lowercase() || letter.is_ascii_digit();
        snake.extend(letter.to_lowercase());
    }
    snake
}
