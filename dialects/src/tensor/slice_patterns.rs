//! Folds and canonical forms of the slice ops.

use transform_ir::prelude::*;

use super::slices::build_insertion;
use super::{
    ExtractSlice, InsertSlice, ParallelInsertSlice, cast_to, more_static_source, replace_with_cast,
    resized_splat, shape_of,
};
use crate::slice::{Slice, compatible_shapes, dropped_unit_dims};

/// The type of `slice`, without the `dropped` dimensions.
fn reduced_type(like: Type, slice: &Slice, dropped: &[bool]) -> Type {
    let kept = slice.shape().into_iter().zip(dropped).filter(|(_, dropped)| !**dropped);
    like.with_shape(&kept.map(|(size, _)| size).collect::<Vec<_>>())
}

impl Fold for ExtractSlice {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.part(rw).ty(rw));
        if let Some(splat) = resized_splat(constants[0], ty) {
            return splat.into();
        }
        if source.ty(rw) == ty && self.slice(rw).is_whole(rw, shape_of(rw, source)) {
            return source.into();
        }
        let insert = source.defined_by::<InsertSlice>(rw);
        let written = insert.filter(|insert| insert.slice(rw).is_same_as(rw, &self.slice(rw)));
        written.map(|insert| insert.source(rw)).filter(|value| value.ty(rw) == ty).into()
    }
}

impl Canonicalize for ExtractSlice {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (mut source, mut slice) = (self.source(rw), self.slice(rw));
        if !slice.fold_constants(rw) {
            let Some(precise) = more_static_source(rw, source) else { return false };
            source = precise;
        }
        if slice.check_in_bounds(shape_of(rw, source)).is_err() {
            return false;
        }
        let ty = reduced_type(self.part(rw).ty(rw), &slice, &self.dropped_dims(rw));
        let part = ExtractSlice::build_as(rw, source, &slice, ty).part(rw);
        replace_with_cast(rw, **self, &[part]);
        true
    }
}

impl Fold for InsertSlice {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (source, dest, slice) = (self.source(rw), self.dest(rw), self.slice(rw));
        if source.ty(rw) == dest.ty(rw) && slice.is_whole(rw, shape_of(rw, dest)) {
            return source.into();
        }
        if let Some(overwritten) = dest.defined_by::<InsertSlice>(rw)
            && overwritten.slice(rw).is_same_as(rw, &slice)
        {
            let original = overwritten.dest(rw);
            rw.set_operand(**self, 1, original);
            return FoldResult::InPlace;
        }
        let writes_back = source.defined_by::<ExtractSlice>(rw).is_some_and(|extract| {
            extract.source(rw) == dest && extract.slice(rw).is_same_as(rw, &slice)
        });
        let is_empty = slice.sizes.iter().any(|size| size.constant_int(rw) == Some(0));
        (writes_back || is_empty).then_some(dest).into()
    }
}

/// Makes the types and lists of either kind of insertion as static as its operands allow.
fn make_insertion_more_static(rw: &mut Rewriter, op: Op) -> Option<()> {
    let (mut source, mut dest, mut slice) =
        (op.operand(rw, 0), op.operand(rw, 1), Slice::of(rw, op));
    let dropped = dropped_unit_dims(&slice.shape(), shape_of(rw, source))?;
    if !slice.fold_constants(rw) {
        let precise = (more_static_source(rw, source), more_static_source(rw, dest));
        if precise == (None, None) {
            return None;
        }
        (source, dest) = (precise.0.unwrap_or(source), precise.1.unwrap_or(dest));
        let kept = slice.sizes.iter_mut().zip(&dropped).filter(|(_, dropped)| !**dropped);
        for ((size, _), &known) in kept.zip(shape_of(rw, source)) {
            if known != DYNAMIC {
                *size = OpFoldResult::index(known);
            }
        }
    }
    slice.check_in_bounds(shape_of(rw, dest)).ok()?;
    let ty = reduced_type(source.ty(rw), &slice, &dropped);
    if !compatible_shapes(ty.shape()?, shape_of(rw, source)) {
        return None;
    }
    // The terminator of a parallel loop may hold nothing but insertions.
    let anchor = if op.is::<InsertSlice>(rw) { op } else { op.parent_op(rw)? };
    let source = rw.at(InsertPoint::Before(anchor), |rw| cast_to(rw, source, ty));
    let results = build_insertion(rw, op.name(rw), source, dest, &slice).results(rw).to_vec();
    replace_with_cast(rw, op, &results);
    Some(())
}

impl Canonicalize for InsertSlice {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        make_insertion_more_static(rw, **self)
            .or_else(|| crate::linalg::insert_without_padding(rw, *self))
            .is_some()
    }
}

impl Canonicalize for ParallelInsertSlice {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        make_insertion_more_static(rw, **self).is_some()
    }
}
