//! Folds and canonical forms of the `vector` ops.

mod arithmetic;
mod elements;
mod extract;
mod insert;
mod masks;
mod memory;
mod origin;
mod shapes;
mod slices;
mod transfers;

use std::ops::Range;

use transform_ir::prelude::*;

use super::types::dims;
use super::{Broadcast, Mask, ShapeCast};
use crate::ub;

/// The most elements that a rewrite lists one by one, as operands or in a constant.
const MAX_LISTED: i64 = 4096;

/// How many defining ops a rewrite looks back through. In a graph region they can form a cycle.
const MAX_CHAIN: usize = 4096;

/// The sizes of a vector. A scalar has none.
fn sizes(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

/// The number of elements of a fixed-length vector that is small enough to list them.
fn listed_count(ty: Type) -> Option<usize> {
    let count = ty.num_elements().filter(|&count| count <= MAX_LISTED && !ty.is_scalable())?;
    Some(count as usize)
}

/// The row-major number of the first element at `position`, which may leave out trailing indices.
fn flat_index(position: &[i64], sizes: &[i64]) -> Option<i64> {
    let indices = position.iter().chain(std::iter::repeat(&0));
    sizes
        .iter()
        .zip(indices)
        .try_fold(0i64, |flat, (&size, &index)| flat.checked_mul(size)?.checked_add(index))
}

/// The position of the element with the row-major number `flat`.
fn position_of(mut flat: i64, sizes: &[i64]) -> Vec<i64> {
    let mut position = sizes.to_vec();
    for index in position.iter_mut().rev() {
        let size = *index;
        *index = flat % size;
        flat /= size;
    }
    position
}

/// Whether a position holds neither an operand nor the poison index.
fn is_known(position: &[i64]) -> bool {
    position.iter().all(|&index| index >= 0)
}

/// The row-major numbers of the elements of the part of type `part` at `position` in a `whole`.
fn flat_range(position: &[i64], whole: Type, part: Type) -> Option<Range<usize>> {
    let start = flat_index(position, sizes(whole))? as usize;
    Some(start..start + if part.is_vector() { listed_count(part)? } else { 1 })
}

fn is_number(constant: Attr) -> bool {
    constant.is_integer() || constant.as_float_bits().is_some()
}

/// A constant that is the same everywhere, as one of the vector or scalar type `ty`.
fn reshaped_uniform(constant: Option<Attr>, ty: Type) -> Option<Attr> {
    let constant = constant?;
    if ub::is_poison(constant) {
        return Some(constant);
    }
    let element = constant.as_splat().unwrap_or(constant);
    is_number(element).then(|| if ty.is_vector() { Attr::splat(ty, element) } else { element })
}

/// The scalar that `value` is, or is a broadcast of.
fn repeated_scalar(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<Broadcast>(ir).map_or(value, |it| it.source(ir));
    (!source.ty(ir).is_vector()).then_some(source)
}

/// Whether a `vector.broadcast` can turn `from` into `to`.
fn is_broadcastable(from: Type, to: Type) -> bool {
    let (source, result) = (dims(from), dims(to));
    to.is_vector()
        && source.len() <= result.len()
        && source.iter().rev().zip(result.iter().rev()).all(|(a, b)| a == b || a.is_one())
}

/// The `vector.mask` around `op`, whose region can hold no other op.
fn enclosing_mask(ir: &Ir, op: Op) -> Option<Mask> {
    op.parent_op(ir)?.cast(ir)
}

/// The scalar that both `a` and `b` repeat.
fn common_scalar(ir: &Ir, a: Value, b: Value) -> Option<Value> {
    repeated_scalar(ir, a).filter(|&scalar| Some(scalar) == repeated_scalar(ir, b))
}

/// Replaces the vector that `op` makes with a broadcast of `source`.
fn replace_with_broadcast(rw: &mut Rewriter, op: Op, source: Value) -> Matched {
    let ty = op.result_types(rw)[0];
    let broadcast = Broadcast::create(rw, source, ty);
    rw.replace_op_with(op, broadcast);
    Ok(())
}

/// Replaces the vector that `op` makes with a cast of `source`, which has the same elements.
fn replace_with_shape_cast(rw: &mut Rewriter, op: Op, source: Value) -> Matched {
    let ty = op.result_types(rw)[0];
    let cast = ShapeCast::create(rw, source, ty);
    rw.replace_op_with(op, cast);
    Ok(())
}

/// Lets an operand be `value`, if there is one.
fn read_from(rw: &mut Rewriter, operand: Use, value: Option<Value>) -> FoldResult {
    let Some(value) = value else { return FoldResult::Unchanged };
    rw.set_use(operand, value);
    FoldResult::InPlace
}
