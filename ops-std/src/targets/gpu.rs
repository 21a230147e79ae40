//! Transforms of the `gpu` dialect.

use transform_runtime::prelude::*;

use crate::{ConversionPatterns, Patterns};

/// Converts subgroup reductions to the `nvvm` dialect.
#[transform_op(name = "apply_conversion_patterns.gpu.gpu_subgroup_reduce_to_nvvm", upstream_only, describes = ConversionPatterns)]
struct GpuSubgroupReduceToNvvm;

/// Converts subgroup matrix ops to the `nvvm` dialect.
#[transform_op(name = "apply_conversion_patterns.gpu.gpu_wmma_to_nvvm", upstream_only, describes = ConversionPatterns)]
struct GpuWmmaToNvvm;

/// Removes the barriers that separate no conflicting accesses.
#[transform_op(name = "apply_patterns.gpu.eliminate_barriers", upstream_only, describes = Patterns)]
struct EliminateBarriers;

/// Expands all-reduce, global ids and wide shuffles into simpler `gpu` ops.
#[transform_op(name = "apply_patterns.gpu.gpu_rewrite_patterns", upstream_only, describes = Patterns)]
struct GpuRewritePatterns;

/// Converts `gpu` ops to the `nvvm` dialect.
#[transform_op(
    name = "apply_conversion_patterns.gpu.gpu_to_nvvm",
    upstream_only,
    describes = ConversionPatterns
)]
struct GpuToNvvm {
    #[attr(default = 1)]
    benefit: i16,
}

/// Converts `gpu` ops to the `rocdl` dialect, for one chipset.
#[transform_op(
    name = "apply_conversion_patterns.gpu.gpu_to_rocdl",
    upstream_only,
    describes = ConversionPatterns,
    format = "`chipset` `=` $chipset attr-dict"
)]
struct GpuToRocdl {
    #[attr]
    chipset: Name,
}

/// Uses AMD's own lane exchanges for the `gpu.shuffle` ops that fit them.
#[transform_op(
    name = "apply_patterns.gpu.gpu_shuffle_to_amdgpu",
    upstream_only,
    describes = Patterns,
    format = "(`chipset` `=` $chipset^)? attr-dict"
)]
struct GpuShuffleToAmdgpu {
    #[attr]
    chipset: Option<Name>,
}

/// Cuts contractions and their transfers into pieces of one matrix instruction's shape.
#[transform_op(
    name = "apply_patterns.gpu.unroll_vectors_subgroup_mma",
    upstream_only,
    describes = Patterns,
    format = "`[` $m `,` $n `,` $k `]` attr-dict"
)]
struct UnrollVectorsSubgroupMma {
    #[attr]
    m: i64,
    #[attr]
    n: i64,
    #[attr]
    k: i64,
}

/// Runs the iterations of the outermost `scf.forall` as the blocks of a GPU grid.
#[transform_op(
    name = "gpu.map_forall_to_blocks",
    upstream_only,
    payload = modifies,
    format = "$target (`generate_gpu_launch` $generate_gpu_launch^)? (`grid_dims` `=` \
              $grid_dims^)? attr-dict `:` functional-type($target, $result)"
)]
struct MapForallToBlocks {
    #[consumes]
    target: OpHandle,
    #[attr(default, optional)]
    grid_dims: DenseI64,
    #[attr]
    generate_gpu_launch: bool,
    #[produces]
    result: OpHandle,
}

impl Verify for MapForallToBlocks {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(
            matches!(self.grid_dims.len(), 0 | 3),
            self,
            ir,
            "transform requires empty or size-3 grid_dims"
        );
        Ok(())
    }
}

/// Runs the iterations of the `scf.forall` ops in a launch as the threads of a block.
#[transform_op(
    name = "gpu.map_nested_forall_to_threads",
    upstream_only,
    payload = modifies,
    format = "$target `block_dims` `=` $block_dims (`sync_after_distribute` `=` \
              $sync_after_distribute^)? (`warp_size` `=` $warp_size^)? attr-dict `:` \
              functional-type($target, $result)"
)]
struct MapNestedForallToThreads {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    block_dims: DenseI64,
    #[attr(default = true)]
    sync_after_distribute: Bool,
    #[attr(default = 32)]
    warp_size: i64,
    #[produces]
    result: OpHandle,
}

#[for_ops(GpuSubgroupReduceToNvvm, GpuWmmaToNvvm, GpuToNvvm, GpuToRocdl)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        crate::targets::llvm::verify_llvm_converter(ir, self.op())
    }
}
