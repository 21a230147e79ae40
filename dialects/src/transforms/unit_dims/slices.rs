//! Making slices leave out their dimensions of size one, so that the reshapes around them cancel.
//!
//! ```text
//! extract_slice .. : to tensor<1x4xf32>      becomes      expand_shape (extract_slice .. : to tensor<4xf32>)
//! ```

use transform_ir::prelude::*;

use super::rank::{check_plain, restored_sizes};
use crate::interfaces::reshape::Reassociation;
use crate::tensor::{CollapseShape, ExpandShape, ExtractSlice, SliceInsertion, shape_of};
use crate::transforms::indexing::kept;
use crate::transforms::slices::before_insertion;

/// Makes each slice of a tensor leave out all its dimensions of size one, and reshapes the tensor beside it.
#[pattern_set]
pub struct ReduceSliceRanks;

/// Which dimensions of `part` have size one, and the groups that join each to the next other one, or to the last.
fn unit_dims_of(ir: &Ir, part: Value) -> Result<(Vec<bool>, Reassociation), Refusal> {
    check_plain(part.ty(ir))?;
    let shape = shape_of(ir, part);
    require!(shape.contains(&1), "the slice has no dimension of size one");
    let mut groups = Reassociation::new();
    let mut start = 0;
    for dim in (0..shape.len()).filter(|&dim| shape[dim] != 1) {
        groups.push((start..=dim).collect());
        start = dim + 1;
    }
    if let Some(last) = groups.last_mut() {
        last.extend(start..shape.len());
    }
    Ok((shape.iter().map(|&size| size == 1).collect(), groups))
}

/// A slice with unit dimensions is an expansion of one without.
#[pattern(set = ReduceSliceRanks)]
fn reduce_extraction(extract: ExtractSlice, rw: &mut Rewriter) -> Matched {
    let part = extract.part(rw);
    let (dropped, groups) = unit_dims_of(rw, part)?;
    let ty = part.ty(rw).with_shape(&kept(shape_of(rw, part), &dropped));
    let source = extract.source(rw);
    let slice = extract.slice(rw);
    let reduced = ExtractSlice::build_as(rw, source, &slice, ty).part(rw);
    let sizes = restored_sizes(rw, reduced, &dropped);
    let expanded = ExpandShape::build(rw, reduced, &groups, &sizes);
    rw.replace_op_with(extract, expanded);
    Ok(())
}

/// To insert a tensor with unit dimensions is to insert it collapsed.
#[pattern(set = ReduceSliceRanks)]
fn reduce_insertion(insert: SliceInsertion, rw: &mut Rewriter) -> Matched {
    let source = insert.source(rw);
    let (_, groups) = unit_dims_of(rw, source)?;
    let point = before_insertion(rw, *insert);
    let collapsed = rw.at(point, |rw| CollapseShape::build(rw, source, &groups).collapsed(rw));
    insert.set_source(rw, collapsed);
    Ok(())
}
