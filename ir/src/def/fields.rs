//! What the type of an operand, result, region or successor field means.

use std::ops::Range;

use smallvec::SmallVec;

use super::ParamsDef;
use crate::{Block, Ir, Op, Region, Type, Use, Value, Values};

/// A set of types that an operand or result may have. [`type_constraint!`](crate::type_constraint)
/// declares one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe a set of MLIR types",
    note = "use a constraint such as `AnyType` or `Index`, or declare one with `type_constraint!`"
)]
pub trait TypeConstraint {
    /// Completes "operand #0 must be ..".
    const DESCRIPTION: &'static str;

    /// The only type in the set, if there is just one. A format may then leave it out.
    const FIXED: Option<fn() -> Type> = None;

    /// What the reference says in place of the description, whose words diagnostics fix.
    #[doc(hidden)]
    const SUMMARY: Option<fn() -> String> = None;

    /// The table of the one declared type that the set holds, which a format then writes stripped.
    #[doc(hidden)]
    const DECLARED: Option<fn() -> &'static ParamsDef> = None;

    /// Whether `ty` is in the set.
    fn accepts(ty: Type) -> bool;
}

/// A [`TypeConstraint`] as a value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Constraint {
    /// See [`TypeConstraint::DESCRIPTION`].
    pub description: &'static str,
    /// See [`TypeConstraint::FIXED`].
    pub fixed: Option<fn() -> Type>,
    /// See [`TypeConstraint::accepts`].
    pub accepts: fn(Type) -> bool,
    #[doc(hidden)]
    pub summary: Option<fn() -> String>,
    #[doc(hidden)]
    pub declared: Option<fn() -> &'static ParamsDef>,
}

impl Constraint {
    /// What it accepts, in the words of the reference.
    pub fn summarize(&self) -> String {
        self.summary.map_or_else(|| self.description.into(), |summary| summary())
    }

    /// The constraint `C`.
    pub const fn of<C: TypeConstraint>() -> Self {
        Constraint {
            description: C::DESCRIPTION,
            fixed: C::FIXED,
            accepts: C::accepts,
            summary: C::SUMMARY,
            declared: C::DECLARED,
        }
    }
}

/// How many things a field stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    Single,
    /// One or none.
    Optional,
    /// Any number.
    Variadic,
}

impl Arity {
    /// Whether it is [`Single`](Self::Single).
    #[inline]
    pub const fn is_single(self) -> bool {
        matches!(self, Arity::Single)
    }

    /// Whether it is [`Variadic`](Self::Variadic).
    #[inline]
    pub const fn is_variadic(self) -> bool {
        matches!(self, Arity::Variadic)
    }
}

/// An [`Arity`] as a type: it decides what accessors return and constructors take.
pub trait Shape {
    /// The arity.
    const ARITY: Arity;
    /// `T`, `Option<T>` or `&[T]`.
    type Of<'a, T: 'a>;
    /// `Value`, `Option<Value>` or `Values`.
    type Results;
    /// `Use`, `Option<Use>` or `Vec<Use>`.
    type Uses;

    /// The uses by which `op` has the operands at `positions`.
    fn uses(ir: &Ir, op: Op, positions: Range<usize>) -> Self::Uses;
    /// Gives `items` this shape.
    fn from_slice<T: Copy>(items: &[T]) -> Self::Of<'_, T>;
    /// Gives `results` this shape.
    fn from_results(results: Values) -> Self::Results;
    /// The items in `shaped`.
    fn as_slice<'a, 'b: 'a, T>(shaped: &'a Self::Of<'b, T>) -> &'a [T];
}

/// The shape of a field that stands for exactly one thing.
pub enum One {}
/// The shape of an `Option` field.
pub enum Maybe {}
/// The shape of a `Vec` field.
pub enum Many {}

impl Shape for One {
    const ARITY: Arity = Arity::Single;
    type Of<'a, T: 'a> = T;
    type Results = Value;
    type Uses = Use;

    #[inline]
    fn uses(ir: &Ir, op: Op, positions: Range<usize>) -> Use {
        op.operand_use(ir, positions.start)
    }

    #[inline]
    fn from_slice<T: Copy>(items: &[T]) -> T {
        items[0]
    }

    #[inline]
    fn from_results(results: Values) -> Value {
        results.get(0).expect("the op lacks a result that its declaration requires")
    }

