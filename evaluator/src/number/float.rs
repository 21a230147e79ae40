//! Floats of every format.
//!
//! Formats of up to 64 bits are computed in `f64` and rounded once more. That is exact: `f64` has
//! more than twice the precision of each narrower format, so the first rounding cannot change the
//! second. The two wider formats are in [`extended`](super::extended).

use std::cmp::Ordering;

use smallvec::SmallVec;
use transform_ir::{FloatKind, Type};

use super::Slack;
use super::extended::Arithmetic;
use crate::{Datum, Fallible, Fault, Machine};

/// A float type, which makes, reads and computes with the [`Datum`]s of its format.
///
/// The result of an operation on a datum that is undefined or poison is that too.
///
/// ```
/// use transform_evaluator::Float;
/// use transform_ir::FloatKind;
///
/// let half = Float::new(FloatKind::F16);
/// let sum = half.add(&half.round(2048.0), &half.round(1.0));
/// assert_eq!(half.to_f64(&sum), Some(2048.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Float {
    pub(super) kind: FloatKind,
}

/// What `lhs + rhs` loses when it is rounded to `sum`, exactly.
#[inline(always)]
fn lost_in_sum(lhs: f64, rhs: f64, sum: f64) -> f64 {
    let rhs_part = sum - lhs;
    (lhs - (sum - rhs_part)) + (rhs - rhs_part)
}

/// How many bits of `value` lie between its first and its last one.
#[inline(always)]
fn significant_bits(value: f64) -> u32 {
    53 - (value.to_bits() | 1 << 52).trailing_zeros()
}

impl Float {
    /// The type `f32`.
    pub const F32: Self = Self::new(FloatKind::F32);
    /// The type `f64`.
    pub const F64: Self = Self::new(FloatKind::F64);

    /// The type with this format.
    pub const fn new(kind: FloatKind) -> Self {
        Self { kind }
    }

    /// The type of `ty`, or of its elements.
    pub fn of(ty: Type) -> Fallible<Self> {
        let element = ty.element_type();
        let kind = element.float_kind().map(Self::new);
        kind.ok_or_else(|| Fault::unsupported(format_args!("'{element}' is not a float type")))
    }

    /// The format.
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// The float nearest to `value`.
    pub fn round(self, value: f64) -> Datum {
        self.with_bits(self.kind.bits_from_f64(value), Slack::NONE)
    }

    /// The `f64` nearest to `datum`, unless that is not defined.
    #[inline]
    pub fn to_f64(self, datum: &Datum) -> Option<f64> {
        match *datum {
            Datum::Number { bits, .. } => Some(self.decode(bits)),
            _ => Some(self.kind.bits_to_f64(self.bits(datum)?)),
        }
    }

    /// `lhs + rhs`
    pub fn add(self, lhs: &Datum, rhs: &Datum) -> Datum {
        match self.narrow_sum(lhs, rhs) {
            Some((bits, slack)) => Datum::Number { bits, slack },
            None => self.extended(Arithmetic::Add, &[lhs, rhs]),
        }
    }

    /// The bits and the slack of a sum of defined floats of up to 64 bits.
    #[inline(always)]
    pub(crate) fn narrow_sum(self, lhs: &Datum, rhs: &Datum) -> Option<(u64, Slack)> {
        let [(x, x_slack), (y, y_slack)] = self.narrow_pair(lhs, rhs)?;
        let sum = x + y;
        Some(self.finish(sum, lost_in_sum(x, y, sum).abs() + x_slack + y_slack, &[lhs, rhs]))
    }

    /// `lhs - rhs`
    pub fn sub(self, lhs: &Datum, rhs: &Datum) -> Datum {
        let Some([(x, x_slack), (y, y_slack)]) = self.narrow_pair(lhs, rhs) else {
            return self.extended(Arithmetic::Add, &[lhs, &self.negate(rhs)]);
        };
        let difference = x - y;
        let slack = lost_in_sum(x, -y, difference).abs() + x_slack + y_slack;
        let (bits, slack) = self.finish(difference, slack, &[lhs, rhs]);
        Datum::Number { bits, slack }
    }

    /// `lhs * rhs`
    pub fn mul(self, lhs: &Datum, rhs: &Datum) -> Datum {
        match self.narrow_product(lhs, rhs) {
            Some((bits, slack)) => Datum::Number { bits, slack },
            None => self.extended(Arithmetic::Mul, &[lhs, rhs]),
        }
    }

