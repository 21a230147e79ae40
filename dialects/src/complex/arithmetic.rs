//! The ops that compute with complex numbers.
//!
//! Only what holds to the last bit is folded. So `(a - b) + b` stays, as do `log(exp(z))` and
//! `z * 1`, in which an infinite part of `z` meets a zero.

use transform_ir::prelude::*;

use super::FloatComplex;
use crate::arith::FastMath;
use crate::interfaces::Combiner;

/// A function of one complex number. One that has several values gives the principal one.
#[op(
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)",
    traits(Pure, SameOperandsAndResultType)
)]
#[members(
    /// Negates the imaginary part.
    Conj(name = "complex.conj", traits(Involution)),
    /// The cosine.
    Cos(name = "complex.cos"),
    /// `e` to the power of the input.
    Exp(name = "complex.exp"),
    /// `exp(z) - 1`, accurate near zero.
    ExpM1(name = "complex.expm1"),
    /// The natural logarithm.
    Log(name = "complex.log"),
    /// `log(1 + z)`, accurate near zero.
    Log1p(name = "complex.log1p"),
    /// Negates both parts.
    Neg(name = "complex.neg", traits(Involution)),
    /// One over the square root.
    Rsqrt(name = "complex.rsqrt"),
    /// The number at distance one from zero in the direction of the input. Zero stays zero.
    Sign(name = "complex.sign"),
    /// The sine.
    Sin(name = "complex.sin"),
    /// The square root.
    Sqrt(name = "complex.sqrt"),
    /// The tangent.
    Tan(name = "complex.tan"),
    /// The hyperbolic tangent.
    Tanh(name = "complex.tanh"),
)]
pub struct Function {
    #[operand]
    input: FloatComplex,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatComplex,
}

/// A function of two complex numbers.
#[op(
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    traits(Pure, SameOperandsAndResultType)
)]
#[members(
    /// The sum.
    Add(name = "complex.add", identity = Some(-0.0)),
    /// The difference.
    Sub(name = "complex.sub", identity = Some(0.0)),
    /// The product.
    Mul(name = "complex.mul"),
    /// The quotient.
    Div(name = "complex.div"),
    /// `lhs` to the power of `rhs`.
    Pow(name = "complex.pow"),
    /// Extends `math.atan2` to a complex `y`, which is `lhs`, and a complex `x`.
    Atan2(name = "complex.atan2"),
)]
pub struct BinaryFunction {
    #[operand]
    lhs: FloatComplex,
    #[operand]
    rhs: FloatComplex,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatComplex,
    /// What both parts of `rhs` are if it leaves `lhs` as it is, the signs of its zeros included.
    #[constant(default = None)]
    identity: Option<f64>,
}

impl Fold for BinaryFunction {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (Some(identity), Some(parts)) =
            (*self.identity(), constants[1].and_then(Attr::as_array))
        else {
            return FoldResult::Unchanged;
        };
        let is_identity = |part: &Attr| part.as_f64().map(f64::to_bits) == Some(identity.to_bits());
        parts.iter().all(is_identity).then(|| self.lhs(rw)).into()
    }
}

#[attach]
impl Combiner for Add {
    fn neutral_element(&self, ir: &Ir) -> Option<Attr> {
        let zero = Attr::float(self.result(ir).ty(ir).complex_element()?, 0.0);
        (zero.as_f64() == Some(0.0)).then(|| Attr::array(&[zero; 2]))
    }
}

/// One is not neutral: it turns a part into NaN if the other is infinite.
#[attach]
impl Combiner for Mul {}

/// A complex number to the power of a signed integer.
#[op(
    name = "complex.powi",
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($rhs)",
    traits(Pure),
    same_type(lhs, result)
)]
pub struct PowI {
    #[operand]
    lhs: FloatComplex,
    #[operand]
    rhs: AnySignlessInteger,
    /// The liberties that an optimizer may take.
    #[attr]
    fastmath: Option<FastMath>,
    #[result]
    result: FloatComplex,
}

/// Compares two complex numbers.
#[op(format = "$lhs `,` $rhs attr-dict `:` type($lhs)", traits(Pure), same_type(lhs, rhs))]
#[members(
    /// Whether both parts are equal, and none is NaN.
    Equal(name = "complex.eq"),
    /// Whether some part differs, or is NaN.
    NotEqual(name = "complex.neq"),
)]
pub struct Comparison {
    #[operand]
    lhs: FloatComplex,
    #[operand]
    rhs: FloatComplex,
    #[result]
    result: I1,
}
