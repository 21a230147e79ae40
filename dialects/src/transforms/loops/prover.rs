//! Turns the ops that compute indices into facts that inequalities can be proved from.

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use super::counted::mixed;
use crate::affine::facts::{Facts, Linear};
use crate::affine::{self, ValueMap};
use crate::{arith, scf};

/// A value further than this from the one asked about is taken to be any integer.
const MAX_DEPTH: usize = 24;

/// One execution of the body of a loop. Values defined in it are distinct from those of another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Iteration {
    pub(super) of: Op,
    pub(super) number: u8,
}

/// The bounds and step that a counter of an `scf` loop has.
pub(super) fn counter_range(value: Value, ir: &Ir) -> Option<[OpFoldResult; 3]> {
    let ValueOwner::Argument(block, index) = value.owner(ir) else { return None };
    let op = block.parent_op(ir)?;
    let bounds = if let Some(op) = op.cast::<scf::For>(ir).filter(|op| !op.is_unsigned(ir)) {
        [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)].map(|bound| mixed(&[bound]))
    } else if let Some(op) = op.cast::<scf::Forall>(ir) {
        [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)]
    } else {
        let op = op.cast::<scf::Parallel>(ir)?;
        [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].map(mixed)
    };
    (index < bounds[0].len()).then(|| bounds.map(|bounds| bounds[index]))
}

pub(super) struct Prover<'ir> {
    ir: &'ir Ir,
    pub(super) facts: Facts,
    known: FxHashMap<(Value, Option<Iteration>), Linear>,
    depth: usize,
    /// Where the values that are asked about next are evaluated.
    pub(super) iteration: Option<Iteration>,
}

impl<'ir> Prover<'ir> {
    pub(super) fn new(ir: &'ir Ir) -> Self {
        Self { ir, facts: Facts::default(), known: FxHashMap::default(), depth: 0, iteration: None }
    }

    pub(super) fn index(&mut self, index: OpFoldResult) -> Linear {
        match index {
            OpFoldResult::Value(value) => self.value(value),
            OpFoldResult::Attr(_) => self.facts.value(index, self.ir),
        }
    }

    /// The value as a signed number. What its definition says about it becomes known.
    pub(super) fn value(&mut self, value: Value) -> Linear {
        let ir = self.ir;
        let key = (
            value,
            self.iteration.filter(|iteration| iteration.of.region(ir, 0).defines(ir, value)),
        );
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        self.depth += 1;
        let described = match (value.constant_int(ir), value.defining_op(ir)) {
            (Some(constant), _) => Some(Linear::constant(constant)),
            _ if self.depth > MAX_DEPTH => None,
            (_, Some(op)) => self.result(op, value),
            (_, None) => self.counter(value),
        };
        self.depth -= 1;
        let linear = described.unwrap_or_else(|| self.facts.fresh());
        self.known.insert(key, linear.clone());
        linear
    }

    pub(super) fn results(&mut self, map: &ValueMap) -> Option<Vec<Linear>> {
        let inputs: Vec<_> = map.operands.iter().map(|&operand| self.value(operand)).collect();
        map.map.results().iter().map(|&result| self.facts.expr(result, map.map, &inputs)).collect()
    }

    /// Any integer that is at least each of `lower` and at most each of `upper`.
    pub(super) fn between(&mut self, lower: &[Linear], upper: &[Linear]) -> Linear {
        let value = self.facts.fresh();
        lower.iter().for_each(|lower| self.facts.assume_at_most(lower, &value));
        upper.iter().for_each(|upper| self.facts.assume_at_most(&value, upper));
        value
    }

    fn proves_at_least(&mut self, value: Value, bound: &Linear) -> bool {
        let candidates = value.defining_op(self.ir).and_then(|op| self.minimum_of(op));
        let candidates = candidates.unwrap_or_else(|| vec![self.value(value)]);
        candidates.iter().all(|candidate| self.facts.proves_at_most(bound, candidate))
    }

