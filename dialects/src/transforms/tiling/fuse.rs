//! Computing the slices that a loop reads inside that loop.
//!
//! ```text
//! t = exp(a); for i { use(t[i..][..8]) }      becomes      for i { use(exp(a[i..][..8])) }
//! ```
//!
//! The producer now runs later and perhaps more often, so it must not touch memory.

use std::collections::VecDeque;

use transform_ir::prelude::*;

use super::carried::{Carried, Extraction};
use super::interface::{destinations, require_sliceable};
use super::{Tile, Tiled, TiledOp, Tiling, cleanup, tile};
use crate::destination_style::tied_init;
use crate::linalg::Structured;
use crate::slice::Slice;
use crate::tensor::{self, ExtractSlice};

/// Whether running `op` again, elsewhere, gives the same results and does nothing else.
pub(super) fn is_recomputable(ir: &Ir, op: Op) -> bool {
    let is_harmless = |op: Op| {
        op.is_memory_effect_free(ir)
            || Structured::of(ir, op).is_some_and(|structured| structured.is_on_tensors(ir))
    };
    op.is_memory_effect_free(ir) || op.walk(ir).all(is_harmless)
}

/// Replaces `extract` with code that computes just that part of the result `produced`. If given,
/// `destination` stands in for the init of that result.
pub(super) fn compute_slice(
    rw: &mut Rewriter,
    extract: Extraction,
    produced: Value,
    destination: Option<Value>,
) -> Result<(TiledOp, usize), Refusal> {
    let ValueOwner::Result(producer, number) = produced.owner(rw) else {
        return Err("the sliced tensor is a block argument".into());
    };
    let tileable = require_sliceable(rw, producer)?;
    let slice = extract.slice(rw);
    if !slice.has_unit_strides(rw) || !is_recomputable(rw, producer) {
        return Err("the slice is strided, or its producer has side effects".into());
    }
    rw.try_or_rollback(|rw| {
        rw.set_insertion_point(InsertPoint::Before(extract.0));
        rw.set_location(producer.location(rw));
        let earlier = extract.0.prev(rw);
        let mut inits = destinations(rw, producer)?;
        let preceding = std::iter::successors(extract.0.prev(rw), |op| op.prev(rw));
        let made_for_inits: Vec<Op> = preceding.take_while(|&op| Some(op) != earlier).collect();
        inits[number] = destination.unwrap_or(inits[number]);
        let part = Tile { offsets: slice.offsets, sizes: slice.sizes };
        let iterations = tileable.iterations_for(rw, number, &part)?;
        let tiled = tileable.tile(rw, &iterations, &inits)?;
        let mut value = tiled.parts[number].0;
        let ty = extract.0.result(rw, 0).ty(rw);
        if value.ty(rw).rank() != ty.rank() {
            value = ExtractSlice::build_as(rw, value, &Slice::from_origin(part.sizes), ty).part(rw);
        }
        let value = tensor::cast_to(rw, value, ty);
        rw.set_insertion_point(InsertPoint::After(extract.0));
        rw.replace_op(extract.0, &[value]);
        for op in made_for_inits {
            if op.is_unused(rw) {
                rw.erase_op(op);
            }
        }
        Ok((tiled, number))
    })
}

/// Moves the op that initializes a carried tensor into the loops, in place of `extract`, which
/// must [partition](Carried::is_partitioned_by) that tensor.
pub(super) fn fuse_initializer(
    rw: &mut Rewriter,
    extract: Extraction,
    carried: &Carried,
) -> Result<TiledOp, Refusal> {
    let produced = carried.init.value(rw);
    let init = tied_init(rw, produced);
    let outermost = carried.loops[0];
    let readers = Extraction::all_from(rw, carried.innermost).count();
    require!(readers <= 1, "several slices read the initial contents");
    let (tiled, _) = compute_slice(rw, extract, produced, Some(carried.innermost))?;
    if let Some(init) = init {
        rw.set_operand(outermost, carried.init.operand_index(rw), init.value(rw));
    }
    Ok(tiled)
}

