//! The registry of dialects' own types and attributes.

use std::panic::Location;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Attr, Type};
use crate::def::{EnumDef, ParamsDef};
use crate::text::{ParseResult, Parser, Printer};

/// The registry's entry for a dialect's type or attribute, whose parameters are held as attributes.
///
/// [`#[type_def]`](crate::type_def), [`#[attr_def]`](crate::attr_def) and
/// [`AttrEnum`](macro@crate::AttrEnum) each register one.
///
/// ```
/// use transform_ir::prelude::*;
///
/// /// One bit for each lane.
/// #[type_def(name = "simd.mask")]
/// struct MaskType;
///
/// let mask = DialectDef::types().find(|def| def.name() == "simd.mask").unwrap();
/// assert_eq!(mask.docs(), "One bit for each lane.");
/// ```
#[derive(Clone, Copy)]
pub struct DialectDef {
    name: &'static str,
    docs: &'static str,
    rust_path: &'static str,
    declared_at: &'static Location<'static>,
    body: DialectBody,
}

/// How the text after the name of a type or attribute is read and printed.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum DialectBody {
    Params(&'static ParamsDef),
    Enum(&'static EnumDef),
    Written(fn(&mut Parser) -> ParseResult<Vec<Attr>>, fn(&mut Printer, &[Attr])),
}

impl DialectDef {
    /// Defines `dialect.mnemonic` by two functions, which handle what follows the mnemonic.
    #[track_caller]
    pub const fn new(
        name: &'static str,
        parse: fn(&mut Parser) -> ParseResult<Vec<Attr>>,
        print: fn(&mut Printer, &[Attr]),
    ) -> Self {
        Self::declared(name, "", "", DialectBody::Written(parse, print))
    }

    /// Defines a `dialect.mnemonic` that has no parameters.
    #[track_caller]
    pub const fn without_parameters(name: &'static str) -> Self {
        Self::new(name, |_| Ok(Vec::new()), |_, _| {})
    }

    #[doc(hidden)]
    #[track_caller]
    pub const fn declared(
        name: &'static str,
        docs: &'static str,
        rust_path: &'static str,
        body: DialectBody,
    ) -> Self {
        Self { name, docs, rust_path, declared_at: Location::caller(), body }
    }

    /// All types that are linked in, sorted by name.
    pub fn types() -> impl Iterator<Item = &'static DialectDef> {
        sorted(inventory::iter::<TypeRegistration>().map(|entry| &entry.0)).into_iter()
    }

    /// All attributes that are linked in, sorted by name.
    pub fn attributes() -> impl Iterator<Item = &'static DialectDef> {
        sorted(inventory::iter::<AttrRegistration>().map(|entry| &entry.0)).into_iter()
    }

    /// Its name, without the `!` or `#`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// The path of the Rust type that declares it. Empty if no macro does.
    pub fn rust_path(&self) -> &'static str {
        self.rust_path
    }

    #[doc(hidden)]
    pub fn body(&self) -> DialectBody {
        self.body
    }

    /// Its table, if `#[type_def]` or `#[attr_def]` declares it.
    #[doc(hidden)]
    pub fn params(&self) -> Option<&'static ParamsDef> {
        match self.body {
            DialectBody::Params(def) => Some(def),
            _ => None,
        }
    }

    pub(crate) fn parse(&self, p: &mut Parser) -> ParseResult<Vec<Attr>> {
        match self.body {
            DialectBody::Params(def) => def.parse_body(p),
            DialectBody::Enum(def) => def.parse_parameters(p),
            DialectBody::Written(parse, _) => parse(p),
        }
    }

    pub(crate) fn print(&self, p: &mut Printer, parameters: &[Attr]) {
        match self.body {
            DialectBody::Params(def) => def.print_body(p, parameters),
            DialectBody::Enum(def) => def.print_parameters(p, parameters),
            DialectBody::Written(_, print) => print(p, parameters),
        }
    }
}

/// The order of link-time entries differs between builds.
fn sorted(defs: impl Iterator<Item = &'static DialectDef>) -> Vec<&'static DialectDef> {
    let mut defs: Vec<_> = defs.collect();
    defs.sort_unstable_by_key(|def| (def.name, def.declared_at));
    defs
}

/// A line for each type or attribute that is declared twice.
pub(crate) fn describe_clashes() -> Vec<String> {
    let types: Vec<_> = DialectDef::types().collect();
    let attributes: Vec<_> = DialectDef::attributes().collect();
    let mut clashes = Vec::new();
    for (noun, defs) in [("type", types), ("attribute", attributes)] {
        for pair in defs.windows(2).filter(|pair| pair[0].name == pair[1].name) {
            let (name, first, second) = (pair[0].name, pair[0].declared_at, pair[1].declared_at);
            clashes.push(format!("{noun} '{name}' is declared twice: at {first} and at {second}"));
        }
    }
    clashes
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

/// The alias that `value` is declared with, sigil included. It may be a type, held as an attribute.
pub(crate) fn declared_alias(value: Attr) -> Option<&'static str> {
    let def = match value.as_type() {
        Some(ty) => TYPE_DEFS.get(ty.as_dialect()?.0.as_str()),
        None => ATTR_DEFS.get(value.as_dialect()?.0.as_str()),
    };
    def?.params()?.alias
}

/// The parameter that a dialect's attribute declares to be its own type, unless that is `none`.
pub(super) fn self_type(name: &str, parameters: &[Attr]) -> Option<Type> {
    // Most are enums, which this spares the look-up.
    parameters.iter().find(|parameter| parameter.as_type().is_some())?;
    let index = ATTR_DEFS.get(name)?.params()?.self_type?;
    parameters.get(index)?.as_type().filter(|&ty| ty != Type::none())
}

/// Registers a [`DialectDef`] as a type. [`#[type_def]`](crate::type_def) expands to this.
#[macro_export]
macro_rules! register_type {
    ($definition:expr $(,)?) => {
        $crate::__private::inventory::submit! { $crate::TypeRegistration($definition) }
    };
}

/// Registers a [`DialectDef`] as an attribute. [`#[attr_def]`](crate::attr_def) expands to this.
#[macro_export]
macro_rules! register_attr {
    ($definition:expr $(,)?) => {
        $crate::__private::inventory::submit! { $crate::AttrRegistration($definition) }
    };
}
