//! Spelling `linalg.pack` and `linalg.unpack` with pads, reshapes and transposes.
//!
//! ```text
//! pack(x: 10x6) by [4, 3]      is      transpose(expand(pad(x): 12x6): 3x4x2x3): 3x2x4x3
//! unpack                       is      copy(slice(collapse(transpose(..))))
//! ```

use transform_ir::prelude::*;

use super::layout::{self, StripMined};
use crate::arith;
use crate::interfaces::reshape::{collapsed_shape, invert_permutation, permute};
use crate::interfaces::slice::Slice;
use crate::linalg::{Pack, Transpose, Unpack};
use crate::tensor::{self, CollapseShape, ExpandShape, ExtractSlice, shape_of};
use crate::tiling::index::{self, d, s};
use crate::transforms::{assemble, indexing};

/// The ops that do the work of a pack. One that only pads needs no more than the first.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LoweredPack {
    /// Completes the tiles.
    pub pad: tensor::Pad,
    /// Cuts the dimensions into tiles.
    pub expand: Option<ExpandShape>,
    /// Moves the dimensions of a tile to the end.
    pub transpose: Option<Transpose>,
}

/// The ops that do the work of an unpack. One that only drops padding needs no more than the last.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LoweredUnpack {
    /// The destination of the transpose.
    pub empty: Option<tensor::Empty>,
    /// Moves each dimension of a tile next to the one that counts its tiles.
    pub transpose: Option<Transpose>,
    /// Joins the tiles.
    pub collapse: Option<CollapseShape>,
    /// Drops the padding.
    pub slice: ExtractSlice,
}

/// Replaces `pack` with simpler ops. With `slices_one_tile`, a pack that only pads is a pad and an
/// insertion.
pub fn lower_pack(rw: &mut Rewriter, pack: Pack, slices_one_tile: bool) -> LoweredPack {
    rw.position_before(*pack);
    let source = pack.source(rw);
    let dest = pack.dest(rw);
    let packing = pack.packing(rw);
    let rank = shape_of(rw, source).len();
    let view = StripMined::of(&packing, rank);
    let view_shape = permute(shape_of(rw, dest), &view.order);

    let low = vec![OpFoldResult::index(0); rank];
    let mut high = low.clone();
    for (&dim, &tile) in packing.tiled_dims.iter().zip(&packing.tile_sizes) {
        let dim = dim as usize;
        let size = tensor::dim(rw, source, dim);
        let count = tensor::dim(rw, dest, view.order[view.groups[dim][0]] as usize);
        high[dim] = index::apply(rw, d(0) * s(0) - d(1), &[count, size], &[tile]);
    }
    let element = match pack.padding_value(rw) {
        Some(element) => element,
        None => assemble::zero(rw, source.ty(rw).element_type()),
    };
    let padded_shape = collapsed_shape(&view_shape, &view.groups);
    let pad = pad_to_shape(rw, source, [&low, &high], element, &padded_shape);
    let padded = tensor::cast_to(rw, pad.padded(rw), source.ty(rw).with_shape(&padded_shape));

    if slices_one_tile && layout::is_one_plain_tile(rw, &packing, dest) {
        let whole = Slice::from_origin(indexing::typed_sizes(rw, dest));
        let insert = tensor::InsertSlice::build(rw, padded, dest, &whole);
        rw.replace_op_with(*pack, *insert);
        return LoweredPack { pad, expand: None, transpose: None };
    }
    let sizes = expanded_sizes(rw, padded, dest, &view);
    let expand = ExpandShape::build(rw, padded, &view.groups, &sizes);
    let order = invert_permutation(&view.order);
    let transpose = Transpose::build(rw, expand.expanded(rw), dest, &order);
    rw.replace_op_with(*pack, *transpose);
    LoweredPack { pad, expand: Some(expand), transpose: Some(transpose) }
}

/// A pad whose type has the static sizes of `shape`, and any others that its operands imply.
fn pad_to_shape(
    rw: &mut Rewriter,
    source: Value,
    [low, high]: [&[OpFoldResult]; 2],
    element: Value,
    shape: &[i64],
) -> tensor::Pad {
    let mut shape = shape.to_vec();
    for (dim, &size) in shape_of(rw, source).iter().enumerate() {
        if let (OpFoldResult::Attr(amount), true) = (high[dim], size != DYNAMIC) {
            shape[dim] = size.saturating_add(amount.as_i64().unwrap_or(0));
        }
    }
    tensor::Pad::build_as(rw, source, low, high, element, source.ty(rw).with_shape(&shape))
}

/// The sizes of the strip-mined view of `dest`, which has the elements of `padded`.
fn expanded_sizes(
    rw: &mut Rewriter,
    padded: Value,
    dest: Value,
    view: &StripMined,
) -> Vec<OpFoldResult> {
    let shape = permute(shape_of(rw, dest), &view.order);
    let mut sizes = assemble::constants(&shape);
    let wholes = indexing::typed_sizes(rw, padded);
    for (group, whole) in view.groups.iter().zip(wholes) {
        match group[..] {
            [only] => sizes[only] = whole,
            [count, tile] if shape[count] == DYNAMIC && shape[tile] != DYNAMIC => {
                let [whole, tile] = [whole, sizes[tile]].map(|it| arith::index_value(rw, it));
                let quotient = arith::DivSI::create(rw, whole, tile);
                sizes[count] = rw.fold_new(*quotient)[0].into();
            }
            _ => {
                for &dim in group {
                    sizes[dim] = assemble::typed_size(rw, dest, view.order[dim] as usize);
                }
            }
        }
    }
    sizes
}

/// Replaces `unpack` with simpler ops. With `slices_one_tile`, one that only drops padding is a slice.
pub fn lower_unpack(rw: &mut Rewriter, unpack: Unpack, slices_one_tile: bool) -> LoweredUnpack {
    rw.position_before(*unpack);
    let source = unpack.source(rw);
    let dest = unpack.dest(rw);
    let packing = unpack.packing(rw);
    let rank = shape_of(rw, dest).len();
    if slices_one_tile && layout::is_one_plain_tile(rw, &packing, source) {
        let mut sizes = vec![OpFoldResult::index(1); rank];
        sizes.extend(indexing::typed_sizes(rw, dest));
        let slice = ExtractSlice::build_as(rw, source, &Slice::from_origin(sizes), dest.ty(rw));
        rw.replace_op_with(*unpack, *slice);
        return LoweredUnpack { empty: None, transpose: None, collapse: None, slice };
    }
    let view = StripMined::of(&packing, rank);
    let sizes = permute(&indexing::typed_sizes(rw, source), &view.order);
    let empty = tensor::Empty::build(rw, &sizes, source.ty(rw).element_type());
    let transpose = Transpose::build(rw, source, empty.tensor(rw), &view.order);
    let collapse = CollapseShape::build(rw, transpose.result(rw, 0), &view.groups);
    let wanted = Slice::from_origin(indexing::typed_sizes(rw, dest));
    let slice = ExtractSlice::build(rw, collapse.collapsed(rw), &wanted);
    let copy = assemble::copy(rw, slice.part(rw), dest);
    rw.replace_op_with(*unpack, copy);
    LoweredUnpack {
        empty: Some(empty),
        transpose: Some(transpose),
        collapse: Some(collapse),
        slice,
    }
}
