//! The ops with which a script decides what goes to the accelerator, and how.

use transform_ops_std::dialects::linalg;
use transform_runtime::prelude::*;

use crate::lower::SplitTiles;
use crate::offload::{UseTiles, offload};
use crate::ops::Load;
use crate::types::Placement;

/// Replaces each `linalg.matmul` by loops over small `acme.matmul`s.
///
/// ```mlir
/// %small = transform.acme.offload %matmuls by %side
///   : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
/// ```
#[transform_op(
    name = "acme.offload",
    payload = modifies,
    format = "$target `by` $side attr-dict `:` functional-type(operands, results)"
)]
pub struct Offload {
    /// The products.
    #[consumes]
    target: OpHandle<linalg::Matmul>,
    /// The rows and columns of a tile: one number for all products, or one for each.
    #[reads]
    side: Param<i64>,
    /// The `acme.matmul` in the innermost loop of each.
    #[produces]
    tiled: OpHandle,
}

impl ApplyToEach for Offload {
    fn apply_to_one(&self, matmul: linalg::Matmul, rw: &mut Rewriter) -> Outcome<Op> {
        Ok(offload(rw, matmul, self.side.for_target()?)?.op)
    }
}

/// Says which bank each load goes through.
///
/// ```mlir
/// transform.acme.place %loads in <bank = 2> : !transform.any_op
/// ```
#[transform_op(
    name = "acme.place",
    payload = modifies,
    format = "$target `in` $placement attr-dict `:` type($target)"
)]
pub struct Place {
    /// The loads.
    #[reads]
    target: OpHandle<Load>,
    /// What they get.
    #[attr]
    placement: Placement,
}

impl ApplyToEach for Place {
    fn apply_to_one(&self, load: Load, rw: &mut Rewriter) -> Outcome {
        load.set_placement(rw, self.placement);
        Ok(())
    }
}

/// Computes small products in the registers.
#[transform_op(name = "apply_patterns.acme.use_tiles", patterns = UseTiles)]
pub struct ApplyUseTiles;

/// Turns each tile into a vector for each of its rows.
#[transform_op(name = "apply_conversion_patterns.acme.split_tiles", conversion_patterns = SplitTiles)]
pub struct ApplySplitTiles;
