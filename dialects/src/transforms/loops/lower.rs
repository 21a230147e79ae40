//! Replacing a loop or a branch with a simpler kind, or with its body.
//!
//! ```text
//! forall (i, j) in (m, n) { body(i, j) }      becomes      for i in 0..m { for j in 0..n { body(i, j) } }
//! ```

use transform_ir::prelude::*;

use super::counted::CountedLoop;
use crate::arith;
use crate::interfaces::flow;
use crate::scf;
use crate::scf::forall::trip_counts;

/// Replaces an `scf.for`, `scf.forall` or `affine.for` that is known to run once with its body, and
/// returns whether it did.
pub fn promote_if_one_iteration(rw: &mut Rewriter, op: Op) -> bool {
    if let Some(forall) = op.cast::<scf::Forall>(rw) {
        let trips =
            trip_counts(&[forall.lower_bounds(rw), forall.upper_bounds(rw), forall.steps(rw)], rw);
        return trips.iter().all(|&trips| trips == Some(1)) && forall.inline_first_iteration(rw);
    }
    CountedLoop::of(op, rw).is_some_and(|counted| counted.promote(rw))
}

/// Replaces an `scf.if` with one of its branches. The caller vouches that the condition always has that `outcome`.
pub fn take_branch(rw: &mut Rewriter, op: scf::If, outcome: bool) -> Result<(), Refusal> {
    let has_branch = outcome || op.else_block(rw).is_some();
    require!(has_branch, "requires an scf.if op with a single-block `else` region");
    flow::replace_with_region(rw, *op, usize::from(!outcome));
    Ok(())
}

/// Checks that the loop has no outputs, and returns its lower bounds, upper bounds and steps as values.
fn bound_values(rw: &mut Rewriter, op: scf::Forall) -> Result<[Vec<Value>; 3], Refusal> {
    require!(op.outputs(rw).is_empty(), "unsupported shared outputs (didn't bufferize?)");
    let bounds = [op.lower_bounds(rw), op.upper_bounds(rw), op.steps(rw)];
    let is_positive = |step: &OpFoldResult| step.constant_int(rw).is_none_or(|step| step > 0);
    require!(bounds[2].iter().all(is_positive), "a step is not positive");
    rw.position_before(op);
    Ok(bounds.map(|bounds| bounds.into_iter().map(|bound| arith::index_value(rw, bound)).collect()))
}

/// Creates one loop for each dimension, each inside the last, that pass `inits` down and their results up.
fn build_nest(
    rw: &mut Rewriter,
    [lower, upper, steps]: &[Vec<Value>; 3],
    inits: &[Value],
) -> Vec<scf::For> {
    let mut nest: Vec<scf::For> = Vec::new();
    for dim in 0..steps.len() {
        let inits = nest.last().map_or(inits, |outer| outer.iter_args(rw)).to_vec();
        let inner = scf::For::build(rw, lower[dim], upper[dim], steps[dim], &inits);
        if let Some(outer) = nest.last() {
            outer.set_yielded(rw, &inner.results(rw).to_vec());
        }
        rw.set_insertion_point(InsertPoint::Before(inner.terminator(rw)));
        nest.push(inner);
    }
    nest
}

fn counters(nest: &[scf::For], ir: &Ir) -> Vec<Value> {
    nest.iter().map(|op| op.induction_variable(ir)).collect()
}

/// Replaces an `scf.forall` that has no outputs with one `scf.for` per dimension, and returns those,
/// outermost first.
pub fn forall_to_for(rw: &mut Rewriter, op: scf::Forall) -> Result<Vec<scf::For>, Refusal> {
    let bounds = bound_values(rw, op)?;
    let nest = build_nest(rw, &bounds, &[]);
    let anchor = nest.last().map_or(*op, |innermost| innermost.terminator(rw));
    flow::inline_body(rw, op.body(rw), anchor, &counters(&nest, rw));
    rw.erase_op(op);
    Ok(nest)
}

/// Replaces an `scf.forall` that has no outputs with an `scf.parallel`.
pub fn forall_to_parallel(rw: &mut Rewriter, op: scf::Forall) -> Result<scf::Parallel, Refusal> {
    require!(op.rank(rw) > 0, "the loop has no dimensions");
    let [lower, upper, steps] = bound_values(rw, op)?;
    let parallel = scf::Parallel::build(rw, &lower, &upper, &steps, &[]);
    if let Some(mapping) = op.mapping_attr(rw) {
        // An `scf.parallel` has no such field, and carries it as a discardable attribute.
        rw.set_attr(parallel, scf::Forall::MAPPING_ATTR.name(), mapping);
    }
    let (body, counters) = (parallel.body(rw), parallel.induction_variables(rw).to_vec());
    let end = rw.at(InsertPoint::End(body), scf::Reduce::build_empty);
    flow::inline_body(rw, op.body(rw), *end, &counters);
    rw.replace_op_with(op, parallel);
    Ok(parallel)
}

/// Replaces an `scf.parallel` with one `scf.for` per dimension, and returns those, outermost first.
/// Its reductions become loop-carried values.
pub fn parallel_to_for(rw: &mut Rewriter, op: scf::Parallel) -> Vec<scf::For> {
    let bounds = [op.lower_bounds(rw), op.upper_bounds(rw), op.steps(rw)].map(<[Value]>::to_vec);
    let inits = op.inits(rw).to_vec();
    rw.position_before(op);
    let nest = build_nest(rw, &bounds, &inits);
    let innermost = nest[nest.len() - 1];
    let (end, accumulators) = (innermost.terminator(rw), innermost.iter_args(rw).to_vec());
    let reduced = op.inline_iteration(rw, end, &counters(&nest, rw), &accumulators);
    innermost.set_yielded(rw, &reduced);
    rw.replace_op_with(op, nest[0]);
    nest
}
