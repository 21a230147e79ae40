//! The [`Printer`]'s methods for builtin types, attributes and locations.

mod affine;
mod aliases;
mod attrs;
mod elements;
mod floats;
mod locations;
mod types;

use std::fmt;
use std::sync::OnceLock;

pub(super) use aliases::{AliasUse, Hole};

use super::{PrintOptions, Printer};
use crate::builtin::{AffineExpr, AffineMap, Attr, Dictionary, IntegerSet, Location, Type};
use crate::limits::with_stack;

/// The longest printed form that a type or attribute keeps.
const MAX_CACHED_LENGTH: usize = 256;

impl Printer {
    /// Writes the text in `cache`, or runs `print` and keeps its text if that is short and has no holes.
    #[inline]
    fn print_cached(&mut self, cache: &OnceLock<Box<str>>, print: impl FnOnce(&mut Self)) {
        if let Some(text) = cache.get() {
            return self.write(text);
        }
        let (start, holes) = (self.text.len(), self.holes.len());
        with_stack(|| print(self));
        if self.holes.len() == holes && self.text.len() - start <= MAX_CACHED_LENGTH {
            cache.get_or_init(|| self.text[start..].into());
        }
    }
}

macro_rules! display {
    ($($target:ty => $method:ident),+ $(,)?) => {$(
        impl fmt::Display for $target {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut printer = Printer::new(PrintOptions::default());
                printer.$method(*self);
                f.pad(&printer.finish_inline())
            }
        }
    )+};
}

display! {
    Type => print_type,
    Attr => print_attribute,
    Dictionary => print_dictionary,
    Location => print_inline_location,
    AffineExpr => print_affine_expr,
    AffineMap => print_affine_map,
    IntegerSet => print_integer_set,
}
