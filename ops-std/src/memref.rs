//! Transforms of the `memref` dialect.

use transform_dialects::buffers::{self, Reuse};
use transform_dialects::{independence, memref, result_dims, views};
use transform_runtime::prelude::*;

use crate::constraints::{MemrefAllocHandle, MemrefAllocaHandle};
use crate::tensor::{enclosing_loop, not_independent};

/// Replaces `memref.reshape`, which has no direct lowering, with `memref.reinterpret_cast`.
#[transform_op(name = "apply_patterns.memref.expand_ops", patterns = views::ExpandReshape)]
pub struct ExpandOps;

/// Computes the offsets, sizes and strides of views with explicit arithmetic.
#[transform_op(name = "apply_patterns.memref.expand_strided_metadata", patterns = views::ExpandStridedMetadata)]
pub struct ExpandStridedMetadata;

/// Moves the indices of each access into a subview, so that the access is at zero.
#[transform_op(name = "apply_patterns.memref.extract_address_computations", patterns = views::ExtractAddresses)]
pub struct ExtractAddressComputations;

/// Makes accesses through a view go to the buffer behind it.
///
/// A vector access stays if its elements are not known to be neighbours along one dimension of that buffer.
#[transform_op(name = "apply_patterns.memref.fold_memref_alias_ops", patterns = views::FoldAliases)]
pub struct FoldMemrefAliasOps;

/// Answers a `dim` of an op's result from that op's operands.
#[transform_op(name = "apply_patterns.memref.resolve_ranked_shaped_type_result_dims", patterns = result_dims::ResolveResultDims)]
pub struct ResolveRankedShapedTypeResultDims;

/// Moves static buffers that are freed in their own block to the stack.
#[transform_op(
    name = "apply_patterns.memref.alloc_to_alloca",
    patterns = buffers::AllocToAlloca { size_limit: self.limit() },
    format = "(`size_limit` `(` $size_limit^ `)`)? attr-dict"
)]
pub struct AllocToAlloca {
    /// Moves only buffers of fewer bytes than this. Zero sets no limit.
    #[attr]
    size_limit: Option<i64>,
}

impl AllocToAlloca {
    fn limit(&self) -> Option<u64> {
        self.size_limit.filter(|&limit| limit != 0).map(|limit| u64::try_from(limit).unwrap_or(0))
    }
}

/// Replaces each stack buffer with a new global.
///
/// Fails silenceably if the size is not static, or if the buffer is read and the iterations of a parallel
/// loop or the calls of a recursive function would share it. In a memory space other than the default,
/// a global is taken to exist once for each iteration of a parallel loop, as a GPU's shared memory does.
#[transform_op(
    name = "memref.alloca_to_global",
    payload = modifies,
    format = "$alloca attr-dict `:` functional-type(operands, results)"
)]
pub struct AllocaToGlobal {
    /// The buffers.
    #[consumes(constraint = MemrefAllocaHandle)]
    alloca: OpHandle<memref::Alloca>,
    /// The ops that replace them.
    #[produces(name = "getGlobal")]
    get_global: OpHandle<memref::GetGlobal>,
    /// The new globals.
    #[produces]
    global: OpHandle<memref::Global>,
}

impl ApplyToEach for AllocaToGlobal {
    fn apply_to_one(
        &self,
        alloca: memref::Alloca,
        rw: &mut Rewriter,
    ) -> Outcome<(memref::GetGlobal, memref::Global)> {
        let location = alloca.location(rw);
        Ok(buffers::alloca_to_global(rw, alloca).map_err(|reason| reason.at(location))?)
    }
}

/// Forwards vector transfers from stores to loads, erases the stores that are overwritten unread, and then
/// removes the buffers that are never read.
#[transform_op(
    name = "memref.erase_dead_alloc_and_stores",
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
pub struct EraseDeadAllocAndStores {
    /// The ops whose regions are cleaned.
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for EraseDeadAllocAndStores {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        buffers::forward_transfers(rw, target);
        buffers::erase_unread(rw, target);
        Ok(())
    }
}

/// Enlarges a stack buffer until its size does not depend on the enclosing loops, and gives its users a
/// subview of the old size.
///
/// Fails silenceably if there are too few loops, if no bound of a size holds in all their iterations, or
/// if a user needs a buffer without gaps.
#[transform_op(
    name = "memref.make_loop_independent",
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, $transformed)"
)]
pub struct MakeLoopIndependent {
    /// The `memref.alloca` ops.
    #[consumes]
    target: OpHandle,
    /// How many of the nearest `scf.for` loops count.
    #[attr]
    num_loops: i64,
    /// The subviews, or the targets whose size did not vary.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for MakeLoopIndependent {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        let Some(outermost) = enclosing_loop(rw, target, self.num_loops)? else {
            return Ok(target);
        };
        let enlarged = match target.cast::<memref::Alloca>(rw) {
            Some(alloca) => independence::enlarge_alloca(rw, alloca, outermost),
            None => Err("unsupported target op".into()),
        };
        Ok(enlarged.map_err(not_independent(rw, target))?)
    }
}

/// Gives successive iterations of a loop different copies of a temporary buffer.
///
/// A buffer with a use outside all loops is skipped. Fails silenceably unless each iteration overwrites
/// the whole buffer before any other use, or if a user needs the buffer's layout.
#[transform_op(
    name = "memref.multibuffer",
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct Multibuffer {
    /// The buffers.
    #[consumes(constraint = MemrefAllocHandle)]
    target: OpHandle<memref::Alloc>,
    /// The number of copies.
    #[attr(range = 1..)]
    factor: i64,
    /// Vouches that no iteration reads what another wrote.
    #[attr]
    skip_analysis: bool,
    /// The allocations that hold all the copies.
    #[produces]
    transformed: OpHandle<memref::Alloc>,
}

impl Apply for Multibuffer {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<memref::Alloc>> {
        let reuse = if self.skip_analysis { Reuse::Trust } else { Reuse::Check };
        let mut transformed = Vec::new();
        for &alloc in &self.target {
            let is_loop = |op: &Op| op.interface::<dyn LoopLike>(rw).is_some();
            let users = alloc.users(rw).filter(|user| !user.is::<memref::Dealloc>(rw));
            let nests: Option<Vec<Op>> =
                users.map(|user| user.ancestors(rw).filter(is_loop).last()).collect();
            let Some(nests) = nests else { continue };
            let location = alloc.location(rw);
            let refused = |reason: Refusal| reason.context("op failed to multibuffer").at(location);
            // Tests written for `mlir-opt` expect this one at the buffer.
            if nests.iter().any(|&nest| nest != nests[0]) {
                return Err(Failure::silenceable_from(refused(
                    "several loops use the buffer".into(),
                )));
            }
            transformed.push(buffers::multibuffer(rw, alloc, self.factor, reuse).map_err(refused)?);
        }
        Ok(transformed)
    }
}
