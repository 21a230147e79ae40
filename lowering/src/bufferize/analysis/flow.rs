//! The order in which blocks run, and the cycles among them.
//!
//! The text may list blocks in any order. Here each comes after those that lead to it, except along a
//! branch back to the head of a cycle, and the blocks of a cycle stand together:
//!
//! ```text
//! entry  [ head  [ inner ]  latch ]  exit
//! ```
//!
//! A cycle is a strongly connected component. Its head is a block at which control enters it, and the cycles
//! inside it are the components that remain without the head.

use std::ops::Range;

use rustc_hash::FxHashMap;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use crate::blocks::{components, is_cycle};
use crate::bufferize::Unit;

/// Each level of cycles costs a pass over its blocks.
const MAX_DEPTH: usize = 256;

pub(super) struct Cycle {
    /// The places of its blocks in [`Flow::blocks`].
    places: Range<usize>,
    outer: Option<usize>,
}

/// Knows no cycle by default.
#[derive(Default)]
pub(super) struct Flow {
    blocks: Vec<Block>,
    cycles: Vec<Cycle>,
    /// The place of each block, and the innermost cycle around it.
    places: FxHashMap<Block, (usize, Option<usize>)>,
}

impl Flow {
    /// Orders the ops of `unit`, each before those inside it.
    pub(super) fn of(ir: &Ir, unit: Unit) -> Result<(Self, Vec<Op>), Refusal> {
        let mut flow = Self::default();
        let dominance = Dominance::new();
        let mut ops = Vec::new();
        let mut pending = vec![unit.root];
        while let Some(op) = pending.pop() {
            ops.push(op);
            let start = pending.len();
            for region in op.regions(ir) {
                let first = flow.blocks.len();
                let (live, dead): (Vec<Block>, Vec<Block>) =
                    region.blocks(ir).partition(|&block| dominance.is_reachable(ir, block));
                flow.place(ir, &live, None, 0).map_err(|refusal| refusal.at(op.location(ir)))?;
                dead.into_iter().for_each(|block| flow.push(block, None));
                let inner = flow.blocks[first..].iter().flat_map(|block| block.ops(ir));
                pending.extend(inner.filter(|&it| unit.holds(ir, it)));
            }
            pending[start..].reverse();
        }
        Ok((flow, ops))
    }

    fn place(&mut self, ir: &Ir, blocks: &[Block], outer: Option<usize>, depth: usize) -> Matched {
        for mut component in components(ir, blocks) {
            if !is_cycle(ir, &component) {
                self.push(component[0], outer);
                continue;
            }
            require!(depth < MAX_DEPTH, "cycles of branches are nested more than {MAX_DEPTH} deep");
            let start = self.blocks.len();
            let cycle = Some(self.cycles.len());
            self.cycles.push(Cycle { places: start..start + component.len(), outer });
            // What leads into the cycle has been placed already.
            let is_entry =
                |block: &Block| block.predecessors(ir).any(|from| self.places.contains_key(&from));
            let head = component.swap_remove(component.iter().position(is_entry).unwrap_or(0));
            self.push(head, cycle);
            with_stack(|| self.place(ir, &component, cycle, depth + 1))?;
        }
        Ok(())
    }

    fn push(&mut self, block: Block, cycle: Option<usize>) {
        self.places.insert(block, (self.blocks.len(), cycle));
        self.blocks.push(block);
    }

    /// The cycles on which `block` can run again with no run of `definition` in between, innermost first.
    ///
    /// That has to dominate it. The head of a cycle that holds both is reached without the definition,
    /// so every way from there to `block` passes it.
    pub(super) fn cycles_avoiding(
        &self,
        block: Block,
        definition: Option<Block>,
    ) -> impl Iterator<Item = &Cycle> {
        let innermost = self.places.get(&block).and_then(|&(_, cycle)| cycle);
        let around = std::iter::successors(innermost, |&it| self.cycles[it].outer)
            .map(|it| &self.cycles[it]);
        around.take_while(move |cycle| !definition.is_some_and(|it| self.is_on(it, cycle)))
    }

    pub(super) fn has_cycles(&self) -> bool {
        !self.cycles.is_empty()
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
