//! Folds of the binary float ops.

use std::cmp::Ordering::{self, Greater, Less};

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};
use transform_ir::Scalar;
use transform_ir::prelude::*;

use super::evaluate::{Binary, Folded, uniform};

pub(super) fn add(op: &Binary) -> Folded {
    with_identity(op, -0.0, |a, b| a + b).or_else(|| evaluate_wide(op, Arithmetic::Add))
}

pub(super) fn subtract(op: &Binary) -> Folded {
    with_identity(op, 0.0, |a, b| a - b).or_else(|| evaluate_wide(op, Arithmetic::Subtract))
}

pub(super) fn multiply(op: &Binary) -> Folded {
    with_identity(op, 1.0, |a, b| a * b).or_else(|| evaluate_wide(op, Arithmetic::Multiply))
}

pub(super) fn divide(op: &Binary) -> Folded {
    with_identity(op, 1.0, |a, b| a / b).or_else(|| evaluate_wide(op, Arithmetic::Divide))
}

pub(super) fn remainder(op: &Binary) -> Folded {
    op.evaluate(|a: &f64, b| Some(a % b))
}

pub(super) fn maximum(op: &Binary) -> Folded {
    extremum(op, f64::NEG_INFINITY, |a, b| pick(a, b, Greater))
}

pub(super) fn minimum(op: &Binary) -> Folded {
    extremum(op, f64::INFINITY, |a, b| pick(a, b, Less))
}

pub(super) fn max_number(op: &Binary) -> Folded {
    extremum(op, f64::NAN, |a, b| pick_number(a, b, Greater))
}

pub(super) fn min_number(op: &Binary) -> Folded {
    extremum(op, f64::NAN, |a, b| pick_number(a, b, Less))
}

/// Folds an op that leaves its left operand unchanged when the right one is `identity`.
fn with_identity(op: &Binary, identity: f64, compute: fn(f64, f64) -> f64) -> Folded {
    let is_identity =
        |rhs: f64| rhs.total_cmp(&identity).is_eq() || (rhs.is_nan() && identity.is_nan());
    op.lhs_if(uniform(op.constants[1]).is_some_and(is_identity))
        .or_else(|| op.evaluate(|&lhs, &rhs| Some(compute(lhs, rhs))))
}

fn extremum(op: &Binary, identity: f64, compute: fn(f64, f64) -> f64) -> Folded {
    op.lhs_if(op.lhs == op.rhs).or_else(|| with_identity(op, identity, compute))
}

fn pick(lhs: f64, rhs: f64, end: Ordering) -> f64 {
    if lhs.is_nan() || rhs.is_nan() { f64::NAN } else { pick_number(lhs, rhs, end) }
}

fn pick_number(lhs: f64, rhs: f64, end: Ordering) -> f64 {
    if rhs.is_nan() || (!lhs.is_nan() && lhs.total_cmp(&rhs) == end) { lhs } else { rhs }
}

#[derive(Clone, Copy)]
enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Arithmetic {
    /// The bits of the result. A NaN is left to run time, which picks its sign and payload.
    fn apply<F: Float>(self, lhs: u128, rhs: u128) -> Option<u128> {
        let (lhs, rhs) = (F::from_bits(lhs), F::from_bits(rhs));
        let result = match self {
            Self::Add => lhs + rhs,
            Self::Subtract => lhs - rhs,
            Self::Multiply => lhs * rhs,
            Self::Divide => lhs / rhs,
        };
        (!result.value.is_nan()).then(|| result.value.to_bits())
    }
}

/// Evaluates in the two types that `f64` cannot hold.
fn evaluate_wide(op: &Binary, arithmetic: Arithmetic) -> Folded {
    let element = op.result_type.element_type();
    let apply = match element.float_kind()? {
        FloatKind::F80 => Arithmetic::apply::<X87DoubleExtended>,
        FloatKind::F128 => Arithmetic::apply::<Quad>,
        _ => return None,
    };
    op.evaluate(|lhs: &Scalar, rhs| {
        let (&Scalar::Float(kind, lhs), &Scalar::Float(_, rhs)) = (lhs, rhs) else { return None };
        Some(Scalar::Float(kind, apply(arithmetic, lhs, rhs)?))
    })
}
