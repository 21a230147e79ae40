//! Freeing every buffer once, in the block in which it dies.
//!
//! 1. `insert` gives each buffer an `i1` that says whether this region *owns* it, passes that along wherever the buffer
//!    goes, and ends each block with a `bufferization.dealloc`.
//! 2. `simplify` settles what can be known of those ops without running the program.
//! 3. `lower` turns the rest into comparisons of addresses and `memref.dealloc`.
//!
//! A function never frees its arguments, and its caller owns its results.

mod insert;
mod liveness;
mod lower;
mod simplify;

use transform_ir::prelude::*;

pub use insert::insert_deallocations;
pub use lower::lower_deallocations;
pub use simplify::SimplifyDeallocations;

use super::expand_reallocations;

/// Who owns the buffers that a private function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultOwnership {
    /// The caller, as for any function. The function clones a buffer that it does not own.
    Caller,
    /// The function says, in a further `i1` result for each.
    Returned,
}

impl ResultOwnership {
    fn returned_if(is_returned: bool) -> Self {
        if is_returned { Self::Returned } else { Self::Caller }
    }
}

/// Frees the buffers that the functions inside `root` allocate, and cleans up.
///
/// # Errors
/// As for [`insert_deallocations`] and [`lower_deallocations`]. Nothing has changed then.
pub fn deallocate(rw: &mut Rewriter, root: Op, results: ResultOwnership) -> Result<(), Refusal> {
    rw.try_or_rollback(|rw| {
        expand_reallocations(rw, root, false);
        transform_ir::canonicalize(rw, root);
        insert_deallocations(rw, root, results)?;
        transform_ir::canonicalize(rw, root);
        apply_patterns_greedily(
            rw,
            root,
            &PatternSet::of(SimplifyDeallocations),
            GreedyConfig::canonicalizer(),
        );
        lower_deallocations(rw, root)?;
        transform_ir::cse(rw, root);
        transform_ir::canonicalize(rw, root);
        Ok(())
    })
}

/// Frees every buffer that the functions allocate, and cleans up.
#[pass(name = "buffer-deallocation-pipeline")]
struct BufferDeallocationPipeline {
    /// Lets a private function return whether it owned each result, in place of cloning it.
    private_function_dynamic_ownership: bool,
}

impl Pass for BufferDeallocationPipeline {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        Ok(deallocate(
            rw,
            root,
            ResultOwnership::returned_if(self.private_function_dynamic_ownership),
        )?)
    }
}

/// Ends each block with a bufferization.dealloc of the buffers that die there.
#[pass(name = "ownership-based-buffer-deallocation")]
struct OwnershipBasedBufferDeallocation {
    /// Lets a private function return whether it owned each result, in place of cloning it.
    private_function_dynamic_ownership: bool,
}

impl Pass for OwnershipBasedBufferDeallocation {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let results = ResultOwnership::returned_if(self.private_function_dynamic_ownership);
        Ok(insert_deallocations(rw, root, results)?)
    }
}

/// Settles what can be known of each bufferization.dealloc without running the program.
#[pass(name = "buffer-deallocation-simplification", patterns = SimplifyDeallocations)]
struct BufferDeallocationSimplification;

/// Turns each bufferization.dealloc into comparisons of addresses and memref.dealloc.
#[pass(name = "bufferization-lower-deallocations")]
struct LowerDeallocations;

impl Pass for LowerDeallocations {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        Ok(lower_deallocations(rw, root)?)
    }
}
