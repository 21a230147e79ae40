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

/// The two tensors of a pack or unpack.
#[derive(Clone, Copy)]
struct Sides {
    plain: Value,
    packed: Value,
}

/// Looks through the casts of `old`, and lets its two shapes share what they know of the dimensions that
/// are not tiled. Returns the plain and the packed tensor, each with the type to cast it to, and makes
/// the tile sizes as static.
fn more_static_sides(
    rw: &Rewriter,
    old: Sides,
    packing: &mut Packing,
    may_have_partial_tiles: bool,
) -> Result<[(Value, Type); 2], Refusal> {
    let uncast = |side: Value| tensor::more_static_source(rw, side).unwrap_or(side);
    let new = Sides { plain: uncast(old.plain), packed: uncast(old.packed) };
    let mut plain = shape_of(rw, new.plain).to_vec();
    let mut packed = shape_of(rw, new.packed).to_vec();
    let positions = invert_permutation(packing.outer_order);
    for dim in (0..plain.len()).filter(|&dim| packing.tile_size(dim).is_none()) {
        let outer = positions.get(dim).map_or(dim, |&position| position as usize);
        let known = if plain[dim] == DYNAMIC { packed[outer] } else { plain[dim] };
        plain[dim] = known;
        packed[outer] = known;
    }
    let is_news = shape_of(rw, old.plain) != plain || shape_of(rw, old.packed) != packed;
    require!(is_news, "nothing more is known of its shapes");
    for (tile, &size) in packing.tile_sizes.iter_mut().zip(&packed[plain.len()..]) {
        if size != DYNAMIC {
            *tile = OpFoldResult::index(size);
        }
    }
    // Code that never runs may have sizes that do not fit, which the verifier must not get to see.
    packing.check(rw, &plain, &packed)?;
    let fits = may_have_partial_tiles || !packing.has_partial_tiles(rw, &plain, &packed);
    require!(fits, "the static sizes would need a padding value");
    let typed = |side: Value, shape: &[i64]| (side, side.ty(rw).with_shape(shape));
    Ok([typed(new.plain, &plain), typed(new.packed, &packed)])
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

/// Packing what was just unpacked from the same layout gives back the tiles.
#[pattern(canonicalizes, benefit = 2)]
fn cancel_unpack(pack: Pack, rw: &mut Rewriter) -> Matched {
    let unpack =
        pack.source(rw).defined_by::<Unpack>(rw).ok_or("its source is no `linalg.unpack`")?;
    require!(pack.padding_value(rw).is_none(), "its padding may differ from what was dropped");
    let tiles = unpack.source(rw);
    let is_inverse = tiles.ty(rw) == pack.dest(rw).ty(rw)
        && same_layout(rw, &pack.packing(rw), &unpack.packing(rw));
    require!(is_inverse, "the layouts differ");
    rw.replace_op(pack, &[tiles]);
    Ok(())
}

/// Tiles that divide the source need no padding value.
#[pattern(canonicalizes, benefit = 2)]
fn drop_needless_padding_value(pack: Pack, rw: &mut Rewriter) -> Matched {
    require!(pack.padding_value(rw).is_some(), "it has no padding value");
    let packing = pack.packing(rw);
    let shape = shape_of(rw, pack.source(rw));
    let are_sizes_known = pack.inner_tiles(rw).is_empty()
        && packing.tiled_dims.iter().all(|&dim| shape[dim as usize] != DYNAMIC);
    let divides =
        are_sizes_known && !packing.has_partial_tiles(rw, shape, shape_of(rw, pack.dest(rw)));
    require!(divides, "a tile may be partial");
    pack.set_padding_value(rw, None);
    Ok(())
}

/// Gives a pack the sizes that casts hide, or that its other tensor knows.
#[pattern(canonicalizes, benefit = 0)]
fn make_pack_static(pack: Pack, rw: &mut Rewriter) -> Matched {
    let mut packing = pack.packing(rw);
    let padding = pack.padding_value(rw);
    let old = Sides { plain: pack.source(rw), packed: pack.dest(rw) };
    let [plain, packed] = more_static_sides(rw, old, &mut packing, padding.is_some())?;
    let [source, dest] = [plain, packed].map(|(side, ty)| tensor::cast_to(rw, side, ty));
    let result = packing.rebuild(rw, *pack, source, dest, padding).result(rw, 0);
    tensor::replace_with_cast(rw, pack, &[result]);
    Ok(())
}

/// Unpacking what was just packed into the same layout gives back the tensor.
#[pattern(canonicalizes)]
fn cancel_pack(unpack: Unpack, rw: &mut Rewriter) -> Matched {
    let pack = unpack.source(rw).defined_by::<Pack>(rw).ok_or("its source is no `linalg.pack`")?;
    require!(pack.padding_value(rw).is_none(), "the destination may take some of the padding");
    let plain = pack.source(rw);
    let is_inverse = plain.ty(rw) == unpack.dest(rw).ty(rw)
        && same_layout(rw, &pack.packing(rw), &unpack.packing(rw));
    require!(is_inverse, "the layouts differ");
    rw.replace_op(unpack, &[plain]);
    Ok(())
}

/// All of the destination is overwritten, so the op that computes it can be skipped.
#[pattern(canonicalizes)]
fn unpack_into_init(unpack: Unpack, rw: &mut Rewriter) -> Matched {
    let init = tied_init(rw, unpack.dest(rw)).ok_or("its destination has no init")?;
    unpack.set_dest(rw, init.value(rw));
    Ok(())
}

/// Unpacks into a smaller destination, if the only user cuts off just a part of the last tiles.
#[pattern(canonicalizes)]
fn unpack_into_slice(unpack: Unpack, rw: &mut Rewriter) -> Matched {
    let user = unpack.unpacked(rw).only_user(rw).and_then(|user| user.cast::<ExtractSlice>(rw));
    let user = user.ok_or("no slice is its only user")?;
    let ty = user.part(rw).ty(rw);
    let old = shape_of(rw, unpack.dest(rw));
    let new = ty.shape().filter(|new| ty.has_static_shape() && new.len() == old.len());
    let new = new.ok_or("the slice has a dynamic size, or drops a dimension")?;
    let slice = user.slice(rw);
    require!(
        all_equal_to(rw, &slice.offsets, 0) && slice.has_unit_strides(rw),
        "the slice is no corner"
    );
    let packing = unpack.packing(rw);
    let keeps_tiles = |dim: usize| {
        let tile = packing.tile_size(dim).map_or(Some(1), |size| size.constant_int(rw))?;
        let count = |size: i64| Some(u64::try_from(size).ok()?.div_ceil(tile as u64));
        Some(count(old[dim])? == count(new[dim])?)
    };
    require!(
        (0..old.len()).all(|dim| keeps_tiles(dim) == Some(true)),
        "it may cut off whole tiles"
    );
    let corner = Slice::from_origin(new.iter().copied().map(OpFoldResult::index).collect());
    let dest = ExtractSlice::build_as(rw, unpack.dest(rw), &corner, ty).part(rw);
    let smaller = packing.rebuild(rw, *unpack, unpack.source(rw), dest, None);
    rw.replace_op_with(user, smaller);
    Ok(())
}

/// Gives an unpack the sizes that casts hide, or that its other tensor knows.
#[pattern(canonicalizes)]
fn make_unpack_static(unpack: Unpack, rw: &mut Rewriter) -> Matched {
    let mut packing = unpack.packing(rw);
    let old = Sides { plain: unpack.dest(rw), packed: unpack.source(rw) };
    let [plain, packed] = more_static_sides(rw, old, &mut packing, true)?;
    let [source, dest] = [packed, plain].map(|(side, ty)| tensor::cast_to(rw, side, ty));
    let result = packing.rebuild(rw, *unpack, source, dest, None).result(rw, 0);
    tensor::replace_with_cast(rw, unpack, &[result]);
    Ok(())
}
