//! What the registry knows of a transform op beyond what it knows of any op.

use std::any::{Any, TypeId};

use transform_ir::{FromOp, Ir, Name, Op, OpName};

use super::run::{Instantiate, Runnable};
use crate::{DeriveEffects, Effects, SizeFields};

/// The part that an op plays in a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpRole {
    /// It runs.
    Step,
    /// It ends a block, and hands its operands to the op around it.
    Terminator,
    /// It stands for something, such as a set of patterns, that the op around it uses.
    Descriptor,
}

/// What an op declares about the payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PayloadEffect {
    /// It leaves the payload as it is.
    Reads,
    /// It may change it.
    Modifies,
    /// That depends on its regions or on what it calls.
    Derived,
}

/// The registry's entry for a transform op. [`OpName::def`] has its fields, format and docs.
pub struct TransformOpDef {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub role: OpRole,
    #[doc(hidden)]
    pub payload: PayloadEffect,
    #[doc(hidden)]
    pub consumed_fields: &'static [&'static str],
    #[doc(hidden)]
    pub upstream_only: bool,
    #[doc(hidden)]
    pub reports_tracking: bool,
    #[doc(hidden)]
    pub repeated_handles: bool,
    #[doc(hidden)]
    pub top_level: bool,
    #[doc(hidden)]
    pub consumed_groups: &'static [usize],
    #[doc(hidden)]
    pub size_lists: &'static [SizeFields],
    #[doc(hidden)]
    pub derive_effects: Option<fn(&Ir, Op, &mut Effects)>,
    #[doc(hidden)]
    pub instantiate: Option<Instantiate>,
    #[doc(hidden)]
    pub descriptor: Option<Descriptor>,
    #[doc(hidden)]
    pub payload_op_names: Option<fn(&Ir, Op) -> Vec<Name>>,
}

/// The hook of an op that says `payload = derived`.
pub const fn derived_effects<T: FromOp + DeriveEffects>() -> Option<fn(&Ir, Op, &mut Effects)> {
    Some(|ir, op, effects| T::from_op(ir, op).derive_effects(ir, effects))
}

type MakeDescriptor = fn(&Ir, Op) -> Box<dyn Any>;

/// The trait that a descriptor op implements.
pub struct Descriptor {
    /// The trait's name.
    pub name: &'static str,
    /// The type `dyn Trait`.
    pub type_id: fn() -> TypeId,
    /// Makes a `Box<dyn Trait>`. `None` if the op runs upstream only.
    pub make: Option<MakeDescriptor>,
}

impl TransformOpDef {
    /// The entry for ops of this name, if they are transform ops.
    pub fn of(name: OpName) -> Option<&'static Self> {
        name.extension()
    }

    /// The entries of all transform ops that are linked in, sorted by name.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        OpName::registered().filter_map(Self::of)
    }

    /// The op's name.
    pub fn name(&self) -> OpName {
        OpName::get(self.name)
    }

    /// The part that it plays.
    pub fn role(&self) -> OpRole {
        self.role
    }

    /// What it declares about the payload.
    pub fn payload(&self) -> PayloadEffect {
        self.payload
    }

    /// The names of the operand fields that it always consumes.
    pub fn consumed_fields(&self) -> &'static [&'static str] {
        self.consumed_fields
    }

    /// Its `#[mixed]` fields, each of which [`OpName::def`] lists as several operands and attributes.
    pub fn size_lists(&self) -> &'static [SizeFields] {
        self.size_lists
    }

    /// Whether it is only declared here, and runs in the [`Fallback`](crate::Fallback).
    pub fn is_upstream_only(&self) -> bool {
        self.upstream_only
    }

    /// Whether it can be the entry point of a script without having a name.
    pub fn may_be_top_level(&self) -> bool {
        self.top_level
    }

    /// The name of the trait that it implements, if it is a descriptor.
    pub fn described(&self) -> Option<&'static str> {
        self.descriptor.as_ref().map(|descriptor| descriptor.name)
    }

    pub(crate) fn instantiate(&self, ir: &Ir, op: Op) -> Option<Box<dyn Runnable>> {
        self.instantiate.map(|instantiate| instantiate(ir, op))
    }
}

fn descriptor_of<D: ?Sized + 'static>(ir: &Ir, op: Op) -> Option<&'static Descriptor> {
    let descriptor = TransformOpDef::of(op.name(ir))?.descriptor.as_ref()?;
    ((descriptor.type_id)() == TypeId::of::<D>()).then_some(descriptor)
}

/// Whether `op` is a transform op that only the fallback knows. Verifiers let it stand wherever a step or
/// a descriptor may, since the fallback checks that.
pub fn is_undeclared(ir: &Ir, op: Op) -> bool {
    let name = op.name(ir);
    !name.is_registered() && name.dialect() == "transform" && ir.admits(name)
}

/// Whether `op` is declared with `describes = Trait`, where `D` is `dyn Trait`, or [`is_undeclared`].
pub fn describes<D: ?Sized + 'static>(ir: &Ir, op: Op) -> bool {
    descriptor_of::<D>(ir, op).is_some() || is_undeclared(ir, op)
}

/// Reads a descriptor op as the trait that it describes. `None` if it describes another, or runs
/// upstream only.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// trait Cost {
///     fn cycles(&self) -> i64;
/// }
///
/// /// Costs the same everywhere.
/// #[transform_op(name = "doc.cost.fixed", describes = Cost, format = "$cycles attr-dict")]
/// struct Fixed {
///     #[attr]
///     cycles: i64,
/// }
///
/// impl Cost for Fixed {
///     fn cycles(&self) -> i64 {
///         self.cycles
///     }
/// }
///
/// let mut rw = Rewriter::new();
/// let module = parse_source(&mut rw, "transform.doc.cost.fixed 3", "a.mlir", Default::default())?;
/// let op = module.walk(&rw).last().unwrap();
/// assert_eq!(descriptor::<dyn Cost>(&rw, op).unwrap().cycles(), 3);
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn descriptor<D: ?Sized + 'static>(ir: &Ir, op: Op) -> Option<Box<D>> {
    let make = descriptor_of::<D>(ir, op)?.make?;
    make(ir, op).downcast::<Box<D>>().ok().map(|boxed| *boxed)
}
