//! Pattern sets that merge slices of tensors with the slices, reshapes and transfers beside them.
//!
//! ```
//! use transform_dialects::{slices, tensor};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%t: tensor<16xf32>) -> tensor<2xf32> {
//!   %a = tensor.extract_slice %t[4] [6] [2] : tensor<16xf32> to tensor<6xf32>
//!   %b = tensor.extract_slice %a[1] [2] [1] : tensor<6xf32> to tensor<2xf32>
//!   return %b : tensor<2xf32>
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//!
//! let patterns = PatternSet::of(slices::MergeConsecutive);
//! apply_patterns_greedily(rw, module, &patterns, GreedyConfig::default());
//! let merged = module.walk(rw).find_map(|op| op.cast::<tensor::ExtractSlice>(rw)).unwrap();
//! assert_eq!(merged.static_offsets(rw), [6]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod bubble;
mod merge;
mod reshapes;
mod subsets;

use transform_ir::prelude::*;

pub use bubble::{BubbleUp, slice_before_reshape};
pub use merge::{DropRankExpansions, MergeConsecutive};
pub use reshapes::FoldReshapes;
pub use subsets::{FoldIntoTransfers, FoldSubsets};

use super::indexing::Part;
use crate::interfaces::Slice;
use crate::tensor::ExtractSlice;

/// The part of its source that `extract` takes.
pub(crate) fn extracted(ir: &Ir, extract: ExtractSlice) -> Part {
    Part::shown_by(ir, extract.slice(ir), extract.part(ir))
}

/// The part of its destination that either kind of insertion writes.
pub(crate) fn inserted(ir: &Ir, insert: Op) -> Part {
    Part::shown_by(ir, Slice::of(ir, insert), insert.operand(ir, 0))
}

/// The op before which the operands of either kind of insertion have to be computed. The terminator
/// of a parallel loop may hold nothing but insertions.
pub(crate) fn before_insertion(ir: &Ir, insert: Op) -> InsertPoint {
    let terminator = insert.parent_op(ir).filter(|_| insert.results(ir).is_empty());
    InsertPoint::Before(terminator.unwrap_or(insert))
}
