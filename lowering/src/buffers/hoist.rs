//! Moving allocations up: out of loops, or to the block that dominates all that may use them.
//!
//! ```text
//! for { %m = alloc;  use(%m);  dealloc %m }      becomes      %m = alloc;  for { use(%m) };  dealloc %m
//! ```

use indexmap::IndexSet;
use transform_dialects::analysis::bounds;
use transform_dialects::interfaces::RegionBranch;
use transform_dialects::{memref, scf};
use transform_ir::prelude::*;

use super::callees::CallsTo;
use super::flow::{self, Descendants};
use super::payload_ops;
use crate::blocks::Cycles;

/// Whether `op` is known to run its regions in turn, and maybe many times.
pub(super) fn is_sequential_loop(ir: &Ir, op: Op) -> bool {
    let name = op.name(ir);
    name.implements::<dyn RegionBranch>()
        && (name.implements::<dyn LoopLike>() || op.is::<scf::While>(ir))
}

/// Whether `op` is known to run at most one of its regions, once.
pub(super) fn is_branch(ir: &Ir, op: Op) -> bool {
    op.name(ir).implements::<dyn RegionBranch>() && !is_sequential_loop(ir, op)
}

/// An allocation that may move.
struct Allocation {
    op: Op,
    aliases: IndexSet<Value>,
    /// The ops that free it.
    releases: Vec<Op>,
}

impl Allocation {
    fn of(ir: &Ir, op: Op, descendants: &Descendants, takers: &mut CallsTo) -> Option<Self> {
        let aliases = descendants.few_including(op.result(ir, 0))?;
        let mut releases = Vec::new();
        for (alias, user) in aliases.iter().flat_map(|&it| it.users(ir).map(move |user| (it, user)))
        {
            if flow::stores_a_buffer(ir, user) || takers.includes(ir, user) {
                return None;
            }
            let is_release = flow::affected(ir, user, Effect::Free).contains(&alias)
                || user.is::<transform_dialects::bufferization::Dealloc>(ir);
            releases.extend(is_release.then_some(user));
        }
        Some(Self { op, aliases, releases })
    }

    fn can_stand_before(&self, ir: &Ir, dominance: &Dominance, anchor: Op) -> bool {
        // A size may be negative just where the allocation was not reached.
        let always_runs =
            || anchor.interface::<dyn LoopLike>(ir).is_some_and(|it| it.always_runs(ir));
        self.op.operands(ir).iter().all(|&size| {
            dominance.value_dominates(ir, size, anchor)
                && (bounds::is_not_negative(ir, size) || always_runs())
        })
    }

    /// The outermost loop whose iterations can all use one buffer.
    fn outermost_loop(&self, ir: &Ir, dominance: &Dominance) -> Option<Op> {
        // A buffer that a loop carries on, or yields, outlives its iteration.
        let ends_with_iteration = |enclosing: Op| {
            self.aliases.iter().all(|&alias| {
                let is_carried = matches!(alias.owner(ir), ValueOwner::Argument(block, _)
                    if block.is_entry(ir) && block.parent_op(ir) == Some(enclosing));
                !is_carried && enclosing.regions(ir).any(|region| region.defines(ir, alias))
            })
        };
        let mut outermost = None;
        let mut inner = self.op;
        while let Some(enclosing) = inner.parent_op(ir) {
            let may_leave = is_sequential_loop(ir, enclosing)
                && ends_with_iteration(enclosing)
                && self.can_stand_before(ir, dominance, enclosing);
            if !may_leave {
                break;
            }
            outermost = Some(enclosing);
            inner = enclosing;
        }
        outermost
    }

