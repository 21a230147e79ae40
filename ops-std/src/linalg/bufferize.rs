//! Preparing single ops for bufferization, or bufferizing them.

use transform_runtime::prelude::*;

use crate::constraints::{AnyOpHandle, AnyValueHandle, check_choice};

/// Gives each target's result a buffer of its own, in a chosen memory space.
#[transform_op(
    name = "structured.bufferize_to_allocation",
    upstream_only,
    payload = derived,
    format = "$target attr-dict `:` type($target)"
)]
struct BufferizeToAllocation {
    #[reads]
    target: OpHandle,
    #[attr]
    memory_space: Option<Attr>,
    #[attr(default = "bufferization.materialize_in_destination")]
    memcpy_op: Name,
    #[attr(default = "memref.alloc")]
    alloc_op: Name,
    #[attr]
    bufferize_destination_only: bool,
    #[attr]
    emit_dealloc: bool,
    #[produces(constraint = AnyValueHandle)]
    allocated_buffer: ValueHandle,
    #[produces(constraint = AnyOpHandle)]
    new_ops: OpHandle,
}

impl DeriveEffects for BufferizeToAllocation {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        effects.modify_payload();
        if !self.bufferize_destination_only {
            effects.consume(self.target.value());
        }
    }
}

impl Verify for BufferizeToAllocation {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let copies = ["bufferization.materialize_in_destination", "memref.copy", "linalg.copy"];
        check_choice(ir, self.op(), "memcpy", self.memcpy_op, &copies)?;
        check_choice(ir, self.op(), "alloc", self.alloc_op, &["memref.alloc", "memref.alloca"])
    }
}

/// Reuses an otherwise unused output of a linalg op in place of a `tensor.empty` that feeds it.
#[transform_op(
    name = "structured.eliminate_empty_tensors",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct EliminateEmptyTensors {
    #[reads]
    target: OpHandle,
}

/// Rewrites a pad, generate or from_elements op to write into an explicit destination.
#[transform_op(
    name = "structured.rewrite_in_destination_passing_style",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
struct RewriteInDestinationPassingStyle {
    #[consumes]
    target: OpHandle,
    #[produces]
    transformed: OpHandle,
}