    /// The values of which `op` gives the least.
    fn minimum_of(&mut self, op: Op) -> Option<Vec<Linear>> {
        let ir = self.ir;
        match op.cast::<affine::Min>(ir) {
            Some(min) => self.results(&min.value_map(ir)),
            None => op.is::<arith::MinSI>(ir).then(|| self.operands(op)),
        }
    }

    fn operands(&mut self, op: Op) -> Vec<Linear> {
        op.operands(self.ir).iter().map(|&operand| self.value(operand)).collect()
    }

    fn result(&mut self, op: Op, value: Value) -> Option<Linear> {
        let ir = self.ir;
        // Narrower arithmetic may wrap.
        if !value.ty(ir).is_index() {
            return None;
        }
        if let Some(candidates) = self.minimum_of(op) {
            return Some(self.between(&[], &candidates));
        }
        let lower = match op.name(ir).as_str() {
            affine::Apply::NAME => {
                return self.results(&op.cast::<affine::Apply>(ir)?.value_map(ir))?.pop();
            }
            arith::IndexCast::NAME if op.operand(ir, 0).ty(ir).bit_width()? <= 64 => {
                return self.operands(op).pop();
            }
            name @ (arith::AddI::NAME | arith::SubI::NAME | arith::MulI::NAME) => {
                let (lhs, rhs) = (self.value(op.operand(ir, 0)), self.value(op.operand(ir, 1)));
                return match (name, lhs.as_constant()) {
                    (arith::AddI::NAME, _) => lhs.plus(1, &rhs),
                    (arith::SubI::NAME, _) => lhs.minus(&rhs),
                    (_, Some(scale)) => rhs.times(scale),
                    _ => lhs.times(rhs.as_constant()?),
                };
            }
            affine::Max::NAME => self.results(&op.cast::<affine::Max>(ir)?.value_map(ir))?,
            arith::MaxSI::NAME => self.operands(op),
            "tensor.dim" | "memref.dim" => vec![Linear::constant(0)],
            _ => return None,
        };
        Some(self.between(&lower, &[]))
    }

    fn counter(&mut self, value: Value) -> Option<Linear> {
        let ir = self.ir;
        let affine_loop = value.block(ir)?.parent_op(ir)?.cast::<affine::For>(ir);
        let (lower, upper, step) = match affine_loop.filter(|op| op.induction_variable(ir) == value)
        {
            Some(op) => (
                self.results(&op.lower_bound(ir))?,
                self.results(&op.upper_bound(ir))?,
                Some(op.step(ir)),
            ),
            None => {
                let [lower, upper, step] = counter_range(value, ir)?;
                (vec![self.index(lower)], vec![self.index(upper)], step.constant_int(ir))
            }
        };
        let counter = match (&lower[..], step) {
            ([lower], Some(step @ 2..)) => {
                lower.plus(step, &self.between(&[Linear::constant(0)], &[]))?
            }
            _ => self.between(&lower, &[]),
        };
        for upper in upper {
            self.facts.assume_at_most(&counter.offset(1)?, &upper);
        }
        Some(counter)
    }
}

/// Whether `upper` is known to exceed `lower` by at least `gap`, as signed numbers.
pub(super) fn proves_gap(lower: Value, upper: Value, gap: i64, ir: &Ir) -> bool {
    let mut prover = Prover::new(ir);
    prover.value(lower).offset(gap).is_some_and(|lower| prover.proves_at_least(upper, &lower))
}

/// Whether `index` is known to be greater than zero.
pub(crate) fn proves_positive(index: OpFoldResult, ir: &Ir) -> bool {
    match index {
        OpFoldResult::Value(value) => Prover::new(ir).proves_at_least(value, &Linear::constant(1)),
        OpFoldResult::Attr(attr) => attr.as_i64().is_some_and(|constant| constant > 0),
    }
}

/// Whether no result of `map` can be negative.
pub(super) fn proves_not_negative(map: &ValueMap, ir: &Ir) -> bool {
    let mut prover = Prover::new(ir);
    let zero = Linear::constant(0);
    prover
        .results(map)
        .is_some_and(|all| all.iter().all(|one| prover.facts.proves_at_most(&zero, one)))
}
