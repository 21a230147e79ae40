//! The registry of dialects' own types and attributes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Attr;
use crate::text::{ParseResult, Parser, Printer};

/// The syntax of a dialect's type or attribute, whose parameters are held as attributes.
///
/// ```
/// use transform_ir::{Attr, DialectDef, ParseResult, Parser, Printer, Type, register_type};
///
/// fn parse(p: &mut Parser) -> ParseResult<Vec<Attr>> {
///     p.expect("<")?;
///     let lanes = p.parse_i64()?;
///     p.expect(">")?;
///     Ok(vec![Attr::i64(lanes)])
/// }
///
/// fn print(p: &mut Printer, parameters: &[Attr]) {
///     p.write("<");
///     p.print_attribute_without_type(parameters[0]);
///     p.write(">");
/// }
///
/// register_type! { DialectDef::new("simd.mask", parse, print) }
///
/// let mask: Type = "!simd.mask< 0x10 >".parse().unwrap();
/// assert_eq!(mask, Type::dialect("simd.mask", &[Attr::i64(16)]));
/// assert_eq!(mask.to_string(), "!simd.mask<16>");
/// ```
#[derive(Clone, Copy)]
pub struct DialectDef {
    pub(crate) name: &'static str,
    pub(crate) parse: fn(&mut Parser) -> ParseResult<Vec<Attr>>,
    pub(crate) print: fn(&mut Printer, &[Attr]),
}

impl DialectDef {
    /// Defines `dialect.mnemonic`. Both functions handle what follows the mnemonic.
    pub const fn new(
        name: &'static str,
        parse: fn(&mut Parser) -> ParseResult<Vec<Attr>>,
        print: fn(&mut Printer, &[Attr]),
    ) -> Self {
        Self { name, parse, print }
    }

    /// Defines a `dialect.mnemonic` that has no parameters.
    pub const fn without_parameters(name: &'static str) -> Self {
        Self::new(name, |_| Ok(Vec::new()), |_, _| {})
    }
}

#[doc(hidden)]
pub struct TypeRegistration(pub DialectDef);
inventory::collect!(TypeRegistration);

#[doc(hidden)]
pub struct AttrRegistration(pub DialectDef);
inventory::collect!(AttrRegistration);

pub(crate) type Registry = FxHashMap<&'static str, &'static DialectDef>;

pub(crate) static TYPE_DEFS: LazyLock<Registry> = LazyLock::new(|| {
    inventory::iter::<TypeRegistration>().map(|entry| (entry.0.name, &entry.0)).collect()
});

pub(crate) static ATTR_DEFS: LazyLock<Registry> = LazyLock::new(|| {
    inventory::iter::<AttrRegistration>().map(|entry| (entry.0.name, &entry.0)).collect()
});

/// Registers a [`DialectDef`] as a type.
#[macro_export]
macro_rules! register_type {
    ($definition:expr $(,)?) => {
        $crate::__private::inventory::submit! { $crate::TypeRegistration($definition) }
    };
}

/// Registers a [`DialectDef`] as an attribute.
#[macro_export]
macro_rules! register_attr {
    ($definition:expr $(,)?) => {
        $crate::__private::inventory::submit! { $crate::AttrRegistration($definition) }
    };
}
