//! Folds of the binary integer ops.
//!
//! A commutative op has had its constant moved to the right, so the rules look for it there.

use std::cmp::Ordering::{self, Greater, Less};

use transform_ir::prelude::*;

use super::OverflowFlags;
use super::evaluate::{Binary, Folded, is_int, operands_of, uniform};
use super::int::Sign::{Signed, Unsigned};
use super::int::{Int, Rounding, Sign};
use super::integer::*;

/// If `value` is the commutative op `T` of `known` and something else, that something.
fn other_operand<T: OpView>(ir: &Ir, value: Value, known: Value) -> Folded {
    let (lhs, rhs) = operands_of::<T>(ir, value)?;
    let other = if rhs == known { Some(lhs) } else { (lhs == known).then_some(rhs) };
    other.map(OpFoldResult::Value)
}

/// The `x` in `xor(x, all ones)`.
pub(super) fn complemented(ir: &Ir, value: Value) -> Option<Value> {
    let (input, mask) = operands_of::<XOrI>(ir, value)?;
    is_int(mask.constant(ir), Int::is_all_ones).then_some(input)
}

fn has_complementary_operands(op: &Binary) -> bool {
    op.both_orders().into_iter().any(|(one, other)| complemented(op.ir, one) == Some(other))
}

/// `x + 0` is `x`, and `(a - b) + b` is `a`.
pub(super) fn add(op: &Binary) -> Folded {
    let undone_subtraction = |(difference, addend)| {
        let (minuend, subtrahend) = operands_of::<SubI>(op.ir, difference)?;
        (subtrahend == addend).then_some(OpFoldResult::Value(minuend))
    };
    op.lhs_if(op.rhs_is(Int::is_zero))
        .or_else(|| op.both_orders().into_iter().find_map(undone_subtraction))
        .or_else(|| op.evaluate_wrapping(i64::wrapping_add, |a, b| a + b))
}

/// `x - x` is 0, `x - 0` is `x`, `(a + b) - b` is `a`, and `a - (a - b)` is `b`.
pub(super) fn subtract(op: &Binary) -> Folded {
    op.int_if(op.lhs == op.rhs, 0)
        .or_else(|| op.lhs_if(op.rhs_is(Int::is_zero)))
        .or_else(|| other_operand::<AddI>(op.ir, op.lhs, op.rhs))
        .or_else(|| {
            let (minuend, subtrahend) = operands_of::<SubI>(op.ir, op.rhs)?;
            (minuend == op.lhs).then_some(OpFoldResult::Value(subtrahend))
        })
        .or_else(|| op.evaluate_wrapping(i64::wrapping_sub, |a, b| a - b))
}

pub(super) fn multiply(op: &Binary) -> Folded {
    op.rhs_if(op.rhs_is(Int::is_zero))
        .or_else(|| op.lhs_if(op.rhs_is(Int::is_one)))
        .or_else(|| op.evaluate_wrapping(i64::wrapping_mul, |a, b| a * b))
}

pub(super) fn divide_signed(op: &Binary) -> Folded {
    divide(op, Signed, Rounding::TowardZero)
}

pub(super) fn divide_unsigned(op: &Binary) -> Folded {
    divide(op, Unsigned, Rounding::TowardZero)
}

pub(super) fn divide_signed_up(op: &Binary) -> Folded {
    divide(op, Signed, Rounding::Up)
}

pub(super) fn divide_unsigned_up(op: &Binary) -> Folded {
    divide(op, Unsigned, Rounding::Up)
}

pub(super) fn divide_signed_down(op: &Binary) -> Folded {
    divide(op, Signed, Rounding::Down)
}

/// `x / 1` is `x`, and so is `(x * y) / y` if the product cannot wrap.
fn divide(op: &Binary, sign: Sign, rounding: Rounding) -> Folded {
    op.lhs_if(op.rhs_is(Int::is_one))
        .or_else(|| {
            let flags = op.lhs.defined_by::<MulI>(op.ir)?.overflow_flags(op.ir);
            let is_exact = flags.contains(OverflowFlags::forbidding(sign));
            other_operand::<MulI>(op.ir, op.lhs, op.rhs).filter(|_| is_exact)
        })
        .or_else(|| op.evaluate(|a: &Int, b| a.divide(b, sign, rounding)))
}

