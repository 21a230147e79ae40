//! What the generated builders take and return, when Rust code writes a script.

use std::fmt;
use std::marker::PhantomData;

use transform_ir::def::OpBuilder;
use transform_ir::{Attr, DYNAMIC, Ir, TypeConstraint, Value};

use super::sizes::SizeFields;
use crate::{AnyHandle, OpHandle, Param, ValueHandle};

/// A value of a script that is being built. `H` is [`OpHandle`], [`ValueHandle`], [`Param`] or
/// [`AnyHandle`], so one kind cannot be passed for another.
///
/// Every transform op has a `builder` function, which takes its required operands and attributes.
/// The builder has a method for each other field, and `create` returns the results.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// Finds the ops that hold the targets.
/// #[transform_op(name = "doc.parents", payload = reads, upstream_only)]
/// struct Parents {
///     #[reads]
///     target: OpHandle,
///     #[attr(default = 1)]
///     distance: i64,
///     #[produces]
///     parents: OpHandle,
/// }
///
/// let rw = &mut Rewriter::new();
/// let region = rw.create_region();
/// let block = rw.append_block(region, &[types::any_op()]);
/// rw.set_insertion_point(InsertPoint::End(block));
///
/// let root = ScriptValue::new(rw, block.argument(rw, 0)).unwrap();
/// let parents = Parents::builder(root).create(rw);
/// let step = Parents::builder(parents).distance(2).parents(types::op("func.func")).create_op(rw);
/// assert_eq!(step.operands(rw), [parents.value()]);
/// assert_eq!(Parents::decode(rw, step).unwrap().distance, 2);
/// ```
pub struct ScriptValue<H>(Value, PhantomData<fn() -> H>);

impl<H> ScriptValue<H> {
    /// `value`, if its type is of this kind.
    pub fn new(ir: &Ir, value: Value) -> Option<Self>
    where
        H: TypeConstraint,
    {
        H::accepts(value.ty(ir)).then_some(Self(value, PhantomData))
    }

    pub(super) fn unchecked(value: Value) -> Self {
        Self(value, PhantomData)
    }

    /// The value itself.
    pub fn value(self) -> Value {
        self.0
    }

    /// The same value, for a field that takes any kind.
    pub fn any(self) -> ScriptValue<AnyHandle> {
        ScriptValue(self.0, PhantomData)
    }
}

impl<H> Clone for ScriptValue<H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H> Copy for ScriptValue<H> {}

impl<H> fmt::Debug for ScriptValue<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One entry of a [`Sizes`](crate::Sizes) field, as a builder takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScriptSize {
    /// A number.
    Constant(i64),
    /// A number that is multiplied by the length of the machine's vectors, written `[4]`.
    Scalable(i64),
    /// A param or handle.
    Dynamic(Value),
}

impl From<i64> for ScriptSize {
    fn from(size: i64) -> Self {
        ScriptSize::Constant(size)
    }
}

macro_rules! dynamic_sizes {
    ($($kind:ty),*) => {$(
        impl From<ScriptValue<$kind>> for ScriptSize {
            fn from(size: ScriptValue<$kind>) -> Self {
                ScriptSize::Dynamic(size.0)
            }
        }
    )*};
}

dynamic_sizes!(OpHandle, ValueHandle, Param);

impl SizeFields {
    /// Gives these operands and attributes to `builder`.
    ///
    /// # Panics
    /// If a size is scalable, and the op takes none.
    pub fn set(
        self,
        builder: &mut OpBuilder,
        sizes: impl IntoIterator<Item = impl Into<ScriptSize>>,
    ) {
        let (mut values, mut constants, mut scalable) = (Vec::new(), Vec::new(), Vec::new());
        for size in sizes.into_iter().map(Into::into) {
            scalable.push(matches!(size, ScriptSize::Scalable(_)));
            constants.push(match size {
                ScriptSize::Constant(size) | ScriptSize::Scalable(size) => size,
                ScriptSize::Dynamic(value) => {
                    values.push(value);
                    DYNAMIC
                }
            });
        }
        builder.operands(self.operands, &values);
        builder.attribute(self.constants, Some(Attr::i64_array(&constants)));
        match self.scalable {
            Some(index) => builder.attribute(index, Some(Attr::bool_array(&scalable))),
            None => assert!(!scalable.contains(&true), "this op takes no scalable sizes"),
        }
    }
}
