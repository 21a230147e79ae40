//! The `pdl` dialect, which describes patterns of ops as IR. A [`Matcher`] finds what one describes, and a
//! [`Rule`] rewrites that too.
//!
//! ```
//! use transform_dialects::pdl;
//! use transform_ir::prelude::*;
//!
//! /// For `pdl.apply_native_constraint "has_one_use"(%value : !pdl.value)`.
//! #[pdl::constraint]
//! fn has_one_use(ir: &Ir, value: Value) -> bool {
//!     value.has_one_use(ir)
//! }
//!
//! /// For `pdl.apply_native_rewrite "negate"(%number : !pdl.attribute) : !pdl.attribute`.
//! #[pdl::rewrite]
//! fn negate(_: &mut Rewriter, number: Attr) -> Result<Attr, Refusal> {
//!     let negated = number.as_i64().and_then(i64::checked_neg).ok_or("it has no negation")?;
//!     Ok(Attr::i64(negated))
//! }
//! ```

mod creation;
mod entity;
mod matcher;
mod native;
mod ops;
mod rewriting;
mod rule;
mod syntax;
mod types;
mod verify;

pub use entity::Entity;
pub use matcher::Matcher;
pub use native::{Native, NativeConstraint, NativeRewrite};
pub use ops::{
    ApplyNativeConstraint, ApplyNativeRewrite, Attribute, Erase, Operand, Operands, Operation,
    Pattern, Range, Replace, ResultOf, ResultsOf, Rewrite, TypeOf, TypesOf,
};
pub use rule::Rule;
pub use transform_ir::__private::{pdl_constraint as constraint, pdl_rewrite as rewrite};
pub use types::{Kind, OneAttribute, OneOperation, OneType, OneValue, RangeType};

/// What the expansions of [`constraint`] and [`rewrite`] refer to. It may change in any release.
#[doc(hidden)]
pub mod expansion {
    pub use transform_ir::__private::inventory;

    pub use super::entity::{Checked, Results, Rewritten, Typed};
    pub use super::{NativeConstraint, NativeRewrite};
}
