//! The types of a transform op's operands and results.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Deref;

use transform_ir::{Attr, AttrValue, Ir, Op, OpClass, OpView, Type, TypeConstraint, Value};

use super::fields::{Handle, Turn};
use crate::{HandleKind, Item, Outcome, Payload, silenceable, types};

/// Declares a handle of one kind. `read` and `write` convert between an [`Item`] and `$item`.
macro_rules! typed_handle {
    (
        $(#[$docs:meta])*
        $name:ident $(<$parameter:ident: $bound:ident = $default:ty>)? holds $item:ty,
        kind: $kind:ident, noun: $noun:literal, constraint: $description:literal, summary: $summary:expr,
        general_type: $general_type:expr, read: $read:expr, write: $write:expr,
    ) => {
        $(#[$docs])*
        #[derive(Clone, Debug)]
        pub struct $name $(<$parameter = $default>)? {
            value: Value,
            ty: Type,
            items: Vec<$item>,
            turn: Turn,
        }

        impl $(<$parameter>)? $name $(<$parameter>)? {
            /// The value in the script.
            pub fn value(&self) -> Value {
                self.value
            }

            /// Its type in the script.
            pub fn ty(&self) -> Type {
                self.ty
            }

            /// The only item. Any other number of them is a silenceable failure.
            pub fn single(&self) -> Outcome<$item>
            where
                $item: Clone,
            {
                match &self.items[..] {
                    [only] => Ok(Clone::clone(only)),
                    items => Err(silenceable!("expected exactly one {}, got {}", $noun, items.len())),
                }
            }

            /// In [`ApplyToEach`](crate::ApplyToEach), the item that goes with the current target: the
            /// only one, or one of as many as there are targets. Any other number is a silenceable failure.
            pub fn for_target(&self) -> Outcome<$item>
            where
                $item: Clone,
            {
                Ok(Clone::clone(&self.items[self.turn.position(self.items.len(), $noun)?]))
            }
        }

        impl $(<$parameter>)? Deref for $name $(<$parameter>)? {
            type Target = [$item];

            fn deref(&self) -> &[$item] {
                &self.items
            }
        }

        impl<'a, $($parameter)?> IntoIterator for &'a $name $(<$parameter>)? {
            type Item = &'a $item;
            type IntoIter = std::slice::Iter<'a, $item>;

            fn into_iter(self) -> Self::IntoIter {
                self.items.iter()
            }
        }

        impl $(<$parameter: $bound + 'static>)? TypeConstraint for $name $(<$parameter>)? {
            const DESCRIPTION: &'static str = $description;
            const SUMMARY: Option<fn() -> String> = Some($summary);

            fn accepts(ty: Type) -> bool {
                HandleKind::of(ty) == Some(HandleKind::$kind)
            }
        }

        impl $(<$parameter: $bound + 'static>)? Handle for $name $(<$parameter>)? {
            type Item = $item;
            type List = Vec<$item>;
            type Kind = $name;

            fn general_type() -> Type {
                $general_type
            }

            fn declared(ir: &Ir, value: Value) -> Self {
                Self { value, ty: value.ty(ir), items: Vec::new(), turn: Turn::ONLY }
            }

            fn script_value(&self) -> Value {
                self.value
            }

            fn read_item(ir: &Ir, item: Item) -> Outcome<$item> {
                $read(ir, item)
            }

            fn fill(&mut self, ir: &Ir, _: HandleKind, items: impl Iterator<Item = Item>) -> Outcome {
                self.items.clear();
                let mut outcome = Ok(());
                for item in items {
                    match Self::read_item(ir, item) {
                        Ok(item) => self.items.push(item),
                        Err(failure) => outcome = outcome.and(Err(failure)),
                    }
                }
                outcome
            }

            fn begin_turn(&mut self, turn: Turn) {
                self.turn = turn;
            }

            fn write_item(&self, item: $item) -> Payload {
                $write(item, self.ty).into()
            }

            fn write_list(&self, list: Vec<$item>) -> Payload {
                Payload::collect(HandleKind::$kind, list.into_iter().map(|item| $write(item, self.ty)))
            }
        }
    };
}

typed_handle! {
    /// A handle to payload ops. It dereferences to a slice of them.
    ///
    /// `T` may be an op such as `scf::For`, or `Implementing<dyn Interface>`. The script may then
    /// still give any op handle type, and the payload is checked before the transform sees it.
    OpHandle<T: OpClass = Op> holds T,
    kind: Op, noun: "payload op", constraint: "TransformHandleTypeInterface instance",
    summary: summarize_ops::<T>,
    general_type: types::any_op(), read: read_op, write: |op: T, _| Item::Op(op.unclassified()),
}

typed_handle! {
    /// A handle to payload values. It dereferences to a slice of them.
    ValueHandle holds Value,
    kind: Value, noun: "payload value", constraint: "TransformValueHandleTypeInterface instance",
    summary: || "value handle".into(),
    general_type: types::any_value(),
    read: |_, item: Item| item.as_value().ok_or_else(|| silenceable!("expected a payload value")),
    write: |value, _| Item::Value(value),
}

typed_handle! {
    /// A list of attributes that the script computes. It dereferences to a slice of `T`.
    ///
    /// `Param<i64>` reads integers of any width, and writes those of the script's type.
    Param<T: AttrValue = Attr> holds T,
    kind: Param, noun: "parameter", constraint: "TransformParamTypeInterface instance",
    summary: summarize_param::<T>,
    general_type: if TypeId::of::<T>() == TypeId::of::<i64>() { types::param(Type::i64()) } else { types::any_param() },
    read: read_param, write: write_param,
}

fn summarize_ops<T: OpClass + 'static>() -> String {
    match TypeId::of::<T>() == TypeId::of::<Op>() {
        true => "op handle".into(),
        false => format!("op handle to `{}`", T::DESCRIPTION),
    }
}

fn summarize_param<T: AttrValue + 'static>() -> String {
    match TypeId::of::<T>() {
        any if any == TypeId::of::<Attr>() => "param".into(),
        integer if integer == TypeId::of::<i64>() => "param: integer".into(),
        _ => format!("param: {}", T::describe()),
    }
}

