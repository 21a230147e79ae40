//! Canonical forms of ops that consume a filled tensor.

use transform_ir::prelude::*;

use super::{CopyOp, Fill, Pack, Transpose};
use crate::tensor;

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
