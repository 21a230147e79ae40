//! What the type of a parameter means.

use std::sync::LazyLock;

use super::View;
use crate::def::attr_values::describe_array;
use crate::def::{AttrCodec, AttrField, AttrValue, Bool, IntoAttr};
use crate::{Attr, ParseResult, Parser, Printer, Signedness, Type, TypeKind};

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
    pub describe: fn() -> String,
    pub accepts: fn(Attr) -> bool,
    pub is_next: fn(&mut Parser) -> bool,
    pub parse: fn(&mut Parser) -> ParseResult<Attr>,
    pub print: fn(&mut Printer, Attr),
}

impl ParamSyntax {
    /// A declared type, without its dialect and name.
    pub const fn stripped<T: View + AttrValue>(first_byte: u8) -> Self {
        ParamSyntax {
            first_byte,
            is_list: false,
            describe: T::describe,
            accepts: T::accepts,
            is_next: |p| T::table().is_next(p),
            parse: |p| T::table().parse_stripped(p),
            print: |p, value| T::table().print_stripped(p, value),
        }
    }

    /// A number with the range of its Rust type. In an op it is signless, and so has another.
    pub(in crate::def) const fn integer<const WIDTH: u32, const IS_SIGNED: bool>() -> Self {
        ParamSyntax {
            first_byte: b'0',
            is_list: false,
            describe: || {
                let sign = if IS_SIGNED { "signless" } else { "unsigned" };
                format!("{WIDTH}-bit {sign} integer attribute")
            },
            accepts: |attr| attr.is_integer() && attr.ty() == Some(integer_type(WIDTH, IS_SIGNED)),
            is_next: |p| p.at_number(),
            parse: |p| parse_integer(p, integer_type(WIDTH, IS_SIGNED)),
            print: |p, value| p.print_attribute_without_type(value),
        }
    }

    /// Items with commas between them, and no brackets.
    pub(in crate::def) const fn list_of<T: AttrValue>() -> Self {
        ParamSyntax {
            first_byte: item_codec::<T>().first_byte,
            is_list: true,
            describe: || describe_array(&const { param_codec::<T>().describe }()),
            accepts: |list| Vec::<T>::from_param(list).is_some(),
            is_next: item_codec::<T>().is_next,
            parse: |p| parse_list(p, &const { item_codec::<T>() }),
            print: |p, list| {
                let items = list.as_array().unwrap_or_default().iter().copied();
                p.print_list(items, const { item_codec::<T>().print });
            },
        }
    }
}

/// The type of the attribute in which a parameter holds an integer.
pub(in crate::def) fn integer_type(width: u32, is_signed: bool) -> Type {
    match is_signed {
        true => Type::integer(width),
        false => Type::new(TypeKind::Integer { width, signedness: Signedness::Unsigned }),
    }
}

fn parse_integer(p: &mut Parser, ty: Type) -> ParseResult<Attr> {
    if ty.is_unsigned_integer() || !p.at_number() {
        return p.parse_attribute_of_type(ty);
    }
    // A signless attribute would also take the unsigned numbers of its width, and wrap them.
    let start = p.position();
    let value = p.parse_i64()?;
    let stored = Some(Attr::integer(ty, value)).filter(|stored| stored.as_i64() == Some(value));
    stored.ok_or_else(|| p.error_at(start, "integer value too large"))
}

const fn param_codec<T: AttrValue>() -> AttrCodec {
    let in_op = AttrCodec::of::<T>();
    match T::AS_PARAM {
        Some(ParamSyntax { first_byte, is_list, describe, accepts, is_next, parse, print }) => {
            AttrCodec { first_byte, is_list, describe, accepts, is_next, parse, print, ..in_op }
        }
        None => in_op,
    }
}

/// A list within a list keeps its brackets.
const fn item_codec<T: AttrValue>() -> AttrCodec {
    if !param_codec::<T>().is_list {
        return param_codec::<T>();
    }
    AttrCodec {
        parse: |p| {
            p.expect("[")?;
            let list = const { param_codec::<T>().parse }(p)?;
            p.expect("]").map(|()| list)
        },
        print: |p, list| {
            p.write("[");
            (const { param_codec::<T>().print })(p, list);
            p.write("]");
        },
        is_next: |p| p.at("["),
        ..AttrCodec::of::<T>()
    }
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
    ($($field:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl ParamField for $field {
            const CODEC: AttrCodec = <Self as AttrField>::CODEC;
            const OPTIONAL: bool = <Self as AttrField>::OPTIONAL;

            fn try_read(stored: Option<Attr>) -> Option<Self> {
                <Self as AttrField>::read(stored)
            }
        }
    )*};
}

param_fields! {
    &'static [i64],
    &'static [i32],
    &'static [bool],
    Option<&'static [i64]>,
    Option<&'static [i32]>,
    Option<&'static [bool]>,
}

#[diagnostic::do_not_recommend]
impl<T: AttrValue> ParamField for T {
    const CODEC: AttrCodec = param_codec::<T>();
    const OPTIONAL: bool = false;

    fn try_read(stored: Option<Attr>) -> Option<Self> {
        T::from_param(stored?)
    }

    fn store(value: impl IntoAttr<Self>) -> Attr {
        value.into_attr().map_or_else(absent, T::to_param)
    }
}

#[diagnostic::do_not_recommend]
impl<T: AttrValue> ParamField for Option<T> {
    const CODEC: AttrCodec = param_codec::<T>();
    const OPTIONAL: bool = true;

    fn try_read(stored: Option<Attr>) -> Option<Self> {
        stored.map_or(Some(None), |stored| T::from_param(stored).map(Some))
    }

    fn store(value: impl IntoAttr<Self>) -> Attr {
        value.into_attr().map_or_else(absent, T::to_param)
    }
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
