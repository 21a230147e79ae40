//! Floating-point arithmetic.

use transform_ir::prelude::*;

use super::evaluate::{Binary, Folder, elementwise, input_of, uniform};
use super::types::FloatLike;
use super::{FastMath, float_folds as folds};

/// Flips the sign.
#[op(
    name = "arith.negf",
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
pub struct NegF {
    #[operand]
    input: FloatLike,
    /// The liberties that an optimizer may take.
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    result: FloatLike,
}

/// An op on two floats.
#[op(
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    traits(Pure, Elementwise, SameOperandsAndResultType)
)]
#[members(
    /// Addition.
    AddF(name = "arith.addf", traits(Commutative), folder = folds::add),
    /// Subtraction.
    SubF(name = "arith.subf", folder = folds::subtract),
    /// Multiplication.
    MulF(name = "arith.mulf", traits(Commutative), folder = folds::multiply),
    /// Division.
    DivF(name = "arith.divf", folder = folds::divide),
    /// The remainder of a division rounded toward zero.
    RemF(name = "arith.remf", folder = folds::remainder),
    /// The greater operand, or NaN if either is.
    MaximumF(name = "arith.maximumf", traits(Commutative), folder = folds::maximum),
    /// The lesser operand, or NaN if either is.
    MinimumF(name = "arith.minimumf", traits(Commutative), folder = folds::minimum),
    /// The greater operand, ignoring one that is NaN.
    MaxNumF(name = "arith.maxnumf", traits(Commutative), folder = folds::max_number),
    /// The lesser operand, ignoring one that is NaN.
    MinNumF(name = "arith.minnumf", traits(Commutative), folder = folds::min_number),
)]
pub struct FloatOp {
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
    folder: Folder,
}

impl Fold for FloatOp {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        self.folder()(&Binary::new(rw, self.lhs(rw), self.rhs(rw), self.result(rw), constants))
            .into()
    }
}

impl Fold for NegF {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        if let Some(original) = input_of::<NegF>(rw, self.input(rw)) {
            return original.into();
        }
        // Negation must keep a NaN's payload, which evaluation does not.
        let negate = |[value]: [f64; 1]| (!value.is_nan()).then_some(-value);
        elementwise(constants, self.result(rw).ty(rw), negate).into()
    }
}

/// `x * 0` is 0 if neither NaN nor the sign of a zero matters.
#[pattern(canonicalizes)]
fn product_with_zero(mul: MulF, rw: &mut Rewriter) -> Matched {
    let is_relaxed = mul.fastmath(rw).contains(FastMath::NNAN | FastMath::NSZ);
    require!(is_relaxed, "it lacks `nnan` or `nsz`");
    let zero = mul.rhs(rw);
    require!(uniform(zero.constant(rw)) == Some(0.0), "the second factor is not zero");
    rw.replace_op(mul, &[zero]);
    Ok(())
}

/// `-x * -y` is `x * y`, and `-x / -y` is `x / y`.
#[pattern(canonicalizes, on(MulF, DivF))]
fn cancel_negations(op: FloatOp, rw: &mut Rewriter) -> Matched {
    let lhs = input_of::<NegF>(rw, op.lhs(rw)).ok_or("the left operand is not negated")?;
    let rhs = input_of::<NegF>(rw, op.rhs(rw)).ok_or("the right operand is not negated")?;
    op.set_lhs(rw, lhs);
    op.set_rhs(rw, rhs);
    Ok(())
}
