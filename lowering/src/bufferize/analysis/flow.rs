//! The order in which blocks run, and the cycles among them.
//!
//! The text may list blocks in any order. Here each comes after those that lead to it, except along a
//! branch back to the head of a cycle, and the blocks of a cycle stand together:
//!
//! ```text
//! entry  [ head  [ inner ]  latch ]  exit
//! ```
//!
//! A cycle is a strongly connected component. Those inside it are the components that remain without its head.

use std::ops::Range;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use crate::bufferize::Unit;

/// Cycles nested deeper than this count as one, which keeps the time linear.
const MAX_DEPTH: usize = 32;

pub(super) struct Cycle {
    /// The places of its blocks in [`Flow::blocks`].
    places: Range<usize>,
    outer: Option<usize>,
    /// Whether it is entered only through its first block, and the cycles inside it are known.
    pub(super) is_regular: bool,
}

/// Knows no cycle by default.
#[derive(Default)]
pub(super) struct Flow {
    blocks: Vec<Block>,
    cycles: Vec<Cycle>,
    /// The place of each block, and the innermost cycle around it.
    places: FxHashMap<Block, (usize, Option<usize>)>,
}

/// The strongly connected components of `blocks`, each after those that branch to it.
fn components(ir: &Ir, blocks: &[Block]) -> Vec<Vec<Block>> {
    let mut graph = DiGraph::<Block, ()>::new();
    let nodes: FxHashMap<Block, NodeIndex> =
        blocks.iter().map(|&it| (it, graph.add_node(it))).collect();
    for block in blocks {
        for &target in block.successors(ir).iter().filter_map(|it| nodes.get(it)) {
            graph.add_edge(nodes[block], target, ());
        }
    }
    let members =
        |component: Vec<NodeIndex>| component.into_iter().map(|node| graph[node]).collect();
    kosaraju_scc(&graph).into_iter().rev().map(members).collect()
}

/// The one block at which control enters `cycle`, if there is only one.
fn head_of(ir: &Ir, cycle: &[Block]) -> Option<Block> {
    let members: rustc_hash::FxHashSet<Block> = cycle.iter().copied().collect();
    let is_entered = |block: &&Block| block.predecessors(ir).any(|from| !members.contains(&from));
    let mut entries = cycle.iter().filter(is_entered);
    entries.next().copied().filter(|_| entries.next().is_none())
}

impl Flow {
    /// Orders the ops of `unit`, each before those inside it.
    pub(super) fn of(ir: &Ir, unit: Unit) -> (Self, Vec<Op>) {
        let mut flow = Self::default();
        let mut ops = Vec::new();
        let mut pending = vec![unit.root];
        while let Some(op) = pending.pop() {
            ops.push(op);
            let start = pending.len();
            for region in op.regions(ir) {
                let first = flow.blocks.len();
                flow.place(ir, &region.blocks(ir).collect::<Vec<_>>(), None, 0);
                let inner = flow.blocks[first..].iter().flat_map(|block| block.ops(ir));
                pending.extend(inner.filter(|&it| unit.holds(ir, it)));
            }
            pending[start..].reverse();
        }
        (flow, ops)
    }

    fn place(&mut self, ir: &Ir, blocks: &[Block], outer: Option<usize>, depth: usize) {
        for mut component in components(ir, blocks) {
            if let [only] = component[..]
                && !only.successors(ir).contains(&only)
            {
                self.push(only, outer);
                continue;
            }
            let head = head_of(ir, &component).filter(|_| depth < MAX_DEPTH);
            let start = self.blocks.len();
            let cycle = Some(self.cycles.len());
            self.cycles.push(Cycle {
                places: start..start + component.len(),
                outer,
                is_regular: head.is_some(),
            });
            let Some(head) = head else {
                component.into_iter().for_each(|block| self.push(block, cycle));
                continue;
            };
            self.push(head, cycle);
            component.retain(|&block| block != head);
            with_stack(|| self.place(ir, &component, cycle, depth + 1));
        }
    }

    fn push(&mut self, block: Block, cycle: Option<usize>) {
        self.places.insert(block, (self.blocks.len(), cycle));
        self.blocks.push(block);
    }

    /// The cycles of its region that `block` is on, innermost first.
    pub(super) fn cycles_around(&self, block: Block) -> impl Iterator<Item = &Cycle> {
        let innermost = self.places.get(&block).and_then(|&(_, cycle)| cycle);
        std::iter::successors(innermost, |&it| self.cycles[it].outer).map(|it| &self.cycles[it])
    }

    /// The cycles on which `block` can run again with no run of `definition` in between. That has to
    /// dominate it, so a way back through the head of a cycle that holds both passes it.
    pub(super) fn cycles_avoiding(
        &self,
        block: Block,
        definition: Option<Block>,
    ) -> impl Iterator<Item = &Cycle> {
        let may_avoid = move |cycle: &&Cycle| {
            !cycle.is_regular || !definition.is_some_and(|it| self.is_on(it, cycle))
        };
        self.cycles_around(block).filter(may_avoid).filter(move |_| definition != Some(block))
    }

    pub(super) fn is_on(&self, block: Block, cycle: &Cycle) -> bool {
        self.places.get(&block).is_some_and(|(place, _)| cycle.places.contains(place))
    }

    /// The first op of `cycle` and the last.
    pub(super) fn ends(&self, ir: &Ir, cycle: &Cycle) -> impl Iterator<Item = Op> {
        let first = self.blocks[cycle.places.start].first_op(ir);
        first.into_iter().chain(self.blocks[cycle.places.end - 1].last_op(ir))
    }
}
