//! Interfaces that any crate can declare, and attach to the ops of any other.

use std::any::{Any, TypeId};

use super::{OpClass, OpDef, OpName};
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

/// Says that `#[attach]` stands on the `impl` of `I`. Every interface requires it of its implementers,
/// so that a forgotten `#[attach]` does not compile.
pub trait Attached<I: ?Sized> {}

/// The registry's entry for an interface.
#[derive(Debug)]
pub struct InterfaceDef {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub docs: &'static str,
    #[doc(hidden)]
    pub module_path: &'static str,
    #[doc(hidden)]
    pub is_implemented_by: fn(OpName) -> bool,
}

inventory::collect!(InterfaceDef);

impl InterfaceDef {
    /// All interfaces that are linked in, sorted by name.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>().collect();
        all.sort_unstable_by_key(|def| (def.name, def.module_path));
        all.into_iter()
    }

    /// The trait's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// The module that declares it.
    pub fn module_path(&self) -> &'static str {
        self.module_path
    }

    /// Whether it is attached to ops of this name.
    pub fn is_implemented_by(&self, op: OpName) -> bool {
        (self.is_implemented_by)(op)
    }
}

/// Views an op as the interface `I`.
pub struct Maker<I: ?Sized>(pub(super) fn(&Ir, Op) -> Box<I>);

/// Wraps `make`.
pub const fn maker<I: ?Sized + Interface>(make: fn(&Ir, Op) -> Box<I>) -> Maker<I> {
    Maker(make)
}

/// An entry in the link-time list: which ops, and the [`Maker`] of one of their interfaces.
pub struct Attachment(pub fn(OpName) -> bool, pub &'static (dyn Any + Sync));

inventory::collect!(Attachment);

/// An entry in the link-time list: the type of the [`Maker`] of one interface, and the maker of
/// another that all its ops get.
pub struct Derivation(pub fn() -> TypeId, pub &'static (dyn Any + Sync));

inventory::collect!(Derivation);

/// `op` as the class that an `#[attach(through = ..)]` is written on.
pub fn classify_derived<T: OpClass>(ir: &Ir, op: Op) -> T {
    T::classify(ir, op).expect("the class holds every op of the interface that `through` names")
}

/// The makers of an op. Its own come first, so that they win over those that it derives.
pub(super) fn attached_to(def: &'static OpDef) -> Vec<&'static (dyn Any + Sync)> {
    let own = inventory::iter::<Attachment>().filter(|entry| entry.0(OpName(def)));
    let mut makers: Vec<_> = own.map(|entry| entry.1).collect();
    let own_types: Vec<TypeId> =
        makers.iter().map(|&maker| (maker as &dyn Any).type_id()).collect();
    let derived = inventory::iter::<Derivation>().filter(|entry| own_types.contains(&entry.0()));
    makers.extend(derived.map(|entry| entry.1));
    makers
}
