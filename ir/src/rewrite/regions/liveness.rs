//! Finding values that only feed each other round a cycle of blocks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, erase_arguments};
use crate::{Block, BranchLike, Ir, Op, Region, Rewriter, Value, ValueOwner};

/// Erases the ops and block arguments of `region` that nothing with an effect depends on.
pub(super) fn erase_dead_values(rw: &mut Rewriter, region: Region) -> bool {
    let edges: FxHashMap<Block, Vec<Edge>> = region
        .blocks(rw)
        .skip(1)
        .filter_map(|block| Some((block, Edge::all_into(rw, block)?)))
        .collect();
    let live = Liveness::of(rw, region, &edges);
    let dead_ops: Vec<Op> = region.ops(rw).filter(|op| !live.ops.contains(op)).collect();
    let mut changed = !dead_ops.is_empty();
    dead_ops.into_iter().rev().for_each(|op| rw.erase_op(op));
    for block in region.blocks(rw).collect::<Vec<_>>() {
        let is_dead: Vec<bool> =
            block.arguments(rw).iter().map(|argument| !live.values.contains(argument)).collect();
        if let Some(edges) = edges.get(&block).filter(|_| is_dead.contains(&true)) {
            erase_arguments(rw, block, edges, &is_dead);
            changed = true;
        }
    }
    changed
}

#[derive(Default)]
struct Liveness {
    ops: FxHashSet<Op>,
    values: FxHashSet<Value>,
    pending: Vec<Value>,
}

impl Liveness {
    fn of(ir: &Ir, region: Region, edges: &FxHashMap<Block, Vec<Edge>>) -> Self {
        let mut live = Liveness::default();
        for op in region.ops(ir).filter(|op| !op.is_removable_if_unused(ir)) {
            live.mark_op(ir, op, edges);
        }
        while let Some(value) = live.pending.pop() {
            match value.owner(ir) {
                ValueOwner::Result(op, _) if op.parent_region(ir) == Some(region) => {
                    live.mark_op(ir, op, edges)
                }
                ValueOwner::Result(..) => {}
                ValueOwner::Argument(block, index) => {
                    edges
                        .get(&block)
                        .into_iter()
                        .flatten()
                        .for_each(|edge| live.mark(edge.values(ir)[index]));
                }
            }
        }
        live
    }

    fn mark(&mut self, value: Value) {
        if self.values.insert(value) {
            self.pending.push(value);
        }
    }

    /// An operand that a branch only passes on lives by the argument that receives it.
    fn mark_op(&mut self, ir: &Ir, op: Op, edges: &FxHashMap<Block, Vec<Edge>>) {
        if !self.ops.insert(op) {
            return;
        }
        let mut is_passed_on = vec![false; op.operands(ir).len()];
        if let Some(branch) = op.interface::<dyn BranchLike>(ir) {
            for (index, _) in
                op.successors(ir).iter().enumerate().filter(|(_, block)| edges.contains_key(block))
            {
                is_passed_on[branch.successor_operands(ir, index)].fill(true);
            }
        }
        let own = op
            .operands(ir)
            .iter()
            .zip(is_passed_on)
            .filter(|(_, passed)| !passed)
            .map(|(value, _)| value);
        own.chain(op.walk(ir).skip(1).flat_map(|nested| nested.operands(ir)))
            .for_each(|&value| self.mark(value));
    }
}
