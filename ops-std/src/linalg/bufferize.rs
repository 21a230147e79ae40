//! Preparing single ops for bufferization, or bufferizing them.

use std::cell::RefCell;
use std::rc::Rc;

use transform_lowering::bufferize::{self, AllocationOptions, CopyOp};
use transform_runtime::prelude::*;

use crate::constraints::{AnyOpHandle, AnyValueHandle, check_choice};

/// Gives each target's result a buffer of its own, in a chosen memory space.
#[transform_op(
    name = "structured.bufferize_to_allocation",
    payload = derived,
    format = "$target attr-dict `:` type($target)"
)]
pub struct BufferizeToAllocation {
    /// Pads, explicit allocations, and ops with one destination, which may be masked.
    #[reads]
    target: OpHandle,
    /// Where the buffers lie.
    #[attr]
    memory_space: Option<Attr>,
    /// The op that fills a buffer: `bufferization.materialize_in_destination`, `memref.copy` or `linalg.copy`.
    #[attr(default = "bufferization.materialize_in_destination")]
    memcpy_op: Name,
    /// `memref.alloc` or `memref.alloca`.
    #[attr(default = "memref.alloc")]
    alloc_op: Name,
    /// Leaves the target on tensors, and its handle valid.
    #[attr]
    bufferize_destination_only: bool,
    /// Frees each buffer at the end of its block. The script vouches that it is not used after that.
    #[attr]
    emit_dealloc: bool,
    /// The new buffers.
    #[produces(constraint = AnyValueHandle)]
    allocated_buffer: ValueHandle,
    /// All the ops that were created.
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

/// Lists the ops that a rewriter inserts.
#[derive(Default)]
struct Created(RefCell<Vec<Op>>);

impl Listener for Created {
    fn op_inserted(&self, _: &Ir, op: Op) {
        self.0.borrow_mut().push(op);
    }
}

impl Apply for BufferizeToAllocation {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Value>, Vec<Op>)> {
        let mut options = AllocationOptions::default();
        options.memory_space = self.memory_space;
        options.copy_op = match self.memcpy_op.as_str() {
            "memref.copy" => Some(CopyOp::Memref),
            "linalg.copy" => Some(CopyOp::Linalg),
            _ => None,
        };
        options.is_on_stack = self.alloc_op == "memref.alloca";
        options.is_freed = self.emit_dealloc;
        options.is_destination_only = self.bufferize_destination_only;
        let allocate = |rw: &mut Rewriter, target: Op| {
            require!(
                !target.is_erased(rw),
                "failed to bufferize operation: it stood inside an earlier target"
            );
            let location = target.location(rw);
            bufferize::bufferize_to_allocation(rw, target, &options).map_err(|reason| {
                silenceable!("failed to bufferize operation: {reason}")
                    .with_note(location, "target payload op")
            })
        };
        let created = Rc::new(Created::default());
        let buffers = rw.with_listener(created.clone(), |rw| {
            self.target.iter().map(|&target| allocate(rw, target)).collect::<Outcome<Vec<Value>>>()
        })?;
        let created: indexmap::IndexSet<Op> = created.0.take().into_iter().collect();
        Ok((buffers, created.into_iter().filter(|op| !op.is_erased(rw)).collect()))
    }
}

/// Reuses an otherwise unused output of a linalg op in place of a `tensor.empty` that feeds it.
#[transform_op(
    name = "structured.eliminate_empty_tensors",
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
pub struct EliminateEmptyTensors {
    /// The ops in which to look.
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for EliminateEmptyTensors {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        Ok(bufferize::eliminate_empty_inputs(rw, target)?)
    }
}

/// Makes a tensor get its own allocation when it is bufferized.
#[transform_op(
    name = "structured.promote_tensor",
    payload = modifies,
    same_type(tensor, promoted),
    format = "(`to` $memory_space^)? $tensor attr-dict `:` type($tensor)"
)]
pub struct PromoteTensor {
    /// Ranked tensors.
    #[reads]
    tensor: ValueHandle,
    /// Where the allocations go.
    #[attr]
    memory_space: Option<Attr>,
    /// The copies, which the tensors' users now use.
    #[produces]
    promoted: ValueHandle,
}

impl Apply for PromoteTensor {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Value>> {
        let promote = |&tensor: &Value| bufferize::promote_tensor(rw, tensor, self.memory_space);
        Ok(self.tensor.iter().map(promote).collect::<Result<_, Refusal>>()?)
    }
}
