//! Merging two loops that stand side by side.
//!
//! ```text
//! for i in 0..n { a(i) }; for j in 0..n { b(j) }      becomes      for i in 0..n { a(i); b(i) }
//! ```
//!
//! `b(i)` now runs before `a(i + 1)`, so the two must not touch the same memory.

use transform_ir::prelude::*;

use super::counted::mixed;
use crate::analysis::dependence::{self, Access, Conflict, Lead};
use crate::interfaces::flow;
use crate::scf;
use crate::slice::same_indices;

/// Merges two `scf.for` or two `scf.forall` loops of one block that have the same bounds, and returns
/// the new loop.
///
/// It stands where `source` stood. The body, loop-carried values and results of `target` come first.
/// Refused if either loop needs the other's results, or if two accesses to the same memory may change places.
pub fn fuse_siblings(rw: &mut Rewriter, target: Op, source: Op) -> Result<Op, Refusal> {
    check(rw, target != source, source, "target and source need to be different loops")?;
    check(
        rw,
        target.block(rw) == source.block(rw),
        source,
        "target and source are not in the same block",
    )?;
    check_values(target, source, rw)?;
    let rank = common_rank(target, source, rw).ok_or_else(|| {
        refusal!("operations cannot be fused: they are not loops of one kind with the same bounds")
            .at(target.location(rw))
    })?;
    if let Some(conflict) = find_reordering(target, source, rank, rw) {
        return Err(refusal!("operations cannot be fused: {}", conflict.explain(rw)));
    }

    check_guards(target, source, rw)?;

    let inits = |op: Op| &op.operands(rw)[op.operands(rw).len() - op.results(rw).len()..];
    let inits = [inits(target), inits(source)].concat();
    rw.position_before(source);
    let fused = match source.cast::<scf::Forall>(rw) {
        Some(op) => {
            let (lower, upper, steps) = (op.lower_bounds(rw), op.upper_bounds(rw), op.steps(rw));
            *scf::Forall::build(rw, &lower, &upper, &steps, &inits, op.mapping_attr(rw))
        }
        None => {
            let op = scf::For::from_op_unchecked(source);
            let [lower, upper, step] = [op.lower_bound(rw), op.upper_bound(rw), op.step(rw)];
            let fused = scf::For::build(rw, lower, upper, step, &inits);
            fused.set_is_unsigned(rw, op.is_unsigned(rw));
            *fused
        }
    };
    let body = flow::entry_block(fused, rw, 0);
    let end = flow::terminator(body, rw);
    let arguments = body.arguments(rw).to_vec();
    let results = fused.results(rw).to_vec();
    let split = target.results(rw).len();
    let mut yielded = Vec::new();
    for (part, range) in [(target, 0..split), (source, split..inits.len())] {
        let block = flow::entry_block(part, rw, 0);
        if let Some(writes) = flow::terminator(block, rw).cast::<scf::InParallel>(rw) {
            let (from, to) = (writes.body(rw), flow::entry_block(end, rw, 0));
            rw.inline_block(from, InsertPoint::End(to), &[]);
        }
        let arguments = [&arguments[..rank], &arguments[rank..][range.clone()]].concat();
        yielded.extend(flow::inline_body(rw, block, end, &arguments));
        rw.replace_op(part, &results[range]);
    }
    rw.set_operands(end, &yielded);
    Ok(fused)
}

/// Refuses at `op` unless the condition holds.
fn check(ir: &Ir, condition: bool, op: Op, reason: &str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::new(reason).at(op.location(ir))) }
}

/// Checks that every value is still defined before its uses once `target` has moved to `source`.
fn check_values(target: Op, source: Op, ir: &Ir) -> Result<(), Refusal> {
    let block = source.block(ir);
    let in_block =
        |op: Op| std::iter::once(op).chain(op.ancestors(ir)).find(|op| op.block(ir) == block);
    if target.is_before(ir, source) {
        let is_later = |user| in_block(user).is_none_or(|user| source.is_before(ir, user));
        let are_later = target.users(ir).all(is_later);
        check(
            ir,
            are_later,
            target,
            "user of results of target should be properly dominated by source",
        )?;
        return Ok(());
    }
    let is_ready = |value: &Value| {
        value.defining_op(ir).is_none_or(|op| op.block(ir) != block || op.is_before(ir, source))
    };
    let are_ready = |op: Op| op.operands(ir).iter().all(is_ready);
    check(
        ir,
        are_ready(target),
        target,
        "operands of target should be properly dominated by source",
    )?;
    match target.walk_post(ir).filter(|&op| !are_ready(op)).last() {
        Some(user) => {
            let reason =
                "values used inside regions of target should be properly dominated by source";
            Err(Refusal::new(reason).at(user.location(ir)))
        }
        None => Ok(()),
    }
}

