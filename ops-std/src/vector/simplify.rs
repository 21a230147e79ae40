//! Pattern sets that find a better vector op for the same computation.

use transform_lowering::vector;
use transform_runtime::prelude::*;

use crate::Patterns;

descriptors! {
    Patterns:
    /// Computes on vectors without their leading dimensions of size 1.
    CastAwayVectorLeadingOneDim = "apply_patterns.vector.cast_away_vector_leading_one_dim";
    /// Removes dimensions of size 1 from vector computations, with shape casts around them.
    DropUnitDimsWithShapeCast = "apply_patterns.vector.drop_unit_dims_with_shape_cast";
    /// Recognizes a product of two broadcasts as an outer product.
    ElementwiseToVector = "apply_patterns.vector.elementwise_to_vector";
    /// Converts vectors of sub-byte integers with shuffles, shifts and masks.
    RewriteNarrowTypes = "apply_patterns.vector.rewrite_narrow_types";
    /// Loads or stores a single element where no more of a vector is needed.
    SinkMemOps = "apply_patterns.vector.sink_mem_ops";
}

/// Lets a contraction widen its own inputs.
#[transform_op(name = "apply_patterns.vector.fold_arith_extension", patterns = vector::FoldArithExtension)]
pub struct FoldArithExtension;

/// Recognizes sums of products as contractions, and absorbs the transposes and broadcasts that
/// feed them.
#[transform_op(name = "apply_patterns.vector.reduction_to_contract", patterns = vector::ReductionToContract)]
pub struct ReductionToContract;

/// Broadcasts and transposes after elementwise ops, and not before them.
#[transform_op(name = "apply_patterns.vector.sink_ops", patterns = vector::SinkOps)]
pub struct SinkOps;
