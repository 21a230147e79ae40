//! Operands whose contents are known or do not matter.
//!
//! ```text
//! generic ins(%a, fill %x) { ^(%e, %f): %e + %f }      becomes      generic ins(%a) { ^(%e): %e + %x }
//! ```

use transform_ir::prelude::*;

use super::{FuseElementwise, is_only_use};
use crate::arith;
use crate::linalg::{Fill, Generic, IteratorType, Structured, StructuredOp};
use crate::tensor::{Empty, shape_of};
use crate::transforms::generics;

fn on_tensors(ir: &Ir, generic: Generic) -> Result<Structured, Refusal> {
    let op = generics::structured(ir, generic);
    require!(op.is_on_tensors(ir), "the op works on buffers");
    Ok(op)
}

/// Each element of a filled input is the scalar that it was filled with.
#[pattern(set = FuseElementwise)]
fn read_fill_as_scalar(generic: Generic, rw: &mut Rewriter) -> Matched {
    let op = on_tensors(rw, generic)?;
    let scalar_of = |position: usize| {
        let fill = op
            .operand(rw, position)
            .defined_by::<Fill>(rw)
            .filter(|_| op.reads_operand(rw, position))?;
        Some((op.body(rw).argument(rw, position), fill.inputs(rw)[0]))
    };
    let filled: Vec<(Value, Value)> = (0..op.num_inputs()).filter_map(scalar_of).collect();
    require!(!filled.is_empty(), "the body reads no filled input");
    filled.into_iter().for_each(|(element, scalar)| rw.replace_all_uses(element, scalar));
    Ok(())
}

/// An input that is one constant number needs no operand.
#[pattern(set = FuseElementwise)]
fn inline_constant(generic: Generic, rw: &mut Rewriter) -> Matched {
    let op = on_tensors(rw, generic)?;
    let number_at = |position: usize| {
        let input = op.operand(rw, position);
        let constant = input.constant(rw)?;
        let number = if input.ty(rw).is_tensor() { constant.as_splat()? } else { constant };
        matches!(number.kind(), AttrKind::Integer { .. } | AttrKind::Float { .. })
            .then_some((position, number))
    };
    let (position, number) =
        (0..op.num_inputs()).find_map(number_at).ok_or("no input is one constant")?;
    let mut others = op.indexing_maps().to_vec();
    others.remove(position);
    require!(
        generics::gives_all_extents(others, op.num_loops()),
        "only the constant says how often a loop runs"
    );

    let scalar = arith::constant(rw, number);
    let element = op.body(rw).argument(rw, position);
    rw.replace_all_uses(element, scalar);
    generics::drop_input(rw, generic, position);
    Ok(())
}

/// An init that is overwritten unread can be an empty tensor, which takes a use from what it was.
#[pattern(set = FuseElementwise)]
fn start_from_empty(generic: Generic, rw: &mut Rewriter) -> Matched {
    let op = generics::structured(rw, generic);
    let is_only_a_shape = |&position: &usize| {
        let init = op.operand(rw, position);
        init.ty(rw).is_ranked_tensor()
            && init.ty(rw).encoding().is_none()
            && init.defined_by::<Empty>(rw).is_none()
            && !op.reads_operand(rw, position)
            && generics::writes_every_element(rw, &op, position)
    };
    let positions: Vec<usize> =
        (op.num_inputs()..op.operands(rw).len()).filter(is_only_a_shape).collect();
    require!(!positions.is_empty(), "the contents of each init matter, or it is empty already");
    for position in positions {
        let empty = generics::empty_like(rw, op.operand(rw, position));
        rw.set_operand(generic, position, empty);
    }
    Ok(())
}

/// Evaluates the structured ops that only reorder the elements of a constant that has no other use.
#[pattern_set]
pub struct FoldConstantTransposes;

/// A transposed constant is a constant.
#[pattern(set = FoldConstantTransposes)]
fn transpose_constant(op: Implementing<dyn StructuredOp>, rw: &mut Rewriter) -> Matched {
    let &[input, init] = op.op().operands(rw) else {
        return Err("the op has not two operands".into());
    };
    let contents = input.constant(rw).ok_or("the input is no constant")?;
    let op = Structured::of(rw, op.op()).ok_or("the op is not structured")?;
    let body = op.body(rw);
    let only_moves = op.num_inputs() == 1
        && body.first_op(rw) == body.last_op(rw)
        && op.yielded(rw) == [body.argument(rw, 0)]
        && !op.iterator_types().contains(&IteratorType::Reduction)
        && op.indexing_maps().iter().all(|map| map.is_permutation());
    require!(only_moves, "the op does not only reorder elements");
    require!(is_only_use(rw, input), "the constant has other uses");
    let ty = init.ty(rw);
    let has_same_count =
        ty.num_elements().is_some() && ty.num_elements() == input.ty(rw).num_elements();
    require!(ty.is_tensor() && has_same_count, "the result is no static tensor");

    let &[read, written] = op.indexing_maps() else { return Err("the op has not two maps".into()) };
    let order =
        read.compose(written.inverse_permutation().ok_or("the result's map has no inverse")?);
    let order: Vec<usize> = order.results().iter().filter_map(|expr| expr.as_dim()).collect();
    // For each dimension of the result, how far apart its neighbours are in the input.
    let mut strides = vec![0; order.len()];
    let mut stride = 1;
    for (&dim, &size) in order.iter().zip(shape_of(rw, input)).rev() {
        strides[dim] = stride;
        stride *= size as usize;
    }
    let in_input = |mut position: usize| {
        let mut found = 0;
        for (&size, stride) in shape_of(rw, init).iter().zip(&strides).rev() {
            found += position % size as usize * stride;
            position /= size as usize;
        }
        Some(found)
    };
    let moved = match contents.as_splat() {
        Some(_) => contents.reshaped(ty),
        None => contents.rearranged(ty, None, in_input),
    };
    let constant = arith::constant(rw, moved.ok_or("the elements of the constant are not listed")?);
    rw.replace_op(op.op(), &[constant]);
    Ok(())
}
