//! Canonicalizations of `scf.for`, `scf.forall` and `scf.parallel`.

use transform_ir::prelude::*;

use super::{
    drop_last_arguments, drop_last_operands, drop_results, first_occurrences, is_inside, redirect,
    unused_pairs, without,
};
use crate::arith;
use crate::interfaces::flow;
use crate::scf::forall::{set_bounds, trip_counts};
use crate::scf::{For, Forall, InParallel, Parallel};
use crate::slice::fold_mixed_list;

/// Removes a loop that runs at most once, or does nothing but yield outer values.
#[pattern(canonicalizes)]
fn remove_trivial_loop(op: For, rw: &mut Rewriter) -> Matched {
    let results = match op.trip_count(rw).ok_or("its trip count is not known")? {
        0 => op.inits(rw).to_vec(),
        1 => {
            op.inline_first_iteration(rw);
            return Ok(());
        }
        _ => {
            let is_idle = flow::is_only_terminator(op.body(rw), rw)
                && !op.yielded(rw).iter().any(|&value| is_inside(value, *op, rw));
            require!(is_idle, "it computes something, several times");
            op.yielded(rw).to_vec()
        }
    };
    rw.replace_op(op, &results);
    Ok(())
}

/// Flags the carried values that are their initial value in every iteration.
///
/// Such a value is yielded its initial value, or a carried value that starts alike and is itself unchanging.
/// The latter may go round in a cycle, so all are taken to be unchanging until a source is not.
fn unchanging(ir: &Ir, op: For) -> Vec<bool> {
    let inits = op.inits(ir);
    let mut readers = vec![Vec::new(); inits.len()];
    let mut changing = Vec::new();
    for (index, &yielded) in op.yielded(ir).iter().enumerate() {
        match yielded.owner(ir) {
            _ if yielded == inits[index] => {}
            ValueOwner::Argument(block, number @ 1..)
                if block == op.body(ir) && inits[number - 1] == inits[index] =>
            {
                readers[number - 1].push(index);
            }
            _ => changing.push(index),
        }
    }
    let mut is_unchanging = vec![true; inits.len()];
    while let Some(index) = changing.pop() {
        is_unchanging[index] = false;
        changing.append(&mut readers[index]);
    }
    is_unchanging
}

/// Stops carrying the values that never change, repeat another, or are unused.
#[pattern(canonicalizes)]
fn drop_needless_carried_values(op: For, rw: &mut Rewriter) -> Matched {
    require!(!op.inits(rw).is_empty(), "it carries nothing");
    let inits = op.inits(rw).to_vec();
    let arguments = op.iter_args(rw).to_vec();
    let results = op.results(rw).to_vec();
    let is_unchanging = unchanging(rw, op);
    let firsts = first_occurrences(inits.iter().zip(op.yielded(rw)));
    for (index, first) in firsts.into_iter().enumerate() {
        let invariant = is_unchanging[index].then_some(inits[index]);
        redirect(rw, arguments[index], invariant.unwrap_or(arguments[first]));
        redirect(rw, results[index], invariant.unwrap_or(results[first]));
    }
    let unused = unused_pairs(rw, &arguments, &results);
    require!(unused.contains(&true), "every carried value is needed");
    drop_last_operands(rw, op.terminator(rw), &unused);
    drop_last_arguments(rw, op.body(rw), &unused);
    drop_last_operands(rw, *op, &unused);
    drop_results(rw, *op, &unused);
    Ok(())
}

/// Gives each counter that takes a single value that value. Returns whether any had a user.
fn pin_counters(
    rw: &mut Rewriter,
    counters: &[Value],
    lower: &[OpFoldResult],
    is_single: &[bool],
) -> bool {
    let mut changed = false;
    for index in (0..counters.len()).filter(|&index| is_single[index]) {
        if !counters[index].is_unused(rw) {
            let start = arith::index_value(rw, lower[index]);
            changed |= redirect(rw, counters[index], start);
        }
    }
    changed
}

impl Forall {
    fn bounds(self, ir: &Ir) -> [Vec<OpFoldResult>; 3] {
        [self.lower_bounds(ir), self.upper_bounds(ir), self.steps(ir)]
    }

    /// Whether each dimension is tied to one of the hardware, and so has to stay.
    fn is_mapped(self, ir: &Ir) -> bool {
        self.mapping(ir).is_some_and(|mapping| !mapping.is_empty())
    }
}

/// Removes a parallel loop with no iteration or one.
#[pattern(canonicalizes)]
fn remove_trivial_forall(op: Forall, rw: &mut Rewriter) -> Matched {
    require!(!op.is_mapped(rw), "it is mapped to hardware");
    let trips = trip_counts(&op.bounds(rw), rw);
    // A step of zero is undefined, and MLIR counts no iterations for it.
    if trips.contains(&Some(0)) || op.static_steps(rw).contains(&0) {
        let outputs = op.outputs(rw).to_vec();
        rw.replace_op(op, &outputs);
        return Ok(());
    }
    require!(trips.iter().all(|&trips| trips == Some(1)), "it may run several times");
    require!(op.inline_first_iteration(rw), "an unknown op writes an output");
    Ok(())
}

