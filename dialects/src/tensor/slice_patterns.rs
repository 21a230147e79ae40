//! Folds and canonical forms of the slice ops.

use transform_ir::prelude::*;

use super::{
    ExtractSlice, InsertSlice, ParallelInsertSlice, SliceInsertion, cast_to, more_static_source,
    replace_with_cast, resized_splat, shape_of,
};
use crate::slice::{Slice, dropped_unit_dims, may_have_same_shape};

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

/// Replaces `extract` with an op that takes `slice` of `source`, and whose type says all that this does.
fn extract_instead(
    rw: &mut Rewriter,
    extract: ExtractSlice,
    source: Value,
    slice: &Slice,
) -> Matched {
    // Code that never runs may be out of bounds, which the verifier must not get to see.
    slice.check_in_bounds(shape_of(rw, source))?;
    let ty = reduced_type(extract.part(rw).ty(rw), slice, &extract.dropped_dims(rw));
    let part = ExtractSlice::build_as(rw, source, slice, ty).part(rw);
    replace_with_cast(rw, extract, &[part]);
    Ok(())
}

const NO_CONSTANT: &str = "no offset, size or stride is a constant operand";

/// Moves the constant operands of an extraction into its attributes and its type.
#[pattern(canonicalizes)]
fn make_extraction_static(extract: ExtractSlice, rw: &mut Rewriter) -> Matched {
    require!(has_constant_operand(rw, *extract), "{NO_CONSTANT}");
    let mut slice = extract.slice(rw);
    require!(slice.fold_constants(rw), "{NO_CONSTANT}");
    extract_instead(rw, extract, extract.source(rw), &slice)
}

/// Slices the source of a cast that forgets sizes.
#[pattern(canonicalizes)]
fn slice_before_cast(extract: ExtractSlice, rw: &mut Rewriter) -> Matched {
    let source = more_static_source(rw, extract.source(rw)).ok_or("its source hides no size")?;
    extract_instead(rw, extract, source, &extract.slice(rw))
}

/// A quick test that spares most slices the reading of their lists.
fn has_constant_operand(ir: &Ir, op: Op) -> bool {
    op.operands(ir).iter().any(|operand| operand.constant_int(ir).is_some())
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
            self.set_dest(rw, overwritten.dest(rw));
            return FoldResult::InPlace;
        }
        let writes_back = source.defined_by::<ExtractSlice>(rw).is_some_and(|extract| {
            extract.source(rw) == dest && extract.slice(rw).is_same_as(rw, &slice)
        });
        let is_empty = slice.sizes.iter().any(|size| size.constant_int(rw) == Some(0));
        (writes_back || is_empty).then_some(dest).into()
    }
}

impl SliceInsertion {
    /// For each dimension of the destination, whether the source leaves it out.
    fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dropped_unit_dims(self.static_sizes(ir), shape_of(ir, self.source(ir))).unwrap_or_default()
    }

    /// Replaces the op with one that writes `source`, cast to the type of `slice`, into `dest`.
    fn insert_instead(
        self,
        rw: &mut Rewriter,
        source: Value,
        dest: Value,
        slice: &Slice,
    ) -> Matched {
        slice.check_in_bounds(shape_of(rw, dest))?;
        let ty = reduced_type(source.ty(rw), slice, &self.dropped_dims(rw));
        require!(
            may_have_same_shape(ty, source.ty(rw)),
            "the sizes contradict those of the source"
        );
        if self.is::<InsertSlice>(rw) {
            let source = cast_to(rw, source, ty);
            let updated = InsertSlice::build(rw, source, dest, slice).updated(rw);
            replace_with_cast(rw, self, &[updated]);
            return Ok(());
        }
        // The terminator of a parallel loop may hold nothing but insertions.
        let terminator = self.parent_op(rw).ok_or("it stands in no loop")?;
        let source = rw.at(InsertPoint::Before(terminator), |rw| cast_to(rw, source, ty));
        ParallelInsertSlice::build(rw, source, dest, slice);
        rw.replace_op(self, &[]);
        Ok(())
    }
}

/// Moves the constant operands of an insertion into its attributes and the type of its source.
#[pattern(canonicalizes)]
fn make_insertion_static(insert: SliceInsertion, rw: &mut Rewriter) -> Matched {
    require!(has_constant_operand(rw, *insert), "{NO_CONSTANT}");
    let mut slice = insert.slice(rw);
    require!(slice.fold_constants(rw), "{NO_CONSTANT}");
    insert.insert_instead(rw, insert.source(rw), insert.dest(rw), &slice)
}

/// Inserts the source of a cast that forgets sizes, or into such a source.
#[pattern(canonicalizes)]
fn insert_before_casts(insert: SliceInsertion, rw: &mut Rewriter) -> Matched {
    let source = more_static_source(rw, insert.source(rw));
    let dest = more_static_source(rw, insert.dest(rw));
    require!(source.is_some() || dest.is_some(), "neither tensor hides a size");
    let source = source.unwrap_or(insert.source(rw));
    let mut slice = insert.slice(rw);
    slice.adopt_static_sizes(shape_of(rw, source), &insert.dropped_dims(rw));
    insert.insert_instead(rw, source, dest.unwrap_or(insert.dest(rw)), &slice)
}
