//! Dropping the terms of a minimum or maximum that can never be the answer.
//!
//! ```text
//! min(16, 32 * %n - 16 * %i), where %i < 2 * %n      becomes      16
//! ```
//!
//! ```
//! use transform_dialects::{affine, extrema};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%lane: index) -> index {
//!   %size = affine.min affine_map<()[i] -> (4, 128 - 4 * i)>()[%lane]
//!   return %size : index
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let size = module.walk(rw).find(|op| op.is::<affine::Min>(rw)).unwrap();
//! let lane = size.operand(rw, 0);
//!
//! assert!(extrema::simplify(rw, size, &[]).is_err());
//! extrema::simplify(rw, size, &[(lane, 0..32)])?;
//! assert!(size.is_erased(rw));
//! # Ok::<(), Diagnostic>(())
//! ```

use std::ops::Range;

use transform_ir::prelude::*;

use crate::affine::{self, ValueMap};
use crate::analysis::bounds::{Bounds, Linear};
use crate::arith;
use crate::interfaces::Formula;

/// Each pair of terms takes a proof, so an op with more than this many is left alone.
const MAX_TERMS: usize = 64;

/// A prover that takes each value to be in its range, of the values that it comes to know of.
fn assuming<'ir>(ir: &'ir Ir, ranges: &[(Value, Range<i64>)], map: &ValueMap) -> Bounds<'ir> {
    let mut bounds = Bounds::new(ir);
    bounds.results(&Formula::from(map.clone()));
    for (value, range) in ranges {
        if bounds.has_met(*value) {
            let value = bounds.of(*value);
            bounds.assume_at_most(&Linear::constant(range.start), &value);
            bounds.assume_at_most(&value, &Linear::constant(i128::from(range.end) - 1));
        }
    }
    bounds
}

/// Simplifies an `affine.min` or `affine.max`, given what the program says about its operands and that
/// each value in `ranges` lies in its range. If one term is left, the op is replaced by that.
///
/// # Errors
/// If each term may be the answer.
pub fn simplify(rw: &mut Rewriter, op: Op, ranges: &[(Value, Range<i64>)]) -> Result<(), Refusal> {
    let (map, is_min) = match (op.cast::<affine::Min>(rw), op.cast::<affine::Max>(rw)) {
        (Some(min), _) => (min.value_map(rw), true),
        (_, Some(max)) => (max.value_map(rw), false),
        _ => return Err("the op is no minimum or maximum".into()),
    };
    require!(map.map.num_results() <= MAX_TERMS, "the op has more than {MAX_TERMS} terms");
    let mut bounds = assuming(rw, ranges, &map);
    let terms = bounds.results(&map.clone().into()).ok_or("the numbers are too large")?;
    let beats = |one: usize, other: usize| {
        let [low, high] = if is_min { [one, other] } else { [other, one] };
        bounds.proves_at_most(&terms[low], &terms[high])
    };
    let mut kept: Vec<usize> = Vec::new();
    for term in 0..terms.len() {
        if !kept.iter().any(|&earlier| beats(earlier, term)) {
            kept.retain(|&earlier| !beats(term, earlier));
            kept.push(term);
        }
    }
    require!(kept.len() < terms.len() || kept.len() == 1, "each term may be the answer");

    let results: Vec<AffineExpr> = kept.iter().map(|&term| map.map.results()[term]).collect();
    let simpler = map.with_results(&results).canonicalize(rw);
    let operands: Vec<OpFoldResult> = simpler.operands.iter().map(|&it| it.into()).collect();
    rw.position_before(op);
    let replacement = match (kept.len(), is_min) {
        (1, _) => affine::apply_folded(rw, simpler.map, &operands),
        (_, true) => affine::min_folded(rw, simpler.map, &operands),
        (_, false) => affine::max_folded(rw, simpler.map, &operands),
    };
    let replacement = arith::index_value(rw, replacement);
    rw.replace_op(op, &[replacement]);
    Ok(())
}

/// Replaces each `a ceildiv b` in `apply` with 1 where `a` is known to be from 1 to `b`, as the size of
/// a partial tile is.
///
/// # Errors
/// If there is no such quotient.
pub fn simplify_tile_counts(rw: &mut Rewriter, apply: affine::Apply) -> Result<(), Refusal> {
    let map = apply.value_map(rw).simplify(rw);
    let mut bounds = Bounds::new(rw);
    let mut count_one = |expr: AffineExpr| {
        let (AffineOperator::CeilDiv, size, tile) = expr.as_binary()? else { return None };
        let sides = bounds.results(&map.with_results(&[size, tile]).into())?;
        let is_one_tile = bounds.proves_at_most(&Linear::constant(1), &sides[0])
            && bounds.proves_at_most(&sides[0], &sides[1]);
        is_one_tile.then(|| AffineExpr::constant(1))
    };
    let simpler = map.with_results(&[map.map.results()[0].replace_with(&mut count_one)]);
    require!(simpler != map, "no quotient is known to be 1");
    let simpler = simpler.simplify(rw);
    apply.set_map(rw, simpler.map);
    apply.set_inputs(rw, &simpler.operands);
    Ok(())
}
