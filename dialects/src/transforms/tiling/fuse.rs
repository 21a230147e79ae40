//! Computing the slices that a loop reads inside that loop.

use std::collections::VecDeque;

use transform_ir::prelude::*;

use super::coverage::{Coverage, coverage};
use super::interface::{destinations, require_sliceable};
use super::symbolic::loop_init;
use super::{Refusal, Tile, Tiled, TiledOp, Tiling, cleanup, index, tile};
use crate::destination_style::tied_init;
use crate::linalg::Structured;
use crate::scf;
use crate::slice::{Slice, SubsetInsertion};
use crate::tensor::{self, ExtractSlice};

/// Whether running `op` again, elsewhere, gives the same results and does nothing else.
pub(super) fn is_recomputable(ir: &Ir, op: Op) -> bool {
    // The bodies of named ops on complex numbers hold ops of a dialect that is not registered.
    let is_harmless = |op: Op| {
        op.is_memory_effect_free(ir)
            || op.name(ir).dialect() == "complex"
            || Structured::of(ir, op).is_some_and(|structured| structured.is_on_tensors(ir))
    };
    op.is_memory_effect_free(ir) || op.walk(ir).all(is_harmless)
}

/// Replaces `extract` with code that computes just that part of the result `produced`. If given,
/// `destination` stands in for the init of that result.
pub(super) fn compute_slice(
    rw: &mut Rewriter,
    extract: ExtractSlice,
    produced: Value,
    destination: Option<Value>,
) -> Result<(TiledOp, usize), Refusal> {
    let ValueOwner::Result(producer, number) = produced.owner(rw) else {
        return Err("the sliced tensor is a block argument".to_owned());
    };
    let (tileable, slice) = (require_sliceable(rw, producer)?, extract.slice(rw));
    if !slice.has_unit_strides(rw) || !is_recomputable(rw, producer) {
        return Err("the slice is strided, or its producer has side effects".to_owned());
    }
    rw.try_or_rollback(|rw| {
        rw.set_insertion_point(InsertPoint::Before(*extract));
        rw.set_location(producer.location(rw));
        let earlier = extract.prev(rw);
        let mut inits = destinations(rw, producer)?;
        let preceding = std::iter::successors(extract.prev(rw), |op| op.prev(rw));
        let made_for_inits: Vec<Op> = preceding.take_while(|&op| Some(op) != earlier).collect();
        inits[number] = destination.unwrap_or(inits[number]);
        let part = Tile { offsets: slice.offsets, sizes: slice.sizes };
        let iterations = tileable.iterations_for(rw, number, &part)?;
        let tiled = tileable.tile(rw, &iterations, &inits)?;
        let (mut value, ty) = (tiled.parts[number].0, extract.part(rw).ty(rw));
        if value.ty(rw).rank() != ty.rank() {
            value = ExtractSlice::build_as(rw, value, &Slice::from_origin(part.sizes), ty).part(rw);
        }
        let value = tensor::cast_to(rw, value, ty);
        rw.set_insertion_point(InsertPoint::After(*extract));
        rw.replace_op(*extract, &[value]);
        for op in made_for_inits {
            if op.is_unused(rw) {
                rw.erase_op(op);
            }
        }
        Ok((tiled, number))
    })
}

/// Whether all that happens to `updated` is that an `scf.for` yields it in the place of `carried`.
fn is_next_value_of(ir: &Ir, updated: Value, carried: Value) -> bool {
    let owner = carried.block(ir).and_then(|body| body.parent_op(ir)?.cast::<scf::For>(ir));
    let is_yielded = |it: scf::For| {
        it.iter_args(ir).iter().zip(it.yielded(ir)).any(|pair| pair == (&carried, &updated))
    };
    updated.has_one_use(ir) && owner.is_some_and(is_yielded)
}

/// A tensor that nested loops carry, followed from the inside out.
pub(super) struct Carried {
    /// The loops, outermost first.
    pub(super) loops: Vec<Op>,
    /// The block argument of the innermost loop.
    pub(super) innermost: Value,
    /// The operand of the outermost loop.
    pub(super) init: Use,
}

