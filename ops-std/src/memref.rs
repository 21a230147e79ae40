//! Transforms of the `memref` dialect.

use transform_runtime::prelude::*;

use crate::Patterns;
use crate::constraints::{MemrefAllocHandle, MemrefAllocaHandle};

descriptors! {
    Patterns:
    /// Expands the `memref` ops that have no direct lowering.
    ExpandOps = "apply_patterns.memref.expand_ops";
    /// Computes the offsets, sizes and strides of views with explicit arithmetic.
    ExpandStridedMetadata = "apply_patterns.memref.expand_strided_metadata";
    /// Moves the indices of each access into a subview, so that the access is at zero.
    ExtractAddressComputations = "apply_patterns.memref.extract_address_computations";
    /// Makes accesses through a view go to the buffer behind it.
    FoldMemrefAliasOps = "apply_patterns.memref.fold_memref_alias_ops";
    /// Answers a `dim` of an op's result from that op's operands.
    ResolveRankedShapedTypeResultDims = "apply_patterns.memref.resolve_ranked_shaped_type_result_dims";
}

/// Moves small buffers that are freed in their own block to the stack.
#[transform_op(
    name = "apply_patterns.memref.alloc_to_alloca",
    upstream_only,
    describes = Patterns,
    format = "(`size_limit` `(` $size_limit^ `)`)? attr-dict"
)]
struct AllocToAlloca {
    #[attr]
    size_limit: Option<i64>,
}

/// Replaces each stack buffer with a new global.
#[transform_op(
    name = "memref.alloca_to_global",
    upstream_only,
    payload = modifies,
    format = "$alloca attr-dict `:` functional-type(operands, results)"
)]
struct AllocaToGlobal {
    #[consumes(constraint = MemrefAllocaHandle)]
    alloca: OpHandle,
    #[produces(name = "getGlobal")]
    get_global: OpHandle,
    #[produces]
    global: OpHandle,
}

/// Forwards vector stores to loads, and removes the buffers that are never read.
#[transform_op(
    name = "memref.erase_dead_alloc_and_stores",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct EraseDeadAllocAndStores {
    #[reads]
    target: OpHandle,
}

/// Enlarges a stack buffer until its size does not depend on the enclosing loops.
#[transform_op(
    name = "memref.make_loop_independent",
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

/// Gives successive iterations of a loop different copies of a temporary buffer.
#[transform_op(
    name = "memref.multibuffer",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct Multibuffer {
    #[consumes(constraint = MemrefAllocHandle)]
    target: OpHandle,
    #[attr(range = 1..)]
    factor: i64,
    #[attr]
    skip_analysis: bool,
    #[produces]
    transformed: OpHandle,
}
