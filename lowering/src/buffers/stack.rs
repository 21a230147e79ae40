//! Putting small buffers on the stack.

use transform_dialects::{bufferization, memref};
use transform_ir::prelude::*;

use super::all_of;
use super::callees::CallsTo;
use super::flow::{self, Descendants};
use super::hoist::is_branch;
use crate::blocks::Cycles;

/// Which buffers count as small.
#[derive(Clone, Copy, Debug)]
pub struct StackLimits {
    /// The most bytes of a static buffer.
    pub bytes: u64,
    /// The highest rank of a buffer whose dynamic sizes are all ranks, and so tiny.
    pub rank: usize,
}

impl StackLimits {
    fn admit(self, ir: &Ir, allocation: memref::Alloc) -> bool {
        let ty = allocation.memref(ir).ty(ir);
        let Some(count) = ty.num_elements() else {
            let is_rank = |size: &Value| size.defined_by::<memref::Rank>(ir).is_some();
            return ty.rank() <= Some(self.rank) && allocation.operands(ir).iter().all(is_rank);
        };
        let bytes = memref::element_bytes(ty.element_type());
        bytes.and_then(|it| it.checked_mul(count.unsigned_abs())).is_some_and(|it| it <= self.bytes)
    }
}

/// The op whose stack a `memref.alloca` in place of `op` would use, if it would run once for that stack.
fn stack_owner(ir: &Ir, op: Op, cycles: &mut Cycles) -> Option<Op> {
    let mut inner = op;
    loop {
        let parent = inner
            .parent_op(ir)
            .filter(|_| !inner.block(ir).is_some_and(|it| cycles.contain(ir, it)))?;
        if parent.has_trait(ir, Trait::AutomaticAllocationScope) {
            // A loop gives the space back after each iteration only until it is lowered to branches.
            return Some(parent).filter(|it| !it.name(ir).implements::<dyn LoopLike>());
        }
        inner = Some(parent).filter(|&parent| is_branch(ir, parent))?;
    }
}

/// Turns each small `memref.alloc` inside `root` into a `memref.alloca`, unless the buffer is freed or outlives the
/// stack that it would be on.
pub fn promote_to_stack(rw: &mut Rewriter, root: Op, limits: StackLimits) {
    let descendants = Descendants::of(rw, root);
    let mut takers = CallsTo::free_or_keep();
    let mut cycles = Cycles::default();
    for allocation in all_of::<memref::Alloc>(rw, root) {
        let owner =
            stack_owner(rw, *allocation, &mut cycles).filter(|_| limits.admit(rw, allocation));
        let Some(owner) = owner else { continue };
        let needs_heap = |user: Op| {
            let leaves = user.has_trait(rw, Trait::Terminator)
                && user.successors(rw).is_empty()
                && user.parent_op(rw) == Some(owner);
            leaves
                || user.is::<bufferization::Dealloc>(rw)
                || !flow::affected(rw, user, Effect::Free).is_empty()
                || flow::stores_a_buffer(rw, user)
                || takers.includes(rw, user)
        };
        let buffer = allocation.memref(rw);
        let Some(aliases) = descendants.few_including(buffer) else { continue };
        if aliases.iter().flat_map(|alias| alias.users(rw)).any(needs_heap) {
            continue;
        }
        let sizes = allocation.dynamic_sizes(rw).to_vec();
        let symbols = allocation.symbol_operands(rw).to_vec();
        let ty = buffer.ty(rw);
        let alignment = allocation.alignment(rw);
        rw.position_before(allocation);
        let on_stack = memref::Alloca::create(rw, &sizes, &symbols, ty);
        on_stack.set_alignment(rw, alignment);
        rw.replace_op_with(allocation, on_stack);
    }
}

/// Puts small buffers on the stack, if they do not outlive it.
#[pass(name = "promote-buffers-to-stack")]
struct PromoteBuffersToStack {
    /// The most bytes of a static buffer.
    #[option(default = 1024)]
    max_alloc_size_in_bytes: u64,
    /// The highest rank of a buffer whose dynamic sizes all come from memref.rank.
    #[option(default = 1)]
    max_rank_of_allocated_memref: u32,
}

impl Pass for PromoteBuffersToStack {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let rank = self.max_rank_of_allocated_memref as usize;
        promote_to_stack(rw, root, StackLimits { bytes: self.max_alloc_size_in_bytes, rank });
        Ok(())
    }
}
