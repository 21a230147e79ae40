//! What the type of an attribute field means.

use crate::{Attr, Ir, Op, OpName, ParseResult, Parser, Printer};

/// A Rust type that is stored as an attribute, and so can be the type of an `#[attr]` field.
///
/// ```
/// use transform_ir::{Attr, AttrValue};
///
/// struct PowerOfTwo(i64);
///
/// impl AttrValue for PowerOfTwo {
///     fn describe() -> String {
///         "power of two".into()
///     }
///     fn from_attr(attr: Attr) -> Option<Self> {
///         i64::from_attr(attr).filter(|value| value.count_ones() == 1).map(PowerOfTwo)
///     }
///     fn to_attr(&self) -> Attr {
///         Attr::i64(self.0)
///     }
/// }
///
/// assert!(PowerOfTwo::from_attr(Attr::i64(12)).is_none());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored as an attribute",
    note = "declare it with `#[attr_def]`, derive `AttrEnum`, or implement `AttrValue` for it"
)]
pub trait AttrValue: Sized {
    /// Whether its text may end in `: type`, which a format must not confuse with a colon of its own.
    const TAKES_TYPE: bool = false;

    /// The byte that its text starts with, so that a format in which two optional attributes could be
    /// confused does not compile. `b'0'` stands for any number, `b'*'` for anything, and 0 for a keyword.
    const FIRST_BYTE: u8 = 0;

    #[doc(hidden)]
    const HOLDS_FLOATS: bool = false;

    #[doc(hidden)]
    const HOLDS_TYPES: bool = false;

    #[doc(hidden)]
    const AS_PARAM: Option<super::params::ParamSyntax> = None;

    /// How a parameter holds what `to_attr` gave.
    #[doc(hidden)]
    fn to_param(attr: Attr) -> Attr {
        attr
    }

    /// The value of a parameter, if it is of this kind.
    #[doc(hidden)]
    fn from_param(stored: Attr) -> Option<Self> {
        Self::from_attr(stored)
    }

    /// Completes "failed to satisfy constraint: ..".
    fn describe() -> String;

    /// The value that `attr` holds, if it is of this kind.
    fn from_attr(attr: Attr) -> Option<Self>;

    /// The attribute that holds this value.
    fn to_attr(&self) -> Attr;

    /// Whether `attr` is of this kind.
    fn accepts(attr: Attr) -> bool {
        Self::from_attr(attr).is_some()
    }

    /// Whether one starts here, for formats in which it is optional.
    fn is_next(p: &mut Parser) -> bool {
        p.at_attribute()
    }

    /// Reads it as a format writes it.
    fn parse(p: &mut Parser) -> ParseResult<Attr> {
        p.parse_attribute()
    }

    /// Prints it as a format writes it.
    fn print(p: &mut Printer, attr: Attr) {
        p.print_attribute(attr);
    }
}

/// An [`AttrValue`] as a value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct AttrCodec {
    /// Whether the attribute says nothing but that it is there.
    pub is_unit: bool,
    /// See [`AttrValue::TAKES_TYPE`].
    pub takes_type: bool,
    /// See [`AttrValue::FIRST_BYTE`].
    pub first_byte: u8,
    /// Whether it is a float, or a list of them.
    pub holds_floats: bool,
    /// Whether it is a type, or a list of them.
    pub holds_types: bool,
    /// Whether its text is a list with no brackets, as that of a `Vec` parameter is.
    pub is_list: bool,
    /// See [`AttrValue::describe`].
    pub describe: fn() -> String,
    /// See [`AttrValue::accepts`].
    pub accepts: fn(Attr) -> bool,
    /// See [`AttrValue::is_next`].
    pub is_next: fn(&mut Parser) -> bool,
    /// See [`AttrValue::parse`].
    pub parse: fn(&mut Parser) -> ParseResult<Attr>,
    /// See [`AttrValue::print`].
    pub print: fn(&mut Printer, Attr),
}

impl AttrCodec {
    /// The codec of `T`.
    pub const fn of<T: AttrValue>() -> Self {
        AttrCodec {
            is_unit: false,
            takes_type: T::TAKES_TYPE,
            first_byte: T::FIRST_BYTE,
            holds_floats: T::HOLDS_FLOATS,
            holds_types: T::HOLDS_TYPES,
            is_list: false,
            describe: T::describe,
            accepts: T::accepts,
            is_next: T::is_next,
            parse: T::parse,
            print: T::print,
        }
    }

