//! Simplifying a map with what is known of the `affine.for` counters among its operands.
//!
//! ```text
//! for i in 0..4 { i floordiv 8, i mod 8 }      becomes      0, i
//! ```

use transform_ir::prelude::*;

use super::{For, ValueMap};

/// Removes the divisions and remainders that the ranges of their dividends decide. These follow
/// from the constant bounds of `affine.for` counters, and from inner remainders.
pub(super) fn simplify_with_loop_bounds(map: &ValueMap, ir: &Ir) -> ValueMap {
    let range = |value: &Value| {
        let ValueOwner::Argument(block, 0) = value.owner(ir) else { return None };
        let owner = block.parent_op(ir)?.cast::<For>(ir)?;
        let (&[lower], &[upper]) =
            (owner.lower_bound_map(ir).results(), owner.upper_bound_map(ir).results())
        else {
            return None;
        };
        Some((lower.as_constant()?, upper.as_constant()?.checked_sub(1)?, owner.step(ir)))
    };
    if map.map.results().iter().all(|&result| !has_division(result)) {
        return map.clone();
    }
    let ranges: Vec<_> = map.operands[..map.map.num_dims()].iter().map(range).collect();
    let results: Vec<_> =
        map.map.results().iter().map(|&result| simplify_in_ranges(result, &ranges)).collect();
    map.with_results(&results).canonicalize(ir)
}

fn has_division(expr: AffineExpr) -> bool {
    match expr.as_binary() {
        Some((AffineOperator::Add | AffineOperator::Mul, lhs, rhs)) => {
            has_division(lhs) || has_division(rhs)
        }
        other => other.is_some(),
    }
}

/// The first value, the greatest possible value and the step of some dimensions.
type Ranges = [Option<(i64, i64, i64)>];

/// The least and the greatest value that `expr` may have, if both are known.
fn interval(expr: AffineExpr, ranges: &Ranges) -> Option<(i64, i64)> {
    if let Some(dim) = expr.as_dim() {
        let (first, limit, step) = ranges[dim]?;
        let span = limit.checked_sub(first).filter(|&span| span >= 0)?;
        return Some((first, limit - span % step));
    }
    let Some((op, lhs, rhs)) = expr.as_binary() else {
        return expr.as_constant().map(|it| (it, it));
    };
    match (op, rhs.as_constant()) {
        (AffineOperator::Add, _) => {
            let (left, right) = (interval(lhs, ranges)?, interval(rhs, ranges)?);
            Some((left.0.checked_add(right.0)?, left.1.checked_add(right.1)?))
        }
        (AffineOperator::Mod, Some(divisor @ 1..)) => Some((0, divisor - 1)),
        // These are monotonic in their left side.
        (AffineOperator::Mul, Some(constant)) | (_, Some(constant @ 1..)) => {
            let (least, greatest) = interval(lhs, ranges)?;
            let (a, b) = (op.evaluate(least, constant)?, op.evaluate(greatest, constant)?);
            Some((a.min(b), a.max(b)))
        }
        _ => None,
    }
}

fn simplify_in_ranges(expr: AffineExpr, ranges: &Ranges) -> AffineExpr {
    let Some((op, lhs, rhs)) = expr.as_binary() else { return expr };
    let (lhs, rhs) = (simplify_in_ranges(lhs, ranges), simplify_in_ranges(rhs, ranges));
    let simplified = AffineExpr::binary(op, lhs, rhs);
    let Some(divisor @ 1..) = rhs.as_constant() else { return simplified };
    match op {
        AffineOperator::FloorDiv | AffineOperator::CeilDiv => match interval(simplified, ranges) {
            Some((least, greatest)) if least == greatest => AffineExpr::constant(least),
            _ => simplified,
        },
        AffineOperator::Mod => {
            match (interval(lhs, ranges), lhs.as_dim().and_then(|dim| ranges[dim])) {
                (Some((0.., greatest)), _) if greatest < divisor => lhs,
                (_, Some((first, _, step))) if step % divisor == 0 => {
                    AffineExpr::constant(first.rem_euclid(divisor))
                }
                _ => simplified,
            }
        }
        _ => simplified,
    }
}
