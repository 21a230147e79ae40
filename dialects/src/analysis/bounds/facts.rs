//! Inequalities over unknown integers, and what follows from them. Nothing here reads the IR.

use rustc_hash::FxHashMap;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::elimination::{Effort, Maximum, maximize};
use super::linear::{Interval, Linear};

/// One question is split into at most this many cases.
const MAX_CASES: usize = 32;

/// A sum that equals one of several others, as a minimum does.
struct Choice {
    chosen: Linear,
    options: Vec<Linear>,
}

#[derive(Default)]
pub(super) struct Facts {
    /// For each unknown, a range that is cheap to ask, and that often settles a question.
    intervals: Vec<Interval>,
    /// The unknown for each operation that is not linear.
    operations: FxHashMap<(AffineOperator, Linear, Linear), Linear>,
    /// Each of these is at least zero.
    rows: Vec<Linear>,
    /// Rows that only say that a value fits its type. They would slow most proofs, and help few.
    type_rows: Vec<Linear>,
    needs_type_rows: bool,
    choices: Vec<Choice>,
    effort: Effort,
}

impl Facts {
    /// A new unknown. Whatever `interval` says has to be recorded in rows too.
    pub(super) fn unknown(&mut self, interval: Interval) -> Linear {
        self.intervals.push(interval);
        Linear::unknown(self.intervals.len() - 1)
    }

    pub(super) fn interval(&self, sum: &Linear) -> Interval {
        Interval::of(sum, &self.intervals)
    }

    pub(super) fn assume_at_most(&mut self, low: &Linear, high: &Linear) {
        self.rows.extend(high.minus(low));
    }

    /// Records that `sum` is held by a type with this `range`.
    pub(super) fn assume_fits(&mut self, sum: &Linear, range: Interval) {
        self.type_rows.extend(sum.minus(&Linear::constant(range.least)));
        self.type_rows.extend(Linear::constant(range.most).minus(sum));
    }

    /// An unknown in `range` that is at least each of `lower` and at most each of `upper`.
    pub(super) fn between(
        &mut self,
        lower: &[Linear],
        upper: &[Linear],
        range: Interval,
    ) -> Linear {
        let least = lower.iter().map(|it| self.interval(it).least).fold(range.least, i128::max);
        let most = upper.iter().map(|it| self.interval(it).most).fold(range.most, i128::min);
        let unknown = self.unknown(Interval { least, most });
        lower.iter().for_each(|lower| self.assume_at_most(lower, &unknown));
        upper.iter().for_each(|upper| self.assume_at_most(&unknown, upper));
        unknown
    }

    /// The interval that holds each of `options`.
    pub(super) fn hull(&self, options: &[Linear]) -> Interval {
        let intervals = options.iter().map(|option| self.interval(option));
        let least = intervals.clone().map(|it| it.least).min().unwrap_or(i128::MIN);
        Interval { least, most: intervals.map(|it| it.most).max().unwrap_or(i128::MAX) }
    }

    pub(super) fn assume_one_of(&mut self, chosen: &Linear, options: Vec<Linear>) {
        self.choices.push(Choice { chosen: chosen.clone(), options });
    }

    /// `sum` cut to a signed integer of `width` bits: `sum` less some multiple of `2^width`.
    pub(super) fn wrap(&mut self, sum: Linear, width: u32) -> Option<Linear> {
        let range = Interval::signed(width);
        if self.proves_within(&sum, range) {
            return Some(sum);
        }
        let turns = self.unknown(Interval::ANY);
        let wrapped = sum.plus(1i128 << width, &turns)?;
        self.needs_type_rows = true;
        Some(wrapped)
    }

    /// `dividend` divided by a positive constant, rounded down.
    pub(super) fn floor_div(&mut self, dividend: &Linear, divisor: i128) -> Option<Linear> {
        if let Some(dividend) = dividend.as_constant() {
            return Some(Linear::constant(dividend.div_euclid(divisor)));
        }
        let key = (AffineOperator::FloorDiv, dividend.clone(), Linear::constant(divisor));
        if let Some(quotient) = self.operations.get(&key) {
            return Some(quotient.clone());
        }
        let divide = |end: i128| match end {
            i128::MIN | i128::MAX => end,
            _ => end.div_euclid(divisor),
        };
        let Interval { least, most } = self.interval(dividend);
        let quotient = self.unknown(Interval { least: divide(least), most: divide(most) });
        let multiple = quotient.times(divisor)?;
        self.assume_at_most(&multiple, dividend);
        self.assume_at_most(dividend, &multiple.offset(divisor - 1)?);
        self.operations.insert(key, quotient.clone());
        Some(quotient)
    }

