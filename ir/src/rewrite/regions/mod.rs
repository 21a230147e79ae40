//! Simplifying the blocks of regions.

mod edges;
mod liveness;
mod merge;

use rustc_hash::FxHashSet;

use crate::{Block, Ir, Op, Region, Rewriter};

/// How far the greedy driver simplifies blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, crate::AttrEnum)]
#[non_exhaustive]
pub enum RegionSimplification {
    /// Only unreachable blocks are erased.
    Disabled,
    /// Dead block arguments are erased too.
    Normal,
    /// Blocks that do the same are merged too, and arguments that always get one value are dropped.
    Aggressive,
}

/// `ops` is room for a list of the ops in `scope`.
pub(super) fn simplify(
    rw: &mut Rewriter,
    scope: Region,
    level: RegionSimplification,
    ops: &mut Vec<Op>,
) -> bool {
    if level == RegionSimplification::Disabled {
        return false;
    }
    ops.clear();
    scope.walk(rw).for_each(|op| ops.push(op));
    let regions = with_branches(rw, scope, ops);
    let mut changed = for_each(rw, &regions, erase_unreachable);
    for &op in ops.iter().rev() {
        if !op.is_erased(rw) && op.is_trivially_dead(rw) {
            rw.erase_op(op);
            changed = true;
        }
    }
    changed |= for_each(rw, &regions, liveness::erase_dead_values);
    if level == RegionSimplification::Aggressive {
        changed |= for_each(rw, &regions, merge::merge_identical_blocks);
        changed |= for_each(rw, &regions, merge::drop_redundant_arguments);
    }
    changed
}

/// Erases the blocks of `regions` that no branch leads to.
pub(super) fn erase_unreachable_blocks(rw: &mut Rewriter, regions: &[Region]) -> bool {
    for_each(rw, regions, erase_unreachable)
}

fn erase_unreachable(rw: &mut Rewriter, region: Region) -> bool {
    let mut pending: Vec<Block> = region.entry(rw).into_iter().collect();
    let mut reached: FxHashSet<Block> = pending.iter().copied().collect();
    while let Some(block) = pending.pop() {
        pending.extend(block.successors(rw).iter().filter(|&&successor| reached.insert(successor)));
    }
    let dead: Vec<Block> = region.blocks(rw).filter(|block| !reached.contains(block)).collect();
    // The branches go first, so that none outlives its target.
    for &block in &dead {
        block.last_op(rw).inspect(|&branch| rw.erase_op(branch));
    }
    dead.iter().rev().for_each(|&block| rw.erase_block(block));
    !dead.is_empty()
}

fn has_branches(ir: &Ir, region: Region) -> bool {
    region.entry(ir) != region.last_block(ir)
}

/// Those of `scope` and the regions of `ops` that have several blocks.
pub(super) fn with_branches(ir: &Ir, scope: Region, ops: &[Op]) -> Vec<Region> {
    let mut regions = Vec::from_iter(has_branches(ir, scope).then_some(scope));
    for op in ops.iter().filter(|op| !op.is_erased(ir) && !op.is_frozen(ir)) {
        for &region in op.region_slice(ir).iter().filter(|&&region| has_branches(ir, region)) {
            regions.push(region);
        }
    }
    regions
}

fn for_each(
    rw: &mut Rewriter,
    regions: &[Region],
    simplify: fn(&mut Rewriter, Region) -> bool,
) -> bool {
    let mut changed = false;
    for &region in regions {
        changed |= !region.is_erased(rw) && has_branches(rw, region) && simplify(rw, region);
    }
    changed
}
