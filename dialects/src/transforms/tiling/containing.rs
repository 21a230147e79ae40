//! Moving producers into an op, usually a loop, that uses their results.
//!
//! Each use is fused in the best way that keeps the meaning: as the tile that a slice asks for, as the
//! tile of a shared output that the producer initializes, or as a whole copy.

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::carried::{Carried, Extraction};
use super::coverage::{Coverage, EqualSizes, coverage};
use super::fuse::{compute_slice, fuse_initializer, is_recomputable, max_fused_tiles};
use super::interface::fit_to_position;
use super::loops::move_body;
use super::{Tile, tileable};
use crate::analysis::bounds;
use crate::destination_style::tied_init;
use crate::slice::Slice;
use crate::tensor::{ExtractSlice, ParallelInsertSlice};
use crate::{linalg, scf};

/// The outcome of [`fuse_into_containing_op`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FusedInto {
    /// The new op for each use that was fused.
    pub fused: Vec<Op>,
    /// The containing op, or the one that replaced it to yield more results.
    pub container: Op,
}

/// Gives each use of the `producers` inside `container` its own copy of the producer.
///
/// Where the use is a slice, the copy computes just that slice. The producers themselves stay.
///
/// # Errors
/// If some producer has no use in the container, or one that cannot be fused.
pub fn fuse_into_containing_op(
    rw: &mut Rewriter,
    producers: &[Op],
    container: Op,
) -> Result<FusedInto, Refusal> {
    let refused = |ir: &Ir, producer: Op, container: Op, reason: Refusal| {
        let location = producer.location(ir);
        let [producer, container] = [producer, container].map(|op| op.name(ir));
        reason.at(location).context(format_args!("could not fuse '{producer}' into '{container}'"))
    };
    // Checked first, since fusing another producer may erase such an op.
    if let Some(&inside) = producers.iter().find(|&&it| container.is_ancestor_of(rw, it)) {
        return Err(refused(rw, inside, container, refusal!("it is already inside")));
    }
    rw.try_or_rollback(|rw| {
        let mut outcome = FusedInto { fused: Vec::new(), container };
        let mut remaining: IndexSet<Op> = producers.iter().copied().collect();
        while !remaining.is_empty() {
            let num_uses = |producer: Op| {
                producer
                    .users(rw)
                    .filter(|&user| outcome.container.is_ancestor_of(rw, user))
                    .take(2)
                    .count()
            };
            let producer = remaining.iter().copied().find(|&it| num_uses(it) > 0);
            let producer = producer.ok_or("could not find next producer to fuse into container")?;
            if num_uses(producer) == 1 {
                remaining.shift_remove(&producer);
            }
            let fused = fuse_one_use(rw, producer, &mut outcome.container);
            outcome
                .fused
                .push(fused.map_err(|reason| refused(rw, producer, outcome.container, reason))?);
            let limit = max_fused_tiles(rw);
            if outcome.fused.len() > limit {
                let reason =
                    refusal!("it takes over {limit} copies; --max-created-ops raises the limit");
                return Err(refused(rw, producer, outcome.container, reason));
            }
        }
        Ok(outcome)
    })
}

fn fuse_one_use(rw: &mut Rewriter, producer: Op, container: &mut Op) -> Result<Op, Refusal> {
    if !is_recomputable(rw, producer) {
        return Err("it may have side effects".into());
    }
    if tileable(rw, producer).is_some()
        && let Some(fused) = fuse_slice(rw, producer, container)
            .or_else(|| fuse_shared_output(rw, producer, *container))
    {
        return Ok(fused);
    }
    let is_inside =
        |use_: &Use| use_.owner(rw) != *container && container.is_ancestor_of(rw, use_.owner(rw));
    let use_ = producer.results(rw).flat_map(|result| result.uses(rw)).find(is_inside);
    let use_ =
        use_.ok_or("it is an operand of the containing op, and cannot be fused by cloning")?;
    let (user, position) = (use_.owner(rw), use_.operand_index(rw));
    let anchor =
        user.parent_op(rw).filter(|parent| parent.is::<scf::InParallel>(rw)).unwrap_or(user);
    let mut mapping = Mapping::new();
    let copy = rw.at(InsertPoint::Before(anchor), |rw| rw.clone_op(producer, &mut mapping));
    rw.set_operand(user, position, mapping.get(user.operand(rw, position)));
    Ok(copy)
}

/// Computes one slice of the producer where the container takes it.
fn fuse_slice(rw: &mut Rewriter, producer: Op, container: &mut Op) -> Option<Op> {
    let mut slices = producer.results(rw).flat_map(|result| Extraction::all_from(rw, result));
    let extract = slices.find(|it| it.0 != *container && container.is_ancestor_of(rw, it.0))?;
    drop(slices);
    let produced = extract.source(rw);
    let parent = extract.0.parent_op(rw);
    let destination = carried_destination(rw, producer, extract);
    let (tiled, number) = compute_slice(rw, extract, produced, destination).ok()?;
    if producer.is::<linalg::Generic>(rw)
        && parent == Some(*container)
        && let Some(forall) = container.cast::<scf::Forall>(rw)
        && let Some(extended) = yield_to_later_users(rw, forall, produced, &tiled.parts[number])
    {
        *container = extended;
    }
    Some(tiled.op)
}