    /// An unknown for a product of two unknowns, or a division by one. Only its sign may be known.
    fn nonlinear(&mut self, operator: AffineOperator, lhs: Linear, rhs: Linear) -> Linear {
        let key = (operator, lhs, rhs);
        if let Some(outcome) = self.operations.get(&key) {
            return outcome.clone();
        }
        let (_, lhs, rhs) = &key;
        let zero = Linear::constant(0);
        let has_no_negative_input = self.interval(lhs).least >= 0 && self.interval(rhs).least >= 0;
        let outcome = match operator {
            _ if operator != AffineOperator::Mod && !has_no_negative_input => {
                self.unknown(Interval::ANY)
            }
            // A divisor below one is undefined, so none has to be considered.
            AffineOperator::Mod => self.between(&[zero], rhs.offset(-1).as_slice(), Interval::ANY),
            AffineOperator::Mul => {
                let least = self.interval(lhs).least.checked_mul(self.interval(rhs).least);
                self.between(&[Linear::constant(least.unwrap_or(0))], &[], Interval::ANY)
            }
            _ => self.between(&[zero], std::slice::from_ref(lhs), Interval::ANY),
        };
        self.operations.insert(key, outcome.clone());
        outcome
    }

    /// `expr`, where `inputs` stand for its `num_dims` dimensions and then its symbols.
    pub(super) fn expr(
        &mut self,
        expr: AffineExpr,
        num_dims: usize,
        inputs: &[Linear],
    ) -> Option<Linear> {
        let (operator, lhs, rhs) = match expr.kind() {
            AffineExprKind::Constant(constant) => return Some(Linear::constant(constant)),
            AffineExprKind::Dim(position) => return Some(inputs[position].clone()),
            AffineExprKind::Symbol(position) => return Some(inputs[num_dims + position].clone()),
            _ => expr.as_binary()?,
        };
        let lhs = with_stack(|| self.expr(lhs, num_dims, inputs))?;
        let rhs = with_stack(|| self.expr(rhs, num_dims, inputs))?;
        match (operator, lhs.as_constant(), rhs.as_constant()) {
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
            _ => Some(self.nonlinear(operator, lhs, rhs)),
        }
    }

    /// The greatest value of `kept`, given the `extra` rows. Where the rows alone give none, each
    /// of the first `open_choices` in turn is split into its options.
    fn solve(
        &self,
        extra: &mut Vec<Linear>,
        kept: Option<usize>,
        open_choices: usize,
        cases_left: &mut usize,
    ) -> Maximum {
        let type_rows = if self.needs_type_rows { &self.type_rows[..] } else { &[] };
        let plain =
            maximize(self.rows.iter().chain(type_rows).chain(&*extra).cloned(), kept, &self.effort);
        // The latest choice is the one nearest to the value that was asked about.
        let Some(choice) = self.choices[..open_choices].last() else { return plain };
        let may_split =
            choice.options.len() <= *cases_left && self.effort.is_left_for(self.rows.len());
        if plain != Maximum::Unknown || !may_split {
            return plain;
        }
        *cases_left -= choice.options.len();
        let mut greatest = Maximum::Impossible;
        for option in &choice.options {
            let length = extra.len();
            extra.extend(choice.chosen.minus(option));
            extra.extend(option.minus(&choice.chosen));
            greatest = greatest.max(self.solve(extra, kept, open_choices - 1, cases_left));
            extra.truncate(length);
            if greatest == Maximum::Unknown {
                break;
            }
        }
        greatest
    }

    fn maximum(&self, mut extra: Vec<Linear>, kept: Option<usize>) -> Maximum {
        self.effort.allow_another_question();
        self.solve(&mut extra, kept, self.choices.len(), &mut { MAX_CASES })
    }

