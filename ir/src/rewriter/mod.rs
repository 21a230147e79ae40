//! The one way to change the IR.

mod blocks;
mod checkpoint;
mod clone;
mod cursor;
mod erase;
mod listener;
mod op_state;

pub use checkpoint::Checkpoint;
pub use clone::Mapping;
use cursor::Cursor;
pub use cursor::InsertPoint;
pub use listener::Listener;
pub use op_state::OpState;

use crate::limits::RunLimits;
use crate::{Attr, Block, Dictionary, Ir, Location, Name, Op, Type, Use, Value, ValueOwner};

/// Owns the IR and makes every change to it, so that listeners hear of each and checkpoints can undo each.
///
/// It dereferences to [`Ir`]: pass it to any method that reads. It is `Send`, but has to stay on its
/// thread while it has a [`Listener`].
///
/// ```
/// use transform_ir::{OpState, ParseOptions, Rewriter, parse_source};
///
/// let mut rewriter = Rewriter::new();
/// let module = parse_source(&mut rewriter, r#""my.old"() : () -> ()"#, "input.mlir", ParseOptions::default())?;
/// let old = module.walk(&rewriter).last().unwrap();
/// rewriter.position_before(old);
/// let new = rewriter.create(OpState::new("my.new", rewriter.location()));
/// rewriter.replace_op_with(old, new);
/// assert_eq!(module.display(&rewriter).to_string().trim(), "module {\n  \"my.new\"() : () -> ()\n}");
/// # Ok::<(), transform_ir::Diagnostic>(())
/// ```
#[derive(Default)]
pub struct Rewriter {
    pub(crate) ir: Ir,
    cursor: Cursor,
    listeners: Option<listener::Listeners>,
    checkpoints: Vec<checkpoint::OpenCheckpoint>,
    checkpoints_made: u64,
    /// The number of ops ever made when the current step began.
    step_start: Option<usize>,
    pub(crate) converting: crate::conversion::Converting,
    pub(crate) patterns: crate::rewrite::PatternWatch,
}

impl std::ops::Deref for Rewriter {
    type Target = Ir;

    #[inline]
    fn deref(&self) -> &Ir {
        &self.ir
    }
}

impl Rewriter {
    /// A rewriter with no IR yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The [limits](Ir::limits), to raise or lower.
    pub fn limits_mut(&mut self) -> &mut RunLimits {
        &mut self.ir.limits
    }

    /// Counts the ops that are created from now on against [`RunLimits::created_ops`].
    /// The interpreter calls it before each step.
    #[doc(hidden)]
    pub fn begin_step(&mut self) {
        self.step_start = Some(self.op_capacity());
    }

    /// Whether `count` more ops stay within [`RunLimits::created_ops`]. A transform whose output
    /// grows with a number from the script asks this first.
    pub fn may_create(&self, count: usize) -> bool {
        let created = self.step_start.map_or(0, |start| self.op_capacity().saturating_sub(start));
        created.saturating_add(count) <= self.limits.created_ops
    }

    /// Creates an op at the insertion point.
    #[inline]
    pub fn create(&mut self, state: OpState) -> Op {
        self.create_from(&state)
    }

    /// Like [`create`](Self::create). The state is too large to be moved for nothing.
    pub(crate) fn create_from(&mut self, state: &OpState) -> Op {
        let (block, next) = self.destination();
        let op = self.allocate(state);
        self.ir.link_op(op, block, next);
        self.notify(|listener, ir| listener.op_inserted(ir, op));
        op
    }

    /// Creates an op with the name and attributes of `op`, which has no region, on as many other
    /// operands and with other result types.
    pub fn create_like(&mut self, op: impl Into<Op>, operands: &[Value], types: &[Type]) -> Op {
        let mut state = OpState::like(self, op.into());
        state.location = self.location();
        state.operands = operands.into();
        state.result_types = types.into();
        self.create(state)
    }

    /// Creates an op that is in no block; [`move_op`](Self::move_op) puts it in one.
    pub fn create_detached(&mut self, state: OpState) -> Op {
        self.allocate(&state)
    }

    #[inline]
    pub(crate) fn allocate(&mut self, state: &OpState) -> Op {
        for &operand in &state.operands {
            self.ir.value(operand);
        }
        for &target in &state.successors {
            self.ir.block(target);
        }
        for region in &state.regions {
            assert!(
                region.parent_op(self).is_none(),
                "a new '{}' was given a region of another op",
                state.name
            );
        }
        let (properties, discardable) = state.name.split_attributes(&state.attributes);
        self.ir.allocate_op(state, state.opaque_properties.unwrap_or(properties), discardable)
    }

