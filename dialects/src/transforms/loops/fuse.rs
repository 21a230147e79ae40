//! Merging two loops that stand side by side.

use transform_ir::prelude::*;

use super::counted::mixed;
use super::dependence::{self, Access, Lead};
use super::{refusal, refuse_unless};
use crate::scf::{self, flow};
use crate::slice::same_indices;

/// Merges two `scf.for` or two `scf.forall` loops of one block that have the same bounds, and returns
/// the new loop.
///
/// It stands where `source` stood. The body, loop-carried values and results of `target` come first.
/// Refused if either loop needs the other's results, or if two accesses to the same memory may change places.
pub fn fuse_siblings(rw: &mut Rewriter, target: Op, source: Op) -> Result<Op, Diagnostic> {
    refuse_unless!(target != source, source, rw, "target and source need to be different loops");
    refuse_unless!(
        target.block(rw) == source.block(rw),
        source,
        rw,
        "target and source are not in the same block"
    );
    check_values(target, source, rw)?;
    let rank = common_rank(target, source, rw).ok_or_else(|| {
        refusal(
            target,
            rw,
            "operations cannot be fused: they are not loops of one kind with the same bounds",
        )
    })?;
    if let Some(pair) = find_reordering(target, source, rank, rw) {
        let reason = dependence::describe(pair, rw);
        return Err(refusal(target, rw, format!("operations cannot be fused: {reason}")));
    }

    let inits = |op: Op| &op.operands(rw)[op.operands(rw).len() - op.results(rw).len()..];
    let inits = [inits(target), inits(source)].concat();
    rw.position_before(source);
    let fused = match source.cast::<scf::Forall>(rw) {
        Some(op) => {
            let (lower, upper, steps) = (op.lower_bounds(rw), op.upper_bounds(rw), op.steps(rw));
            *scf::Forall::build(rw, &lower, &upper, &steps, &inits, op.attr(rw, "mapping"))
        }
        None => {
            let [lower, upper, step] = [0, 1, 2].map(|index| source.operand(rw, index));
            let fused = scf::For::build(rw, lower, upper, step, &inits);
            fused.set_is_unsigned(rw, scf::For::from_op_unchecked(source).is_unsigned(rw));
            *fused
        }
    };
    let body = flow::entry_block(fused, rw, 0);
    let (end, arguments, results) =
        (flow::terminator(body, rw), body.arguments(rw).to_vec(), fused.results(rw).to_vec());
    let (mut yielded, split) = (Vec::new(), target.results(rw).len());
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

/// Checks that every value is still defined before its uses once `target` has moved to `source`.
fn check_values(target: Op, source: Op, ir: &Ir) -> Result<(), Diagnostic> {
    let block = source.block(ir);
    let in_block =
        |op: Op| std::iter::once(op).chain(op.ancestors(ir)).find(|op| op.block(ir) == block);
    if target.is_before(ir, source) {
        let is_later = |user| in_block(user).is_none_or(|user| source.is_before(ir, user));
        let are_later = target.users(ir).all(is_later);
        refuse_unless!(
            are_later,
            target,
            ir,
            "user of results of target should be properly dominated by source"
        );
        return Ok(());
    }
    let is_ready = |value: &Value| {
        value.defining_op(ir).is_none_or(|op| op.block(ir) != block || op.is_before(ir, source))
    };
    let are_ready = |op: Op| op.operands(ir).iter().all(is_ready);
    refuse_unless!(
        are_ready(target),
        target,
        ir,
        "operands of target should be properly dominated by source"
    );
    match target.walk_post(ir).filter(|&op| !are_ready(op)).last() {
        Some(user) => Err(refusal(
            user,
            ir,
            "values used inside regions of target should be properly dominated by source",
        )),
        None => Ok(()),
    }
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
fn find_reordering(target: Op, source: Op, rank: usize, ir: &Ir) -> Option<(Op, Op)> {
    let (first, second) =
        if target.is_before(ir, source) { (target, source) } else { (source, target) };
    let moved = dependence::accesses(target, target, ir);
    if moved.is_empty() {
        return None;
    }
    let between =
        std::iter::successors(first.next(ir), |op| op.next(ir)).take_while(|&op| op != second);
    let passed: Vec<_> = between.flat_map(|op| dependence::accesses(op, target, ir)).collect();
    let counters = |dim| [first, second].map(|op| flow::entry_block(op, ir, 0).argument(ir, dim));
    let is_reordered = |earlier: Access, later: Access| {
        let collide =
            |order: Vec<_>| dependence::may_collide([(earlier, first), (later, second)], order, ir);
        let leads = if source.is::<scf::Forall>(ir) {
            &[Lead::BEHIND, Lead::AHEAD][..]
        } else {
            &[Lead::BEHIND]
        };
        (0..rank).any(|dim| leads.iter().any(|&lead| collide(vec![(counters(dim), lead)])))
            || second == target
                && collide((0..rank).map(|dim| (counters(dim), Lead::LEVEL)).collect())
    };
    let [earlier, later] = [first, second].map(|op| dependence::accesses(op, op, ir));
    dependence::find_conflict(&moved, &passed, |_, _| true)
        .or_else(|| dependence::find_conflict(&earlier, &later, is_reordered))
}
