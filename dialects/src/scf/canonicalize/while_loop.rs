//! Canonicalizations of `scf.while`.

use transform_ir::prelude::*;

use super::{
    drop_last_arguments, drop_last_operands, drop_results, first_occurrences, is_inside, redirect,
};
use crate::arith;
use crate::interfaces::flow;
use crate::scf::While;

impl While {
    /// Uses the initial value for each argument of the first region that never changes, and drops the unused.
    fn simplify_inits(self, rw: &mut Rewriter) -> bool {
        let (before, after) = (self.before(rw), self.after(rw));
        let (end, arguments) = (flow::terminator(after, rw), before.arguments(rw).to_vec());
        for (index, &argument) in arguments.iter().enumerate() {
            let (init, yielded) = (self.inits(rw)[index], end.operand(rw, index));
            let position = after.arguments(rw).iter().position(|&forwarded| forwarded == yielded);
            let source =
                position.map_or(yielded, |position| self.condition(rw).forwarded(rw)[position]);
            if source == init || source == argument {
                redirect(rw, argument, init);
            }
        }
        let unused: Vec<bool> = arguments.iter().map(|argument| argument.is_unused(rw)).collect();
        if !unused.contains(&true) {
            return false;
        }
        drop_last_arguments(rw, before, &unused);
        drop_last_operands(rw, end, &unused);
        drop_last_operands(rw, *self, &unused);
        true
    }

    /// Drops the forwarded values that come from outside, repeat another, or are unused.
    fn simplify_forwarded(self, rw: &mut Rewriter) -> bool {
        let (condition, after) = (self.condition(rw), self.after(rw));
        let (forwarded, arguments) =
            (condition.forwarded(rw).to_vec(), after.arguments(rw).to_vec());
        let (results, mut changed) = (self.results(rw).to_vec(), false);
        for (index, first) in first_occurrences(forwarded.iter()).into_iter().enumerate() {
            let outer = Some(forwarded[index]).filter(|&value| !is_inside(value, *self, rw));
            changed |= redirect(rw, arguments[index], outer.unwrap_or(arguments[first]));
            changed |= redirect(rw, results[index], outer.unwrap_or(results[first]));
            if forwarded[index] == condition.condition(rw) && !arguments[index].is_unused(rw) {
                let truth = arith::constant(rw, Attr::bool(true));
                changed |= redirect(rw, arguments[index], truth);
            }
        }
        let is_unused =
            |(argument, result): (&Value, &Value)| argument.is_unused(rw) && result.is_unused(rw);
        let unused: Vec<bool> = arguments.iter().zip(&results).map(is_unused).collect();
        if !unused.contains(&true) {
            return changed;
        }
        drop_last_arguments(rw, after, &unused);
        drop_last_operands(rw, *condition, &unused);
        drop_results(rw, *self, &unused);
        true
    }

    /// Replaces each comparison in the body that repeats or negates the one which let the loop go on.
    fn reuse_comparison(self, rw: &mut Rewriter) -> bool {
        let (condition, after) = (self.condition(rw), self.after(rw));
        let Some(test) = condition.condition(rw).defined_by::<arith::CmpI>(rw) else {
            return false;
        };
        let mut known = Vec::new();
        for (&forwarded, &argument) in condition.forwarded(rw).iter().zip(after.arguments(rw)) {
            let in_body = |value: Value| if value == forwarded { argument } else { value };
            let operands = [test.lhs(rw), test.rhs(rw)].map(in_body);
            let comparisons = argument.users(rw).filter_map(|user| user.cast::<arith::CmpI>(rw));
            known.extend(comparisons.filter(|it| it.operands(rw) == operands).filter_map(|it| {
                let holds = it.predicate(rw) == test.predicate(rw);
                (holds || it.predicate(rw) == test.predicate(rw).inverted()).then_some((it, holds))
            }));
        }
        for &(comparison, holds) in &known {
            if !comparison.is_erased(rw) {
                let value = arith::constant(rw, Attr::bool(holds));
                rw.replace_op(comparison, &[value]);
            }
        }
        !known.is_empty()
    }
}

impl Canonicalize for While {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        self.simplify_inits(rw) || self.simplify_forwarded(rw) || self.reuse_comparison(rw)
    }
}
