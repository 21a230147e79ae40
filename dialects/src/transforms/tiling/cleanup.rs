//! Simplifying what tiling leaves behind, and clearing the way for fusion.

use transform_ir::prelude::*;

use super::index::{self, d, s};
use crate::slice::{Slice, same_index};
use crate::tensor::{self, CollapseShape, ExpandShape, ExtractSlice, shape_of};
use crate::{affine, arith, memref, scf};

/// The canonicalizations of structured ops, and of the ops that tiling puts around them.
#[pattern_set(includes(
    canonicalizations_of::<affine::Apply>(),
    canonicalizations_of::<affine::For>(),
    canonicalizations_of::<affine::Min>(),
    canonicalizations_of::<affine::Max>(),
    canonicalizations_of::<memref::SubView>(),
    canonicalizations_of::<memref::View>(),
    canonicalizations_of::<scf::For>(),
    canonicalizations_of::<scf::Parallel>(),
    canonicalizations_of::<tensor::Cast>(),
    canonicalizations_of::<tensor::Empty>(),
    canonicalizations_of::<tensor::ExtractSlice>(),
    canonicalizations_of::<tensor::InsertSlice>(),
    canonicalizations_of::<tensor::Pad>(),
))]
pub struct TilingCanonicalization;

/// Applies the canonicalizations of any `linalg` op.
#[pattern(set = TilingCanonicalization)]
fn canonicalize_linalg(op: Op, rw: &mut Rewriter) -> Matched {
    let name = op.name(rw);
    require!(name.dialect() == "linalg" && name.canonicalize(rw, op), "none applies");
    Ok(())
}

/// Adds [`TilingCanonicalization`] to `patterns`.
pub fn add_tiling_canonicalizations(patterns: &mut PatternSet) {
    patterns.include(TilingCanonicalization);
}

/// Moves `extract` above the op that makes its source, and returns the slice that replaces it.
pub(super) fn hoist_slice(rw: &mut Rewriter, extract: ExtractSlice) -> Option<ExtractSlice> {
    let (source, slice) = (extract.source(rw), extract.slice(rw));
    let producer = source.defining_op(rw)?;
    if extract.dropped_dims(rw).contains(&true) || !slice.has_unit_strides(rw) {
        return None;
    }
    rw.position_before(*extract);
    let part_type = source.ty(rw).with_shape(&slice.shape());
    let (earlier, value) = if let Some(expand) = producer.cast::<ExpandShape>(rw) {
        let collapsed = before_expansion(rw, expand, &slice)?;
        let earlier = ExtractSlice::build(rw, expand.src(rw), &collapsed);
        (
            earlier,
            ExpandShape::build(rw, earlier.part(rw), &expand.groups(rw), &slice.sizes).expanded(rw),
        )
    } else if let Some(collapse) = producer.cast::<CollapseShape>(rw) {
        let expanded = before_collapse(rw, collapse, &slice)?;
        let earlier = ExtractSlice::build(rw, collapse.src(rw), &expanded);
        (earlier, CollapseShape::build(rw, earlier.part(rw), &collapse.groups(rw)).collapsed(rw))
    } else {
        let (whole, slice) = match producer.cast::<ExtractSlice>(rw) {
            Some(outer) => (outer.source(rw), within(rw, outer, slice)),
            None => (tensor::more_static_source(rw, source)?, slice),
        };
        slice.check_in_bounds(shape_of(rw, whole)).ok()?;
        let earlier = if slice.rank() == extract.slice(rw).rank() {
            ExtractSlice::build(rw, whole, &slice)
        } else {
            ExtractSlice::build_as(rw, whole, &slice, part_type)
        };
        (earlier, earlier.part(rw))
    };
    tensor::replace_with_cast(rw, *extract, &[value]);
    Some(earlier)
}

