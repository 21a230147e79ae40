//! The values of `array<..>` attributes whose elements are kept as bytes.

use std::ops::Deref;

use super::{AttrValue, IntoAttr};
use crate::{Attr, AttrKind, ParseResult, Parser, Printer, Type};

/// An `array<..>` of `i8`, `i16`, `f32` or `f64`, written `[1, 2]` in a format.
///
/// ```
/// use transform_ir::{AttrValue, DenseArray};
///
/// assert_eq!(DenseArray(vec![1i8, -2]).to_attr().to_string(), "array<i8: 1, -2>");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DenseArray<T>(pub Vec<T>);

impl<T> Deref for DenseArray<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

/// Reads `[a, b]` as `to_attr` would hold it, or the attribute in full.
fn parse<T: AttrValue>(p: &mut Parser, element: Type) -> ParseResult<Attr>
where
    DenseArray<T>: AttrValue,
{
    if !p.at("[") {
        return p.parse_attribute();
    }
    let items = p.parse_list("[", "]", |p| {
        let start = p.position();
        let item = T::from_attr(T::parse(p)?);
        item.ok_or_else(|| p.error_at(start, format_args!("expected a number of type {element}")))
    })?;
    Ok(DenseArray(items).to_attr())
}

macro_rules! dense_arrays {
    ($($element:ident: $ty:expr,)*) => {$(
        impl AttrValue for DenseArray<$element> {
            const FIRST_BYTE: u8 = b'[';
            const HOLDS_FLOATS: bool = $element::HOLDS_FLOATS;

            fn describe() -> String {
                concat!(stringify!($element), " dense array attribute").to_owned()
            }

            fn from_attr(attr: Attr) -> Option<Self> {
                let AttrKind::DenseArray { element, data } = *attr.kind() else { return None };
                let items = data.as_chunks().0.iter().map(|&bytes| $element::from_le_bytes(bytes));
                (element == $ty).then(|| DenseArray(items.collect()))
            }

            fn to_attr(&self) -> Attr {
                let data: Vec<u8> = self.iter().flat_map(|item| item.to_le_bytes()).collect();
                Attr::new(AttrKind::DenseArray { element: $ty, data: &data })
            }

            fn is_next(p: &mut Parser) -> bool {
                p.at("[") || p.at_keyword("array")
            }

            fn parse(p: &mut Parser) -> ParseResult<Attr> {
                parse::<$element>(p, $ty)
            }

            fn print(p: &mut Printer, attr: Attr) {
                p.write("[");
                p.print_list(attr.dense_elements().unwrap_or_default(), $element::print);
                p.write("]");
            }
        }

        #[diagnostic::do_not_recommend]
        impl<const N: usize> IntoAttr<DenseArray<$element>> for [$element; N] {
            fn into_attr(self) -> Option<Attr> {
                Some(DenseArray(self.to_vec()).to_attr())
            }
        }
    )*};
}

dense_arrays! {
    i8: Type::integer(8),
    i16: Type::integer(16),
    f32: Type::f32(),
    f64: Type::f64(),
}
