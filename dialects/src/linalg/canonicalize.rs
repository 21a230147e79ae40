//! Canonical forms that apply to every structured op.

use transform_ir::prelude::*;

use super::structured::operand_shape;
use super::{Broadcast, CopyOp, Generic, IteratorType, Structured, Transpose, fill};
use crate::slice::compatible_shapes;
use crate::{memref, tensor};

pub(super) fn canonicalize(rw: &mut Rewriter, op: Op) -> bool {
    let Some(structured) = Structured::of(rw, op) else { return false };
    if !structured.is_on_tensors(rw) {
        return absorb_memref_casts(rw, op) || erase_if_idle(rw, &structured);
    }
    forward_inputs(rw, &structured).is_some()
        || merge_with_producer(rw, op).map(|merged| rw.replace_op_with(op, merged)).is_some()
        || fill::absorb_into_consumer(rw, op).is_some()
        || !awaits_static_slices(rw, op)
            && (absorb_tensor_casts(rw, &structured)
                || spread_static_sizes(rw, &structured).is_some())
}

/// Whether a slice among the operands is about to become more static by itself. Casting it first
/// would give the same ops, but in an order that depends on the driver's.
fn awaits_static_slices(ir: &Ir, op: Op) -> bool {
    let mut slices =
        op.operands(ir).iter().filter_map(|it| it.defined_by::<tensor::ExtractSlice>(ir));
    slices.any(|slice| slice.sizes(ir).iter().any(|size| size.constant_int(ir).is_some()))
}

fn merge_with_producer(rw: &mut Rewriter, op: Op) -> Option<Op> {
    match op.cast::<Transpose>(rw) {
        Some(transpose) => transpose.merge_with_producer(rw),
        None => op.cast::<Broadcast>(rw)?.merge_with_producer(rw),
    }
}

/// Whether the op's verifier wants equal sizes to be equally static in all operands.
fn needs_identical_sizes(ir: &Ir, op: Op) -> bool {
    !op.name(ir).is_inherent(super::syntax::SEGMENTS)
}

/// Uses the sources of `memref.cast` operands that only forget static facts.
pub(super) fn absorb_memref_casts(rw: &mut Rewriter, op: Op) -> bool {
    let source = |&operand: &Value| {
        let source = operand.defined_by::<memref::Cast>(rw)?.source(rw);
        let (precise, loose) = (source.ty(rw).shape()?, operand.ty(rw).shape()?);
        (precise == loose || !needs_identical_sizes(rw, op)).then_some(source)
    };
    let operands: Vec<Value> = op.operands(rw).iter().map(|it| source(it).unwrap_or(*it)).collect();
    let changed = operands != op.operands(rw);
    if changed {
        rw.set_operands(op, &operands);
    }
    changed
}

fn absorb_tensor_casts(rw: &mut Rewriter, op: &Structured) -> bool {
    if op.operands(rw).iter().all(|&operand| tensor::more_static_source(rw, operand).is_none()) {
        return false;
    }
    let precise = |&operand: &Value| tensor::more_static_source(rw, operand).unwrap_or(operand);
    let operands: Vec<Value> = op.operands(rw).iter().map(precise).collect();
    rebuild(rw, op, operands).is_some()
}

/// The size of each loop that some operand fixes, unless operands contradict each other.
fn known_extents(ir: &Ir, op: &Structured, operands: &[Value]) -> Option<Vec<i64>> {
    let mut extents = vec![DYNAMIC; op.num_loops()];
    for (operand, map) in operands.iter().zip(op.indexing_maps()) {
        for (expr, &size) in map.results().iter().zip(operand_shape(operand.ty(ir))) {
            let Some(dim) = expr.as_dim().filter(|_| size != DYNAMIC) else { continue };
            if ![DYNAMIC, size].contains(&std::mem::replace(&mut extents[dim], size)) {
                return None;
            }
        }
    }
    Some(extents)
}

/// The types of `operands` with the sizes that the other operands imply, where the maps are plain.
fn precise_types(ir: &Ir, op: &Structured, operands: &[Value]) -> Option<Vec<Type>> {
    let extents = known_extents(ir, op, operands)?;
    let are_plain = op.indexing_maps().iter().all(|map| map.is_projected_permutation());
    let precise = |(operand, map): (&Value, &AffineMap)| {
        let ty = operand.ty(ir);
        if !are_plain || !ty.is_tensor() || ty.has_static_shape() {
            return ty;
        }
        let sizes = map.results().iter().filter_map(|expr| Some(extents[expr.as_dim()?]));
        ty.with_shape(&sizes.collect::<Vec<_>>())
    };
    Some(operands.iter().zip(op.indexing_maps()).map(precise).collect())
}

