//! Making copies explicit, lowering them, and sharing them among threads.

use transform_dialects::{copies, linalg};
use transform_runtime::prelude::*;

use super::failures::not_applicable;

/// Makes a `linalg.copy`, which can be tiled, do the work of each insertion of a slice.
#[transform_op(
    name = "structured.insert_slice_to_copy",
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct InsertSliceToCopy {
    /// `tensor.insert_slice` and `tensor.parallel_insert_slice` ops.
    #[consumes]
    target: OpHandle,
    /// The copies. A source that is one already gets no other.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for InsertSliceToCopy {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        let location = target.location(rw);
        Ok(copies::copy_before_insertion(rw, target).map_err(|reason| reason.at(location))?)
    }
}

/// Turns each `linalg.copy` into a `memref.copy`.
///
/// It has to be between buffers of one rank and element type that do not visibly overlap.
#[transform_op(
    name = "structured.linalg_copy_to_memref",
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct LinalgCopyToMemref {
    /// The `linalg.copy` ops.
    #[consumes]
    target: OpHandle,
    /// The `memref.copy` ops.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for LinalgCopyToMemref {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        let location = target.location(rw);
        let copy = target
            .cast::<linalg::CopyOp>(rw)
            .ok_or("only linalg.copy target ops are supported".into());
        let new = copy.and_then(|copy| copies::copy_to_memref(rw, copy));
        Ok(*new.map_err(|reason| reason.at(location))?)
    }
}

/// Rewrites each target as ops that write into a `tensor.empty`, and so can be tiled and fused.
#[transform_op(
    name = "structured.rewrite_in_destination_passing_style",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
pub struct RewriteInDestinationPassingStyle {
    /// `tensor.pad`, `tensor.generate` and `tensor.from_elements` ops.
    #[consumes]
    target: OpHandle,
    /// The ops whose results replace theirs.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for RewriteInDestinationPassingStyle {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        let failed = not_applicable(rw, self.op(), target);
        copies::give_destination(rw, target).map_err(failed)
    }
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
