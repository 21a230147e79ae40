//! Which buffers of a region are still needed at the start of each of its blocks.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::prelude::*;

use crate::buffers::flow::buffers_among;

/// For each block, the buffers that other blocks of `region` define and that it or a later block uses.
pub(super) fn live_on_entry(ir: &Ir, region: Region) -> FxHashMap<Block, Vec<Value>> {
    let mut live: FxHashMap<Block, Vec<Value>> = FxHashMap::default();
    if region.single_block(ir).is_some() {
        return live;
    }
    let block_in_region = |user: Op| {
        let mut blocks =
            std::iter::once(user).chain(user.ancestors(ir)).filter_map(|op| op.block(ir));
        blocks.find(|block| block.region(ir) == Some(region))
    };
    for home in region.blocks(ir) {
        let results = home.ops(ir).flat_map(|op| op.results(ir));
        for buffer in buffers_among(ir, home.arguments(ir).iter().copied().chain(results)) {
            let mut seen = FxHashSet::from_iter([home]);
            let mut pending: Vec<Block> = buffer.users(ir).filter_map(block_in_region).collect();
            while let Some(block) = pending.pop() {
                if seen.insert(block) {
                    live.entry(block).or_default().push(buffer);
                    pending.extend(block.predecessors(ir));
                }
            }
        }
    }
    live
}

/// The blocks of `region`, each after those that dominate it.
pub(super) fn dominators_first(ir: &Ir, region: Region) -> Vec<Block> {
    let mut order = indexmap::IndexSet::new();
    // A block is first reached through a path, and every path to it passes its dominators.
    for start in region.blocks(ir) {
        let mut pending = vec![start];
        while let Some(block) = pending.pop() {
            if order.insert(block) {
                pending.extend(block.successors(ir).iter().rev());
            }
        }
    }
    order.into_iter().collect()
}
