//! Changing which op does a copy.
//!
//! ```text
//! insert x into t[s]      becomes      insert copy(x, t[s]) into t[s]
//! ```

use transform_ir::prelude::*;

use crate::analysis::alias;
use crate::interfaces::slice::Slice;
use crate::linalg::CopyOp;
use crate::memref;
use crate::tensor::{ExtractSlice, InsertSlice, ParallelInsertSlice};
use crate::transforms::assemble;

/// Makes a `linalg.copy` do the work of a `tensor.insert_slice` or `tensor.parallel_insert_slice`, so
/// that it can be tiled, and returns the copy. If the source is one already, nothing changes.
///
/// # Errors
/// If it is another op.
pub fn copy_before_insertion(rw: &mut Rewriter, insertion: Op) -> Result<Op, Refusal> {
    let is_parallel = insertion.is::<ParallelInsertSlice>(rw);
    require!(
        is_parallel || insertion.is::<InsertSlice>(rw),
        "only InsertSliceOp and ParallelInsertSliceOp ops are supported"
    );
    let source = insertion.operand(rw, 0);
    if let Some(copy) = source.defined_by::<CopyOp>(rw) {
        return Ok(*copy);
    }
    // The region around a parallel insertion holds nothing else.
    rw.position_before(insertion.parent_op(rw).filter(|_| is_parallel).unwrap_or(insertion));
    rw.set_location(insertion.location(rw));
    let slice = Slice::of(rw, insertion);
    let place = ExtractSlice::build_as(rw, insertion.operand(rw, 1), &slice, source.ty(rw));
    let copy = assemble::copy(rw, source, place.part(rw));
    rw.set_operand(insertion, 0, copy.result(rw, 0));
    Ok(copy)
}

/// Replaces `copy` with a `memref.copy`.
///
/// # Errors
/// Unless it is between two buffers of one shape and element type that do not visibly overlap.
pub fn copy_to_memref(rw: &mut Rewriter, copy: CopyOp) -> Result<memref::CopyOp, Refusal> {
    let input = copy.inputs(rw)[0];
    let output = copy.outputs(rw)[0];
    let from = input.ty(rw);
    let to = output.ty(rw);
    require!(
        to.is_memref() && !from.is_tensor(),
        "cannot transform a linalg.copy on tensors into a memref.copy"
    );
    require!(from.rank() == to.rank(), "cannot transform a linalg.copy which input has no shape");
    require!(
        from.element_type() == to.element_type(),
        "cannot transform a linalg.copy with different source and destination element types"
    );
    require!(
        !alias::visibly_overlap(rw, input, output),
        "a memref.copy has no order, but {}",
        alias::explain(rw, input, output)
    );
    rw.position_before(*copy);
    let new = memref::CopyOp::create(rw, input, output);
    rw.replace_op_with(*copy, *new);
    Ok(new)
}
