//! Tiling of `linalg.pack` and `linalg.unpack`.

use transform_ir::prelude::*;

use super::index::{self, d, s};
use super::{Tile, Tileable, TiledOp};
use crate::analysis::bounds;
use crate::arith;
use crate::linalg::{IteratorType, Pack, Packing, Unpack};
use crate::reshape::{invert_permutation, permute};
use crate::slice::{all_equal_to, same_index};
use crate::tensor::{self, shape_of};

/// The given tiles of a packed tensor, each of them whole.
fn with_inner_dims(mut outer: Tile, tile_sizes: &[OpFoldResult]) -> Tile {
    outer.sizes.extend(tile_sizes);
    outer.offsets.resize(outer.sizes.len(), OpFoldResult::index(0));
    outer
}

fn permuted(tile: &Tile, order: &[i64]) -> Tile {
    Tile { offsets: permute(&tile.offsets, order), sizes: permute(&tile.sizes, order) }
}

/// The loops run over the tiles, in the order that the result has them.
#[attach]
impl Tileable for Pack {
    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; shape_of(ir, self.source(ir)).len()]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        let dest = self.dest(rw);
        (0..shape_of(rw, self.source(rw)).len()).map(|dim| tensor::dim(rw, dest, dim)).collect()
    }

    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal> {
        let (source, packing, padding) =
            (self.source(rw), self.packing(rw), self.padding_value(rw));
        let mut read = permuted(tile, &invert_permutation(packing.outer_order));
        let extents = if padding.is_some() { tensor::sizes(rw, source) } else { Vec::new() };
        for (dim, (offset, size)) in read.offsets.iter_mut().zip(&mut read.sizes).enumerate() {
            let may_be_empty =
                offset.constant_int(rw) != Some(0) && !bounds::is_positive(rw, *size);
            if let Some(inner) = packing.tile_size(dim) {
                [*offset, *size] =
                    [*offset, *size].map(|it| index::apply(rw, d(0) * s(0), &[it], &[inner]));
            }
            if let Some(&extent) = extents.get(dim) {
                let remaining = index::sub(rw, extent, *offset);
                *size = index::min(rw, *size, remaining);
                // An empty tile may start beyond the end of the source.
                if may_be_empty {
                    *size = index::max(rw, OpFoldResult::index(0), *size);
                }
            }
        }
        let source = read.extract_from(rw, source);
        let whole_tiles_of = |rw: &mut Rewriter, packed: Value| {
            let inner_dims = tile.sizes.len()..shape_of(rw, packed).len();
            let inner: Vec<OpFoldResult> =
                inner_dims.map(|dim| tensor::dim(rw, packed, dim)).collect();
            with_inner_dims(tile.clone(), &inner)
        };
        let dest = whole_tiles_of(rw, destinations[0]).extract_from(rw, destinations[0]);
        let op = packing.rebuild(rw, **self, source, dest, padding);
        let written = whole_tiles_of(rw, self.dest(rw));
        Ok(TiledOp { op, parts: vec![(op.result(rw, 0), written)] })
    }

    fn iterations_for(&self, rw: &mut Rewriter, _: usize, part: &Tile) -> Result<Tile, Refusal> {
        let rank = shape_of(rw, self.source(rw)).len();
        let mut inner = part.sizes[rank..].iter().zip(self.packing(rw).tile_sizes);
        if !all_equal_to(rw, &part.offsets[rank..], 0) || !inner.all(|(&a, b)| same_index(rw, a, b))
        {
            return Err("a pack can only compute whole tiles".into());
        }
        Ok(Tile { offsets: part.offsets[..rank].to_vec(), sizes: part.sizes[..rank].to_vec() })
    }

    fn reads_destination(&self, _: &Ir, _: usize) -> bool {
        false
    }
}

/// The packed tiles that hold a range of an unpacked dimension.
struct Covering {
    first: OpFoldResult,
    count: OpFoldResult,
    /// If the range may not be made of whole tiles: where in them it starts, and their joint size.
    surplus: Option<(OpFoldResult, OpFoldResult)>,
}

fn covering_tiles(rw: &mut Rewriter, packing: &Packing, tile: &Tile, dim: usize) -> Covering {
    let (offset, size, one) = (tile.offsets[dim], tile.sizes[dim], OpFoldResult::index(1));
    let Some(inner) = packing.tile_size(dim) else {
        return Covering { first: offset, count: size, surplus: None };
    };
    let tile_of =
        |rw: &mut Rewriter, index| index::apply(rw, d(0).floor_div(s(0)), &[index], &[inner]);
    let first = tile_of(rw, offset);
    // An empty range may lie beyond the last packed tile, so it has to take none.
    let may_be_empty = !bounds::is_positive(rw, size);
    if let (Some(most), Some(unit)) = (bounds::upper_bound(rw, size), inner.constant_int(rw))
        && most % unit == 0
        && bounds::is_multiple_of(rw, offset, unit)
    {
        let count = if most == unit && !may_be_empty {
            one
        } else {
            index::apply(rw, d(0).ceil_div(unit), &[size], &[])
        };
        return Covering { first, count, surplus: None };
    }
    let start = index::apply(rw, d(0).modulo(s(0)), &[offset], &[inner]);
    let last = index::apply(rw, d(0) + d(1) - 1, &[offset, size], &[]);
    let last = tile_of(rw, last);
    let mut count = index::apply(rw, d(0) - d(1) + 1, &[last, first], &[]);
    if may_be_empty {
        count = index::min(rw, count, size);
    }
    let [tiles, tile_size] = [count, inner].map(|factor| arith::index_value(rw, factor));
    let product = arith::MulI::create(rw, tiles, tile_size);
    let joint_size = rw.fold_new(*product)[0];
    Covering { first, count, surplus: Some((start, OpFoldResult::from_value(rw, joint_size))) }
}

/// The loops run over the elements of the result.
#[attach]
impl Tileable for Unpack {
    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; shape_of(ir, self.dest(ir)).len()]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        tensor::sizes(rw, self.dest(rw))
    }

    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal> {
        let packing = self.packing(rw);
        let (mut read, mut wanted, mut unpacked_sizes) =
            (tile.clone(), Tile::whole(tile.sizes.clone()), tile.sizes.clone());
        let mut has_surplus = false;
        for (dim, unpacked_size) in unpacked_sizes.iter_mut().enumerate() {
            let Covering { first, count, surplus } = covering_tiles(rw, &packing, tile, dim);
            (read.offsets[dim], read.sizes[dim]) = (first, count);
            if let Some(surplus) = surplus {
                (wanted.offsets[dim], *unpacked_size) = surplus;
                has_surplus = true;
            }
        }
        let read = with_inner_dims(permuted(&read, packing.outer_order), &packing.tile_sizes);
        let source = read.extract_from(rw, self.source(rw));
        let dest = if has_surplus {
            tensor::Empty::build(rw, &unpacked_sizes, source.ty(rw).element_type()).tensor(rw)
        } else {
            tile.extract_from(rw, destinations[0])
        };
        let op = packing.rebuild(rw, **self, source, dest, None);
        let unpacked = op.result(rw, 0);
        let part = if has_surplus { wanted.extract_from(rw, unpacked) } else { unpacked };
        Ok(TiledOp { op, parts: vec![(part, tile.clone())] })
    }

    fn iterations_for(&self, _: &mut Rewriter, _: usize, part: &Tile) -> Result<Tile, Refusal> {
        Ok(part.clone())
    }

    fn reads_destination(&self, _: &Ir, _: usize) -> bool {
        false
    }
}
