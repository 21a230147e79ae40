//! Moving the reading and writing of a fixed part of a loop-carried tensor out of the loop.
//!
//! ```text
//! t = for i iter(t = t0) { yield insert(f(extract(t)), t) }
//!   becomes
//! p = for i iter(p = extract(t0)) { yield f(p) }; t = insert(p, t0)
//! ```
//!
//! The part is now taken even if the loop does not run, when it may be out of bounds. Unless that is
//! ruled out, the loop and the two ops go into an `scf.if` that tests whether it runs.

use transform_ir::FirstIteration;
use transform_ir::prelude::*;

use super::counted::{CountedLoop, mixed};
use crate::slice::{Slice, SubsetExtraction, SubsetInsertion};
use crate::vector::{TransferRead, TransferWrite};
use crate::{arith, scf};

/// Where each iteration of an `scf.for` or `affine.for` extracts a fixed part of a loop-carried tensor
/// and inserts its new value, does both once, around the loop, and carries the part. Returns the loop,
/// which may be a new op. Any other op stays as it is.
pub fn hoist_invariant_subsets(rw: &mut Rewriter, op: Op) -> Op {
    let Some(mut target) = CountedLoop::of(op, rw) else { return op };
    // Hoisting adds loop-carried values, whose own parts may be hoisted in turn.
    let mut index = 0;
    while index < target.inits(rw).len() {
        match find_pair(target, index, rw) {
            Some(pair) if may_hoist(rw, target, &pair) => target = hoist(rw, target, index, pair),
            _ => index += 1,
        }
    }
    target.op()
}

/// Whether the pair may run outside the loop. If only a guard is missing for that, it is added.
fn may_hoist(rw: &mut Rewriter, target: CountedLoop, (read, write): &(Touch, Touch)) -> bool {
    // The two have the same part, so the write is in bounds if the read is.
    if FirstIteration::of(target.op()).may_run_before(rw, read.op) {
        return write.op.is_memory_effect_free(rw);
    }
    let CountedLoop::Scf(op) = target else { return false };
    let mut earlier = std::iter::successors(read.op.prev(rw), |op| op.prev(rw));
    let is_reached = earlier.all(|op| op.always_continues(rw));
    let is_movable = read.op.is_pure_if_reached(rw) && write.op.is_pure_if_reached(rw);
    if is_reached && is_movable {
        guard(rw, op);
    }
    is_reached && is_movable
}

/// Puts the loop into an `scf.if` that tests whether it runs.
fn guard(rw: &mut Rewriter, op: scf::For) {
    rw.position_before(op);
    let [lower, upper] = [op.lower_bound(rw), op.upper_bound(rw)];
    let predicate = op.predicate(rw);
    let runs = arith::CmpI::create(rw, predicate, lower, upper).result(rw);
    let types = op.result_types(rw);
    let guard = scf::If::build(rw, runs, &types, true);
    rw.replace_result_uses(op, guard);
    let then_block = guard.then_block(rw);
    rw.move_op(op, InsertPoint::End(then_block));
    let results = op.results(rw).to_vec();
    rw.at(InsertPoint::End(then_block), |rw| scf::Yield::create(rw, &results));
    let inits = op.inits(rw).to_vec();
    let else_block = guard.else_block(rw).expect("it was built with one");
    rw.at(InsertPoint::End(else_block), |rw| scf::Yield::create(rw, &inits));
}

/// An op that reads or writes part of a loop-carried tensor.
struct Touch {
    op: Op,
    subset: Slice,
    container: Use,
    /// The operand with the new value of the part, if the op writes.
    inserted: Option<Use>,
    /// How the elements of the part are arranged in the value, for a vector transfer.
    arrangement: Option<AffineMap>,
    /// Whether the op moves every element of the part, and nothing else.
    is_exact: bool,
}

