//! How the dimensions of a packed tensor relate to those of the plain one.

use transform_ir::prelude::*;

use crate::interfaces::reshape::{invert_permutation, permute};
use crate::linalg::{Pack, Packing};
use crate::tensor::shape_of;
use crate::tiling::index::{self, d};
use crate::transforms::{assemble, indexing};

/// The numbers below `count`, in their order.
pub(super) fn identity(count: usize) -> Vec<i64> {
    (0..count as i64).collect()
}

/// For each dimension of the packed tensor that counts tiles, that of the plain tensor of `rank`.
pub(super) fn outer_dims(packing: &Packing, rank: usize) -> Vec<i64> {
    permute(&identity(rank), packing.outer_order)
}

/// For each dimension of the plain tensor, that of the packed one that counts its tiles.
pub(super) fn outer_positions(packing: &Packing, rank: usize) -> Vec<usize> {
    invert_permutation(&outer_dims(packing, rank)).into_iter().map(|it| it as usize).collect()
}

/// The packing whose tensor has the outer dimensions of this one in the order `outer`, and the inner
/// ones in the order `inner`. An empty order changes nothing.
pub(super) fn transposed(packing: &Packing, rank: usize, outer: &[i64], inner: &[i64]) -> Packing {
    Packing::new(
        &permute(&outer_dims(packing, rank), outer),
        &permute(packing.tiled_dims, inner),
        &permute(&packing.tile_sizes, inner),
    )
}

/// Packs `source` into a new tensor. `padding` is asked for its value after that is created.
pub(super) fn pack_into_empty(
    rw: &mut Rewriter,
    source: Value,
    packing: &Packing,
    padding: impl FnOnce(&mut Rewriter) -> Option<Value>,
) -> Pack {
    let mut counts = indexing::typed_sizes(rw, source);
    for (&dim, &tile) in packing.tiled_dims.iter().zip(&packing.tile_sizes) {
        let count = &mut counts[dim as usize];
        *count = index::apply(rw, d(0).ceil_div(d(1)), &[*count, tile], &[]);
    }
    let sizes = [permute(&counts, packing.outer_order), packing.tile_sizes.clone()].concat();
    let dest = assemble::empty(rw, &sizes, source.ty(rw).element_type());
    let padding = padding(rw);
    Pack::build(rw, source, dest, padding, packing)
}

/// The packed tensor, seen with each inner dimension right after the one that counts its tiles.
pub(super) struct StripMined {
    /// For each dimension of that view, the one of the packed tensor.
    pub(super) order: Vec<i64>,
    /// The dimensions of the view that make up each one of the plain tensor.
    pub(super) groups: Vec<Vec<usize>>,
}

impl StripMined {
    pub(super) fn of(packing: &Packing, rank: usize) -> Self {
        let mut order = Vec::new();
        let mut groups = Vec::new();
        for (dim, outer) in outer_positions(packing, rank).into_iter().enumerate() {
            let first = order.len();
            order.push(outer as i64);
            let inner = packing.tiled_dims.iter().position(|&tiled| tiled == dim as i64);
            order.extend(inner.map(|inner| (rank + inner) as i64));
            groups.push((first..order.len()).collect());
        }
        Self { order, groups }
    }
}

/// Whether `packed` is one tile with all the dimensions in their order, so that packing only pads.
pub(super) fn is_one_plain_tile(ir: &Ir, packing: &Packing, packed: Value) -> bool {
    let shape = shape_of(ir, packed);
    let rank = shape.len() - packing.tiled_dims.len();
    packing.tiled_dims == identity(rank) && shape[..rank].iter().all(|&count| count == 1)
}
