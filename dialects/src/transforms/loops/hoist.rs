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
//!
//! A vector transfer may be masked, or reach past the end. The lanes that it does not move then get their
//! padding back at the end of each iteration.

use transform_ir::FirstIteration;
use transform_ir::prelude::*;

use super::counted::CountedLoop;
use crate::slice::{Slice, SubsetExtraction, SubsetInsertion};
use crate::vector::Transfer;
use crate::{arith, scf, vector};

/// Where each iteration of an `scf.for` or `affine.for` extracts a fixed part of a loop-carried tensor
/// and inserts its new value, does both once, around the loop, and carries the part. Returns the loop,
/// which may be a new op. Any other op stays as it is.
pub fn hoist_invariant_subsets(rw: &mut Rewriter, op: Op) -> Op {
    let Some(mut target) = CountedLoop::of(op, rw) else { return op };
    // Hoisting adds loop-carried values, whose own parts may be hoisted in turn.
    let mut index = 0;
    while index < target.inits(rw).len() {
        let mut first = FirstIteration::of(target.op());
        let found = find_pairs(target, index, rw).unwrap_or_default().into_iter();
        let pairs: Vec<_> =
            found.take_while(|pair| may_hoist(rw, target, &mut first, pair)).collect();
        if !pairs.is_empty() {
            target = hoist(rw, target, index, &pairs);
        }
        index += 1;
    }
    target.op()
}

/// Whether the pair may run outside the loop. If only a guard is missing for that, it is added.
fn may_hoist(
    rw: &mut Rewriter,
    target: CountedLoop,
    first: &mut FirstIteration,
    (read, write): &(Touch, Touch),
) -> bool {
    let [reader, writer] = [read, write].map(|touch| touch.container.owner(rw));
    let is_movable = reader.is_pure_if_reached(rw) && writer.is_pure_if_reached(rw);
    if is_movable && first.reaches(rw, read.op) {
        return true;
    }
    // Two slices have the same part, so the write is in bounds if the read is. A transfer may
    // declare more than its partner.
    if reader.is_pure(rw) && (write.transfer.is_none() || writer.is_pure(rw)) {
        return writer.is_memory_effect_free(rw);
    }
    let mut earlier = std::iter::successors(read.op.prev(rw), |op| op.prev(rw));
    let is_reached = is_movable && earlier.all(|op| op.always_continues(rw));
    // A guard changes the answers.
    *first = FirstIteration::of(target.op());
    is_reached && ensure_runs(rw, target.op())
}