    #[inline]
    fn as_slice<'a, 'b: 'a, T: 'b>(shaped: &'a T) -> &'a [T] {
        std::slice::from_ref(shaped)
    }
}

impl Shape for Maybe {
    const ARITY: Arity = Arity::Optional;
    type Of<'a, T: 'a> = Option<T>;
    type Results = Option<Value>;
    type Uses = Option<Use>;

    #[inline]
    fn uses(ir: &Ir, op: Op, mut positions: Range<usize>) -> Option<Use> {
        positions.next().map(|position| op.operand_use(ir, position))
    }

    #[inline]
    fn from_slice<T: Copy>(items: &[T]) -> Option<T> {
        items.first().copied()
    }

    #[inline]
    fn from_results(results: Values) -> Option<Value> {
        results.get(0)
    }

    #[inline]
    fn as_slice<'a, 'b: 'a, T: 'b>(shaped: &'a Option<T>) -> &'a [T] {
        shaped.as_slice()
    }
}

impl Shape for Many {
    const ARITY: Arity = Arity::Variadic;
    type Of<'a, T: 'a> = &'a [T];
    type Results = Values;
    type Uses = Vec<Use>;

    #[inline]
    fn uses(ir: &Ir, op: Op, positions: Range<usize>) -> Vec<Use> {
        positions.map(|position| op.operand_use(ir, position)).collect()
    }

    #[inline]
    fn from_slice<T: Copy>(items: &[T]) -> &[T] {
        items
    }

    #[inline]
    fn from_results(results: Values) -> Values {
        results
    }

    #[inline]
    fn as_slice<'a, 'b: 'a, T>(shaped: &'a &'b [T]) -> &'a [T] {
        shaped
    }
}

/// The type of a field that stands for operands or results.
// The words are those of `TypeConstraint`, so that the compiler shows the two errors as one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe a set of MLIR types",
    note = "use a constraint such as `AnyType` or `Index`, or declare one with `type_constraint!`"
)]
pub trait ValueField {
    /// How many values there are.
    type Shape: Shape;
    /// The types that they may have.
    const CONSTRAINT: Constraint;
    #[doc(hidden)]
    const ENTRY: (Arity, Constraint) = (Self::Shape::ARITY, Self::CONSTRAINT);
}

macro_rules! value_fields {
    ($($field:ty => $shape:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<C: TypeConstraint> ValueField for $field {
            type Shape = $shape;
            const CONSTRAINT: Constraint = Constraint::of::<C>();
        }
    )*};
}

value_fields! {
    C => One,
    Option<C> => Maybe,
    Vec<C> => Many,
    Vec<Vec<C>> => Many,
}

/// The type of a `#[region]` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a region",
    note = "use `Region`, `Vec<Region>`, or `Option<Region>` for one that may be empty"
)]
pub trait RegionField: Sized {
    /// How many regions there are.
    const ARITY: Arity;

    /// The field's value, given the op's regions from this field's position on.
    fn from_regions(ir: &Ir, regions: &[Region]) -> Self;

    #[doc(hidden)]
    fn field(ir: &Ir, op: Op, index: usize) -> Self {
        Self::from_regions(ir, &op.regions(ir).skip(index).collect::<SmallVec<[Region; 4]>>())
    }
}

impl RegionField for Region {
    const ARITY: Arity = Arity::Single;

    fn from_regions(_: &Ir, regions: &[Region]) -> Self {
        regions[0]
    }
}

impl RegionField for Option<Region> {
    const ARITY: Arity = Arity::Optional;

    fn from_regions(ir: &Ir, regions: &[Region]) -> Self {
        regions.first().copied().filter(|region| !region.is_empty(ir))
    }
}

impl RegionField for Vec<Region> {
    const ARITY: Arity = Arity::Variadic;

    fn from_regions(_: &Ir, regions: &[Region]) -> Self {
        regions.to_vec()
    }
}

/// The type of a `#[successor]` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a successor",
    note = "use `Block` or `Vec<Block>`"
)]
pub trait SuccessorField {
    /// How many blocks there are.
    type Shape: Shape;
}

impl SuccessorField for Block {
    type Shape = One;
}

impl SuccessorField for Vec<Block> {
    type Shape = Many;
}