/// A tensor that the loop around `extract` carries and that can stand in for the producer's init,
/// which saves a buffer.
fn carried_destination(ir: &Ir, producer: Op, extract: Extraction) -> Option<Value> {
    let produced = extract.source(ir);
    let slice = extract.slice(ir);
    let init = tied_init(ir, produced)?.value(ir);
    let trace = |&argument| Carried::trace(ir, argument, |operand| operand.value(ir) == init);
    let mut carried = extract.0.block(ir)?.arguments(ir).iter().filter_map(trace);
    let carried = carried.rfind(|carried| carried.init.value(ir) == init)?;
    let number = producer.results(ir).position(|result| result == produced)?;
    let is_safe = if tileable(ir, producer)?.reads_destination(ir, number) {
        carried.is_partitioned_by(ir, &slice)
    } else {
        // Threads share the output's buffer, so each must keep to the part that it writes.
        let is_own_part = |user: Op| {
            user.cast::<ParallelInsertSlice>(ir)
                .is_some_and(|it| bounds::are_same_slice(ir, &it.slice(ir), &slice))
        };
        extract.0.parent_op(ir)?.is::<scf::For>(ir) || carried.innermost.users(ir).any(is_own_part)
    };
    is_safe.then_some(carried.innermost)
}

/// Makes the loop assemble `produced` from its tiles, for the users that come after it.
fn yield_to_later_users(
    rw: &mut Rewriter,
    forall: scf::Forall,
    produced: Value,
    part: &(Value, Tile),
) -> Option<Op> {
    let dominance = Dominance::new();
    let is_later = |use_: &Use| {
        !forall.is_ancestor_of(rw, use_.owner(rw))
            && dominance.properly_dominates(rw, *forall, use_.owner(rw))
    };
    let later: Vec<(Op, usize)> =
        produced.uses(rw).filter(is_later).map(|it| (it.owner(rw), it.operand_index(rw))).collect();
    let (init, slice) = (tied_init(rw, produced)?.value(rw), part.1.to_slice());
    if later.is_empty() {
        return None;
    }
    let covered = coverage(rw, &[*forall], produced, &slice);
    if covered == Coverage::Unknown {
        return None;
    }
    rw.position_before(*forall);
    let outputs = [forall.outputs(rw), &[init]].concat();
    let (lower, upper, steps) =
        (forall.lower_bounds(rw), forall.upper_bounds(rw), forall.steps(rw));
    let extended =
        scf::Forall::build(rw, &lower, &upper, &steps, &outputs, forall.mapping_attr(rw));
    for &(name, value) in forall.discardable_attrs(rw).entries() {
        rw.set_attr(*extended, name, value);
    }
    if let Some(sizes) = forall.note::<EqualSizes>(rw).cloned() {
        rw.leave_note(*extended, sizes);
    }
    let (counters, shared) =
        (extended.induction_variables(rw).to_vec(), *extended.iter_args(rw).last()?);
    let mut renamed = Mapping::new();
    renamed.map_all(forall.induction_variables(rw), &counters);
    let rename = |list: &[OpFoldResult]| -> Vec<OpFoldResult> {
        list.iter()
            .map(|&it| {
                super::index::as_value(it).map_or(it, |it| OpFoldResult::Value(renamed.get(it)))
            })
            .collect()
    };
    let slice = Slice::contiguous(rename(&slice.offsets), rename(&slice.sizes));
    let terminator = forall.terminator(rw);
    let value = rw.at(InsertPoint::Before(*terminator), |rw| fit_to_position(rw, part));
    move_body(rw, forall, extended, &counters);
    rw.at(InsertPoint::Start(terminator.body(rw)), |rw| {
        ParallelInsertSlice::build(rw, value, shared, &slice)
    });
    if covered == Coverage::Exact {
        rw.replace_uses_if(init, shared, |ir, use_| {
            let extract = use_.owner(ir).cast::<ExtractSlice>(ir);
            extract.is_some_and(|it| {
                extended.is_ancestor_of(ir, *it)
                    && bounds::are_same_slice(ir, &it.slice(ir), &slice)
            })
        });
    }
    let mut results = extended.results(rw).to_vec();
    let assembled = results.pop()?;
    rw.set_insertion_point(InsertPoint::After(*forall));
    rw.replace_op_as(*forall, *extended, &results);
    for (user, position) in later {
        rw.set_operand(user, position, assembled);
    }
    Some(*extended)
}

/// Computes a slice of a shared output that the producer initializes where the loop takes it.
fn fuse_shared_output(rw: &mut Rewriter, producer: Op, container: Op) -> Option<Op> {
    let forall = container.cast::<scf::Forall>(rw)?;
    let position =
        forall.outputs(rw).iter().rposition(|output| output.defining_op(rw) == Some(producer))?;
    let shared = forall.iter_args(rw)[position];
    let extract = Extraction::all_from(rw, shared).next()?;
    let carried = Carried::trace(rw, shared, |_| true)?;
    if carried.is_partitioned_by(rw, &extract.slice(rw))
        && let Ok(tiled) = fuse_initializer(rw, extract, &carried)
    {
        return Some(tiled.op);
    }
    // What the loop may leave untouched must still be initialized before it.
    Some(compute_slice(rw, extract, carried.init.value(rw), None).ok()?.0.op)
}
