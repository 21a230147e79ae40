//! Erasing ops and blocks.

use super::Rewriter;
use crate::{Block, Op};

impl Rewriter {
    /// Erases `op` with all that is nested in it.
    ///
    /// Ops that still use its results have to be changed or erased too: the verifier rejects them.
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        if self.converting.is_some() {
            op.results(self).for_each(|result| self.leave_placeholder(result));
        }
        if op.region_slice(self).is_empty() {
            self.check_mutable(op);
            return self.erase_emptied_op(op);
        }
        let mut doomed: Vec<Op> = op.walk(self).collect();
        doomed.iter().for_each(|&op| self.check_mutable(op));
        // From the back, users go before what they use and children before their parents.
        while let Some(op) = doomed.pop() {
            self.erase_emptied_op(op);
        }
    }

    /// Erases `block` with its ops and arguments.
    pub fn erase_block(&mut self, block: Block) {
        self.check_block_mutable(block);
        while let Some(op) = block.last_op(self) {
            self.erase_op(op);
        }
        self.blocks_changed(block.region(self));
        self.erase_emptied_block(block);
    }

    fn erase_emptied_op(&mut self, op: Op) {
        for region in op.regions(self) {
            while let Some(block) = region.last_block(self) {
                self.erase_emptied_block(block);
            }
        }
        self.notify(|listener, ir| listener.op_erased(ir, op));
        self.step_cursor_past(op);
        for region in op.regions(self) {
            self.ir.set_region_alive(region, false);
        }
        for index in 0..op.successors(self).len() {
            self.ir.remove_branch(op.successors(self)[index], op);
        }
        self.ir.unlink_operands(op);
        self.ir.unlink_op(op);
        self.ir.set_op_alive(op, false);
    }

    fn erase_emptied_block(&mut self, block: Block) {
        for index in 0..block.arguments(self).len() {
            let argument = block.argument(self, index);
            self.notify(|listener, ir| listener.value_erased(ir, argument));
            self.ir.set_value_alive(argument, false);
        }
        self.ir.unlink_block(block);
        self.ir.set_block_alive(block, false);
    }
}
