//! The primitive changes. Nothing else writes to the arenas, and each records how to undo itself.

use super::*;
use crate::OpState;

impl Ir {
    /// Allocates an op that is in no block.
    pub(crate) fn allocate_op(
        &mut self,
        state: &OpState,
        properties: Dictionary,
        discardable: Dictionary,
    ) -> Op {
        let op = Op::from_index(self.ops.next_index());
        self.ops.push(OpData {
            name: state.name,
            properties,
            discardable,
            location: state.location,
            block: None,
            prev: None,
            next: None,
            order: 0,
            operands: Span::new(self.operands.next_index(), state.operands.len()),
            results: Span::new(self.values.next_index(), state.result_types.len()),
            regions: Span::new(self.region_lists.next_index(), state.regions.len()),
            successors: Span::new(self.successor_lists.next_index(), state.successors.len()),
            erased: false,
            frozen: false,
        });
        for &ty in &state.result_types {
            self.values.push(ValueData {
                ty,
                definition: Definition::Result(op),
                first_use: None,
                erased: false,
            });
        }
        self.record(Change::OpAlive(op, true));
        self.allocate_uses(op, &state.operands);
        for &region in &state.regions {
            self.region_lists.push(region);
            self.regions[region.index()].parent = Some(op);
            self.record(Change::RegionAttached(region));
        }
        for &target in &state.successors {
            self.successor_lists.push(target);
            self.add_branch(target, op);
        }
        op
    }

    #[inline]
    fn allocate_uses(&mut self, owner: Op, values: &[Value]) {
        for &value in values {
            let slot = Use::from_index(self.operands.next_index());
            self.operands.push(value);
            self.use_links.push(UseLink { owner, prev: None, next: None });
            self.link_use(slot, value);
        }
    }

    pub(crate) fn allocate_block(&mut self) -> Block {
        let block = Block::from_index(self.blocks.next_index());
        self.blocks.push(BlockData::default());
        self.record(Change::BlockAlive(block, true));
        block
    }

    pub(crate) fn allocate_region(&mut self) -> Region {
        let region = Region::from_index(self.regions.next_index());
        self.regions.push(RegionData::default());
        self.record(Change::RegionAlive(region, true));
        region
    }

    pub(crate) fn allocate_value(&mut self, ty: Type, definition: Definition) -> Value {
        let value = Value::from_index(self.values.next_index());
        self.values.push(ValueData { ty, definition, first_use: None, erased: false });
        self.record(Change::ValueAlive(value, true));
        value
    }

    /// Marks the op and its results.
    pub(crate) fn set_op_alive(&mut self, op: Op, alive: bool) {
        let data = &mut self.ops[op.index()];
        data.erased = !alive;
        for result in &mut self.values[data.results.range()] {
            result.erased = !alive;
        }
        self.record(Change::OpAlive(op, alive));
    }

    pub(crate) fn set_block_alive(&mut self, block: Block, alive: bool) {
        self.blocks[block.index()].erased = !alive;
        self.record(Change::BlockAlive(block, alive));
    }

    pub(crate) fn set_region_alive(&mut self, region: Region, alive: bool) {
        self.regions[region.index()].erased = !alive;
        self.record(Change::RegionAlive(region, alive));
    }

    pub(crate) fn set_value_alive(&mut self, value: Value, alive: bool) {
        self.values[value.index()].erased = !alive;
        self.record(Change::ValueAlive(value, alive));
    }

    /// Puts `op` before `next`, or at the end of `block`.
    #[inline]
    pub(crate) fn link_op(&mut self, op: Op, block: Block, next: Option<Op>) {
        let prev = match next {
            Some(next) => self.ops[next.index()].prev.replace(op),
            None => self.blocks[block.index()].last_op.replace(op),
        };
        match prev {
            Some(prev) => self.ops[prev.index()].next = Some(op),
            None => self.blocks[block.index()].first_op = Some(op),
        }
        let data = &mut self.ops[op.index()];
        (data.block, data.prev, data.next) = (Some(block), prev, next);
        self.assign_order(op);
        self.remember_symbol(op);
        self.record(Change::OpLinked(op));
    }

    pub(crate) fn unlink_op(&mut self, op: Op) {
        self.forget_symbol(op);
        let data = &mut self.ops[op.index()];
        let Some(block) = data.block.take() else { return };
        let (prev, next) = (data.prev.take(), data.next.take());
        match prev {
            Some(prev) => self.ops[prev.index()].next = next,
            None => self.blocks[block.index()].first_op = next,
        }
        match next {
            Some(next) => self.ops[next.index()].prev = prev,
            None => self.blocks[block.index()].last_op = prev,
        }
        self.record(Change::OpUnlinked { op, block, next });
    }