fn sliced_operands(ir: &Ir, op: Op) -> impl Iterator<Item = Extraction> {
    op.operands(ir).iter().filter_map(|operand| Extraction::of(ir, operand.defining_op(ir)?))
}

/// Fuses the producer of what `extract` slices, if that keeps the meaning. Returns the producer
/// and its tile.
fn fuse_producer(rw: &mut Rewriter, extract: Extraction, outermost: Op) -> Option<(Op, TiledOp)> {
    let source = extract.source(rw);
    if let Some(producer) = source.defining_op(rw) {
        let is_outside = !outermost.is_ancestor_of(rw, producer);
        return Some((
            producer,
            is_outside.then(|| compute_slice(rw, extract, source, None))?.ok()?.0,
        ));
    }
    let carried = Carried::trace(rw, source, |init| init.owner(rw) == outermost)?;
    let producer =
        carried.init.value(rw).defining_op(rw).filter(|_| carried.loops[0] == outermost)?;
    require_sliceable(rw, producer).ok()?;
    carried.is_partitioned_by(rw, &extract.slice(rw)).then_some(())?;
    Some((producer, fuse_initializer(rw, extract, &carried).ok()?))
}

/// Tiles `op`, and then fuses into the new loops every producer, near or far, that can be.
///
/// A producer stays outside where fusing it would change the meaning, as the op that initializes
/// an accumulator does when a reduction is tiled. With `see_through_reshapes`, slices are first
/// moved above casts, other slices, and expansions and collapses of shape.
///
/// # Errors
/// As for [`tile`].
pub fn tile_and_fuse(
    rw: &mut Rewriter,
    op: Op,
    tiling: &Tiling,
    see_through_reshapes: bool,
) -> Result<Tiled, Refusal> {
    let tiled = tile(rw, op, tiling)?;
    let Some(&outermost) = tiled.loops.first() else { return Ok(tiled) };
    let mut pending: VecDeque<Extraction> = sliced_operands(rw, tiled.op).collect();
    let mut producers = indexmap::IndexSet::new();
    let mut skipped = indexmap::IndexSet::new();
    let mut budget = max_fused_tiles(rw);
    while let Some(mut extract) = pending.pop_front().filter(|_| budget > 0) {
        if extract.0.is_erased(rw) {
            continue;
        }
        while see_through_reshapes
            && let Some(slice) = extract.0.cast::<ExtractSlice>(rw)
            && let Some(earlier) = cleanup::hoist_slice(rw, slice)
        {
            extract = Extraction(*earlier);
        }
        if let Some((producer, part)) = fuse_producer(rw, extract, outermost) {
            producers.insert(producer);
            pending.extend(sliced_operands(rw, part.op));
            budget -= 1;
        } else if let Some(producer) = extract.source(rw).defining_op(rw)
            && skipped.insert(producer)
        {
            warn_of_unknown_body(rw, producer);
        }
    }
    rw.set_insertion_point(InsertPoint::After(outermost));
    for producer in producers {
        if producer.is_unused(rw) {
            rw.erase_op(producer);
        }
    }
    Ok(tiled)
}

/// An op whose effects are unknown is no reason that a reader of the IR would see.
fn warn_of_unknown_body(ir: &Ir, producer: Op) {
    let is_unknown = |op: &Op| !op.name(ir).is_registered() && !op.is_memory_effect_free(ir);
    if require_sliceable(ir, producer).is_ok()
        && let Some(unknown) = producer.walk(ir).find(is_unknown)
    {
        let message = format_args!(
            "this producer is not fused: its body holds '{}', which is not declared and so may have side effects",
            unknown.name(ir)
        );
        let warning = Diagnostic::warning(producer.location(ir), message);
        ir.emit(warning.with_note(unknown.location(ir), "the undeclared op"));
    }
}

/// Each use of a producer gets its own tile, so a chain of ops that use a value twice would
/// otherwise grow exponentially.
pub(super) fn max_fused_tiles(rw: &Rewriter) -> usize {
    /// A generous size for a tile with its slices and index arithmetic.
    const OPS_PER_TILE: usize = 200;
    rw.limits().created_ops.div_ceil(OPS_PER_TILE)
}
