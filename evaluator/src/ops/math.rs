//! The `math` dialect.

use std::cmp::Ordering::{Greater, Less};

use num_bigint::BigInt;
use num_traits::{One, Signed as _, Zero};
use rustc_apfloat::Round;
use transform_dialects::arith::FastMath;
use transform_dialects::math;
use transform_ir::prelude::*;

use super::arith::{FloatPromise, floats};
use super::evaluate;
use crate::prelude::*;

evaluate! {
    math::Acos => |op, c| unary(c, op.fastmath(c), |x| libm::acos(x[0])),
    math::Acosh => |op, c| unary(c, op.fastmath(c), |x| libm::acosh(x[0])),
    math::Asin => |op, c| unary(c, op.fastmath(c), |x| libm::asin(x[0])),
    math::Asinh => |op, c| unary(c, op.fastmath(c), |x| libm::asinh(x[0])),
    math::Atan => |op, c| unary(c, op.fastmath(c), |x| libm::atan(x[0])),
    math::Atanh => |op, c| unary(c, op.fastmath(c), |x| libm::atanh(x[0])),
    math::Cbrt => |op, c| unary(c, op.fastmath(c), |x| libm::cbrt(x[0])),
    math::Cos => |op, c| unary(c, op.fastmath(c), cos),
    math::Cosh => |op, c| unary(c, op.fastmath(c), |x| libm::cosh(x[0])),
    math::Erf => |op, c| unary(c, op.fastmath(c), |x| libm::erf(x[0])),
    math::Erfc => |op, c| unary(c, op.fastmath(c), |x| libm::erfc(x[0])),
    math::Exp => |op, c| unary(c, op.fastmath(c), exp),
    math::Exp2 => |op, c| unary(c, op.fastmath(c), |x| libm::exp2(x[0])),
    math::ExpM1 => |op, c| unary(c, op.fastmath(c), |x| libm::expm1(x[0])),
    math::Log => |op, c| unary(c, op.fastmath(c), |x| libm::log(x[0])),
    math::Log10 => |op, c| unary(c, op.fastmath(c), |x| libm::log10(x[0])),
    math::Log1p => |op, c| unary(c, op.fastmath(c), |x| libm::log1p(x[0])),
    math::Log2 => |op, c| unary(c, op.fastmath(c), |x| libm::log2(x[0])),
    math::Rsqrt => |op, c| unary(c, op.fastmath(c), |x| x[0].sqrt().recip()),
    math::Sin => |op, c| unary(c, op.fastmath(c), sin),
    math::Sinh => |op, c| unary(c, op.fastmath(c), |x| libm::sinh(x[0])),
    math::Tan => |op, c| unary(c, op.fastmath(c), |x| libm::tan(x[0])),
    math::Tanh => |op, c| unary(c, op.fastmath(c), |x| libm::tanh(x[0])),
    math::Sincos => |op, c| unary(c, op.fastmath(c), sin)?.then(library(c, 1, op.fastmath(c), cos)?),
    math::Atan2 => |op, c| floats(c, op.fastmath(c), |f, [y, x]| f.function(&[y, x], |a| libm::atan2(a[0], a[1]))),
    math::PowF => |op, c| floats(c, op.fastmath(c), |f, [x, y]| f.function(&[x, y], |a| libm::pow(a[0], a[1]))),

    math::AbsF => |op, c| floats(c, op.fastmath(c), |float, [x]| float.with_sign(x, false)),
    math::Sqrt => |op, c| floats(c, op.fastmath(c), |float, [x]| float.sqrt(x)),
    math::Fma => |op, c| floats(c, op.fastmath(c), |float, [a, b, c]| float.fma(a, b, c)),
    math::Ceil => |op, c| floats(c, op.fastmath(c), |f, [x]| f.to_integral(x, Round::TowardPositive)),
    math::Floor => |op, c| floats(c, op.fastmath(c), |f, [x]| f.to_integral(x, Round::TowardNegative)),
    math::Trunc => |op, c| floats(c, op.fastmath(c), |f, [x]| f.to_integral(x, Round::TowardZero)),
    math::Round => |op, c| floats(c, op.fastmath(c), |f, [x]| f.to_integral(x, Round::NearestTiesToAway)),
    math::RoundEven => |op, c| floats(c, op.fastmath(c), |f, [x]| f.to_integral(x, Round::NearestTiesToEven)),
    math::CopySign => |op, c| floats(c, op.fastmath(c), copy_sign),

    math::IsFinite => |op, c| test(c, op.fastmath(c), |float, x| float.classify(x).0),
    math::IsNormal => |op, c| test(c, op.fastmath(c), |float, x| float.classify(x).1),
    math::IsNaN => |op, c| test(c, op.fastmath(c), is_nan),
    math::IsInf => |op, c| test(c, op.fastmath(c), |float, x| !float.classify(x).0 && !is_nan(float, x)),

    math::AbsI => |_, c| of_integer(c, Sign::Signed, |x, _| x.abs()),
    math::CountLeadingZeros => |_, c| of_integer(c, Sign::Unsigned, |x, width| (width - x.bits()).into()),
    math::CountTrailingZeros => |_, c| of_integer(c, Sign::Unsigned, |x, width| x.trailing_zeros().unwrap_or(width).into()),
    math::CountOnes => |_, c| of_integer(c, Sign::Unsigned, |x, _| x.magnitude().count_ones().into()),
}