pub(super) fn remainder_signed(op: &Binary) -> Folded {
    remainder(op, Signed)
}

pub(super) fn remainder_unsigned(op: &Binary) -> Folded {
    remainder(op, Unsigned)
}

fn remainder(op: &Binary, sign: Sign) -> Folded {
    op.int_if(op.rhs_is(Int::is_one), 0).or_else(|| op.evaluate(|a: &Int, b| a.remainder(b, sign)))
}

/// `x ∘ x` and `x ∘ (x ∘ y)`, for an op `T` that changes nothing when applied again.
fn repeated<T: OpView>(op: &Binary) -> Folded {
    let (whole, _) = op
        .both_orders()
        .into_iter()
        .find(|&(whole, part)| whole == part || other_operand::<T>(op.ir, whole, part).is_some())?;
    Some(OpFoldResult::Value(whole))
}

pub(super) fn and(op: &Binary) -> Folded {
    op.rhs_if(op.rhs_is(Int::is_zero))
        .or_else(|| op.lhs_if(op.rhs_is(Int::is_all_ones)))
        .or_else(|| op.int_if(has_complementary_operands(op), 0))
        .or_else(|| repeated::<AndI>(op))
        .or_else(|| op.evaluate_wrapping(|a, b| a & b, |a, b| a & b))
}

pub(super) fn or(op: &Binary) -> Folded {
    op.lhs_if(op.rhs_is(Int::is_zero) || op.lhs == op.rhs)
        .or_else(|| op.rhs_if(op.rhs_is(Int::is_all_ones)))
        .or_else(|| op.int_if(has_complementary_operands(op), -1))
        .or_else(|| op.evaluate_wrapping(|a, b| a | b, |a, b| a | b))
}

/// `x ^ 0` is `x`, `x ^ x` is 0, and `(a ^ b) ^ b` is `a`.
pub(super) fn exclusive_or(op: &Binary) -> Folded {
    let cancelled = |(whole, part)| other_operand::<XOrI>(op.ir, whole, part);
    op.lhs_if(op.rhs_is(Int::is_zero))
        .or_else(|| op.int_if(op.lhs == op.rhs, 0))
        .or_else(|| op.both_orders().into_iter().find_map(cancelled))
        .or_else(|| op.evaluate_wrapping(|a, b| a ^ b, |a, b| a ^ b))
}

pub(super) fn shift_left(op: &Binary) -> Folded {
    shift(op, Int::shift_left)
}

pub(super) fn shift_right_signed(op: &Binary) -> Folded {
    shift(op, |value, amount| value.shift_right(amount, Signed))
}

pub(super) fn shift_right_unsigned(op: &Binary) -> Folded {
    shift(op, |value, amount| value.shift_right(amount, Unsigned))
}

fn shift(op: &Binary, compute: fn(&Int, &Int) -> Option<Int>) -> Folded {
    op.lhs_if(op.rhs_is(Int::is_zero)).or_else(|| op.evaluate(compute))
}

pub(super) fn max_signed(op: &Binary) -> Folded {
    extremum(op, Greater, Signed)
}

pub(super) fn max_unsigned(op: &Binary) -> Folded {
    extremum(op, Greater, Unsigned)
}

pub(super) fn min_signed(op: &Binary) -> Folded {
    extremum(op, Less, Signed)
}

pub(super) fn min_unsigned(op: &Binary) -> Folded {
    extremum(op, Less, Unsigned)
}

/// The last integer toward `end` always wins, and the first never does.
fn extremum(op: &Binary, end: Ordering, sign: Sign) -> Folded {
    let bound = uniform::<Int>(op.constants[1]);
    let is_extreme = |end| bound.as_ref().is_some_and(|bound| bound.is_extreme(end, sign));
    op.rhs_if(op.lhs == op.rhs || is_extreme(end))
        .or_else(|| op.lhs_if(is_extreme(end.reverse())))
        .or_else(|| op.evaluate(|a: &Int, b| Some(a.pick(b, end, sign))))
}
