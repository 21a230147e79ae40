//! Finding values that only feed each other round a cycle of blocks.

use rustc_hash::FxHashSet;

use super::edges::{Edges, known_incoming, stop_passing};
use crate::{BranchLike, Ir, Op, Region, Rewriter, Value, ValueOwner};

/// Erases the ops and block arguments of `region` that nothing with an effect depends on.
pub(super) fn erase_dead_values(rw: &mut Rewriter, region: Region) -> bool {
    let edges = known_incoming(rw, region.blocks(rw).skip(1));
    let live = Liveness::of(rw, region, &edges);
    let dead_ops: Vec<Op> = region.ops(rw).filter(|op| !live.ops.contains(op)).collect();
    // The branches let go first, so that none is rewritten while it holds an erased value.
    let dead_arguments = stop_passing(rw, edges, |argument| !live.values.contains(argument));
    dead_ops.iter().rev().for_each(|&op| rw.erase_op(op));
    dead_arguments.iter().for_each(|&(block, index)| rw.erase_argument(block, index));
    !dead_ops.is_empty() || !dead_arguments.is_empty()
}

#[derive(Default)]
struct Liveness {
    ops: FxHashSet<Op>,
    values: FxHashSet<Value>,
    pending: Vec<Value>,
}

impl Liveness {
    fn of(ir: &Ir, region: Region, edges: &Edges) -> Self {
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
    fn mark_op(&mut self, ir: &Ir, op: Op, edges: &Edges) {
        if !self.ops.insert(op) {
            return;
        }
        let mut is_passed_on = vec![false; op.operands(ir).len()];
        if let Some(branch) = op.interface::<dyn BranchLike>(ir) {
            for (range, target) in branch.successor_operands(ir).into_iter().zip(op.successors(ir))
            {
                is_passed_on[range].fill(edges.contains_key(target));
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
