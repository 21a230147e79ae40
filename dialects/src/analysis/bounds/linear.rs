//! Weighted sums of unknown integers.

use smallvec::{SmallVec, smallvec};

/// The non-zero weights of a sum, in the order of the unknowns' numbers.
pub(super) type Weights = SmallVec<[(usize, i128); 3]>;

/// A constant plus a weighted sum of the unknowns of one [`Bounds`](super::Bounds).
///
/// This is mathematical arithmetic, and does not wrap. A method gives `None` where a weight would
/// outgrow 128 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    pub(super) weights: Weights,
    pub(super) constant: i128,
}

pub(super) fn gcd(mut a: u128, mut b: u128) -> u128 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Linear {
    /// A number.
    pub fn constant(constant: impl Into<i128>) -> Self {
        Self { weights: Weights::new(), constant: constant.into() }
    }

    pub(super) fn unknown(number: usize) -> Self {
        Self { weights: smallvec![(number, 1)], constant: 0 }
    }

    /// The number, if the sum has no unknown.
    pub fn as_constant(&self) -> Option<i128> {
        self.weights.is_empty().then_some(self.constant)
    }

    /// `self + scale * other`.
    pub fn plus(&self, scale: impl Into<i128>, other: &Self) -> Option<Self> {
        let scale = scale.into();
        let mut sum = self.clone();
        sum.constant = sum.constant.checked_add(other.constant.checked_mul(scale)?)?;
        for &(unknown, weight) in &other.weights {
            let added = weight.checked_mul(scale)?;
            match sum.weights.binary_search_by_key(&unknown, |entry| entry.0) {
                Ok(at) => sum.weights[at].1 = sum.weights[at].1.checked_add(added)?,
                Err(at) => sum.weights.insert(at, (unknown, added)),
            }
        }
        sum.weights.retain(|entry| entry.1 != 0);
        Some(sum)
    }

    /// `self * scale`.
    pub fn times(&self, scale: impl Into<i128>) -> Option<Self> {
        Self::default().plus(scale, self)
    }

    /// `self - other`.
    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.plus(-1, other)
    }

    /// `self + amount`.
    pub fn offset(&self, amount: impl Into<i128>) -> Option<Self> {
        self.plus(1, &Self::constant(amount))
    }

    pub(super) fn weight(&self, unknown: usize) -> i128 {
        self.weights.iter().find(|entry| entry.0 == unknown).map_or(0, |entry| entry.1)
    }

    /// The greatest number that divides all weights; zero if there are none.
    pub(super) fn common_weight(&self) -> u128 {
        self.weights.iter().fold(0, |divisor, entry| gcd(divisor, entry.1.unsigned_abs()))
    }

    /// The greatest number that the sum is always a multiple of; zero if the sum is zero.
    pub fn known_divisor(&self) -> u128 {
        gcd(self.common_weight(), self.constant.unsigned_abs())
    }
}

/// The least and the greatest value of an integer. The ends of `i128` stand for no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) least: i128,
    pub(super) most: i128,
}

impl Interval {
    pub(super) const ANY: Self = Self { least: i128::MIN, most: i128::MAX };

    /// The values of a signed integer of 1 to 64 bits.
    pub(super) fn signed(width: u32) -> Self {
        Self { least: -1 << (width - 1), most: (1 << (width - 1)) - 1 }
    }

    pub(super) fn contains(self, other: Self) -> bool {
        self.least <= other.least && other.most <= self.most
    }

    /// The interval of `sum`, given that of each unknown.
    pub(super) fn of(sum: &Linear, unknowns: &[Interval]) -> Self {
        let end = |is_upper: bool| {
            sum.weights.iter().try_fold(sum.constant, |total, &(unknown, weight)| {
                let Interval { least, most } = unknowns[unknown];
                let extreme = if (weight > 0) == is_upper { most } else { least };
                let is_bounded = extreme != i128::MIN && extreme != i128::MAX;
                total.checked_add(weight.checked_mul(extreme).filter(|_| is_bounded)?)
            })
        };
        Self { least: end(false).unwrap_or(i128::MIN), most: end(true).unwrap_or(i128::MAX) }
    }
}
