//! Integer arithmetic at a given width, for constant folding.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

/// How the bits of a signless integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

/// Which way an inexact quotient goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    TowardZero,
    Down,
    Up,
}

/// A two's complement integer of a fixed width.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Int {
    width: u32,
    signed: BigInt,
}

impl Int {
    /// Keeps the low `width` bits of `value`.
    pub(crate) fn wrapping(value: impl Into<BigInt>, width: u32) -> Self {
        let mut signed: BigInt = value.into();
        let unused = i128::BITS.saturating_sub(width);
        if let Some(small) = signed.to_i128().filter(|_| width > 0) {
            let wrapped = small << unused >> unused;
            return Self { width, signed: if wrapped == small { signed } else { wrapped.into() } };
        }
        if signed.bits() >= u64::from(width) {
            let modulus = BigInt::one() << width;
            signed &= &modulus - 1;
            if width > 0 && signed.bit(u64::from(width - 1)) {
                signed -= modulus;
            }
        }
        Self { width, signed }
    }

    /// `value` at `width` bits, if it fits.
    pub(crate) fn exact(value: BigInt, width: u32, sign: Sign) -> Option<Self> {
        let int = Self::wrapping(value.clone(), width);
        (int.value(sign) == value).then_some(int)
    }

    pub(crate) fn width(&self) -> u32 {
        self.width
    }

    pub(crate) fn signed(&self) -> &BigInt {
        &self.signed
    }

    pub(crate) fn value(&self, sign: Sign) -> BigInt {
        if sign == Sign::Unsigned && self.signed.is_negative() {
            &self.signed + (BigInt::one() << self.width)
        } else {
            self.signed.clone()
        }
    }

    /// Extends or truncates.
    pub(crate) fn resize(&self, width: u32, sign: Sign) -> Self {
        Self::wrapping(self.value(sign), width)
    }

    /// `value` wrapped to this integer's width.
    pub(crate) fn with(&self, value: impl Into<BigInt>) -> Self {
        Self::wrapping(value, self.width)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.signed.is_zero()
    }

    /// True for an `i1` that is set, too.
    pub(crate) fn is_one(&self) -> bool {
        self.signed.is_one() || (self.width == 1 && self.is_all_ones())
    }

    pub(crate) fn is_all_ones(&self) -> bool {
        self.signed.to_i8() == Some(-1)
    }

    /// Whether no integer of this width lies further in the direction `end`.
    pub(crate) fn is_extreme(&self, end: Ordering, sign: Sign) -> bool {
        Self::exact(self.value(sign) + end as i8, self.width, sign).is_none()
    }

    pub(crate) fn compare(&self, other: &Self, sign: Sign) -> Ordering {
        self.value(sign).cmp(&other.value(sign))
    }

    /// The greater or the lesser of the two.
    pub(crate) fn pick(&self, other: &Self, end: Ordering, sign: Sign) -> Self {
        if self.compare(other, sign) == end { self } else { other }.clone()
    }

    /// `None` on division by zero and on overflow.
    pub(crate) fn divide(&self, divisor: &Self, sign: Sign, rounding: Rounding) -> Option<Self> {
        let (dividend, divisor) = (self.value(sign), divisor.value(sign));
        let quotient = dividend.checked_div(&divisor)?;
        let is_exact = &quotient * &divisor == dividend;
        let is_negative = dividend.is_negative() != divisor.is_negative();
        let correction = match rounding {
            Rounding::Down if !is_exact && is_negative => -1,
            Rounding::Up if !is_exact && !is_negative => 1,
            _ => 0,
        };
        Self::exact(quotient + correction, self.width, sign)
    }

    /// `None` on division by zero.
    pub(crate) fn remainder(&self, divisor: &Self, sign: Sign) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.with(self.value(sign) % divisor.value(sign)))
    }

    /// `None` if every bit would be shifted out.
    pub(crate) fn shift_left(&self, amount: &Self) -> Option<Self> {
        Some(self.with(&self.signed << amount.shift_amount()?))
    }

    /// `None` if every bit would be shifted out.
    pub(crate) fn shift_right(&self, amount: &Self, sign: Sign) -> Option<Self> {
        Some(self.with(self.value(sign) >> amount.shift_amount()?))
    }

    fn shift_amount(&self) -> Option<u32> {
        self.value(Sign::Unsigned).to_u32().filter(|&amount| amount < self.width)
    }
}
