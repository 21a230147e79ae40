//! The undo journal: one entry per primitive change of `links`.

use super::{Block, Ir, Op, Region, Span, Use, Value};
use crate::{Dictionary, Location, Type};

/// A change, with what it takes to undo it once all later changes are undone.
pub(crate) enum Change {
    OpAlive(Op, bool),
    BlockAlive(Block, bool),
    RegionAlive(Region, bool),
    ValueAlive(Value, bool),
    OpLinked(Op),
    OpUnlinked { op: Op, block: Block, next: Option<Op> },
    BlockLinked(Block),
    BlockUnlinked { block: Block, region: Region, next: Option<Block> },
    RegionAttached(Region),
    UseLinked(Use),
    UseUnlinked { slot: Use, value: Value, prev: Option<Use> },
    OperandSlots(Op, Span),
    BranchAdded(Block),
    BranchRemoved { target: Block, op: Op, position: usize },
    Successor { slot: usize, target: Block },
    ArgumentInserted(Block, usize),
    ArgumentRemoved { block: Block, index: usize, value: Value },
    Attributes { op: Op, properties: Dictionary, discardable: Dictionary },
    ValueType(Value, Type),
    OpLocation(Op, Location),
    ArgumentLocation(Value, Location),
}

impl Ir {
    #[inline]
    pub(super) fn record(&mut self, change: Change) {
        self.revision += 1;
        if let Some(journal) = &mut self.journal {
            journal.push(change);
        }
    }

    /// Undoes all but the first `kept` changes of the journal.
    pub(crate) fn undo_to(&mut self, kept: usize) {
        // With the journal taken out, the primitives below record nothing.
        let Some(mut journal) = self.journal.take() else { return };
        for change in journal.drain(kept..).rev() {
            self.undo(change);
            self.revision += 1;
        }
        self.journal = Some(journal);
    }

    fn undo(&mut self, change: Change) {
        match change {
            Change::OpAlive(op, false) => self.set_op_alive(op, true),
            Change::OpAlive(op, true) => {
                self.set_op_alive(op, false);
                self.forget_table(op);
            }
            Change::BlockAlive(block, alive) => self.set_block_alive(block, !alive),
            Change::RegionAlive(region, alive) => self.set_region_alive(region, !alive),
            Change::ValueAlive(value, alive) => self.set_value_alive(value, !alive),
            Change::OpLinked(op) => self.unlink_op(op),
            Change::OpUnlinked { op, block, next } => self.link_op(op, block, next),
            Change::BlockLinked(block) => self.unlink_block(block),
            Change::BlockUnlinked { block, region, next } => self.link_block(block, region, next),
            Change::RegionAttached(region) => self.regions[region.index()].parent = None,
            Change::UseLinked(slot) => self.unlink_use(slot),
            Change::UseUnlinked { slot, value, prev } => self.link_use_after(slot, value, prev),
            Change::OperandSlots(op, slots) => self.ops[op.index()].operands = slots,
            Change::BranchAdded(target) => drop(self.blocks[target.index()].branches.pop()),
            Change::BranchRemoved { target, op, position } => {
                self.blocks[target.index()].branches.insert(position, op)
            }
            Change::Successor { slot, target } => self.successor_lists[slot] = target,
            Change::ArgumentInserted(block, index) => self.remove_argument(block, index),
            Change::ArgumentRemoved { block, index, value } => {
                self.place_argument(block, index, value)
            }
            Change::Attributes { op, properties, discardable } => {
                self.store_attributes(op, properties, discardable)
            }
            Change::ValueType(value, ty) => self.store_type(value, ty),
            Change::OpLocation(op, location) => self.store_op_location(op, location),
            Change::ArgumentLocation(value, location) => {
                self.store_argument_location(value, location)
            }
        }
    }
}
