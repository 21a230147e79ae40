//! What the type of a parameter means.

use std::sync::LazyLock;

use super::View;
use crate::def::{AttrCodec, AttrField, AttrValue, Bool, IntoAttr};
use crate::{Attr, ParseResult, Parser, Printer};

/// Stands for a parameter that is `None`. No text spells it, so it differs from every real value.
pub fn absent() -> Attr {
    static ABSENT: LazyLock<Attr> = LazyLock::new(|| Attr::dialect("builtin.absent", &[]));
    *ABSENT
}

/// How an [`AttrValue`] is written as a parameter, where that differs from an op's format.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct ParamSyntax {
    pub first_byte: u8,
    pub is_list: bool,
    pub is_next: fn(&mut Parser) -> bool,
    pub parse: fn(&mut Parser) -> ParseResult<Attr>,
    pub print: fn(&mut Printer, Attr),
}

impl ParamSyntax {
    /// A declared type, without its dialect and name.
    pub const fn stripped<T: View>(first_byte: u8) -> Self {
        ParamSyntax {
            first_byte,
            is_list: false,
            is_next: |p| T::table().is_next(p),
            parse: |p| T::table().parse_stripped(p),
            print: |p, value| T::table().print_stripped(p, value),
        }
    }

    /// Items with commas between them, and no brackets.
    pub(in crate::def) const fn list_of<T: AttrValue>() -> Self {
        ParamSyntax {
            first_byte: item_codec::<T>().first_byte,
            is_list: true,
            is_next: item_codec::<T>().is_next,
            parse: |p| parse_list(p, &const { item_codec::<T>() }),
            print: |p, list| {
                let items = list.as_array().unwrap_or_default().iter().copied();
                p.print_list(items, const { item_codec::<T>().print });
            },
        }
    }
}

const fn param_codec<T: AttrValue>() -> AttrCodec {
    let Some(ParamSyntax { first_byte, is_list, is_next, parse, print }) = T::AS_PARAM else {
        return AttrCodec::of::<T>();
    };
    AttrCodec { first_byte, is_list, is_next, parse, print, ..AttrCodec::of::<T>() }
}

/// A list within a list keeps its brackets.
const fn item_codec<T: AttrValue>() -> AttrCodec {
    if param_codec::<T>().is_list { AttrCodec::of::<T>() } else { param_codec::<T>() }
}

/// A comma that no item follows is left for the rest of the format.
fn parse_list(p: &mut Parser, item: &AttrCodec) -> ParseResult<Attr> {
    let mut items = Vec::new();
    let mut end = p.position();
    while (items.is_empty() || p.eat(",")) && (item.is_next)(p) && !p.at_key() {
        items.push((item.parse)(p)?);
        end = p.position();
    }
    p.reset(end);
    Ok(Attr::array(&items))
}

/// The type of a field of a `#[type_def]` or `#[attr_def]` struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of a parameter",
    note = "use `i64`, `f64`, `bool`, `String`, `Type`, `Attr`, an enum that derives `AttrEnum`, a declared type or attribute, or a type that implements `AttrValue`, alone or in a `Vec` or `Option`"
)]
pub trait ParamField: Sized {
    /// How it is checked and written.
    const CODEC: AttrCodec;
    /// Whether it may be absent.
    const OPTIONAL: bool;

    /// Its value, unless `stored` is of another kind.
    fn try_read(stored: Option<Attr>) -> Option<Self>;

    /// Panics if `stored` is of another kind, which only `Type::dialect` and its like let through.
    fn read(stored: Attr) -> Self {
        Self::try_read(Some(stored).filter(|&stored| stored != absent()))
            .unwrap_or_else(|| panic!("the parameter {stored} is not {}", (Self::CODEC.describe)()))
    }

    /// The attribute that holds `value`.
    fn store(value: impl IntoAttr<Self>) -> Attr {
        value.into_attr().unwrap_or_else(absent)
    }
}

/// Implements the trait for a type that means the same as it does in an op.
macro_rules! param_fields {
    ($({$($generics:tt)*} $field:ty => $codec:expr,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> ParamField for $field {
            const CODEC: AttrCodec = $codec;
            const OPTIONAL: bool = <Self as AttrField>::OPTIONAL;

            fn try_read(stored: Option<Attr>) -> Option<Self> {
                <Self as AttrField>::read(stored)
            }
        }
    )*};
}

param_fields! {
    {T: AttrValue} T => param_codec::<T>(),
    {T: AttrValue} Option<T> => param_codec::<T>(),
    {} &'static [i64] => <Self as AttrField>::CODEC,
    {} &'static [i32] => <Self as AttrField>::CODEC,
    {} &'static [bool] => <Self as AttrField>::CODEC,
    {} Option<&'static [i64]> => <Self as AttrField>::CODEC,
    {} Option<&'static [i32]> => <Self as AttrField>::CODEC,
    {} Option<&'static [bool]> => <Self as AttrField>::CODEC,
}

#[diagnostic::do_not_recommend]
impl ParamField for bool {
    const CODEC: AttrCodec = AttrCodec::of::<Bool>();
    const OPTIONAL: bool = false;

    fn try_read(stored: Option<Attr>) -> Option<Self> {
        stored?.as_bool()
    }

    fn store(value: impl IntoAttr<Self>) -> Attr {
        // In an op, a `bool` is a unit attribute that is there or not.
        Attr::bool(value.into_attr().is_some())
    }
}
