//! Reading an op.

use std::fmt::Display;

use super::{Block, Ir, Op, Region, Regions, Use, Value, Values};
use crate::{Attr, Diagnostic, Dictionary, Location, Name, OpClass, OpName, Trait, Type};

impl Op {
    /// Its name, such as `arith.addi`.
    #[inline]
    pub fn name(self, ir: &Ir) -> OpName {
        ir.op(self).name
    }

    /// Where it comes from.
    #[inline]
    pub fn location(self, ir: &Ir) -> Location {
        ir.op(self).location
    }

    /// Whether it was erased, or its creation rolled back. The one question that such an id answers.
    #[inline]
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.ops.get(self.index()).is_none_or(|data| data.erased)
    }

    /// A key for dense side tables, below [`Ir::op_slots`]. Unlike [`index`](Self::index) it stays small
    /// through any number of rollbacks, since a later op may take the slot of one that was undone.
    #[inline]
    pub fn slot(self, ir: &Ir) -> usize {
        ir.ops.slot(self.index())
    }

    /// Whether it is part of the running script, which cannot be changed.
    #[inline]
    pub fn is_frozen(self, ir: &Ir) -> bool {
        ir.op(self).frozen
    }

    /// Its operands.
    #[inline]
    pub fn operands(self, ir: &Ir) -> &[Value] {
        &ir.operands[ir.op(self).operands.range()]
    }

    /// The operand at `index`, which must exist.
    #[inline]
    pub fn operand(self, ir: &Ir, index: usize) -> Value {
        self.operands(ir)[index]
    }

    /// The slot of the operand at `index`, which must exist.
    #[inline]
    pub fn operand_use(self, ir: &Ir, index: usize) -> Use {
        let slots = ir.op(self).operands;
        assert!(index < slots.len as usize, "'{}' has no operand #{index}", self.name(ir));
        Use::from_index(slots.start as usize + index)
    }

    /// The types of its operands.
    pub fn operand_types(self, ir: &Ir) -> Vec<Type> {
        self.operands(ir).iter().map(|value| value.ty(ir)).collect()
    }

    /// Its results.
    #[inline]
    pub fn results(self, ir: &Ir) -> Values {
        Values::from_span(ir.op(self).results)
    }

    /// The result at `index`, which must exist.
    #[inline]
    pub fn result(self, ir: &Ir, index: usize) -> Value {
        self.results(ir)
            .get(index)
            .unwrap_or_else(|| panic!("'{}' has no result #{index}", self.name(ir)))
    }

    /// The types of its results.
    pub fn result_types(self, ir: &Ir) -> Vec<Type> {
        self.results(ir).map(|value| value.ty(ir)).collect()
    }

    /// Its regions.
    #[inline]
    pub fn regions(self, ir: &Ir) -> Regions {
        Regions::new(self.region_slice(ir))
    }

    #[inline]
    pub(crate) fn region_slice(self, ir: &Ir) -> &[Region] {
        &ir.region_lists[ir.op(self).regions.range()]
    }

    /// The region at `index`, which must exist.
    #[inline]
    pub fn region(self, ir: &Ir, index: usize) -> Region {
        self.region_slice(ir)[index]
    }

    /// The blocks that it branches to.
    #[inline]
    pub fn successors(self, ir: &Ir) -> &[Block] {
        &ir.successor_lists[ir.op(self).successors.range()]
    }

    /// The inherent or discardable attribute called `name`.
    #[inline]
    pub fn attr(self, ir: &Ir, name: &str) -> Option<Attr> {
        let data = ir.op(self);
        data.properties.get(name).or_else(|| data.discardable.get(name))
    }

    /// Its inherent attributes.
    #[inline]
    pub fn properties(self, ir: &Ir) -> Dictionary {
        ir.op(self).properties
    }

    /// The attributes that are not part of its definition.
    #[inline]
    pub fn discardable_attrs(self, ir: &Ir) -> Dictionary {
        ir.op(self).discardable
    }

    /// Its inherent attributes, then its discardable ones.
    pub fn attrs(self, ir: &Ir) -> impl Iterator<Item = (Name, Attr)> + use<> {
        let data = ir.op(self);
        data.properties.entries().iter().chain(data.discardable.entries()).copied()
    }

    /// The name of the symbol that it defines.
    pub fn symbol_name(self, ir: &Ir) -> Option<Name> {
        self.attr(ir, "sym_name")?.as_str().map(Name::new)
    }

    /// The block that holds it.
    #[inline]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        ir.op(self).block
    }

    /// The region that holds it.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.block(ir)?.region(ir)
    }

    /// The op that holds it.
    #[inline]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent_op(ir)
    }

    /// The ops around it, innermost first.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::successors(self.parent_op(ir), |op| op.parent_op(ir))
    }

    /// The innermost op of kind `T` around it.
    pub fn parent_of_type<T: OpClass>(self, ir: &Ir) -> Option<T> {
        self.ancestors(ir).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op or is nested in it.
    pub fn is_ancestor_of(self, ir: &Ir, other: Op) -> bool {
        self == other || other.ancestors(ir).any(|op| op == self)
    }

    /// This op, or the one around it, that stands directly in `block`.
    pub fn ancestor_in(self, ir: &Ir, block: Block) -> Option<Op> {
        std::iter::once(self).chain(self.ancestors(ir)).find(|op| op.block(ir) == Some(block))
    }

    /// The op after it in its block.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        ir.op(self).next
    }

    /// The op before it in its block.
    #[inline]
    pub fn prev(self, ir: &Ir) -> Option<Op> {
        ir.op(self).prev
    }

    /// Whether it comes before `other` in the same block. Takes constant time.
    #[inline]
    pub fn is_before(self, ir: &Ir, other: Op) -> bool {
        let (this, other) = (ir.op(self), ir.op(other));
        this.block == other.block && this.order < other.order
    }

    /// Whether its definition has the trait. Ops of unknown dialects have none.
    #[inline]
    pub fn has_trait(self, ir: &Ir, wanted: Trait) -> bool {
        self.name(ir).has_trait(wanted)
    }

    /// Whether it is a `T`.
    #[inline]
    pub fn is<T: OpClass>(self, ir: &Ir) -> bool {
        T::classify(ir, self).is_some()
    }

    /// Its typed view, if it is a `T`.
    #[inline]
    pub fn cast<T: OpClass>(self, ir: &Ir) -> Option<T> {
        T::classify(ir, self)
    }

    /// Its implementation of an `#[op_interface]` trait: `op.interface::<dyn LoopLike>(ir)`.
    pub fn interface<I: ?Sized + crate::def::Interface>(self, ir: &Ir) -> Option<Box<I>> {
        self.name(ir).interface::<I>(ir, self)
    }

    /// Whether none of its results is used.
    #[inline]
    pub fn is_unused(self, ir: &Ir) -> bool {
        self.results(ir).all(|result| result.is_unused(ir))
    }

    /// The ops that use its results, once per use.
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.results(ir).flat_map(|result| result.users(ir))
    }

    /// An error at this op that starts with `'name' op`.
    pub fn error(self, ir: &Ir, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location(ir), format_args!("'{}' op {message}", self.name(ir)))
    }

    /// Its text, for messages and debugging.
    pub fn display(self, ir: &Ir) -> impl Display + use<> {
        crate::print_op(ir, self, crate::PrintOptions::default())
    }
}