/// Checks that the later loop's work, which now runs earlier, does not overtake an op that might have
/// stopped the program first, as an assertion that guards a division does.
fn check_guards(target: Op, source: Op, ir: &Ir) -> Result<(), Refusal> {
    let (first, second) =
        if target.is_before(ir, source) { (target, source) } else { (source, target) };
    let mut body = flow::entry_block(second, ir, 0).ops(ir);
    if body.all(|op| op.is_speculatable(ir)) {
        return Ok(());
    }
    let between =
        std::iter::successors(first.next(ir), |op| op.next(ir)).take_while(|&op| op != second);
    let mut overtaken = std::iter::once(first).chain(between.filter(|_| second == target));
    // Ops of unknown effects conflict with every access, which has been checked.
    let may_stop = |op: &Op| op.effects(ir).is_some() && !op.always_continues(ir);
    require!(
        !overtaken.any(|op| may_stop(&op)),
        "operations cannot be fused: an op that may be undefined would run before one that may stop \
         the program"
    );
    Ok(())
}

/// The number of counters, if both ops are loops of one kind over the same points.
fn common_rank(target: Op, source: Op, ir: &Ir) -> Option<usize> {
    if let (Some(target), Some(source)) = (target.cast::<scf::For>(ir), source.cast::<scf::For>(ir))
    {
        let bounds = |op: scf::For| mixed(&op.operands(ir)[..3]);
        let kind = |op: scf::For| (op.step(ir).ty(ir), op.is_unsigned(ir));
        return (kind(target) == kind(source)
            && same_indices(ir, &bounds(target), &bounds(source)))
        .then_some(1);
    }
    let (target, source) = (target.cast::<scf::Forall>(ir)?, source.cast::<scf::Forall>(ir)?);
    let bounds =
        |op: scf::Forall| [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].concat();
    let is_same = same_indices(ir, &bounds(target), &bounds(source))
        && target.mapping(ir) == source.mapping(ir);
    is_same.then(|| source.rank(ir))
}

/// Two accesses to the same memory that fusion may put in another order.
fn find_reordering(target: Op, source: Op, rank: usize, ir: &Ir) -> Option<Conflict> {
    let (first, second) =
        if target.is_before(ir, source) { (target, source) } else { (source, target) };
    let moved = dependence::accesses(ir, target, target);
    if moved.is_empty() {
        return None;
    }
    let between =
        std::iter::successors(first.next(ir), |op| op.next(ir)).take_while(|&op| op != second);
    let passed: Vec<_> = between.flat_map(|op| dependence::accesses(ir, op, target)).collect();
    let counters = |dim| [first, second].map(|op| flow::entry_block(op, ir, 0).argument(ir, dim));
    let is_reordered = |earlier: &Access, later: &Access| {
        let collide =
            |order: Vec<_>| dependence::may_collide(ir, [(earlier, first), (later, second)], order);
        let leads = if source.is::<scf::Forall>(ir) {
            &[Lead::BEHIND, Lead::AHEAD][..]
        } else {
            &[Lead::BEHIND]
        };
        (0..rank).any(|dim| leads.iter().any(|&lead| collide(vec![(counters(dim), lead)])))
            || second == target
                && collide((0..rank).map(|dim| (counters(dim), Lead::LEVEL)).collect())
    };
    let [earlier, later] = [first, second].map(|op| dependence::accesses(ir, op, op));
    dependence::find_conflict(ir, &moved, &passed, |a, b| {
        dependence::may_touch_same_element(ir, a, b)
    })
    .or_else(|| dependence::find_conflict(ir, &earlier, &later, is_reordered))
}
