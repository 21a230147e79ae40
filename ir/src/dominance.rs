//! Which definitions are visible where.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::{Block, Ir, Op, Region, Trait, Value};

/// Answers dominance questions. It remembers the control flow of regions with several blocks,
/// so make a new one after changing blocks or branches; moving other ops is fine.
#[derive(Default)]
pub struct Dominance {
    trees: RefCell<FxHashMap<Region, DominatorTree>>,
}

impl Dominance {
    /// Nothing is computed until it is asked for.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether `op` may use `value`.
    pub fn value_dominates(&self, ir: &Ir, value: Value, op: Op) -> bool {
        match value.defining_op(ir) {
            Some(definition) => self.comes_first(ir, definition, op, false),
            None => value
                .block(ir)
                .zip(op.block(ir))
                .is_some_and(|(from, to)| self.block_dominates(ir, from, to)),
        }
    }

    /// Whether every path to `later` passes `earlier`, or `earlier` encloses it.
    pub fn properly_dominates(&self, ir: &Ir, earlier: Op, later: Op) -> bool {
        self.comes_first(ir, earlier, later, true)
    }

    fn comes_first(&self, ir: &Ir, earlier: Op, later: Op, enclosing_counts: bool) -> bool {
        let Some((block, region)) = earlier.block(ir).zip(earlier.parent_region(ir)) else {
            return false;
        };
        let mut enclosing = std::iter::once(later).chain(later.ancestors(ir));
        let Some(peer) = enclosing.find(|op| op.parent_region(ir) == Some(region)) else {
            return false;
        };
        if peer.block(ir) != Some(block) {
            return peer.block(ir).is_some_and(|other| self.block_dominates(ir, block, other));
        }
        earlier.is_before(ir, peer)
            || (enclosing_counts && peer == earlier && peer != later)
            || is_graph(ir, region)
    }

    /// Whether every path to `later`, which may be in a nested region, passes `earlier`.
    pub fn block_dominates(&self, ir: &Ir, earlier: Block, later: Block) -> bool {
        let Some(region) = earlier.region(ir) else { return earlier == later };
        let mut enclosing =
            std::iter::successors(Some(later), |block| block.parent_op(ir)?.block(ir));
        let Some(peer) = enclosing.find(|block| block.region(ir) == Some(region)) else {
            return false;
        };
        peer == earlier
            || self.with_tree(ir, region, |tree| {
                match (tree.nodes.get(&earlier), tree.nodes.get(&peer)) {
                    (_, None) => true,
                    (None, Some(_)) => false,
                    (Some(outer), Some(inner)) => {
                        (outer.first..outer.first + outer.size).contains(&inner.first)
                    }
                }
            })
    }

    /// Whether control can get from the region's first block to `block`.
    pub fn is_reachable(&self, ir: &Ir, block: Block) -> bool {
        block.is_entry(ir)
            || block.region(ir).is_some_and(|region| {
                self.with_tree(ir, region, |tree| tree.nodes.contains_key(&block))
            })
    }

    /// The nearest other block that dominates `block` in its region.
    pub fn immediate_dominator(&self, ir: &Ir, block: Block) -> Option<Block> {
        let region = block.region(ir).filter(|_| !block.is_entry(ir))?;
        self.with_tree(ir, region, |tree| tree.nodes.get(&block).map(|node| node.parent))
    }

    fn with_tree<T>(&self, ir: &Ir, region: Region, query: impl FnOnce(&DominatorTree) -> T) -> T {
        query(
            self.trees.borrow_mut().entry(region).or_insert_with(|| DominatorTree::of(ir, region)),
        )
    }
}

/// Whether the order of the region's ops is free, so that a use may come before its definition.
pub(crate) fn is_graph(ir: &Ir, region: Region) -> bool {
    region.single_block(ir).is_some()
        && region
            .parent_op(ir)
            .is_some_and(|op| op.has_trait(ir, Trait::GraphRegions) || !op.name(ir).is_registered())
}

/// The reachable blocks, numbered so that those which a block dominates form a range.
struct DominatorTree {
    nodes: FxHashMap<Block, Node>,
}

struct Node {
    parent: Block,
    first: usize,
    size: usize,
}

impl DominatorTree {
    fn of(ir: &Ir, region: Region) -> Self {
        let blocks = reverse_post_order(ir, region);
        let parents = immediate_dominators(ir, &blocks);
        let mut sizes = vec![1; blocks.len()];
        for index in (1..blocks.len()).rev() {
            sizes[parents[index]] += sizes[index];
        }
        let (mut firsts, mut next_free) = (vec![0; blocks.len()], vec![1; blocks.len()]);
        for index in 1..blocks.len() {
            firsts[index] = next_free[parents[index]];
            next_free[parents[index]] += sizes[index];
            next_free[index] = firsts[index] + 1;
        }
        let node = |index: usize| Node {
            parent: blocks[parents[index]],
            first: firsts[index],
            size: sizes[index],
        };
        DominatorTree {
            nodes: blocks.iter().enumerate().map(|(index, &block)| (block, node(index))).collect(),
        }
    }
}

fn reverse_post_order(ir: &Ir, region: Region) -> Vec<Block> {
    let mut seen: rustc_hash::FxHashSet<Block> = region.entry(ir).into_iter().collect();
    let mut path: Vec<_> = seen.iter().map(|&entry| (entry, entry.successors(ir).iter())).collect();
    let mut order = Vec::new();
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|&&next| {
            !next.is_erased(ir) && next.region(ir) == Some(region) && seen.insert(next)
        }) {
            Some(&next) => path.push((next, next.successors(ir).iter())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Cooper, Harvey and Kennedy's iteration, on positions in `blocks`.
fn immediate_dominators(ir: &Ir, blocks: &[Block]) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let positions: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let predecessors_of = |block: &Block| {
        let mut list: Vec<usize> =
            block.predecessors(ir).filter_map(|from| positions.get(&from).copied()).collect();
        // Deepest first, so that the common ancestor only climbs, however many edges there are.
        list.sort_unstable_by(|left, right| right.cmp(left));
        list
    };
    let predecessors: Vec<Vec<usize>> = blocks.iter().map(predecessors_of).collect();
    let mut parents: Vec<usize> =
        (0..blocks.len()).map(|index| if index == 0 { 0 } else { UNKNOWN }).collect();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for index in 1..blocks.len() {
            let common_ancestor = |mut left: usize, mut right: usize| {
                while left != right {
                    if left > right { left = parents[left] } else { right = parents[right] }
                }
                left
            };
            let known =
                predecessors[index].iter().copied().filter(|&from| parents[from] != UNKNOWN);
            let parent = known.reduce(common_ancestor).unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[index], parent) != parent;
        }
    }
    parents
}
