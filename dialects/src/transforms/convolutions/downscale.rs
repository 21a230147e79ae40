//! Dropping a dimension along which a window has one element and one position.
//!
//! ```text
//! conv_2d(image: 1x9, filter: 1x3) -> 1x7      becomes      conv_1d(image: 9, filter: 3) -> 7
//! ```

use transform_ir::prelude::*;

use crate::forms;
use crate::interfaces::slice::{Slice, static_list};
use crate::linalg::sliding::{Window, windows};
use crate::linalg::{Generic, Structured};
use crate::tensor::{ExtractSlice, InsertSlice};
use crate::transforms::assemble;

/// Replaces a convolution or pooling that has several window dimensions with the named op that has one
/// less, and returns that.
///
/// # Errors
/// If the op is not on tensors, has no such dimension to spare, or no named op does what is left.
pub fn drop_unit_window(rw: &mut Rewriter, op: &Structured) -> Result<Op, Refusal> {
    assemble::require_tensors(rw, op)?;
    let windows = windows(op);
    require!(
        windows.len() > 1 && op.inits(rw).len() == 1,
        "expected a window of several dimensions"
    );
    require!(op.index_ops(rw).is_empty(), "the body reads the loop counters");
    let extents = op.static_extents(rw);
    let is_unit = |window: &Window| extents[window.position] == 1 && extents[window.tap] == 1;
    let window =
        windows.into_iter().find(is_unit).ok_or("no window has size 1 and one position")?;

    let is_dropped = |dim: usize| dim == window.position || dim == window.tap;
    let kept: Vec<usize> = (0..op.num_loops()).filter(|&dim| !is_dropped(dim)).collect();
    let mut renamed = vec![AffineExpr::constant(0); op.num_loops()];
    for (new, &old) in kept.iter().enumerate() {
        renamed[old] = AffineExpr::dim(new);
    }
    assemble::rewrite_at(rw, op.op(), |rw| {
        let mut operands = op.operands(rw).to_vec();
        let mut maps = Vec::new();
        let mut slice = Slice::from_origin(Vec::new());
        for (operand, map) in operands.iter_mut().zip(op.indexing_maps()) {
            let map = map.replace(&renamed, &[], kept.len(), 0);
            let is_kept: Vec<bool> =
                map.results().iter().map(|it| it.as_constant() != Some(0)).collect();
            let subscripts = map.results().iter().zip(&is_kept).filter(|it| *it.1);
            maps.push(map.with_results(&subscripts.map(|it| *it.0).collect::<Vec<_>>()));
            if operand.ty(rw).is_tensor() {
                (*operand, slice) = drop_dims(rw, *operand, &is_kept);
            }
        }
        let iterators: Vec<_> = kept.iter().map(|&dim| op.iterator_types()[dim]).collect();
        let smaller = assemble::with_body_of(rw, op, &operands, &maps, &iterators);
        let named = forms::specialize(rw, Generic::from_op_unchecked(smaller.op()))?;
        spell_factors_as_vectors(rw, named);
        rw.position_before(op.op());
        let insert = InsertSlice::build(rw, named.result(rw, 0), op.inits(rw)[0], &slice);
        rw.replace_op_with(op.op(), *insert);
        Ok(named)
    })
}

/// Gives the strides and dilations of `op` the type that `mlir-opt` gives them here.
fn spell_factors_as_vectors(rw: &mut Rewriter, op: Op) {
    for name in ["strides", "dilations"] {
        if let Some(factors) = op.attr(rw, name).and_then(Attr::dense_elements) {
            let ty = Type::vector(&[factors.len() as i64], Type::i64());
            rw.set_attr(op, name, Attr::dense(ty, &factors));
        }
    }
}

/// The part of `tensor` at index zero of each dimension that is not kept, and its place.
fn drop_dims(rw: &mut Rewriter, tensor: Value, is_kept: &[bool]) -> (Value, Slice) {
    let mut sizes = vec![OpFoldResult::index(1); is_kept.len()];
    let mut kept_sizes = Vec::new();
    for dim in (0..is_kept.len()).filter(|&dim| is_kept[dim]) {
        sizes[dim] = assemble::typed_size(rw, tensor, dim);
        kept_sizes.push(sizes[dim]);
    }
    let slice = Slice::from_origin(sizes);
    let ty = tensor.ty(rw).with_shape(&static_list(&kept_sizes));
    (ExtractSlice::build_as(rw, tensor, &slice, ty).part(rw), slice)
}
