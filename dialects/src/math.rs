//! The `math` dialect: elementwise mathematical functions.
//!
//! Only the functions whose result is exact fold. The others depend on the target's math library.

use num_traits::Signed;
use transform_ir::prelude::*;

use crate::analysis::bounds;
use crate::arith::FastMath;
use crate::arith::evaluate::elementwise;
use crate::arith::float::float_ops;
use crate::arith::int::{Int, Sign};
use crate::arith::types::{BoolLike, FloatLike, IntegerLike, bool_like};

register_constant_materializer! { "math", crate::arith::materialize }

float_ops! {
    operands = [input],
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    /// The absolute value.
    AbsF = "math.absf",
    /// The arc cosine.
    Acos = "math.acos",
    /// The inverse hyperbolic cosine.
    Acosh = "math.acosh",
    /// The arc sine.
    Asin = "math.asin",
    /// The inverse hyperbolic sine.
    Asinh = "math.asinh",
    /// The arc tangent.
    Atan = "math.atan",
    /// The inverse hyperbolic tangent.
    Atanh = "math.atanh",
    /// The cube root.
    Cbrt = "math.cbrt",
    /// Rounds up to an integer.
    Ceil = "math.ceil",
    /// The cosine.
    Cos = "math.cos",
    /// The hyperbolic cosine.
    Cosh = "math.cosh",
    /// The error function.
    Erf = "math.erf",
    /// One minus the error function.
    Erfc = "math.erfc",
    /// `e` to the power of the input.
    Exp = "math.exp",
    /// Two to the power of the input.
    Exp2 = "math.exp2",
    /// `exp(x) - 1`, accurate near zero.
    ExpM1 = "math.expm1",
    /// Rounds down to an integer.
    Floor = "math.floor",
    /// The natural logarithm.
    Log = "math.log",
    /// The logarithm to base ten.
    Log10 = "math.log10",
    /// `log(1 + x)`, accurate near zero.
    Log1p = "math.log1p",
    /// The logarithm to base two.
    Log2 = "math.log2",
    /// Rounds to the nearest integer, ties away from zero.
    Round = "math.round",
    /// Rounds to the nearest integer, ties to the even one.
    RoundEven = "math.roundeven",
    /// One over the square root.
    Rsqrt = "math.rsqrt",
    /// The sine.
    Sin = "math.sin",
    /// The hyperbolic sine.
    Sinh = "math.sinh",
    /// The square root.
    Sqrt = "math.sqrt",
    /// The tangent.
    Tan = "math.tan",
    /// The hyperbolic tangent.
    Tanh = "math.tanh",
    /// Rounds toward zero to an integer.
    Trunc = "math.trunc",
}

float_ops! {
    operands = [lhs, rhs],
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    /// The angle of the point whose `y` is `lhs` and whose `x` is `rhs`.
    Atan2 = "math.atan2",
    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySign = "math.copysign",
    /// `lhs` to the power of `rhs`.
    PowF = "math.powf",
}

float_ops! {
    operands = [a, b, c],
    format = "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    /// `a * b + c`, rounded once.
    Fma = "math.fma",
}

float_ops! {
    operands = [value, lower, upper],
    format = "$value `to` ` ` `[` $lower `,` $upper `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    /// The float between the bounds that is nearest to the value.
    ClampF = "math.clampf",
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

macro_rules! integer_functions {
    ($($(#[$doc:meta])* $op:ident = $name:tt,)*) => {$(
        $(#[$doc])*
        #[op(
            name = $name,
            format = "$input attr-dict `:` type($result)",
            traits(Pure, Elementwise, SameOperandsAndResultType)
        )]
        pub struct $op {
            #[operand] input: IntegerLike,
            #[result] result: IntegerLike,
        }
    )*};
}

integer_functions! {
    /// The absolute value of a signed integer.
    AbsI = "math.absi",
    /// The number of zeros above the highest set bit.
    CountLeadingZeros = "math.ctlz",
    /// The number of zeros below the lowest set bit.
    CountTrailingZeros = "math.cttz",
    /// The number of set bits.
    CountOnes = "math.ctpop",
}

macro_rules! classifications {
    ($($(#[$doc:meta])* $op:ident = $name:tt,)*) => {$(
        $(#[$doc])*
        #[op(
            name = $name,
            format = "$input attr-dict `:` type($input)",
            traits(Pure, Elementwise),
            derived_type(result = input => bool_like)
        )]
        pub struct $op {
            #[operand] input: FloatLike,
            /// The liberties that an optimizer may take.
            #[attr(default)] fastmath: FastMath,
            #[result] result: BoolLike,
        }
    )*};
}

classifications! {
    /// Whether a float is neither infinite nor NaN.
    IsFinite = "math.isfinite",
    /// Whether a float is infinite.
    IsInf = "math.isinf",
    /// Whether a float is NaN.
    IsNaN = "math.isnan",
    /// Whether a float is finite and neither zero nor subnormal.
    IsNormal = "math.isnormal",
}

macro_rules! folds {
    ($($op:ident => $compute:expr,)*) => {$(
        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
                elementwise(constants, self.result(rw).ty(rw), $compute).into()
            }
        }
    )*};
}

/// NaN is left to run time, which keeps its sign and payload.
fn number(value: f64) -> Option<f64> {
    (!value.is_nan()).then_some(value)
}

folds! {
    AbsF => |[x]: [f64; 1]| number(x.abs()),
    Ceil => |[x]: [f64; 1]| number(x.ceil()),
    Floor => |[x]: [f64; 1]| number(x.floor()),
    Round => |[x]: [f64; 1]| number(x.round()),
    RoundEven => |[x]: [f64; 1]| number(x.round_ties_even()),
    Trunc => |[x]: [f64; 1]| number(x.trunc()),
    Sqrt => |[x]: [f64; 1]| number(x.sqrt()),
    CopySign => |[x, sign]: [f64; 2]| number(x.copysign(number(sign)?)),
    IsFinite => |[x]: [f64; 1]| Some(x.is_finite()),
    IsInf => |[x]: [f64; 1]| Some(x.is_infinite()),
    IsNaN => |[x]: [f64; 1]| Some(x.is_nan()),
    AbsI => |[x]: [Int; 1]| Some(x.with(x.signed().abs())),
    CountLeadingZeros => |[x]: [Int; 1]| Some(x.with(u64::from(x.width()) - x.value(Sign::Unsigned).bits())),
    CountTrailingZeros => |[x]: [Int; 1]| Some(x.with(x.signed().trailing_zeros().unwrap_or(x.width().into()))),
    CountOnes => |[x]: [Int; 1]| Some(x.with(x.value(Sign::Unsigned).magnitude().count_ones())),
}

/// A negative power of zero divides by zero.
impl Speculate for IPowI {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let is_scalar = !self.result(ir).ty(ir).is_shaped();
        is_scalar
            && (bounds::is_not_negative(ir, self.rhs(ir)) || bounds::is_positive(ir, self.lhs(ir)))
    }
}
