//! Making an access through a view go to the buffer behind it.
//!
//! ```text
//! load (subview %m[%o] [8] [2]) [%i]              becomes      load %m[%o + 2 * %i]
//! load (expand_shape %m into 4x8) [%i, %j]        becomes      load %m[8 * %i + %j]
//! load (collapse_shape %m from 4x8) [%i]          becomes      load %m[%i / 8, %i mod 8]
//! ```
//!
//! The elements of a vector are neighbours in the view, and have to be neighbours along one dimension
//! of the buffer too. An access that stops at the end of the view has to stop at the same element.

use transform_ir::prelude::*;

use super::layout::Layout;
use crate::affine::{DelinearizeIndex, LinearizeIndex};
use crate::analysis::bounds::{self, Bounds, Linear};
use crate::arith;
use crate::interfaces::{IndexedAccess, Span};
use crate::memref::{self, CollapseShape, ExpandShape, SubView};
use crate::tensor::shape_of;
use crate::transforms::indexing::{Part, as_values};
use crate::vector::{self, TransferRead, TransferWrite};

/// Makes loads, stores and transfers through a subview or reshape go to the buffer behind it, and
/// makes one subview of two.
#[pattern_set]
pub struct FoldAliases;

/// Makes accesses through a view go to the buffer behind it.
#[pass(name = "fold-memref-alias-ops", title = "FoldMemRefAliasOpsPass", patterns = FoldAliases)]
struct FoldMemrefAliasOps;

fn viewed_part(ir: &Ir, view: SubView) -> Part {
    Part { slice: view.slice(ir), dropped: view.dropped_dims(ir) }
}

/// An access through a view is an access to the view's source.
#[pattern(set = FoldAliases)]
fn access_source(access: Implementing<dyn IndexedAccess>, rw: &mut Rewriter) -> Matched {
    let op = access.op();
    let view = access.addressed(rw).defining_op(rw).ok_or("the buffer is no view")?;
    rw.position_before(vector::outside_mask(rw, op));
    // Some transfers could do without their views but keep them, as schedules know them to in `mlir-opt`.
    let read = op.cast::<TransferRead>(rw);
    let is_write = op.is::<TransferWrite>(rw);
    if let Some(subview) = view.cast::<SubView>(rw) {
        let is_transfer = read.is_some() || is_write;
        require!(!is_transfer || subview.slice(rw).has_unit_strides(rw), "the view has strides");
        return through_subview(rw, &*access, subview);
    }
    require!(!is_write, "a transfer writes only through subviews");
    if let Some(expand) = view.cast::<ExpandShape>(rw) {
        let is_plain = read.is_none_or(|read| read.permutation_map(rw).is_minor_identity());
        require!(is_plain, "the transfer permutes or repeats dimensions");
        return through_expansion(rw, op, &*access, expand);
    }
    let collapse = view.cast::<CollapseShape>(rw).ok_or("the buffer is no subview or reshape")?;
    require!(read.is_none(), "a transfer does not read through a collapse");
    through_collapse(rw, &*access, collapse)
}

fn check_can_address(
    ir: &Ir,
    access: &dyn IndexedAccess,
    source: Value,
    moved: &[usize],
) -> Matched {
    let ty = source.ty(ir);
    require!(access.can_address(ir, ty, moved), "the vector cannot run that way in '{ty}'");
    Ok(())
}

fn through_subview(rw: &mut Rewriter, access: &dyn IndexedAccess, view: SubView) -> Matched {
    let source = view.source(rw);
    // Along a vector, the dimension has to be one whose stride is the view's.
    let mut part = viewed_part(rw, view);
    if access.spans(rw).is_empty() {
        part.dropped = view.dropped_source_dims(rw);
    }
    let moved = part.kept_dims();
    for span in access.spans(rw) {
        require!(!span.is_clipped, "the access may run past the end of the view");
        let stride = part.slice.strides[moved[span.dim]].constant_int(rw);
        require!(stride == Some(1), "the view skips elements along the vector");
    }
    check_can_address(rw, access, source, &moved)?;

    let subscripts: Vec<OpFoldResult> = access.subscripts(rw).into_iter().map(Into::into).collect();
    let subscripts = part.locate(rw, &subscripts);
    let subscripts = as_values(rw, &subscripts);
    access.readdress(rw, source, &subscripts, &moved);
    Ok(())
}

