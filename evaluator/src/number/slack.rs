//! The tolerance of a comparison, which each float carries with it.
//!
//! Two orders of one sum have the same value in real numbers, and each is off from that by the
//! rounding errors that it made. So every float operation adds its own rounding error to those of
//! its operands, and two floats agree if they are no further apart than their totals:
//!
//! ```text
//! (1e8 + 1) - 1e8 = 0 ± 1      agrees with      (1e8 - 1e8) + 1 = 1 ± 0
//! 2 + 3 = 5 ± 0                agrees with      5 ± 0, and with nothing else
//! ```

/// A bound on how far rounding has moved a float from its value in real numbers.
// It is the upper half of an `f64`, rounded up, so that a datum has room for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slack(u32);

impl Slack {
    /// The slack of an exact value.
    pub const NONE: Self = Self(0);

    /// The least slack that is not none.
    pub(crate) const TRACE: Self = Self(1);

    /// The slack of a value that another order of operations could make anything.
    pub(crate) const UNBOUNDED: Self = Self((f64::INFINITY.to_bits() >> 32) as u32);

    /// At least `distance`, which is not negative. NaN has no bound.
    #[inline(always)]
    pub(crate) fn new(distance: f64) -> Self {
        if distance < f64::MAX {
            Self(((distance.to_bits() + u64::from(u32::MAX)) >> 32) as u32)
        } else {
            Self::UNBOUNDED
        }
    }

    #[inline(always)]
    pub(crate) fn distance(self) -> f64 {
        f64::from_bits(u64::from(self.0) << 32)
    }
}
