//! The ops that compute each element of a tensor from the same element of their operands.

use std::cmp::Ordering;

use transform_ir::prelude::*;

use crate::rules::{Rules, is_zero};
use crate::syntax::WithModes;
use crate::{BoolTensor, NanMode, ScalarI8, Tensor, ZeroPoint};

/// The element types that an op takes, of those that a [`Tensor`] may have.
#[derive(Clone, Copy)]
enum Elements {
    Any,
    Floats,
    Bools,
    Words,
}

impl Elements {
    fn check(self, rules: Rules, tensor: Value) -> VerifyResult {
        let ty = tensor.ty(rules.ir).element_type();
        let (fits, wanted) = match self {
            Self::Any => return Ok(()),
            Self::Floats => (ty.is_float(), "floats"),
            Self::Bools => (I1::accepts(ty), "i1"),
            Self::Words => (I32::accepts(ty) || I64::accepts(ty), "i32 or i64"),
        };
        ensure!(fits, rules.op, rules.ir, "takes tensors of {wanted}, not of '{ty}'");
        Ok(())
    }
}

/// A function of each element of one tensor.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(
        NoMemoryEffect,
        SpeculatableIfReached,
        SameOperandsAndResultShape,
        SameOperandsAndResultElementType
    )
)]
#[members(
    /// The absolute value.
    Abs(name = "tosa.abs"),
    /// Flips each bit.
    BitwiseNot(name = "tosa.bitwise_not"),
    /// Rounds up to an integer.
    Ceil(name = "tosa.ceil"),
    /// The number of zeros above the highest set bit.
    Clz(name = "tosa.clz"),
    /// The cosine.
    Cos(name = "tosa.cos", elements = Elements::Floats),
    /// The error function.
    Erf(name = "tosa.erf"),
    /// `e` to the power of the input.
    Exp(name = "tosa.exp"),
    /// Rounds down to an integer.
    Floor(name = "tosa.floor"),
    /// The natural logarithm.
    Log(name = "tosa.log"),
    /// Whether the input is false.
    LogicalNot(name = "tosa.logical_not", elements = Elements::Bools),
    /// One over the input.
    Reciprocal(name = "tosa.reciprocal"),
    /// One over the square root.
    Rsqrt(name = "tosa.rsqrt"),
    /// `1 / (1 + exp(-x))`
    Sigmoid(name = "tosa.sigmoid"),
    /// The sine.
    Sin(name = "tosa.sin", elements = Elements::Floats),
    /// The hyperbolic tangent.
    Tanh(name = "tosa.tanh"),
)]
pub struct Unary {
    #[operand]
    input: Tensor,
    #[result]
    output: Tensor,
    #[constant(default = Elements::Any)]
    elements: Elements,
}

impl Verify for Unary {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.elements().check(Rules::of(ir, **self), self.input(ir))
    }
}

/// A function of the elements of two tensors. A dimension of size 1 is repeated to match the other.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, SameOperandsAndResultElementType)
)]
#[members(
    /// The sum.
    Add(name = "tosa.add", traits(Commutative)),
    /// The difference.
    Sub(name = "tosa.sub"),
    /// The quotient of signed integers, rounded toward zero.
    IntDiv(name = "tosa.intdiv", elements = Elements::Words),
    /// `lhs` to the power of `rhs`.
    Pow(name = "tosa.pow"),
    /// The bits that both have.
    BitwiseAnd(name = "tosa.bitwise_and", traits(Commutative)),
    /// The bits that either has.
    BitwiseOr(name = "tosa.bitwise_or", traits(Commutative)),
    /// The bits that just one has.
    BitwiseXor(name = "tosa.bitwise_xor", traits(Commutative)),
    /// Whether both are true.
    LogicalAnd(name = "tosa.logical_and", traits(Commutative), elements = Elements::Bools),
    /// Whether either is true.
    LogicalOr(name = "tosa.logical_or", traits(Commutative), elements = Elements::Bools),
    /// Whether just one is true.
    LogicalXor(name = "tosa.logical_xor", traits(Commutative), elements = Elements::Bools),
    /// Moves the bits of `lhs` up by `rhs` places.
    LogicalLeftShift(name = "tosa.logical_left_shift"),
    /// Moves the bits of `lhs` down by `rhs` places, and fills with zeros.
    LogicalRightShift(name = "tosa.logical_right_shift"),
    /// Moves the bits of `lhs` down by `rhs` places, and keeps its sign.
    ArithmeticRightShift(name = "tosa.arithmetic_right_shift") {
        /// Whether to round to the nearest, and not down.
        #[attr]
        round: Bool,
    },
    /// The greater of the two.
    Maximum(
        name = "tosa.maximum",
        format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
        traits(Commutative)
    ) {
        /// What to do with NaN.
        #[attr(default)]
        nan_mode: NanMode,
    },
    /// The lesser of the two.
    Minimum(
        name = "tosa.minimum",
        format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
        traits(Commutative)
    ) {
        /// What to do with NaN.
        #[attr(default)]
        nan_mode: NanMode,
    },
)]
pub struct Binary {
    #[operand]
    lhs: Tensor,
    #[operand]
    rhs: Tensor,
    #[result]
    output: Tensor,
    #[constant(default = Elements::Any)]
    elements: Elements,
}

