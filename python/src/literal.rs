//! The attribute that a Python value stands for.
//!
//! That depends on the field: `[1, 2]` is `array<i64: 1, 2>` for one, and `[1 : i32, 2 : i32]` for another.
//! So each way of reading the value is tried, until the field accepts one.

use transform_runtime::ir::FileId;
use transform_runtime::ir::def::AttrDef;
use transform_runtime::prelude::*;

/// A Python value, as far as attributes care.
#[derive(Clone)]
pub(crate) enum Literal {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Attr(Attr),
    List(Vec<Literal>),
    Dict(Vec<(String, Literal)>),
}

#[derive(Clone, Copy)]
enum Reading {
    /// As MLIR reads a literal that has no type.
    Plain,
    /// Numbers have this type.
    Typed(fn() -> Type),
    /// Text is the name of a symbol.
    Symbol,
    /// Text is in the attribute's own syntax.
    Parsed,
    /// A list is an `array<..>`.
    DenseI64,
    DenseI32,
    DenseBool,
    /// A list of numbers of this type is the `array<..>` that the function makes of it.
    DenseArray(fn() -> Type, fn(Attr) -> Option<Attr>),
}

fn dense_array<T: AttrValue>(list: Attr) -> Option<Attr>
where
    DenseArray<T>: AttrValue,
{
    Some(DenseArray(Vec::<T>::from_attr(list)?).to_attr())
}

const READINGS: [Reading; 16] = [
    Reading::Plain,
    Reading::DenseI64,
    Reading::DenseI32,
    Reading::DenseBool,
    Reading::Typed(Type::i32),
    Reading::Typed(Type::index),
    Reading::Typed(|| Type::integer(16)),
    Reading::Typed(|| Type::integer(8)),
    Reading::Typed(Type::f64),
    Reading::Typed(Type::f32),
    Reading::Parsed,
    Reading::Symbol,
    Reading::DenseArray(|| Type::integer(8), dense_array::<i8>),
    Reading::DenseArray(|| Type::integer(16), dense_array::<i16>),
    Reading::DenseArray(Type::f32, dense_array::<f32>),
    Reading::DenseArray(Type::f64, dense_array::<f64>),
];

/// Reads all of `text` with `read`.
pub(crate) fn parse_all<T>(
    text: &str,
    read: impl FnOnce(&mut Parser) -> ParseResult<T>,
) -> ParseResult<T> {
    let mut parser = Parser::new(text, FileId::new("<string>"));
    let parsed = read(&mut parser)?;
    if parser.at_end() { Ok(parsed) } else { Err(parser.error("expected the end of the text")) }
}

impl Literal {
    /// The value for `field`, if the literal can be one.
    pub fn for_field(&self, field: &AttrDef) -> Option<Attr> {
        let keyword = || match self {
            Literal::Text(text) => parse_all(text, |parser| field.parse(parser)).ok(),
            _ => None,
        };
        let readings = READINGS.into_iter().filter_map(|reading| self.read(reading));
        let mut candidates = readings.chain(std::iter::once_with(keyword).flatten());
        candidates.find(|&attr| field.is_of_kind(attr))
    }

    fn read(&self, reading: Reading) -> Option<Attr> {
        match (self, reading) {
            (Literal::Attr(attr), _) => Some(*attr),
            (Literal::List(items), Reading::DenseI64) => {
                Some(Attr::i64_array(&each(items, Literal::as_int)?))
            }
            (Literal::List(items), Reading::DenseI32) => {
                Some(Attr::i32_array(&each(items, |item| item.as_int()?.try_into().ok())?))
            }
            (Literal::List(items), Reading::DenseBool) => {
                Some(Attr::bool_array(&each(items, |item| item.read(Reading::Plain)?.as_bool())?))
            }
            (Literal::List(_), Reading::DenseArray(ty, pack)) => {
                pack(self.read(Reading::Typed(ty))?)
            }
            (Literal::List(items), _) => Some(Attr::array(&each(items, |it| it.read(reading))?)),
            (Literal::Dict(entries), Reading::Plain) => {
                let entries = each(entries, |(key, it)| Some((Name::new(key), it.read(reading)?)))?;
                Some(Dictionary::new(entries).into())
            }
            (&Literal::Bool(value), Reading::Plain) => Some(Attr::bool(value)),
            (&Literal::Int(value), Reading::Plain) => Some(Attr::i64(value)),
            (&Literal::Int(value), Reading::Typed(ty)) if ty().is_float() => {
                Some(Attr::float(ty(), value as f64))
            }
            (&Literal::Int(value), Reading::Typed(ty)) => {
                Some(Attr::integer(ty(), value)).filter(|attr| attr.as_i64() == Some(value))
            }
            (&Literal::Float(value), Reading::Plain) => Some(Attr::float(Type::f64(), value)),
            (&Literal::Float(value), Reading::Typed(ty)) if ty().is_float() => {
                Some(Attr::float(ty(), value))
            }
            (Literal::Text(text), Reading::Plain) => Some(Attr::string(text)),
            (Literal::Text(text), Reading::Symbol) => Some(Attr::symbol(text)),
            (Literal::Text(text), Reading::Parsed) => {
                parse_all(text, |parser| parser.parse_attribute()).ok()
            }
            _ => None,
        }
    }

    fn as_int(&self) -> Option<i64> {
        if let Literal::Int(value) = *self { Some(value) } else { None }
    }
}

fn each<T, U>(items: &[T], read: impl Fn(&T) -> Option<U>) -> Option<Vec<U>> {
    items.iter().map(read).collect()
}

/// The Python type of the values that `field` takes, found by offering it one of each.
pub(crate) fn annotation(field: &AttrDef) -> String {
    if field.is_flag() {
        return "bool".into();
    }
    let takes = |literal: &Literal| literal.for_field(field).is_some();
    let text = |text: &str| Literal::Text(text.into());
    let anything = Literal::List(vec![Literal::Attr(Attr::unit()), Literal::Int(1)]);
    if field.is_of_kind(Attr::unit()) {
        return "_AttributeLike".into();
    } else if takes(&anything) {
        return "Sequence[_AttributeLike]".into();
    }
    let description = field.describe();
    if let Some(cases) = description.strip_prefix("one of ")
        && cases.split(", ").all(|case| takes(&text(case)))
    {
        let cases: Vec<String> = cases.split(", ").map(|case| format!("{case:?}")).collect();
        return format!("Literal[{}]", cases.join(", "));
    }
    let scalars = [
        (Literal::Float(0.5), "float"),
        (Literal::Int(2), "int"),
        (Literal::Bool(true), "bool"),
        (text("a name"), "str"),
        (text("f32"), "str | Type"),
        (Literal::Dict(Vec::new()), "Mapping[str, _AttributeLike]"),
    ];
    let mut samples = scalars.map(|(sample, name)| (sample, name.to_owned()));
    for _depth in 0..3 {
        if let Some((_, name)) = samples.iter().find(|(sample, _)| takes(sample)) {
            return name.clone();
        }
        samples = samples
            .map(|(sample, name)| (Literal::List(vec![sample]), format!("Sequence[{name}]")));
    }
    "_AttributeLike".into()
}
