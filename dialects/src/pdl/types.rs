//! The types of the values in a pattern.

use transform_ir::prelude::*;

/// What a value of a pattern stands for. Each kind is one type of the dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

const RANGE: &str = "pdl.range";

impl Kind {
    const ALL: [Kind; 4] = [Kind::Attribute, Kind::Operation, Kind::Type, Kind::Value];

    const fn type_name(self) -> &'static str {
        match self {
            Kind::Attribute => "pdl.attribute",
            Kind::Operation => "pdl.operation",
            Kind::Type => "pdl.type",
            Kind::Value => "pdl.value",
        }
    }

    fn mnemonic(self) -> &'static str {
        self.type_name().trim_start_matches("pdl.")
    }

    /// The type that stands for one entity of this kind.
    pub fn single(self) -> Type {
        Type::dialect(self.type_name(), &[])
    }

    /// The type that stands for any number of them.
    pub fn range(self) -> Type {
        Type::dialect(RANGE, &[Attr::of_type(self.single())])
    }

    /// The kind of `ty`, or of its elements if it is a range.
    pub fn of(ty: Type) -> Option<Kind> {
        let (name, parameters) = ty.as_dialect()?;
        let name =
            if name == RANGE { parameters.first()?.as_type()?.as_dialect()?.0 } else { name };
        Self::ALL.into_iter().find(|kind| name == kind.type_name())
    }
}

pub(super) fn is_range(ty: Type) -> bool {
    ty.as_dialect().is_some_and(|(name, _)| name == RANGE)
}

register_type! { DialectDef::without_parameters(Kind::Attribute.type_name()) }
register_type! { DialectDef::without_parameters(Kind::Operation.type_name()) }
register_type! { DialectDef::without_parameters(Kind::Type.type_name()) }
register_type! { DialectDef::without_parameters(Kind::Value.type_name()) }
register_type! { DialectDef::new(RANGE, parse_range, print_range) }

fn parse_range(p: &mut Parser) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let kind = Kind::ALL.into_iter().find(|kind| p.eat_keyword(kind.mnemonic()));
    let kind = kind.ok_or_else(|| {
        p.error("expected 'attribute', 'operation', 'type' or 'value' in a pdl.range")
    })?;
    p.expect(">")?;
    Ok(vec![Attr::of_type(kind.single())])
}

fn print_range(p: &mut Printer, parameters: &[Attr]) {
    for kind in parameters.iter().filter_map(|element| Kind::of(element.as_type()?)) {
        write!(p, "<{}>", kind.mnemonic());
    }
}

type_constraint!(pub AnyEntity, "pdl type", |ty| Kind::of(ty).is_some());
type_constraint!(pub OneAttribute, "PDL handle to an attribute", = Kind::Attribute.single());
type_constraint!(pub OneOperation, "PDL handle to an operation", = Kind::Operation.single());
type_constraint!(pub OneType, "PDL handle to a type", = Kind::Type.single());
type_constraint!(pub OneValue, "PDL handle to a value", = Kind::Value.single());
type_constraint!(pub TypeRange, "range of PDL handles to types", = Kind::Type.range());
type_constraint!(pub ValueRange, "range of PDL handles to values", = Kind::Value.range());
type_constraint!(pub SomeTypes, "PDL handle to a type or a range of them", |ty| Kind::of(ty) == Some(Kind::Type));
type_constraint!(pub SomeValues, "PDL handle to a value or a range of them", |ty| Kind::of(ty) == Some(Kind::Value));
type_constraint!(pub TypeOrValueRange, "range of PDL handles to types or values", |ty| {
    is_range(ty) && matches!(Kind::of(ty), Some(Kind::Type | Kind::Value))
});