/// Replaces the op with one on `operands`, each cast to be as static as the others allow.
fn rebuild(rw: &mut Rewriter, op: &Structured, mut operands: Vec<Value>) -> Option<Structured> {
    let types = precise_types(rw, op, &operands)?;
    for (operand, ty) in operands.iter_mut().zip(types) {
        *operand = tensor::cast_to(rw, *operand, ty);
    }
    let rebuilt = op.clone_with_operands(rw, &operands);
    let results = rebuilt.results(rw).to_vec();
    tensor::replace_with_cast(rw, op.op(), &results);
    Some(rebuilt)
}

fn spread_static_sizes(rw: &mut Rewriter, op: &Structured) -> Option<Structured> {
    let operands = op.operands(rw).to_vec();
    if precise_types(rw, op, &operands)? == op.operand_types(rw) {
        return None;
    }
    rebuild(rw, op, operands)
}

/// Moves a cast that asserts sizes of a structured op's result onto the op's init.
pub(crate) fn absorb_result_cast(rw: &mut Rewriter, cast: tensor::Cast) -> Option<()> {
    let (result, ty) = (cast.source(rw), cast.dest(rw).ty(rw));
    let ValueOwner::Result(op, number) = result.owner(rw) else { return None };
    // A cast in another block may be conditional, and says nothing about the op.
    if ty == result.ty(rw) || !tensor::refines(ty, result.ty(rw)) || op.block(rw) != cast.block(rw)
    {
        return None;
    }
    let op = Structured::of(rw, op).filter(|_| !awaits_static_slices(rw, op))?;
    let position = op.num_inputs() + number;
    let mut operands = op.operands(rw).to_vec();
    let extents = known_extents(rw, &op, &operands)?;
    let implied = op.indexing_maps()[position].results().iter();
    let implied: Vec<i64> =
        implied.map(|expr| expr.as_dim().map_or(DYNAMIC, |dim| extents[dim])).collect();
    if !compatible_shapes(&implied, ty.shape()?) {
        return None;
    }
    let rebuilt = rw.at(InsertPoint::Before(op.op()), |rw| {
        operands[position] = tensor::cast_to(rw, operands[position], ty);
        rebuild(rw, &op, operands)
    })?;
    let precise = rebuilt.result(rw, number);
    tensor::replace_with_cast(rw, *cast, &[precise]);
    Some(())
}

/// For an op that only copies, the position of the operand that each init is copied from.
fn copied_operands(ir: &Ir, op: &Structured) -> Option<Vec<usize>> {
    let (body, maps) = (op.body(ir), op.indexing_maps());
    let only_copies = body.first_op(ir) == body.last_op(ir)
        && maps.iter().all(|&map| map == maps[0] && map.is_permutation())
        && !op.iterator_types().contains(&IteratorType::Reduction);
    let position = |value| body.arguments(ir).iter().position(|argument| argument == value);
    only_copies.then(|| op.yielded(ir).iter().map(position).collect())?
}

/// Replaces an op that only copies tensors with those tensors.
fn forward_inputs(rw: &mut Rewriter, op: &Structured) -> Option<()> {
    // A copy between tensors is a request for a new buffer, unless it copies onto itself.
    let may_go = op.is::<Generic>(rw)
        || op.is::<Broadcast>(rw)
        || op.is::<Transpose>(rw)
        || op.is::<CopyOp>(rw) && op.inputs(rw) == op.inits(rw);
    let positions = may_go.then(|| copied_operands(rw, op))??;
    let sources: Vec<Value> =
        positions.into_iter().map(|position| op.operand(rw, position)).collect();
    let fits = |(source, ty): (&Value, Type)| {
        let from = source.ty(rw);
        from.is_tensor()
            && from.encoding() == ty.encoding()
            && compatible_shapes(operand_shape(from), operand_shape(ty))
    };
    let all_fit = !sources.is_empty() && sources.iter().zip(op.result_types(rw)).all(fits);
    all_fit.then(|| tensor::replace_with_cast(rw, op.op(), &sources))
}

/// Erases an op on buffers that has no iterations, or copies a buffer onto itself.
fn erase_if_idle(rw: &mut Rewriter, op: &Structured) -> bool {
    let copies_onto_itself = |positions: Vec<usize>| {
        positions.into_iter().map(|at| op.operand(rw, at)).eq(op.inits(rw).iter().copied())
    };
    let is_idle = op.static_extents(rw).contains(&0)
        || copied_operands(rw, op).is_some_and(copies_onto_itself);
    if is_idle {
        rw.erase_op(op.op());
    }
    is_idle
}
