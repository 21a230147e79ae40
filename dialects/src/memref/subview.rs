//! `memref.subview`.

use transform_ir::prelude::*;

use super::ReinterpretCast;
use super::cast::replace_with_cast;
use super::source_of_erasing_cast;
use super::types::{add, multiply, shape_of, strided_like, verify_same_storage};
use crate::slice::{Slice, all_equal_to, dropped_unit_dims, static_list};

/// A view of a rectangular part of a memref, which may leave out dimensions of size one.
#[op(
    name = "memref.subview",
    format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets) \
              custom<DynamicIndexList>($sizes, $static_sizes) \
              custom<DynamicIndexList>($strides, $static_strides) \
              attr-dict `:` type($source) `to` type($result)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "subview"
)]
pub struct SubView {
    #[operand]
    source: AnyMemRef,
    /// The first index along each dimension.
    #[mixed(operands = "offsets", constants = "static_offsets")]
    mixed_offsets: Vec<OpFoldResult>,
    /// The number of elements along each dimension.
    #[mixed(operands = "sizes", constants = "static_sizes")]
    mixed_sizes: Vec<OpFoldResult>,
    /// The distance between neighbours along each dimension.
    #[mixed(operands = "strides", constants = "static_strides")]
    mixed_strides: Vec<OpFoldResult>,
    #[result]
    result: AnyMemRef,
}

/// Which unit dimensions to drop from the strided type `full` to get the sizes and strides of
/// `reduced`. Where there is a choice, the earliest are dropped.
fn dropped_between(full: Type, reduced: Type) -> Option<Vec<bool>> {
    let dims = |ty: Type| Some(shape_of(ty).iter().copied().zip(ty.strides_and_offset()?.0).rev());
    let mut kept = dims(reduced)?.peekable();
    let mut dropped: Vec<bool> = dims(full)?
        .map(|dim| {
            if kept.next_if_eq(&dim).is_some() { Some(false) } else { (dim.0 == 1).then_some(true) }
        })
        .collect::<Option<_>>()?;
    dropped.reverse();
    kept.next().is_none().then_some(dropped)
}

impl SubView {
    /// The type of `slice` of a memref of type `source`, without the `dropped` dimensions.
    /// `None` if `source` is not strided.
    pub fn infer_type(source: Type, slice: &Slice, dropped: &[bool]) -> Option<Type> {
        let (source_strides, source_offset) = source.strides_and_offset()?;
        let scaled =
            |list| static_list(list).into_iter().zip(&source_strides).map(|(a, &b)| multiply(a, b));
        let offset = scaled(&slice.offsets).fold(source_offset, add);
        let (shape, strides): (Vec<i64>, Vec<i64>) =
            (slice.shape().into_iter().zip(scaled(&slice.strides)))
                .enumerate()
                .filter_map(|(dim, entry)| (dropped.get(dim) != Some(&true)).then_some(entry))
                .unzip();
        Some(strided_like(source, &shape, &strides, offset))
    }

    /// Creates a view of the same rank as `source`, which must have a strided layout.
    pub fn build(rw: &mut Rewriter, source: Value, slice: &Slice) -> Self {
        let source_type = source.ty(rw);
        let ty = Self::infer_type(source_type, slice, &[]).unwrap_or(source_type);
        Self::build_with_type(rw, source, slice, ty)
    }

    /// Creates a view of the type `ty`, which may have a lower rank.
    pub fn build_with_type(rw: &mut Rewriter, source: Value, slice: &Slice, ty: Type) -> Self {
        Self::create(rw, source, &slice.offsets, &slice.sizes, &slice.strides, ty)
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        Self::infer_type(self.source(ir).ty(ir), &self.slice(ir), &[])
            .and_then(|full| dropped_between(full, self.result(ir).ty(ir)))
            .unwrap_or_default()
    }

    /// As [`dropped_dims`](Self::dropped_dims), but where there is a choice, it goes by the strides
    /// of the source. Each choice names the same elements, and this is the one that `mlir-opt` shows.
    pub(crate) fn dropped_source_dims(self, ir: &Ir) -> Vec<bool> {
        let sized = self.source(ir).ty(ir).strides_and_offset().map(|(strides, offset)| {
            strided_like(self.source(ir).ty(ir), self.static_sizes(ir), &strides, offset)
        });
        let dropped = sized.and_then(|full| dropped_between(full, self.result(ir).ty(ir)));
        dropped.unwrap_or_else(|| self.dropped_dims(ir))
    }

