//! Copying ops and regions.

use rustc_hash::FxHashMap;

use super::{OpState, Rewriter};
use crate::{Block, Op, Region, Value};

/// What stands for each value, block and op in a copy. Cloning reads it and adds to it.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    ops: FxHashMap<Op, Op>,
}

impl Mapping {
    /// A mapping that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes copies use `to` where the original uses `from`.
    pub fn map(&mut self, from: Value, to: Value) {
        self.values.insert(from, to);
    }

    /// Maps the values pairwise.
    pub fn map_all(&mut self, from: &[Value], to: &[Value]) {
        self.values.extend(from.iter().copied().zip(to.iter().copied()));
    }

    /// What `value` is mapped to, or itself.
    pub fn get(&self, value: Value) -> Value {
        self.lookup(value).unwrap_or(value)
    }

    /// What `value` is mapped to.
    pub fn lookup(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    /// The latest copy of `op`.
    pub fn op(&self, op: Op) -> Option<Op> {
        self.ops.get(&op).copied()
    }

    /// The latest copy of `block`.
    pub fn block(&self, block: Block) -> Option<Block> {
        self.blocks.get(&block).copied()
    }

    /// Forgets everything, and keeps the memory.
    pub fn clear(&mut self) {
        self.values.clear();
        self.blocks.clear();
        self.ops.clear();
    }
}

impl Rewriter {
    /// Copies `op` with its regions to the insertion point.
    pub fn clone_op(&mut self, op: impl Into<Op>, mapping: &mut Mapping) -> Op {
        let (block, next) = self.destination();
        let copy = self.clone_detached(op, mapping);
        self.ir.link_op(copy, block, next);
        self.announce(copy);
        copy
    }

    /// Copies `op` with its regions, into no block.
    pub(crate) fn clone_detached(&mut self, op: impl Into<Op>, mapping: &mut Mapping) -> Op {
        let op = op.into();
        let copy = self.copy_without_bodies(op, mapping);
        if !op.region_slice(self).is_empty() {
            self.copy_regions(op.regions(self).zip(copy.regions(self)).collect(), mapping);
        }
        copy
    }

    /// Copies the blocks of `from` to the end of `to`. Block arguments that `mapping` already has are left out.
    pub fn clone_region_into(&mut self, from: Region, to: Region, mapping: &mut Mapping) {
        assert!(!from.is_ancestor_of(self, to), "a region cannot be cloned into itself");
        to.parent_op(self).inspect(|&op| self.check_mutable(op));
        let replaced = |argument| mapping.lookup(argument).is_some();
        let left_out: Vec<Value> = from
            .blocks(self)
            .flat_map(|block| block.arguments(self))
            .copied()
            .filter(|&it| replaced(it))
            .collect();
        let last_old = to.last_block(self);
        self.copy_regions_without(vec![(from, to)], &left_out, mapping);
        let first_new = last_old.map_or(to.entry(self), |block| block.next(self));
        for block in std::iter::successors(first_new, |block| block.next(self)) {
            block.ops(self).for_each(|op| self.announce(op));
        }
    }

    fn announce(&self, copy: Op) {
        if self.listeners.is_some() {
            copy.walk(self).for_each(|op| self.notify(|listener, ir| listener.op_inserted(ir, op)));
        }
    }

    fn copy_without_bodies(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let mut state = OpState::new(op.name(self), op.location(self))
            .operands(op.operands(self).iter().map(|&operand| mapping.get(operand)))
            .results(op.results(self).map(|result| result.ty(self)))
            .successors(
                op.successors(self).iter().map(|&block| mapping.block(block).unwrap_or(block)),
            );
        for &operand in &state.operands {
            self.ir.value(operand);
        }
        for _ in 0..op.region_slice(self).len() {
            state.regions.push(self.create_region());
        }
        let copy = self.ir.allocate_op(&state, op.properties(self), op.discardable_attrs(self));
        mapping.values.extend(op.results(self).zip(copy.results(self)));
        mapping.ops.insert(op, copy);
        copy
    }

    fn copy_regions(&mut self, pending: Vec<(Region, Region)>, mapping: &mut Mapping) {
        self.copy_regions_without(pending, &[], mapping);
    }

    /// Works outside in, so that only a use ahead of its definition in the same region needs mending.
    fn copy_regions_without(
        &mut self,
        mut pending: Vec<(Region, Region)>,
        left_out: &[Value],
        mapping: &mut Mapping,
    ) {
        let mut copies = Vec::new();
        while let Some((from, to)) = pending.pop() {
            let blocks: Vec<Block> = from.blocks(self).collect();
            for &block in &blocks {
                self.copy_block_header(block, to, left_out, mapping);
            }
            for block in blocks {
                let block_copy = mapping.blocks[&block];
                let mut next = block.first_op(self);
                while let Some(op) = next {
                    let copy = self.copy_without_bodies(op, mapping);
                    self.ir.link_op(copy, block_copy, None);
                    pending.extend(op.regions(self).zip(copy.regions(self)));
                    copies.push((op, copy));
                    next = op.next(self);
                }
            }
            for (op, copy) in copies.drain(..) {
                self.mend_early_uses(op, copy, mapping);
            }
        }
    }

    fn copy_block_header(
        &mut self,
        block: Block,
        to: Region,
        left_out: &[Value],
        mapping: &mut Mapping,
    ) {
        let copy = self.ir.allocate_block();
        self.ir.link_block(copy, to, None);
        self.blocks_changed(Some(to));
        mapping.blocks.insert(block, copy);
        for index in 0..block.arguments(self).len() {
            let argument = block.argument(self, index);
            if !left_out.contains(&argument) {
                let position = copy.arguments(self).len();
                mapping.map(
                    argument,
                    self.allocate_argument(
                        copy,
                        position,
                        argument.ty(self),
                        argument.location(self),
                    ),
                );
            }
        }
    }

    fn mend_early_uses(&mut self, op: Op, copy: Op, mapping: &Mapping) {
        for index in 0..op.operands(self).len() {
            let wanted = mapping.get(op.operand(self, index));
            if copy.operand(self, index) != wanted {
                let slot = copy.operand_use(self, index);
                self.ir.unlink_use(slot);
                self.ir.link_use(slot, wanted);
            }
        }
    }
}
