//! Simplifications that follow from what a loop does to its counter and its tensors.
//!
//! ```text
//! for i in 0..16 step 4 { min(4, 16 - i) }      becomes      4
//! ```

use transform_ir::prelude::*;

use crate::analysis::bounds::Bounds;
use crate::{affine, memref, scf, tensor};

/// Decides an `affine.min` or `affine.max` from the ranges of the loop counters among its operands, and
/// reads the size of a loop-carried tensor or buffer from its initial value where the loop keeps the shape.
#[pattern_set]
pub struct LoopCanonicalization;

/// Adds [`LoopCanonicalization`] to `patterns`.
pub fn add_loop_canonicalization(patterns: &mut PatternSet) {
    patterns.include(LoopCanonicalization);
}

/// A minimum or maximum is the result that the ranges of the loop counters show to be the extreme one.
#[pattern(on(affine::Min, affine::Max), set = LoopCanonicalization)]
fn decide_in_loops(op: Op, rw: &mut Rewriter) -> Matched {
    decide_extremum(rw, op, |_| Some(()))
}

/// Replaces an `affine.min` or `affine.max` with one of its results, if that is the extreme one given
/// the loop counters among its operands and the facts that `assume` adds.
pub(super) fn decide_extremum(
    rw: &mut Rewriter,
    op: Op,
    assume: impl FnOnce(&mut Bounds) -> Option<()>,
) -> Matched {
    let (map, is_min) = match (op.cast::<affine::Min>(rw), op.cast::<affine::Max>(rw)) {
        (Some(min), _) => (min.value_map(rw), true),
        (_, Some(max)) => (max.value_map(rw), false),
        _ => return Err("the op is no minimum or maximum".into()),
    };
    // Looking further would decide more than `mlir-opt` does, and scripts match what it leaves.
    let mut bounds = Bounds::shallow(rw);
    let results = assume(&mut bounds).and_then(|()| bounds.results(&map.clone().into()));
    let results = results.ok_or("the numbers are too large")?;
    let beats = |one, other| {
        if is_min { bounds.proves_at_most(one, other) } else { bounds.proves_at_most(other, one) }
    };
    let winner = results.iter().position(|one| results.iter().all(|other| beats(one, other)));
    let winner = winner.ok_or("no result is the extreme one in every iteration")?;
    let decided = map.with_results(&map.map.results()[winner..=winner]).canonicalize(rw);
    rw.position_before(op);
    let decided = affine::Apply::build(rw, &decided).output(rw);
    rw.replace_op(op, &[decided]);
    Ok(())
}

/// The initial value of `carried`, an argument or result of an `scf.for` that keeps its shape.
fn init_of_same_shape(ir: &Ir, carried: Value) -> Result<Value, Refusal> {
    let (owner, number) = match carried.owner(ir) {
        ValueOwner::Result(op, number) => (Some(op), number),
        ValueOwner::Argument(block, position) => (block.parent_op(ir), position.wrapping_sub(1)),
    };
    let owner = owner.and_then(|op| op.cast::<scf::For>(ir)).ok_or("no loop carries the source")?;
    require!(owner.keeps_shape(ir, number), "the loop may change the shape");
    Ok(owner.inits(ir)[number])
}

/// The size of what a loop carries is that of its initial value.
#[pattern(set = LoopCanonicalization)]
fn measure_initial_tensor(dim: tensor::Dim, rw: &mut Rewriter) -> Matched {
    let init = init_of_same_shape(rw, dim.source(rw))?;
    dim.set_source(rw, init);
    Ok(())
}

/// The size of what a loop carries is that of its initial value.
#[pattern(set = LoopCanonicalization)]
fn measure_initial_buffer(dim: memref::Dim, rw: &mut Rewriter) -> Matched {
    let init = init_of_same_shape(rw, dim.source(rw))?;
    dim.set_source(rw, init);
    Ok(())
}