    /// Replaces the view with an equivalent one whose type is as static as it can be.
    fn rebuild(self, rw: &mut Rewriter, source: Value, slice: &Slice) -> Matched {
        let source_type = source.ty(rw);
        let ty = Self::infer_type(source_type, slice, &self.dropped_dims(rw));
        let ty = ty.ok_or("the source has no strides")?;
        // Code that never runs may be out of bounds, which the verifier must not get to see.
        slice.check_in_bounds(shape_of(source_type))?;
        let view = Self::build_with_type(rw, source, slice, ty).result(rw);
        replace_with_cast(rw, self, view)
    }
}

#[for_ops(SubView, ReinterpretCast)]
impl Self {
    /// The offsets, sizes and strides. A `memref.reinterpret_cast` has one offset.
    pub fn slice(self, ir: &Ir) -> Slice {
        Slice {
            offsets: self.mixed_offsets(ir),
            sizes: self.mixed_sizes(ir),
            strides: self.mixed_strides(ir),
        }
    }

    pub(super) fn static_lists(self, ir: &Ir) -> [&'static [i64]; 3] {
        [self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir)]
    }
}

impl Verify for SubView {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        Slice::verify_lists(ir, **self, self.static_lists(ir), [shape_of(source).len(); 3])?;
        verify_same_storage(ir, **self, source, result)?;
        let slice = self.slice(ir);
        let Some(full) = Self::infer_type(source, &slice, &[]) else {
            return Err(self.error(ir, format_args!("base type '{source}' is not strided")));
        };
        let offset = |ty: Type| ty.strides_and_offset().map(|(_, offset)| offset);
        if offset(full) != offset(result) || dropped_between(full, result).is_none() {
            let sizes_match = dropped_unit_dims(shape_of(full), shape_of(result)).is_some();
            let part = if sizes_match { "layout" } else { "sizes" };
            return Err(self.error(
                ir,
                format_args!("expected result type to be '{full}' or a rank-reduced version. (mismatch of result {part})"),
            ));
        }
        slice.check_in_bounds(shape_of(source)).map_err(|message| self.error(ir, message))
    }
}

impl Fold for SubView {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, slice) = (self.source(rw), self.slice(rw));
        let ty = source.ty(rw);
        let repeats_source = || {
            all_equal_to(rw, &slice.offsets, 0)
                && slice.has_unit_strides(rw)
                && source
                    .defined_by::<Self>(rw)
                    .is_some_and(|inner| inner.slice(rw).sizes == slice.sizes)
        };
        let is_whole =
            ty == self.result(rw).ty(rw) && (slice.is_whole(rw, shape_of(ty)) || repeats_source());
        is_whole.then_some(source).into()
    }
}

/// Moves the constant operands of a subview into its attributes and its type.
#[pattern(canonicalizes)]
fn make_subview_static(view: SubView, rw: &mut Rewriter) -> Matched {
    let mut slice = view.slice(rw);
    require!(slice.fold_constants(rw), "no offset, size or stride is a constant operand");
    view.rebuild(rw, view.source(rw), &slice)
}

/// Views the source of a cast that only forgets static facts.
#[pattern(canonicalizes)]
fn subview_before_cast(view: SubView, rw: &mut Rewriter) -> Matched {
    let source = source_of_erasing_cast(rw, view.source(rw)).ok_or("its source hides nothing")?;
    view.rebuild(rw, source, &view.slice(rw))
}

/// A view of all of a buffer is a cast of it.
#[pattern(canonicalizes)]
fn drop_whole_subview(view: SubView, rw: &mut Rewriter) -> Matched {
    let source = view.source(rw);
    let shape = shape_of(source.ty(rw));
    require!(view.result(rw).ty(rw).rank() == Some(shape.len()), "it drops a dimension");
    require!(view.slice(rw).is_whole(rw, shape), "it may leave elements out");
    replace_with_cast(rw, view, source)
}
