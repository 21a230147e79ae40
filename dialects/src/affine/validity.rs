//! Which values may stand for the dimensions and symbols of an affine map.
//!
//! A symbol is fixed for one run of its affine scope, usually a function. A dimension may also
//! vary with the affine loops around it.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};

fn is_scope(op: Op, ir: &Ir) -> bool {
    if op.name(ir).is_registered() {
        return op.has_trait(ir, Trait::AffineScope);
    }
    // Functions and kernels of dialects that only pass through.
    op.attr(ir, "function_type").is_some()
        || matches!(op.name(ir).as_str(), "gpu.launch" | "test.affine_scope")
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

fn is_dim_op(op: Op, ir: &Ir) -> bool {
    matches!(op.name(ir).as_str(), "memref.dim" | "tensor.dim") && op.operands(ir).len() == 2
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

/// Queues the size that a `dim` op reads, if the op that made the buffer takes it as an operand.
fn queue_size(dim: Op, ir: &Ir, pending: &mut Vec<Value>) -> Option<()> {
    let index = usize::try_from(dim.operand(ir, 1).constant_int(ir)?).ok()?;
    let mut maker = dim.operand(ir, 0).defining_op(ir)?;
    while maker.name(ir).as_str() == "memref.cast" {
        maker = maker.operands(ir).first()?.defining_op(ir)?;
    }
    let first_size = match maker.name(ir).as_str() {
        "memref.alloc" => 0,
        "memref.view" => 2,
        "memref.subview" => {
            1 + *maker.attr(ir, "operandSegmentSizes")?.as_i32_array()?.get(1)? as usize
        }
        _ => return None,
    };
    let shape = maker.results(ir).next()?.ty(ir).shape()?;
    if *shape.get(index)? == DYNAMIC {
        let earlier = shape[..index].iter().filter(|&&size| size == DYNAMIC).count();
        pending.push(*maker.operands(ir).get(first_size + earlier)?);
    }
    Some(())
}

pub(super) fn is_symbol_in(value: Value, scope: Option<Region>, ir: &Ir) -> bool {
    all_hold(value, ir, |value, pending| {
        if is_at_or_above(value, scope, ir) {
            return true;
        }
        let Some(op) = value.defining_op(ir) else { return false };
        if is_dim_op(op, ir) {
            return is_top_level(op.operand(ir, 0), ir) || queue_size(op, ir, pending).is_some();
        }
        pending.extend(op.operands(ir));
        // The GPU dialects only pass through, so nothing says that their thread ids are pure.
        op.is_pure(ir) || matches!(op.name(ir).dialect(), "gpu" | "nvvm" | "rocdl")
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