    /// The bits and the slack of a product of defined floats of up to 64 bits.
    #[inline(always)]
    pub(crate) fn narrow_product(self, lhs: &Datum, rhs: &Datum) -> Option<(u64, Slack)> {
        let [x, y] = self.narrow_pair(lhs, rhs)?;
        Some(self.finish(x.0 * y.0, self.product_slack(x, y), &[lhs, rhs]))
    }

    /// `lhs * rhs + addend`, rounded once.
    pub fn fma(self, lhs: &Datum, rhs: &Datum, addend: &Datum) -> Datum {
        let operands = [lhs, rhs, addend];
        let (Some([x, y]), &Datum::Number { bits, slack }) = (self.narrow_pair(lhs, rhs), addend)
        else {
            return self.extended(Arithmetic::Fma, &operands);
        };
        let (product, z) = (x.0 * y.0, self.decode(bits));
        let sum = product + z;
        let lost = lost_in_sum(product, z, sum);
        let fused = if self == Self::F64 {
            x.0.mul_add(y.0, z)
        } else if lost.abs() > 0.0 && sum.to_bits() & 1 == 0 {
            // The product is exact. An inexact sum is made odd, so that it cannot pass for a tie.
            if lost > 0.0 { sum.next_up() } else { sum.next_down() }
        } else {
            sum
        };
        let slack = self.product_slack(x, y) + slack.distance() + lost.abs() + (fused - sum).abs();
        let (bits, slack) = self.finish(fused, slack, &operands);
        Datum::Number { bits, slack }
    }

    /// `lhs / rhs`
    pub fn div(self, lhs: &Datum, rhs: &Datum) -> Datum {
        self.correctly_rounded(Arithmetic::Div, &[lhs, rhs], |x| x[0] / x[1])
    }

    /// The remainder of `lhs / rhs`, with the sign of `lhs`.
    pub fn rem(self, lhs: &Datum, rhs: &Datum) -> Datum {
        self.correctly_rounded(Arithmetic::Rem, &[lhs, rhs], |x| x[0] % x[1])
    }

    /// The square root.
    pub fn sqrt(self, operand: &Datum) -> Datum {
        self.correctly_rounded(Arithmetic::Sqrt, &[operand], |x| x[0].sqrt())
    }

    /// A function of the math library, computed in `f64`. Libraries differ in the last bits, so the
    /// result has that much slack.
    pub fn function(self, operands: &[&Datum], function: fn(&[f64]) -> f64) -> Datum {
        let Some(arguments) = self.to_f64s(operands) else {
            return Datum::spoiled(operands).unwrap_or_default();
        };
        let value = function(&arguments);
        let slack = Slack::new(self.spread(operands, &function) + self.library_error(value));
        self.with_bits(self.kind.bits_from_f64(value), slack)
    }

    /// The two parts of a complex function of the parts in `operands`. It takes several library calls,
    /// and the error in either part is relative to the size of the whole number.
    pub(crate) fn complex_function(
        self,
        operands: &[&Datum],
        function: &dyn Fn(&[f64]) -> [f64; 2],
    ) -> [Datum; 2] {
        let Some(arguments) = self.to_f64s(operands) else {
            return [0, 1].map(|_| Datum::spoiled(operands).unwrap_or_default());
        };
        let value = function(&arguments);
        let error = 4.0 * self.library_error(libm::hypot(value[0], value[1]));
        [0, 1].map(|part| {
            let slack = Slack::new(self.spread(operands, &|x| function(x)[part]) + error);
            self.with_bits(self.kind.bits_from_f64(value[part]), slack)
        })
    }

    /// How far two math libraries may differ in a result of this size.
    fn library_error(self, value: f64) -> f64 {
        if value.is_finite() { 2.0 * self.unit(value).max(Self::F64.unit(value)) } else { 0.0 }
    }

    /// `-operand`
    pub fn negate(self, operand: &Datum) -> Datum {
        self.with_sign(operand, !self.is_negative(operand))
    }

