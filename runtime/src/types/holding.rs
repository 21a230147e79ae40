//! What makes a type that of a handle or param, and says what it may hold.

use std::marker::PhantomData;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use transform_ir::{Attr, Ir, Name, Op, Type, TypeView, Value};

use crate::failure::with_silence;
use crate::{Failure, HandleKind, Outcome, Payload, silenceable};

/// A type that is declared with `holds = ops`, `values` or `params`, for an `Item` of `Op`, `Value`
/// or `Attr`. Only `#[type_def]` may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared as a handle that holds `{Item}`",
    note = "in `#[type_def]`, `holds = ops` goes with `CheckPayload<Op>`, `values` with `<Value>` and `params` with `<Attr>`"
)]
pub trait HandleType<Item>: TypeView {}

/// Narrows what a handle or param of one type may hold. Without it, that is anything of its kind.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// A handle to ops without regions.
/// #[type_def(name = "transform.doc.leaf", holds = ops)]
/// struct LeafType;
///
/// impl CheckPayload<Op> for LeafType {
///     fn check(&self, op: Op, ir: &Ir) -> Outcome {
///         require!(op.regions(ir).is_empty(), "expected an op without regions");
///         Ok(())
///     }
/// }
///
/// assert_eq!(HandleKind::of(*LeafType::new()), Some(HandleKind::Op));
/// ```
pub trait CheckPayload<Item>: HandleType<Item> {
    /// Sees each item that such a handle is given. A failure ends the run.
    fn check(&self, item: Item, ir: &Ir) -> Outcome;
}

/// Finds the [`CheckPayload`] of `T`, which holds `Item`s. Without one, the same path finds the
/// constant of [`AnyPayload`].
pub struct PayloadProbe<T, Item>(PhantomData<(T, Item)>);

/// What a [`PayloadProbe`] falls back on.
#[allow(missing_docs)]
pub trait AnyPayload {
    const DEF: HandleTypeDef;
}

macro_rules! payload_probes {
    ($($item:ty => $check:ident,)*) => {$(
        impl<T: HandleType<$item>> AnyPayload for PayloadProbe<T, $item> {
            const DEF: HandleTypeDef =
                HandleTypeDef { name: T::NAME, check: Check::$check(|_, _, _| Ok(())) };
        }

        #[allow(missing_docs)]
        impl<T: CheckPayload<$item>> PayloadProbe<T, $item> {
            pub const DEF: HandleTypeDef = HandleTypeDef {
                name: T::NAME,
                check: Check::$check(|ir, ty, item| T::wrap(ty).check(item, ir)),
            };
        }
    )*};
}

payload_probes! {
    Op => Op,
    Value => Value,
    Attr => Param,
}

/// The registry's entry for a type of handles or params. `#[type_def(holds = ..)]` registers one.
///
/// Write one yourself only for a type that another crate declares:
/// `register_handle_type! { HandleTypeDef::ops("pdl.operation", |_, _, _| Ok(())) }`.
pub struct HandleTypeDef {
    name: &'static str,
    check: Check,
}

enum Check {
    Op(fn(&Ir, Type, Op) -> Outcome),
    Value(fn(&Ir, Type, Value) -> Outcome),
    Param(fn(&Ir, Type, Attr) -> Outcome),
    ParamAlone(fn(Type, Attr) -> Outcome),
}

inventory::collect!(HandleTypeDef);

impl HandleTypeDef {
    /// A type of op handles. `check` sees each op that such a handle is given.
    pub const fn ops(name: &'static str, check: fn(&Ir, Type, Op) -> Outcome) -> Self {
        Self { name, check: Check::Op(check) }
    }

    /// A type of value handles. `check` sees each value that such a handle is given.
    pub const fn values(name: &'static str, check: fn(&Ir, Type, Value) -> Outcome) -> Self {
        Self { name, check: Check::Value(check) }
    }

    /// A type of params. `check` sees each attribute that such a param is given.
    pub const fn params(name: &'static str, check: fn(Type, Attr) -> Outcome) -> Self {
        Self { name, check: Check::ParamAlone(check) }
    }
}

/// Registers a [`HandleTypeDef`] at link time. `#[type_def(holds = ..)]` expands to this.
#[macro_export]
macro_rules! register_handle_type {
    ($definition:expr $(,)?) => {
        $crate::expansion::inventory::submit! { $definition }
    };
}

/// A type with its definition.
pub(crate) struct KnownHandleType {
    ty: Type,
    def: &'static HandleTypeDef,
}

impl KnownHandleType {
    pub fn of(ty: Type) -> Option<Self> {
        static DEFS: LazyLock<FxHashMap<Name, &'static HandleTypeDef>> = LazyLock::new(|| {
            inventory::iter::<HandleTypeDef>().map(|def| (Name::new(def.name), def)).collect()
        });
        Some(Self { ty, def: DEFS.get(&ty.as_dialect()?.0)? })
    }

    pub fn kind(&self) -> HandleKind {
        match self.def.check {
            Check::Op(_) => HandleKind::Op,
            Check::Value(_) => HandleKind::Value,
            Check::Param(_) | Check::ParamAlone(_) => HandleKind::Param,
        }
    }

    pub fn check(&self, ir: &Ir, payload: &Payload) -> Outcome {
        let ty = self.ty;
        let check_all = || match (&self.def.check, payload) {
            (Check::Op(check), Payload::Ops(ops)) => {
                ops.iter().try_for_each(|&op| check(ir, ty, op))
            }
            (Check::Value(check), Payload::Values(values)) => {
                values.iter().try_for_each(|&value| check(ir, ty, value))
            }
            (Check::Param(check), Payload::Params(params)) => {
                params.iter().try_for_each(|&param| check(ir, ty, param))
            }
            (Check::ParamAlone(check), Payload::Params(params)) => {
                params.iter().try_for_each(|&param| check(ty, param))
            }
            _ if payload.is_empty() => Ok(()),
            _ => Err(silenceable!("a value of type '{ty}' was given the wrong kind of payload")),
        };
        with_silence(false, check_all).map_err(Failure::into_definite)
    }
}

impl HandleKind {
    /// The kind of script value that has the type `ty`, if any has.
    pub fn of(ty: Type) -> Option<Self> {
        KnownHandleType::of(ty).map(|ty| ty.kind())
    }
}
