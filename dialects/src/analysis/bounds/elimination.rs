//! Fourier-Motzkin elimination on integers.
//!
//! A *row* is a sum that is known not to be negative. To eliminate `x`, each row that bounds it from
//! below is added to each that bounds it from above, scaled so that `x` cancels:
//!
//! ```text
//! x - a >= 0   and   b - 2x >= 0      give      b - 2a >= 0
//! ```
//!
//! A negative constant row shows that the rows have no solution. Dropping a row only loses
//! knowledge, so a system that grows too large or a weight that overflows just ends the proof.

use std::cell::Cell;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::linear::{Linear, Weights};

/// Elimination gives up when it has this many rows.
const MAX_ROWS: usize = 512;

/// How many more rows one prover may handle. This bounds its time, whatever it is asked.
pub(super) struct Effort(Cell<usize>);

impl Default for Effort {
    fn default() -> Self {
        Self(Cell::new(30_000))
    }
}

impl Effort {
    /// Adds enough for an easy question, so that a hard one does not spoil those after it.
    pub(super) fn allow_another_question(&self) {
        self.0.set(self.0.get() + 500);
    }

    /// Takes `rows` off, unless fewer are left.
    fn spend(&self, rows: usize) -> Option<()> {
        self.0.set(self.0.get().checked_sub(rows)?);
        Some(())
    }

    pub(super) fn is_left_for(&self, rows: usize) -> bool {
        self.0.get() >= rows
    }
}

/// What the rows say about the one unknown that is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Maximum {
    /// The rows have no solution.
    Impossible,
    AtMost(i128),
    Unknown,
}

/// Rows, of which only the strongest is kept for each list of weights.
#[derive(Default)]
struct System(IndexMap<Weights, i128, FxBuildHasher>);

impl System {
    fn add(&mut self, mut row: Linear) {
        // On integers, `2x - 3 >= 0` is `x - 2 >= 0`.
        if let Ok(divisor @ 2..) = i128::try_from(row.common_weight()) {
            row.weights.iter_mut().for_each(|entry| entry.1 /= divisor);
            row.constant = row.constant.div_euclid(divisor);
        }
        let constant = self.0.entry(row.weights).or_insert(row.constant);
        *constant = row.constant.min(*constant);
    }

    fn is_contradictory(&self) -> bool {
        self.0.get(&Weights::new()).is_some_and(|&constant| constant < 0)
    }

    /// The unknown to eliminate next. One whose weights are all 1 or -1 loses no precision, so those
    /// go first, and among them the one that adds the fewest rows.
    fn cheapest_unknown(&self, kept: Option<usize>) -> Option<usize> {
        #[derive(Default)]
        struct Cost {
            largest_weight: u128,
            lower_bounds: usize,
            upper_bounds: usize,
        }
        let mut costs: BTreeMap<usize, Cost> = BTreeMap::new();
        for &(unknown, weight) in self.0.keys().flatten().filter(|entry| Some(entry.0) != kept) {
            let cost = costs.entry(unknown).or_default();
            cost.largest_weight = cost.largest_weight.max(weight.unsigned_abs());
            *if weight > 0 { &mut cost.lower_bounds } else { &mut cost.upper_bounds } += 1;
        }
        let rank = |cost: &Cost| (cost.largest_weight, cost.lower_bounds * cost.upper_bounds);
        costs.iter().min_by_key(|(_, cost)| rank(cost)).map(|(&unknown, _)| unknown)
    }

    fn eliminate(self, unknown: usize, effort: &Effort) -> Option<Self> {
        effort.spend(self.0.len())?;
        let mut rest = Self::default();
        let mut lower_bounds = Vec::new();
        let mut upper_bounds = Vec::new();
        for (weights, constant) in self.0 {
            let row = Linear { weights, constant };
            match row.weight(unknown) {
                0 => rest.add(row),
                1.. => lower_bounds.push(row),
                _ => upper_bounds.push(row),
            }
        }
        effort.spend(lower_bounds.len() * upper_bounds.len())?;
        let cancel = |lower: &Linear, upper: &Linear| {
            lower.times(upper.weight(unknown).checked_neg()?)?.plus(lower.weight(unknown), upper)
        };
        for lower in &lower_bounds {
            upper_bounds
                .iter()
                .filter_map(|upper| cancel(lower, upper))
                .for_each(|it| rest.add(it));
        }
        Some(rest)
    }
}

/// The greatest value that `rows` allow the unknown `kept`. With none, only whether they contradict.
pub(super) fn maximize(
    rows: impl Iterator<Item = Linear>,
    kept: Option<usize>,
    effort: &Effort,
) -> Maximum {
    let mut system = System::default();
    rows.for_each(|row| system.add(row));
    while !system.is_contradictory() && system.0.len() <= MAX_ROWS {
        let Some(unknown) = system.cheapest_unknown(kept) else { break };
        let Some(smaller) = system.eliminate(unknown, effort) else { return Maximum::Unknown };
        system = smaller;
    }
    if system.is_contradictory() {
        return Maximum::Impossible;
    }
    let upper_bound = kept.and_then(|kept| system.0.get(&[(kept, -1)][..]));
    upper_bound.map_or(Maximum::Unknown, |&most| Maximum::AtMost(most))
}