impl Carried {
    /// Follows `innermost` through directly nested loops, up to an operand that satisfies `is_last`
    /// or is not carried itself.
    pub(super) fn trace(ir: &Ir, innermost: Value, is_last: impl Fn(Use) -> bool) -> Option<Self> {
        let mut init = loop_init(ir, innermost)?;
        let mut loops = vec![init.owner(ir)];
        while let Some(outer) = loop_init(ir, init.value(ir)).filter(|_| !is_last(init)) {
            let only_passes_on =
                init.value(ir).users(ir).all(|user| user == loops[0] || user.is::<tensor::Dim>(ir));
            let from_end = loops[0].operands(ir).len() - init.operand_index(ir);
            let updated = loops[0].result(ir, loops[0].results(ir).len() - from_end);
            if !only_passes_on || !is_next_value_of(ir, updated, init.value(ir)) {
                break;
            }
            init = outer;
            loops.insert(0, outer.owner(ir));
        }
        Some(Self { loops, innermost, init })
    }

    /// Whether each iteration writes the `slice` of the tensor, and touches no other part of it.
    pub(super) fn only_updates(&self, ir: &Ir, slice: &Slice) -> bool {
        let mut is_written = false;
        let all_match = self.innermost.uses(ir).all(|use_| {
            let user = use_.owner(ir);
            if let Some(extract) = user.cast::<ExtractSlice>(ir) {
                return same_slice(ir, &extract.slice(ir), slice);
            }
            let Some(insertion) = user.interface::<dyn SubsetInsertion>(ir) else {
                return user.is::<tensor::Dim>(ir);
            };
            is_written |= user.results(ir).all(|it| is_next_value_of(ir, it, self.innermost));
            insertion.container(ir) == use_ && same_slice(ir, &insertion.subset(ir), slice)
        });
        all_match && is_written
    }

    /// Whether each element is read and written by exactly one iteration, through `slice`. That
    /// iteration sees the initial contents, and none of them survive the loops.
    pub(super) fn is_partitioned_by(&self, ir: &Ir, slice: &Slice) -> bool {
        self.only_updates(ir, slice)
            && coverage(ir, &self.loops, self.init.value(ir), slice) == Coverage::Exact
    }
}

pub(super) fn same_slice(ir: &Ir, a: &Slice, b: &Slice) -> bool {
    let lists = [(&a.offsets, &b.offsets), (&a.sizes, &b.sizes), (&a.strides, &b.strides)];
    lists.into_iter().all(|(a, b)| a.iter().zip(b).all(|(&a, &b)| index::equal(ir, a, b)))
}

/// Moves the op that initializes a carried tensor into the loops, in place of `extract`, which
/// must [partition](Carried::is_partitioned_by) that tensor.
pub(super) fn fuse_initializer(
    rw: &mut Rewriter,
    extract: ExtractSlice,
    carried: &Carried,
) -> Result<TiledOp, Refusal> {
    let produced = carried.init.value(rw);
    let (init, outermost) = (tied_init(rw, produced), carried.loops[0]);
    let readers: Vec<Op> =
        carried.innermost.users(rw).filter(|it| it.is::<ExtractSlice>(rw)).collect();
    if readers.len() > 1 {
        return Err("several slices read the initial contents".to_owned());
    }
    let (tiled, _) = compute_slice(rw, extract, produced, Some(carried.innermost))?;
    if let Some(init) = init {
        rw.set_operand(outermost, carried.init.operand_index(rw), init.value(rw));
    }
    Ok(tiled)
}

fn sliced_operands(ir: &Ir, op: Op) -> impl Iterator<Item = ExtractSlice> {
    op.operands(ir).iter().filter_map(|operand| operand.defined_by::<ExtractSlice>(ir))
}

/// Fuses the producer of what `extract` slices, if that keeps the meaning. Returns the producer
/// and its tile.
fn fuse_producer(rw: &mut Rewriter, extract: ExtractSlice, outermost: Op) -> Option<(Op, TiledOp)> {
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
    let mut pending: VecDeque<ExtractSlice> = sliced_operands(rw, tiled.op).collect();
    let (mut producers, mut budget) = (indexmap::IndexSet::new(), max_fused_tiles(rw));
    while let Some(mut extract) = pending.pop_front().filter(|_| budget > 0) {
        if extract.is_erased(rw) {
            continue;
        }
        while see_through_reshapes && let Some(earlier) = cleanup::hoist_slice(rw, extract) {
            extract = earlier;
        }
        if let Some((producer, part)) = fuse_producer(rw, extract, outermost) {
            producers.insert(producer);
            pending.extend(sliced_operands(rw, part.op));
            budget -= 1;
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

/// Each use of a producer gets its own tile, so a chain of ops that use a value twice would
/// otherwise grow exponentially.
pub(super) fn max_fused_tiles(rw: &Rewriter) -> usize {
    /// A generous size for a tile with its slices and index arithmetic.
    const OPS_PER_TILE: usize = 200;
    rw.limits().created_ops.div_ceil(OPS_PER_TILE)
}
