//! What the `scf` ops tell the analyses and the clean-ups.

use transform_ir::prelude::*;

use super::{ExecuteRegion, For, Forall, If, IndexSwitch, Parallel, While};
use crate::analysis::bounds;
use crate::arith::{CmpI, CmpIPredicate};
use crate::interfaces::{self, Definition, Formula, RegionBranch, ReifyShape, ValueBounds, flow};

impl For {
    /// How the loop compares its counter with its upper bound.
    pub fn predicate(self, ir: &Ir) -> CmpIPredicate {
        if self.is_unsigned(ir) { CmpIPredicate::Ult } else { CmpIPredicate::Slt }
    }

    /// Whether the loop stands in an `scf.if` that tests whether it would run.
    fn is_guarded(self, ir: &Ir) -> bool {
        let guard = self.parent_op(ir).and_then(|parent| parent.cast::<If>(ir));
        let guard = guard.filter(|guard| self.block(ir) == Some(guard.then_block(ir)));
        guard.and_then(|guard| guard.condition(ir).defined_by::<CmpI>(ir)).is_some_and(|test| {
            test.predicate(ir) == self.predicate(ir)
                && test.lhs(ir) == self.lower_bound(ir)
                && test.rhs(ir) == self.upper_bound(ir)
        })
    }
}

#[attach]
impl LoopLike for For {
    fn induction_variables(&self, ir: &Ir) -> Vec<Value> {
        vec![self.induction_variable(ir)]
    }

    fn always_runs(&self, ir: &Ir) -> bool {
        if let Some(trips) = self.trip_count(ir) {
            return trips > 0;
        }
        self.is_guarded(ir)
            || !self.is_unsigned(ir)
                && bounds::has_gap(ir, self.lower_bound(ir), self.upper_bound(ir), 1)
    }
}

#[attach]
impl ValueBounds for For {
    fn define(&self, ir: &Ir, value: Value) -> Option<Definition> {
        let is_signed_counter = value == self.induction_variable(ir) && !self.is_unsigned(ir);
        is_signed_counter
            .then(|| Definition::counter(self.lower_bound(ir), self.upper_bound(ir), self.step(ir)))
    }
}

#[attach]
impl RegionBranch for For {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::carried_sources(ir, value)
    }
}

impl Speculate for For {
    // With any other step the counter may jump over the upper bound, wrap, and never stop.
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.step(ir).constant_int(ir) == Some(1)
    }
}

#[for_ops(Forall, Parallel)]
#[attach]
impl LoopLike for Self {
    fn induction_variables(&self, ir: &Ir) -> Vec<Value> {
        Self::induction_variables(*self, ir).to_vec()
    }

    fn always_runs(&self, ir: &Ir) -> bool {
        let [lower, upper] = [self.lower_bounds(ir), self.upper_bounds(ir)];
        lower.iter().zip(upper.iter()).all(|(&lower, &upper)| bounds::has_gap(ir, lower, upper, 1))
    }

    fn always_ends(&self, _: &Ir) -> bool {
        true
    }
}

#[for_ops(Forall, Parallel)]
#[attach]
impl ValueBounds for Self {
    fn define(&self, ir: &Ir, value: Value) -> Option<Definition> {
        let counters = Self::induction_variables(*self, ir);
        let dim = counters.iter().position(|&counter| counter == value)?;
        let [lower, upper, steps] = [self.lower_bounds(ir), self.upper_bounds(ir), self.steps(ir)];
        Some(Definition::counter(lower[dim], upper[dim], steps[dim]))
    }
}

#[attach]
impl ReifyShape for Forall {
    fn size(&self, ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
        let number = self.iter_args(ir).iter().position(|&shared| shared == shaped)?;
        Formula::size_of(ir, self.outputs(ir)[number], dim)
    }
}

#[attach]
impl LoopLike for While {
    fn induction_variables(&self, _: &Ir) -> Vec<Value> {
        Vec::new()
    }
}

#[attach]
impl RegionBranch for While {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        let number = interfaces::position_of(ir, value);
        if value.owner(ir) != ValueOwner::Argument(self.before(ir), number) {
            // The condition itself comes first among its op's operands.
            return Some(vec![self.condition(ir).operand_use(ir, number + 1)]);
        }
        let end_of_body = flow::terminator(self.after(ir), ir);
        Some(vec![self.operand_use(ir, number), end_of_body.operand_use(ir, number)])
    }
}

#[attach]
impl RegionBranch for If {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::yielded_by_each_region(ir, value)
    }

    fn taken_region(&self, _: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        Some(usize::from(!constants[0]?.as_bool()?))
    }
}

#[attach]
impl RegionBranch for IndexSwitch {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::yielded_by_each_region(ir, value)
    }

    fn taken_region(&self, ir: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        let selector = constants[0]?.as_i64()?;
        // The default region comes first.
        Some(self.cases(ir).iter().position(|&case| case == selector).map_or(0, |case| case + 1))
    }
}

#[attach]
impl RegionBranch for ExecuteRegion {
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>> {
        interfaces::yielded_by_each_region(ir, value)
    }
}
