//! Taking vectors apart and putting them together, which is most of what a lowering does.

use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{Broadcast, Extract, Insert, ShapeCast, Shuffle, Transpose};
use transform_dialects::{arith, ub};
use transform_ir::prelude::*;

/// A value that is never looked at.
pub(crate) fn poison(rw: &mut Rewriter, ty: Type) -> Value {
    ub::Poison::create(rw, ty).result(rw)
}

/// Zero as a scalar or a vector, or poison if the elements are no numbers.
pub(crate) fn zero(rw: &mut Rewriter, ty: Type) -> Value {
    let element = ty.element_type();
    let value = match element {
        _ if element.is_float() => Attr::float(element, 0.0),
        _ if element.is_signless_integer() || element.is_index() => Attr::integer(element, 0),
        _ => return poison(rw, ty),
    };
    arith::constant(rw, if ty.is_vector() { Attr::splat(ty, value) } else { value })
}

/// The vector of integers of type `ty` that holds `number` in each lane.
pub(super) fn splat(rw: &mut Rewriter, ty: Type, number: i64) -> Value {
    arith::constant(rw, Attr::splat(ty, Attr::integer(ty.element_type(), number)))
}

/// The vector of integers of type `ty` that holds `numbers`.
pub(super) fn listed(rw: &mut Rewriter, ty: Type, numbers: impl Iterator<Item = i64>) -> Value {
    let elements: Vec<Attr> = numbers.map(|it| Attr::integer(ty.element_type(), it)).collect();
    arith::constant(rw, Attr::dense(ty, &elements))
}

pub(super) fn dims_of(ir: &Ir, vector: Value) -> Vec<Dim> {
    dims(vector.ty(ir))
}

pub(super) fn fixed(size: i64) -> Dim {
    Dim { size, is_scalable: false }
}

/// The vector type `ty` without its first `count` dimensions.
pub(super) fn without_leading(ty: Type, count: usize) -> Type {
    vector_of(&dims(ty)[count..], ty.element_type())
}

/// The element or inner vector at `position`. With no position, that is a vector itself.
pub(super) fn extract(rw: &mut Rewriter, vector: Value, position: &[i64]) -> Value {
    if position.is_empty() && vector.ty(rw).rank() != Some(0) {
        return vector;
    }
    Extract::build(rw, vector, position).result(rw)
}

/// `whole` with `part` at `position`.
pub(super) fn insert(rw: &mut Rewriter, part: Value, whole: Value, position: &[i64]) -> Value {
    if part.ty(rw) == whole.ty(rw) {
        return part;
    }
    Insert::build(rw, part, whole, position).result(rw)
}

pub(super) fn broadcast(rw: &mut Rewriter, value: Value, ty: Type) -> Value {
    if value.ty(rw) == ty { value } else { Broadcast::create(rw, value, ty).vector(rw) }
}

/// The elements of `vector`, in their order, with the dimensions `shape`.
pub(super) fn reshape(rw: &mut Rewriter, vector: Value, shape: &[Dim]) -> Value {
    let ty = vector_of(shape, vector.ty(rw).element_type());
    if vector.ty(rw) == ty { vector } else { ShapeCast::create(rw, vector, ty).result(rw) }
}

/// The vector whose dimension `i` is dimension `order[i]` of `vector`.
pub(super) fn transpose(rw: &mut Rewriter, vector: Value, order: &[usize]) -> Value {
    if order.is_sorted() {
        return vector;
    }
    let permutation: Vec<i64> = order.iter().map(|&dim| dim as i64).collect();
    Transpose::build(rw, vector, &permutation).result(rw)
}

/// Picks lanes from `first` followed by `second`.
pub(super) fn shuffle(rw: &mut Rewriter, first: Value, second: Value, lanes: &[i64]) -> Value {
    Shuffle::create(rw, first, second, lanes).vector(rw)
}

/// How many positions there are in `dims`, if vscale is 1.
pub(super) fn count(dims: &[Dim]) -> i64 {
    dims.iter().fold(1, |count, dim| count.saturating_mul(dim.size))
}

/// Checks that there may be `ops_each` new ops for each position in `dims`.
pub(super) fn check_unrollable(rw: &Rewriter, dims: &[Dim], ops_each: i64) -> Matched {
    require!(dims.iter().all(|dim| !dim.is_scalable), "a scalable dimension cannot be unrolled");
    let ops = count(dims).saturating_mul(ops_each);
    require!(rw.may_create(ops as usize), "unrolling would create {ops} ops, which is too many");
    Ok(())
}

/// The position in `dims` that is number `index` in row-major order.
pub(super) fn position_at(dims: &[Dim], mut index: i64) -> Vec<i64> {
    let mut position = vec![0; dims.len()];
    for (digit, dim) in position.iter_mut().zip(dims).rev() {
        *digit = index % dim.size;
        index /= dim.size;
    }
    position
}

/// Each position in `dims`, in row-major order.
pub(super) fn positions(dims: &[Dim]) -> impl Iterator<Item = Vec<i64>> {
    (0..count(dims)).map(|index| position_at(dims, index))
}

/// `start` with what `part` gives at each position in its leading dimensions `outer`.
pub(super) fn assemble(
    rw: &mut Rewriter,
    start: Value,
    outer: &[Dim],
    mut part: impl FnMut(&mut Rewriter, &[i64]) -> Value,
) -> Value {
    positions(outer).fold(start, |whole, position| {
        let part = part(rw, &position);
        insert(rw, part, whole, &position)
    })
}
