//! The `vector.mask` around an op.
//!
//! ```text
//! vector.mask %m { transfer_read %a[%i], %pad }      becomes      transfer_read %a[%i], %pad, %m
//! ```

use transform_dialects::vector::{Gather, Mask, TransferRead, TransferWrite, outside_mask};
use transform_ir::prelude::*;

use super::arithmetic::both;

/// An op together with any `vector.mask` around it. A pattern replaces the two as one.
#[derive(Clone, Copy)]
pub(super) struct Masked {
    outer: Op,
    pub mask: Option<Value>,
    pub passthru: Option<Value>,
}

impl Masked {
    /// Looks at `op`, and positions the rewriter outside its mask, whose region can hold nothing else.
    pub fn enter(rw: &mut Rewriter, op: Op) -> Self {
        let outer = outside_mask(rw, op);
        rw.set_insertion_point(InsertPoint::Before(outer));
        let wrapper = outer.cast::<Mask>(rw);
        let mask = wrapper.map(|wrapper| wrapper.mask(rw));
        Self { outer, mask, passthru: wrapper.and_then(|wrapper| wrapper.passthru(rw)) }
    }

    pub fn replace(self, rw: &mut Rewriter, values: &[Value]) {
        rw.replace_op(self.outer, values);
    }
}

/// Puts a new op under `mask`, if there is one. Returns the op whose results stand for it.
pub(super) fn under(rw: &mut Rewriter, mask: Option<Value>, op: Op) -> Op {
    mask.map_or(op, |mask| *Mask::wrap(rw, op, mask, None))
}

/// Gives the mask of a `vector.mask` to the transfer or gather inside it.
#[pattern_set]
pub struct LowerMaskedTransfers;

/// Gives the mask of each `vector.mask` to the transfer or gather inside it.
#[pass(
    name = "lower-vector-mask",
    title = "LowerVectorMaskPass",
    on = transform_dialects::func::Func,
    patterns = LowerAllMasks
)]
struct LowerVectorMask;

/// Also removes each `vector.mask` that holds no op, or masks nothing off.
#[pattern_set(includes(LowerMaskedTransfers, canonicalizations_of::<Mask>()))]
struct LowerAllMasks;

/// A transfer takes the mask around it as its operand.
#[pattern(set = LowerMaskedTransfers)]
fn mask_read(wrapper: Mask, rw: &mut Rewriter) -> Matched {
    let read = wrapper.masked_op(rw).and_then(|op| op.cast::<TransferRead>(rw));
    let read = read.ok_or("the op inside is no read")?;
    require!(wrapper.passthru(rw).is_none(), "a read pads with one scalar, and not with a vector");
    let masks = [read.mask(rw), Some(wrapper.mask(rw))];
    let mask = both(rw, masks[0], masks[1]);
    read.set_mask(rw, mask);
    unwrap(rw, wrapper, *read);
    Ok(())
}

/// A transfer takes the mask around it as its operand.
#[pattern(set = LowerMaskedTransfers)]
fn mask_write(wrapper: Mask, rw: &mut Rewriter) -> Matched {
    let write = wrapper.masked_op(rw).and_then(|op| op.cast::<TransferWrite>(rw));
    let write = write.ok_or("the op inside is no write")?;
    let masks = [write.mask(rw), Some(wrapper.mask(rw))];
    let mask = both(rw, masks[0], masks[1]);
    write.set_mask(rw, mask);
    unwrap(rw, wrapper, *write);
    Ok(())
}

/// A gather loads the lanes that both its own mask and the one around it let through.
#[pattern(set = LowerMaskedTransfers)]
fn mask_gather(wrapper: Mask, rw: &mut Rewriter) -> Matched {
    let gather = wrapper.masked_op(rw).and_then(|op| op.cast::<Gather>(rw));
    let gather = gather.ok_or("the op inside is no gather")?;
    let outer_mask = wrapper.mask(rw);
    let own_mask = Some(gather.mask(rw)).filter(|&mask| !is_all_set(rw, mask));
    let mask = both(rw, own_mask, Some(outer_mask)).unwrap_or(outer_mask);
    gather.set_mask(rw, mask);
    unwrap(rw, wrapper, *gather);
    Ok(())
}

/// Whether `mask` is a constant that is true in each lane.
pub(super) fn is_all_set(ir: &Ir, mask: Value) -> bool {
    mask.constant(ir).and_then(Attr::as_splat) == Some(Attr::bool(true))
}

fn unwrap(rw: &mut Rewriter, wrapper: Mask, inner: Op) {
    rw.move_op(inner, InsertPoint::Before(*wrapper));
    rw.replace_op_with(wrapper, inner);
}
