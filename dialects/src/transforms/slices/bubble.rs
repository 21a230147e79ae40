//! Taking a slice before a reshape, so that it meets the op that makes the data.
//!
//! ```text
//! extract_slice (expand_shape %t into 6x4) [2, 0] [3, 4]      becomes      expand_shape (extract_slice %t [8] [12]) into 3x4
//! ```
//!
//! The elements have to be a box on both sides of the reshape. Within a group of dimensions that means:
//! single indices, then one range, then whole dimensions.

use transform_ir::prelude::*;

use crate::interfaces::Slice;
use crate::interfaces::slice::same_index;
use crate::tensor::{self, CollapseShape, ExpandShape, ExtractSlice, shape_of};
use crate::transforms::indexing::product;
use crate::{affine, arith};

/// Takes slices before reshapes, and not after them.
#[pattern_set]
pub struct BubbleUp;

/// A slice of a reshape is a reshape of a slice, if the same elements form one there.
#[pattern(set = BubbleUp)]
fn bubble_up(extract: ExtractSlice, rw: &mut Rewriter) -> Matched {
    slice_before_reshape(rw, extract).map(drop)
}

/// Replaces `extract`, whose source is an expansion or a collapse, with such a reshape of a slice.
/// Returns that slice.
///
/// # Errors
/// If the slice has strides or drops dimensions, or its elements are not known to be a box before the reshape.
pub fn slice_before_reshape(
    rw: &mut Rewriter,
    extract: ExtractSlice,
) -> Result<ExtractSlice, Refusal> {
    let reshaped = extract.source(rw);
    let expand = reshaped.defined_by::<ExpandShape>(rw);
    let collapse = reshaped.defined_by::<CollapseShape>(rw);
    let source = expand.map(|it| it.src(rw)).or(collapse.map(|it| it.src(rw)));
    let source = source.ok_or("the source is no reshape")?;
    let slice = extract.slice(rw);
    require!(!extract.dropped_dims(rw).contains(&true), "the slice drops dimensions");
    require!(slice.has_unit_strides(rw), "the slice has strides");

    rw.position_before(extract);
    rw.try_or_rollback(|rw| {
        let before = match expand {
            Some(expand) => before_expansion(rw, expand, &slice),
            None => collapse.and_then(|collapse| before_collapse(rw, collapse, &slice)),
        };
        let before = before.ok_or("the elements may be no box before the reshape")?;
        before.check_in_bounds(shape_of(rw, source))?;
        let earlier = ExtractSlice::build(rw, source, &before);
        let part = earlier.part(rw);
        let groups =
            expand.map(|it| it.groups(rw)).or(collapse.map(|it| it.groups(rw))).unwrap_or_default();
        let replacement = match expand {
            Some(_) => ExpandShape::build(rw, part, &groups, &slice.sizes).expanded(rw),
            None => CollapseShape::build(rw, part, &groups).collapsed(rw),
        };
        tensor::replace_with_cast(rw, *extract, &[replacement]);
        Ok(earlier)
    })
}

/// The same elements as a slice of the source, if they are contiguous within each group.
fn before_expansion(rw: &mut Rewriter, expand: ExpandShape, slice: &Slice) -> Option<Slice> {
    let groups = expand.groups(rw);
    let extents = expand.sizes(rw);
    let is_whole = |&dim: &usize| {
        let asks_result = |size: tensor::Dim| {
            size.source(rw) == expand.expanded(rw) && size.constant_dimension(rw) == Some(dim)
        };
        let asked = slice.sizes[dim].as_value().and_then(|size| size.defined_by::<tensor::Dim>(rw));
        slice.offsets[dim].constant_int(rw) == Some(0)
            && (same_index(rw, slice.sizes[dim], extents[dim]) || asked.is_some_and(asks_result))
    };
    let is_unit = |dim: &&usize| slice.sizes[**dim].constant_int(rw) == Some(1);
    if !groups.iter().all(|group| group.iter().skip_while(is_unit).skip(1).all(is_whole)) {
        return None;
    }
    let merge = |group: &Vec<usize>| {
        let size = product(rw, &slice.sizes[group[0]..][..group.len()]);
        let offsets: Vec<Value> =
            group.iter().map(|&dim| arith::index_value(rw, slice.offsets[dim])).collect();
        let basis: Vec<OpFoldResult> =
            group.iter().map(|&dim| tensor::dim(rw, expand.expanded(rw), dim)).collect();
        let offset = affine::LinearizeIndex::build(rw, &offsets, &basis, true).linear_index(rw);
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