    /// Moves `op` to `point`.
    pub fn move_op(&mut self, op: impl Into<Op>, point: InsertPoint) {
        let op = op.into();
        self.check_mutable(op);
        let (block, next) = self.resolve(point);
        self.check_block_mutable(block);
        if next == Some(op) {
            return;
        }
        if !op.region_slice(self).is_empty() {
            let into_itself =
                block.parent_op(self).is_some_and(|parent| op.is_ancestor_of(self, parent));
            assert!(!into_itself, "a '{}' op cannot be moved into itself", op.name(self));
        }
        self.step_cursor_past(op);
        self.ir.unlink_op(op);
        self.ir.link_op(op, block, next);
        self.notify(|listener, ir| listener.op_inserted(ir, op));
    }

    /// Sets the operand at `index`.
    pub fn set_operand(&mut self, op: impl Into<Op>, index: usize, value: Value) {
        self.set_use(op.into().operand_use(self, index), value);
    }

    /// Makes `slot` a use of `value`.
    pub fn set_use(&mut self, slot: Use, value: Value) {
        let op = slot.owner(self);
        self.check_mutable(op);
        self.ir.value(value);
        if op.operand(self, slot.operand_index(self)) != value {
            self.ir.unlink_use(slot);
            self.ir.link_use(slot, value);
            self.modified(op);
        }
    }

    /// Sets all operands. Where the op has segment sizes and the number changes, set those too.
    pub fn set_operands(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        if values.len() == op.operands(self).len() {
            return values
                .iter()
                .enumerate()
                .for_each(|(index, &value)| self.set_operand(op, index, value));
        }
        self.check_mutable(op);
        for &value in values {
            self.ir.value(value);
        }
        self.ir.reallocate_operands(op, values);
        self.modified(op);
    }

    /// Sets the successor at `index`.
    pub fn set_successor(&mut self, op: impl Into<Op>, index: usize, target: Block) {
        let op = op.into();
        self.check_mutable(op);
        self.ir.block(target);
        self.ir.store_successor(op, index, target);
        self.modified(op);
    }

    /// Sets an inherent or discardable attribute.
    pub fn set_attr(&mut self, op: impl Into<Op>, name: impl Into<Name>, value: impl Into<Attr>) {
        let (name, value) = (name.into(), value.into());
        self.edit_attributes(op.into(), name.as_str(), |dictionary| dictionary.with(name, value));
    }

    /// Sets an attribute among the properties of an unknown op, where
    /// [`set_attr`](Self::set_attr) would take a new name to be discardable.
    pub fn set_property(&mut self, op: Op, name: impl Into<Name>, value: impl Into<Attr>) {
        self.check_mutable(op);
        let properties = op.properties(self).with(name.into(), value.into());
        self.ir.store_attributes(op, properties, op.discardable_attrs(self));
        self.modified(op);
    }

    /// Removes an inherent or discardable attribute, if the op has it.
    pub fn remove_attr(&mut self, op: impl Into<Op>, name: impl AsRef<str>) {
        self.edit_attributes(op.into(), name.as_ref(), |dictionary| {
            dictionary.without(name.as_ref())
        });
    }

    fn edit_attributes(&mut self, op: Op, name: &str, edit: impl FnOnce(Dictionary) -> Dictionary) {
        let old = (op.properties(self), op.discardable_attrs(self));
        let new = if op.name(self).is_inherent(name) || old.0.get(name).is_some() {
            self.check_mutable(op);
            (edit(old.0), old.1)
        } else {
            (old.0, edit(old.1))
        };
        if new != old {
            self.ir.store_attributes(op, new.0, new.1);
            self.modified(op);
        }
    }