pub(super) fn exp(x: &[f64]) -> f64 {
    libm::exp(x[0])
}

fn sin(x: &[f64]) -> f64 {
    libm::sin(x[0])
}

fn cos(x: &[f64]) -> f64 {
    libm::cos(x[0])
}

fn is_nan(float: Float, x: &Datum) -> bool {
    float.to_f64(x).is_some_and(f64::is_nan)
}

fn copy_sign(float: Float, [magnitude, sign]: [&Datum; 2]) -> Datum {
    Datum::spoiled(&[magnitude, sign])
        .unwrap_or_else(|| float.with_sign(magnitude, float.is_negative(sign)))
}

fn unary(c: &Compiler, flags: FastMath, function: fn(&[f64]) -> f64) -> Fallible<Code> {
    library(c, 0, flags, function)
}

/// Sets the result at `position` to a function of the math library.
fn library(
    c: &Compiler,
    position: usize,
    flags: FastMath,
    function: fn(&[f64]) -> f64,
) -> Fallible<Code> {
    let (float, promise) = (Float::of(c.result_type())?, FloatPromise::new(c, flags));
    c.elementwise_result(position, move |_, [x]| {
        Ok(promise.guard_all(float, &[x], float.function(&[x], function)))
    })
}

fn test(c: &Compiler, flags: FastMath, holds: fn(Float, &Datum) -> bool) -> Fallible<Code> {
    let (float, promise) = (Float::of(c.op().operand(c, 0).ty(c))?, FloatPromise::new(c, flags));
    c.elementwise(move |m, [x]| {
        if x.slack() == crate::Slack::UNBOUNDED {
            m.note_close_call();
        }
        Ok(Datum::spoiled(&[x])
            .unwrap_or_else(|| promise.guard(float, &[x], holds(float, x).into())))
    })
}

/// An op whose result is `function` of an integer and its width.
fn of_integer(c: &Compiler, sign: Sign, function: fn(BigInt, u64) -> BigInt) -> Fallible<Code> {
    let int = Int::of(c.result_type())?;
    c.elementwise(move |m, [x]| {
        int.charge(m)?;
        let result = int.value(x, sign).map(|value| function(value, int.width().into()));
        Ok(result.map_or_else(|| x.clone(), |result| int.wrap_big(&result)))
    })
}

#[attach]
impl Evaluate for math::ClampF {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (float, location) = (Float::of(c.result_type())?, c.location());
        let promise = FloatPromise::new(c, self.fastmath(c));
        c.elementwise(move |m, [value, lower, upper]| {
            if float.compare(m, lower, upper) == Some(Greater) {
                return Ok(Datum::Poison(location));
            }
            let capped = float.extremum(value, upper, Less, false);
            let clamped = float.extremum(&capped, lower, Greater, false);
            Ok(promise.guard(float, &[value, lower, upper], clamped))
        })
    }
}

#[attach]
impl Evaluate for math::FPowI {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (float, int) = (Float::of(c.result_type())?, Int::of(self.rhs(c).ty(c))?);
        let promise = FloatPromise::new(c, self.fastmath(c));
        c.elementwise(move |m, [base, power]| {
            let Some(exponent) = int.value(power, Sign::Signed).filter(|_| base.is_defined())
            else {
                return Ok(Datum::spoiled(&[base, power]).unwrap_or_default());
            };
            m.charge(16 + exponent.bits())?;
            // By repeated squaring, as the lowerings do it.
            let (mut result, mut square) = (float.round(1.0), base.clone());
            for bit in 0..exponent.bits() {
                if exponent.magnitude().bit(bit) {
                    result = float.mul(&result, &square);
                }
                square = float.mul(&square, &square);
            }
            if exponent.is_negative() {
                result = float.div(&float.round(1.0), &result);
            }
            Ok(promise.guard_all(float, &[base], result))
        })
    }
}

#[attach]
impl Evaluate for math::IPowI {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let int = Int::of(c.result_type())?;
        c.elementwise(move |m, [lhs, rhs]| {
            let (Some(base), Some(exponent)) =
                (int.value(lhs, Sign::Signed), int.value(rhs, Sign::Signed))
            else {
                return Ok(Datum::spoiled(&[lhs, rhs]).unwrap_or_default());
            };
            for _ in 0..=exponent.bits() {
                int.charge(m)?;
            }
            // A negative power is one divided by the positive power.
            if exponent.is_negative() && base.is_zero() {
                return Err(Fault::undefined("divides by zero").wanting(0, 1));
            }
            if exponent.is_negative() && !base.abs().is_one() {
                return Ok(int.wrap(0));
            }
            Ok(int.wrap_big(&base.modpow(&exponent.abs(), &(BigInt::one() << int.width()))))
        })
    }
}
