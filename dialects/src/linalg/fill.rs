//! Canonical forms of ops that consume a filled tensor.

use transform_ir::prelude::*;

use super::{CopyOp, Fill, Pack, Transpose};
use crate::slice::Slice;
use crate::{affine, tensor};

/// The scalar that `tensor` is filled with, if a `linalg.fill` makes it.
pub(crate) fn filled_with(ir: &Ir, tensor: Value) -> Option<Value> {
    Some(tensor.defined_by::<Fill>(ir)?.operand(ir, 0))
}

/// What `tensor` was before a `linalg.fill` overwrote it.
fn before_fill(ir: &Ir, tensor: Value) -> Option<Value> {
    Some(tensor.defined_by::<Fill>(ir)?.operand(ir, 1))
}

fn fill(rw: &mut Rewriter, scalar: Value, init: Value) -> Option<Value> {
    Some(Fill::build(rw, &[scalar], init).ok()?.result(rw, 0))
}

/// Reshapes the init of the fill that `reshape` reads, and fills that instead.
pub(crate) fn fill_reshaped_init(rw: &mut Rewriter, reshape: Op) -> Option<Value> {
    let filled = reshape.operand(rw, 0);
    let scalar = filled_with(rw, filled)?;
    let mut mapping = Mapping::new();
    mapping.map(filled, before_fill(rw, filled)?);
    let init = rw.clone_op(reshape, &mut mapping).result(rw, 0);
    fill(rw, scalar, init)
}

/// Joins the inits of fills with one scalar that `concat` joins, and fills that instead.
pub(crate) fn fill_joined_inits(rw: &mut Rewriter, concat: tensor::Concat) -> Option<Value> {
    let scalar = filled_with(rw, concat.operand(rw, 0))?;
    let init =
        |&input: &Value| before_fill(rw, input).filter(|_| filled_with(rw, input) == Some(scalar));
    let inits: Vec<Value> = concat.inputs(rw).iter().map(init).collect::<Option<_>>()?;
    let (dim, ty) = (concat.dim(rw), concat.joined(rw).ty(rw));
    let joined = tensor::Concat::create(rw, dim, &inits, ty).joined(rw);
    fill(rw, scalar, joined)
}

/// Inserts just the source of a padded tensor where the destination already holds the padding.
pub(crate) fn insert_without_padding(rw: &mut Rewriter, insert: tensor::InsertSlice) -> Option<()> {
    let pad = insert.source(rw).defined_by::<tensor::Pad>(rw)?;
    let (slice, dest, source) = (insert.slice(rw), insert.dest(rw), pad.source(rw));
    let low = pad.low_padding(rw);
    let before_elsewhere = |&dest: &Value| {
        let earlier = dest.defined_by::<tensor::InsertSlice>(rw)?;
        earlier.slice(rw).is_disjoint_from(rw, &slice).then(|| earlier.dest(rw))
    };
    let filled =
        std::iter::successors(Some(dest), before_elsewhere).take(MAX_INSERTIONS_SKIPPED).last()?;
    let crops =
        pad.static_low(rw).iter().chain(pad.static_high(rw)).any(|&it| it < 0 && it != DYNAMIC);
    let is_plain = low.len() == slice.rank() && slice.has_unit_strides(rw) && !crops;
    if !is_plain || pad.uniform_element(rw)? != filled_with(rw, filled)? {
        return None;
    }
    let sum = AffineMap::new(2, 0, &[AffineExpr::dim(0) + AffineExpr::dim(1)]);
    let shift = |(low, offset)| affine::apply_folded(rw, sum, &[low, offset]);
    let offsets = low.into_iter().zip(slice.offsets).map(shift).collect();
    let slice = Slice::contiguous(offsets, tensor::sizes(rw, source));
    let source = tensor::cast_to(rw, source, source.ty(rw).with_shape(&slice.shape()));
    let unpadded = tensor::InsertSlice::build(rw, source, dest, &slice);
    rw.replace_op_with(*insert, *unpadded);
    Some(())
}

/// Keeps the search along a long chain of insertions from taking quadratic time.
const MAX_INSERTIONS_SKIPPED: usize = 64;

/// Replaces padding of a filled tensor, by the same scalar, with one larger fill.
pub(crate) fn absorb_pad_into_fill(rw: &mut Rewriter, pad: tensor::Pad) -> Option<()> {
    let scalar =
        filled_with(rw, pad.source(rw)).filter(|&it| pad.uniform_element(rw) == Some(it))?;
    let (sizes, element) = (pad.result_sizes(rw), scalar.ty(rw));
    let init = tensor::Empty::build(rw, &sizes, element).tensor(rw);
    let filled = fill(rw, scalar, init)?;
    tensor::replace_with_cast(rw, *pad, &[filled]);
    Some(())
}

/// Replaces an op that only moves the elements of a filled tensor with a fill of its init.
pub(super) fn absorb_into_consumer(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (is_copy, pack) = (op.is::<CopyOp>(rw), op.cast::<Pack>(rw));
    if !is_copy && pack.is_none() && !op.is::<Transpose>(rw) {
        return None;
    }
    let (input, init) = (op.operand(rw, 0), op.operand(rw, 1));
    let Some(scalar) = filled_with(rw, input) else {
        let unfilled = before_fill(rw, init).filter(|_| is_copy)?;
        rw.set_operand(op, 1, unfilled);
        return Some(());
    };
    let pads_otherwise = pack.and_then(|it| it.padding_value(rw)).is_some_and(|it| it != scalar);
    if pads_otherwise || scalar.ty(rw) != init.ty(rw).element_type() {
        return None;
    }
    let filled = fill(rw, scalar, init)?;
    rw.replace_op(op, &[filled]);
    Some(())
}