    /// Changes the type of a result or a block argument.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        let owner = match value.owner(self) {
            ValueOwner::Result(op, _) => Some(op),
            ValueOwner::Argument(block, _) => block.parent_op(self),
        };
        owner.inspect(|&op| self.check_mutable(op));
        let old = value.ty(self);
        self.ir.store_type(value, ty);
        if self.converting.is_some() && old != ty {
            self.redirect_through_cast(&value.uses(self).collect::<Vec<_>>(), old, value);
        }
        owner.inspect(|&op| self.modified(op));
    }

    /// Changes the location of `op`.
    pub fn set_op_location(&mut self, op: impl Into<Op>, location: Location) {
        let op = op.into();
        self.ir.op(op);
        self.ir.store_op_location(op, location);
    }

    /// Makes every use of `from` a use of `to`.
    pub fn replace_all_uses(&mut self, from: Value, to: Value) {
        if self.needs_cast(from, to) {
            self.replace_uses_if(from, to, |_, _| true);
        } else if from != to {
            while let Some(slot) = self.ir.value(from).first_use {
                self.set_use(slot, to);
            }
        }
    }

    /// Makes every use of a result of `from` a use of the same result of `to`. Both ops stay.
    pub fn replace_result_uses(&mut self, from: impl Into<Op>, to: impl Into<Op>) {
        for (from, to) in from.into().results(self).zip(to.into().results(self)) {
            self.replace_all_uses(from, to);
        }
    }

    /// Makes the uses of `from` that `wanted` accepts uses of `to`.
    pub fn replace_uses_if(
        &mut self,
        from: Value,
        to: Value,
        mut wanted: impl FnMut(&Ir, Use) -> bool,
    ) {
        if self.needs_cast(from, to) {
            let uses: Vec<Use> = from.uses(self).filter(|&slot| wanted(self, slot)).collect();
            return self.redirect_through_cast(&uses, from.ty(self), to);
        }
        let mut next = self.ir.value(from).first_use;
        while let Some(slot) = next {
            next = self.ir.use_links[slot.index()].next;
            if wanted(&self.ir, slot) {
                self.set_use(slot, to);
            }
        }
    }

    /// Replaces the results of `op` by `values`, one for one, and erases it.
    pub fn replace_op(&mut self, op: impl Into<Op>, values: &[Value]) {
        self.replace(op.into(), values, None);
    }

    /// Replaces the results of `op` by those of `new`, and erases it. Handles to `op` follow to `new`.
    pub fn replace_op_with(&mut self, op: impl Into<Op>, new: impl Into<Op>) {
        let new = new.into();
        self.replace(op.into(), &new.results(self).to_vec(), Some(new));
    }

    /// Replaces the results of `op` by `values`, and erases it. Handles to `op` follow to `new`, which
    /// may have more or fewer results. An unused result may stand for itself in `values`.
    pub fn replace_op_as(&mut self, op: impl Into<Op>, new: impl Into<Op>, values: &[Value]) {
        self.replace(op.into(), values, Some(new.into()));
    }

    fn replace(&mut self, op: Op, values: &[Value], with: Option<Op>) {
        self.check_mutable(op);
        let results = op.results(self);
        assert!(
            results.len() == values.len(),
            "a '{}' op with {} results cannot be replaced by {} values",
            op.name(self),
            results.len(),
            values.len()
        );
        self.notify(|listener, ir| listener.op_replaced(ir, op, values, with));
        for (result, &value) in results.zip(values) {
            self.replace_all_uses(result, value);
        }
        self.erase_op(op);
    }

    /// Calls `visit` on `root` and the ops nested in it now, each after its children.
    /// It may change anything: ops that it erases before their turn are skipped.
    pub fn walk(&mut self, root: impl Into<Op>, mut visit: impl FnMut(&mut Rewriter, Op)) {
        let ops: Vec<Op> = root.into().walk_post(self).collect();
        for op in ops {
            if !op.is_erased(self) {
                visit(self, op);
            }
        }
    }

    /// Makes any change to `root` or an op in it panic, other than one to discardable attributes.
    #[doc(hidden)]
    pub fn freeze(&mut self, root: Op) {
        self.set_frozen(root, true);
    }

    /// Undoes [`freeze`](Self::freeze).
    #[doc(hidden)]
    pub fn thaw(&mut self, root: Op) {
        self.set_frozen(root, false);
    }

    fn set_frozen(&mut self, root: Op, frozen: bool) {
        for op in root.walk(self).collect::<Vec<_>>() {
            self.ir.ops[op.index()].frozen = frozen;
        }
    }

    #[inline]
    fn check_mutable(&self, op: Op) {
        assert!(
            !op.is_frozen(self),
            "cannot modify '{}', which is part of the running script",
            op.name(self)
        );
    }

    #[inline]
    fn check_block_mutable(&self, block: Block) {
        if let Some(parent) = block.parent_op(self) {
            self.check_mutable(parent);
        }
    }

    #[inline]
    fn modified(&self, op: Op) {
        self.notify(|listener, ir| listener.op_modified(ir, op));
    }
}
