//! Finding a matrix product among the loops of an op, and packing just that.
//!
//! ```text
//! out[n, f, h, w] += in[n, c, h + kh, w + kw] * filter[f, c, kh, kw]
//!   has the product      m = n,  n = f,  k = c
//! ```
//!
//! Those three loops become the innermost, and are packed.

use transform_ir::prelude::*;

use super::{Packed, pack};
use crate::interfaces::reshape::is_permutation;
use crate::linalg::{self, Structured, classify};
use crate::tiling::MAX_TILE_SIZE;
use crate::tiling::index::{self, d};
use crate::transforms::assemble;

/// How to pack the loops `m`, `n` and `k` of a matrix product.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatmulPacking {
    /// The tile size of each; zero leaves it whole.
    pub sizes: [OpFoldResult; 3],
    /// Where this is not zero, the one tile is the whole loop, rounded up to a multiple of it.
    pub multiples: [i64; 3],
    /// The place of each among the three innermost loops.
    pub order: [i64; 3],
}

impl MatmulPacking {
    /// Packs by `sizes`, with the loops in the order `m`, `n`, `k`.
    pub fn new(sizes: [OpFoldResult; 3]) -> Self {
        Self { sizes, multiples: [0; 3], order: [0, 1, 2] }
    }
}

/// Packs the innermost matrix product in `op`.
///
/// # Errors
/// If there is none, or as for [`pack`].
pub fn pack_as_matmul(
    rw: &mut Rewriter,
    op: &Structured,
    packing: &MatmulPacking,
) -> Result<Packed, Refusal> {
    require!(is_permutation(&packing.order), "{:?} is not a permutation", packing.order);
    let are_sizes = packing.multiples.iter().all(|it| (0..=MAX_TILE_SIZE).contains(it));
    require!(are_sizes, "expected multiples between 0 and {MAX_TILE_SIZE}");
    let last_of_each =
        |dims: classify::ContractionDims| Some([*dims.m.last()?, *dims.n.last()?, *dims.k.last()?]);
    let product = classify::contraction_dims(rw, op).and_then(last_of_each);
    let product = product.ok_or("the op holds no matrix product")?;

    let mut order: Vec<usize> = (0..op.num_loops()).filter(|dim| !product.contains(dim)).collect();
    let places = packing.order.map(|place| order.len() + place as usize);
    order.resize(op.num_loops(), 0);
    for (place, dim) in places.into_iter().zip(product) {
        order[place] = dim;
    }
    let order: Vec<i64> = order.into_iter().map(|dim| dim as i64).collect();

    assemble::rewrite_at(rw, op.op(), |rw| {
        let generic = linalg::generalize(rw, op);
        rw.position_before(*generic);
        linalg::interchange(rw, generic, &order)?;
        let op = assemble::view(rw, *generic);
        let is_rounded =
            |dim| places.iter().zip(packing.multiples).any(|(&at, by)| at == dim && by > 0);
        let extents = op.extents_where(rw, is_rounded);
        let mut sizes = vec![OpFoldResult::index(0); op.num_loops()];
        for (number, place) in places.into_iter().enumerate() {
            sizes[place] = match packing.multiples[number] {
                0 => packing.sizes[number],
                by => index::apply(rw, d(0).ceil_div(by) * by, &[extents[place]], &[]),
            };
        }
        pack(rw, &op, &sizes)
    })
}
