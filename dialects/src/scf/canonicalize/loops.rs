//! Canonicalizations of `scf.for`, `scf.forall` and `scf.parallel`.

use transform_ir::prelude::*;

use super::{
    drop_last_arguments, drop_last_operands, drop_results, first_occurrences, is_inside, redirect,
    without,
};
use crate::arith;
use crate::interfaces::flow;
use crate::scf::forall::{set_bounds, trip_counts};
use crate::scf::{For, Forall, InParallel, Parallel};

impl For {
    /// Removes a loop that runs at most once, or does nothing but yield outer values.
    fn remove_if_trivial(self, rw: &mut Rewriter) -> bool {
        let yields_outer_values = || {
            flow::is_only_terminator(self.body(rw), rw)
                && !self.yielded(rw).iter().any(|&value| is_inside(value, *self, rw))
        };
        let results = match self.trip_count(rw) {
            Some(0) => self.inits(rw).to_vec(),
            Some(1) => {
                self.inline_first_iteration(rw);
                return true;
            }
            Some(_) if yields_outer_values() => self.yielded(rw).to_vec(),
            _ => return false,
        };
        rw.replace_op(self, &results);
        true
    }

    /// Stops carrying the values that never change, repeat another, or are unused.
    fn simplify_carried(self, rw: &mut Rewriter) -> bool {
        let (inits, yielded) = (self.inits(rw).to_vec(), self.yielded(rw).to_vec());
        let (arguments, results) = (self.iter_args(rw).to_vec(), self.results(rw).to_vec());
        for (index, first) in first_occurrences(inits.iter().zip(&yielded)).into_iter().enumerate()
        {
            let invariant = Some(inits[index])
                .filter(|&init| [init, arguments[index]].contains(&yielded[index]));
            redirect(rw, arguments[index], invariant.unwrap_or(arguments[first]));
            redirect(rw, results[index], invariant.unwrap_or(results[first]));
        }
        let is_unused =
            |(argument, result): (&Value, &Value)| argument.is_unused(rw) && result.is_unused(rw);
        let unused: Vec<bool> = arguments.iter().zip(&results).map(is_unused).collect();
        if !unused.contains(&true) {
            return false;
        }
        let (body, end) = (self.body(rw), self.terminator(rw));
        drop_last_operands(rw, end, &unused);
        drop_last_arguments(rw, body, &unused);
        drop_last_operands(rw, *self, &unused);
        drop_results(rw, *self, &unused);
        true
    }
}

impl Canonicalize for For {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        self.remove_if_trivial(rw) || self.simplify_carried(rw) || self.absorb_cast(rw)
    }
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
    /// Makes constant bounds static, and removes the dimensions with one iteration.
    fn simplify_bounds(self, rw: &mut Rewriter) -> bool {
        let old = [self.lower_bounds(rw), self.upper_bounds(rw), self.steps(rw)];
        let trips = trip_counts(&old, rw);
        let mut is_single: Vec<bool> = trips.iter().map(|&trips| trips == Some(1)).collect();
        let counters = self.induction_variables(rw).to_vec();
        let changed = pin_counters(rw, &counters, &old[0], &is_single);
        if self.mapping(rw).is_some_and(|mapping| !mapping.is_empty()) {
            is_single.fill(false);
        } else if trips.contains(&Some(0)) {
            let outputs = self.outputs(rw).to_vec();
            rw.replace_op(self, &outputs);
            return true;
        } else if !is_single.contains(&false) && self.inline_first_iteration(rw) {
            return true;
        }
        let fold = |bound: OpFoldResult| {
            bound
                .constant_int(rw)
                .filter(|&bound| bound != DYNAMIC)
                .map_or(bound, OpFoldResult::index)
        };
        let new = old
            .each_ref()
            .map(|bounds| without(bounds, &is_single).into_iter().map(fold).collect::<Vec<_>>());
        if new == old {
            return changed;
        }
        let body = self.body(rw);
        is_single.resize(body.arguments(rw).len(), false);
        drop_last_arguments(rw, body, &is_single);
        set_bounds(rw, self, &new);
        true
    }

    /// Drops the outputs that no iteration writes, or whose result is unused.
    fn simplify_outputs(self, rw: &mut Rewriter) -> bool {
        let (arguments, outputs) = (self.iter_args(rw).to_vec(), self.outputs(rw).to_vec());
        let writes: Vec<Op> = self.terminator(rw).body(rw).ops(rw).collect();
        let destinations = writes.iter().map(|&write| InParallel::destination(write, rw));
        let Some(destinations) = destinations.collect::<Option<Vec<_>>>() else { return false };
        let results = self.results(rw).to_vec();
        let is_dead = |(argument, result): (&Value, &Value)| {
            result.is_unused(rw) || !destinations.contains(argument)
        };
        let dropped: Vec<bool> = arguments.iter().zip(&results).map(is_dead).collect();
        if !dropped.contains(&true) {
            return false;
        }
        for index in (0..dropped.len()).filter(|&index| dropped[index]) {
            for (&write, _) in
                writes.iter().zip(&destinations).filter(|(_, to)| **to == arguments[index])
            {
                rw.erase_op(write);
            }
            redirect(rw, arguments[index], outputs[index]);
            redirect(rw, results[index], outputs[index]);
        }
        let body = self.body(rw);
        drop_last_arguments(rw, body, &dropped);
        drop_last_operands(rw, *self, &dropped);
        drop_results(rw, *self, &dropped);
        true
    }
}

