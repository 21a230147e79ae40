//! Where the elements of a view lie, computed from where those of its source do.
//!
//! Element `[i, j]` of a strided memref is `offset + i * strides[0] + j * strides[1]` elements into
//! its base buffer. A view keeps the base and changes the numbers.

use transform_ir::prelude::*;

use crate::arith::{self, CmpIPredicate};
use crate::interfaces::Slice;
use crate::memref::{
    self, CollapseShape, ExpandShape, ExtractStridedMetadata, ReinterpretCast, SubView,
};
use crate::tensor::shape_of;
use crate::transforms::indexing::{as_values, compute, evaluate, kept, product};

/// All that there is to a strided memref.
pub(super) struct Layout {
    pub(super) base: Value,
    pub(super) offset: OpFoldResult,
    pub(super) sizes: Vec<OpFoldResult>,
    pub(super) strides: Vec<OpFoldResult>,
}

/// The strides of elements that lie in row-major order without gaps.
pub(super) fn contiguous_strides(rw: &mut Rewriter, sizes: &[OpFoldResult]) -> Vec<OpFoldResult> {
    let mut strides: Vec<_> =
        (0..sizes.len()).rev().map(|dim| product(rw, &sizes[dim + 1..])).collect();
    strides.reverse();
    strides
}

impl Layout {
    /// Takes the strided `memref` apart. What its type states is given as numbers.
    pub(super) fn of(rw: &mut Rewriter, memref: Value) -> Self {
        let metadata = ExtractStridedMetadata::create(rw, memref);
        let entries = metadata.entries(rw);
        let (sizes, strides) = entries[1..].split_at(entries.len() / 2);
        let base = metadata.base_buffer(rw);
        Self { base, offset: entries[0], sizes: sizes.to_vec(), strides: strides.to_vec() }
    }

    /// The layout of the result of `op`, if that is a subview, an expansion or a collapse.
    pub(super) fn of_view(rw: &mut Rewriter, op: Op) -> Option<Self> {
        let mut layout = if let Some(view) = op.cast::<SubView>(rw) {
            Self::of(rw, view.source(rw)).sliced(rw, view)
        } else if let Some(expand) = op.cast::<ExpandShape>(rw) {
            Self::of(rw, expand.src(rw)).expanded(rw, expand)
        } else {
            let collapse = op.cast::<CollapseShape>(rw)?;
            Self::of(rw, collapse.src(rw)).collapsed(rw, collapse)
        };
        layout.agree_with(op.result(rw, 0).ty(rw));
        Some(layout)
    }

    /// Takes over what `ty` states. It may know more, and the stride of a single element is arbitrary.
    fn agree_with(&mut self, ty: Type) {
        let (strides, offset) = ty.strides_and_offset().unwrap_or_default();
        let stated =
            [offset].into_iter().chain(ty.shape().unwrap_or(&[]).iter().copied()).chain(strides);
        let entries =
            [&mut self.offset].into_iter().chain(&mut self.sizes).chain(&mut self.strides);
        for (entry, stated) in entries.zip(stated).filter(|&(_, stated)| stated != DYNAMIC) {
            *entry = OpFoldResult::index(stated);
        }
    }

    /// The results that `memref.extract_strided_metadata` has for such a memref.
    pub(super) fn into_values(self, rw: &mut Rewriter) -> Vec<Value> {
        let entries = [vec![self.offset], self.sizes, self.strides].concat();
        [vec![self.base], as_values(rw, &entries)].concat()
    }

    /// Puts the memref together again, as one of type `ty`.
    pub(super) fn assemble(self, rw: &mut Rewriter, ty: Type) -> ReinterpretCast {
        // A view that walks backwards may come before its base, which only an operand can say.
        let is_negative = self.offset.constant_int(rw).is_some_and(|offset| offset < 0);
        let offset =
            if is_negative { arith::index_value(rw, self.offset).into() } else { self.offset };
        ReinterpretCast::create(rw, self.base, &[offset], &self.sizes, &self.strides, ty)
    }

