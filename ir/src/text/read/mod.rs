//! The [`Parser`]'s methods for builtin types, attributes and locations.

mod affine;
mod attrs;
mod definitions;
mod dialect;
mod elements;
mod literals;
mod locations;
mod types;

use std::str::FromStr;

pub(super) use definitions::Definitions;
pub use locations::PendingLocation;

use super::{ParseResult, Parser};
use crate::builtin::{AffineMap, Attr, FileId, Type};
use crate::diagnostic::Diagnostic;

macro_rules! from_str {
    ($($target:ty => $method:ident),+) => {$(
        impl FromStr for $target {
            type Err = Diagnostic;

            fn from_str(text: &str) -> ParseResult<Self> {
                let mut parser = Parser::new(text, FileId::new("<string>"));
                let parsed = parser.$method()?;
                if parser.at_end() { Ok(parsed) } else { Err(parser.error("unexpected text at the end")) }
            }
        }
    )+};
}

from_str!(Type => parse_type, Attr => parse_attribute, AffineMap => parse_affine_map);
