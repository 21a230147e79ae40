//! How fields are filled from handles, and results from return values.

use std::marker::PhantomData;

use transform_ir::def::{Constraint, ValueField};
use transform_ir::{Ir, Op, OpName, Type, TypeConstraint, Value};

use crate::{HandleKind, Item, Outcome, Payload, TransformState};

/// The type of a field that stands for one handle.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a handle",
    note = "use `OpHandle`, `ValueHandle`, `Param` or `AnyHandle`"
)]
pub trait Handle: TypeConstraint + Sized {
    /// What stands for one item.
    type Item;
    /// What stands for all items.
    type List;

    /// The field for `value`, still empty.
    fn declared(ir: &Ir, value: Value) -> Self;
    /// The value in the script.
    fn script_value(&self) -> Value;
    /// Converts one item, if it is of the right sort.
    fn read_item(ir: &Ir, item: Item) -> Outcome<Self::Item>;
    /// Fills the field with the items of the right sort, and fails if there are others.
    fn fill(&mut self, ir: &Ir, kind: HandleKind, items: impl Iterator<Item = Item>) -> Outcome;
    /// Converts back.
    fn write_item(&self, item: Self::Item) -> Payload;
    /// Converts back.
    fn write_list(&self, list: Self::List) -> Payload;
}

/// The type of a `#[reads]`, `#[consumes]` or `#[produces]` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a transform op's operand or result",
    note = "use `OpHandle`, `ValueHandle`, `Param` or `AnyHandle`, alone or in an `Option` or `Vec`; for an attribute, write `#[attr]`"
)]
pub trait HandleField: Sized {
    /// The type of each handle.
    type Handle: Handle;
    /// One `T` for each handle.
    type Each<T>;

    /// The field for `values`, still empty.
    fn declared(ir: &Ir, values: impl Iterator<Item = Value>) -> Self;
    /// The handles.
    fn handles(&self) -> &[Self::Handle];
    /// The handles.
    fn handles_mut(&mut self) -> &mut [Self::Handle];
    /// Takes apart what an op returns for the field.
    fn split<T>(each: Self::Each<T>) -> impl ExactSizeIterator<Item = T>;

    /// Fills the handles.
    fn load(&mut self, state: &TransformState) -> Outcome {
        let table = state.table();
        self.handles_mut().iter_mut().try_for_each(|handle| {
            let value = handle.script_value();
            let id = table.find(value).map_or_else(|| table.find_valid(state, value), Ok)?;
            handle.fill(state, table.get(id).kind, table.items(state, id))
        })
    }

    /// Sets the results from whole lists.
    fn store_lists(
        &self,
        lists: Self::Each<<Self::Handle as Handle>::List>,
        outputs: &mut Outputs,
    ) {
        outputs.extend(self.handles(), Self::split(lists), Handle::write_list);
    }

    /// Sets the results from one item each.
    fn store_items(
        &self,
        items: Self::Each<<Self::Handle as Handle>::Item>,
        outputs: &mut Outputs,
    ) {
        outputs.extend(self.handles(), Self::split(items), Handle::write_item);
    }
}

#[diagnostic::do_not_recommend]
impl<H: Handle> HandleField for H {
    type Handle = H;
    type Each<T> = T;

    fn declared(ir: &Ir, mut values: impl Iterator<Item = Value>) -> Self {
        Handle::declared(ir, values.next().expect("a verified op has the values that it declares"))
    }

    fn handles(&self) -> &[H] {
        std::slice::from_ref(self)
    }

    fn handles_mut(&mut self) -> &mut [H] {
        std::slice::from_mut(self)
    }

    fn split<T>(one: T) -> impl ExactSizeIterator<Item = T> {
        std::iter::once(one)
    }
}

#[diagnostic::do_not_recommend]
impl<H: Handle> HandleField for Option<H> {
    type Handle = H;
    type Each<T> = Option<T>;

    fn declared(ir: &Ir, mut values: impl Iterator<Item = Value>) -> Self {
        values.next().map(|value| Handle::declared(ir, value))
    }

    fn handles(&self) -> &[H] {
        self.as_slice()
    }

    fn handles_mut(&mut self) -> &mut [H] {
        self.as_mut_slice()
    }

    fn split<T>(each: Option<T>) -> impl ExactSizeIterator<Item = T> {
        each.into_iter()
    }
}

#[diagnostic::do_not_recommend]
impl<H: Handle> HandleField for Vec<H> {
    type Handle = H;
    type Each<T> = Vec<T>;

    fn declared(ir: &Ir, values: impl Iterator<Item = Value>) -> Self {
        values.map(|value| Handle::declared(ir, value)).collect()
    }

    fn handles(&self) -> &[H] {
        self
    }

    fn handles_mut(&mut self) -> &mut [H] {
        self
    }

    fn split<T>(each: Vec<T>) -> impl ExactSizeIterator<Item = T> {
        each.into_iter()
    }
}

/// The operands of the field at `index`.
pub fn operand_values(name: OpName, ir: &Ir, op: Op, index: usize) -> impl Iterator<Item = Value> {
    name.operand_group(ir, op, index).iter().copied()
}

/// A field of type `F` whose marker says `constraint = C`.
pub struct Constrained<F, C>(PhantomData<(F, C)>);

impl<F: ValueField, C: TypeConstraint> ValueField for Constrained<F, C> {
    type Shape = F::Shape;
    const CONSTRAINT: Constraint = Constraint::of::<C>();
}

/// The results of one call of an op's method.
#[derive(Default)]
pub struct Outputs {
    pub(super) payloads: Vec<Payload>,
    pub(super) returned: usize,
    pub(super) miscounted: bool,
}

impl Outputs {
    fn extend<H, T>(
        &mut self,
        handles: &[H],
        returned: impl ExactSizeIterator<Item = T>,
        write: impl Fn(&H, T) -> Payload,
    ) {
        self.returned += returned.len();
        self.miscounted |= returned.len() != handles.len();
        self.payloads
            .extend(handles.iter().zip(returned).map(|(handle, each)| write(handle, each)));
    }
}

/// The type of the operands behind a [`Sizes`](crate::Sizes) field.
pub enum SizeOperand {}

impl TypeConstraint for SizeOperand {
    const DESCRIPTION: &'static str = "transform any param type or any handle type";

    fn accepts(ty: Type) -> bool {
        HandleKind::of(ty).is_some()
    }
}