    /// Puts `block` before `next`, or at the end of `region`.
    pub(crate) fn link_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        let prev = match next {
            Some(next) => self.blocks[next.index()].prev.replace(block),
            None => self.regions[region.index()].last_block.replace(block),
        };
        match prev {
            Some(prev) => self.blocks[prev.index()].next = Some(block),
            None => self.regions[region.index()].first_block = Some(block),
        }
        let data = &mut self.blocks[block.index()];
        (data.region, data.prev, data.next) = (Some(region), prev, next);
        self.forget_symbols_in(region);
        self.record(Change::BlockLinked(block));
    }

    pub(crate) fn unlink_block(&mut self, block: Block) {
        let data = &mut self.blocks[block.index()];
        let Some(region) = data.region.take() else { return };
        let (prev, next) = (data.prev.take(), data.next.take());
        match prev {
            Some(prev) => self.blocks[prev.index()].next = next,
            None => self.regions[region.index()].first_block = next,
        }
        match next {
            Some(next) => self.blocks[next.index()].prev = prev,
            None => self.regions[region.index()].last_block = prev,
        }
        self.forget_symbols_in(region);
        self.record(Change::BlockUnlinked { block, region, next });
    }

    /// Makes the free `slot` the newest use of `value`.
    #[inline]
    pub(crate) fn link_use(&mut self, slot: Use, value: Value) {
        self.link_use_after(slot, value, None);
        self.record(Change::UseLinked(slot));
    }

    #[inline]
    pub(super) fn link_use_after(&mut self, slot: Use, value: Value, prev: Option<Use>) {
        self.operands[slot.index()] = value;
        let next = match prev {
            Some(prev) => self.use_links[prev.index()].next.replace(slot),
            None => self.values[value.index()].first_use.replace(slot),
        };
        if let Some(next) = next {
            self.use_links[next.index()].prev = Some(slot);
        }
        let link = &mut self.use_links[slot.index()];
        (link.prev, link.next) = (prev, next);
    }

    #[inline]
    pub(crate) fn unlink_use(&mut self, slot: Use) {
        let value = self.operands[slot.index()];
        let UseLink { prev, next, .. } = self.use_links[slot.index()];
        match prev {
            Some(prev) => self.use_links[prev.index()].next = next,
            None => self.values[value.index()].first_use = next,
        }
        if let Some(next) = next {
            self.use_links[next.index()].prev = prev;
        }
        self.record(Change::UseUnlinked { slot, value, prev });
    }

    /// Takes all operands of `op` off their values' use lists.
    pub(crate) fn unlink_operands(&mut self, op: Op) {
        for slot in self.ops[op.index()].operands.range() {
            self.unlink_use(Use::from_index(slot));
        }
    }

    /// Gives `op` a new list of operands, in new slots.
    pub(crate) fn reallocate_operands(&mut self, op: Op, values: &[Value]) {
        self.unlink_operands(op);
        let slots = Span::new(self.operands.next_index(), values.len());
        let old = std::mem::replace(&mut self.ops[op.index()].operands, slots);
        self.record(Change::OperandSlots(op, old));
        self.allocate_uses(op, values);
    }

    fn add_branch(&mut self, target: Block, op: Op) {
        self.blocks[target.index()].branches.push(op);
        self.record(Change::BranchAdded(target));
    }

    pub(crate) fn remove_branch(&mut self, target: Block, op: Op) {
        let branches = &mut self.blocks[target.index()].branches;
        if let Some(position) = branches.iter().rposition(|&branch| branch == op) {
            branches.remove(position);
            self.record(Change::BranchRemoved { target, op, position });
        }
    }

    pub(crate) fn store_successor(&mut self, op: Op, index: usize, target: Block) {
        let old = op.successors(self)[index];
        let slot = self.op(op).successors.start as usize + index;
        self.remove_branch(old, op);
        self.successor_lists[slot] = target;
        self.record(Change::Successor { slot, target: old });
        self.add_branch(target, op);
    }

    pub(crate) fn place_argument(&mut self, block: Block, index: usize, value: Value) {
        self.blocks[block.index()].arguments.insert(index, value);
        self.renumber_arguments(block, index);
        self.record(Change::ArgumentInserted(block, index));
    }

    pub(crate) fn remove_argument(&mut self, block: Block, index: usize) {
        let value = self.blocks[block.index()].arguments.remove(index);
        self.renumber_arguments(block, index);
        self.record(Change::ArgumentRemoved { block, index, value });
    }

    fn renumber_arguments(&mut self, block: Block, from: usize) {
        for (offset, value) in self.blocks[block.index()].arguments[from..].iter().enumerate() {
            if let Definition::Argument { index, .. } = &mut self.values[value.index()].definition {
                *index = (from + offset) as u32;
            }
        }
    }

    pub(crate) fn store_attributes(
        &mut self,
        op: Op,
        properties: Dictionary,
        discardable: Dictionary,
    ) {
        self.forget_symbol(op);
        let data = &mut self.ops[op.index()];
        let change =
            Change::Attributes { op, properties: data.properties, discardable: data.discardable };
        (data.properties, data.discardable) = (properties, discardable);
        self.remember_symbol(op);
        self.record(change);
    }

    pub(crate) fn store_type(&mut self, value: Value, ty: Type) {
        let old = std::mem::replace(&mut self.values[value.index()].ty, ty);
        self.record(Change::ValueType(value, old));
    }

    pub(crate) fn store_op_location(&mut self, op: Op, location: Location) {
        let old = std::mem::replace(&mut self.ops[op.index()].location, location);
        self.record(Change::OpLocation(op, old));
    }

    pub(crate) fn store_argument_location(&mut self, value: Value, new: Location) {
        if let Definition::Argument { location, .. } = &mut self.values[value.index()].definition {
            let old = std::mem::replace(location, new);
            self.record(Change::ArgumentLocation(value, old));
        }
    }
}
