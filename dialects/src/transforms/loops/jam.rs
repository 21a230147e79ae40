//! Unrolling an outer loop, with the copies of each inner loop merged into one.
//!
//! ```text
//! for i in 0..m { for j in 0..n { body(i, j) } }
//!   becomes
//! for i in 0..m step 2 { for j in 0..n { body(i, j); body(i + 1, j) } }
//! ```
//!
//! `body(i + 1, j)` now runs before `body(i, j + 1)`, so the two must not touch the same memory.

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use super::counted::CountedLoop;
use super::unroll::Groups;
use crate::analysis::dependence::{self, Access, Lead};
use crate::interfaces::flow;

/// Unrolls an `scf.for` or `affine.for` by `factor`, and merges the copies of the loops nested in it.
///
/// The inner loops' bounds must not depend on the outer loop, and no two accesses to the same memory
/// may change places. An `scf.for` needs a constant trip count that the factor divides or exceeds,
/// and no results. An `affine.for` may use its loop-carried values after its last inner loop only.
pub fn unroll_and_jam(rw: &mut Rewriter, op: Op, mut factor: u64) -> Result<(), Refusal> {
    let target = CountedLoop::target(op, rw)?;
    require!(factor > 0, "the factor must be positive");
    if let CountedLoop::Scf(scf_loop) = target
        && factor > 1
    {
        require!(target.inits(rw).is_empty(), "the loop has results");
        let trips = scf_loop.trip_count(rw).ok_or("the trip count is not constant")?;
        factor = factor.min(trips.max(1));
        require!(trips % factor == 0, "{factor} does not divide the trip count, {trips}");
    }
    if factor == 1 {
        target.promote(rw);
        return Ok(());
    }
    if flow::is_only_terminator(target.body(rw), rw) {
        return Ok(());
    }
    check_nest(target, factor, rw)?;
    let groups = Groups::form(rw, target, factor)?;
    let mut jam =
        Jam { target, groups: &groups, copies: (1..factor).map(|_| Mapping::new()).collect() };
    jam.repeat_body(rw, target);
    groups.finish(rw);
    Ok(())
}

/// A stretch of ops with no inner loop among them. Its copies run one after the other.
struct Stretch {
    /// Its place in program order.
    position: usize,
    /// The counters of the merged loops around it, outermost first.
    counters: Vec<Value>,
}

fn check_nest(target: CountedLoop, factor: u64, ir: &Ir) -> Result<(), Refusal> {
    let mut accesses = Vec::new();
    let mut stretches = FxHashMap::default();
    let mut pending = vec![target.body(ir).ops(ir)];
    let mut counters = Vec::new();
    let mut position = 0;
    let mut uses_carried_values = false;
    while let Some(ops) = pending.last_mut() {
        let Some(op) = ops.next() else {
            pending.pop();
            counters.pop();
            position += 1;
            continue;
        };
        let is_carried = |value: &Value| target.iter_args(ir).contains(value);
        let uses_carried = |op: Op| op.walk(ir).any(|op| op.operands(ir).iter().any(is_carried));
        uses_carried_values |=
            counters.is_empty() && !target.inits(ir).is_empty() && uses_carried(op);
        if let Some(inner) = target.same_kind(op, ir) {
            let is_fixed =
                |&bound: &Value| !target.defines(bound, ir) || bound.constant(ir).is_some();
            require!(
                inner.control_operands(ir).iter().all(is_fixed),
                "an inner loop's bounds vary"
            );
            require!(
                !uses_carried_values,
                "an inner loop may need the previous iteration's results"
            );
            pending.push(inner.body(ir).ops(ir));
            counters.push(inner.counter(ir));
            position += 1;
            continue;
        }
        for access in dependence::accesses(ir, op, target.op()) {
            stretches.insert(access.op, Stretch { position, counters: counters.clone() });
            accesses.push(access);
        }
    }

    let step = match target {
        CountedLoop::Scf(op) => op.step(ir).constant_int(ir),
        CountedLoop::Affine(op) => Some(op.step(ir)),
    };
    let reach = step.and_then(|step| step.checked_mul(i64::try_from(factor - 1).ok()?));
    let same_group = ([target.counter(ir); 2], Lead { most: reach, ..Lead::AHEAD });
    // `second` belongs to a later iteration of the group. It overtakes `first` when a merged loop around
    // both is at an earlier iteration for it, or when all are level and its stretch comes first.
    let is_overtaken = |first: &Access, second: &Access| {
        let (own, other) = (&stretches[&first.op], &stretches[&second.op]);
        let collide = |order: &[_]| {
            dependence::may_collide(
                ir,
                [(first, target.op()), (second, target.op())],
                order.iter().copied(),
            )
        };
        let mut order = vec![same_group];
        for (&counter, _) in own.counters.iter().zip(&other.counters).take_while(|(a, b)| a == b) {
            if collide(&[&order[..], &[([counter; 2], Lead::BEHIND)]].concat()) {
                return true;
            }
            order.push(([counter; 2], Lead::LEVEL));
        }
        other.position < own.position && collide(&order)
    };
    let has_inner_loop = position > 1;
    if has_inner_loop
        && let Some(conflict) = dependence::find_conflict(ir, &accesses, &accesses, is_overtaken)
    {
        return Err(Refusal::new(conflict.explain(ir)).at(conflict.first.op.location(ir)));
    }
    Ok(())
}

