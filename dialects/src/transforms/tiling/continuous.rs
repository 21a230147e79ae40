//! Covering a loop exactly with tiles of falling sizes: the wanted size, and then powers of two.
//!
//! ```text
//! 25 iterations, tiles of 9      2 * 9 + 1 * 4 + 1 * 2 + 1 * 1
//! ```

use transform_ir::prelude::*;

use super::MAX_TILE_SIZE;
use super::index::s;
use super::interface::require_tileable;
use crate::affine::{self, ValueMap};
use crate::arith;

/// A run of tiles of one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chunk<T> {
    /// The size of each tile.
    pub tile_size: T,
    /// The number of iterations in all of them.
    pub length: T,
}

/// `target`, and then each smaller power of two.
fn falling_sizes(target: i64) -> Result<impl Iterator<Item = i64>, Refusal> {
    require!(
        (1..=MAX_TILE_SIZE).contains(&target),
        "expected a target size between 1 and {MAX_TILE_SIZE}, got {target}"
    );
    Ok(std::iter::successors(Some(target), |&size| (size > 1).then(|| 1 << (size - 1).ilog2())))
}

/// The chunks that cover `extent` iterations. Only the first may be empty.
///
/// ```
/// let chunks = transform_dialects::tiling::static_continuous_sizes(25, 9).unwrap();
/// let lengths: Vec<i64> = chunks.iter().map(|chunk| chunk.length).collect();
/// assert_eq!(lengths, [18, 4, 2, 1]);
/// ```
///
/// # Errors
/// If `target` is no tile size.
pub fn static_continuous_sizes(extent: i64, target: i64) -> Result<Vec<Chunk<i64>>, Refusal> {
    let mut chunks = Vec::new();
    let mut rest = extent;
    for tile_size in falling_sizes(target)? {
        let length = rest - rest % tile_size;
        if length > 0 || chunks.is_empty() {
            chunks.push(Chunk { tile_size, length });
        }
        rest -= length;
    }
    Ok(chunks)
}

/// Computes, before `op`, the chunks that cover its loop `dim`. Each number is the result of a new op.
///
/// # Errors
/// If the op is not tileable or lacks that loop, or `target` is no tile size.
pub fn continuous_sizes(
    rw: &mut Rewriter,
    op: Op,
    dim: usize,
    target: i64,
) -> Result<Vec<Chunk<Value>>, Refusal> {
    let tileable = require_tileable(rw, op)?;
    require!(dim < tileable.loop_kinds(rw).len(), "dimension {dim} does not exist in target op");
    let sizes = falling_sizes(target)?;
    rw.position_before(op);
    let extent = tileable.loop_extents(rw)[dim];
    let known = extent.constant_int(rw);
    let mut chunks = Vec::new();
    let mut rest = s(0);
    for size in sizes {
        let length = rest.floor_div(size) * size;
        rest = rest.modulo(size);
        if !chunks.is_empty() && known.is_some_and(|it| length.evaluate(&[], &[it]) == Some(0)) {
            continue;
        }
        let tile_size = arith::constant_index(rw, size);
        let map = ValueMap::from_mixed(AffineMap::new(0, 1, &[length]), &[extent]).simplify(rw);
        chunks.push(Chunk { tile_size, length: affine::Apply::build(rw, &map).output(rw) });
    }
    Ok(chunks)
}
