//! Cutting an op in two, choosing where to, and lowering it to scalar loops.
//!
//! ```text
//! exp(a[0..n])      becomes      exp(a[0..p]); exp(a[p..n])      where p is kept within 0..=n
//! ```

use transform_ir::prelude::*;

use super::index::{self, d, s};
use super::interface::{destinations, insert_parts, require_sliceable, require_tileable};
use super::tile::check_size;
use super::{MAX_TILE_SIZE, Tile, order};
use crate::affine::{self, ValueMap};
use crate::{arith, scf};

fn extent_along(extents: &[OpFoldResult], dim: usize) -> Result<OpFoldResult, Refusal> {
    extents.get(dim).copied().ok_or_else(|| refusal!("dimension {dim} does not exist in target op"))
}

/// Replaces `op` with one op for the iterations before `point` along `dim`, and one for the rest.
///
/// If no iterations are known to remain, `op` stays and there is no second part.
///
/// # Errors
/// If the op is not tileable at that point, or has no such dimension.
pub fn split(
    rw: &mut Rewriter,
    op: Op,
    dim: usize,
    point: OpFoldResult,
) -> Result<(Op, Option<Op>), Refusal> {
    let tileable = require_sliceable(rw, op)?;
    check_size(rw, op, point)?;
    crate::transforms::check_growth(rw, op, 2)?;
    rw.try_or_rollback(|rw| {
        rw.position_before(op);
        let mut tile = Tile::whole(tileable.loop_extents(rw));
        let extent = extent_along(&tile.sizes, dim)?;
        let ordered = order::ordered_loops(rw, &*tileable, &tile.sizes);
        let point = index::at_least(rw, point, 0);
        let point = affine::min_folded(rw, AffineMap::new(2, 0, &[d(0), d(1)]), &[point, extent]);
        let remaining = index::sub(rw, extent, point);
        if remaining.constant_int(rw) == Some(0) {
            return Ok((op, None));
        }
        // The cut becomes the outermost loop.
        ordered.check_nesting(
            [dim].into_iter().chain(ordered.loops().filter(|&other| other != dim)),
        )?;
        let mut results = destinations(rw, op)?;
        let mut part = |offset, size| {
            (tile.offsets[dim], tile.sizes[dim]) = (offset, size);
            let tiled = tileable.tile(rw, &tile, &results)?;
            results = insert_parts(rw, &tiled, &results);
            Ok::<_, Refusal>(tiled.op)
        };
        let parts = (part(OpFoldResult::index(0), point)?, Some(part(point, remaining)?));
        rw.set_insertion_point(InsertPoint::After(op));
        rw.replace_op(op, &results);
        Ok(parts)
    })
}

/// Two tile sizes that together cover a loop with no partial tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MultiSizes<T> {
    /// The size of the tiles before the split point.
    pub low: T,
    /// The size of the tiles after it: `low` plus the divisor.
    pub high: T,
    /// The number of iterations that the smaller tiles cover.
    pub split_point: T,
}

/// The target size in units of the divisor.
fn target_units(target: i64, divisor: i64) -> Result<i64, Refusal> {
    if ![target, divisor].iter().all(|size| (1..=MAX_TILE_SIZE).contains(size)) {
        return Err(refusal!("expected a target size and a divisor between 1 and {MAX_TILE_SIZE}"));
    }
    Ok((target + divisor - 1) / divisor)
}

/// Covers `extent` iterations with tiles that are multiples of `divisor` and close to `target`.
///
/// ```
/// use transform_dialects::tiling::{MultiSizes, static_multi_sizes};
///
/// // Two tiles of 2, then three of 3.
/// assert_eq!(static_multi_sizes(13, 3, 1), Ok(MultiSizes { low: 2, high: 3, split_point: 4 }));
/// ```
///
/// # Errors
/// If a number is not positive, or `divisor` does not divide `extent`.
pub fn static_multi_sizes(
    extent: i64,
    target: i64,
    divisor: i64,
) -> Result<MultiSizes<i64>, Refusal> {
    let target = target_units(target, divisor)?;
    if extent <= 0 || extent % divisor != 0 {
        return Err(refusal!(
            "failed to compute multi-size tiling sizes: {extent} is no positive multiple of {divisor}"
        ));
    }
    let units = extent / divisor;
    let tiles = (units - 1) / target + 1;
    let low = units / tiles * divisor;
    Ok(MultiSizes { low, high: low + divisor, split_point: low * (tiles - units % tiles) })
}

/// Computes, before `op`, what [`static_multi_sizes`] gives for its loop `dim`. Each number
/// is the result of a new op. Where the divisor turns out not to divide the loop, its last tile is partial.
///
/// # Errors
/// If a number is not positive, or the op is not tileable or has no such dimension.
pub fn multi_sizes(
    rw: &mut Rewriter,
    op: Op,
    dim: usize,
    target: i64,
    divisor: i64,
) -> Result<MultiSizes<Value>, Refusal> {
    let tileable = require_tileable(rw, op)?;
    let target = target_units(target, divisor)?;
    rw.try_or_rollback(|rw| {
        rw.position_before(op);
        let extent = extent_along(&tileable.loop_extents(rw), dim)?;
        let units = s(0).floor_div(divisor);
        let tiles = (units + (target - 1)).floor_div(target);
        let low = units.floor_div(tiles) * divisor;
        let num_high = units.modulo(tiles);
        if let Some(extent) = extent.constant_int(rw) {
            require!(
                extent > 0 && extent % divisor == 0,
                "failed to compute multi-size tiling sizes: {extent} is no positive multiple of {divisor}"
            );
        }
        // A loop shorter than the divisor gets the sizes of a longer one, so that nothing divides by zero.
        let extent = index::at_least(rw, extent, divisor);
        let compute = |rw: &mut Rewriter, expr| {
            let map = ValueMap::from_mixed(AffineMap::new(0, 1, &[expr]), &[extent]).simplify(rw);
            affine::Apply::build(rw, &map).output(rw)
        };
        let numbers = [low, low + divisor, low * (tiles - num_high)];
        let [low, high, split_point] = numbers.map(|expr| compute(rw, expr));
        Ok(MultiSizes { low, high, split_point })
    })
}

/// Replaces an op on buffers with a nest of `scf.for` loops, and returns them outermost first.
///
/// # Errors
/// If the op has results, or no scalar form.
pub fn lower_to_loops(rw: &mut Rewriter, op: Op) -> Result<Vec<Op>, Refusal> {
    let tileable = require_tileable(rw, op)?;
    if !op.results(rw).is_empty()
        || op.operands(rw).iter().any(|operand| operand.ty(rw).is_tensor())
    {
        return Err("only ops on buffers can be lowered to loops".into());
    }
    rw.try_or_rollback(|rw| {
        rw.position_before(op);
        let mut loops = Vec::new();
        let mut counters = Vec::new();
        for extent in tileable.loop_extents(rw) {
            let bounds = [OpFoldResult::index(0), extent, OpFoldResult::index(1)];
            let [lower, upper, step] = bounds.map(|bound| arith::index_value(rw, bound));
            let inner = scf::For::build(rw, lower, upper, step, &[]);
            rw.set_insertion_point(InsertPoint::Before(inner.terminator(rw)));
            counters.push(inner.induction_variable(rw));
            loops.push(*inner);
        }
        tileable.scalar_iteration(rw, &counters)?;
        rw.set_insertion_point(InsertPoint::After(op));
        rw.erase_op(op);
        Ok(loops)
    })
}