/// Makes sure that the body of the loop `op` runs whenever the loop is reached, by putting an `scf.for`
/// that may not into an `scf.if`. Returns false for any other loop that may not run.
pub fn ensure_runs(rw: &mut Rewriter, op: Op) -> bool {
    if op.interface::<dyn LoopLike>(rw).is_some_and(|it| it.always_runs(rw)) {
        return true;
    }
    let Some(op) = op.cast::<scf::For>(rw) else { return false };
    guard(rw, op);
    true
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
#[derive(Clone)]
struct Touch {
    /// The op, or the `vector.mask` around it.
    op: Op,
    subset: Slice,
    container: Use,
    /// The operand with the new value of the part, if the op writes.
    inserted: Option<Use>,
    transfer: Option<Transfer>,
}

impl Touch {
    /// The touch that has `container` as its whole tensor.
    fn of(container: Use, ir: &Ir) -> Option<Self> {
        let op = container.owner(ir);
        let whole = container.value(ir).ty(ir);
        if !whole.is_tensor() {
            return None;
        }
        let slice = |subset, inserted| Self { op, subset, container, inserted, transfer: None };
        if let Some(read) = op.interface::<dyn SubsetExtraction>(ir) {
            return (read.container(ir) == container).then(|| slice(read.subset(ir), None));
        }
        if let Some(write) = op.interface::<dyn SubsetInsertion>(ir) {
            return (write.container(ir) == container)
                .then(|| slice(write.subset(ir), Some(write.inserted(ir))));
        }
        let transfer = Transfer::of(ir, op).filter(|transfer| transfer.base == container)?;
        Some(Self {
            op: transfer.outer,
            subset: transfer.reach(ir)?,
            container,
            inserted: transfer.stored,
            transfer: Some(transfer),
        })
    }

    /// Whether it stands directly in `target`, and touches the same part in each iteration.
    fn is_fixed_in(&self, target: CountedLoop, ir: &Ir) -> bool {
        let controls = match &self.transfer {
            Some(transfer) => transfer.controls(ir),
            None => (0..self.op.operands(ir).len())
                .map(|position| self.op.operand_use(ir, position))
                .filter(|&slot| slot != self.container && Some(slot) != self.inserted)
                .map(|slot| slot.value(ir))
                .collect(),
        };
        self.op.block(ir) == Some(target.body(ir))
            && controls.into_iter().all(|control| !target.defines(control, ir))
    }

    /// Whether the values of the two arrange the elements of their parts alike.
    fn is_arranged_like(&self, other: &Self, ir: &Ir) -> bool {
        match (&self.transfer, &other.transfer) {
            (Some(a), Some(b)) => a.has_lanes_of(ir, b),
            (a, b) => a.is_none() && b.is_none(),
        }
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
        let slot = onward?;
        let op = vector::outside_mask(ir, slot.owner(ir));
        if op.block(ir) != Some(target.body(ir)) {
            return None;
        }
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

/// Each read of a fixed part with the later write of it, where nothing else touches that part.
fn find_pairs(target: CountedLoop, index: usize, ir: &Ir) -> Option<Vec<(Touch, Touch)>> {
    let mut touches = Vec::new();
    trace(target, index, &mut touches, ir)?;
    let is_fixed = |touch: &Touch| touch.is_fixed_in(target, ir);
    let partner = |position: usize, cluster: &[usize]| {
        let read =
            Some(&touches[position]).filter(|read| read.inserted.is_none() && is_fixed(read))?;
        let is_near = |&other: &usize| {
            other != position && !touches[other].subset.is_disjoint_from(ir, &read.subset)
        };
        let mut near = cluster.iter().copied().filter(is_near);
        let later = near.next().filter(|&later| later > position && near.next().is_none())?;
        let write = &touches[later];
        let is_same = write.inserted?.value(ir).ty(ir) == read.op.result(ir, 0).ty(ir)
            && write.is_arranged_like(read, ir)
            && write.subset.is_same_as(ir, &read.subset);
        (is_same && is_fixed(write)).then_some((position, later))
    };
    let subsets: Vec<&Slice> = touches.iter().map(|touch| &touch.subset).collect();
    let mut pairs = Vec::new();
    for cluster in Slice::clusters(ir, &subsets) {
        pairs.extend(cluster.iter().filter_map(|&position| partner(position, &cluster)));
    }
    pairs.sort_unstable();
    Some(
        pairs
            .into_iter()
            .map(|(read, write)| (touches[read].clone(), touches[write].clone()))
            .collect(),
    )
}

fn hoist(
    rw: &mut Rewriter,
    target: CountedLoop,
    index: usize,
    pairs: &[(Touch, Touch)],
) -> CountedLoop {
    let init = target.inits(rw)[index];
    let mut moved = Vec::new();
    for (read, write) in pairs {
        rw.set_use(read.container, init);
        let untouched = write.container.value(rw);
        rw.replace_all_uses(write.op.result(rw, 0), untouched);
        rw.set_use(write.container, init);
        moved.push((read.op, write.inserted.expect("the second of a pair writes")));
    }

    let wider = carry_between(rw, target.op(), &moved);
    let whole = wider.result(rw, index);
    for (_, write) in pairs {
        rw.replace_all_uses(whole, write.op.result(rw, 0));
        rw.set_use(write.container, whole);
    }
    CountedLoop::of(wider, rw).expect("the loop keeps its kind")
}

/// For each pair of an op that reads a part and the operand through which another writes it back, moves
/// the first before the `scf.for` or `affine.for` and the second after it. The loop, which is returned,
/// carries the parts in between. The caller has proved that this keeps the meaning.
///
/// # Panics
/// If `target` is no such loop.
pub fn carry_between(rw: &mut Rewriter, target: Op, pairs: &[(Op, Use)]) -> Op {
    let target = CountedLoop::of(target, rw).expect("the op is a counted loop");
    let mut parts = Vec::new();
    let mut kept_lanes = Vec::new();
    for &(read, written) in pairs {
        if target.op().is_ancestor_of(rw, read) {
            rw.move_op(read, InsertPoint::Before(target.op()));
        }
        rw.position_before(target.op());
        let transfers = Transfer::of(rw, read).zip(Transfer::of(rw, written.owner(rw)));
        kept_lanes.push(transfers.and_then(|(read, write)| read.lanes_read_back(rw, &write)));
        parts.push(read.result(rw, 0));
    }
    let first = target.inits(rw).len();
    let wider = target.with_more_inits(rw, &parts);
    for (position, &part) in (first..).zip(&parts) {
        let carried = wider.iter_args(rw)[position];
        rw.replace_uses_if(part, carried, |ir, slot| slot.owner(ir) != wider.op());
    }
    let end = wider.terminator(rw);
    for (number, &(_, written)) in pairs.iter().enumerate() {
        let mut next = written.value(rw);
        if let Some(kept) = kept_lanes[number] {
            rw.position_before(end);
            next = arith::Select::create(rw, kept, next, parts[number]).result(rw);
        }
        rw.set_operand(end, first + number, next);
        let write = vector::outside_mask(rw, written.owner(rw));
        rw.move_op(write, InsertPoint::After(wider.op()));
        let last = wider.op().result(rw, first + number);
        rw.set_use(written, last);
    }
    wider.op()
}