    fn sliced(self, rw: &mut Rewriter, view: SubView) -> Self {
        let Slice { offsets, sizes, strides: steps } = view.slice(rw);
        let mut strides = Vec::new();
        let mut offset = AffineExpr::symbol(0);
        let mut inputs = vec![self.offset];
        for (dim, &stride) in self.strides.iter().enumerate() {
            strides.push(product(rw, &[steps[dim], stride]));
            offset =
                offset + AffineExpr::symbol(inputs.len()) * AffineExpr::symbol(inputs.len() + 1);
            inputs.extend([offsets[dim], stride]);
        }
        let dropped = view.dropped_source_dims(rw);
        Self {
            base: self.base,
            offset: evaluate(rw, offset, &[], &inputs),
            sizes: kept(&sizes, &dropped),
            strides: kept(&strides, &dropped),
        }
    }

    fn expanded(self, rw: &mut Rewriter, expand: ExpandShape) -> Self {
        let shape = shape_of(rw, expand.result(rw));
        let mut sizes = expand.sizes(rw);
        let mut strides = vec![OpFoldResult::index(1); shape.len()];
        for (source_dim, group) in expand.groups(rw).into_iter().enumerate() {
            let whole = [self.sizes[source_dim], self.strides[source_dim]];
            let parts = group[0]..group[0] + group.len();
            let (sizes, strides) = (&mut sizes[parts.clone()], &mut strides[parts.clone()]);
            split_dimension(rw, whole, &shape[parts], sizes, strides);
        }
        Self { sizes, strides, ..self }
    }

    fn collapsed(self, rw: &mut Rewriter, collapse: CollapseShape) -> Self {
        let source = collapse.src(rw).ty(rw);
        let mut sizes = Vec::new();
        let mut strides = Vec::new();
        for group in collapse.groups(rw) {
            sizes.push(product(rw, &self.sizes[group[0]..group[0] + group.len()]));
            strides.push(self.merged_stride(rw, source, &group));
        }
        Self { sizes, strides, ..self }
    }

    /// The stride of the innermost dimension of `group` that has more than one element.
    fn merged_stride(&self, rw: &mut Rewriter, source: Type, group: &[usize]) -> OpFoldResult {
        let shape = source.shape().unwrap_or(&[]);
        let mut wide = group.iter().copied().filter(|&dim| shape[dim] != 1);
        let Some(outermost) = wide.next() else {
            let mut strides = group.iter().map(|&dim| self.strides[dim]);
            return strides.find(|it| it.as_value().is_some()).unwrap_or(self.strides[group[0]]);
        };
        let mut merged = self.strides[outermost];
        for dim in wide {
            if shape[dim] != DYNAMIC || memref::has_identity_layout(source) {
                merged = self.strides[dim];
                continue;
            }
            // A size that turns out to be one leaves the stride of its dimension without meaning.
            let entries = [self.sizes[dim], OpFoldResult::index(1), merged, self.strides[dim]];
            let [size, one, outer, own] = entries.map(|entry| arith::index_value(rw, entry));
            let is_single = arith::CmpI::create(rw, CmpIPredicate::Eq, size, one).result(rw);
            merged = arith::Select::create(rw, is_single, outer, own).result(rw).into();
        }
        merged
    }
}

/// Fills in the `strides` of the dimensions that one of the given size and stride splits into. If
/// only one of their `sizes` is dynamic, that is derived too, so that it needs no operand of the view.
fn split_dimension(
    rw: &mut Rewriter,
    [size, stride]: [OpFoldResult; 2],
    shape: &[i64],
    sizes: &mut [OpFoldResult],
    strides: &mut [OpFoldResult],
) {
    let static_product = |shape: &[i64]| {
        let mut factors = shape.iter().filter(|&&size| size != DYNAMIC);
        factors.try_fold(1i64, |all, &size| all.checked_mul(size)).filter(|&all| all > 0)
    };
    let dynamic: Vec<usize> = (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC).collect();
    let (&[unknown], Some(known)) = (&dynamic[..], static_product(shape)) else {
        for (dim, slot) in strides.iter_mut().enumerate() {
            *slot = product(rw, &[&sizes[dim + 1..], &[stride]].concat());
        }
        return;
    };
    sizes[unknown] = compute(rw, [size], |[size]| size.floor_div(known));
    for (dim, slot) in strides.iter_mut().enumerate() {
        let inner = static_product(&shape[dim + 1..]).unwrap_or(1);
        *slot = match dim < unknown {
            true => compute(rw, [size, stride], |[size, stride]| {
                (size * inner).floor_div(known) * stride
            }),
            false => compute(rw, [stride], |[stride]| stride * inner),
        };
    }
}
