//! Affine expressions as `arith` ops.
//!
//! `arith.divsi` rounds toward zero, so a negative dividend is mirrored first:
//!
//! ```text
//! a floordiv b      is      a < 0 ? -1 - (-1 - a) / b : a / b
//! ```

use transform_dialects::affine::{self, ValueMap};
use transform_dialects::arith::{self, CmpIPredicate, OverflowFlags, constant_index};
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

/// Lowers `affine.apply`, `affine.min` and `affine.max`.
#[pattern_set]
pub struct LowerArithmetic;

/// Checks that no result of `map` divides by a constant below one.
pub(super) fn check_divisors(map: AffineMap) -> Result<(), Refusal> {
    let mut is_defined = true;
    for result in map.results() {
        result.walk(&mut |expr| match expr.as_binary() {
            None | Some((AffineOperator::Add | AffineOperator::Mul, ..)) => {}
            Some((_, _, divisor)) => is_defined &= divisor.as_constant().is_none_or(|it| it > 0),
        });
    }
    require!(is_defined, "the map divides by a constant that is not positive");
    Ok(())
}

pub(super) fn multiply(rw: &mut Rewriter, lhs: Value, rhs: Value, flags: OverflowFlags) -> Value {
    let product = arith::MulI::create(rw, lhs, rhs);
    product.set_overflow_flags(rw, flags);
    product.result(rw)
}

pub(super) fn add(rw: &mut Rewriter, lhs: Value, rhs: Value, flags: OverflowFlags) -> Value {
    let sum = arith::AddI::create(rw, lhs, rhs);
    sum.set_overflow_flags(rw, flags);
    sum.result(rw)
}

/// The remainder that is never negative. `flags` go on the addition that corrects a negative one.
pub(super) fn modulo(rw: &mut Rewriter, lhs: Value, rhs: Value, flags: OverflowFlags) -> Value {
    let remainder = arith::RemSI::create(rw, lhs, rhs).result(rw);
    let zero = constant_index(rw, 0);
    let is_negative = arith::CmpI::create(rw, CmpIPredicate::Slt, remainder, zero).result(rw);
    let corrected = add(rw, remainder, rhs, flags);
    arith::Select::create(rw, is_negative, corrected, remainder).result(rw)
}

fn floor_div(rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
    let zero = constant_index(rw, 0);
    let minus_one = constant_index(rw, -1);
    let is_negative = arith::CmpI::create(rw, CmpIPredicate::Slt, lhs, zero).result(rw);
    let mirrored = arith::SubI::create(rw, minus_one, lhs).result(rw);
    let dividend = arith::Select::create(rw, is_negative, mirrored, lhs).result(rw);
    let quotient = arith::DivSI::create(rw, dividend, rhs).result(rw);
    let mirrored_back = arith::SubI::create(rw, minus_one, quotient).result(rw);
    arith::Select::create(rw, is_negative, mirrored_back, quotient).result(rw)
}

/// `a <= 0 ? -(-a / b) : (a - 1) / b + 1`. The division is unsigned, since the least `a` has no signed negation.
fn ceil_div(rw: &mut Rewriter, lhs: Value, rhs: Value) -> Value {
    let zero = constant_index(rw, 0);
    let one = constant_index(rw, 1);
    let is_not_positive = arith::CmpI::create(rw, CmpIPredicate::Sle, lhs, zero).result(rw);
    let negated = arith::SubI::create(rw, zero, lhs).result(rw);
    let decremented = arith::SubI::create(rw, lhs, one).result(rw);
    let dividend = arith::Select::create(rw, is_not_positive, negated, decremented).result(rw);
    let quotient = arith::DivUI::create(rw, dividend, rhs).result(rw);
    let negated_back = arith::SubI::create(rw, zero, quotient).result(rw);
    let incremented = arith::AddI::create(rw, quotient, one).result(rw);
    arith::Select::create(rw, is_not_positive, negated_back, incremented).result(rw)
}

/// Computes `expr` on the given dimensions and symbols.
pub fn expand_expr(
    rw: &mut Rewriter,
    expr: AffineExpr,
    dims: &[Value],
    symbols: &[Value],
) -> Value {
    let Some((operator, lhs, rhs)) = expr.as_binary() else {
        return match (expr.as_dim(), expr.as_symbol()) {
            (Some(position), _) => dims[position],
            (_, Some(position)) => symbols[position],
            _ => constant_index(rw, expr.as_constant().expect("a leaf is an input or a constant")),
        };
    };
    let [lhs, rhs] = with_stack(|| [lhs, rhs].map(|side| expand_expr(rw, side, dims, symbols)));
    match operator {
        AffineOperator::Add => add(rw, lhs, rhs, OverflowFlags::NONE),
        AffineOperator::Mul => multiply(rw, lhs, rhs, OverflowFlags::NSW),
        AffineOperator::Mod => modulo(rw, lhs, rhs, OverflowFlags::NONE),
        AffineOperator::FloorDiv => floor_div(rw, lhs, rhs),
        AffineOperator::CeilDiv => ceil_div(rw, lhs, rhs),
    }
}

/// Computes each result of `map`.
pub fn expand_map(rw: &mut Rewriter, map: &ValueMap) -> Vec<Value> {
    let (dims, symbols) = map.operands.split_at(map.map.num_dims());
    map.map.results().iter().map(|&result| expand_expr(rw, result, dims, symbols)).collect()
}

/// Computes the least result of `map`, which has at least one.
pub(super) fn expand_min(rw: &mut Rewriter, map: &ValueMap) -> Value {
    let results = expand_map(rw, map);
    results[1..]
        .iter()
        .fold(results[0], |least, &next| arith::MinSI::create(rw, least, next).result(rw))
}

/// Computes the greatest result of `map`, which has at least one.
pub(super) fn expand_max(rw: &mut Rewriter, map: &ValueMap) -> Value {
    let results = expand_map(rw, map);
    results[1..]
        .iter()
        .fold(results[0], |most, &next| arith::MaxSI::create(rw, most, next).result(rw))
}

fn replace_by(
    rw: &mut Rewriter,
    op: Op,
    map: ValueMap,
    expand: fn(&mut Rewriter, &ValueMap) -> Value,
) -> Matched {
    check_divisors(map.map)?;
    let value = expand(rw, &map);
    rw.replace_op(op, &[value]);
    Ok(())
}

/// An `affine.apply` is the arithmetic of its map.
#[pattern(set = LowerArithmetic)]
pub(crate) fn lower_apply(op: affine::Apply, rw: &mut Rewriter) -> Matched {
    replace_by(rw, *op, op.value_map(rw), |rw, map| expand_map(rw, map)[0])
}

/// An `affine.min` is a chain of `arith.minsi`.
#[pattern(set = LowerArithmetic)]
fn lower_min(op: affine::Min, rw: &mut Rewriter) -> Matched {
    replace_by(rw, *op, op.value_map(rw), expand_min)
}

/// An `affine.max` is a chain of `arith.maxsi`.
#[pattern(set = LowerArithmetic)]
fn lower_max(op: affine::Max, rw: &mut Rewriter) -> Matched {
    replace_by(rw, *op, op.value_map(rw), expand_max)
}
