//! Transforms of the `bufferization` dialect.

use transform_runtime::prelude::*;

use crate::constraints::{BufferizationAllocTensorHandle, TensorEmptyHandle, check_choice};

/// Allocates buffers once before a loop, and not in each iteration.
#[transform_op(
    name = "bufferization.buffer_loop_hoisting",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct BufferLoopHoisting {
    #[reads]
    target: OpHandle,
}

/// Computes into the slice that a result is bound for, in place of a `tensor.empty`.
#[transform_op(
    name = "bufferization.eliminate_empty_tensors",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct EliminateEmptyTensors {
    #[reads]
    target: OpHandle,
}

/// Turns each `tensor.empty` into an explicit `bufferization.alloc_tensor`.
#[transform_op(
    name = "bufferization.empty_tensor_to_alloc_tensor",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct EmptyTensorToAllocTensor {
    #[consumes(constraint = TensorEmptyHandle)]
    target: OpHandle,
    #[produces(constraint = BufferizationAllocTensorHandle)]
    transformed: OpHandle,
}

/// The layout of the memrefs that stand for tensors in function signatures.
#[derive(AttrEnum, Clone, Copy)]
#[attr_enum(storage = "i32")]
enum BoundaryLayout {
    #[attr_enum(name = "InferLayoutMap")]
    Inferred,
    #[attr_enum(name = "IdentityLayoutMap")]
    Identity,
    #[attr_enum(name = "FullyDynamicLayoutMap")]
    FullyDynamic,
}

/// Gives every tensor in a module or function a buffer, copying only where a write would clash.
#[transform_op(
    name = "bufferization.one_shot_bufferize",
    upstream_only,
    payload = modifies,
    format = "(`layout` `{` $function_boundary_type_conversion^ `}`)? $target attr-dict `:` \
              functional-type($target, results)"
)]
struct OneShotBufferize {
    #[consumes]
    target: OpHandle,
    #[attr]
    function_boundary_type_conversion: Option<BoundaryLayout>,
    #[attr(default = false)]
    allow_return_allocs_from_loops: Bool,
    #[attr(default = false)]
    allow_unknown_ops: Bool,
    #[attr(default = false)]
    bufferize_function_boundaries: Bool,
    #[attr(default = false)]
    dump_alias_sets: Bool,
    #[attr(default = false)]
    test_analysis_only: Bool,
    #[attr(default = false)]
    print_conflicts: Bool,
    #[attr(default = true)]
    check_parallel_regions: Bool,
    #[attr(default = "memref.copy")]
    memcpy_op: Name,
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