fn through_expansion(
    rw: &mut Rewriter,
    op: Op,
    access: &dyn IndexedAccess,
    expand: ExpandShape,
) -> Matched {
    let source = expand.src(rw);
    let groups = expand.groups(rw);
    let shape = shape_of(rw, expand.result(rw));
    require!(!shape.contains(&0), "the view has no elements");
    let group_of = |dim: usize| groups.iter().position(|group| group.contains(&dim));
    let moved: Vec<usize> = (0..shape.len()).map(|dim| group_of(dim).unwrap_or(0)).collect();
    for span in access.spans(rw) {
        let group = groups.get(moved[span.dim]).ok_or("the source has no dimensions")?;
        let is_trivial = |dim: &usize| shape[*dim] == 1;
        let mut inner = group.iter().copied().filter(|&dim| dim > span.dim);
        let mut outer = group.iter().copied().filter(|&dim| dim < span.dim);
        require!(inner.all(|dim| is_trivial(&dim)), "the view skips elements along the vector");
        let ends_alike = !span.is_clipped || outer.all(|dim| is_trivial(&dim));
        require!(ends_alike, "the access may run past the end of a row of the view");
    }
    check_can_address(rw, access, source, &moved)?;

    // A vector access may start out of bounds, where it is masked off.
    let mut types = op.operand_types(rw).into_iter().chain(op.result_types(rw));
    let element = source.ty(rw).element_type();
    let is_in_bounds = !types.any(|ty| ty.is_vector() && ty != element);
    let indices = access.subscripts(rw);
    let sizes = expand.sizes(rw);
    let join = |group: &Vec<usize>| {
        if let [only] = group[..] {
            return indices[only];
        }
        let digits: Vec<Value> = group.iter().map(|&dim| indices[dim]).collect();
        let basis: Vec<OpFoldResult> = group.iter().map(|&dim| sizes[dim]).collect();
        LinearizeIndex::build(rw, &digits, &basis, is_in_bounds).linear_index(rw)
    };
    let subscripts: Vec<Value> = groups.iter().map(join).collect();
    access.readdress(rw, source, &subscripts, &moved);
    Ok(())
}

/// Whether the `span` that starts at the flat index `start` is known to end in the same row.
fn stays_in_row(ir: &Ir, start: Value, span: Span, row: i64) -> bool {
    if row == DYNAMIC || span.length == DYNAMIC {
        return false;
    }
    if row % span.length == 0 && bounds::is_multiple_of(ir, start, span.length) {
        return true;
    }
    let mut bounds = Bounds::new(ir);
    let start = bounds.of(start);
    let column = bounds.apply(AffineMap::new(1, 0, &[AffineExpr::dim(0).modulo(row)]), &[start]);
    column.is_some_and(|it| bounds.proves_at_most(&it[0], &Linear::constant(row - span.length)))
}

fn through_collapse(
    rw: &mut Rewriter,
    access: &dyn IndexedAccess,
    collapse: CollapseShape,
) -> Matched {
    let source = collapse.src(rw);
    let groups = collapse.groups(rw);
    let shape = shape_of(rw, source);
    require!(!shape.contains(&0), "the view has no elements");
    let indices = access.subscripts(rw);
    let moved: Vec<usize> = groups.iter().filter_map(|group| group.last().copied()).collect();
    for span in access.spans(rw) {
        let row = moved[span.dim];
        let is_one_row = groups[span.dim].iter().all(|&dim| dim == row || shape[dim] == 1);
        let fits = is_one_row && !span.is_clipped
            || groups[span.dim].len() == 1
            || stays_in_row(rw, indices[span.dim], span, shape[row]);
        require!(fits, "the vector may run from one row of the source into the next");
    }
    check_can_address(rw, access, source, &moved)?;

    let sizes = Layout::of(rw, source).sizes;
    let mut subscripts = Vec::new();
    for (group, index) in groups.iter().zip(indices) {
        let basis: Vec<OpFoldResult> = group.iter().map(|&dim| sizes[dim]).collect();
        match basis.len() {
            1 => subscripts.push(index),
            digits => {
                subscripts.extend(DelinearizeIndex::build(rw, index, &basis, digits).results(rw))
            }
        }
    }
    if groups.is_empty() {
        subscripts = vec![arith::constant_index(rw, 0); shape.len()];
    }
    access.readdress(rw, source, &subscripts, &moved);
    Ok(())
}

/// A contiguous subview of a contiguous subview is a subview of the first source.
#[pattern(set = FoldAliases)]
fn merge_subviews(inner: SubView, rw: &mut Rewriter) -> Matched {
    let outer = inner.source(rw).defined_by::<SubView>(rw).ok_or("the source is no subview")?;
    let [outer_part, inner_part] = [outer, inner].map(|view| viewed_part(rw, view));
    let is_contiguous = |part: &Part| part.slice.has_unit_strides(rw);
    require!(is_contiguous(&outer_part) && is_contiguous(&inner_part), "a view has strides");
    let source = outer.source(rw);
    let expected = inner.result(rw).ty(rw);
    rw.try_or_rollback(|rw| {
        let part = outer_part.narrow(rw, &inner_part);
        part.check_within(rw, source)?;
        let ty = SubView::infer_type(source.ty(rw), &part.slice, &part.dropped);
        let ty = ty.filter(|&ty| memref::Cast::are_compatible(ty, expected));
        let ty = ty.ok_or("the merged view has another layout")?;
        // One layout has several spellings, and the users expect this one.
        let is_alike = ty.strides_and_offset() == expected.strides_and_offset();
        let ty = if is_alike { expected } else { ty };
        let merged = SubView::build_with_type(rw, source, &part.slice, ty).result(rw);
        let merged = memref::cast_to(rw, merged, expected);
        rw.replace_op(inner, &[merged]);
        Ok(())
    })
}
