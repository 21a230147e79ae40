//! Ops that only rearrange a tensor without contents make another such tensor.
//!
//! ```text
//! extract_slice (empty : tensor<8x8xf32>) [0, 0] [2, %n] [1, 1]      becomes      empty(%n) : tensor<2x?xf32>
//! ```

use transform_ir::prelude::*;

use crate::shapes;
use crate::tensor::{CollapseShape, Concat, Empty, ExpandShape, ExtractSlice, shape_of};
use crate::transforms::indexing::as_values;

/// Replaces slices, reshapes and concatenations of `tensor.empty` with a new one.
#[pattern_set]
#[derive(Default)]
pub struct FoldEmpty {
    /// Leaves the slices and reshapes of an empty tensor that has several users.
    pub single_use_only: bool,
}

/// Replaces `op` with an empty tensor of the shape of its result.
fn replace_with_empty(rw: &mut Rewriter, op: Op) -> Matched {
    let result = op.result(rw, 0);
    let sizes = shapes::reify_sizes(rw, result).ok_or("the sizes of the result are not known")?;
    let sizes = sizes.into_iter().zip(shape_of(rw, result));
    let dynamic: Vec<_> = sizes.filter(|(_, typed)| **typed == DYNAMIC).map(|it| it.0).collect();
    let dynamic = as_values(rw, &dynamic);
    let ty = result.ty(rw);
    let empty = Empty::create(rw, &dynamic, ty);
    rw.replace_op_with(op, empty);
    Ok(())
}

/// A slice or reshape of an empty tensor is an empty tensor.
#[pattern(on(ExtractSlice, ExpandShape, CollapseShape), set = FoldEmpty)]
fn rearrange_empty(op: Op, rw: &mut Rewriter, options: &FoldEmpty) -> Matched {
    let source = op.operand(rw, 0);
    require!(source.defined_by::<Empty>(rw).is_some(), "the source is no empty tensor");
    require!(!options.single_use_only || source.has_one_use(rw), "the source has other users");
    replace_with_empty(rw, op)
}

/// A concatenation of empty tensors is an empty tensor.
#[pattern(set = FoldEmpty)]
fn join_empty(concat: Concat, rw: &mut Rewriter) -> Matched {
    let is_empty = |input: &Value| input.defined_by::<Empty>(rw).is_some();
    require!(concat.inputs(rw).iter().all(is_empty), "an input is no empty tensor");
    replace_with_empty(rw, *concat)
}
