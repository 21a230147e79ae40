//! Spelling a pack or unpack of a single tile, as tiling leaves them, with a transpose and slices.
//!
//! ```text
//! pack(x: 5x1) into d: 1x1x2x8      is      insert transpose(pad(x): 8x2): 2x8 into d
//! ```

use transform_ir::prelude::*;

use super::layout;
use crate::interfaces::reshape::permute;
use crate::interfaces::slice::{Slice, static_list};
use crate::linalg::{Pack, Packing, Transpose, Unpack};
use crate::padding::pad_high;
use crate::tensor::{self, ExtractSlice, InsertSlice, shape_of};
use crate::transforms::assemble;

/// Spells each pack and unpack that has one tile along each tiled dimension with simpler ops.
#[pattern_set]
pub struct DecomposePackUnpack;

fn require_one_tile(packing: &Packing, packed_shape: &[i64], rank: usize) -> Matched {
    let positions = layout::outer_positions(packing, rank);
    let is_one = |&dim: &i64| packed_shape[positions[dim as usize]] == 1;
    require!(packing.tiled_dims.iter().all(is_one), "there may be more than one tile");
    Ok(())
}

/// The tile sizes, with those that constants define as numbers.
fn tile_sizes(ir: &Ir, packing: &Packing) -> Vec<OpFoldResult> {
    packing
        .tile_sizes
        .iter()
        .map(|&it| it.constant_int(ir).map_or(it, OpFoldResult::index))
        .collect()
}

/// Transposes `input`, which has the given `sizes` though its type may not say so.
fn transpose(rw: &mut Rewriter, input: Value, sizes: &[OpFoldResult], order: &[i64]) -> Value {
    let input = tensor::cast_to(rw, input, input.ty(rw).with_shape(&static_list(sizes)));
    let init = assemble::empty(rw, &permute(sizes, order), input.ty(rw).element_type());
    Transpose::build(rw, input, init, order).result(rw, 0)
}

/// A pack of one tile pads its source, and moves the tiled dimensions to the end.
#[pattern(set = DecomposePackUnpack)]
fn pack_of_one_tile(pack: Pack, rw: &mut Rewriter) -> Matched {
    let mut source = pack.source(rw);
    let dest = pack.dest(rw);
    let packing = pack.packing(rw);
    let shape = shape_of(rw, source);
    require_one_tile(&packing, shape_of(rw, dest), shape.len())?;
    let outer = layout::outer_dims(&packing, shape.len());
    let untiled: Vec<i64> =
        outer.iter().copied().filter(|it| !packing.tiled_dims.contains(it)).collect();
    let mut order = untiled.clone();
    order.sort_unstable();
    let is_alike =
        |(&a, &b): (&i64, &i64)| a == b || shape[a as usize] == 1 && shape[b as usize] == 1;
    require!(
        order.iter().zip(&untiled).all(is_alike),
        "dimensions that are not tiled change places"
    );

    let tiles = tile_sizes(rw, &packing);
    let mut padded_sizes = vec![None; shape.len()];
    for (&dim, &tile) in packing.tiled_dims.iter().zip(&tiles) {
        padded_sizes[dim as usize] = Some(tile);
    }
    if let Some(element) = pack.padding_value(rw) {
        source = pad_high(rw, source, &padded_sizes, element).padded(rw);
    }
    let size = |(dim, tile): (usize, Option<OpFoldResult>)| {
        tile.unwrap_or_else(|| assemble::typed_size(rw, source, dim))
    };
    let sizes: Vec<OpFoldResult> = padded_sizes.into_iter().enumerate().map(size).collect();

    order.extend(packing.tiled_dims);
    let tile = transpose(rw, source, &sizes, &order);
    let outer_size = |dim: &i64| {
        if untiled.contains(dim) { sizes[*dim as usize] } else { OpFoldResult::index(1) }
    };
    let written = outer.iter().map(outer_size).chain(tiles).collect();
    let insert = InsertSlice::build(rw, tile, dest, &Slice::from_origin(written));
    rw.replace_op_with(*pack, *insert);
    Ok(())
}

/// An unpack of one tile moves the tiled dimensions back to their places, and drops the padding.
#[pattern(set = DecomposePackUnpack)]
fn unpack_of_one_tile(unpack: Unpack, rw: &mut Rewriter) -> Matched {
    let source = unpack.source(rw);
    let dest = unpack.dest(rw);
    let packing = unpack.packing(rw);
    let rank = shape_of(rw, dest).len();
    require_one_tile(&packing, shape_of(rw, source), rank)?;

    // The tile has no dimension for an outer one of size one. `kept` has the plain dimension of each.
    let mut read: Vec<_> = (0..rank).map(|at| assemble::typed_size(rw, source, at)).collect();
    let outer = layout::outer_dims(&packing, rank).into_iter().zip(read.iter().copied());
    let mut kept: Vec<_> = outer.filter(|(_, size)| *size != OpFoldResult::index(1)).collect();
    let tiles = tile_sizes(rw, &packing);
    kept.extend(packing.tiled_dims.iter().copied().zip(tiles.iter().copied()));
    read.extend(tiles);
    let (dims, sizes): (Vec<i64>, Vec<OpFoldResult>) = kept.into_iter().unzip();
    let ty = source.ty(rw).with_shape(&static_list(&sizes));
    let tile = ExtractSlice::build_as(rw, source, &Slice::from_origin(read), ty).part(rw);

    let mut order = layout::identity(dims.len());
    order.sort_unstable_by_key(|&at| dims[at as usize]);
    let plain = transpose(rw, tile, &sizes, &order);
    let mut written = vec![OpFoldResult::index(1); rank];
    let mut wanted = Vec::new();
    for dim in permute(&dims, &order) {
        written[dim as usize] = assemble::typed_size(rw, dest, dim as usize);
        wanted.push(written[dim as usize]);
    }
    let part = ExtractSlice::build(rw, plain, &Slice::from_origin(wanted)).part(rw);
    let insert = InsertSlice::build(rw, part, dest, &Slice::from_origin(written));
    rw.replace_op_with(*unpack, *insert);
    Ok(())
}
