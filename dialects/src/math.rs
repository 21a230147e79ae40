//! The `math` dialect: elementwise mathematical functions.
//!
//! The functions whose accuracy MLIR leaves open fold through the `libm` crate, so that the constant is
//! the same on every host.

use num_bigint::BigInt;
use num_traits::{One, Signed};
use transform_ir::prelude::*;

use self::Function::{Approximate, Exact};
use crate::analysis::bounds;
use crate::arith::FastMath;
use crate::arith::evaluate::elementwise;
use crate::arith::int::{Int, Sign};
use crate::arith::types::{BoolLike, FloatLike, IntegerLike, bool_like, element_width};

register_constant_materializer! { "math", crate::arith::materialize }

/// How an op is computed on constants.
#[derive(Clone, Copy)]
enum Function<F> {
    /// Its result is defined to the last bit.
    Exact(F),
    /// It is folded for `f32` and `f64` only, as a target may compute smaller types in several ways.
    Approximate(F),
    /// It is left to run time.
    Unfolded,
}

impl<F> Function<F> {
    fn for_type(self, ty: Type) -> Option<F> {
        match self {
            Exact(function) => Some(function),
            Approximate(function) if element_width(ty) >= 32 => Some(function),
            Approximate(_) | Function::Unfolded => None,
        }
    }
}

/// NaN is left to run time, which keeps its sign and payload.
fn number(value: f64) -> Option<f64> {
    (!value.is_nan()).then_some(value)
}

/// A constant does not keep the sign of a NaN, so that is passed on as a NaN.
fn copy_sign(magnitude: f64, sign: f64) -> f64 {
    if sign.is_nan() { sign } else { magnitude.copysign(sign) }
}

/// A function of one float.
#[op(
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
#[members(
    /// The absolute value.
    AbsF(name = "math.absf", value = Exact(f64::abs)),
    /// The arc cosine.
    Acos(name = "math.acos", value = Approximate(libm::acos)),
    /// The inverse hyperbolic cosine.
    Acosh(name = "math.acosh", value = Approximate(libm::acosh)),
    /// The arc sine.
    Asin(name = "math.asin", value = Approximate(libm::asin)),
    /// The inverse hyperbolic sine.
    Asinh(name = "math.asinh", value = Approximate(libm::asinh)),
    /// The arc tangent.
    Atan(name = "math.atan", value = Approximate(libm::atan)),
    /// The inverse hyperbolic tangent.
    Atanh(name = "math.atanh", value = Approximate(libm::atanh)),
    /// The cube root.
    Cbrt(name = "math.cbrt"),
    /// Rounds up to an integer.
    Ceil(name = "math.ceil", value = Exact(f64::ceil)),
    /// The cosine.
    Cos(name = "math.cos", value = Approximate(libm::cos)),
    /// The hyperbolic cosine.
    Cosh(name = "math.cosh", value = Approximate(libm::cosh)),
    /// The error function.
    Erf(name = "math.erf", value = Approximate(libm::erf)),
    /// One minus the error function.
    Erfc(name = "math.erfc", value = Approximate(libm::erfc)),
    /// `e` to the power of the input.
    Exp(name = "math.exp", value = Approximate(libm::exp)),
    /// Two to the power of the input.
    Exp2(name = "math.exp2", value = Approximate(libm::exp2)),
    /// `exp(x) - 1`, accurate near zero.
    ExpM1(name = "math.expm1", value = Approximate(libm::expm1)),
    /// Rounds down to an integer.
    Floor(name = "math.floor", value = Exact(f64::floor)),
    /// The natural logarithm.
    Log(name = "math.log", value = Approximate(libm::log)),
    /// The logarithm to base ten.
    Log10(name = "math.log10", value = Approximate(libm::log10)),
    /// `log(1 + x)`, accurate near zero.
    Log1p(name = "math.log1p", value = Approximate(libm::log1p)),
    /// The logarithm to base two.
    Log2(name = "math.log2", value = Approximate(libm::log2)),
    /// Rounds to the nearest integer, ties away from zero.
    Round(name = "math.round", value = Exact(f64::round)),
    /// Rounds to the nearest integer, ties to the even one.
    RoundEven(name = "math.roundeven", value = Exact(f64::round_ties_even)),
    /// One over the square root.
    Rsqrt(name = "math.rsqrt"),
    /// The sine.
    Sin(name = "math.sin", value = Approximate(libm::sin)),
    /// The hyperbolic sine.
    Sinh(name = "math.sinh", value = Approximate(libm::sinh)),
    /// The square root.
    Sqrt(name = "math.sqrt", value = Exact(f64::sqrt)),
    /// The tangent.
    Tan(name = "math.tan", value = Approximate(libm::tan)),
    /// The hyperbolic tangent.
    Tanh(name = "math.tanh", value = Approximate(libm::tanh)),
    /// Rounds toward zero to an integer.
    Trunc(name = "math.trunc", value = Exact(f64::trunc)),
)]
pub struct FloatFunction {
    #[operand]
    input: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatLike,
    #[constant(default = Function::Unfolded)]
    value: Function<fn(f64) -> f64>,
}

