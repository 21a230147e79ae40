//! Canonical forms that apply to every structured op.
//!
//! Most of them spread static sizes. Operands that share a loop have the same size along it, so one that
//! knows the size, or is cast from a tensor that does, tells the others:
//!
//! ```text
//! %c = matmul ins(%a : 4x?, cast %b : 8x2 to ?x?) outs(%o : ?x?)
//!   becomes
//! %c = cast (matmul ins(cast %a to 4x8, %b) outs(cast %o to 4x2)) to ?x?
//! ```
//!
//! Each pattern starts with a test that needs no [`Structured`], as that computes the maps.

use transform_ir::prelude::*;

use super::structured::operand_shape;
use super::{
    Broadcast, CopyOp, Generic, IteratorType, Softmax, Structured, StructuredOp, Transpose,
    WinogradTransform,
};
use crate::slice::compatible_shapes;
use crate::{memref, tensor};

fn structured(ir: &Ir, op: Op) -> Result<Structured, Refusal> {
    Ok(Structured::of(ir, op).ok_or("it is no structured op")?)
}

/// Whether the op's verifier wants equal sizes to be equally static in all operands.
fn needs_identical_sizes(ir: &Ir, op: Op) -> bool {
    !op.name(ir).is_inherent(super::syntax::SEGMENTS)
}

