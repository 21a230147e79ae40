//! Proves linear inequalities over index values, by Fourier-Motzkin elimination on integers.
//!
//! Index arithmetic is taken not to overflow, as everywhere in the affine dialect. A proof that would
//! take too long, or needs numbers that are too large, is simply not found.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::{For, ValueMap};

/// Elimination gives up when it has this many inequalities.
const MAX_INEQUALITIES: usize = 512;

/// A constant plus a weighted sum of unknowns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    /// The non-zero weights, by the number of the unknown.
    weights: BTreeMap<usize, i64>,
    constant: i64,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Linear {
    pub(crate) fn constant(constant: i64) -> Self {
        Self { weights: BTreeMap::new(), constant }
    }

    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.weights.is_empty().then_some(self.constant)
    }

    /// `self + scale * other`.
    pub(crate) fn plus(&self, scale: i64, other: &Self) -> Option<Self> {
        let mut sum = self.clone();
        sum.constant = sum.constant.checked_add(other.constant.checked_mul(scale)?)?;
        for (&unknown, weight) in &other.weights {
            let total = sum.weights.entry(unknown).or_default();
            *total = total.checked_add(weight.checked_mul(scale)?)?;
        }
        sum.weights.retain(|_, weight| *weight != 0);
        Some(sum)
    }

    pub(crate) fn times(&self, scale: i64) -> Option<Self> {
        Self::default().plus(scale, self)
    }

    pub(crate) fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(-1, other)
    }

    pub(crate) fn offset(&self, amount: i64) -> Option<Self> {
        self.plus(1, &Self::constant(amount))
    }

    /// The strongest inequality `_ >= 0` that has the same integer solutions as this one.
    fn tighten(mut self) -> Self {
        let divisor =
            self.weights.values().fold(0, |divisor, weight| gcd(divisor, weight.unsigned_abs()));
        if let Ok(divisor @ 2..) = i64::try_from(divisor) {
            self.weights.values_mut().for_each(|weight| *weight /= divisor);
            self.constant = self.constant.div_euclid(divisor);
        }
        self
    }
}

/// What an unknown stands for.
#[derive(PartialEq, Eq, Hash)]
enum Unknown {
    Value(Value),
    /// The outcome of an operation that is not linear.
    Operation(AffineOperator, Linear, Linear),
    /// Any integer.
    Fresh(usize),
}

/// A set of inequalities that are known to hold.
#[derive(Default)]
pub(crate) struct Facts {
    unknowns: IndexSet<Unknown>,
    /// Each of these is at least zero.
    inequalities: Vec<Linear>,
}

impl Facts {
    fn unknown(&mut self, unknown: Unknown) -> Linear {
        Linear { weights: BTreeMap::from([(self.unknowns.insert_full(unknown).0, 1)]), constant: 0 }
    }

    /// An integer of which nothing is known yet.
    pub(crate) fn fresh(&mut self) -> Linear {
        self.unknown(Unknown::Fresh(self.unknowns.len()))
    }

    /// A constant, or the unknown that stands for the value.
    pub(crate) fn value(&mut self, value: impl Into<OpFoldResult>, ir: &Ir) -> Linear {
        let value = value.into();
        match (value.constant_int(ir), value) {
            (Some(constant), _) => Linear::constant(constant),
            (None, OpFoldResult::Value(value)) => self.unknown(Unknown::Value(value)),
            (None, OpFoldResult::Attr(_)) => self.fresh(),
        }
    }

    /// `dividend` divided by a positive constant, rounded down.
    pub(crate) fn floor_div(&mut self, dividend: &Linear, divisor: i64) -> Option<Linear> {
        if let Some(dividend) = dividend.as_constant() {
            return Some(Linear::constant(dividend.div_euclid(divisor)));
        }
        let operation = Unknown::Operation(
            AffineOperator::FloorDiv,
            dividend.clone(),
            Linear::constant(divisor),
        );
        let quotient = self.unknown(operation);
        let multiple = quotient.times(divisor)?;
        self.assume_at_most(&multiple, dividend);
        self.assume_at_most(dividend, &multiple.offset(divisor - 1)?);
        Some(quotient)
    }

