//! The Rust types that stand for builtin attributes.

use std::fmt;
use std::ops::Deref;

use super::params::{ParamSyntax, integer_type};
use super::{AttrCodec, AttrField, AttrValue, IntoAttr};
use crate::{AffineMap, Attr, Dictionary, IntegerSet, Name, ParseResult, Parser, Printer, Type};

/// `array<i64: ..>`, written `[1, 2]` in a format.
pub type DenseI64 = &'static [i64];
/// `array<i32: ..>`, written `[1, 2]` in a format.
pub type DenseI32 = &'static [i32];
/// `array<i1: ..>`, written `[true, false]` in a format.
pub type DenseBool = &'static [bool];

macro_rules! wrappers {
    ($($(#[$meta:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub $inner);

        impl Deref for $name {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl From<$inner> for $name {
            fn from(inner: $inner) -> Self {
                $name(inner)
            }
        }

        impl From<$name> for $inner {
            fn from(wrapper: $name) -> Self {
                wrapper.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.0, f)
            }
        }

        conversions!($inner => $name: |inner| $name(inner).to_attr(););
    )*};
}

/// Lets the first type be given for a field of the second, optional or not.
macro_rules! conversions {
    ($($({$($generics:tt)*})? $given:ty => $field:ty: |$value:ident| $attr:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> IntoAttr<$field> for $given {
            fn into_attr(self) -> Option<Attr> {
                let $value = self;
                Some($attr)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($($generics)*)?> IntoAttr<Option<$field>> for $given {
            fn into_attr(self) -> Option<Attr> {
                IntoAttr::<$field>::into_attr(self)
            }
        }
    )*};
}

wrappers! {
    /// `true` or `false`. A plain `bool` field is a unit attribute instead.
    #[derive(Default)]
    Bool(bool);
    /// An integer of type `index`.
    #[derive(Default)]
    Index64(i64);
    /// `@name`. It holds the name without the `@`.
    Symbol(Name);
    /// The name of a symbol that the op defines: a string, which a format writes as `@name`.
    SymbolName(Name);
    /// `@name` or `@outer::@inner`.
    SymbolPath(Attr);
    /// Any attribute that has a type.
    TypedAttr(Attr);
}

/// The unit attribute. A field that may lack it is better written `bool`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unit;

conversions! {
    &str => String: |text| Attr::string(text);
    &str => Name: |text| Attr::string(text);
    &str => Symbol: |text| Attr::symbol(text);
    &str => SymbolName: |text| Attr::string(text);
    &str => SymbolPath: |text| Attr::symbol(text);
    Name => SymbolPath: |name| Attr::symbol(&name);
    {const N: usize} [&str; N] => Vec<String>: |texts| Attr::array(&texts.map(Attr::string));
    {const N: usize} [&str; N] => Vec<Name>: |texts| Attr::array(&texts.map(Attr::string));
    {T: AttrValue} &[T] => Vec<T>: |items| array(items);
    {T: AttrValue} &Vec<T> => Vec<T>: |items| array(items);
    {T: AttrValue, const N: usize} &[T; N] => Vec<T>: |items| array(items);
    &[bool] => Vec<Bool>: |flags| Attr::array(&flags.iter().map(|&flag| Attr::bool(flag)).collect::<Vec<_>>());
    {T: AttrValue, const N: usize} [T; N] => Vec<T>: |items| array(&items);
}

fn array<T: AttrValue>(items: &[T]) -> Attr {
    Attr::array(&items.iter().map(T::to_attr).collect::<Vec<_>>())
}

macro_rules! values {
    ($($ty:ty: $description:literal, |$attr:ident| $read:expr, |$value:ident| $write:expr, { $($more:tt)* })*) => {$(
        impl AttrValue for $ty {
            fn describe() -> String {
                $description.to_owned()
            }

            fn from_attr($attr: Attr) -> Option<Self> {
                $read
            }

            fn to_attr(&self) -> Attr {
                let $value = self;
                $write
            }

            $($more)*
        }
    )*};
}

/// The syntax of an attribute whose type the format knows, and which starts with `$first`.
macro_rules! untyped_syntax {
    ($ty:expr, $first:literal) => {
        const FIRST_BYTE: u8 = $first;

        fn is_next(p: &mut Parser) -> bool {
            p.peek_byte() == $first
                || ($first == b'0' && matches!(p.peek_byte(), b'1'..=b'9' | b'-'))
        }

        fn parse(p: &mut Parser) -> ParseResult<Attr> {
            p.parse_attribute_of_type($ty)
        }

        fn print(p: &mut Printer, attr: Attr) {
            p.print_attribute_without_type(attr);
        }
    };
}

/// For attributes that start with one of these keywords, or are behind an alias.
macro_rules! starts_with_keyword {
    ($keyword:pat) => {
        fn is_next(p: &mut Parser) -> bool {
            matches!(p.peek_keyword(), Some($keyword)) || p.peek_byte() == b'#'
        }
    };
}

macro_rules! integers {
    ($($ty:ty: $width:literal, $description:literal;)*) => {$(
        values! {
            $ty: $description,
            |attr| integer_of(attr, Type::integer($width))?.try_into().ok(),
            |value| Attr::integer(Type::integer($width), *value as i64),
            {
                untyped_syntax!(Type::integer($width), b'0');
                const AS_PARAM: Option<ParamSyntax> =
                    Some(ParamSyntax::integer::<$width, { <$ty>::MIN != 0 }>());

                fn to_param(attr: Attr) -> Attr {
                    let ty = integer_type($width, <$ty>::MIN != 0);
                    attr.as_i64().map_or(attr, |bits| Attr::integer(ty, bits))
                }

                fn from_param(stored: Attr) -> Option<Self> {
                    if stored.ty()? != integer_type($width, <$ty>::MIN != 0) {
                        return None;
                    }
                    match stored.as_i64() {
                        Some(value) => value.try_into().ok(),
                        None => stored.as_big_integer()?.try_into().ok(),
                    }
                }
            }
        }
    )*};
}

fn integer_of(attr: Attr, ty: Type) -> Option<i64> {
    attr.as_i64().filter(|_| attr.ty() == Some(ty))
}

fn float_of(attr: Attr, ty: Type) -> Option<f64> {
    attr.as_f64().filter(|_| attr.ty() == Some(ty))
}

integers! {
    i8: 8, "8-bit signless integer attribute";
    i16: 16, "16-bit signless integer attribute";
    i32: 32, "32-bit signless integer attribute";
    i64: 64, "64-bit signless integer attribute";
    u8: 8, "8-bit signless integer attribute whose value is non-negative";
    u16: 16, "16-bit signless integer attribute whose value is non-negative";
    u32: 32, "32-bit signless integer attribute whose value is non-negative";
    u64: 64, "64-bit signless integer attribute whose value is non-negative";
    usize: 64, "64-bit signless integer attribute whose value is non-negative";
}

values! {
    Index64: "index attribute",
    |attr| integer_of(attr, Type::index()).map(Index64), |value| Attr::index(value.0),
    { untyped_syntax!(Type::index(), b'0'); }

    f32: "32-bit float attribute",
    |attr| float_of(attr, Type::f32()).map(|value| value as f32), |value| Attr::float(Type::f32(), f64::from(*value)),
    { const HOLDS_FLOATS: bool = true; untyped_syntax!(Type::f32(), b'0'); }

    f64: "64-bit float attribute",
    |attr| float_of(attr, Type::f64()), |value| Attr::float(Type::f64(), *value),
    { const HOLDS_FLOATS: bool = true; untyped_syntax!(Type::f64(), b'0'); }

    Bool: "bool attribute",
    |attr| attr.as_bool().map(Bool), |value| Attr::bool(value.0),
    { starts_with_keyword!("true" | "false"); }

    Unit: "unit attribute",
    |attr| (attr == Attr::unit()).then_some(Unit), |_value| Attr::unit(),
    { starts_with_keyword!("unit"); }

    String: "string attribute",
    |attr| attr.as_str().map(str::to_owned), |value| Attr::string(value),
    {
        untyped_syntax!(Type::none(), b'"');

        fn accepts(attr: Attr) -> bool {
            attr.as_str().is_some()
        }
    }

    Name: "string attribute",
    |attr| attr.as_str().map(Name::new), |value| Attr::string(value),
    {
        untyped_syntax!(Type::none(), b'"');

        fn accepts(attr: Attr) -> bool {
            attr.as_str().is_some()
        }
    }

    Symbol: "flat symbol reference attribute",
    |attr| attr.as_symbol().map(Symbol), |value| Attr::symbol(&value.0),
    { untyped_syntax!(Type::none(), b'@'); }

    SymbolPath: "symbol reference attribute",
    |attr| attr.as_symbol_path().map(|_| SymbolPath(attr)), |value| value.0,
    { untyped_syntax!(Type::none(), b'@'); }

    Type: "any type attribute",
    |attr| attr.as_type(), |value| Attr::of_type(*value),
    {
        const HOLDS_TYPES: bool = true;

        fn is_next(p: &mut Parser) -> bool {
            p.at_type()
        }
    }

    AffineMap: "AffineMap attribute",
    |attr| attr.as_affine_map(), |value| Attr::affine_map(*value),
    { starts_with_keyword!("affine_map"); }

    IntegerSet: "IntegerSet attribute",
    |attr| attr.as_integer_set(), |value| Attr::integer_set(*value),
    { starts_with_keyword!("affine_set"); }

    Dictionary: "dictionary of named attribute values",
    |attr| attr.as_dictionary(), |value| (*value).into(),
    { untyped_syntax!(Type::none(), b'{'); }

    Attr: "any attribute",
    |attr| Some(attr), |value| *value,
    {
        const TAKES_TYPE: bool = true;
        const FIRST_BYTE: u8 = b'*';
    }

    TypedAttr: "TypedAttr instance",
    |attr| attr.ty().map(|_| TypedAttr(attr)), |value| value.0,
    {
        const TAKES_TYPE: bool = true;
        const FIRST_BYTE: u8 = b'*';
    }
}

values! {
    SymbolName: "string attribute",
    |attr| attr.as_str().map(|text| SymbolName(Name::new(text))), |value| Attr::string(&value.0),
    {
        const FIRST_BYTE: u8 = b'@';

        fn is_next(p: &mut Parser) -> bool {
            p.at("@")
        }

        fn parse(p: &mut Parser) -> ParseResult<Attr> {
            Ok(Attr::string(&p.parse_symbol_name()?))
        }

        fn print(p: &mut Printer, attr: Attr) {
            p.print_symbol_name(attr.as_str().unwrap_or_default());
        }
    }
}

impl<T: AttrValue> AttrValue for Vec<T> {
    const FIRST_BYTE: u8 = b'[';
    const HOLDS_FLOATS: bool = T::HOLDS_FLOATS;
    const HOLDS_TYPES: bool = T::HOLDS_TYPES;
    const AS_PARAM: Option<ParamSyntax> = Some(ParamSyntax::list_of::<T>());

    fn describe() -> String {
        describe_array(&T::describe())
    }

    fn from_attr(attr: Attr) -> Option<Self> {
        attr.as_array()?.iter().map(|&element| T::from_attr(element)).collect()
    }

    fn to_attr(&self) -> Attr {
        array(self)
    }

    fn to_param(attr: Attr) -> Attr {
        let items = attr.as_array().unwrap_or_default().iter().map(|&item| T::to_param(item));
        Attr::array(&items.collect::<Vec<_>>())
    }

    fn from_param(stored: Attr) -> Option<Self> {
        stored.as_array()?.iter().map(|&item| T::from_param(item)).collect()
    }

    fn accepts(attr: Attr) -> bool {
        attr.as_array().is_some_and(|elements| elements.iter().all(|&element| T::accepts(element)))
    }

    fn is_next(p: &mut Parser) -> bool {
        matches!(p.peek_byte(), b'[' | b'#')
    }
}

pub(super) fn describe_array(item: &str) -> String {
    match item.trim_end_matches(" attribute") {
        "any" => "array attribute".to_owned(),
        item => format!("{} array attribute", item.replace("signless ", "")),
    }
}

/// Reads `[a, b]`.
fn parse_bracketed<T>(
    p: &mut Parser,
    element: fn(&mut Parser) -> ParseResult<T>,
) -> ParseResult<Vec<T>> {
    p.expect("[")?;
    let mut elements = Vec::new();
    while !p.eat("]") {
        if !elements.is_empty() {
            p.expect(",")?;
        }
        elements.push(element(p)?);
    }
    Ok(elements)
}

fn print_bracketed(p: &mut Printer, elements: &[impl fmt::Display]) {
    p.write("[");
    for (index, element) in elements.iter().enumerate() {
        write!(p, "{}{element}", if index == 0 { "" } else { ", " });
    }
    p.write("]");
}

fn parse_i32(p: &mut Parser) -> ParseResult<i32> {
    let start = p.position();
    p.parse_i64()?.try_into().map_err(|_| p.error_at(start, "integer value too large"))
}

fn parse_bool(p: &mut Parser) -> ParseResult<bool> {
    let value = p.eat_keyword("true");
    if value || p.eat_keyword("false") {
        Ok(value)
    } else {
        Err(p.error("expected 'true' or 'false'"))
    }
}

macro_rules! dense_arrays {
    ($($element:ty: $description:literal, $read:ident, $write:ident, $parse:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl AttrField for &'static [$element] {
            const CODEC: AttrCodec = AttrCodec {
                holds_floats: false,
                holds_types: false,
                is_list: false,
                is_unit: false,
                takes_type: false,
                first_byte: b'[',
                describe: || $description.to_owned(),
                accepts: |attr| attr.$read().is_some(),
                is_next: |p| p.at("[") || p.at_keyword("array"),
                parse: |p| match p.at("[") {
                    true => Ok(Attr::$write(&parse_bracketed(p, $parse)?)),
                    false => p.parse_attribute(),
                },
                print: |p, attr| print_bracketed(p, attr.$read().unwrap_or_default()),
            };
            const OPTIONAL: bool = false;

            fn read(attr: Option<Attr>) -> Option<Self> {
                attr?.$read()
            }
        }

        #[diagnostic::do_not_recommend]
        impl AttrField for Option<&'static [$element]> {
            const CODEC: AttrCodec = <&'static [$element]>::CODEC;
            const OPTIONAL: bool = true;

            fn read(attr: Option<Attr>) -> Option<Self> {
                attr.map_or(Some(None), |attr| attr.$read().map(Some))
            }
        }

        #[diagnostic::do_not_recommend]
        impl IntoAttr<Option<&'static [$element]>> for Option<&[$element]> {
            fn into_attr(self) -> Option<Attr> {
                self.map(Attr::$write)
            }
        }

        conversions! {
            &[$element] => &'static [$element]: |items| Attr::$write(items);
            Vec<$element> => &'static [$element]: |items| Attr::$write(&items);
            &Vec<$element> => &'static [$element]: |items| Attr::$write(items);
            {const N: usize} [$element; N] => &'static [$element]: |items| Attr::$write(&items);
            {const N: usize} &[$element; N] => &'static [$element]: |items| Attr::$write(items);
        }
    )*};
}

dense_arrays! {
    i64: "i64 dense array attribute", as_i64_array, i64_array, |p| p.parse_i64();
    i32: "i32 dense array attribute", as_i32_array, i32_array, parse_i32;
    bool: "i1 dense array attribute", as_bool_array, bool_array, parse_bool;
}
