//! The cycles that branches make among blocks.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::prelude::*;

/// The strongly connected components of `blocks`, each after those that branch to it.
pub(crate) fn components(ir: &Ir, blocks: &[Block]) -> Vec<Vec<Block>> {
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

/// Whether a path of branches leads from each block of `component` back to it.
pub(crate) fn is_cycle(ir: &Ir, component: &[Block]) -> bool {
    component.len() > 1 || component.iter().any(|only| only.successors(ir).contains(only))
}

/// Tells which blocks are on a cycle. It looks at each region once, so branches may not change meanwhile.
#[derive(Default)]
pub(crate) struct Cycles(FxHashMap<Region, FxHashSet<Block>>);

impl Cycles {
    pub(crate) fn contain(&mut self, ir: &Ir, block: Block) -> bool {
        let Some(region) = block.region(ir).filter(|_| !block.successors(ir).is_empty()) else {
            return false;
        };
        let find = || {
            let all = components(ir, &region.blocks(ir).collect::<Vec<_>>());
            all.into_iter().filter(|it| is_cycle(ir, it)).flatten().collect()
        };
        self.0.entry(region).or_insert_with(find).contains(&block)
    }
}
