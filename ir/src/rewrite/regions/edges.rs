//! The ways into blocks, and what they pass.
//!
//! Everything here takes many blocks at once, so that a branch with many successors is read and
//! rewritten once and not for each.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::{Block, BranchLike, Ir, Op, Rewriter, Value};

/// One way into a block: a branch, and the position of the block among its successors.
pub(super) struct Edge {
    pub(super) branch: Op,
    pub(super) successor: usize,
    /// The positions of the operands that it passes, unless the branch does not say.
    operands: Option<Range<usize>>,
}

/// The ways into each of some blocks.
pub(super) type Edges = IndexMap<Block, Vec<Edge>, FxBuildHasher>;

impl Edge {
    /// Whether it is known what the edge passes.
    pub(super) fn is_known(&self) -> bool {
        self.operands.is_some()
    }

    pub(super) fn values<'ir>(&self, ir: &'ir Ir) -> &'ir [Value] {
        &self.branch.operands(ir)[self.operands.clone().unwrap_or_default()]
    }
}

pub(super) fn incoming(ir: &Ir, blocks: impl Iterator<Item = Block>) -> Edges {
    let mut edges: Edges = blocks.map(|block| (block, Vec::new())).collect();
    let predecessors = edges.keys().flat_map(|block| block.predecessors(ir));
    let mut branches: Vec<Op> = predecessors.filter_map(|block| block.last_op(ir)).collect();
    branches.sort_unstable();
    branches.dedup();
    for branch in branches {
        let ranges = branch.interface::<dyn BranchLike>(ir).map(|it| it.successor_operands(ir));
        for (successor, target) in branch.successors(ir).iter().enumerate() {
            if let Some(edges) = edges.get_mut(target) {
                let operands = ranges.as_ref().map(|ranges| ranges[successor].clone());
                edges.push(Edge { branch, successor, operands });
            }
        }
    }
    edges
}

/// Like [`incoming`], for just the blocks of which it is known what each edge passes.
pub(super) fn known_incoming(ir: &Ir, blocks: impl Iterator<Item = Block>) -> Edges {
    let mut edges = incoming(ir, blocks);
    edges.retain(|_, edges| edges.iter().all(Edge::is_known));
    edges
}

/// Lets `edit` change what each edge passes, given its target. The edges are then out of date.
pub(super) fn edit_values(rw: &mut Rewriter, edges: &Edges, edit: impl Fn(Block, &mut Vec<Value>)) {
    let mut edited = FxHashSet::default();
    for op in edges.values().flatten().map(|edge| edge.branch).filter(|&op| edited.insert(op)) {
        let Some(branch) = op.interface::<dyn BranchLike>(rw) else { continue };
        let passed = |(range, target): (Range<usize>, &Block)| {
            let mut values = op.operands(rw)[range].to_vec();
            if edges.contains_key(target) {
                edit(*target, &mut values);
            }
            values
        };
        let ranges = branch.successor_operands(rw).into_iter();
        let values: Vec<Vec<Value>> = ranges.zip(op.successors(rw)).map(passed).collect();
        branch.set_successor_operands(rw, &values);
    }
}

/// Takes what goes to the arguments that `is_dropped` picks off the `edges`. Returns those arguments, each
/// block's last first, for the caller to erase.
pub(super) fn stop_passing(
    rw: &mut Rewriter,
    mut edges: Edges,
    is_dropped: impl Fn(&Value) -> bool,
) -> Vec<(Block, usize)> {
    edges.retain(|block, _| block.arguments(rw).iter().any(&is_dropped));
    let flags = |block: &Block| (*block, block.arguments(rw).iter().map(&is_dropped).collect());
    let dropped: IndexMap<Block, Vec<bool>, FxBuildHasher> = edges.keys().map(flags).collect();
    edit_values(rw, &edges, |target, values| {
        let mut flags = dropped[&target].iter();
        values.retain(|_| flags.next() != Some(&true));
    });
    let mut arguments = Vec::new();
    for (block, flags) in dropped {
        arguments.extend((0..flags.len()).rev().filter(|&it| flags[it]).map(|it| (block, it)));
    }
    arguments
}
