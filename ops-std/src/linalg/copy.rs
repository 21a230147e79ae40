//! Making copies explicit, lowering them, and sharing them among threads.

use transform_runtime::prelude::*;

/// Makes the copy that a slice insertion implies an explicit `linalg.copy`.
#[transform_op(
    name = "structured.insert_slice_to_copy",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct InsertSliceToCopy {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Turns a `linalg.copy` between buffers into a `memref.copy`.
#[transform_op(
    name = "structured.linalg_copy_to_memref",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct LinalgCopyToMemref {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}

/// Shares a copy or pad among GPU threads, each moving as wide a vector as alignment allows.
#[transform_op(
    name = "structured.gpu.map_copy_to_threads",
    upstream_only,
    payload = modifies,
    format = "$target `total_num_threads` `=` $total_num_threads `desired_bit_alignment` `=` \
              $desired_bit_alignment attr-dict `:` functional-type(operands, results)"
)]
struct GpuMapCopyToThreads {
    #[consumes]
    target: OpHandle,
    #[attr]
    total_num_threads: i64,
    #[attr]
    desired_bit_alignment: i64,
    #[produces]
    forall_op: OpHandle,
    #[produces]
    tiled_op: OpHandle,
}
