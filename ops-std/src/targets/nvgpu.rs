//! Transforms of the `nvgpu` dialect.

use transform_runtime::prelude::*;

use crate::ConversionPatterns;

/// Converts `nvgpu` ops to the `nvvm` dialect.
#[transform_op(name = "apply_conversion_patterns.nvgpu.nvgpu_to_nvvm", upstream_only, describes = ConversionPatterns)]
struct NvgpuToNvvm;

/// Turns vector copies into shared memory into groups of asynchronous copies.
#[transform_op(
    name = "nvgpu.create_async_groups",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct CreateAsyncGroups {
    #[consumes]
    target: OpHandle,
    #[attr]
    bypass_l1: bool,
    #[produces]
    result: OpHandle,
}

/// Starts a loop's copies into shared memory some iterations before they are needed.
#[transform_op(
    name = "nvgpu.pipeline_shared_memory_copies",
    upstream_only,
    payload = modifies,
    format = "`failures` `(` $failure_propagation_mode `)` $for_op attr-dict `:` \
              functional-type(operands, results)"
)]
struct PipelineSharedMemoryCopies {
    #[consumes]
    for_op: OpHandle,
    #[attr]
    depth: i64,
    #[attr]
    peel_epilogue: bool,
    #[attr(default = FailureMode::Suppress)]
    failure_propagation_mode: FailureMode,
    #[produces]
    result: OpHandle,
}

/// Has the tensor memory accelerator perform each copy.
#[transform_op(
    name = "nvgpu.rewrite_copy_as_tma",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct RewriteCopyAsTma {
    #[consumes]
    target: OpHandle,
}

/// Has one warp's tensor core instruction perform each matrix product.
#[transform_op(
    name = "nvgpu.rewrite_matmul_as_mma_sync",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct RewriteMatmulAsMmaSync {
    #[consumes]
    target: OpHandle,
}

impl Verify for NvgpuToNvvm {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        crate::targets::llvm::verify_llvm_converter(ir, self.op())
    }
}
