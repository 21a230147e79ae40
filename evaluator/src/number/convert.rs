//! Conversions between float formats, and between floats and integers.

use std::cmp::Ordering;

use num_bigint::BigInt;
use rustc_apfloat::{Float as _, Round};
use transform_ir::FloatKind;

use super::extended::{Arithmetic, decompose};
use super::{Float, Int, Sign, Slack};
use crate::{Datum, Machine};

impl Float {
    /// The float of type `to` that is nearest to `operand`.
    pub fn convert(self, operand: &Datum, to: Float) -> Datum {
        let (Some(bits), Some(value)) = (self.bits(operand), self.to_f64(operand)) else {
            return operand.clone();
        };
        let converted = match self.kind.bit_width() {
            ..=64 => to.kind.bits_from_f64(value),
            _ => self.kind.convert(bits, to.kind),
        };
        let mut slack = operand.slack();
        // An operand that is a little off may round to the next float.
        if slack != Slack::NONE && to.kind.precision() < self.kind.precision() {
            slack = Slack::new(slack.distance() + to.unit(value));
        }
        to.with_bits(converted, slack)
    }

    /// Like [`convert`](Self::convert), but an inexact result goes the way that `mode` says.
    pub(crate) fn convert_rounding(self, operand: &Datum, to: Float, mode: Round) -> Datum {
        let nearest = self.convert(operand, to);
        let (Some(exact), Some(rounded)) = (self.to_quad(operand), to.to_quad(&nearest)) else {
            return nearest;
        };
        let Some(error @ (Ordering::Less | Ordering::Greater)) =
            rounded.abs().partial_cmp(&exact.abs())
        else {
            return nearest;
        };
        // The other candidate is the neighbour in magnitude on the far side of the exact value.
        let magnitude = to.bits(&to.with_sign(&nearest, false)).unwrap_or(0);
        let neighbour = to.with_bits(to.next_magnitude(magnitude, error), nearest.slack());
        let other = to.with_sign(&neighbour, exact.is_negative());
        let is_tie = || {
            let other = to.to_quad(&other).unwrap_or(exact);
            (exact - rounded).value == (other - exact).value
        };
        let goes_outward = match mode {
            Round::TowardZero => false,
            Round::TowardPositive => !exact.is_negative(),
            Round::TowardNegative => exact.is_negative(),
            Round::NearestTiesToAway if is_tie() => true,
            Round::NearestTiesToAway | Round::NearestTiesToEven => return nearest,
        };
        // A format with no infinity has nothing beyond its largest number.
        let exists =
            to.to_quad(&neighbour).is_some_and(|next| !next.is_nan() && !next.is_negative());
        if goes_outward == (error == Ordering::Greater) || !exists { nearest } else { other }
    }

    /// The bits of the next smaller magnitude if these are too great, or else of the next larger.
    fn next_magnitude(self, bits: u128, error: Ordering) -> u128 {
        let step = |bits: u128| if error == Ordering::Greater { bits - 1 } else { bits + 1 };
        if self.kind != FloatKind::F80 {
            return step(bits);
        }
        // This format stores its leading bit, which a carry has to pass over.
        let fraction = (1 << 63) - 1;
        let packed = step(bits >> 64 << 63 | bits & fraction);
        packed >> 63 << 64 | u128::from(packed >> 63 != 0) << 63 | packed & fraction
    }

    /// Rounds to a whole number in the same format.
    pub(crate) fn to_integral(self, operand: &Datum, mode: Round) -> Datum {
        let function: fn(&[f64]) -> f64 = match mode {
            Round::TowardZero => |x| x[0].trunc(),
            Round::TowardPositive => |x| x[0].ceil(),
            Round::TowardNegative => |x| x[0].floor(),
            Round::NearestTiesToAway => |x| x[0].round(),
            Round::NearestTiesToEven => |x| x[0].round_ties_even(),
        };
        self.correctly_rounded(Arithmetic::Integral(mode), &[operand], function)
    }

    /// The float nearest to an integer.
    pub fn round_int(self, int: Int, operand: &Datum, sign: Sign) -> Datum {
        let Ok(value) = int.defined(operand, sign, "") else { return operand.clone() };
        if value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS {
            return self.round(value as i64 as f64);
        }
        self.with_bits(self.nearest_to(&int.value(operand, sign).unwrap_or_default()), Slack::NONE)
    }

    /// The whole part of a defined float, or `None` if the integer type has no room for it.
    pub fn to_int(self, m: &Machine, operand: &Datum, int: Int, sign: Sign) -> Option<Datum> {
        if self.to_integral(operand, Round::TowardZero).slack() != Slack::NONE {
            m.note_close_call();
        }
        let near = self.to_f64(operand)?;
        let whole = if self.kind.bit_width() <= 64 && near.abs() < i64::MAX as f64 {
            BigInt::from(near as i64)
        } else {
            let exact = self.to_quad(operand).filter(|exact| exact.is_finite())?;
            let (significand, exponent) = decompose(exact);
            let magnitude = BigInt::from(significand << exponent.max(0) >> (-exponent).max(0));
            if exact.is_negative() { -magnitude } else { magnitude }
        };
        let datum = int.wrap_big(&whole);
        (int.value(&datum, sign)? == whole).then_some(datum)
    }

    /// Whether `operand` is finite, and whether it also has its full precision.
    pub(crate) fn classify(self, operand: &Datum) -> (bool, bool) {
        let Some(value) = self.to_quad(operand).filter(|value| value.is_finite()) else {
            return (false, false);
        };
        let magnitude = self.bits(&self.with_sign(operand, false)).unwrap_or(0);
        let is_normal = magnitude >> (self.kind.precision() - 1) != 0;
        (true, !value.is_zero() && (is_normal || self.kind == FloatKind::F8E8M0FNU))
    }
}
