//! How fields are filled from handles, and results from return values.

use std::marker::PhantomData;

use transform_ir::def::{Arity, Constraint, Many, Maybe, One, OpBuilder, Shape};
use transform_ir::{AttrValue, Ir, Op, OpClass, OpName, Type, TypeConstraint, Value};

use crate::{
    AnyHandle, HandleKind, Item, OpHandle, Outcome, Param, Payload, ScriptValue, TransformState,
    ValueHandle, silenceable,
};

/// One of the targets of a step.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub(super) index: usize,
    pub(super) targets: usize,
}

impl Turn {
    /// That of a step that runs once.
    pub(super) const ONLY: Turn = Turn { index: 0, targets: 1 };

    /// The position of this target's item among `count`: one for all targets, or one for each.
    pub(super) fn position(self, count: usize, noun: &str) -> Outcome<usize> {
        let Turn { index, targets } = self;
        match count {
            1 => Ok(0),
            _ if count == targets => Ok(index),
            _ => Err(silenceable!(
                "expected one {noun}, or one for each of the {targets} targets, got {count}"
            )),
        }
    }
}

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
    /// The handle type without its parameter, which is all that a script can tell apart.
    type Kind;

    /// The type that a builder gives a result unless it is told another.
    fn general_type() -> Type;
    /// The field for `value`, still empty.
    fn declared(ir: &Ir, value: Value) -> Self;
    /// The value in the script.
    fn script_value(&self) -> Value;
    /// Converts one item, if it is of the right sort.
    fn read_item(ir: &Ir, item: Item) -> Outcome<Self::Item>;
    /// Fills the field with the items of the right sort, and fails if there are others.
    fn fill(&mut self, ir: &Ir, kind: HandleKind, items: impl Iterator<Item = Item>) -> Outcome;
    /// Notes which target the op is applied to next.
    fn begin_turn(&mut self, turn: Turn);
    /// Converts back.
    fn write_item(&self, item: Self::Item) -> Payload;
    /// Converts back.
    fn write_list(&self, list: Self::List) -> Payload;
}

/// The type of a `#[reads]`, `#[consumes]` or `#[produces]` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a transform op's operand or result",
    note = "use `OpHandle`, `ValueHandle`, `Param` or `AnyHandle`, alone or in an `Option` or `Vec`; narrow one as in `OpHandle<scf::For>` or `Param<i64>`",
    note = "an attribute is marked `#[attr]`, and `Sizes` is marked `#[mixed(..)]`"
)]
pub trait HandleField: Sized {
    /// The type of each handle.
    type Handle: Handle;
    /// One `T` for each handle.
    type Each<T>;
    /// How many handles there are.
    type Shape: Shape;
    /// Its arity and constraint, for the op's table.
    const ENTRY: (Arity, Constraint) = (Self::Shape::ARITY, Constraint::of::<Self::Handle>());

    /// The field for `values`, still empty.
    fn declared(ir: &Ir, values: impl Iterator<Item = Value>) -> Self {
        Self::from_handles(Self::gather(values.map(|value| Handle::declared(ir, value))))
    }
    /// The field that holds `handles`.
    fn from_handles(handles: Self::Each<Self::Handle>) -> Self;
    /// The handles.
    fn handles(&self) -> &[Self::Handle];
    /// The handles.
    fn handles_mut(&mut self) -> &mut [Self::Handle];
    /// Takes apart what an op returns for the field.
    fn split<T>(each: Self::Each<T>) -> impl ExactSizeIterator<Item = T>;
    /// The opposite of [`split`](Self::split).
    fn gather<T>(items: impl Iterator<Item = T>) -> Self::Each<T>;

    /// Fills the handles.
    fn load(&mut self, state: &TransformState) -> Outcome {
        let table = state.table();
        self.handles_mut().iter_mut().try_for_each(|handle| {
            let value = handle.script_value();
            let id = table.find(value).map_or_else(|| table.find_valid(state, value), Ok)?;
            handle.fill(state, table.get(id).kind, table.items(state, id))
        })
    }

    /// Tells the handles which target the op is applied to next.
    fn begin_turn(&mut self, turn: Turn) {
        self.handles_mut().iter_mut().for_each(|handle| handle.begin_turn(turn));
    }

