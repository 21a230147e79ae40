//! The `pdl` dialect, which describes patterns of ops as IR, and a [`Matcher`] that finds them.

mod matcher;
mod native;
mod ops;
mod syntax;
mod types;
mod verify;

pub use matcher::Matcher;
pub use native::{Entity, NativeConstraint};
pub use ops::{
    ApplyNativeConstraint, ApplyNativeRewrite, Attribute, Erase, Operand, Operands, Operation,
    Pattern, Range, Replace, ResultOf, ResultsOf, Rewrite, TypeOf, TypesOf,
};
pub use types::{Kind, OneAttribute, OneOperation, OneType, OneValue, RangeType};