    /// `expr`, where `inputs` stand for the dimensions and symbols of `map`.
    pub(crate) fn expr(
        &mut self,
        expr: AffineExpr,
        map: AffineMap,
        inputs: &[Linear],
    ) -> Option<Linear> {
        let (op, lhs, rhs) = match expr.kind() {
            AffineExprKind::Constant(constant) => return Some(Linear::constant(constant)),
            AffineExprKind::Dim(position) => return Some(inputs[position].clone()),
            AffineExprKind::Symbol(position) => {
                return Some(inputs[map.num_dims() + position].clone());
            }
            _ => expr.as_binary()?,
        };
        let (lhs, rhs) = (self.expr(lhs, map, inputs)?, self.expr(rhs, map, inputs)?);
        match (op, lhs.as_constant(), rhs.as_constant()) {
            (AffineOperator::Add, ..) => lhs.plus(1, &rhs),
            (AffineOperator::Mul, _, Some(scale)) => lhs.times(scale),
            (AffineOperator::Mul, Some(scale), _) => rhs.times(scale),
            (AffineOperator::FloorDiv, _, Some(divisor @ 1..)) => self.floor_div(&lhs, divisor),
            (AffineOperator::CeilDiv, _, Some(divisor @ 1..)) => {
                self.floor_div(&lhs.offset(divisor - 1)?, divisor)
            }
            (AffineOperator::Mod, _, Some(divisor @ 1..)) => {
                lhs.plus(-divisor, &self.floor_div(&lhs, divisor)?)
            }
            _ => Some(self.unknown(Unknown::Operation(op, lhs, rhs))),
        }
    }

    /// Each result of `map`.
    pub(crate) fn results(&mut self, map: &ValueMap, ir: &Ir) -> Option<Vec<Linear>> {
        let inputs: Vec<_> = map.operands.iter().map(|&operand| self.value(operand, ir)).collect();
        map.map.results().iter().map(|&result| self.expr(result, map.map, &inputs)).collect()
    }

    /// Records that `low <= high`.
    pub(crate) fn assume_at_most(&mut self, low: &Linear, high: &Linear) {
        self.inequalities.extend(high.minus(low));
    }

    /// Records that `counter` is one of the values that a loop with a positive constant step takes.
    pub(crate) fn assume_in_loop(
        &mut self,
        counter: &Linear,
        lower: &Linear,
        upper: &Linear,
        step: i64,
    ) -> Option<()> {
        let last_trip = self.floor_div(&upper.minus(lower)?.offset(-1)?, step)?;
        self.assume_at_most(lower, counter);
        self.assume_at_most(counter, &lower.plus(step, &last_trip)?);
        Some(())
    }

    /// Whether `low <= high` follows from what is known.
    pub(crate) fn proves_at_most(&self, low: &Linear, high: &Linear) -> bool {
        let opposite = low.minus(high).and_then(|excess| excess.offset(-1));
        opposite.is_some_and(|opposite| {
            has_no_solution(self.inequalities.iter().cloned().chain([opposite]))
        })
    }

    /// Whether what is known cannot all hold.
    pub(crate) fn is_contradictory(&self) -> bool {
        has_no_solution(self.inequalities.iter().cloned())
    }
}

fn has_no_solution(inequalities: impl Iterator<Item = Linear>) -> bool {
    let mut rows: IndexSet<Linear> = inequalities.map(Linear::tighten).collect();
    while rows.len() <= MAX_INEQUALITIES {
        if rows.iter().any(|row| row.as_constant().is_some_and(|constant| constant < 0)) {
            return true;
        }
        // Eliminating an unknown whose weights are all 1 or -1 loses no precision, so those go first.
        let mut costs: BTreeMap<usize, (u64, usize)> = BTreeMap::new();
        for (&unknown, weight) in rows.iter().flat_map(|row| &row.weights) {
            let (largest, count) = costs.entry(unknown).or_default();
            (*largest, *count) = (weight.unsigned_abs().max(*largest), *count + 1);
        }
        let Some((unknown, _)) = costs.into_iter().min_by_key(|&(_, cost)| cost) else { break };
        let weight = |row: &Linear| row.weights.get(&unknown).copied().unwrap_or(0);
        let (bounds, rest): (Vec<_>, Vec<_>) = rows.into_iter().partition(|row| weight(row) != 0);
        rows = rest.into_iter().collect();
        for lower in bounds.iter().filter(|row| weight(row) > 0) {
            let combine = |upper: &Linear| {
                lower.times(weight(upper).checked_neg()?)?.plus(weight(lower), upper)
            };
            rows.extend(
                bounds
                    .iter()
                    .filter(|row| weight(row) < 0)
                    .filter_map(combine)
                    .map(Linear::tighten),
            );
        }
    }
    false
}