/// Uses the sources of `memref.cast` operands.
#[pattern(canonicalizes, on(Implementing<dyn StructuredOp>, Softmax))]
fn absorb_memref_casts(op: Op, rw: &mut Rewriter) -> Matched {
    let source = |&operand: &Value| {
        let source = operand.defined_by::<memref::Cast>(rw)?.source(rw);
        let (precise, loose) = (source.ty(rw).shape()?, operand.ty(rw).shape()?);
        (precise == loose || !needs_identical_sizes(rw, op)).then_some(source)
    };
    require!(
        op.operands(rw).iter().any(|it| source(it).is_some()),
        "no operand is a needless cast"
    );
    let operands: Vec<Value> = op.operands(rw).iter().map(|it| source(it).unwrap_or(*it)).collect();
    rw.try_or_rollback(|rw| {
        rw.set_operands(op, &operands);
        // The casts may have hidden sizes that contradict each other, in code that never runs.
        op.name(rw).verify(rw, op).and_then(|()| op.name(rw).verify_regions(rw, op))
    })?;
    Ok(())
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

/// Erases an op on buffers that has no iterations, or copies a buffer onto itself.
#[pattern(canonicalizes, on(Implementing<dyn StructuredOp>))]
fn erase_idle_op(op: Op, rw: &mut Rewriter) -> Matched {
    require!(op.results(rw).is_empty(), "it works on tensors");
    let op = structured(rw, op)?;
    let copies_onto_itself = |positions: Vec<usize>| {
        positions.into_iter().map(|at| op.operand(rw, at)).eq(op.inits(rw).iter().copied())
    };
    let is_idle = op.static_extents(rw).contains(&0)
        || copied_operands(rw, &op).is_some_and(copies_onto_itself);
    require!(is_idle && !op.is_on_tensors(rw), "it may change a buffer");
    rw.erase_op(op.op());
    Ok(())
}

/// Replaces an op that only copies tensors with those tensors.
#[pattern(canonicalizes, on(Generic, Broadcast, Transpose, CopyOp), benefit = 3)]
fn forward_inputs(op: Op, rw: &mut Rewriter) -> Matched {
    require!(!op.results(rw).is_empty(), "it works on buffers");
    require!(op.region(rw, 0).ops(rw).nth(1).is_none(), "its body computes something");
    let op = structured(rw, op)?;
    let is_wanted = op.is::<CopyOp>(rw) && op.inputs(rw) != op.inits(rw);
    require!(!is_wanted, "a copy between tensors is a request for a new buffer");
    let positions = copied_operands(rw, &op).ok_or("it moves elements, or yields other values")?;
    let sources: Vec<Value> =
        positions.into_iter().map(|position| op.operand(rw, position)).collect();
    let fits = |(source, ty): (&Value, Type)| {
        let from = source.ty(rw);
        from.is_tensor()
            && from.encoding() == ty.encoding()
            && compatible_shapes(operand_shape(from), operand_shape(ty))
    };
    require!(
        sources.iter().zip(op.result_types(rw)).all(fits),
        "no cast gives an input its result's type"
    );
    tensor::replace_with_cast(rw, op.op(), &sources);
    Ok(())
}

/// Refuses while a slice among the operands is about to become more static by itself. Casting it first
/// would give the same ops, but in an order that depends on the driver's.
fn await_static_slices(ir: &Ir, op: Op) -> Matched {
    let mut slices =
        op.operands(ir).iter().filter_map(|it| it.defined_by::<tensor::ExtractSlice>(ir));
    let is_changing =
        slices.any(|slice| slice.sizes(ir).iter().any(|size| size.constant_int(ir).is_some()));
    require!(!is_changing, "a slice among its operands has yet to become static");
    Ok(())
}

const CONTRADICTION: &str = "the sizes of its operands contradict each other";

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

/// Replaces the op with one on `operands`, cast to `types`.
fn rebuild(rw: &mut Rewriter, op: &Structured, operands: &[Value], types: &[Type]) -> Structured {
    let pairs = operands.iter().zip(types);
    let operands: Vec<Value> =
        pairs.map(|(&operand, &ty)| tensor::cast_to(rw, operand, ty)).collect();
    let rebuilt = op.clone_with_operands(rw, &operands);
    tensor::replace_with_cast(rw, op.op(), &rebuilt.results(rw).to_vec());
    rebuilt
}

/// Gives each tensor operand the sizes that its cast hides, or that another operand knows.
#[pattern(canonicalizes, on(Implementing<dyn StructuredOp>), benefit = 0)]
fn spread_static_sizes(op: Op, rw: &mut Rewriter) -> Matched {
    let is_open =
        |operand: &Value| operand.ty(rw).is_tensor() && !operand.ty(rw).has_static_shape();
    require!(op.operands(rw).iter().any(is_open), "it has no tensor of dynamic shape");
    await_static_slices(rw, op)?;
    let op = structured(rw, op)?;
    let precise = |&operand: &Value| tensor::more_static_source(rw, operand).unwrap_or(operand);
    let operands: Vec<Value> = op.operands(rw).iter().map(precise).collect();
    let types = precise_types(rw, &op, &operands).ok_or(CONTRADICTION)?;
    require!(operands != op.operands(rw) || types != op.operand_types(rw), "nothing more is known");
    rebuild(rw, &op, &operands, &types);
    Ok(())
}

/// Moves a cast that asserts sizes of a structured op's result onto the op's init.
#[pattern(canonicalizes, benefit = 0)]
fn cast_into_init(cast: tensor::Cast, rw: &mut Rewriter) -> Matched {
    let ValueOwner::Result(producer, number) = cast.source(rw).owner(rw) else {
        return Err(refusal!("its source is no result"));
    };
    let ty = cast.asserted_type(rw).ok_or("it asserts no size")?;
    require!(
        producer.block(rw) == cast.block(rw),
        "in another block, it may not run when the op does"
    );
    let op = Structured::of(rw, producer).ok_or("its source is not made by a structured op")?;
    await_static_slices(rw, producer)?;
    let position = op.num_inputs() + number;
    let mut operands = op.operands(rw).to_vec();
    let rebuilt = rw.try_or_rollback(|rw| {
        rw.at(InsertPoint::Before(producer), |rw| {
            operands[position] = tensor::cast_to(rw, operands[position], ty);
            let types = precise_types(rw, &op, &operands).ok_or(CONTRADICTION)?;
            Ok::<_, Refusal>(rebuild(rw, &op, &operands, &types))
        })
    })?;
    tensor::replace_with_cast(rw, cast, &[rebuilt.result(rw, number)]);
    Ok(())
}

/// Works on the sources of tensor casts that forget sizes.
#[pattern(canonicalizes, on(Softmax, WinogradTransform))]
fn absorb_tensor_casts(op: Op, rw: &mut Rewriter) -> Matched {
    tensor::absorb_operand_casts(rw, op)
}
