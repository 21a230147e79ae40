//! Transforms of the `tensor` dialect.

use transform_runtime::prelude::*;

use crate::{Patterns, TypeConverterBuilder};

descriptors! {
    Patterns:
    /// Takes slices before reshapes, and not after them.
    BubbleUpExtractSlice = "apply_patterns.tensor.bubble_up_extract_slice";
    /// Spells `tensor.concat` as a series of insertions.
    DecomposeConcat = "apply_patterns.tensor.decompose_concat";
    /// Removes insertions that only add dimensions of size 1 which are dropped again.
    DropRedundantInsertSliceRankExpansion = "apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion";
    /// Absorbs slice extractions and insertions into the transfers and slices beside them.
    FoldTensorSubsetOps = "apply_patterns.tensor.fold_tensor_subset_ops";
    /// Makes vector transfers on a slice address the whole tensor.
    FoldTensorSubsetOpsIntoVectorTransfers = "apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers";
    /// Makes one slice of a slice of a slice.
    MergeConsecutiveInsertExtractSlice = "apply_patterns.tensor.merge_consecutive_insert_extract_slice";
    /// Cancels expansions and collapses against slices that change the rank.
    ReassociativeReshapeFolding = "apply_patterns.tensor.reassociative_reshape_folding";
}

/// Replaces slices and reshapes of a `tensor.empty` with a new one.
#[transform_op(
    name = "apply_patterns.tensor.fold_tensor_empty",
    upstream_only,
    describes = Patterns
)]
struct FoldTensorEmpty {
    #[attr(default = false)]
    fold_single_use_only: Bool,
}

/// Evaluates tensor ops whose elements are all known.
#[transform_op(
    name = "apply_patterns.tensor.rewrite_as_constant",
    upstream_only,
    describes = Patterns,
    format = "(`aggressive` $aggressive^)? attr-dict"
)]
struct RewriteAsConstant {
    #[attr]
    aggressive: bool,
}

/// Enlarges a pad or an empty tensor until its size does not depend on the enclosing loops.
#[transform_op(
    name = "tensor.make_loop_independent",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, $transformed)"
)]
struct MakeLoopIndependent {
    #[consumes]
    target: OpHandle,
    #[attr]
    num_loops: i64,
    #[produces]
    transformed: OpHandle,
}

/// Bridges tensor types that differ in which sizes are static, with `tensor.cast`.
#[transform_op(
    name = "type_conversion.tensor.cast_shape_dynamic_dims",
    upstream_only,
    describes = TypeConverterBuilder,
    format = "(`ignore_dynamic_info` $ignore_dynamic_info^)? attr-dict"
)]
struct CastShapeDynamicDims {
    #[attr]
    ignore_dynamic_info: bool,
}
