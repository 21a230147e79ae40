//! Floating-point arithmetic.

use std::cmp::Ordering::{self, Greater, Less};

use transform_ir::prelude::*;

use super::FastMath;
use super::evaluate::{Binary, binary_folds, elementwise, input_of, uniform};
use super::types::FloatLike;

/// Declares float ops that share their operands, from rows of `Op = "name" [extra traits]`.
macro_rules! float_ops {
    (operands = $operands:tt, format = $format:tt, $($(#[$doc:meta])* $op:ident = $name:tt $([$extra:ident])?,)*) => {
        $(float_ops!(@one $operands $format $(#[$doc])* $op $name $($extra)?);)*
    };
    (@one [$($operand:ident),*] $format:tt $(#[$doc:meta])* $op:ident $name:tt $($extra:ident)?) => {
        $(#[$doc])*
        #[op(name = $name, format = $format, traits($($extra,)? Pure, Elementwise, SameOperandsAndResultType))]
        pub struct $op {
            $(#[operand] $operand: FloatLike,)*
            /// The liberties that an optimizer may take.
            #[attr(default)] fastmath: FastMath,
            #[result] result: FloatLike,
        }
    };
}
pub(crate) use float_ops;

float_ops! {
    operands = [input],
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    /// Flips the sign.
    NegF = "arith.negf",
}

float_ops! {
    operands = [lhs, rhs],
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    /// Addition.
    AddF = "arith.addf" [Commutative],
    /// Subtraction.
    SubF = "arith.subf",
    /// Multiplication.
    MulF = "arith.mulf" [Commutative],
    /// Division.
    DivF = "arith.divf",
    /// The remainder of a division rounded toward zero.
    RemF = "arith.remf",
    /// The greater operand, or NaN if either is.
    MaximumF = "arith.maximumf" [Commutative],
    /// The lesser operand, or NaN if either is.
    MinimumF = "arith.minimumf" [Commutative],
    /// The greater operand, ignoring one that is NaN.
    MaxNumF = "arith.maxnumf" [Commutative],
    /// The lesser operand, ignoring one that is NaN.
    MinNumF = "arith.minnumf" [Commutative],
}

binary_folds! {
    AddF => |op| with_identity(op, -0.0, |a, b| a + b),
    SubF => |op| with_identity(op, 0.0, |a, b| a - b),
    MulF => |op| with_identity(op, 1.0, |a, b| a * b),
    DivF => |op| with_identity(op, 1.0, |a, b| a / b),
    RemF => |op| op.evaluate(|a: &f64, b| Some(a % b)),
    MaximumF => |op| extremum(op, f64::NEG_INFINITY, |a, b| pick(a, b, Greater)),
    MinimumF => |op| extremum(op, f64::INFINITY, |a, b| pick(a, b, Less)),
    MaxNumF => |op| extremum(op, f64::NAN, |a, b| pick_number(a, b, Greater)),
    MinNumF => |op| extremum(op, f64::NAN, |a, b| pick_number(a, b, Less)),
}

/// Folds an op that leaves its left operand unchanged when the right one is `identity`.
fn with_identity(op: &Binary, identity: f64, compute: fn(f64, f64) -> f64) -> Option<OpFoldResult> {
    let is_identity =
        |rhs: f64| rhs.total_cmp(&identity).is_eq() || (rhs.is_nan() && identity.is_nan());
    op.lhs_if(uniform(op.constants[1]).is_some_and(is_identity))
        .or_else(|| op.evaluate(|&lhs, &rhs| Some(compute(lhs, rhs))))
}

fn extremum(op: &Binary, identity: f64, compute: fn(f64, f64) -> f64) -> Option<OpFoldResult> {
    op.lhs_if(op.lhs == op.rhs).or_else(|| with_identity(op, identity, compute))
}

fn pick(lhs: f64, rhs: f64, end: Ordering) -> f64 {
    if lhs.is_nan() || rhs.is_nan() { f64::NAN } else { pick_number(lhs, rhs, end) }
}

fn pick_number(lhs: f64, rhs: f64, end: Ordering) -> f64 {
    if rhs.is_nan() || (!lhs.is_nan() && lhs.total_cmp(&rhs) == end) { lhs } else { rhs }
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

/// Drops the negations from `-x * -y` and `-x / -y`.
fn cancel_negations(rw: &mut Rewriter, op: Op) -> bool {
    let [lhs, rhs] = [0, 1].map(|index| input_of::<NegF>(rw, op.operand(rw, index)));
    lhs.zip(rhs).map(|(lhs, rhs)| rw.set_operands(op, &[lhs, rhs])).is_some()
}

impl Canonicalize for MulF {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let ignores_special_values = self.fastmath(rw).contains(FastMath::NNAN | FastMath::NSZ);
        let rhs = self.rhs(rw);
        if ignores_special_values && uniform(rhs.constant(rw)) == Some(0.0) {
            rw.replace_op(**self, &[rhs]);
            return true;
        }
        cancel_negations(rw, **self)
    }
}

impl Canonicalize for DivF {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        cancel_negations(rw, **self)
    }
}
