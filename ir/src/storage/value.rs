//! Reading a value and its uses.

use super::{Block, Definition, Ir, Op, Region, Span, Use, Value};
use crate::{Location, OpClass, Type};

/// What defines a value, and the value's position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueOwner {
    /// It is a result of this op.
    Result(Op, usize),
    /// It is an argument of this block.
    Argument(Block, usize),
}

/// Consecutive results of an op. It does not borrow the IR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Values {
    start: u32,
    end: u32,
}

impl Values {
    #[inline]
    pub(super) fn from_span(span: Span) -> Self {
        Values { start: span.start, end: span.start + span.len }
    }

    /// The value at `index`.
    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| Value::from_index(self.start as usize + index))
    }

    /// Whether there is none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// The values at the positions in `range` that exist.
    pub fn slice(self, range: std::ops::Range<usize>) -> Values {
        let end = range.end.min(self.len()) as u32;
        Values { start: self.start + range.start.min(end as usize) as u32, end: self.start + end }
    }

    /// The values as a vector.
    pub fn to_vec(self) -> Vec<Value> {
        self.collect()
    }
}

impl Iterator for Values {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        let first = self.get(0)?;
        self.start += 1;
        Some(first)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = (self.end - self.start) as usize;
        (len, Some(len))
    }
}

impl DoubleEndedIterator for Values {
    fn next_back(&mut self) -> Option<Value> {
        let last = self.get(self.len().checked_sub(1)?)?;
        self.end -= 1;
        Some(last)
    }
}

impl ExactSizeIterator for Values {}

impl Value {
    /// Whether it was erased, or its creation rolled back.
    #[inline]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.values.get(self.index()).is_none_or(|data| data.erased)
    }

    /// Like [`Op::slot`].
    #[inline]
    pub(crate) fn slot(self, ir: &Ir) -> usize {
        ir.values.slot(self.index())
    }

    /// Its type.
    #[inline]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.value(self).ty
    }

    /// What defines it.
    #[inline]
    pub fn owner(self, ir: &Ir) -> ValueOwner {
        match ir.value(self).definition {
            Definition::Result(op) => {
                ValueOwner::Result(op, self.index() - ir.op(op).results.start as usize)
            }
            Definition::Argument { block, index, .. } => {
                ValueOwner::Argument(block, index as usize)
            }
            Definition::Forward => {
                panic!("a value's definition was asked for before it had been parsed")
            }
        }
    }

    /// The op that it is a result of.
    #[inline]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        match ir.value(self).definition {
            Definition::Result(op) => Some(op),
            _ => None,
        }
    }

    /// The op that it is a result of, if that is a `T`.
    #[inline]
    pub fn defined_by<T: OpClass>(self, ir: &Ir) -> Option<T> {
        self.defining_op(ir)?.cast(ir)
    }

    /// The block in which it is defined.
    #[inline]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        match ir.value(self).definition {
            Definition::Result(op) => op.block(ir),
            Definition::Argument { block, .. } => Some(block),
            Definition::Forward => None,
        }
    }

    /// The region in which it is defined.
    pub fn region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    /// The location of its definition.
    pub fn location(self, ir: &Ir) -> Location {
        match ir.value(self).definition {
            Definition::Result(op) => op.location(ir),
            Definition::Argument { location, .. } => location,
            Definition::Forward => Location::UNKNOWN,
        }
    }

    /// Its uses, newest first.
    #[inline]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        std::iter::successors(ir.value(self).first_use, |slot| ir.use_links[slot.index()].next)
    }

    /// The ops that use it, once per use.
    #[inline]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.uses(ir).map(|slot| slot.owner(ir))
    }

    /// Whether nothing uses it.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.value(self).first_use.is_none()
    }

    /// Whether it has exactly one use.
    #[inline]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        self.uses(ir).take(2).count() == 1
    }

    /// The op that uses it, if it is used exactly once.
    pub fn only_user(self, ir: &Ir) -> Option<Op> {
        self.users(ir).next().filter(|_| self.has_one_use(ir))
    }
}

impl Use {
    /// The op that has this operand.
    #[inline]
    pub fn owner(self, ir: &Ir) -> Op {
        ir.use_links[self.index()].owner
    }

    /// Its position among the op's operands.
    #[inline]
    pub fn operand_index(self, ir: &Ir) -> usize {
        let slots = ir.op(self.owner(ir)).operands.range();
        assert!(
            slots.contains(&self.index()),
            "a use was read after its op's operand list was replaced"
        );
        self.index() - slots.start
    }

    /// The value that is used.
    #[inline]
    pub fn value(self, ir: &Ir) -> Value {
        ir.operands[self.index()]
    }
}
