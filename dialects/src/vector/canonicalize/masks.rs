//! Working masks out, and dropping those that are set or clear everywhere.

use transform_ir::prelude::*;

use super::extract::inner_vector_type;
use super::sizes;
use crate::arith;
use crate::vector::mask::bounded_dims;
use crate::vector::types::{Dim, dims};
use crate::vector::{
    ConstantMask, CreateMask, Extract, ExtractStridedSlice, Mask, ShapeCast, Transpose, VScale,
};

/// The sizes of the box in which `mask` is set. Only values scale with a scalable dimension.
fn box_sizes(ir: &Ir, mask: Value) -> Result<Vec<OpFoldResult>, Refusal> {
    if let Some(created) = mask.defined_by::<CreateMask>(ir) {
        return Ok(created.sizes(ir).iter().map(|&size| size.into()).collect());
    }
    let constant = mask.defined_by::<ConstantMask>(ir).ok_or("the source is not a box of flags")?;
    Ok(OpFoldResult::join(constant.mask_dim_sizes(ir), &[]))
}

/// Replaces `op` with a mask that is set in a box. The sizes are all values, or all attributes.
fn replace_with_mask(rw: &mut Rewriter, op: Op, sizes: &[OpFoldResult]) -> Matched {
    let ty = op.result_types(rw)[0];
    let (mut constants, values) = OpFoldResult::split(sizes);
    if constants.contains(&0) {
        constants.fill(0);
    }
    let mask = if values.is_empty() {
        ConstantMask::create(rw, &constants, ty).result(rw)
    } else {
        CreateMask::create(rw, &values, ty).result(rw)
    };
    rw.replace_op(op, &[mask]);
    Ok(())
}

/// `n`, if `value` is `n * vscale`.
fn vscale_multiple(ir: &Ir, value: Value) -> Option<i64> {
    let is_vscale = |value: Value| value.defined_by::<VScale>(ir).is_some();
    if is_vscale(value) {
        return Some(1);
    }
    let product = value.defined_by::<arith::MulI>(ir)?;
    match (product.lhs(ir), product.rhs(ir)) {
        (scale, factor) | (factor, scale) if is_vscale(scale) => factor.constant_int(ir),
        _ => None,
    }
}

/// What a `vector.constant_mask` says for a dimension that is set up to `size`.
fn constant_size(ir: &Ir, size: OpFoldResult, dim: Dim) -> Option<i64> {
    match size {
        OpFoldResult::Value(size) if dim.is_scalable => {
            let is_full = vscale_multiple(ir, size).is_some_and(|multiple| multiple >= dim.size);
            is_full.then_some(dim.size).or(size.constant_int(ir).filter(|&it| it <= 0).map(|_| 0))
        }
        _ => Some(size.constant_int(ir)?.clamp(0, dim.size)),
    }
}

/// The value of every flag of `mask`, if all are known to be the same.
pub(super) fn uniform_flag(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(constant) = mask.constant(ir) {
        return constant.as_splat()?.as_bool();
    }
    let pairs = box_sizes(ir, mask).ok()?.into_iter().zip(bounded_dims(mask.ty(ir)));
    let known: Vec<_> = pairs.map(|(size, dim)| (constant_size(ir, size, dim), dim.size)).collect();
    if known.iter().any(|&(size, _)| size == Some(0)) {
        return Some(false);
    }
    known.iter().all(|&(size, full)| size == Some(full)).then_some(true)
}

impl Fold for ConstantMask {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let mask = self.result(rw);
        uniform_flag(rw, mask).map(|flag| Attr::splat(mask.ty(rw), Attr::bool(flag))).into()
    }
}

/// A mask of constant sizes is a `vector.constant_mask`.
#[pattern(canonicalizes)]
fn mask_of_constant_sizes(mask: CreateMask, rw: &mut Rewriter) -> Matched {
    let pairs = mask.sizes(rw).iter().zip(bounded_dims(mask.result(rw).ty(rw)));
    let constant =
        |(&size, dim): (&Value, Dim)| constant_size(rw, size.into(), dim).map(OpFoldResult::index);
    let sizes: Option<Vec<_>> = pairs.map(constant).collect();
    replace_with_mask(rw, *mask, &sizes.ok_or("a size is not constant")?)
}

/// The transposition of a mask is a mask with its sizes reordered.
#[pattern(canonicalizes)]
fn transpose_mask(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    let sizes = box_sizes(rw, transpose.vector(rw))?;
    let permutation = transpose.permutation(rw);
    require!(!permutation.is_empty(), "the mask has no dimensions");
    let permuted: Vec<_> = permutation.iter().map(|&dim| sizes[dim as usize]).collect();
    replace_with_mask(rw, *transpose, &permuted)
}