    /// Whether bounds on a value can apply to it, as far as is known.
    pub const fn may_hold_numbers(&self) -> bool {
        !self.is_unit && matches!(self.first_byte, 0 | b'*' | b'0' | b'[')
    }

    /// Whether bounds on a length can apply to it, as far as is known.
    pub const fn may_have_length(&self) -> bool {
        self.is_list || (!self.is_unit && matches!(self.first_byte, 0 | b'*' | b'"' | b'['))
    }

    /// Whether the text of `other` could be taken for the start of this attribute.
    pub const fn starts_like(&self, other: &AttrCodec) -> bool {
        let are_types = self.holds_types && other.holds_types;
        self.first_byte == b'*'
            || (self.first_byte == other.first_byte && (self.first_byte != 0 || are_types))
    }
}

/// The type of an `#[attr]` field: an [`AttrValue`] or a dense array, an `Option` of either, or `bool`
/// for a unit attribute.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the type of an attribute",
    note = "use `i64`, `f64`, `Bool`, `String`, `Symbol`, `Type`, `Attr`, an enum that derives `AttrEnum` or a type that implements `AttrValue`, alone or in a `Vec` or `Option`",
    note = "`bool` is a flag and stands alone; a handle is marked `#[reads]` or `#[consumes]`"
)]
pub trait AttrField: Sized {
    /// How the attribute is checked and written.
    const CODEC: AttrCodec;
    /// Whether the attribute may be absent.
    const OPTIONAL: bool;

    /// The field's value, unless `attr` is missing or of another kind.
    fn read(attr: Option<Attr>) -> Option<Self>;

    /// Panics if the attribute is missing or of another kind, which the verifier rules out.
    #[doc(hidden)]
    fn field(name: OpName, ir: &Ir, op: Op, index: usize) -> Self {
        Self::read(name.attribute(ir, op, index)).unwrap_or_else(|| name.invalid_attribute(index))
    }
}

#[diagnostic::do_not_recommend]
impl<T: AttrValue> AttrField for T {
    const CODEC: AttrCodec = AttrCodec::of::<T>();
    const OPTIONAL: bool = false;

    fn read(attr: Option<Attr>) -> Option<Self> {
        T::from_attr(attr?)
    }
}

#[diagnostic::do_not_recommend]
impl<T: AttrValue> AttrField for Option<T> {
    const CODEC: AttrCodec = AttrCodec::of::<T>();
    const OPTIONAL: bool = true;

    fn read(attr: Option<Attr>) -> Option<Self> {
        attr.map_or(Some(None), |attr| T::from_attr(attr).map(Some))
    }
}

#[diagnostic::do_not_recommend]
impl AttrField for bool {
    const CODEC: AttrCodec = AttrCodec { is_unit: true, ..AttrCodec::of::<super::Unit>() };
    const OPTIONAL: bool = true;

    fn read(attr: Option<Attr>) -> Option<Self> {
        Some(attr.is_some())
    }
}

/// What may be given for an attribute field of type `F`: an `F`, or a close relative such as `&str`
/// for `String`.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be the value of an attribute of type `{F}`",
    label = "expected `{F}`"
)]
pub trait IntoAttr<F> {
    /// The attribute to store, or `None` to leave it out.
    fn into_attr(self) -> Option<Attr>;
}

#[diagnostic::do_not_recommend]
impl<T: AttrValue> IntoAttr<T> for T {
    fn into_attr(self) -> Option<Attr> {
        Some(self.to_attr())
    }
}

#[diagnostic::do_not_recommend]
impl<T: AttrValue> IntoAttr<Option<T>> for T {
    fn into_attr(self) -> Option<Attr> {
        Some(self.to_attr())
    }
}

#[diagnostic::do_not_recommend]
impl<T: AttrValue> IntoAttr<Option<T>> for Option<T> {
    fn into_attr(self) -> Option<Attr> {
        self.as_ref().map(T::to_attr)
    }
}

#[diagnostic::do_not_recommend]
impl IntoAttr<bool> for bool {
    fn into_attr(self) -> Option<Attr> {
        self.then(Attr::unit)
    }
}
