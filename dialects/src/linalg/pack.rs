//! Converting between a plain tensor and a tensor of tiles.

use std::ops::Range;

use transform_ir::constraints::{AnyType, RankedTensor};
use transform_ir::prelude::*;

use crate::destination_style::DestinationStyle;
use crate::reshape::{are_distinct_dims, invert_permutation, is_permutation, permute};
use crate::slice::{compatible_shapes, static_list, verify_length};
use crate::tensor::shape_of;

/// Cuts the dimensions `inner_dims_pos` of the source into tiles, which become the innermost
/// dimensions of the result. `padding_value` completes partial tiles.
#[op(
    name = "linalg.pack",
    format = "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? \
              (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
              `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
              `into` $dest attr-dict `:` type($source) `->` type($dest)",
    same_type(dest, packed),
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "pack"
)]
pub struct Pack {
    #[operand]
    source: RankedTensor,
    #[operand]
    dest: RankedTensor,
    #[operand]
    padding_value: Option<AnyType>,
    #[attr]
    outer_dims_perm: Option<DenseI64>,
    #[attr]
    inner_dims_pos: DenseI64,
    /// The size of a tile along each of `inner_dims_pos`.
    #[mixed(operands = "inner_tiles", constants = "static_inner_tiles")]
    tile_sizes: Vec<OpFoldResult>,
    #[result]
    packed: RankedTensor,
}

/// The inverse of [`Pack`]. Elements that fall outside the destination are dropped.
#[op(
    name = "linalg.unpack",
    format = "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos \
              `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles) \
              `into` $dest attr-dict `:` type($source) `->` type($dest)",
    same_type(dest, unpacked),
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "unpack"
)]
pub struct Unpack {
    #[operand]
    source: RankedTensor,
    #[operand]
    dest: RankedTensor,
    #[attr]
    outer_dims_perm: Option<DenseI64>,
    #[attr]
    inner_dims_pos: DenseI64,
    /// The size of a tile along each of `inner_dims_pos`.
    #[mixed(operands = "inner_tiles", constants = "static_inner_tiles")]
    tile_sizes: Vec<OpFoldResult>,
    #[result]
    unpacked: RankedTensor,
}

/// How a [`Pack`] or [`Unpack`] lays out its tensor of tiles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Packing {
    /// The order of the dimensions that count tiles; empty for their own order.
    pub outer_order: &'static [i64],
    /// The dimensions of the plain tensor that are cut into tiles.
    pub tiled_dims: &'static [i64],
    /// The size of a tile along each of those.
    pub tile_sizes: Vec<OpFoldResult>,
}

impl Packing {
    /// A packing with the given fields.
    pub fn new(outer_order: &[i64], tiled_dims: &[i64], tile_sizes: &[OpFoldResult]) -> Self {
        let interned = |list| Attr::i64_array(list).as_i64_array().unwrap_or_default();
        Packing {
            outer_order: interned(outer_order),
            tiled_dims: interned(tiled_dims),
            tile_sizes: tile_sizes.to_vec(),
        }
    }

    fn stated_order(&self) -> Option<&[i64]> {
        (!self.outer_order.is_empty()).then_some(self.outer_order)
    }

    /// The size of a tile along `dim` of the plain tensor, if that is cut into tiles.
    pub fn tile_size(&self, dim: usize) -> Option<OpFoldResult> {
        Some(self.tile_sizes[self.tiled_dims.iter().position(|&tiled| tiled == dim as i64)?])
    }

    /// Makes a copy of `op`, which has a packing, on other operands and with these tile sizes.
    pub(crate) fn rebuild(
        &self,
        rw: &mut Rewriter,
        op: Op,
        source: Value,
        dest: Value,
        padding: Option<Value>,
    ) -> Op {
        let copy = match op.is::<Pack>(rw) {
            true => *Pack::build(rw, source, dest, padding, self),
            false => *Unpack::build(rw, source, dest, self),
        };
        for &(name, value) in op.discardable_attrs(rw).entries() {
            rw.set_attr(copy, name, value);
        }
        copy
    }

    /// Whether some tile is known to stick out of a plain tensor of the given shape.
    pub(super) fn has_partial_tiles(&self, ir: &Ir, plain: &[i64], packed: &[i64]) -> bool {
        let counts = permute(packed, &invert_permutation(self.outer_order));
        self.tiled_dims.iter().zip(&self.tile_sizes).any(|(&dim, tile)| {
            let (size, factor) =
                (plain[dim as usize], tile.constant_int(ir).unwrap_or(counts[dim as usize]));
            size != DYNAMIC && factor > 0 && size % factor != 0
        })
    }

