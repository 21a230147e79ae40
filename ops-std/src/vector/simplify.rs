//! Pattern sets that find a better vector op for the same computation.

use transform_lowering::vector;
use transform_runtime::prelude::*;

/// Computes on vectors without their leading dimensions of size 1.
#[transform_op(name = "apply_patterns.vector.cast_away_vector_leading_one_dim", patterns = vector::CastAwayLeadingOnes)]
pub struct CastAwayVectorLeadingOneDim;

/// Removes dimensions of size 1 from vector computations, with shape casts around them.
#[transform_op(name = "apply_patterns.vector.drop_unit_dims_with_shape_cast", patterns = vector::DropUnitDims)]
pub struct DropUnitDimsWithShapeCast;

/// Recognizes a product of two broadcasts as an outer product.
#[transform_op(name = "apply_patterns.vector.elementwise_to_vector", patterns = vector::ElementwiseToOuterProduct)]
pub struct ElementwiseToVector;

/// Converts vectors of sub-byte integers with shuffles, shifts and masks.
#[transform_op(name = "apply_patterns.vector.rewrite_narrow_types", patterns = vector::RewriteNarrowTypes)]
pub struct RewriteNarrowTypes;

/// Loads or stores a single element where no more of a vector is needed.
#[transform_op(name = "apply_patterns.vector.sink_mem_ops", patterns = vector::SinkMemoryOps)]
pub struct SinkMemOps;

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
