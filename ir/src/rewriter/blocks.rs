//! Creating and rearranging regions, blocks and their arguments.

use super::{InsertPoint, Rewriter};
use crate::storage::Definition;
use crate::{Block, Location, Op, Region, Type, Value};

impl Rewriter {
    /// Creates an empty region, to be given to a new op.
    pub fn create_region(&mut self) -> Region {
        self.ir.allocate_region()
    }

    /// Creates a block at the end of `region`. The insertion point stays where it is.
    pub fn append_block(&mut self, region: Region, argument_types: &[Type]) -> Block {
        self.create_block(region, None, argument_types)
    }

    /// Creates a block before `next`. The insertion point stays where it is.
    pub fn insert_block_before(&mut self, next: Block, argument_types: &[Type]) -> Block {
        self.create_block(self.region_of(next), Some(next), argument_types)
    }

    fn create_block(
        &mut self,
        region: Region,
        next: Option<Block>,
        argument_types: &[Type],
    ) -> Block {
        self.check_region_mutable(region);
        let block = self.ir.allocate_block();
        self.ir.link_block(block, region, next);
        self.blocks_changed(Some(region));
        for (index, &ty) in argument_types.iter().enumerate() {
            self.allocate_argument(block, index, ty, self.location());
        }
        block
    }

    pub(crate) fn allocate_argument(
        &mut self,
        block: Block,
        index: usize,
        ty: Type,
        location: Location,
    ) -> Value {
        let value = self.ir.allocate_value(ty, Definition::Argument { block, index: 0, location });
        self.ir.place_argument(block, index, value);
        value
    }

    /// Adds a last argument to `block`.
    pub fn add_argument(&mut self, block: Block, ty: Type) -> Value {
        self.insert_argument(block, block.arguments(self).len(), ty)
    }

    /// Adds an argument to `block` at `index`.
    pub fn insert_argument(&mut self, block: Block, index: usize, ty: Type) -> Value {
        self.check_block_mutable(block);
        assert!(index <= block.arguments(self).len(), "the block has fewer than {index} arguments");
        let value = self.allocate_argument(block, index, ty, self.location());
        block.parent_op(self).inspect(|&op| self.modified(op));
        value
    }

    /// Erases the argument of `block` at `index`. The verifier rejects ops that still use it.
    pub fn erase_argument(&mut self, block: Block, index: usize) {
        self.check_block_mutable(block);
        let argument = block.argument(self, index);
        if self.converting.is_some() {
            self.leave_placeholder(argument);
        }
        self.notify(|listener, ir| listener.value_erased(ir, argument));
        self.ir.remove_argument(block, index);
        self.ir.set_value_alive(argument, false);
        block.parent_op(self).inspect(|&op| self.modified(op));
    }

    /// Changes the location of a block argument.
    pub fn set_argument_location(&mut self, argument: Value, location: Location) {
        self.ir.value(argument);
        self.ir.store_argument_location(argument, location);
    }

    /// Moves the ops of `block` to `point`, with `arguments` in place of its arguments, and erases it.
    pub fn inline_block(&mut self, block: Block, point: InsertPoint, arguments: &[Value]) {
        let expected = block.arguments(self).len();
        assert!(
            expected == arguments.len(),
            "a block with {expected} arguments was given {} values",
            arguments.len()
        );
        let (destination, next) = self.resolve(point);
        assert!(destination != block, "a block cannot be inlined into itself");
        for (index, &value) in arguments.iter().enumerate() {
            self.replace_all_uses(block.argument(self, index), value);
        }
        self.move_tail(
            block.first_op(self),
            next.map_or(InsertPoint::End(destination), InsertPoint::Before),
        );
        self.erase_block(block);
    }

    /// Moves `first` and the ops after it to a new block that follows theirs, and returns that.
    pub fn split_block(&mut self, first: impl Into<Op>) -> Block {
        let first = first.into();
        let (block, _) = self.resolve(InsertPoint::Before(first));
        let tail = self.create_block(self.region_of(block), block.next(self), &[]);
        self.move_tail(Some(first), InsertPoint::End(tail));
        tail
    }

    /// An insertion point among the moved ops goes with them.
    fn move_tail(&mut self, mut next: Option<Op>, point: InsertPoint) {
        let cursor = self.cursor;
        while let Some(op) = next {
            next = op.next(self);
            self.move_op(op, point);
        }
        self.cursor = cursor;
    }

    /// Moves all blocks of `from` to the end of `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region) {
        assert!(from != to, "the blocks of a region cannot be moved into that region");
        while let Some(block) = from.entry(self) {
            self.move_block(block, to, None);
        }
    }

    /// Moves `block` before `next`.
    pub fn move_block_before(&mut self, block: Block, next: Block) {
        if block != next {
            self.move_block(block, self.region_of(next), Some(next));
        }
    }

    /// Moves `block` to the end of `region`.
    pub fn move_block_to_end(&mut self, block: Block, region: Region) {
        self.move_block(block, region, None);
    }

    fn move_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        self.check_block_mutable(block);
        self.check_region_mutable(region);
        let into_itself =
            region.parent_op(self).is_some_and(|op| op.ancestor_in(self, block).is_some());
        assert!(!into_itself, "a block cannot be moved into one of its own ops");
        self.blocks_changed(block.region(self));
        self.ir.unlink_block(block);
        self.ir.link_block(block, region, next);
        self.blocks_changed(Some(region));
    }

    pub(super) fn blocks_changed(&self, region: Option<Region>) {
        if let Some(op) = region.and_then(|region| region.parent_op(self)) {
            self.notify(|listener, ir| listener.blocks_changed(ir, op));
        }
    }

    fn region_of(&self, block: Block) -> Region {
        block.region(self).expect("the block is in no region")
    }

    fn check_region_mutable(&self, region: Region) {
        region.parent_op(self).inspect(|&op| self.check_mutable(op));
    }
}