    /// The op in the closest block that dominates every alias and user, before which the allocation can stand.
    fn dominating_anchor(&self, ir: &Ir, dominance: &Dominance, cycles: &mut Cycles) -> Option<Op> {
        let definitions = self.aliases.iter().filter_map(|alias| alias.block(ir));
        let users = self.aliases.iter().flat_map(|alias| alias.users(ir));
        let blocks: IndexSet<Block> =
            definitions.chain(users.filter_map(|it| it.block(ir))).collect();
        let covers = |candidate: Block, block: Block| {
            let enclosing = std::iter::successors(Some(block), |it| it.parent_op(ir)?.block(ir));
            let mut peers = enclosing.filter(|it| it.region(ir) == candidate.region(ir));
            peers.any(|it| it == candidate || dominance.block_dominates(ir, candidate, it))
        };
        let mut anchor = self.op;
        loop {
            let block = anchor.block(ir)?;
            // Each round of a cycle needs a buffer of its own.
            if blocks.iter().all(|&it| covers(block, it)) || cycles.contain(ir, block) {
                break;
            }
            let next = match block.is_entry(ir) {
                true => block.parent_op(ir).filter(|&parent| is_branch(ir, parent)),
                false => dominance.immediate_dominator(ir, block).and_then(|it| it.last_op(ir)),
            };
            match next.filter(|&next| self.can_stand_before(ir, dominance, next)) {
                Some(next) => anchor = next,
                None => break,
            }
        }
        Some(anchor).filter(|&anchor| anchor != self.op)
    }
}

/// Moves each `memref.alloc` and `memref.alloca` inside `root` out of the sequential loops around it, as far as its
/// sizes allow. A buffer that outlives its iteration stays. One that its own block frees takes that op along.
pub fn hoist_out_of_loops(rw: &mut Rewriter, root: Op) {
    let descendants = Descendants::of(rw, root);
    let mut takers = CallsTo::free_or_keep();
    // No block is added or reordered, so what this learns stays true.
    let dominance = Dominance::new();
    for op in payload_ops(rw, root) {
        let is_allocation = op.is::<memref::Alloc>(rw) || op.is::<memref::Alloca>(rw);
        if !is_allocation || !op.parent_op(rw).is_some_and(|it| is_sequential_loop(rw, it)) {
            continue;
        }
        let Some(allocation) = Allocation::of(rw, op, &descendants, &mut takers) else { continue };
        let is_plain_release = |&release: &Op| {
            release.is::<memref::Dealloc>(rw)
                && release.block(rw) == op.block(rw)
                && release.operand(rw, 0) == op.result(rw, 0)
        };
        if !allocation.releases.iter().all(is_plain_release) {
            continue;
        }
        let outermost = allocation.outermost_loop(rw, &dominance);
        if let Some(outermost) = outermost.filter(|&it| it != root && root.is_ancestor_of(rw, it)) {
            rw.move_op(op, InsertPoint::Before(outermost));
            allocation
                .releases
                .iter()
                .for_each(|&it| rw.move_op(it, InsertPoint::After(outermost)));
        }
    }
}

/// Moves each `memref.alloc` inside `root` to the block that dominates all that may use the buffer, as far as its
/// sizes allow, and never out of a loop. One that is freed stays, since other paths would then leak it.
pub fn hoist_out_of_branches(rw: &mut Rewriter, root: Op) {
    let descendants = Descendants::of(rw, root);
    let mut takers = CallsTo::free_or_keep();
    let dominance = Dominance::new();
    let mut cycles = Cycles::default();
    for op in super::all_of::<memref::Alloc>(rw, root) {
        let allocation =
            Allocation::of(rw, *op, &descendants, &mut takers).filter(|it| it.releases.is_empty());
        let anchor = allocation.and_then(|it| it.dominating_anchor(rw, &dominance, &mut cycles));
        if let Some(anchor) = anchor.filter(|&it| it != root && root.is_ancestor_of(rw, it)) {
            rw.move_op(op, InsertPoint::Before(anchor));
        }
    }
}

/// Moves allocations out of branches, to the block that dominates all their uses.
#[pass(name = "buffer-hoisting")]
struct BufferHoisting;

impl Pass for BufferHoisting {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        hoist_out_of_branches(rw, root);
        Ok(())
    }
}

/// Allocates buffers once before a loop, and not in each iteration.
#[pass(name = "buffer-loop-hoisting")]
struct BufferLoopHoisting;

impl Pass for BufferLoopHoisting {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        hoist_out_of_loops(rw, root);
        Ok(())
    }
}
