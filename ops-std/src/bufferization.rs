//! Transforms of the `bufferization` dialect.

use transform_dialects::bufferization::AllocTensor;
use transform_dialects::tensor;
use transform_lowering::bufferize::{self, CopyOp, Layout, Options};
use transform_lowering::buffers;
use transform_runtime::prelude::*;

use crate::constraints::check_choice;

/// Allocates buffers once before a loop, and not in each iteration.
///
/// A buffer stays if it outlives its iteration, if its size varies, or if the loop is parallel.
#[transform_op(
    name = "bufferization.buffer_loop_hoisting",
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
pub struct BufferLoopHoisting {
    /// The ops in which to look.
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for BufferLoopHoisting {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        buffers::hoist_out_of_loops(rw, target);
        Ok(())
    }
}

/// Computes into the slice that a result is bound for, in place of a `tensor.empty`.
#[transform_op(
    name = "bufferization.eliminate_empty_tensors",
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
        Ok(bufferize::eliminate_empty_tensors(rw, target)?)
    }
}

/// Turns each `tensor.empty` into an explicit `bufferization.alloc_tensor`.
#[transform_op(
    name = "bufferization.empty_tensor_to_alloc_tensor",
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct EmptyTensorToAllocTensor {
    /// The empty tensors.
    #[consumes(constraint = OpType<tensor::Empty>)]
    target: OpHandle<tensor::Empty>,
    /// The allocations.
    #[produces(constraint = OpType<AllocTensor>)]
    transformed: OpHandle<AllocTensor>,
}

impl ApplyToEach for EmptyTensorToAllocTensor {
    fn apply_to_one(&self, target: tensor::Empty, rw: &mut Rewriter) -> Outcome<AllocTensor> {
        Ok(bufferize::empty_to_alloc_tensor(rw, target))
    }
}

/// Gives every tensor in a module or function a buffer, copying only where a write would clash.
///
/// Fails silenceably, and changes nothing, if an op cannot be bufferized as the attributes ask.
#[transform_op(
    name = "bufferization.one_shot_bufferize",
    payload = modifies,
    format = "(`layout` `{` $function_boundary_type_conversion^ `}`)? $target attr-dict `:` \
              functional-type($target, results)"
)]
pub struct OneShotBufferize {
    /// The modules or functions.
    #[consumes]
    target: OpHandle,
    /// The layout of the memrefs in function signatures.
    #[attr]
    function_boundary_type_conversion: Option<Layout>,
    /// Lets a loop yield another buffer than the one that it was given.
    #[attr(default = false)]
    allow_return_allocs_from_loops: Bool,
    /// Leaves ops that cannot be bufferized, between conversions.
    #[attr(default = false)]
    allow_unknown_ops: Bool,
    /// Bufferizes the signatures of functions, and calls. The target has to be a module.
    #[attr(default = false)]
    bufferize_function_boundaries: Bool,
    /// With `test_analysis_only`, lists the tensors that may share each buffer.
    #[attr(default = false)]
    dump_alias_sets: Bool,
    /// Only writes the decisions on the ops, as attributes.
    #[attr(default = false)]
    test_analysis_only: Bool,
    /// With `test_analysis_only`, marks the ops of each conflict.
    #[attr(default = false)]
    print_conflicts: Bool,
    /// Keeps threads from writing to one buffer that was made outside their loop.
    #[attr(default = true)]
    check_parallel_regions: Bool,
    /// `memref.copy` or `linalg.copy`.
    #[attr(default = "memref.copy")]
    memcpy_op: Name,
    /// Says in a remark why each copy exists, as `--trace` does. `mlir-opt` ignores it.
    #[attr]
    explain_copies: bool,
    /// The targets.
    #[produces]
    transformed: OpHandle,
}

impl Verify for OneShotBufferize {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        check_choice(ir, self.op(), "memcpy", self.memcpy_op, &["memref.copy", "linalg.copy"])?;
        for (name, is_on) in
            [("print_conflicts", self.print_conflicts), ("dump_alias_sets", self.dump_alias_sets)]
        {
            ensure!(
                !*is_on || *self.test_analysis_only,
                self,
                ir,
                "'{name}' requires 'test_analysis_only'"
            );
        }
        Ok(())
    }
}

impl ApplyToEach for OneShotBufferize {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        let is_unit = target.is::<Module>(rw) || target.has_trait(rw, Trait::FunctionLike);
        require!(is_unit, "expected module or function target");
        require!(
            !*self.bufferize_function_boundaries || target.is::<Module>(rw),
            "expected module target"
        );
        let mut options = Options::default();
        options.function_boundaries = *self.bufferize_function_boundaries;
        options.boundary_layout =
            self.function_boundary_type_conversion.unwrap_or(Layout::Inferred);
        options.allow_unknown_ops = *self.allow_unknown_ops;
        options.allow_return_allocs_from_loops = *self.allow_return_allocs_from_loops;
        options.check_parallel_regions = *self.check_parallel_regions;
        options.copy_op =
            if self.memcpy_op == "linalg.copy" { CopyOp::Linalg } else { CopyOp::Memref };
        options.analysis_only = *self.test_analysis_only;
        options.annotate_conflicts = *self.print_conflicts;
        options.annotate_alias_sets = *self.dump_alias_sets;
        let explanations =
            bufferize::one_shot_bufferize(rw, target, &options).map_err(|reason| {
                Failure::silenceable_from(reason).and(silenceable!("bufferization failed"))
            })?;
        bufferize::report_copies(rw, explanations, self.explain_copies);
        Ok(target)
    }
}