/// The `inner` slice of the result of `outer`, as a slice of its source.
fn within(rw: &mut Rewriter, outer: ExtractSlice, mut inner: Slice) -> Slice {
    for (dim, _) in outer.dropped_dims(rw).into_iter().enumerate().filter(|it| it.1) {
        inner.offsets.insert(dim, OpFoldResult::index(0));
        inner.sizes.insert(dim, OpFoldResult::index(1));
    }
    let Slice { offsets, strides, .. } = outer.slice(rw);
    let offset = |dim: usize| {
        index::apply(rw, s(0) * s(1) + s(2), &[], &[inner.offsets[dim], strides[dim], offsets[dim]])
    };
    Slice { offsets: (0..strides.len()).map(offset).collect(), sizes: inner.sizes, strides }
}

/// The same elements as a slice of the source, if they are contiguous within each group.
fn before_expansion(rw: &mut Rewriter, expand: ExpandShape, slice: &Slice) -> Option<Slice> {
    let (groups, extents) = (expand.groups(rw), expand.sizes(rw));
    let is_whole = |&dim: &usize| {
        let asks_result = |size: tensor::Dim| {
            size.source(rw) == expand.expanded(rw) && size.constant_dimension(rw) == Some(dim)
        };
        let asked =
            index::as_value(slice.sizes[dim]).and_then(|size| size.defined_by::<tensor::Dim>(rw));
        slice.offsets[dim].constant_int(rw) == Some(0)
            && (same_index(rw, slice.sizes[dim], extents[dim]) || asked.is_some_and(asks_result))
    };
    let is_unit = |dim: &&usize| slice.sizes[**dim].constant_int(rw) == Some(1);
    if !groups.iter().all(|group| group.iter().skip_while(is_unit).skip(1).all(is_whole)) {
        return None;
    }
    let merge = |group: &Vec<usize>| {
        let multiply =
            |product, &dim: &usize| index::apply(rw, d(0) * s(0), &[product], &[slice.sizes[dim]]);
        let size = group.iter().fold(OpFoldResult::index(1), multiply);
        let offsets: Vec<Value> =
            group.iter().map(|&dim| arith::index_value(rw, slice.offsets[dim])).collect();
        let basis: Vec<OpFoldResult> =
            group.iter().map(|&dim| tensor::dim(rw, expand.expanded(rw), dim)).collect();
        let offset = affine::LinearizeIndex::build(rw, &offsets, &basis, true).result(rw, 0);
        (OpFoldResult::Value(offset), size)
    };
    let (offsets, sizes) = groups.iter().map(merge).unzip();
    Some(Slice::contiguous(offsets, sizes))
}

/// The same elements as a slice of the source, if they form a box there.
fn before_collapse(ir: &Ir, collapse: CollapseShape, slice: &Slice) -> Option<Slice> {
    let shape = shape_of(ir, collapse.src(ir));
    let mut expanded = Slice::from_origin(vec![OpFoldResult::index(1); shape.len()]);
    for (dim, group) in collapse.groups(ir).into_iter().enumerate() {
        let wide: Vec<usize> = group.into_iter().filter(|&it| shape[it] != 1).collect();
        if let [only] = wide[..] {
            (expanded.offsets[only], expanded.sizes[only]) = (slice.offsets[dim], slice.sizes[dim]);
            continue;
        }
        let (mut offset, mut size) =
            (slice.offsets[dim].constant_int(ir)?, slice.sizes[dim].constant_int(ir)?);
        for &part in wide.iter().rev() {
            let extent = Some(shape[part]).filter(|&extent| extent > 0)?;
            let (start, length) = (offset % extent, size.min(extent));
            if length <= 0 || size % length != 0 || start + length > extent {
                return None;
            }
            (expanded.offsets[part], expanded.sizes[part]) =
                (OpFoldResult::index(start), OpFoldResult::index(length));
            (offset, size) = (offset / extent, size / length);
        }
        (offset == 0 && size == 1).then_some(())?;
    }
    Some(expanded)
}