    /// The magnitude of `operand`, made negative or not.
    pub fn with_sign(self, operand: &Datum, is_negative: bool) -> Datum {
        let Some(bits) = self.bits(operand) else { return operand.clone() };
        let signed = if is_negative { bits | self.sign_bit() } else { bits & !self.sign_bit() };
        // Some formats have no negative zero, and use its bits for their one NaN.
        let is_nan = |bits| self.kind.bit_width() == 8 && self.kind.bits_to_f64(bits).is_nan();
        self.with_bits(if is_nan(bits) == is_nan(signed) { signed } else { bits }, operand.slack())
    }

    /// Whether the sign bit is set.
    pub fn is_negative(self, operand: &Datum) -> bool {
        self.bits(operand).is_some_and(|bits| bits & self.sign_bit() != 0)
    }

    /// The order of two floats; `None` if one is NaN or not defined. If rounding may have decided
    /// it, a comparison of programs does not trust this run.
    pub fn compare(self, m: &Machine, lhs: &Datum, rhs: &Datum) -> Option<Ordering> {
        if self.is_close_call(lhs, rhs) {
            m.note_close_call();
        }
        self.order(lhs, rhs)
    }

    /// The greater or lesser of two floats, as `end` says; -0 is below +0. A NaN is the result
    /// unless `skips_nan`.
    pub fn extremum(self, lhs: &Datum, rhs: &Datum, end: Ordering, skips_nan: bool) -> Datum {
        let (Some(x), Some(_)) = (self.to_f64(lhs), self.to_f64(rhs)) else {
            return Datum::spoiled(&[lhs, rhs]).unwrap_or_default();
        };
        let takes_lhs = match self.order(lhs, rhs) {
            None => x.is_nan() != skips_nan,
            Some(Ordering::Equal) => self.is_negative(lhs) == (end == Ordering::Less),
            Some(order) => order == end,
        };
        let chosen = if takes_lhs { lhs } else { rhs };
        if !self.is_close_call(lhs, rhs) {
            return chosen.clone();
        }
        self.with_bits(self.bits(chosen).unwrap_or(0), lhs.slack().max(rhs.slack()))
    }

    /// Whether two defined floats may be one number that was computed in two orders.
    pub(crate) fn agree(self, lhs: &Datum, rhs: &Datum) -> bool {
        let is_nan = |datum| self.to_f64(datum).is_some_and(f64::is_nan);
        self.order(lhs, rhs) == Some(Ordering::Equal)
            || (is_nan(lhs) && is_nan(rhs))
            || self.is_close_call(lhs, rhs)
    }

    fn is_close_call(self, lhs: &Datum, rhs: &Datum) -> bool {
        let slack = lhs.slack().distance() + rhs.slack().distance();
        if slack == 0.0 || slack == f64::INFINITY {
            return slack > 0.0;
        }
        let gap = match self.narrow_pair(lhs, rhs) {
            Some([(x, _), (y, _)]) => Some(x - y),
            None => self.to_f64(&self.sub(lhs, rhs)),
        };
        gap.is_some_and(|gap| gap.abs() <= slack)
    }

    fn order(self, lhs: &Datum, rhs: &Datum) -> Option<Ordering> {
        match self.narrow_pair(lhs, rhs) {
            Some([(x, _), (y, _)]) => x.partial_cmp(&y),
            None => self.to_quad(lhs)?.partial_cmp(&self.to_quad(rhs)?),
        }
    }

    /// An operation that gives the same bits on every target. Only its operands' slack spreads.
    pub(super) fn correctly_rounded(
        self,
        arithmetic: Arithmetic,
        operands: &[&Datum],
        function: fn(&[f64]) -> f64,
    ) -> Datum {
        let Some(arguments) = self.to_f64s(operands) else {
            return Datum::spoiled(operands).unwrap_or_default();
        };
        let bits = match self.kind.bit_width() {
            ..=64 => self.kind.bits_from_f64(function(&arguments)),
            _ => self.extended_bits(arithmetic, operands).0,
        };
        self.with_bits(bits, Slack::new(self.spread(operands, &function)))
    }

    /// How far the slack of `operands` can move the result of `function`, once that is rounded.
    fn spread(self, operands: &[&Datum], function: &dyn Fn(&[f64]) -> f64) -> f64 {
        if operands.iter().all(|operand| operand.slack() == Slack::NONE) {
            return 0.0;
        }
        let arguments = self.to_f64s(operands).unwrap_or_default();
        let value = function(&arguments);
        let mut spread = 0.0;
        for (index, operand) in operands.iter().enumerate() {
            if operand.slack() == Slack::NONE {
                continue;
            }
            // The step has to be large enough to show in an `f64`.
            let step = operand.slack().distance().max(Self::F64.unit(arguments[index]));
            let moved = |step: f64| {
                let mut moved = arguments.clone();
                moved[index] += step;
                Slack::new((function(&moved) - value).abs())
            };
            spread += moved(step).max(moved(-step)).distance();
        }
        if spread == 0.0 { 0.0 } else { spread + self.unit(value) }
    }

