//! Canonical forms of packing and unpacking.

use transform_ir::prelude::*;

use super::{Pack, Packing, Unpack};
use crate::destination_style::tied_init;
use crate::reshape::invert_permutation;
use crate::slice::{Slice, all_equal_to, same_indices};
use crate::tensor::{self, ExtractSlice, shape_of};

fn same_layout(ir: &Ir, a: &Packing, b: &Packing) -> bool {
    let same_order =
        a.outer_order == b.outer_order || a.outer_order.is_sorted() && b.outer_order.is_sorted();
    same_order && a.tiled_dims == b.tiled_dims && same_indices(ir, &a.tile_sizes, &b.tile_sizes)
}

/// Rebuilds `op` on the sources of casts, and lets its two shapes share what they know of the
/// dimensions that are not tiled.
fn make_more_static(rw: &mut Rewriter, op: Op, mut packing: Packing) -> bool {
    let pack = op.cast::<Pack>(rw);
    let old = [op.operand(rw, 0), op.operand(rw, 1)];
    let mut operands =
        old.map(|operand| tensor::more_static_source(rw, operand).unwrap_or(operand));
    let (plain_side, packed_side) = if pack.is_some() { (0, 1) } else { (1, 0) };
    let mut plain = shape_of(rw, operands[plain_side]).to_vec();
    let mut packed = shape_of(rw, operands[packed_side]).to_vec();
    let positions = invert_permutation(packing.outer_order);
    for dim in (0..plain.len()).filter(|&dim| packing.tile_size(dim).is_none()) {
        let outer = positions.get(dim).map_or(dim, |&position| position as usize);
        let known = if plain[dim] == DYNAMIC { packed[outer] } else { plain[dim] };
        (plain[dim], packed[outer]) = (known, known);
    }
    if shape_of(rw, old[plain_side]) == plain && shape_of(rw, old[packed_side]) == packed {
        return false;
    }
    for (tile, &size) in packing.tile_sizes.iter_mut().zip(&packed[plain.len()..]) {
        *tile = if size == DYNAMIC { *tile } else { OpFoldResult::index(size) };
    }
    let padding = pack.and_then(|pack| pack.padding_value(rw));
    let lacks_padding =
        pack.is_some() && padding.is_none() && packing.has_partial_tiles(rw, &plain, &packed);
    if lacks_padding || packing.check(rw, &plain, &packed).is_err() {
        return false;
    }
    for (side, operand) in operands.iter_mut().enumerate() {
        let ty = operand.ty(rw).with_shape(if side == plain_side { &plain } else { &packed });
        *operand = tensor::cast_to(rw, *operand, ty);
    }
    let result = packing.rebuild(rw, op, operands[0], operands[1], padding).result(rw, 0);
    tensor::replace_with_cast(rw, op, &[result]);
    true
}

impl Fold for Pack {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let element = constants[0].and_then(Attr::as_splat);
        let pads_alike = self.padding_value(rw).is_none_or(|value| value.constant(rw) == element);
        tensor::resized_splat(constants[0].filter(|_| pads_alike), self.packed(rw).ty(rw)).into()
    }
}

impl Fold for Unpack {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        tensor::resized_splat(constants[0], self.unpacked(rw).ty(rw)).into()
    }
}

impl Canonicalize for Pack {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (source, dest, packing) = (self.source(rw), self.dest(rw), self.packing(rw));
        let has_padding = self.padding_value(rw).is_some();
        if let Some(unpack) = source.defined_by::<Unpack>(rw)
            && !has_padding
            && unpack.source(rw).ty(rw) == dest.ty(rw)
            && same_layout(rw, &packing, &unpack.packing(rw))
        {
            rw.replace_op(**self, &[unpack.source(rw)]);
            return true;
        }
        let shape = shape_of(rw, source);
        let are_tiles_known = self.inner_tiles(rw).is_empty()
            && packing.tiled_dims.iter().all(|&dim| shape[dim as usize] != DYNAMIC);
        if has_padding
            && are_tiles_known
            && !packing.has_partial_tiles(rw, shape, shape_of(rw, dest))
        {
            let unpadded = packing.rebuild(rw, **self, source, dest, None);
            rw.replace_op_with(**self, unpadded);
            return true;
        }
        super::fill::absorb_into_consumer(rw, **self).is_some()
            || make_more_static(rw, **self, packing)
    }
}

impl Canonicalize for Unpack {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (dest, packing) = (self.dest(rw), self.packing(rw));
        if let Some(pack) = self.source(rw).defined_by::<Pack>(rw)
            && pack.padding_value(rw).is_none()
            && pack.source(rw).ty(rw) == dest.ty(rw)
            && same_layout(rw, &packing, &pack.packing(rw))
        {
            rw.replace_op(**self, &[pack.source(rw)]);
            return true;
        }
        // All of the destination is overwritten, so only its shape matters.
        if let Some(init) = tied_init(rw, dest) {
            rw.set_operand(**self, 1, init.value(rw));
            return true;
        }
        self.absorb_slice(rw, &packing).is_some() || make_more_static(rw, **self, packing)
    }
}

impl Unpack {
    /// Unpacks into a smaller destination, if the only user cuts off just a part of the last tiles.
    fn absorb_slice(self, rw: &mut Rewriter, packing: &Packing) -> Option<()> {
        let (result, source, dest) = (self.unpacked(rw), self.source(rw), self.dest(rw));
        let user = result.users(rw).next().filter(|_| result.has_one_use(rw))?;
        let (slice, ty) = (user.cast::<ExtractSlice>(rw)?.slice(rw), user.result(rw, 0).ty(rw));
        let (old, new) = (shape_of(rw, dest), ty.shape().filter(|_| ty.has_static_shape())?);
        let keeps_tiles = |dim: usize| {
            let tile = packing.tile_size(dim).map_or(Some(1), |size| size.constant_int(rw))?;
            let count = |size: i64| Some(u64::try_from(size).ok()?.div_ceil(tile as u64));
            Some(count(old[dim])? == count(new[dim])?)
        };
        let is_trimmed = old.len() == new.len()
            && all_equal_to(rw, &slice.offsets, 0)
            && slice.has_unit_strides(rw)
            && (0..old.len()).all(|dim| keeps_tiles(dim) == Some(true));
        is_trimmed.then(|| {
            let smaller =
                Slice::from_origin(new.iter().copied().map(OpFoldResult::index).collect());
            let dest = ExtractSlice::build_as(rw, dest, &smaller, ty).part(rw);
            let unpack = packing.rebuild(rw, *self, source, dest, None);
            rw.replace_op_with(user, unpack);
        })
    }
}
