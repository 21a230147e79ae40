//! Reshapes that only add or drop dimensions of size one, which a slice op can do by itself.
//!
//! ```text
//! collapse_shape (extract_slice .. : to tensor<1x4xf32>)      becomes      extract_slice .. : to tensor<4xf32>
//! ```

use transform_ir::prelude::*;

use crate::interfaces::Slice;
use crate::interfaces::slice::dropped_unit_dims;
use crate::tensor::{CollapseShape, ExpandShape, ExtractSlice, SliceInsertion, shape_of};

/// Cancels expansions and collapses against slices that change the rank.
#[pattern_set]
pub struct FoldReshapes;

/// Replaces `reshape` with the slice that `extract` takes, in the type that `reshape` gives.
fn extract_as(rw: &mut Rewriter, extract: ExtractSlice, reshape: Op) {
    let source = extract.source(rw);
    let slice = extract.slice(rw);
    let ty = reshape.result(rw, 0).ty(rw);
    let direct = ExtractSlice::build_as(rw, source, &slice, ty);
    rw.replace_op_with(reshape, direct);
}

/// An expansion that puts back all that a slice dropped is the slice with its full rank.
#[pattern(set = FoldReshapes)]
fn expand_in_slice(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let extract = expand.src(rw).defined_by::<ExtractSlice>(rw).ok_or("the source is no slice")?;
    let has_full_shape = extract.static_sizes(rw) == shape_of(rw, expand.expanded(rw));
    require!(has_full_shape, "the result is not the slice with all its dimensions");
    extract_as(rw, extract, *expand);
    Ok(())
}

/// A collapse that only drops dimensions of size one from a slice is a slice that drops them.
#[pattern(set = FoldReshapes)]
fn collapse_in_slice(collapse: CollapseShape, rw: &mut Rewriter) -> Matched {
    let part = collapse.src(rw);
    let extract = part.defined_by::<ExtractSlice>(rw).ok_or("the source is no slice")?;
    require!(part.has_one_use(rw), "the slice has other users");
    let dropped = dropped_unit_dims(shape_of(rw, part), shape_of(rw, collapse.collapsed(rw)));
    require!(dropped.is_some(), "the collapse merges dimensions that are not of size one");
    extract_as(rw, extract, *collapse);
    Ok(())
}

/// An insertion that puts back all that a collapse dropped can take the tensor as it was.
#[pattern(set = FoldReshapes)]
fn insert_uncollapsed(insert: SliceInsertion, rw: &mut Rewriter) -> Matched {
    let collapse = insert.source(rw).defined_by::<CollapseShape>(rw);
    let source = collapse.ok_or("the source is no collapse")?.src(rw);
    let has_full_shape = Slice::of(rw, *insert).shape() == shape_of(rw, source);
    require!(has_full_shape, "what was collapsed is not the slice with all its dimensions");
    insert.set_source(rw, source);
    Ok(())
}

/// An insertion can add the dimensions of size one that an expansion before it adds.
#[pattern(set = FoldReshapes)]
fn insert_unexpanded(insert: SliceInsertion, rw: &mut Rewriter) -> Matched {
    let expanded = insert.source(rw);
    let source =
        expanded.defined_by::<ExpandShape>(rw).ok_or("the source is no expansion")?.src(rw);
    let added = dropped_unit_dims(shape_of(rw, expanded), shape_of(rw, source));
    require!(added.is_some(), "the expansion splits a dimension");
    insert.set_source(rw, source);
    Ok(())
}