    /// Whether `low <= high` follows from what is known and from the `extra` rows.
    fn refutes_excess(&self, low: &Linear, high: &Linear, extra: &[Linear]) -> bool {
        let Some(excess) = low.minus(high).and_then(|excess| excess.offset(-1)) else {
            return false;
        };
        self.interval(&excess).most < 0
            || self.maximum([extra, &[excess]].concat(), None) == Maximum::Impossible
    }

    pub(super) fn proves_at_most(&self, low: &Linear, high: &Linear) -> bool {
        self.refutes_excess(low, high, &[])
    }

    pub(super) fn proves_within(&self, sum: &Linear, range: Interval) -> bool {
        range.contains(self.interval(sum))
            || self.refutes_excess(&Linear::constant(range.least), sum, &self.type_rows)
                && self.refutes_excess(sum, &Linear::constant(range.most), &self.type_rows)
    }

    pub(super) fn is_contradictory(&self) -> bool {
        self.maximum(Vec::new(), None) == Maximum::Impossible
    }

    pub(super) fn upper_bound(&self, sum: &Linear) -> Option<i128> {
        if let Some(constant) = sum.as_constant() {
            return Some(constant);
        }
        let target = self.intervals.len();
        let is_at_most_sum = sum.minus(&Linear::unknown(target))?;
        match self.maximum(vec![is_at_most_sum], Some(target)) {
            Maximum::AtMost(most) => Some(most),
            // Code that never runs has no useful bound.
            Maximum::Impossible | Maximum::Unknown => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const REACH: i64 = 4;

    /// Two unknowns within `REACH` of zero, the quotient of the first by 3, and their sum in 3 bits.
    fn boxed() -> (Facts, [Linear; 4]) {
        let mut facts = Facts::default();
        let ends = [-REACH, REACH].map(|end| [Linear::constant(end)]);
        let [x, y] = [(); 2].map(|()| facts.between(&ends[0], &ends[1], Interval::ANY));
        let third = facts.floor_div(&x, 3).unwrap();
        let wrapped = facts.wrap(x.plus(1, &y).unwrap(), 3).unwrap();
        facts.assume_fits(&wrapped, Interval::signed(3));
        (facts, [x, y, third, wrapped])
    }

    fn sum([a, b, c, d, constant]: [i64; 5], terms: &[Linear; 4]) -> Linear {
        let add = |sum: Linear, (weight, term)| sum.plus(weight, term).unwrap();
        [a, b, c, d].into_iter().zip(terms).fold(Linear::constant(constant), add)
    }

    fn evaluate([a, b, c, d, constant]: [i64; 5], (x, y): (i64, i64)) -> i64 {
        a * x + b * y + c * x.div_euclid(3) + d * ((x + y + 4).rem_euclid(8) - 4) + constant
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_integer_solution_contradicts_a_proof(
            rows in prop::collection::vec([-4..5i64, -4..5i64, -4..5i64, -2..3i64, -9..6i64], 2..5)
        ) {
            let (mut facts, terms) = boxed();
            let (&asked, rows) = rows.split_first().unwrap();
            for &row in rows {
                facts.assume_at_most(&Linear::constant(0), &sum(row, &terms));
            }
            let points = (-REACH..=REACH).flat_map(|x| (-REACH..=REACH).map(move |y| (x, y)));
            let solutions = points.filter(|&point| rows.iter().all(|&row| evaluate(row, point) >= 0));
            if let Some(greatest) = solutions.map(|point| evaluate(asked, point)).max() {
                prop_assert!(!facts.is_contradictory());
                // The prover may run out of effort, and then gives no bound.
                let bound = facts.upper_bound(&sum(asked, &terms));
                prop_assert!(bound.is_none_or(|bound| bound >= greatest.into()));
                prop_assert!(!facts.proves_at_most(&sum(asked, &terms), &Linear::constant(greatest - 1)));
            }
        }
    }

    #[test]
    fn a_weight_that_overflows_proves_nothing() {
        let (facts, [x, ..]) = boxed();
        assert!(!facts.proves_at_most(&x.times(i128::MAX).unwrap(), &Linear::constant(i128::MIN)));
    }
}
