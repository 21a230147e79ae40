//! Reading a block.

use super::{Block, Ir, Op, Region, Value};
use crate::{Trait, Type};

/// The ops of a block, from either end.
#[derive(Clone)]
pub struct Ops<'ir> {
    ir: &'ir Ir,
    ends: Option<(Op, Op)>,
}

impl Iterator for Ops<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        let (first, last) = self.ends?;
        self.ends = first.next(self.ir).filter(|_| first != last).map(|next| (next, last));
        Some(first)
    }
}

impl DoubleEndedIterator for Ops<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Op> {
        let (first, last) = self.ends?;
        self.ends = last.prev(self.ir).filter(|_| first != last).map(|prev| (first, prev));
        Some(last)
    }
}

impl Block {
    /// Whether it was erased, or its creation rolled back.
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.blocks.get(self.index()).is_none_or(|data| data.erased)
    }

    /// Its arguments.
    #[inline]
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &ir.block(self).arguments
    }

    /// The argument at `index`, which must exist.
    #[inline]
    pub fn argument(self, ir: &Ir, index: usize) -> Value {
        self.arguments(ir)[index]
    }

    /// The types of its arguments.
    pub fn argument_types(self, ir: &Ir) -> Vec<Type> {
        self.arguments(ir).iter().map(|value| value.ty(ir)).collect()
    }

    /// Its ops, in order.
    #[inline]
    pub fn ops(self, ir: &Ir) -> Ops<'_> {
        let data = ir.block(self);
        Ops { ir, ends: data.first_op.zip(data.last_op) }
    }

    /// Whether it has no ops.
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.first_op(ir).is_none()
    }

    /// Its first op.
    #[inline]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        ir.block(self).first_op
    }

    /// Its last op.
    #[inline]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        ir.block(self).last_op
    }

    /// Its last op, if that is a terminator or, being unknown, may be one.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir)
            .filter(|op| op.has_trait(ir, Trait::Terminator) || !op.name(ir).is_registered())
    }

    /// The region that holds it.
    #[inline]
    pub fn region(self, ir: &Ir) -> Option<Region> {
        ir.block(self).region
    }

    /// The op that holds it.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.region(ir)?.parent_op(ir)
    }

    /// The block after it in its region.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        ir.block(self).next
    }

    /// The block before it in its region.
    pub fn prev(self, ir: &Ir) -> Option<Block> {
        ir.block(self).prev
    }

    /// Whether it is the first block of a region.
    #[inline]
    pub fn is_entry(self, ir: &Ir) -> bool {
        let data = ir.block(self);
        data.region.is_some() && data.prev.is_none()
    }

    /// The blocks that its last op branches to.
    pub fn successors(self, ir: &Ir) -> &[Block] {
        self.last_op(ir).map_or(&[], |op| op.successors(ir))
    }

    /// The blocks that branch to it, once per edge.
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> {
        ir.block(self).branches.iter().filter_map(|op| op.block(ir))
    }
}