impl Fold for FloatFunction {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let ty = self.result(rw).ty(rw);
        let Some(function) = self.value().for_type(ty) else { return FoldResult::Unchanged };
        elementwise(constants, ty, |[x]| number(function(x))).into()
    }
}

/// A function of two floats.
#[op(
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
#[members(
    /// The angle of the point whose `y` is `lhs` and whose `x` is `rhs`.
    Atan2(name = "math.atan2", value = Approximate(libm::atan2)),
    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySign(name = "math.copysign", value = Exact(copy_sign)),
    /// `lhs` to the power of `rhs`.
    PowF(name = "math.powf", value = Approximate(libm::pow)),
)]
pub struct BinaryFloatFunction {
    #[operand]
    lhs: FloatLike,
    #[operand]
    rhs: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatLike,
    #[constant]
    value: Function<fn(f64, f64) -> f64>,
}

impl Fold for BinaryFloatFunction {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let ty = self.result(rw).ty(rw);
        let Some(function) = self.value().for_type(ty) else { return FoldResult::Unchanged };
        elementwise(constants, ty, |[x, y]| number(function(x, y))).into()
    }
}

/// `a * b + c`, rounded once.
#[op(
    name = "math.fma",
    format = "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
pub struct Fma {
    #[operand]
    a: FloatLike,
    #[operand]
    b: FloatLike,
    #[operand]
    c: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatLike,
}

/// The float between the bounds that is nearest to the value.
#[op(
    name = "math.clampf",
    format = "$value `to` ` ` `[` $lower `,` $upper `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
pub struct ClampF {
    #[operand]
    value: FloatLike,
    #[operand]
    lower: FloatLike,
    #[operand]
    upper: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatLike,
}

/// The sine and the cosine.
#[op(
    name = "math.sincos",
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)",
    traits(Pure, Elementwise),
    same_type(input, sin, cos)
)]
pub struct Sincos {
    #[operand]
    input: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    sin: FloatLike,
    #[result]
    cos: FloatLike,
}

/// A float to the power of a signed integer.
#[op(
    name = "math.fpowi",
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)",
    traits(Pure, Elementwise, SameOperandsAndResultShape),
    same_type(lhs, result)
)]
pub struct FPowI {
    #[operand]
    lhs: FloatLike,
    #[operand]
    rhs: IntegerLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatLike,
}

/// An integer to the power of a signed integer.
#[op(
    name = "math.ipowi",
    format = "$lhs `,` $rhs attr-dict `:` type($result)",
    traits(NoMemoryEffect, SpeculatableIfReached, Elementwise, SameOperandsAndResultType)
)]
pub struct IPowI {
    #[operand]
    lhs: IntegerLike,
    #[operand]
    rhs: IntegerLike,
    #[result]
    result: IntegerLike,
}