/// Removes the divisions and remainders that the constant bounds of `affine.for` counters decide.
pub(super) fn simplify_with_loop_bounds(map: &ValueMap, ir: &Ir) -> ValueMap {
    let range = |value: &Value| {
        let ValueOwner::Argument(block, 0) = value.owner(ir) else { return None };
        let owner = block.parent_op(ir)?.cast::<For>(ir)?;
        let (&[lower], &[upper]) =
            (owner.lower_bound_map(ir).results(), owner.upper_bound_map(ir).results())
        else {
            return None;
        };
        Some((lower.as_constant()?, upper.as_constant()?.checked_sub(1)?, owner.step(ir)))
    };
    let ranges: Vec<_> = map.operands[..map.map.num_dims()].iter().map(range).collect();
    if ranges.iter().all(Option::is_none) {
        return map.clone();
    }
    let results: Vec<_> =
        map.map.results().iter().map(|&result| simplify_in_ranges(result, &ranges)).collect();
    map.with_results(&results).canonicalize(ir)
}

/// `ranges` has the first value, the greatest possible value and the step of some dimensions.
fn simplify_in_ranges(expr: AffineExpr, ranges: &[Option<(i64, i64, i64)>]) -> AffineExpr {
    let Some((op, lhs, rhs)) = expr.as_binary() else { return expr };
    let (lhs, rhs) = (simplify_in_ranges(lhs, ranges), simplify_in_ranges(rhs, ranges));
    if let (Some((first, last, step)), Some(divisor @ 1..)) =
        (lhs.as_dim().and_then(|dim| ranges[dim]), rhs.as_constant())
    {
        let quotient = Some(first.div_euclid(divisor))
            .filter(|&quotient| quotient == last.div_euclid(divisor));
        match (op, quotient) {
            (AffineOperator::FloorDiv, Some(quotient)) => return AffineExpr::constant(quotient),
            (AffineOperator::Mod, Some(0)) => return lhs,
            (AffineOperator::Mod, _) if step % divisor == 0 => {
                return AffineExpr::constant(first.rem_euclid(divisor));
            }
            _ => {}
        }
    }
    AffineExpr::binary(op, lhs, rhs)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const REACH: i64 = 4;

    /// Two unknowns within `REACH` of zero, and the quotient of the first by 3.
    fn boxed() -> (Facts, [Linear; 3]) {
        let mut facts = Facts::default();
        let [x, y] = [(); 2].map(|()| facts.fresh());
        for unknown in [&x, &y] {
            facts.assume_at_most(&Linear::constant(-REACH), unknown);
            facts.assume_at_most(unknown, &Linear::constant(REACH));
        }
        let third = facts.floor_div(&x, 3).unwrap();
        (facts, [x, y, third])
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_contradiction_has_no_integer_solution(rows in prop::collection::vec([-4..5i64, -4..5i64, -4..5i64, -9..6i64], 1..5)) {
            let (mut facts, [x, y, third]) = boxed();
            for &[a, b, c, constant] in &rows {
                let sum = Linear::constant(constant).plus(a, &x).and_then(|sum| sum.plus(b, &y)?.plus(c, &third));
                facts.assume_at_most(&Linear::constant(0), &sum.unwrap());
            }
            let holds = |x: i64, y: i64| rows.iter().all(|&[a, b, c, constant]| a * x + b * y + c * x.div_euclid(3) + constant >= 0);
            let is_solvable = (-REACH..=REACH).any(|x| (-REACH..=REACH).any(|y| holds(x, y)));
            prop_assert!(!(is_solvable && facts.is_contradictory()));
        }
    }

    #[test]
    fn the_last_value_of_a_counter_is_exact() {
        let mut facts = Facts::default();
        let counter = facts.fresh();
        facts.assume_in_loop(&counter, &Linear::constant(-3), &Linear::constant(16), 4).unwrap();
        assert!(facts.proves_at_most(&counter, &Linear::constant(13)));
        assert!(!facts.proves_at_most(&counter, &Linear::constant(12)));
    }

    #[test]
    fn overflow_proves_nothing() {
        let (facts, [x, ..]) = boxed();
        assert!(!facts.proves_at_most(&x.times(i64::MAX).unwrap(), &Linear::constant(i64::MIN)));
    }
}
