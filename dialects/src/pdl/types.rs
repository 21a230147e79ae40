//! The types of the values in a pattern.

use transform_ir::prelude::*;

/// Stands for one attribute.
#[type_def(name = "pdl.attribute", description = "PDL handle to an attribute")]
pub struct OneAttribute;

/// Stands for one op.
#[type_def(name = "pdl.operation", description = "PDL handle to an operation")]
pub struct OneOperation;

/// Stands for one type.
#[type_def(name = "pdl.type", description = "PDL handle to a type")]
pub struct OneType;

/// Stands for one value.
#[type_def(name = "pdl.value", description = "PDL handle to a value")]
pub struct OneValue;

/// Stands for any number of entities of one kind.
#[type_def(name = "pdl.range", format = "`<` $element `>`")]
pub struct RangeType {
    /// The kind of the entities.
    element: Kind,
}

/// What a value of a pattern stands for. Each kind is one type of the dialect.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `!pdl.attribute`.
    Attribute,
    /// `!pdl.operation`.
    Operation,
    /// `!pdl.type`.
    Type,
    /// `!pdl.value`.
    Value,
}

impl Kind {
    /// The type that stands for one entity of this kind.
    pub fn single(self) -> Type {
        match self {
            Kind::Attribute => *OneAttribute::new(),
            Kind::Operation => *OneOperation::new(),
            Kind::Type => *OneType::new(),
            Kind::Value => *OneValue::new(),
        }
    }

    /// The type that stands for any number of them.
    pub fn range(self) -> Type {
        *RangeType::new(self)
    }

    /// The kind of `ty`, or of its elements if it is a range.
    pub fn of(ty: Type) -> Option<Kind> {
        let kinds = [Kind::Attribute, Kind::Operation, Kind::Type, Kind::Value];
        ty.cast()
            .map(RangeType::element)
            .or_else(|| kinds.into_iter().find(|kind| kind.single() == ty))
    }
}

pub(super) fn is_range(ty: Type) -> bool {
    ty.is::<RangeType>()
}

type_constraint!(pub AnyEntity, "pdl type", |ty| Kind::of(ty).is_some());
type_constraint!(pub TypeRange, "range of PDL handles to types", = Kind::Type.range());
type_constraint!(pub ValueRange, "range of PDL handles to values", = Kind::Value.range());
type_constraint!(pub SomeTypes, "PDL handle to a type or a range of them", |ty| Kind::of(ty) == Some(Kind::Type));
type_constraint!(pub SomeValues, "PDL handle to a value or a range of them", |ty| Kind::of(ty) == Some(Kind::Value));
type_constraint!(pub TypeOrValueRange, "range of PDL handles to types or values", |ty| {
    is_range(ty) && matches!(Kind::of(ty), Some(Kind::Type | Kind::Value))
});