    /// Checks the packing against the two shapes, and says what is wrong.
    pub(super) fn check(&self, ir: &Ir, plain: &[i64], packed: &[i64]) -> Result<(), String> {
        let (rank, num_tiles) = (plain.len(), self.tiled_dims.len());
        let tiles: Vec<Option<i64>> =
            self.tile_sizes.iter().map(|tile| tile.constant_int(ir)).collect();
        if tiles.iter().flatten().any(|&tile| tile <= 0) {
            return Err("invalid zero or negative tile factor".to_owned());
        }
        if !are_distinct_dims(self.tiled_dims, rank) {
            return Err("invalid inner_dims_pos vector".to_owned());
        }
        if !is_permutation(self.outer_order) || ![0, rank].contains(&self.outer_order.len()) {
            return Err("outer_dims_perm must be a permutation or empty".to_owned());
        }
        if packed.len() != rank + num_tiles {
            let ranks = format!("{} != {}", packed.len(), rank + num_tiles);
            return Err(format!(
                "packed rank != (unpacked rank + num tiling factors), got {ranks}"
            ));
        }
        let statics = static_list(&self.tile_sizes);
        if statics != packed[rank..] {
            return Err("mismatch in inner tile sizes and the shape of the packed type".to_owned());
        }
        let mut counts = plain.to_vec();
        for (&dim, &tile) in self.tiled_dims.iter().zip(&statics) {
            let count = &mut counts[dim as usize];
            let is_known = *count != DYNAMIC && tile != DYNAMIC;
            *count = if is_known { (*count as u64).div_ceil(tile as u64) as i64 } else { DYNAMIC };
        }
        if !compatible_shapes(&permute(&counts, self.outer_order), &packed[..rank]) {
            return Err("the outer dimensions of the packed type do not count its tiles".to_owned());
        }
        Ok(())
    }
}

#[for_ops(Pack, Unpack)]
impl Self {
    /// The layout of the tensor of tiles.
    pub fn packing(self, ir: &Ir) -> Packing {
        Packing {
            outer_order: self.outer_dims_perm(ir).unwrap_or(&[]),
            tiled_dims: self.inner_dims_pos(ir),
            tile_sizes: self.tile_sizes(ir),
        }
    }

    fn verify_packing(self, ir: &Ir, plain: Value, packed: Value) -> VerifyResult {
        let count = self.inner_dims_pos(ir).len();
        verify_length(ir, *self, "inner tile", count, self.static_inner_tiles(ir))?;
        let (plain, packed) = (shape_of(ir, plain), shape_of(ir, packed));
        self.packing(ir).check(ir, plain, packed).map_err(|problem| self.error(ir, problem))
    }
}

#[for_ops(Pack, Unpack)]
#[attach]
impl DestinationStyle for Self {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Pack {
    /// Packs `source` into `dest`.
    pub fn build(
        rw: &mut Rewriter,
        source: Value,
        dest: Value,
        padding: Option<Value>,
        packing: &Packing,
    ) -> Self {
        let op = Self::create(rw, source, dest, padding, packing.tiled_dims, &packing.tile_sizes);
        op.set_outer_dims_perm(rw, packing.stated_order());
        op
    }
}

impl Unpack {
    /// Unpacks `source`, which is laid out as `packing` says, into `dest`.
    pub fn build(rw: &mut Rewriter, source: Value, dest: Value, packing: &Packing) -> Self {
        let op = Self::create(rw, source, dest, packing.tiled_dims, &packing.tile_sizes);
        op.set_outer_dims_perm(rw, packing.stated_order());
        op
    }
}

impl Verify for Pack {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.verify_packing(ir, self.source(ir), self.dest(ir))?;
        let element = self.source(ir).ty(ir).element_type();
        match self.padding_value(ir).map(|padding| padding.ty(ir)) {
            Some(ty) => ensure!(
                ty == element,
                self,
                ir,
                "expected padding_value has '{element}' but got: '{ty}'"
            ),
            None => ensure!(
                !self.packing(ir).has_partial_tiles(
                    ir,
                    shape_of(ir, self.source(ir)),
                    shape_of(ir, self.dest(ir))
                ),
                self,
                ir,
                "needs a padding_value, as its tiles do not divide the source"
            ),
        }
        Ok(())
    }
}

impl Verify for Unpack {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        self.verify_packing(ir, self.dest(ir), self.source(ir))
    }
}

/// Only static shapes show that the tiles add up to the plain tensor.
#[for_ops(Pack, Unpack)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let is_static = |tensor: Value| tensor.ty(ir).has_static_shape();
        is_static(self.source(ir)) && is_static(self.dest(ir)) && self.inner_tiles(ir).is_empty()
    }
}
