//! Small pieces that the rewrites of structured ops have in common.

use transform_ir::prelude::*;

use crate::interfaces::reshape::permute;
use crate::linalg::{self, Generic, IteratorType, Structured};
use crate::tensor::{self, shape_of};
use crate::tiling::index;
use crate::transforms::indexing;
use crate::{arith, ub};

/// The view of `op`, which was just created as a structured op.
pub(crate) fn view(ir: &Ir, op: impl Into<Op>) -> Structured {
    Structured::of(ir, op.into()).expect("the op was built as a structured op")
}

/// Checks that `op` has results, and no buffer among its operands.
pub(crate) fn require_tensors(ir: &Ir, op: &Structured) -> Result<(), Refusal> {
    let is_on_tensors = op.is_on_tensors(ir) && !op.results(ir).is_empty();
    require!(is_on_tensors, "expected an op on tensors");
    Ok(())
}

/// The zero of a type of elements. That of a complex type is a list of two parts.
pub(crate) fn zero_of(ty: Type) -> Option<Attr> {
    match ty.kind() {
        TypeKind::Complex(part) => Some(Attr::array(&[zero_of(*part)?; 2])),
        _ if ty.is_vector() => Some(Attr::splat(ty, zero_of(ty.element_type())?)),
        _ if ty.is_float() => Some(Attr::float(ty, 0.0)),
        _ if ty.is_signless_integer() || ty.is_index() => Some(Attr::integer(ty, 0)),
        _ => None,
    }
}

/// Whether `attr` is `#ub.poison`.
pub(crate) fn is_poison(attr: Attr) -> bool {
    attr == ub::poison()
}

/// Creates the element `value` of type `ty`: a number, a complex pair or poison.
pub(crate) fn element(rw: &mut Rewriter, value: Attr, ty: Type) -> Value {
    if is_poison(value) {
        return ub::Poison::create(rw, ty).result(rw);
    }
    match value.as_array() {
        Some(parts) => crate::complex::Constant::create(rw, parts, ty).result(rw),
        None => arith::constant(rw, value),
    }
}

/// Creates the zero of `ty`, or poison if it has none.
pub(crate) fn zero(rw: &mut Rewriter, ty: Type) -> Value {
    element(rw, zero_of(ty).unwrap_or_else(ub::poison), ty)
}

/// The size of `shaped` along `dim`: a constant if its type states it, and a value otherwise.
pub(crate) fn typed_size(rw: &mut Rewriter, shaped: Value, dim: usize) -> OpFoldResult {
    let size = linalg::dim(rw, shaped, dim);
    indexing::as_typed(rw, size, shape_of(rw, shaped)[dim])
}

/// Constant sizes.
pub(crate) fn constants(sizes: &[i64]) -> Vec<OpFoldResult> {
    sizes.iter().copied().map(OpFoldResult::index).collect()
}

/// A tensor with the given sizes and no contents.
pub(crate) fn empty(rw: &mut Rewriter, sizes: &[OpFoldResult], element: Type) -> Value {
    tensor::Empty::build(rw, sizes, element).tensor(rw)
}

/// Sets each element of `init` to `scalar`, which has its element type.
pub(crate) fn fill(rw: &mut Rewriter, scalar: Value, init: Value) -> Op {
    *linalg::Fill::build(rw, &[scalar], init).expect("any element can be forwarded")
}

/// A new tensor of zeros.
pub(crate) fn zeros(rw: &mut Rewriter, shape: &[i64], element: Type) -> Value {
    let init = empty(rw, &constants(shape), element);
    let zero = zero(rw, element);
    fill(rw, zero, init).result(rw, 0)
}

/// Copies `source` to `dest`, which has its shape and element type.
pub(crate) fn copy(rw: &mut Rewriter, source: Value, dest: Value) -> Op {
    *linalg::CopyOp::build(rw, &[source], dest).expect("elements of one type need no conversion")
}

/// Transposes the tensor `input` into a new one.
pub(crate) fn transpose(rw: &mut Rewriter, input: Value, order: &[i64]) -> Value {
    let sizes: Vec<_> = order.iter().map(|&dim| typed_size(rw, input, dim as usize)).collect();
    let init = empty(rw, &sizes, input.ty(rw).element_type());
    linalg::Transpose::build(rw, input, init, order).result(rw, 0)
}

/// `map` with its results in another `order`.
pub(crate) fn permute_results(map: AffineMap, order: &[i64]) -> AffineMap {
    map.with_results(&permute(map.results(), order))
}

/// Whether the counter `dim` is one of the subscripts in `map` all by itself.
pub(crate) fn is_subscript(map: AffineMap, dim: usize) -> bool {
    map.results().contains(&AffineExpr::dim(dim))
}

/// A `linalg.generic` with a copy of the body of `op`. Its operands are as many as those of `op`.
pub(crate) fn with_body_of(
    rw: &mut Rewriter,
    op: &Structured,
    operands: &[Value],
    maps: &[AffineMap],
    iterators: &[IteratorType],
) -> Structured {
    let (inputs, inits) = operands.split_at(op.num_inputs());
    let generic = Generic::build(rw, inputs, inits, maps, iterators);
    rw.clone_region_into(op.region(rw, 0), generic.body(rw), &mut Mapping::new());
    view(rw, *generic)
}

/// Adapts the `linalg.index` ops of a body that was written for other loops. `old_counter` computes
/// the counter of the old loop with the given number from all the new counters.
pub(crate) fn rewrite_counters(
    rw: &mut Rewriter,
    op: &Structured,
    mut old_counter: impl FnMut(&mut Rewriter, usize, &[OpFoldResult]) -> OpFoldResult,
) {
    for old in op.index_ops(rw) {
        rw.at(InsertPoint::Before(*old), |rw| {
            let dims = 0..op.num_loops() as i64;
            let new: Vec<_> = dims.map(|dim| linalg::Index::create(rw, dim)).collect();
            let counters: Vec<_> = new.iter().map(|it| it.counter(rw).into()).collect();
            let counter = old_counter(rw, old.dim(rw) as usize, &counters);
            let counter = arith::index_value(rw, counter);
            rw.replace_op(*old, &[counter]);
            for index in new {
                if index.is_unused(rw) {
                    rw.erase_op(*index);
                }
            }
        });
    }
}

/// As [`rewrite_counters`], where each old counter is an expression in the new ones.
pub(crate) fn substitute_counters(rw: &mut Rewriter, op: &Structured, old: &[AffineExpr]) {
    rewrite_counters(rw, op, |rw, dim, counters| index::apply(rw, old[dim], counters, &[]));
}

/// Runs `rewrite` just before `op`. If it refuses, all that it did is undone.
pub(crate) fn rewrite_at<T>(
    rw: &mut Rewriter,
    op: Op,
    rewrite: impl FnOnce(&mut Rewriter) -> Result<T, Refusal>,
) -> Result<T, Refusal> {
    rw.try_or_rollback(|rw| {
        rw.position_before(op);
        rewrite(rw)
    })
}