impl Touch {
    /// The touch that has `container` as its whole tensor.
    fn of(container: Use, ir: &Ir) -> Option<Self> {
        let op = container.owner(ir);
        if !container.value(ir).ty(ir).is_tensor() {
            return None;
        }
        let slice = |subset, inserted| Self {
            op,
            subset,
            container,
            inserted,
            arrangement: None,
            is_exact: true,
        };
        if let Some(read) = op.interface::<dyn SubsetExtraction>(ir) {
            return (read.container(ir) == container).then(|| slice(read.subset(ir), None));
        }
        if let Some(write) = op.interface::<dyn SubsetInsertion>(ir) {
            return (write.container(ir) == container)
                .then(|| slice(write.subset(ir), Some(write.inserted(ir))));
        }
        let (vector, indices, map, mask, in_bounds) =
            match (op.cast::<TransferRead>(ir), op.cast::<TransferWrite>(ir)) {
                (Some(op), _) => (
                    op.vector(ir),
                    op.indices(ir),
                    op.permutation_map(ir),
                    op.mask(ir),
                    op.in_bounds(ir),
                ),
                (_, Some(op)) => (
                    op.value_to_store(ir),
                    op.indices(ir),
                    op.permutation_map(ir),
                    op.mask(ir),
                    op.in_bounds(ir),
                ),
                _ => return None,
            };
        let whole = container.value(ir).ty(ir);
        let vector = vector.ty(ir);
        if whole.element_type() != vector.element_type() || vector.scalable_dims().contains(&true) {
            return None;
        }
        let mut sizes = vec![OpFoldResult::index(1); indices.len()];
        let mut is_exact = mask.is_none();
        for ((result, &size), in_bounds) in map.results().iter().zip(vector.shape()?).zip(in_bounds)
        {
            let Some(dim) = result.as_dim() else { continue };
            sizes[dim] = OpFoldResult::index(size);
            let end = indices[dim].constant_int(ir).and_then(|start| start.checked_add(size));
            is_exact &= in_bounds.0
                || end.is_some_and(|end| Some(end) <= whole.shape().map(|shape| shape[dim]));
        }
        let inserted = op.is::<TransferWrite>(ir).then(|| op.operand_use(ir, 0));
        Some(Self {
            arrangement: Some(map),
            is_exact,
            ..slice(Slice::contiguous(mixed(indices), sizes), inserted)
        })
    }
}

/// Adds the ops that touch the loop-carried value number `index` to `touches`, in the order of the
/// versions of the tensor that they see. `None` if it is used in any other way, or not yielded.
fn trace(target: CountedLoop, index: usize, touches: &mut Vec<Touch>, ir: &Ir) -> Option<()> {
    let mut version = target.iter_args(ir)[index];
    loop {
        let mut onward = None;
        for slot in version.uses(ir) {
            match Touch::of(slot, ir).filter(|touch| touch.inserted.is_none()) {
                Some(read) => touches.push(read),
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
            touches.push(Touch::of(slot, ir)?);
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
        touch.is_exact
            && touch.op.block(ir) == Some(target.body(ir))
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
            && write.arrangement == read.arrangement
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
    let part = read.op.result(rw, 0);
    let updated = write.op.result(rw, 0);
    let init = target.inits(rw)[index];
    let inserted = write.inserted.expect("the second of a pair writes");
    rw.move_op(read.op, InsertPoint::Before(target.op()));
    rw.set_use(read.container, init);

    let last = target.inits(rw).len();
    let wider = target.with_more_inits(rw, &[part]);
    let carried = wider.iter_args(rw)[last];
    rw.replace_uses_if(part, carried, |ir, slot| slot.owner(ir) != wider.op());
    let end = wider.terminator(rw);
    let next = inserted.value(rw);
    let untouched = write.container.value(rw);
    rw.set_operand(end, last, next);
    rw.replace_all_uses(updated, untouched);

    let whole = wider.op().result(rw, index);
    let final_part = wider.op().result(rw, last);
    rw.move_op(write.op, InsertPoint::After(wider.op()));
    rw.replace_all_uses(whole, updated);
    rw.set_use(write.container, whole);
    rw.set_use(inserted, final_part);
    wider
}
