//! Simplifications that follow from what a loop does to its counter and its tensors.

use transform_ir::prelude::*;

use super::prover::counter_range;
use crate::affine::facts::Facts;
use crate::{affine, memref, scf, tensor};

/// Adds the patterns that decide an `affine.min` or `affine.max` from the ranges of the `scf` loop
/// counters among its operands, and that read the size of a loop-carried tensor or buffer from its
/// initial value where the loop keeps the shape.
pub fn add_loop_canonicalization(patterns: &mut PatternSet) {
    patterns.add_fn(|op: affine::Min, rw| decide_in_loops(rw, *op));
    patterns.add_fn(|op: affine::Max, rw| decide_in_loops(rw, *op));
    patterns.add_fn(|op: tensor::Dim, rw| measure_init(rw, *op));
    patterns.add_fn(|op: memref::Dim, rw| measure_init(rw, *op));
}

fn decide_in_loops(rw: &mut Rewriter, op: Op) -> bool {
    decide_extremum(rw, op, |facts, ir| {
        for &operand in op.operands(ir) {
            let Some(range) = counter_range(operand, ir) else { continue };
            let [lower, upper, step] = range.map(|bound| facts.value(bound, ir));
            let counter = facts.value(operand, ir);
            facts.assume_in_loop(
                &counter,
                &lower,
                &upper,
                step.as_constant().filter(|&step| step > 0)?,
            )?;
        }
        Some(())
    })
}

/// Replaces an `affine.min` or `affine.max` with one of its results, if the facts that `assume` adds
/// show it to be the extreme one. Returns whether it did.
pub(super) fn decide_extremum(
    rw: &mut Rewriter,
    op: Op,
    assume: impl FnOnce(&mut Facts, &Ir) -> Option<()>,
) -> bool {
    let (map, is_min) = match (op.cast::<affine::Min>(rw), op.cast::<affine::Max>(rw)) {
        (Some(min), _) => (min.value_map(rw), true),
        (_, Some(max)) => (max.value_map(rw), false),
        _ => return false,
    };
    let mut facts = Facts::default();
    let Some(results) = assume(&mut facts, rw).and_then(|()| facts.results(&map, rw)) else {
        return false;
    };
    let beats = |one, other| {
        if is_min { facts.proves_at_most(one, other) } else { facts.proves_at_most(other, one) }
    };
    let Some(winner) = results.iter().position(|one| results.iter().all(|other| beats(one, other)))
    else {
        return false;
    };
    let decided = map.with_results(&map.map.results()[winner..=winner]).canonicalize(rw);
    rw.position_before(op);
    let decided = affine::Apply::build(rw, &decided).output(rw);
    rw.replace_op(op, &[decided]);
    true
}

/// Makes a `dim` op measure the initial value in place of a loop's argument or result.
fn measure_init(rw: &mut Rewriter, dim: Op) -> bool {
    let (owner, index) = match dim.operand(rw, 0).owner(rw) {
        ValueOwner::Result(op, index) => (Some(op), index),
        ValueOwner::Argument(block, index) => (block.parent_op(rw), index.wrapping_sub(1)),
    };
    let Some(owner) =
        owner.and_then(|op| op.cast::<scf::For>(rw)).filter(|op| op.keeps_shape(rw, index))
    else {
        return false;
    };
    let init = owner.inits(rw)[index];
    rw.set_operand(dim, 0, init);
    true
}
