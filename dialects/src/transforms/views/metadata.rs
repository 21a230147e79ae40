//! Spelling out the arithmetic that views do.
//!
//! ```text
//! subview %m[%i] [4] [2]
//!   becomes
//! %base, %offset, %size, %stride = extract_strided_metadata %m
//! reinterpret_cast %base to offset: [%offset + %i * %stride], sizes: [4], strides: [2 * %stride]
//! ```
//!
//! Each `extract_strided_metadata` then moves up through whatever made its source, until it meets an
//! allocation or a buffer from elsewhere.

use transform_ir::prelude::*;

use super::layout::{Layout, contiguous_strides};
use crate::memref::{
    self, Alloc, Alloca, AssumeAlignment, CollapseShape, ExpandShape, ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata, GetGlobal, MemorySpaceCast, ReinterpretCast, SubView,
};
use crate::transforms::indexing::DEMOTE_SYMBOLS;
use crate::{arith, shapes};

/// Computes the offsets, sizes and strides of views with explicit arithmetic.
#[pattern_set(includes(canonicalizations_of::<ExtractStridedMetadata>(), &DEMOTE_SYMBOLS))]
pub struct ExpandStridedMetadata;

/// Computes the offsets, sizes and strides of views with explicit arithmetic.
#[pass(
    name = "expand-strided-metadata",
    title = "ExpandStridedMetadataPass",
    patterns = ExpandStridedMetadata
)]
struct ExpandStridedMetadataPass;

/// A subview or reshape is its base buffer under another layout.
#[pattern(on(SubView, ExpandShape, CollapseShape), set = ExpandStridedMetadata)]
fn reinterpret_base(view: Op, rw: &mut Rewriter) -> Matched {
    let ty = view.result(rw, 0).ty(rw);
    let layout = Layout::of_view(rw, view).ok_or("the op is no view")?;
    let reinterpreted = layout.assemble(rw, ty);
    rw.replace_op_with(view, reinterpreted);
    Ok(())
}

fn replace_with_layout(
    rw: &mut Rewriter,
    query: ExtractStridedMetadata,
    layout: Layout,
) -> Matched {
    let values = layout.into_values(rw);
    rw.replace_op(query, &values);
    Ok(())
}

fn source_op(ir: &Ir, query: ExtractStridedMetadata) -> Result<Op, Refusal> {
    Ok(query.source(ir).defining_op(ir).ok_or("no op makes the source")?)
}

fn check_strided(ir: &Ir, memref: Value) -> Matched {
    require!(memref.ty(ir).strides_and_offset().is_some(), "the buffer behind is not strided");
    Ok(())
}

/// The layout of a subview or reshape follows from that of its source.
#[pattern(set = ExpandStridedMetadata)]
fn layout_of_view(query: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    let view = source_op(rw, query)?;
    let layout = Layout::of_view(rw, view).ok_or("the source is no subview or reshape")?;
    replace_with_layout(rw, query, layout)
}

/// A whole allocation or global starts at offset zero and has no gaps.
#[pattern(set = ExpandStridedMetadata)]
fn layout_of_allocation(query: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    let origin = source_op(rw, query)?;
    let is_whole = origin.is::<Alloc>(rw) || origin.is::<Alloca>(rw) || origin.is::<GetGlobal>(rw);
    require!(is_whole, "the source is no allocation or global");
    let buffer = query.source(rw);
    require!(buffer.ty(rw).layout().is_none(), "the buffer has a layout of its own");
    let sizes = shapes::reify_sizes(rw, buffer).ok_or("the sizes are not known")?;
    let strides = contiguous_strides(rw, &sizes);
    let offset = OpFoldResult::index(0);
    let base_type = query.base_buffer(rw).ty(rw);
    let base = match buffer.ty(rw) == base_type {
        true => buffer,
        false => ReinterpretCast::create(rw, buffer, &[offset], &[], &[], base_type).result(rw),
    };
    replace_with_layout(rw, query, Layout { base, offset, sizes, strides })
}

/// A reinterpretation states its layout, and has the base of its source.
#[pattern(set = ExpandStridedMetadata)]
fn layout_of_reinterpretation(query: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    let cast = source_op(rw, query)?.cast::<ReinterpretCast>(rw);
    let cast = cast.ok_or("the source is no reinterpretation")?;
    let source = cast.source(rw);
    check_strided(rw, source)?;
    let stated = cast.slice(rw);
    let base = Layout::of(rw, source).base;
    let layout =
        Layout { base, offset: stated.offsets[0], sizes: stated.sizes, strides: stated.strides };
    replace_with_layout(rw, query, layout)
}

/// A change of the memory space changes only the base.
#[pattern(set = ExpandStridedMetadata)]
fn layout_in_other_space(query: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    let cast = source_op(rw, query)?.cast::<MemorySpaceCast>(rw);
    let source = cast.ok_or("the source is no cast between memory spaces")?.source(rw);
    check_strided(rw, source)?;
    let mut layout = Layout::of(rw, source);
    let base_type = query.base_buffer(rw).ty(rw);
    layout.base = memref::MemorySpaceCast::create(rw, layout.base, base_type).dest(rw);
    replace_with_layout(rw, query, layout)
}

/// A promise of alignment does not change the layout.
#[pattern(set = ExpandStridedMetadata)]
fn layout_of_aligned(query: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    let promise = source_op(rw, query)?.cast::<AssumeAlignment>(rw);
    let source = promise.ok_or("the source is no promise of alignment")?.memref(rw);
    query.set_source(rw, source);
    Ok(())
}

/// A base buffer is its own base, at offset zero.
#[pattern(set = ExpandStridedMetadata)]
fn layout_of_base(query: ExtractStridedMetadata, rw: &mut Rewriter) -> Matched {
    require!(
        source_op(rw, query)?.is::<ExtractStridedMetadata>(rw),
        "the source is no base buffer"
    );
    let base = query.source(rw);
    let zero = arith::constant_index(rw, 0);
    rw.replace_op(query, &[base, zero]);
    Ok(())
}

/// A subview or reinterpretation has the pointer of its source, and only another offset.
#[pattern(set = ExpandStridedMetadata)]
fn pointer_of_view(query: ExtractAlignedPointerAsIndex, rw: &mut Rewriter) -> Matched {
    let view = query.source(rw).defining_op(rw);
    let view = view.filter(|op| op.is::<SubView>(rw) || op.is::<ReinterpretCast>(rw));
    let source = view.ok_or("the source is no subview or reinterpretation")?.operand(rw, 0);
    query.set_source(rw, source);
    Ok(())
}
