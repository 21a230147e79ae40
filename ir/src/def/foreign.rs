//! Traits for ops that have no declaration.

use super::Trait;

/// One row of [`describe_foreign_ops!`](crate::describe_foreign_ops).
#[doc(hidden)]
pub struct ForeignOps {
    pub traits: &'static [Trait],
    pub names: &'static str,
}

inventory::collect!(ForeignOps);

/// Gives traits to ops that only pass through, so that native steps treat them as what they are.
/// They stay undeclared: they are read in generic form and are not verified.
///
/// Names are separated by blanks, and one that ends in `*` stands for all that begin so. The longest
/// that fits an op counts, and a declaration goes before them all.
///
/// ```
/// use transform_ir::{OpName, Trait, describe_foreign_ops};
///
/// describe_foreign_ops! {
///     [Trait::FunctionLike, Trait::Symbol, Trait::IsolatedFromAbove]: "acme.kernel";
///     [Trait::Pure]: "acme.math.* acme.id";
///     []: "acme.math.random";
/// }
///
/// assert!(OpName::get("acme.math.sine").has_trait(Trait::Pure));
/// assert!(!OpName::get("acme.math.random").has_trait(Trait::Pure));
/// ```
#[macro_export]
macro_rules! describe_foreign_ops {
    ($([$($trait:expr),* $(,)?]: $names:literal;)*) => {$(
        $crate::__private::inventory::submit! {
            $crate::def::ForeignOps { traits: &[$($trait),*], names: $names }
        }
    )*};
}

/// The traits of the undeclared op `name`.
pub(super) fn traits_of(name: &str) -> &'static [Trait] {
    let fits = |pattern: &&str| match pattern.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == *pattern,
    };
    let closeness =
        |row: &ForeignOps| row.names.split_whitespace().filter(fits).map(str::len).max();
    let rows =
        inventory::iter::<ForeignOps>().filter_map(|row| Some((closeness(row)?, row.traits)));
    rows.max_by_key(|&(closeness, _)| closeness).map_or(&[], |(_, traits)| traits)
}
