//! Arithmetic in `f80` and `f128`, and exact conversions, in software quadruple precision.
//!
//! A result for a narrower format is cut off and made odd if it is inexact. Rounding that again
//! gives what rounding the exact result would.

use num_bigint::{BigInt, BigUint};
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float as _, Round, Status, StatusAnd};
use transform_ir::FloatKind;

use super::{Float, Slack};
use crate::Datum;

/// The operations that are rounded correctly in every format.
#[derive(Clone, Copy)]
pub(super) enum Arithmetic {
    Add,
    Mul,
    Fma,
    Div,
    Rem,
    Sqrt,
    Integral(Round),
}

/// The magnitude of a finite number, as `significand * 2^exponent`.
pub(super) fn decompose(value: Quad) -> (BigUint, i32) {
    if value.is_zero() {
        return (BigUint::ZERO, 0);
    }
    let exponent = value.ilogb() - (Quad::PRECISION as i32 - 1);
    (value.abs().scalbn(-exponent).to_u128(128).value.into(), exponent)
}

impl Float {
    pub(super) fn to_quad(self, datum: &Datum) -> Option<Quad> {
        let bits = self.bits(datum)?;
        Some(Quad::from_bits(self.kind.convert(bits, FloatKind::F128)))
    }

    /// A sum or product in a wide format, or of operands that are not all defined.
    #[inline(never)]
    pub(super) fn extended(self, arithmetic: Arithmetic, operands: &[&Datum]) -> Datum {
        if let Some(spoiled) = Datum::spoiled(operands) {
            return spoiled;
        }
        let (bits, is_exact) = self.extended_bits(arithmetic, operands);
        let value = self.kind.bits_to_f64(bits);
        if !value.is_finite() {
            return self.with_bits(bits, self.infinite_slack(operands));
        }
        let size = |index: usize| self.to_f64(operands[index]).map_or(0.0, f64::abs);
        let slack = |index: usize| operands.get(index).map_or(0.0, |x| x.slack().distance());
        let inherited = match arithmetic {
            Arithmetic::Add => slack(0) + slack(1),
            _ => slack(0) * size(1) + slack(1) * (size(0) + slack(0)) + slack(2),
        };
        self.with_bits(bits, Slack::new(inherited + if is_exact { 0.0 } else { self.unit(value) }))
    }

    /// The bits of the result on defined operands, and whether it is exact.
    pub(super) fn extended_bits(self, arithmetic: Arithmetic, operands: &[&Datum]) -> (u128, bool) {
        let operand = |index: usize| self.to_quad(operands[index]).unwrap_or(Quad::NAN);
        let first = operand(0);
        self.narrow(match arithmetic {
            Arithmetic::Add => first.add_r(operand(1), self.rounding()),
            Arithmetic::Mul => first.mul_r(operand(1), self.rounding()),
            Arithmetic::Fma => first.mul_add_r(operand(1), operand(2), self.rounding()),
            Arithmetic::Div => first.div_r(operand(1), self.rounding()),
            Arithmetic::Rem => first.c_fmod(operand(1)),
            Arithmetic::Sqrt => self.square_root(first),
            Arithmetic::Integral(mode) => Status::OK.and(first.round_to_integral(mode).value),
        })
    }

    /// The bits of the float nearest to an integer.
    pub(super) fn nearest_to(self, value: &BigInt) -> u128 {
        let magnitude = self.compose(value.magnitude(), 0);
        let is_negative = value.sign() == num_bigint::Sign::Minus;
        self.narrow(magnitude.map(|magnitude| if is_negative { -magnitude } else { magnitude })).0
    }

    fn square_root(self, value: Quad) -> StatusAnd<Quad> {
        if value.is_negative() || !value.is_finite_non_zero() {
            let is_invalid = value.is_negative() && !value.is_zero();
            return Status::OK.and(if is_invalid { Quad::NAN } else { value });
        }
        // The shift makes the exponent even, and the root longer than any significand.
        let (significand, exponent) = decompose(value);
        let shift = 128 + exponent.rem_euclid(2);
        let square = significand << shift;
        let root = square.sqrt();
        let sticky = BigUint::from(&root * &root != square);
        self.compose(&(root | sticky), (exponent - shift) / 2)
    }

    /// `significand * 2^exponent`, ready for [`narrow`](Self::narrow).
    fn compose(self, significand: &BigUint, exponent: i32) -> StatusAnd<Quad> {
        let dropped = significand.bits().saturating_sub(127);
        let sticky = significand.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let kept = u128::try_from(significand >> dropped).unwrap_or(0) | u128::from(sticky);
        Quad::from_u128_r(kept, self.rounding()).map(|kept| kept.scalbn(exponent + dropped as i32))
    }

    fn rounding(self) -> Round {
        if self.kind == FloatKind::F128 { Round::NearestTiesToEven } else { Round::TowardZero }
    }

    /// The bits in this format of a result of [`rounding`](Self::rounding), and whether it is exact.
    fn narrow(self, result: StatusAnd<Quad>) -> (u128, bool) {
        let is_inexact = result.status.contains(Status::INEXACT);
        if self.kind == FloatKind::F128 {
            return (result.value.to_bits(), !is_inexact);
        }
        let odd = result.value.to_bits() | u128::from(is_inexact && result.value.is_finite());
        let bits = FloatKind::F128.convert(odd, self.kind);
        (bits, self.kind.convert(bits, FloatKind::F128) == odd)
    }
}