    /// A factor that fills its significand may be a rounded number such as a third. So a product
    /// counts as exact only if the bits of both factors fit in it.
    #[inline(always)]
    fn product_slack(self, (x, x_slack): (f64, f64), (y, y_slack): (f64, f64)) -> f64 {
        let is_exact = significant_bits(x) + significant_bits(y) <= self.precision();
        let own = if is_exact { 0.0 } else { self.unit(x * y) };
        if x_slack + y_slack == 0.0 {
            return own;
        }
        own + x_slack * y.abs() + y_slack * (x.abs() + x_slack)
    }

    /// Rounds the result of a sum or product, and adds what that loses to `slack`.
    #[inline(always)]
    fn finish(self, value: f64, slack: f64, operands: &[&Datum]) -> (u64, Slack) {
        let bits = self.encode(value);
        let slack = slack + (value - self.decode(bits)).abs();
        let slack =
            if slack < f64::INFINITY { Slack::new(slack) } else { self.infinite_slack(operands) };
        (bits, slack)
    }

    /// The slack of a result that is not finite. It is certain only if an exact operand was not
    /// finite either: another order of the operations may not overflow.
    #[cold]
    pub(super) fn infinite_slack(self, operands: &[&Datum]) -> Slack {
        let is_exact = operands.iter().all(|operand| operand.slack() == Slack::NONE);
        let is_finite = |operand| self.to_f64(operand).is_some_and(f64::is_finite);
        let is_certain = is_exact && !operands.iter().copied().all(is_finite);
        if is_certain { Slack::NONE } else { Slack::UNBOUNDED }
    }

    /// At least the distance from `value` to its neighbours in this format, if it is normal.
    #[inline(always)]
    pub(super) fn unit(self, value: f64) -> f64 {
        value.abs() * f64::from_bits(u64::from(1024 - self.precision()) << 52)
    }

    #[inline(always)]
    fn precision(self) -> u32 {
        if self == Self::F32 { f32::MANTISSA_DIGITS } else { self.kind.precision() }
    }

    fn sign_bit(self) -> u128 {
        u128::from(self.kind != FloatKind::F8E8M0FNU) << (self.kind.bit_width() - 1)
    }

    fn to_f64s(self, operands: &[&Datum]) -> Option<SmallVec<[f64; 3]>> {
        operands.iter().map(|operand| self.to_f64(operand)).collect()
    }

    /// The value and the slack of two defined floats of up to 64 bits.
    #[inline(always)]
    fn narrow_pair(self, lhs: &Datum, rhs: &Datum) -> Option<[(f64, f64); 2]> {
        match (lhs, rhs) {
            (&Datum::Number { bits: x, slack: p }, &Datum::Number { bits: y, slack: q }) => {
                Some([(self.decode(x), p.distance()), (self.decode(y), q.distance())])
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn decode(self, bits: u64) -> f64 {
        match self.kind {
            FloatKind::F32 => f32::from_bits(bits as u32).into(),
            FloatKind::F64 => f64::from_bits(bits),
            kind => kind.bits_to_f64(bits.into()),
        }
    }

    #[inline(always)]
    fn encode(self, value: f64) -> u64 {
        match self.kind {
            FloatKind::F32 => (value as f32).to_bits().into(),
            FloatKind::F64 => value.to_bits(),
            kind => kind.bits_from_f64(value) as u64,
        }
    }

    pub(crate) fn bits(self, datum: &Datum) -> Option<u128> {
        match *datum {
            Datum::Number { bits, .. } => Some(bits.into()),
            _ => datum.wide_bits()?.try_into().ok(),
        }
    }

    pub(crate) fn with_bits(self, bits: u128, slack: Slack) -> Datum {
        match self.kind.bit_width() {
            ..=64 => Datum::Number { bits: bits as u64, slack },
            width => Datum::from_wide_bits(bits.into(), width, slack),
        }
    }
}
