//! Folds and canonicalizations of the `scf` ops.

mod branches;
mod loops;
mod shapes;
mod while_loop;

use transform_ir::prelude::*;

use crate::interfaces::flow;

/// The items whose flag is not set.
fn without<T: Copy>(items: &[T], dropped: &[bool]) -> Vec<T> {
    items.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(&item, _)| item).collect()
}

/// Removes the flagged ones from the last operands of `op`.
fn drop_last_operands(rw: &mut Rewriter, op: Op, dropped: &[bool]) {
    let mut operands = op.operands(rw).to_vec();
    let last = operands.split_off(operands.len() - dropped.len());
    operands.extend(without(&last, dropped));
    rw.set_operands(op, &operands);
}

/// Erases the flagged ones, which are unused, from the last arguments of `block`.
fn drop_last_arguments(rw: &mut Rewriter, block: Block, dropped: &[bool]) {
    let first = block.arguments(rw).len() - dropped.len();
    for index in (0..dropped.len()).rev().filter(|&index| dropped[index]) {
        rw.erase_argument(block, first + index);
    }
}

/// Replaces `op` with a copy that lacks the flagged results, which are unused.
fn drop_results(rw: &mut Rewriter, op: Op, dropped: &[bool]) -> Op {
    let mut state = OpState::like(rw, op);
    state.result_types = without(&state.result_types, dropped).into();
    flow::resize_last_group(&mut state);
    let new = flow::take_regions(rw, op, state);
    let mut kept = new.results(rw);
    let result =
        |(old, &dropped): (Value, &bool)| if dropped { old } else { kept.next().unwrap_or(old) };
    let results: Vec<_> = op.results(rw).zip(dropped).map(result).collect();
    rw.replace_op_as(op, new, &results);
    new
}

/// Makes the users of `from` use `to`, and returns whether it had any.
fn redirect(rw: &mut Rewriter, from: Value, to: Value) -> bool {
    let changes = from != to && !from.is_unused(rw);
    if changes {
        rw.replace_all_uses(from, to);
    }
    changes
}

/// For each key, the position of the first that equals it.
fn first_occurrences<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut first = rustc_hash::FxHashMap::default();
    keys.enumerate().map(|(index, key)| *first.entry(key).or_insert(index)).collect()
}

/// Flags the positions at which neither the block argument nor the result is used.
fn unused_pairs(ir: &Ir, arguments: &[Value], results: &[Value]) -> Vec<bool> {
    arguments.iter().zip(results).map(|(a, b)| a.is_unused(ir) && b.is_unused(ir)).collect()
}

/// Whether `value` is defined inside `op`.
fn is_inside(value: Value, op: Op, ir: &Ir) -> bool {
    op.regions(ir).any(|region| region.defines(ir, value))
}
