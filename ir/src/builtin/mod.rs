//! MLIR's builtin types, attributes, affine maps and locations.
//!
//! All of them are interned for the life of the process, so they are `Copy` and compare by address.

mod affine;
mod attr;
mod dense;
mod dense_bytes;
mod dialect;
mod dictionary;
mod float;
mod intern;
mod location;
mod name;
mod number;
mod resources;
mod shaped;
pub(crate) mod spelling;
mod text_cache;
mod types;

pub use affine::{AffineExpr, AffineExprKind, AffineMap, AffineOperator, IntegerSet};
pub use attr::{Attr, AttrKind};
pub use dense::Scalar;
pub use dialect::DialectDef;
#[doc(hidden)]
pub use dialect::{AttrRegistration, DialectBody, TypeRegistration};
pub use dictionary::Dictionary;
pub use float::FloatKind;
pub use location::{FileId, Location, LocationKind};
pub use name::Name;
pub use num_bigint::BigInt;
pub use resources::Resources;
pub use shaped::DYNAMIC;
pub use types::{Signedness, Type, TypeKind};

pub(crate) use dense::storage_size;
pub(crate) use dialect::{ATTR_DEFS, Registry, TYPE_DEFS, declared_alias, describe_clashes};
pub(crate) use float::FloatValue;
