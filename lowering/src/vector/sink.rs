//! Doing elementwise work before a vector is rearranged, where it is no larger and often smaller.
//!
//! ```text
//! addf (broadcast %a), (broadcast %b)      becomes      broadcast (addf %a, %b)
//! extract (addf %a, %b) [1]                becomes      addf (extract %a [1]), (extract %b [1])
//! ```
//!
//! The new op computes only elements that the old one did, so a division gains no divisor.

use transform_dialects::arith;
use transform_dialects::vector::types::{dims, vector_of};
use transform_dialects::vector::{Broadcast, Extract, Fma, Transpose};
use transform_ir::prelude::*;

/// Moves broadcasts and transposes after the elementwise ops that use them, and extractions before.
#[pattern_set]
pub struct SinkOps;

/// An elementwise op whose one result is a vector.
#[derive(Clone, Copy)]
pub(super) struct Lanewise(pub Op);

impl OpClass for Lanewise {
    const DESCRIPTION: &'static str = "elementwise op on vectors";

    fn classify(ir: &Ir, op: Op) -> Option<Self> {
        let is_lanewise = op.has_trait(ir, Trait::Elementwise)
            && op.regions(ir).is_empty()
            && op.results(ir).len() == 1
            && op.result(ir, 0).ty(ir).is_vector();
        is_lanewise.then_some(Self(op))
    }

    fn unclassified(&self) -> Op {
        self.0
    }
}

/// The type with the shape of `like`, which may be a scalar, and the elements of `ty`.
fn shaped_like(like: Type, ty: Type) -> Type {
    if like.is_vector() { vector_of(&dims(like), ty.element_type()) } else { ty.element_type() }
}

/// An op on vectors that were all transposed alike is the transpose of the op on their sources.
#[pattern(set = SinkOps)]
fn transpose_afterwards(op: Lanewise, rw: &mut Rewriter) -> Matched {
    let Lanewise(op) = op;
    let first = op.operands(rw).iter().find_map(|operand| operand.defined_by::<Transpose>(rw));
    let first = first.ok_or("no operand is transposed")?;
    let permutation = first.permutation(rw);
    let fits = |operand: &Value| match operand.defined_by::<Transpose>(rw) {
        Some(transpose) => transpose.permutation(rw) == permutation,
        None => operand.constant(rw).is_some(),
    };
    require!(op.operands(rw).iter().all(fits), "an operand is not transposed like the others");

    let mut inverse: Vec<i64> = (0..permutation.len() as i64).collect();
    inverse.sort_by_key(|&dim| permutation[dim as usize]);
    let mut sources = op.operands(rw).to_vec();
    for source in &mut sources {
        if let Some(transpose) = source.defined_by::<Transpose>(rw) {
            *source = transpose.vector(rw);
        } else if source.ty(rw).is_vector() {
            *source = Transpose::build(rw, *source, &inverse).result(rw);
        }
    }
    let ty = shaped_like(first.vector(rw).ty(rw), op.result(rw, 0).ty(rw));
    let computed = rw.create_like(op, &sources, &[ty]).result(rw, 0);
    let transpose = Transpose::build(rw, computed, permutation);
    rw.replace_op_with(op, transpose);
    Ok(())
}

/// An op on broadcasts from one shape, and on splats, is the broadcast of the op on that shape.
#[pattern(set = SinkOps)]
fn broadcast_afterwards(op: Lanewise, rw: &mut Rewriter) -> Matched {
    let Lanewise(op) = op;
    let first = op.operands(rw).iter().find_map(|operand| operand.defined_by::<Broadcast>(rw));
    let small = first.ok_or("no operand is a broadcast")?.source(rw).ty(rw);
    require!(!op.is::<Fma>(rw), "the op has no scalar form");
    let splat = |ir: &Ir, operand: Value| operand.constant(ir)?.as_splat();
    let fits = |&operand: &Value| match operand.defined_by::<Broadcast>(rw) {
        Some(broadcast) => {
            let source = broadcast.source(rw).ty(rw);
            source == shaped_like(small, source)
        }
        None => splat(rw, operand).is_some(),
    };
    require!(op.operands(rw).iter().all(fits), "an operand is not broadcast like the others");

    let mut sources = op.operands(rw).to_vec();
    for source in &mut sources {
        if let Some(broadcast) = source.defined_by::<Broadcast>(rw) {
            *source = broadcast.source(rw);
        } else if let Some(element) = splat(rw, *source) {
            let ty = shaped_like(small, source.ty(rw));
            let value = if ty.is_vector() { Attr::splat(ty, element) } else { element };
            *source = arith::constant(rw, value);
        }
    }
    let ty = op.result(rw, 0).ty(rw);
    let computed = rw.create_like(op, &sources, &[shaped_like(small, ty)]).result(rw, 0);
    let broadcast = Broadcast::create(rw, computed, ty);
    rw.replace_op_with(op, broadcast);
    Ok(())
}

/// Where only one part of an op's result is used, the op computes only that part.
#[pattern(set = SinkOps)]
fn extract_beforehand(extract: Extract, rw: &mut Rewriter) -> Matched {
    let whole = extract.source(rw);
    let Lanewise(op) = whole.defined_by(rw).ok_or("the source is not computed elementwise")?;
    require!(!op.is::<Fma>(rw), "the op has no scalar form");
    require!(whole.has_one_use(rw), "the whole vector is needed anyway");
    let types = op.operand_types(rw);
    let are_alike = types.iter().all(|&ty| ty.is_vector() && ty == types[0]);
    require!(are_alike, "the operands differ in type");
    let position = extract.static_position(rw);
    require!(position.iter().all(|&index| index >= 0), "the position is not constant");

    rw.position_before(op);
    let operands = op.operands(rw).to_vec();
    let parts: Vec<Value> =
        operands.into_iter().map(|whole| Extract::build(rw, whole, position).result(rw)).collect();
    let ty = extract.result(rw).ty(rw);
    let computed = rw.create_like(op, &parts, &[ty]);
    rw.replace_op_with(extract, computed);
    rw.erase_op(op);
    Ok(())
}