/// A cast that drops trailing dimensions of size 1, which are set, from a mask gives a mask.
#[pattern(canonicalizes)]
fn trim_mask(cast: ShapeCast, rw: &mut Rewriter) -> Matched {
    let sizes = box_sizes(rw, cast.source(rw))?;
    let all = dims(cast.source(rw).ty(rw));
    let kept = dims(cast.result(rw).ty(rw));
    require!(!kept.is_empty(), "no dimension is left");
    let dropped = all.strip_prefix(&kept[..]).ok_or("the leading dimensions change")?;
    let is_set = |(&size, &dim)| constant_size(rw, size, dim) == Some(1) && Dim::is_one(dim);
    require!(
        sizes[kept.len()..].iter().zip(dropped).all(is_set),
        "a dropped dimension may be clear"
    );
    replace_with_mask(rw, *cast, &sizes[..kept.len()])
}

/// Whether a mask that is set up to `size` along `dim` is set at `index`, which is negative if it
/// is not constant.
fn is_set_at(ir: &Ir, index: i64, size: OpFoldResult, dim: Dim) -> Option<bool> {
    match constant_size(ir, size, dim) {
        Some(0) => Some(false),
        Some(size) if size == dim.size => Some(true),
        _ if index < 0 => None,
        _ => Some(index < size.constant_int(ir)?),
    }
}

/// An inner vector of a mask is a mask of the inner sizes, or is clear everywhere.
#[pattern(canonicalizes)]
fn extract_from_mask(extract: Extract, rw: &mut Rewriter) -> Matched {
    let mask = extract.source(rw);
    let sizes = box_sizes(rw, mask)?;
    let ty = inner_vector_type(rw, extract)?;
    let position = extract.static_position(rw);
    let outer = position.iter().zip(&sizes).zip(dims(mask.ty(rw)));
    let rows: Vec<_> =
        outer.map(|((&index, &size), dim)| is_set_at(rw, index, size, dim)).collect();
    if rows.contains(&Some(false)) || uniform_flag(rw, mask) == Some(false) {
        let clear = arith::constant(rw, Attr::splat(ty, Attr::bool(false)));
        rw.replace_op(extract, &[clear]);
        return Ok(());
    }
    require!(!rows.contains(&None), "the position may lie outside the box");
    replace_with_mask(rw, *extract, &sizes[position.len()..])
}

/// A slice of a mask is a mask of the sizes that are left past its offsets.
#[pattern(canonicalizes)]
fn slice_of_mask(slice: ExtractStridedSlice, rw: &mut Rewriter) -> Matched {
    let mut remaining = box_sizes(rw, slice.source(rw))?;
    let extents = sizes(slice.result(rw).ty(rw));
    for ((size, offset), &extent) in remaining.iter_mut().zip(slice.offsets(rw)).zip(extents) {
        match size.as_value() {
            Some(_) if offset == 0 => {}
            Some(value) => {
                let offset = arith::constant_index(rw, offset);
                *size = arith::SubI::create(rw, value, offset).result(rw).into();
            }
            None => *size = OpFoldResult::index((size.static_entry() - offset).clamp(0, extent)),
        }
    }
    replace_with_mask(rw, *slice, &remaining)
}

/// What the region of `mask` yields.
fn yielded(ir: &Ir, mask: Mask) -> Vec<Value> {
    mask.mask_region(ir).ops(ir).last().map_or(Vec::new(), |end| end.operands(ir).to_vec())
}

/// An op needs no mask that is set everywhere.
#[pattern(canonicalizes)]
fn drop_full_mask(mask: Mask, rw: &mut Rewriter) -> Matched {
    let masked = mask.masked_op(rw).ok_or("it holds no op")?;
    require!(uniform_flag(rw, mask.mask(rw)) == Some(true), "some flags may be clear");
    let results = yielded(rw, mask);
    rw.move_op(masked, InsertPoint::Before(*mask));
    rw.replace_op(mask, &results);
    Ok(())
}

/// A `vector.mask` that holds no op gives what it yields, or selects between that and the passthru.
#[pattern(canonicalizes)]
fn drop_empty_mask(mask: Mask, rw: &mut Rewriter) -> Matched {
    require!(mask.masked_op(rw).is_none(), "it holds an op");
    let mut results = yielded(rw, mask);
    if let Some(passthru) = mask.passthru(rw) {
        let flags = mask.mask(rw);
        let ty = passthru.ty(rw);
        let fits = mask.result_types(rw) == [ty] && dims(ty) == dims(flags.ty(rw));
        require!(fits, "the mask and the passthru do not have the shape of the result");
        results[0] = arith::Select::create(rw, flags, results[0], passthru).result(rw);
    }
    rw.replace_op(mask, &results);
    Ok(())
}
