//! Walks over nested ops. They follow the links, so they need neither a stack nor recursion.

use super::{Block, Ir, Op, Region};

/// The first op in `block` or a later block of its region.
fn first_op_from(ir: &Ir, block: Option<Block>) -> Option<Op> {
    std::iter::successors(block, |block| block.next(ir)).find_map(|block| block.first_op(ir))
}

fn first_op_in(ir: &Ir, regions: &[Region]) -> Option<Op> {
    regions.iter().find_map(|region| first_op_from(ir, region.entry(ir)))
}

#[inline]
fn first_child(ir: &Ir, op: Op) -> Option<Op> {
    if ir.op(op).regions.len == 0 { None } else { first_op_in(ir, op.region_slice(ir)) }
}

/// The next op with the same parent op.
#[inline(always)]
fn next_sibling(ir: &Ir, op: Op) -> Option<Op> {
    op.next(ir).or_else(|| first_op_after_block(ir, op))
}

/// The first op in a later block of the parent of `op`.
#[inline(never)]
fn first_op_after_block(ir: &Ir, op: Op) -> Option<Op> {
    let block = op.block(ir)?;
    first_op_from(ir, block.next(ir)).or_else(|| {
        let region = block.region(ir)?;
        let regions = region.parent_op(ir)?.region_slice(ir);
        // Regions are nearly always created in order, which spares a scan of a long list.
        let position =
            regions.binary_search(&region).unwrap_or_else(|_| region.index_in_parent(ir));
        first_op_in(ir, &regions[position + 1..])
    })
}

fn first_leaf(ir: &Ir, mut op: Op) -> Op {
    while let Some(child) = first_child(ir, op) {
        op = child;
    }
    op
}

impl Op {
    /// This op and all that are nested in it, each before its children.
    ///
    /// To change the IR on the way, use [`Rewriter::walk`](crate::Rewriter::walk).
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.walk_pruned(ir, |_| true)
    }

    /// Like [`walk`](Self::walk), but goes into an op only if `enter` says so.
    pub fn walk_pruned(
        self,
        ir: &Ir,
        mut enter: impl FnMut(Op) -> bool,
    ) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(self), move |&(mut op)| {
            if let Some(child) = first_child(ir, op).filter(|_| enter(op)) {
                return Some(child);
            }
            while op != self {
                if let Some(sibling) = next_sibling(ir, op) {
                    return Some(sibling);
                }
                op = op.parent_op(ir)?;
            }
            None
        })
    }

    /// This op and all that are nested in it, each after its children.
    pub fn walk_post(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::successors(Some(first_leaf(ir, self)), move |&op| {
            if op == self {
                return None;
            }
            next_sibling(ir, op).map(|sibling| first_leaf(ir, sibling)).or_else(|| op.parent_op(ir))
        })
    }
}

impl Block {
    /// All ops in it at any depth, each before its children.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}

impl Region {
    /// All ops in it at any depth, each before its children.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}
