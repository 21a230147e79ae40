//! Taking a structured op apart, and making a `linalg.generic` of the parts.

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

use crate::analysis::bounds;
use crate::interfaces::Quantity;
use crate::linalg::{Generic, Index, IteratorType, Structured};
use crate::tensor::{Empty, shape_of};
use crate::transforms::indexing::typed_sizes;

/// An operand, and the map from the loop counters to its element.
pub(crate) type Indexed = (Value, AffineMap);

/// The view of a generic op.
pub(crate) fn structured(ir: &Ir, generic: Generic) -> Structured {
    Structured::of(ir, *generic).expect("a generic op is structured")
}

/// The inputs of `op`, then its inits.
pub(crate) fn indexed_operands(ir: &Ir, op: &Structured) -> Vec<Indexed> {
    op.operands(ir).iter().copied().zip(op.indexing_maps().iter().copied()).collect()
}

/// The loops that are subscripts by themselves in `map`.
pub(crate) fn loops_of(map: AffineMap) -> impl Iterator<Item = usize> {
    map.results().iter().filter_map(|expr| expr.as_dim())
}

/// Whether each of that many `loops` is a subscript by itself in one of the `maps`. Only such a
/// subscript says how often its loop runs.
pub(crate) fn gives_all_extents(maps: impl IntoIterator<Item = AffineMap>, loops: usize) -> bool {
    let mut is_given = vec![false; loops];
    for dim in maps.into_iter().flat_map(loops_of) {
        is_given[dim] = true;
    }
    !is_given.contains(&false)
}

/// The trip count of a loop of `op`.
pub(crate) fn extent(ir: &Ir, op: &Structured, loop_dim: usize) -> Option<Quantity> {
    let (position, dim) = op.extent_source(loop_dim)?;
    Some(Quantity::Size(op.operand(ir, position), dim))
}

/// The loops that are no subscript of the operand at `position`, if each of its subscripts is another
/// loop or runs over a single element.
fn repeating_loops(ir: &Ir, op: &Structured, position: usize) -> Option<Vec<usize>> {
    let mut is_subscript = vec![false; op.num_loops()];
    let shape = shape_of(ir, op.operand(ir, position));
    for (expr, &size) in op.indexing_maps()[position].results().iter().zip(shape) {
        match expr.as_dim() {
            Some(dim) if !is_subscript[dim] => is_subscript[dim] = true,
            _ if size == 1 => {}
            _ => return None,
        }
    }
    Some((0..op.num_loops()).filter(|&dim| !is_subscript[dim]).collect())
}

/// Whether some iteration of `op` reaches each element of the operand at `position`.
pub(crate) fn writes_every_element(ir: &Ir, op: &Structured, position: usize) -> bool {
    let runs = |dim: usize| extent(ir, op, dim).is_some_and(|it| bounds::is_positive(ir, it));
    repeating_loops(ir, op, position).is_some_and(|loops| loops.into_iter().all(runs))
}

/// Whether exactly one iteration of `op` reaches each element of the operand at `position`.
pub(crate) fn writes_each_element_once(ir: &Ir, op: &Structured, position: usize) -> bool {
    let extents = op.static_extents(ir);
    repeating_loops(ir, op, position)
        .is_some_and(|loops| loops.iter().all(|&dim| extents[dim] == 1))
}

/// An empty tensor of the type and the sizes of `tensor`.
pub(crate) fn empty_like(rw: &mut Rewriter, tensor: Value) -> Value {
    let (_, dynamic_sizes) = OpFoldResult::split(&typed_sizes(rw, tensor));
    let ty = tensor.ty(rw);
    Empty::create(rw, &dynamic_sizes, ty).tensor(rw)
}

/// A generic op whose `body` is given an element of each input and init.
pub(crate) fn build_generic(
    rw: &mut Rewriter,
    inputs: &[Indexed],
    inits: &[Indexed],
    iterators: &[IteratorType],
    body: impl FnOnce(&mut Rewriter, &[Value]) -> Vec<Value>,
) -> Generic {
    let maps: Vec<AffineMap> = inputs.iter().chain(inits).map(|operand| operand.1).collect();
    let [inputs, inits] = [inputs, inits].map(|all| Vec::from_iter(all.iter().map(|it| it.0)));
    Generic::create(rw, &inputs, &inits, &maps, iterators, body)
}

/// Gives `to` the attributes of `from` that its kind of op does not declare.
pub(crate) fn copy_discardable_attrs(rw: &mut Rewriter, from: Op, to: Op) {
    for &(name, value) in from.discardable_attrs(rw).entries() {
        rw.set_attr(to, name, value);
    }
}

/// Moves the body of `op` to the insertion point, and returns what it yielded. `op` is left hollow,
/// to be erased. Its block's arguments are replaced with `arguments`.
pub(crate) fn take_body(rw: &mut Rewriter, op: &Structured, arguments: &[Value]) -> Vec<Value> {
    let body = op.body(rw);
    let stand_ins: FxHashMap<Value, Value> =
        body.arguments(rw).iter().copied().zip(arguments.iter().copied()).collect();
    let yielded =
        op.yielded(rw).iter().map(|value| *stand_ins.get(value).unwrap_or(value)).collect();
    let mut ops: Vec<Op> = body.ops(rw).collect();
    if let Some(terminator) = ops.pop() {
        rw.erase_op(terminator);
    }
    for (old, &new) in body.arguments(rw).to_vec().into_iter().zip(arguments) {
        if old != new {
            rw.replace_all_uses(old, new);
        }
    }
    let point = rw.insertion_point().expect("the rewriter is inside the new body");
    ops.into_iter().for_each(|op| rw.move_op(op, point));
    yielded
}

/// As [`take_body`], into a nest with other loops: `counter` computes the counter of each old one.
pub(crate) fn take_body_with_counters(
    rw: &mut Rewriter,
    op: &Structured,
    arguments: &[Value],
    mut counter: impl FnMut(&mut Rewriter, usize) -> Value,
) -> Vec<Value> {
    let index_ops = op.index_ops(rw);
    let mut yielded = take_body(rw, op, arguments);
    for index in index_ops {
        let dim = index.dim(rw) as usize;
        let old = index.counter(rw);
        let new = rw.at(InsertPoint::Before(*index), |rw| counter(rw, dim));
        yielded.iter_mut().filter(|value| **value == old).for_each(|value| *value = new);
        rw.replace_op(index, &[new]);
    }
    yielded
}

/// The counter of loop `dim` of the structured op around the insertion point.
pub(crate) fn loop_counter(rw: &mut Rewriter, dim: usize) -> Value {
    Index::create(rw, dim as i64).counter(rw)
}

/// The structured op that has `value` as a result.
pub(crate) fn structured_of(ir: &Ir, value: Value) -> Option<Structured> {
    Structured::of(ir, value.defining_op(ir)?)
}