/// Makes constant bounds static, and removes the dimensions with one iteration.
#[pattern(canonicalizes)]
fn simplify_forall_bounds(op: Forall, rw: &mut Rewriter) -> Matched {
    let old = op.bounds(rw);
    let mut is_single: Vec<bool> =
        trip_counts(&old, rw).iter().map(|&trips| trips == Some(1)).collect();
    let counters = op.induction_variables(rw).to_vec();
    let has_pinned = pin_counters(rw, &counters, &old[0], &is_single);
    if op.is_mapped(rw) {
        is_single.fill(false);
    }
    let new = old.each_ref().map(|bounds| {
        let mut kept = without(bounds, &is_single);
        fold_mixed_list(rw, &mut kept, |_| true);
        kept
    });
    if new == old {
        require!(has_pinned, "its bounds are as simple as they get");
        return Ok(());
    }
    let body = op.body(rw);
    is_single.resize(body.arguments(rw).len(), false);
    drop_last_arguments(rw, body, &is_single);
    set_bounds(rw, op, &new);
    Ok(())
}

/// Drops the shared outputs that no iteration writes, or whose result is unused.
#[pattern(canonicalizes)]
fn drop_needless_outputs(op: Forall, rw: &mut Rewriter) -> Matched {
    let arguments = op.iter_args(rw).to_vec();
    let outputs = op.outputs(rw).to_vec();
    let results = op.results(rw).to_vec();
    let with_destination = |write| Some((write, InParallel::destination(write, rw)?));
    let writes: Option<Vec<_>> = op.terminator(rw).body(rw).ops(rw).map(with_destination).collect();
    let writes = writes.ok_or("an unknown op writes an output")?;
    let is_dead = |(&argument, result): (&Value, &Value)| {
        result.is_unused(rw) || writes.iter().all(|&(_, destination)| destination != argument)
    };
    let dropped: Vec<bool> = arguments.iter().zip(&results).map(is_dead).collect();
    require!(dropped.contains(&true), "every output is needed");
    for index in (0..dropped.len()).filter(|&index| dropped[index]) {
        for &(write, _) in writes.iter().filter(|(_, destination)| *destination == arguments[index])
        {
            rw.erase_op(write);
        }
        redirect(rw, arguments[index], outputs[index]);
        redirect(rw, results[index], outputs[index]);
    }
    drop_last_arguments(rw, op.body(rw), &dropped);
    drop_last_operands(rw, *op, &dropped);
    drop_results(rw, *op, &dropped);
    Ok(())
}

impl Parallel {
    fn bounds(self, ir: &Ir) -> [Vec<Value>; 3] {
        [self.lower_bounds(ir), self.upper_bounds(ir), self.steps(ir)].map(<[Value]>::to_vec)
    }

    fn set_bounds(self, rw: &mut Rewriter, [lower, upper, steps]: &[Vec<Value>; 3]) {
        self.set_lower_bounds(rw, lower);
        self.set_upper_bounds(rw, upper);
        self.set_steps(rw, steps);
    }
}

/// Removes a parallel loop with no iterations, and the dimensions with one.
#[pattern(canonicalizes)]
fn drop_trivial_dimensions(op: Parallel, rw: &mut Rewriter) -> Matched {
    let bounds = op.bounds(rw);
    let inits = op.inits(rw).to_vec();
    let mixed =
        bounds.each_ref().map(|bounds| bounds.iter().copied().map(OpFoldResult::Value).collect());
    let trips = trip_counts(&mixed, rw);
    if trips.contains(&Some(0)) {
        rw.replace_op(op, &inits);
        return Ok(());
    }
    let is_single: Vec<bool> = trips.iter().map(|&trips| trips == Some(1)).collect();
    require!(is_single.contains(&true), "each dimension may have several iterations");
    if !is_single.contains(&false) {
        let results = op.inline_iteration(rw, *op, &bounds[0], &inits);
        rw.replace_op(op, &results);
        return Ok(());
    }
    let counters = op.induction_variables(rw).to_vec();
    pin_counters(rw, &counters, &mixed[0], &is_single);
    drop_last_arguments(rw, op.body(rw), &is_single);
    op.set_bounds(rw, &bounds.map(|bounds| without(&bounds, &is_single)));
    Ok(())
}

/// A parallel loop takes over the dimensions of one that is its whole body.
#[pattern(canonicalizes)]
fn join_nested_parallel_loops(outer: Parallel, rw: &mut Rewriter) -> Matched {
    let body = outer.body(rw);
    let inner = body.first_op(rw).and_then(|op| op.cast::<Parallel>(rw));
    let inner =
        inner.filter(|it| it.next(rw) == body.last_op(rw)).ok_or("its body is not just a loop")?;
    require!(outer.inits(rw).is_empty() && inner.inits(rw).is_empty(), "a loop has reductions");
    let is_rectangular = !inner.operands(rw).iter().any(|&bound| is_inside(bound, *outer, rw));
    require!(is_rectangular, "the inner bounds depend on the outer counters");
    let mut bounds = outer.bounds(rw);
    for (outer, inner) in bounds.iter_mut().zip(inner.bounds(rw)) {
        outer.extend(inner);
    }
    let counters: Vec<_> =
        (0..inner.steps(rw).len()).map(|_| rw.add_argument(body, Type::index())).collect();
    inner.inline_iteration(rw, *inner, &counters, &[]);
    rw.erase_op(inner);
    outer.set_bounds(rw, &bounds);
    Ok(())
}
