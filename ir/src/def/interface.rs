//! Interfaces that any crate can declare, and attach to the ops of any other.

use std::any::Any;

use super::{OpDef, OpName};
use crate::{Ir, Op};

/// A `dyn Trait` that ops can be asked for. Only `#[op_interface]` may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an op interface",
    note = "put `#[op_interface]` on the trait"
)]
pub trait Interface: 'static {
    /// The trait's name.
    const NAME: &'static str;
}

/// Views an op as the interface `I`.
pub struct Maker<I: ?Sized>(pub(super) fn(&Ir, Op) -> Box<I>);

impl<I: ?Sized + Interface> Maker<I> {
    /// Wraps `make`.
    pub const fn new(make: fn(&Ir, Op) -> Box<I>) -> Self {
        Maker(make)
    }
}

/// An entry in the link-time list: an op, and the [`Maker`] of one of its interfaces.
pub struct Attachment(pub fn() -> OpName, pub &'static (dyn Any + Sync));

inventory::collect!(Attachment);

pub(super) fn attached_to(def: &'static OpDef) -> Vec<&'static (dyn Any + Sync)> {
    inventory::iter::<Attachment>()
        .filter(|entry| entry.0() == OpName(def))
        .map(|entry| entry.1)
        .collect()
}
