//! Moving the reading and writing of a fixed part of a loop-carried tensor out of the loop.

use transform_ir::prelude::*;

use super::counted::CountedLoop;
use crate::slice::{Slice, SubsetExtraction, SubsetInsertion};

/// Where each iteration of an `scf.for` or `affine.for` extracts a fixed part of a loop-carried tensor
/// and inserts its new value, does both once, around the loop, and carries the part. Returns the loop,
/// which may be a new op. Any other op stays as it is.
pub fn hoist_invariant_subsets(rw: &mut Rewriter, op: Op) -> Op {
    let Some(mut target) = CountedLoop::of(op, rw) else { return op };
    // Hoisting adds loop-carried values, whose own parts may be hoisted in turn.
    let mut index = 0;
    while index < target.inits(rw).len() {
        match find_pair(target, index, rw) {
            Some(pair) => target = hoist(rw, target, index, pair),
            None => index += 1,
        }
    }
    target.op()
}

/// An op that reads or writes part of a loop-carried tensor.
struct Touch {
    op: Op,
    subset: Slice,
    container: Use,
    /// The operand with the new value of the part, if the op writes.
    inserted: Option<Use>,
}

/// Adds the ops that touch the loop-carried value number `index` to `touches`, in the order of the
/// versions of the tensor that they see. `None` if it is used in any other way, or not yielded.
fn trace(target: CountedLoop, index: usize, touches: &mut Vec<Touch>, ir: &Ir) -> Option<()> {
    let mut version = target.iter_args(ir)[index];
    loop {
        let mut onward = None;
        for slot in version.uses(ir) {
            let op = slot.owner(ir);
            match op.interface::<dyn SubsetExtraction>(ir).filter(|read| read.container(ir) == slot)
            {
                Some(read) => touches.push(Touch {
                    op,
                    subset: read.subset(ir),
                    container: slot,
                    inserted: None,
                }),
                None if onward.is_none() => onward = Some(slot),
                None => return None,
            }
        }
        let slot = onward.filter(|slot| slot.owner(ir).block(ir) == Some(target.body(ir)))?;
        let op = slot.owner(ir);
        if op == target.terminator(ir) {
            return (slot.operand_index(ir) == index).then_some(());
        }
        version = if let Some(inner) = CountedLoop::of(op, ir) {
            let index = slot.operand_index(ir).checked_sub(inner.control_operands(ir).len())?;
            transform_ir::limits::with_stack(|| trace(inner, index, touches, ir))?;
            op.result(ir, index)
        } else {
            let write = op
                .interface::<dyn SubsetInsertion>(ir)
                .filter(|write| write.container(ir) == slot)?;
            touches.push(Touch {
                op,
                subset: write.subset(ir),
                container: slot,
                inserted: Some(write.inserted(ir)),
            });
            op.results(ir).next()?
        };
    }
}

/// A read of a fixed part and a later write of it, such that nothing else touches that part.
fn find_pair(target: CountedLoop, index: usize, ir: &Ir) -> Option<(Touch, Touch)> {
    let mut touches = Vec::new();
    trace(target, index, &mut touches, ir)?;
    let is_fixed = |touch: &Touch| {
        let is_ready = |(position, &operand): (usize, &Value)| {
            let slot = touch.op.operand_use(ir, position);
            slot == touch.container || Some(slot) == touch.inserted || !target.defines(operand, ir)
        };
        touch.op.block(ir) == Some(target.body(ir))
            && touch.op.operands(ir).iter().enumerate().all(is_ready)
    };
    let partner = |(position, read): (usize, &Touch)| {
        Some(read).filter(|read| read.inserted.is_none() && is_fixed(read))?;
        let is_near = |&other: &usize| {
            other != position && !touches[other].subset.is_disjoint_from(ir, &read.subset)
        };
        let mut near = (0..touches.len()).filter(is_near);
        let later = near.next().filter(|&later| later > position && near.next().is_none())?;
        let write = &touches[later];
        let is_same = write.inserted?.value(ir).ty(ir) == read.op.result(ir, 0).ty(ir)
            && write.subset.is_same_as(ir, &read.subset);
        (is_same && is_fixed(write)).then_some((position, later))
    };
    let (read, write) = touches.iter().enumerate().find_map(partner)?;
    let write = touches.swap_remove(write);
    Some((touches.swap_remove(read), write))
}

fn hoist(
    rw: &mut Rewriter,
    target: CountedLoop,
    index: usize,
    (read, write): (Touch, Touch),
) -> CountedLoop {
    let (part, updated, init) =
        (read.op.result(rw, 0), write.op.result(rw, 0), target.inits(rw)[index]);
    let inserted = write.inserted.expect("the second of a pair writes");
    rw.move_op(read.op, InsertPoint::Before(target.op()));
    rw.set_use(read.container, init);

    let (last, wider) = (target.inits(rw).len(), target.with_more_inits(rw, &[part]));
    let carried = wider.iter_args(rw)[last];
    rw.replace_uses_if(part, carried, |ir, slot| slot.owner(ir) != wider.op());
    let (end, next, untouched) =
        (wider.terminator(rw), inserted.value(rw), write.container.value(rw));
    rw.set_operand(end, last, next);
    rw.replace_all_uses(updated, untouched);

    let (whole, final_part) = (wider.op().result(rw, index), wider.op().result(rw, last));
    rw.move_op(write.op, InsertPoint::After(wider.op()));
    rw.replace_all_uses(whole, updated);
    rw.set_use(write.container, whole);
    rw.set_use(inserted, final_part);
    wider
}
