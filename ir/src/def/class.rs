//! Types that stand for some class of ops.

use std::ops::Deref;
use std::rc::Rc;

use super::{Interface, OpName, OpView};
use crate::{Ir, Op};

/// The names that the ops of a class can have.
#[derive(Clone, Copy, Debug)]
pub enum OpNames {
    /// Any name.
    All,
    /// This one.
    One(fn() -> OpName),
    /// Those that the function accepts.
    Those(fn(OpName) -> bool),
}

/// An op known to belong to a class: any [`Op`], one kind of op, a family, or one [`Implementing`] an interface.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of payload op",
    note = "use `Op`, an op declared with `#[op]`, or `Implementing<dyn Interface>`"
)]
pub trait OpClass: Sized {
    /// The name of the op or interface.
    const DESCRIPTION: &'static str;

    /// Lets a driver pass over other ops without asking.
    #[doc(hidden)]
    const NAMES: OpNames = OpNames::All;

    /// `op`, if it belongs to the class.
    fn classify(ir: &Ir, op: Op) -> Option<Self>;

    /// The op itself.
    fn unclassified(&self) -> Op;
}

impl OpClass for Op {
    const DESCRIPTION: &'static str = "any op";

    fn classify(_: &Ir, op: Op) -> Option<Self> {
        Some(op)
    }

    fn unclassified(&self) -> Op {
        *self
    }
}

#[diagnostic::do_not_recommend]
impl<T: OpView> OpClass for T {
    const DESCRIPTION: &'static str = T::NAME;
    const NAMES: OpNames = OpNames::One(T::op_name);

    #[inline]
    fn classify(ir: &Ir, op: Op) -> Option<Self> {
        (op.name(ir) == T::op_name()).then(|| T::from_op_unchecked(op))
    }

    fn unclassified(&self) -> Op {
        **self
    }
}

/// An op with its implementation of the interface `I`, to which it dereferences.
pub struct Implementing<I: ?Sized> {
    op: Op,
    interface: Rc<I>,
}

impl<I: ?Sized> Implementing<I> {
    /// The op itself.
    pub fn op(&self) -> Op {
        self.op
    }
}

impl<I: ?Sized> Clone for Implementing<I> {
    fn clone(&self) -> Self {
        Self { op: self.op, interface: self.interface.clone() }
    }
}

impl<I: ?Sized> Deref for Implementing<I> {
    type Target = I;

    fn deref(&self) -> &I {
        &self.interface
    }
}

impl<I: ?Sized + Interface> OpClass for Implementing<I> {
    const DESCRIPTION: &'static str = I::NAME;
    const NAMES: OpNames = OpNames::Those(OpName::implements::<I>);

    fn classify(ir: &Ir, op: Op) -> Option<Self> {
        Some(Self { op, interface: op.interface::<I>(ir)?.into() })
    }

    fn unclassified(&self) -> Op {
        self.op
    }
}