impl Canonicalize for Forall {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        self.simplify_bounds(rw) || self.simplify_outputs(rw) || self.absorb_cast(rw)
    }
}

impl Parallel {
    fn bounds(self, ir: &Ir) -> [Vec<Value>; 3] {
        [self.lower_bounds(ir), self.upper_bounds(ir), self.steps(ir)].map(<[Value]>::to_vec)
    }

    fn set_bounds(self, rw: &mut Rewriter, [lower, upper, steps]: &[Vec<Value>; 3]) {
        let mut state = OpState::new(Self::op_name(), rw.location());
        flow::add_operand_groups(&mut state, &[lower, upper, steps, self.inits(rw)]);
        flow::update(rw, *self, state);
    }

    /// Removes a loop with no iterations, and the dimensions with one.
    fn simplify_bounds(self, rw: &mut Rewriter) -> bool {
        let (bounds, inits, body) = (self.bounds(rw), self.inits(rw).to_vec(), self.body(rw));
        let mixed = bounds
            .each_ref()
            .map(|bounds| bounds.iter().copied().map(OpFoldResult::Value).collect());
        let trips = trip_counts(&mixed, rw);
        let is_single: Vec<bool> = trips.iter().map(|&trips| trips == Some(1)).collect();
        if trips.contains(&Some(0)) {
            rw.replace_op(self, &inits);
        } else if !is_single.contains(&false) {
            let results = self.inline_iteration(rw, *self, &bounds[0], &inits);
            rw.replace_op(self, &results);
        } else if is_single.contains(&true) {
            let counters = body.arguments(rw).to_vec();
            pin_counters(rw, &counters, &mixed[0], &is_single);
            drop_last_arguments(rw, body, &is_single);
            self.set_bounds(rw, &bounds.map(|bounds| without(&bounds, &is_single)));
        } else {
            return false;
        }
        true
    }

    /// Takes over the dimensions of a loop that is the whole body, if neither has reductions.
    fn join_nested(self, rw: &mut Rewriter) -> bool {
        let body = self.body(rw);
        let Some(inner) = body.first_op(rw).and_then(|op| op.cast::<Self>(rw)) else {
            return false;
        };
        if inner.next(rw) != body.last_op(rw)
            || !(self.inits(rw).is_empty() && inner.inits(rw).is_empty())
            || inner.operands(rw).iter().any(|&bound| is_inside(bound, *self, rw))
        {
            return false;
        }
        let mut bounds = self.bounds(rw);
        bounds.iter_mut().zip(inner.bounds(rw)).for_each(|(outer, inner)| outer.extend(inner));
        let counters: Vec<_> =
            (0..inner.steps(rw).len()).map(|_| rw.add_argument(body, Type::index())).collect();
        inner.inline_iteration(rw, *inner, &counters, &[]);
        rw.erase_op(inner);
        self.set_bounds(rw, &bounds);
        true
    }
}

impl Canonicalize for Parallel {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        self.simplify_bounds(rw) || self.join_nested(rw)
    }
}
