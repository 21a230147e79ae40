//! ODS format strings: parsed, checked against the op's fields, and lowered to a table.

mod ambiguity;
mod check;
mod lower;
mod params;
mod parse;

use std::fmt::Display;
use std::ops::Range;

use proc_macro2::TokenStream;
use syn::LitStr;

use crate::mistakes::Mistakes;
use crate::model::{Declaration, Kind};

/// A format that has been parsed.
pub(crate) struct Format {
    elements: Vec<Element>,
    /// The format on one line.
    pub text: String,
}

#[derive(Clone)]
struct Element {
    syntax: Syntax,
    /// Where it stands in the format.
    at: Range<usize>,
    /// Whether a `^` follows it.
    is_anchor: bool,
}

#[derive(Clone)]
enum Syntax {
    Literal(String),
    /// `` ` ` ``.
    Space,
    /// ` `` `.
    NoSpace,
    Newline,
    /// A variable, or `operands` and its like.
    Part(Part),
    AttrDict {
        keyword: bool,
    },
    PropDict,
    Type(Part),
    FunctionalType(Part, Part),
    Qualified(Box<Element>),
    Ref(Box<Element>),
    Text(String),
    Optional {
        then: Vec<Element>,
        otherwise: Vec<Element>,
    },
    Oilist(Vec<Vec<Element>>),
    Custom {
        name: String,
        arguments: Vec<Element>,
    },
    /// `params`, or if `keyed`, `struct(..)`.
    Params {
        keyed: bool,
        items: Vec<Element>,
    },
}

/// Whose format is being read, which decides what directives there are.
#[derive(Clone, Copy)]
enum Grammar {
    Op,
    /// That of a type or attribute. `params` leaves out the field at `self_type`.
    Params {
        self_type: Option<usize>,
    },
}

/// One field, by its position in the declaration, or all fields of a kind.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Part {
    kind: Kind,
    field: Option<usize>,
}

impl Element {
    /// What it is, whether or not it is `qualified`.
    fn plain(&self) -> &Syntax {
        match &self.syntax {
            Syntax::Qualified(inner) => inner.plain(),
            syntax => syntax,
        }
    }

    fn is_spacing(&self) -> bool {
        matches!(self.syntax, Syntax::Space | Syntax::NoSpace | Syntax::Newline)
    }
}

fn is_keyword(literal: &str) -> bool {
    literal.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// Reports mistakes in one format. A span cannot cover part of a string, so each shows an excerpt.
struct Reporter<'a> {
    literal: &'a LitStr,
    text: &'a str,
    mistakes: &'a mut Mistakes,
}

impl Reporter<'_> {
    fn with_excerpt(&self, at: &Range<usize>, message: impl Display) -> String {
        const CONTEXT: usize = 40;
        let shorten = |text: &mut dyn Iterator<Item = char>| {
            let mut kept: Vec<char> = text.take(CONTEXT).collect();
            kept.extend(text.next().map(|_| '…'));
            kept
        };
        let before: String =
            shorten(&mut self.text[..at.start].chars().rev()).into_iter().rev().collect();
        let after: String = shorten(&mut self.text[at.end..].chars()).into_iter().collect();
        let culprit = &self.text[at.clone()];
        let (indent, carets) =
            (" ".repeat(before.chars().count()), "^".repeat(culprit.chars().count().max(1)));
        format!("{message}\n\n    {before}{culprit}{after}\n    {indent}{carets}")
    }

    fn at(&mut self, at: &Range<usize>, message: impl Display) {
        let message = self.with_excerpt(at, message);
        self.mistakes.on(self.literal, message);
    }

    fn when(&mut self, condition: TokenStream, at: &Range<usize>, message: impl Display) {
        let message = self.with_excerpt(at, message);
        self.mistakes.when(condition, self.literal.span(), message);
    }
}

/// Rust reads the `\n` of a pasted format as a line break. This turns it back.
fn escape_newline_literals(format: &str) -> String {
    let escape = |(index, piece)| if index % 2 == 1 && piece == "\n" { "\\n" } else { piece };
    format.split('`').enumerate().map(escape).collect::<Vec<_>>().join("`")
}

fn on_one_line(literal: &LitStr) -> String {
    let lines = escape_newline_literals(&literal.value());
    lines.lines().map(str::trim).collect::<Vec<_>>().join(" ").trim().to_owned()
}

impl Format {
    /// Reads and checks a format. A field that it spells in camel case takes that spelling as its name.
    pub fn new(literal: &LitStr, op: &mut Declaration, mistakes: &mut Mistakes) -> Option<Format> {
        let text = on_one_line(literal);
        let mut reporter = Reporter { literal, text: &text, mistakes };
        let elements = parse::parse(op, Grammar::Op, &mut reporter)?;
        check::check(op, &elements, &mut reporter);
        ambiguity::check(op, &elements, &mut reporter);
        (!mistakes.any()).then_some(Format { elements, text })
    }
}