    /// Gives a builder the operand field at `index`.
    fn set_operands(builder: &mut OpBuilder, index: usize, values: ScriptValues<Self>) {
        builder.operands(index, &Self::split(values).map(ScriptValue::value).collect::<Vec<_>>());
    }

    /// Gives the result field at `index` the most general type of its kind, if it is a single handle.
    fn set_default_type(builder: &mut OpBuilder, name: OpName, index: usize) {
        let field = &name.def().results[index];
        let ty = field.constraint.fixed.map_or_else(Self::Handle::general_type, |fixed| fixed());
        builder.results(index, field.arity.is_single().then_some(ty).as_slice());
    }

    /// The values of the result field at `index`.
    fn script_values(ir: &Ir, op: Op, index: usize) -> ScriptValues<Self> {
        Self::gather(op.name(ir).result_group(ir, op, index).map(ScriptValue::unchecked))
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

/// Compiles only if `F` can be the type of a handle field. The number is for [`Checked`].
pub const fn check_field<F: HandleField>() -> usize {
    0
}

/// Gives `F` back, unless the array's length does not compile.
pub trait Checked<F> {
    /// `F`.
    type Field;
}

impl<F> Checked<F> for [(); 0] {
    type Field = F;
}

/// A blanket impl would make the compiler report a wrong field type twice.
macro_rules! single_handle_fields {
    ($({$($generics:tt)*} $handle:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> HandleField for $handle {
            type Handle = Self;
            type Each<T> = T;
            type Shape = One;

            fn from_handles(handles: Self) -> Self {
                handles
            }

            fn handles(&self) -> &[Self] {
                std::slice::from_ref(self)
            }

            fn handles_mut(&mut self) -> &mut [Self] {
                std::slice::from_mut(self)
            }

            fn split<T>(one: T) -> impl ExactSizeIterator<Item = T> {
                std::iter::once(one)
            }

            fn gather<T>(mut items: impl Iterator<Item = T>) -> T {
                items.next().expect("a verified op has the values that it declares")
            }
        }
    )*};
}

single_handle_fields! {
    {C: OpClass + 'static} OpHandle<C>,
    {} ValueHandle,
    {P: AttrValue + 'static} Param<P>,
    {} AnyHandle,
}

#[diagnostic::do_not_recommend]
impl<H: Handle> HandleField for Option<H> {
    type Handle = H;
    type Each<T> = Option<T>;
    type Shape = Maybe;

    fn from_handles(handles: Self) -> Self {
        handles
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

    fn gather<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
        items.next()
    }
}

#[diagnostic::do_not_recommend]
impl<H: Handle> HandleField for Vec<H> {
    type Handle = H;
    type Each<T> = Vec<T>;
    type Shape = Many;

    fn from_handles(handles: Self) -> Self {
        handles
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

    fn gather<T>(items: impl Iterator<Item = T>) -> Vec<T> {
        items.collect()
    }
}

/// The operands of the field at `index`.
pub fn operand_values(name: OpName, ir: &Ir, op: Op, index: usize) -> impl Iterator<Item = Value> {
    name.operand_group(ir, op, index).iter().copied()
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

/// The types that the handle `H` and the constraint `C` both allow.
pub struct Narrowed<H, C>(PhantomData<(H, C)>);

impl<H: TypeConstraint, C: TypeConstraint> TypeConstraint for Narrowed<H, C> {
    const DESCRIPTION: &'static str = C::DESCRIPTION;
    const FIXED: Option<fn() -> Type> = C::FIXED;
    const SUMMARY: Option<fn() -> String> = C::SUMMARY;

    fn accepts(ty: Type) -> bool {
        C::accepts(ty) && H::accepts(ty)
    }
}

/// The type of the operands behind a [`Sizes`](crate::Sizes) field.
pub enum SizeOperand {}

impl TypeConstraint for SizeOperand {
    const DESCRIPTION: &'static str = "transform any param type or any handle type";
    const SUMMARY: Option<fn() -> String> = Some(|| "param or handle".into());

    fn accepts(ty: Type) -> bool {
        HandleKind::of(ty).is_some()
    }
}

/// The script values of a field of type `F`: one, an `Option` or a `Vec`.
type ScriptValues<F> =
    <F as HandleField>::Each<ScriptValue<<<F as HandleField>::Handle as Handle>::Kind>>;
