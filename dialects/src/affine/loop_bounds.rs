//! Simplifying a map with what is known of the `affine.for` counters among its operands.
//!
//! ```text
//! for i in 0..4 { i floordiv 8, i mod 8 }      becomes      0, i
//! ```

use transform_ir::prelude::*;

use super::{For, ValueMap};

/// Removes the divisions and remainders that the constant bounds of `affine.for` counters decide.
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
    let ranges: Vec<_> = map.operands[..map.map.num_dims()].iter().map(range).collect();
    if ranges.iter().all(Option::is_none) {
        return map.clone();
    }
    let results: Vec<_> =
        map.map.results().iter().map(|&result| simplify_in_ranges(result, &ranges)).collect();
    map.with_results(&results).canonicalize(ir)
}

/// `ranges` has the first value, the greatest possible value and the step of some dimensions.
fn simplify_in_ranges(expr: AffineExpr, ranges: &[Option<(i64, i64, i64)>]) -> AffineExpr {
    let Some((op, lhs, rhs)) = expr.as_binary() else { return expr };
    let (lhs, rhs) = (simplify_in_ranges(lhs, ranges), simplify_in_ranges(rhs, ranges));
    if let (Some((first, last, step)), Some(divisor @ 1..)) =
        (lhs.as_dim().and_then(|dim| ranges[dim]), rhs.as_constant())
    {
        let quotient = Some(first.div_euclid(divisor))
            .filter(|&quotient| quotient == last.div_euclid(divisor));
        match (op, quotient) {
            (AffineOperator::FloorDiv, Some(quotient)) => return AffineExpr::constant(quotient),
            (AffineOperator::Mod, Some(0)) => return lhs,
            (AffineOperator::Mod, _) if step % divisor == 0 => {
                return AffineExpr::constant(first.rem_euclid(divisor));
            }
            _ => {}
        }
    }
    AffineExpr::binary(op, lhs, rhs)
}