fn read_op<T: OpClass>(ir: &Ir, item: Item) -> Outcome<T> {
    let op = item.as_op().ok_or("expected a payload op")?;
    T::classify(ir, op).ok_or_else(|| {
        let (wanted, found) = (T::DESCRIPTION, op.name(ir));
        silenceable!("transform applied to the wrong op kind: expected '{wanted}', got '{found}'")
            .with_note(op.location(ir), "when applied to this op")
    })
}

fn read_param<T: AttrValue>(_: &Ir, item: Item) -> Outcome<T> {
    let attr = item.as_param().ok_or("expected a parameter")?;
    T::from_attr(attr)
        .or_else(|| T::from_attr(Attr::i64(attr.as_i64()?)))
        .ok_or_else(|| silenceable!("expected the parameter to be {}, got {attr}", T::describe()))
}

fn write_param<T: AttrValue + 'static>(param: T, ty: Type) -> Item {
    let attr = param.to_attr();
    let resized = || {
        let (integer, value) = (types::param_element(ty)?, attr.as_i64()?);
        // A value that does not fit stays as it is, and the type check refuses it.
        Some(Attr::integer(integer, value)).filter(|resized| resized.as_i64() == Some(value))
    };
    let is_integer = TypeId::of::<T>() == TypeId::of::<i64>();
    Item::Param(is_integer.then(resized).flatten().unwrap_or(attr))
}

/// An op handle, a value handle or a param, as the script chooses.
#[derive(Clone, Debug)]
pub struct AnyHandle {
    value: Value,
    ty: Type,
    payload: Payload,
    turn: Turn,
}

impl AnyHandle {
    /// The value in the script.
    pub fn value(&self) -> Value {
        self.value
    }

    /// Its type in the script.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Which of the three it is.
    pub fn kind(&self) -> HandleKind {
        self.payload.kind()
    }

    /// What it holds.
    pub fn payload(&self) -> &Payload {
        &self.payload
    }

    /// See [`Param::for_target`].
    pub fn for_target(&self) -> Outcome<Item> {
        let position = self.turn.position(self.payload.len(), "item")?;
        Ok(match &self.payload {
            Payload::Ops(ops) => Item::Op(ops[position]),
            Payload::Values(values) => Item::Value(values[position]),
            Payload::Params(params) => Item::Param(params[position]),
        })
    }
}

impl TypeConstraint for AnyHandle {
    const DESCRIPTION: &'static str = "any transform handle or parameter";
    const SUMMARY: Option<fn() -> String> = Some(|| "any handle or param".into());

    fn accepts(ty: Type) -> bool {
        HandleKind::of(ty).is_some()
    }
}

impl Handle for AnyHandle {
    type Item = Payload;
    type List = Payload;
    type Kind = Self;

    fn general_type() -> Type {
        types::any_op()
    }

    fn declared(ir: &Ir, value: Value) -> Self {
        let ty = value.ty(ir);
        let payload = Payload::empty(HandleKind::of(ty).unwrap_or(HandleKind::Op));
        Self { value, ty, payload, turn: Turn::ONLY }
    }

    fn script_value(&self) -> Value {
        self.value
    }

    fn read_item(_: &Ir, item: Item) -> Outcome<Payload> {
        Ok(item.into())
    }

    fn fill(&mut self, _: &Ir, kind: HandleKind, items: impl Iterator<Item = Item>) -> Outcome {
        self.payload = Payload::collect(kind, items);
        Ok(())
    }

    fn begin_turn(&mut self, turn: Turn) {
        self.turn = turn;
    }

    fn write_item(&self, item: Payload) -> Payload {
        item
    }

    fn write_list(&self, list: Payload) -> Payload {
        list
    }
}

/// The constraint that a handle has the type `!transform.op<"name of T">`, for
/// `#[reads(constraint = OpType<T>)]`.
pub struct OpType<T>(PhantomData<T>);

impl<T: OpView> TypeConstraint for OpType<T> {
    const DESCRIPTION: &'static str = Self::TEXT;
    const FIXED: Option<fn() -> Type> = Some(|| types::op(T::NAME));

    fn accepts(ty: Type) -> bool {
        ty == types::op(T::NAME)
    }
}

impl<T: OpView> OpType<T> {
    /// Constants cannot be concatenated in generic code, so the text is put together in a buffer.
    const BUFFER: ([u8; 192], usize) = {
        let parts = ["Transform IR handle to ", T::NAME, " operations"];
        let (mut buffer, mut length, mut part) = ([0; 192], 0, 0);
        while part < parts.len() {
            let (_, free) = buffer.split_at_mut(length);
            free.split_at_mut(parts[part].len()).0.copy_from_slice(parts[part].as_bytes());
            length += parts[part].len();
            part += 1;
        }
        (buffer, length)
    };

    const TEXT: &'static str = match str::from_utf8(Self::BUFFER.0.split_at(Self::BUFFER.1).0) {
        Ok(text) => text,
        Err(_) => T::NAME,
    };
}