impl Fold for IPowI {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        elementwise(constants, self.result(rw).ty(rw), |[base, power]| raise(&base, &power)).into()
    }
}

/// A negative power is a quotient, rounded toward zero, so zero has none.
fn raise(base: &Int, power: &Int) -> Option<Int> {
    if power.signed().is_negative() && !base.signed().magnitude().is_one() {
        return (!base.is_zero()).then(|| base.with(0));
    }
    // The time grows with the cube of the width.
    let modulus = (base.width() <= 1024).then(|| BigInt::one() << base.width())?;
    Some(base.with(base.signed().modpow(&power.signed().abs(), &modulus)))
}

/// A function of one integer.
#[op(
    format = "$input attr-dict `:` type($result)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
#[members(
    /// The absolute value of a signed integer.
    AbsI(name = "math.absi", value = |x| x.signed().abs()),
    /// The number of zeros above the highest set bit.
    CountLeadingZeros(name = "math.ctlz", value = leading_zeros),
    /// The number of zeros below the lowest set bit.
    CountTrailingZeros(name = "math.cttz", value = trailing_zeros),
    /// The number of set bits.
    CountOnes(name = "math.ctpop", value = set_bits),
)]
pub struct IntegerFunction {
    #[operand]
    input: IntegerLike,
    #[result]
    result: IntegerLike,
    #[constant]
    value: fn(&Int) -> BigInt,
}

fn leading_zeros(x: &Int) -> BigInt {
    (u64::from(x.width()) - x.value(Sign::Unsigned).bits()).into()
}

fn trailing_zeros(x: &Int) -> BigInt {
    x.signed().trailing_zeros().unwrap_or(x.width().into()).into()
}

fn set_bits(x: &Int) -> BigInt {
    x.value(Sign::Unsigned).magnitude().count_ones().into()
}

impl Fold for IntegerFunction {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let compute = |[x]: [Int; 1]| Some(x.with(self.value()(&x)));
        elementwise(constants, self.result(rw).ty(rw), compute).into()
    }
}

/// Tells what kind of value a float is.
#[op(format = "$input attr-dict `:` type($input)", traits(Pure, Elementwise), derived_type(result = input => bool_like))]
#[members(
    /// Whether a float is neither infinite nor NaN.
    IsFinite(name = "math.isfinite", test = |x, _| x.is_finite()),
    /// Whether a float is infinite.
    IsInf(name = "math.isinf", test = |x, _| x.is_infinite()),
    /// Whether a float is NaN.
    IsNaN(name = "math.isnan", test = |x, _| x.is_nan()),
    /// Whether a float is finite and neither zero nor subnormal.
    IsNormal(name = "math.isnormal", test = is_normal),
)]
pub struct Classification {
    #[operand]
    input: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: BoolLike,
    #[constant]
    test: fn(f64, FloatKind) -> bool,
}

fn is_normal(x: f64, kind: FloatKind) -> bool {
    // The least normal number has an exponent field of one, and no fraction.
    let least = kind.bits_to_f64(1 << (kind.precision() - 1));
    // A type with no fraction has no subnormal numbers either.
    x.is_finite() && (x.abs() >= least || kind.precision() == 1)
}

impl Fold for Classification {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let kind = self.input(rw).ty(rw).element_type().float_kind();
        elementwise(constants, self.result(rw).ty(rw), |[x]| Some(self.test()(x, kind?))).into()
    }
}

/// A negative power of zero divides by zero.
impl Speculate for IPowI {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let is_scalar = !self.result(ir).ty(ir).is_shaped();
        is_scalar
            && (bounds::is_not_negative(ir, self.rhs(ir)) || bounds::is_positive(ir, self.lhs(ir)))
    }
}
