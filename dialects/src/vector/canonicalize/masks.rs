//! Working masks out, and dropping those that are set or clear everywhere.

use transform_ir::prelude::*;

use super::{replace, sizes};
use crate::arith;
use crate::slice::{mixed_list, split_mixed_list};
use crate::vector::mask::bounded_dims;
use crate::vector::types::{Dim, dims};
use crate::vector::{ConstantMask, CreateMask, Extract, Mask, VScale};

/// The sizes of the box in which `mask` is set. Only values scale with a scalable dimension.
fn box_sizes(ir: &Ir, mask: Value) -> Option<Vec<OpFoldResult>> {
    let given = mask.defined_by::<CreateMask>(ir).map(|op| op.sizes(ir));
    let given = given.map(|sizes| sizes.iter().map(|&size| size.into()).collect());
    given.or_else(|| Some(mixed_list(mask.defined_by::<ConstantMask>(ir)?.mask_dim_sizes(ir), &[])))
}

/// A mask of type `ty` that is set in a box. The sizes are all values, or all attributes.
fn build_mask(rw: &mut Rewriter, sizes: &[OpFoldResult], ty: Type) -> Value {
    match split_mixed_list(sizes) {
        (statics, values) if values.is_empty() => constant_mask(rw, statics, ty),
        (_, values) => CreateMask::create(rw, &values, ty).result(rw),
    }
}

fn constant_mask(rw: &mut Rewriter, mut sizes: Vec<i64>, ty: Type) -> Value {
    if sizes.contains(&0) {
        sizes.fill(0);
    }
    ConstantMask::create(rw, &sizes, ty).result(rw)
}

/// `n`, if `value` is `n * vscale`.
fn vscale_multiple(ir: &Ir, value: Value) -> Option<i64> {
    let is_vscale = |value: Value| value.defined_by::<VScale>(ir).is_some();
    if is_vscale(value) {
        return Some(1);
    }
    let product = value.defined_by::<arith::MulI>(ir)?;
    let (lhs, rhs) = (product.lhs(ir), product.rhs(ir));
    [(lhs, rhs), (rhs, lhs)].into_iter().find(|it| is_vscale(it.0))?.1.constant_int(ir)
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
    let pairs = box_sizes(ir, mask)?.into_iter().zip(bounded_dims(mask.ty(ir)));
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

impl Canonicalize for CreateMask {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let ty = self.result(rw).ty(rw);
        let pairs = self.sizes(rw).iter().zip(bounded_dims(ty));
        let sizes: Option<Vec<i64>> =
            pairs.map(|(&size, dim)| constant_size(rw, size.into(), dim)).collect();
        let mask = sizes.map(|sizes| constant_mask(rw, sizes, ty));
        replace(rw, **self, mask)
    }
}

/// The transposition of `mask`, as a mask of its own.
pub(super) fn transpose_mask(
    rw: &mut Rewriter,
    mask: Value,
    permutation: &[i64],
    ty: Type,
) -> Option<Value> {
    let sizes = box_sizes(rw, mask).filter(|sizes| sizes.len() == permutation.len())?;
    let permuted: Vec<_> = permutation.iter().map(|&dim| sizes[dim as usize]).collect();
    Some(build_mask(rw, &permuted, ty))
}

/// `mask` without trailing dimensions of size 1 that are set, if that gives it the type `ty`.
pub(super) fn trim_mask(rw: &mut Rewriter, mask: Value, ty: Type) -> Option<Value> {
    let (sizes, all, kept) = (box_sizes(rw, mask)?, dims(mask.ty(rw)), dims(ty));
    let dropped = all.strip_prefix(&kept[..]).filter(|_| !kept.is_empty())?;
    let is_set = |(&size, &dim)| constant_size(rw, size, dim) == Some(1) && Dim::is_one(dim);
    let is_same = sizes[kept.len()..].iter().zip(dropped).all(is_set);
    is_same.then(|| build_mask(rw, &sizes[..kept.len()], ty))
}

/// The inner vector of a mask that `extract` reads, as a mask of its own.
pub(super) fn extract_from_mask(rw: &mut Rewriter, extract: Extract) -> Option<Value> {
    let (mask, ty) = (extract.source(rw), extract.result(rw).ty(rw));
    let (sizes, position) = (box_sizes(rw, mask)?, extract.static_position(rw));
    let is_set = |((&index, &size), dim): ((&i64, &OpFoldResult), Dim)| match constant_size(
        rw, size, dim,
    )? {
        0 => Some(false),
        size if size == dim.size => Some(true),
        size => (index >= 0).then_some(index < size),
    };
    let rows: Vec<_> = position.iter().zip(&sizes).zip(dims(mask.ty(rw))).map(is_set).collect();
    if rows.contains(&Some(false)) || uniform_flag(rw, mask) == Some(false) {
        return Some(arith::constant(rw, Attr::splat(ty, Attr::bool(false))));
    }
    (!rows.contains(&None)).then(|| build_mask(rw, &sizes[position.len()..], ty))
}

/// The box of type `ty` at `offsets` in `mask`, as a mask of its own.
pub(super) fn slice_of_mask(
    rw: &mut Rewriter,
    mask: Value,
    offsets: &[i64],
    ty: Type,
) -> Option<Value> {
    let given = box_sizes(rw, mask)?;
    let remaining = |((size, &offset), &extent): ((OpFoldResult, &i64), &i64)| match size {
        OpFoldResult::Value(_) if offset == 0 => Some(size),
        OpFoldResult::Value(size) => {
            let offset = arith::constant_index(rw, offset);
            Some(arith::SubI::create(rw, size, offset).result(rw).into())
        }
        OpFoldResult::Attr(size) => {
            Some(OpFoldResult::index((size.as_i64()? - offset).clamp(0, extent)))
        }
    };
    let sizes: Option<Vec<_>> =
        given.into_iter().zip(offsets).zip(sizes(ty)).map(remaining).collect();
    Some(build_mask(rw, &sizes?, ty))
}

impl Canonicalize for Mask {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let Some(end) = self.mask_region(rw).ops(rw).last() else { return false };
        let (mask, mut results) = (self.mask(rw), end.operands(rw).to_vec());
        match (self.masked_op(rw), self.passthru(rw), &mut results[..]) {
            (Some(masked), ..) if uniform_flag(rw, mask) == Some(true) => {
                rw.move_op(masked, InsertPoint::Before(**self));
            }
            (None, None, _) => {}
            (None, Some(passthru), [value])
                if value.ty(rw) == passthru.ty(rw) && dims(value.ty(rw)) == dims(mask.ty(rw)) =>
            {
                *value = arith::Select::create(rw, mask, *value, passthru).result(rw);
            }
            _ => return false,
        }
        rw.replace_op(**self, &results);
        true
    }
}
