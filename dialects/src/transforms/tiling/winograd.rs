//! Tiling of the three Winograd transforms.
//!
//! Their loops run over the dimensions of the filter, or of the tensor of tiles. The two that lie
//! within one small matrix cannot be cut: each element of the result needs all of it.

use transform_ir::prelude::*;

use super::index::{self, d};
use super::{Tile, Tileable, TiledOp};
use crate::analysis::bounds;
use crate::linalg::{
    IteratorType, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform,
    WinogradSize,
};
use crate::tensor::{self, shape_of};

/// Checks that `tile` has all of the two dimensions of `shaped` from `first` on. Returns the tile
/// with their sizes as constants, which the ops' types need, and those sizes.
fn whole_matrix(
    ir: &Ir,
    tile: &Tile,
    shaped: Value,
    first: usize,
) -> Result<(Tile, [i64; 2]), Refusal> {
    let sizes = [first, first + 1].map(|dim| shape_of(ir, shaped)[dim]);
    let is_whole = |side: usize| bounds::are_equal(ir, tile.sizes[first + side], sizes[side]);
    require!(
        !sizes.contains(&DYNAMIC) && is_whole(0) && is_whole(1),
        "cannot tile within the matrix that a Winograd transform multiplies"
    );
    let mut tile = tile.clone();
    tile.sizes[first..first + 2].copy_from_slice(&sizes.map(OpFoldResult::index));
    Ok((tile, sizes))
}

/// The part of an image that goes with `tile` of a tensor of tiles, each of which overlaps the next
/// by `overlap` on a side that is transformed.
fn part_of_image(
    rw: &mut Rewriter,
    tile: &Tile,
    matrix: [i64; 2],
    size: WinogradSize,
    overlap: i64,
) -> Tile {
    const FROM_TILES: [usize; 4] = [4, 2, 3, 5];
    let mut offsets = FROM_TILES.map(|dim| tile.offsets[dim]);
    let mut sizes = FROM_TILES.map(|dim| tile.sizes[dim]);
    let transformed = [1, 2].into_iter().filter(|&dim| matrix[dim - 1] != 1);
    for dim in transformed.clone() {
        offsets[dim] = index::apply(rw, d(0) * size.output_size(), &[offsets[dim]], &[]);
    }
    for dim in transformed {
        let count = sizes[dim];
        sizes[dim] = index::apply(rw, d(0) * size.output_size() + overlap, &[count], &[]);
        // A thread with no tiles may start beyond the end of the image.
        if overlap > 0 && !bounds::is_positive(rw, count) {
            let most = index::apply(rw, d(0) * matrix[dim - 1], &[count], &[]);
            sizes[dim] = index::min(rw, sizes[dim], most);
        }
    }
    Tile { offsets: offsets.to_vec(), sizes: sizes.to_vec() }
}

/// A copy of `op` on another `input`, and the part `written` of `destination`.
fn on_parts(rw: &mut Rewriter, op: Op, input: Value, written: Tile, destination: Value) -> TiledOp {
    let output = written.extract_from(rw, destination);
    let op = rw.create_like(op, &[input, output], &[output.ty(rw)]);
    TiledOp { op, parts: vec![(op.result(rw, 0), written)] }
}

#[attach]
impl Tileable for WinogradFilterTransform {
    fn loop_kinds(&self, _: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; 4]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        tensor::sizes(rw, self.input(rw))
    }

    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal> {
        let (tile, _) = whole_matrix(rw, tile, self.input(rw), 1)?;
        let matrix = [0, 1].map(|dim| tensor::dim(rw, destinations[0], dim));
        let mut written = Tile::whole(matrix.to_vec());
        written.offsets.extend([tile.offsets[3], tile.offsets[0]]);
        written.sizes.extend([tile.sizes[3], tile.sizes[0]]);
        let input = tile.extract_from(rw, self.input(rw));
        Ok(on_parts(rw, **self, input, written, destinations[0]))
    }

    fn reads_destination(&self, _: &Ir, _: usize) -> bool {
        false
    }
}

#[attach]
impl Tileable for WinogradInputTransform {
    fn loop_kinds(&self, _: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; 6]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        tensor::sizes(rw, self.output(rw))
    }

    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal> {
        let (tile, matrix) = whole_matrix(rw, tile, self.output(rw), 0)?;
        // The op's verifier takes a dynamic side of the image to be a transformed one.
        let is_static =
            |side: usize| matrix[side] != 1 || tile.sizes[2 + side].constant_int(rw).is_some();
        require!(
            is_static(0) && is_static(1),
            "a side that is not transformed needs tiles of one size"
        );
        let size = self.fmr(rw);
        let read = part_of_image(rw, &tile, matrix, size, size.filter_size() - 1);
        let input = read.extract_from(rw, self.input(rw));
        Ok(on_parts(rw, **self, input, tile, destinations[0]))
    }

    fn reads_destination(&self, _: &Ir, _: usize) -> bool {
        false
    }
}

#[attach]
impl Tileable for WinogradOutputTransform {
    fn loop_kinds(&self, _: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; 6]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        tensor::sizes(rw, self.input(rw))
    }

    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal> {
        let (tile, matrix) = whole_matrix(rw, tile, self.input(rw), 0)?;
        let input = tile.extract_from(rw, self.input(rw));
        let written = part_of_image(rw, &tile, matrix, self.fmr(rw), 0);
        Ok(on_parts(rw, **self, input, written, destinations[0]))
    }
}