impl Verify for Binary {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        self.elements().check(rules, self.lhs(ir))?;
        rules.broadcast(self.operands(ir), self.output(ir))
    }
}

/// Compares the elements of two tensors. A dimension of size 1 is repeated to match the other.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
#[members(
    /// Whether `lhs` equals `rhs`.
    Equal(name = "tosa.equal", traits(Commutative)),
    /// Whether `lhs` is above `rhs`.
    Greater(name = "tosa.greater"),
    /// Whether `lhs` is at least `rhs`.
    GreaterEqual(name = "tosa.greater_equal"),
)]
pub struct Comparison {
    #[operand]
    lhs: Tensor,
    #[operand]
    rhs: Tensor,
    #[result]
    output: BoolTensor,
}

impl Verify for Comparison {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        rules.same_elements(self.operands(ir))?;
        rules.broadcast(self.operands(ir), self.output(ir))
    }
}

/// The product of the elements of two tensors. That of integers may be wider, and is shifted down.
#[op(
    name = "tosa.mul",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Mul {
    #[operand]
    lhs: Tensor,
    #[operand]
    rhs: Tensor,
    /// By how many places. It is zero for floats.
    #[operand]
    shift: ScalarI8,
    #[result]
    output: Tensor,
}

impl Verify for Mul {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (factors, output) = ([self.lhs(ir), self.rhs(ir)], self.output(ir));
        rules.same_storage(&factors)?;
        let (from, to) = (rules.stored(factors[0]), rules.stored(output));
        if from.is_integer() && to.is_integer() {
            let is_wide_enough = from.bit_width() <= to.bit_width();
            ensure!(is_wide_enough, self, ir, "cannot hold a product of '{from}' in '{to}'");
        } else {
            rules.same_storage(&[factors[0], output])?;
            let is_unshifted = rules.scalar(self.shift(ir)).is_none_or(is_zero);
            ensure!(is_unshifted, self, ir, "requires shift to be 0 for float type");
        }
        rules.broadcast(&factors, output)
    }
}

/// Negates each element, as a distance from a zero point.
#[op(
    name = "tosa.negate",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Negate {
    #[operand]
    input: Tensor,
    #[operand]
    input_zp: ZeroPoint,
    #[operand]
    output_zp: ZeroPoint,
    #[result]
    output: Tensor,
}

impl Verify for Negate {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (input, output) = (self.input(ir), self.output(ir));
        rules.same_storage(&[input, output])?;
        rules.same_shape(input, output)?;
        rules.zero_point(input, self.input_zp(ir))?;
        rules.zero_point(output, self.output_zp(ir))
    }
}

/// Takes each element from one of two tensors. A dimension of size 1 is repeated to match the others.
#[op(
    name = "tosa.select",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Select {
    #[operand]
    condition: BoolTensor,
    #[operand]
    if_true: Tensor,
    #[operand]
    if_false: Tensor,
    #[result]
    output: Tensor,
}

impl Verify for Select {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        rules.same_storage(&[self.if_true(ir), self.if_false(ir), self.output(ir)])?;
        rules.broadcast(self.operands(ir), self.output(ir))
    }
}

/// The number between two bounds that is nearest to each element.
#[op(
    name = "tosa.clamp",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(
        NoMemoryEffect,
        SpeculatableIfReached,
        SameOperandsAndResultShape,
        SameOperandsAndResultElementType
    )
)]
pub struct Clamp {
    #[operand]
    input: Tensor,
    /// The lower bound, of the type in which the elements are stored.
    #[attr]
    min_val: Attr,
    /// The upper bound, likewise.
    #[attr]
    max_val: Attr,
    /// What to do with NaN.
    #[attr(default)]
    nan_mode: NanMode,
    #[result]
    output: Tensor,
}

impl Verify for Clamp {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let ty = Rules::of(ir, **self).stored(self.input(ir));
        let (low, high) = (self.min_val(ir), self.max_val(ir));
        let fits = |it: Attr| it.ty() == Some(ty) && (it.is_integer() || it.as_f64().is_some());
        ensure!(
            fits(low) && fits(high),
            self,
            ir,
            "expects its bounds to be numbers of type '{ty}'"
        );
        let order = match ty {
            _ if ty.is_float() => low.as_f64().partial_cmp(&high.as_f64()),
            _ if ty == Type::i1() => low.as_bool().partial_cmp(&high.as_bool()),
            _ => low.as_big_integer().partial_cmp(&high.as_big_integer()),
        };
        let is_ordered = order.is_some_and(Ordering::is_le);
        ensure!(is_ordered, self, ir, "expected min_val <= max_val, got {low} and {high}");
        Ok(())
    }
}
