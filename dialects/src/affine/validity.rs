//! Which values may stand for the dimensions and symbols of an affine map.
//!
//! A symbol is fixed for one run of its affine scope, usually a function. A dimension may also
//! vary with the affine loops around it.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::analysis::bounds::size_origins;
use crate::interfaces::{self, Definition, Quantity};

fn is_scope(op: Op, ir: &Ir) -> bool {
    // An undeclared op with a signature is most likely a function.
    op.has_trait(ir, Trait::AffineScope)
        || (!op.name(ir).is_registered() && op.attr(ir, "function_type").is_some())
}

/// The region of the nearest affine scope around `op`.
pub(super) fn scope_of(mut op: Op, ir: &Ir) -> Option<Region> {
    loop {
        let parent = op.parent_op(ir)?;
        if is_scope(parent, ir) {
            return op.parent_region(ir);
        }
        op = parent;
    }
}

fn is_top_level(value: Value, ir: &Ir) -> bool {
    value.block(ir).and_then(|block| block.parent_op(ir)).is_some_and(|op| is_scope(op, ir))
}

fn is_at_or_above(value: Value, mut scope: Option<Region>, ir: &Ir) -> bool {
    let home = value.block(ir).and_then(|block| block.region(ir));
    while let Some(region) = scope {
        if home == scope {
            return true;
        }
        let owner = region.parent_op(ir).filter(|op| !op.has_trait(ir, Trait::IsolatedFromAbove));
        scope = owner.and_then(|op| op.parent_region(ir));
    }
    false
}

fn is_induction_variable(value: Value, ir: &Ir) -> bool {
    let ValueOwner::Argument(block, index) = value.owner(ir) else { return false };
    block.parent_op(ir).is_some_and(|op| op.is::<Parallel>(ir) || (index == 0 && op.is::<For>(ir)))
}

/// The tensor or memref that `op` reads a size of, and the dimension if that is known.
fn measured(op: Op, ir: &Ir) -> Option<(Value, Option<usize>)> {
    let shaped = op.operands(ir).first().copied().filter(|it| it.ty(ir).is_shaped())?;
    match interfaces::definition(ir, op.results(ir).next()?)? {
        Definition::Size(source, dim) if source == shaped => Some((source, dim)),
        _ => None,
    }
}

/// Whether `check` accepts `value` and everything that it queues, directly or not.
fn all_hold(value: Value, ir: &Ir, mut check: impl FnMut(Value, &mut Vec<Value>) -> bool) -> bool {
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    let mut check =
        |value: Value, pending: &mut _| value.ty(ir).is_index() && check(value, pending);
    if !check(value, &mut pending) {
        return false;
    }
    while let Some(value) = pending.pop() {
        if seen.insert(value) && !check(value, &mut pending) {
            return false;
        }
    }
    true
}

/// Queues the values that a size of `buffer` is computed from, if the ops that made it say so.
fn queue_size(buffer: Value, dim: usize, ir: &Ir, pending: &mut Vec<Value>) -> Option<()> {
    let (origin, dim) =
        size_origins(ir, buffer, dim).last().filter(|_| buffer.ty(ir).is_memref())?;
    match interfaces::size_formula(ir, origin, dim)?.as_quantity()? {
        Quantity::Constant(_) => {}
        Quantity::Value(size) => pending.push(size),
        Quantity::Size(..) => return None,
    }
    Some(())
}

pub(super) fn is_symbol_in(value: Value, scope: Option<Region>, ir: &Ir) -> bool {
    all_hold(value, ir, |value, pending| {
        if is_at_or_above(value, scope, ir) {
            return true;
        }
        let Some(op) = value.defining_op(ir) else { return false };
        if let Some((shaped, dim)) = measured(op, ir) {
            return is_top_level(shaped, ir)
                || dim.and_then(|dim| queue_size(shaped, dim, ir, pending)).is_some();
        }
        pending.extend(op.operands(ir));
        op.is_pure_if_reached(ir)
    })
}

pub(super) fn is_dim_in(value: Value, scope: Option<Region>, ir: &Ir) -> bool {
    all_hold(value, ir, |value, pending| match value.defining_op(ir) {
        _ if is_induction_variable(value, ir) || is_at_or_above(value, scope, ir) => true,
        Some(op)
            if op.is::<Apply>(ir)
                || op.is::<LinearizeIndex>(ir)
                || op.is::<DelinearizeIndex>(ir) =>
        {
            pending.extend(op.operands(ir));
            true
        }
        _ => is_symbol_in(value, scope, ir),
    })
}

/// Whether `value` may be bound to a symbol of an affine loop, branch or access.
pub fn is_valid_symbol(value: Value, ir: &Ir) -> bool {
    (value.ty(ir).is_index() && is_top_level(value, ir))
        || value.defining_op(ir).is_some_and(|op| is_symbol_in(value, scope_of(op, ir), ir))
}

/// Whether `value` may be bound to a dimension of an affine loop, branch or access.
pub fn is_valid_dim(value: Value, ir: &Ir) -> bool {
    match value.defining_op(ir) {
        Some(op) => is_dim_in(value, scope_of(op, ir), ir),
        None => is_induction_variable(value, ir) || is_valid_symbol(value, ir),
    }
}

/// Checks that there is one operand for each input of the map.
pub(super) fn verify_count(op: Op, ir: &Ir, map: AffineMap, operands: &[Value]) -> VerifyResult {
    let (count, inputs) = (operands.len(), map.num_inputs());
    ensure!(count == inputs, op, ir, "has {count} operands for {inputs} dimensions and symbols");
    Ok(())
}

/// Checks the count, and that each operand may play its role in the map.
pub(super) fn verify_operands(op: Op, ir: &Ir, map: AffineMap, operands: &[Value]) -> VerifyResult {
    verify_count(op, ir, map, operands)?;
    let scope = scope_of(op, ir);
    let (dims, symbols) = operands.split_at(map.num_dims());
    let are_dims = dims.iter().all(|&value| is_dim_in(value, scope, ir));
    ensure!(are_dims, op, ir, "operand cannot be used as a dimension id");
    let are_symbols = symbols.iter().all(|&value| is_symbol_in(value, scope, ir));
    ensure!(are_symbols, op, ir, "operand cannot be used as a symbol");
    Ok(())
}
