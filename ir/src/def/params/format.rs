//! The format of a type or attribute, as the macros lower it.

use crate::{Attr, ParseResult, Parser, Printer};

/// An element, and what is printed before it.
pub struct ParamStep(pub Spacing, pub ParamElement);

/// Whether an element has a space before it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Spacing {
    Always,
    Never,
    /// Only after a word, which an optional group before it may or may not have printed.
    AfterWord,
}

/// One piece of a format. Numbers are indices of parameters.
#[allow(missing_docs)]
pub enum ParamElement {
    Keyword(&'static str),
    /// A keyword that may touch what follows it, as the `x` of `4x8` does.
    Prefix(&'static str),
    Punctuation(&'static str),
    Blank(&'static str),
    Param(usize),
    /// A parameter that is printed with its dialect and name.
    Qualified(usize),
    Custom(CustomParams),
    /// `params`: values, with commas between them.
    List(&'static [ParamElement]),
    /// `struct(..)`: `name = value`, in any order.
    Struct(&'static [ParamElement]),
    /// `(then)? : (otherwise)`. One of `anchors` is written exactly when `then` is, unless `inverted`.
    Optional {
        anchors: &'static [usize],
        inverted: bool,
        then: &'static [ParamStep],
        otherwise: &'static [ParamStep],
    },
}

/// A custom directive. Its functions are given all parameters, and pick their own.
#[allow(missing_docs)]
pub struct CustomParams {
    pub bound: &'static [usize],
    pub is_next: fn(&mut Parser) -> bool,
    pub parse: fn(&mut Parser, &mut [Attr]) -> ParseResult,
    pub print: fn(&mut Printer, &[Attr]),
}

impl ParamElement {
    /// The parameters of a variable or a custom directive.
    pub(super) fn bound(&self) -> &[usize] {
        match self {
            ParamElement::Param(index) | ParamElement::Qualified(index) => {
                std::slice::from_ref(index)
            }
            ParamElement::Custom(custom) => custom.bound,
            _ => &[],
        }
    }
}
