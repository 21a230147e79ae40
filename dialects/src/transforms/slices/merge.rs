//! Making one slice op of two.
//!
//! ```text
//! extract_slice (extract_slice %t[4] [6] [2]) [1] [2] [1]      becomes      extract_slice %t[6] [2] [2]
//! ```

use transform_ir::prelude::*;

use super::{extracted, inserted};
use crate::analysis::bounds;
use crate::interfaces::slice::dropped_unit_dims;
use crate::interfaces::{Quantity, Slice};
use crate::tensor::{ExtractSlice, InsertSlice, SliceInsertion, shape_of};
use crate::transforms::indexing::kept;

/// Makes one slice of a slice of a slice, and one insertion of two where the first only changes the rank.
#[pattern_set]
pub struct MergeConsecutive;

/// A slice of a slice is a slice of the first source.
#[pattern(set = MergeConsecutive)]
fn merge_extractions(inner: ExtractSlice, rw: &mut Rewriter) -> Matched {
    let outer = inner.source(rw).defined_by::<ExtractSlice>(rw).ok_or("the source is no slice")?;
    let source = outer.source(rw);
    let ty = inner.part(rw).ty(rw);
    rw.try_or_rollback(|rw| {
        let inner_part = extracted(rw, inner);
        let part = extracted(rw, outer).narrow(rw, &inner_part);
        part.check_within(rw, source)?;
        let merged = ExtractSlice::build_as(rw, source, &part.slice, ty);
        rw.replace_op_with(inner, merged);
        Ok(())
    })
}

/// An insertion that overwrites all of a static tensor need not come before the insertion of that.
#[pattern(set = MergeConsecutive)]
fn merge_insertions(outer: SliceInsertion, rw: &mut Rewriter) -> Matched {
    let between = outer.source(rw);
    let inner = between.defined_by::<InsertSlice>(rw).ok_or("the source is no insertion")?;
    let source = inner.source(rw);
    let is_contiguous = |op: Op| Slice::of(rw, op).has_unit_strides(rw);
    require!(is_contiguous(*outer) && is_contiguous(*inner), "a slice has strides");
    require!(between.ty(rw).has_static_shape(), "the tensor between the two is not static");
    let covers = dropped_unit_dims(shape_of(rw, between), shape_of(rw, source)).is_some();
    require!(covers, "the first insertion does not cover its destination");
    outer.set_source(rw, source);
    Ok(())
}

/// Removes insertions that only add dimensions of size one, where a slice beside them drops such.
#[pattern_set]
pub struct DropRankExpansions;

/// Checks that `insert` overwrites all of its destination.
fn check_only_adds_unit_dims(ir: &Ir, insert: InsertSlice) -> Matched {
    let part = inserted(ir, *insert);
    let dest = insert.dest(ir);
    let is_whole = |dim: usize| {
        let extent = Quantity::Size(dest, dim);
        bounds::are_equal(ir, part.slice.sizes[dim], extent)
    };
    let is_covered = part.slice.has_unit_strides(ir) && (0..part.slice.rank()).all(is_whole);
    require!(is_covered, "the insertion may not cover its destination");
    Ok(())
}

/// A slice that drops the dimensions that an insertion added can be taken from what was inserted.
#[pattern(set = DropRankExpansions)]
fn slice_before_expansion(extract: ExtractSlice, rw: &mut Rewriter) -> Matched {
    let expanded = extract.source(rw);
    let insert = expanded.defined_by::<InsertSlice>(rw).ok_or("the source is no insertion")?;
    require!(expanded.has_one_use(rw), "the insertion has other users");
    let mut part = extracted(rw, extract);
    let added = inserted(rw, *insert).dropped;
    require!(part.dropped.contains(&true), "the slice keeps the rank");
    let drops_added = added.iter().zip(&part.dropped).all(|(added, dropped)| !added || *dropped);
    require!(drops_added, "the slice keeps a dimension that the insertion adds");
    check_only_adds_unit_dims(rw, insert)?;

    for list in [&mut part.slice.offsets, &mut part.slice.sizes, &mut part.slice.strides] {
        *list = kept(list, &added);
    }
    let source = insert.source(rw);
    part.check_within(rw, source)?;
    let ty = extract.part(rw).ty(rw);
    let direct = ExtractSlice::build_as(rw, source, &part.slice, ty);
    rw.replace_op_with(extract, direct);
    rw.erase_op(insert);
    Ok(())
}

/// An insertion that puts back dimensions that a slice dropped is that slice with more of them kept.
#[pattern(set = DropRankExpansions)]
fn keep_dims_of_slice(insert: InsertSlice, rw: &mut Rewriter) -> Matched {
    let reduced = insert.source(rw);
    let extract = reduced.defined_by::<ExtractSlice>(rw).ok_or("the source is no slice")?;
    require!(reduced.has_one_use(rw), "the slice has other users");
    let slice = extract.slice(rw);
    let ty = insert.updated(rw).ty(rw);
    let is_reduced_form =
        dropped_unit_dims(&slice.shape(), shape_of(rw, insert.dest(rw))).is_some();
    require!(is_reduced_form, "the insertion adds a dimension that the slice did not drop");
    check_only_adds_unit_dims(rw, insert)?;

    let source = extract.source(rw);
    let direct = ExtractSlice::build_as(rw, source, &slice, ty);
    rw.replace_op_with(insert, direct);
    rw.erase_op(extract);
    Ok(())
}