struct Jam<'a> {
    target: CountedLoop,
    groups: &'a Groups,
    /// The values of each iteration of a group but the first.
    copies: Vec<Mapping>,
}

impl Jam<'_> {
    /// Repeats each stretch in the body of `current`, and makes it yield the copies' values.
    fn repeat_body(&mut self, rw: &mut Rewriter, current: CountedLoop) {
        let mut stretch = Vec::new();
        for op in flow::body_ops(current.body(rw), rw) {
            let Some(inner) = self.target.same_kind(op, rw) else {
                stretch.push(op);
                continue;
            };
            for copy in 0..self.copies.len() {
                self.repeat_stretch(rw, &stretch, copy, op);
            }
            stretch.clear();
            let inner = self.carry_copies(rw, inner);
            transform_ir::limits::with_stack(|| self.repeat_body(rw, inner));
        }

        let end = current.terminator(rw);
        let mut yielded = current.yielded(rw).to_vec();
        let is_outermost = current == self.target;
        let count =
            if is_outermost { yielded.len() } else { yielded.len() / (self.copies.len() + 1) };
        let originals = yielded[..count].to_vec();
        for copy in 0..self.copies.len() {
            if is_outermost {
                self.copies[copy].map_all(current.iter_args(rw), &yielded);
            }
            self.repeat_stretch(rw, &stretch, copy, end);
            let first = if is_outermost { 0 } else { (copy + 1) * count };
            for (slot, &original) in yielded[first..].iter_mut().zip(&originals) {
                *slot = self.copies[copy].get(original);
            }
        }
        rw.set_operands(end, &yielded);
    }

    fn repeat_stretch(&mut self, rw: &mut Rewriter, stretch: &[Op], copy: usize, anchor: Op) {
        let counter = self.target.counter(rw);
        let mapping = &mut self.copies[copy];
        rw.set_insertion_point(InsertPoint::Before(anchor));
        if !stretch.is_empty() || anchor.operands(rw).contains(&counter) {
            self.groups.map_counter(rw, copy as u64 + 1, mapping);
        }
        for &original in stretch {
            rw.clone_op(original, mapping);
        }
    }

    /// Makes an inner loop carry its values once for each copy.
    fn carry_copies(&mut self, rw: &mut Rewriter, inner: CountedLoop) -> CountedLoop {
        let inits = inner.inits(rw);
        let added: Vec<_> =
            self.copies.iter().flat_map(|copy| inits.iter().map(|&init| copy.get(init))).collect();
        let count = inits.len();
        let wider = inner.with_more_inits(rw, &added);
        for values in [wider.iter_args(rw).to_vec(), wider.op().results(rw).to_vec()] {
            for (index, copy) in self.copies.iter_mut().enumerate() {
                copy.map_all(&values[..count], &values[(index + 1) * count..][..count]);
            }
        }
        wider
    }
}
