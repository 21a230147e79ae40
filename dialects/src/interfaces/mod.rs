//! What generic code may ask of any op, and the terms in which ops answer.
//!
//! An op of your own takes part in the [analyses](crate::analysis), and so in the transforms, by
//! implementing one of these with `#[attach]`. Those that the clean-ups need are in `transform-ir`:
//! [`LoopLike`], [`BranchLike`],
//! [`CallLike`], and the traits `FunctionLike` and `AffineScope`.

mod combiner;
pub mod destination_style;
pub mod flow;
mod formula;
mod indexed;
mod memory;
mod region_branch;
pub mod reshape;
mod shape;
pub mod slice;
mod value_bounds;

pub use combiner::Combiner;
pub use destination_style::DestinationStyle;
pub use formula::{Formula, Quantity};
pub use indexed::{IndexedAccess, Span};
pub use memory::{AccessedBox, MemoryAccess, ViewLike, Viewed};
pub use region_branch::{RegionBranch, carried_sources, incoming, yielded_by_each_region};
pub use shape::{ReifyShape, size_formula};
pub use slice::{Slice, SubsetExtraction, SubsetInsertion};
pub use value_bounds::{Definition, ValueBounds, definition};

use transform_ir::prelude::*;

/// The op that has `value` as a result, or as an argument of one of its blocks.
pub fn owner_of(ir: &Ir, value: Value) -> Option<Op> {
    match value.owner(ir) {
        ValueOwner::Result(op, _) => Some(op),
        ValueOwner::Argument(block, _) => block.parent_op(ir),
    }
}

/// The position of `value` among the results of its op, or the arguments of its block.
pub fn position_of(ir: &Ir, value: Value) -> usize {
    let (ValueOwner::Result(_, position) | ValueOwner::Argument(_, position)) = value.owner(ir);
    position
}
