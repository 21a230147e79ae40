//! The structs that `#[type_def]` and `#[attr_def]` make.

use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;

use super::ParamsDef;
use super::table::VerifyHook;
use crate::{Attr, Diagnostic, Ir, Location, Name, Type, Verify};

/// A [`Type`] known to be of one kind. Only `#[type_def]` may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a declared type",
    note = "declare it with `#[type_def]`"
)]
pub trait TypeView: View + Deref<Target = Type> + Into<Type> {
    /// Its name, without the `!`.
    const NAME: &'static str;
}

/// An [`Attr`] known to be of one kind. Only `#[attr_def]` may implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a declared attribute",
    note = "declare it with `#[attr_def]`"
)]
pub trait AttrView: View + Deref<Target = Attr> + Into<Attr> {
    /// Its name, without the `#`.
    const NAME: &'static str;
}

/// A type or an attribute.
pub trait Viewed: Copy {
    fn parts(self) -> Option<(Name, &'static [Attr])>;
    fn intern(name: &str, values: &[Attr]) -> Self;
}

impl Viewed for Type {
    #[inline]
    fn parts(self) -> Option<(Name, &'static [Attr])> {
        self.as_dialect()
    }

    fn intern(name: &str, values: &[Attr]) -> Self {
        Type::dialect(name, values)
    }
}

impl Viewed for Attr {
    #[inline]
    fn parts(self) -> Option<(Name, &'static [Attr])> {
        self.as_dialect()
    }

    fn intern(name: &str, values: &[Attr]) -> Self {
        Attr::dialect(name, values)
    }
}

/// What the expansions of both macros build on.
#[doc(hidden)]
pub trait View: Copy + Deref<Target: Viewed + Sized> + 'static {
    fn table() -> &'static ParamsDef;

    fn wrap(viewed: Self::Target) -> Self;

    #[inline]
    fn view(viewed: Self::Target) -> Option<Self> {
        Self::table().own(viewed.parts()).map(|_| Self::wrap(viewed))
    }

    fn unchecked(values: &[Attr]) -> Self {
        Self::wrap(Viewed::intern(Self::table().name, values))
    }

    fn checked(values: &[Attr]) -> Result<Self, String> {
        Self::table().check(values).map(|()| Self::unchecked(values))
    }

    #[track_caller]
    fn valid(values: &[Attr]) -> Self {
        match Self::checked(values) {
            Ok(view) => view,
            Err(reason) => panic!("{reason}"),
        }
    }

    #[inline]
    fn params(self) -> &'static [Attr] {
        self.parts().expect("a view is of a dialect's type or attribute").1
    }
}

/// Finds the `Verify` of `T`, as [`Probe`](crate::def::expansion::Probe) does for an op.
pub struct ViewProbe<T>(PhantomData<T>);

/// What a [`ViewProbe`] falls back on.
#[allow(missing_docs)]
pub trait NoViewHooks {
    const VERIFY: Option<VerifyHook> = None;
}

impl<T> NoViewHooks for ViewProbe<T> {}

#[allow(missing_docs)]
impl<T: View + Verify> ViewProbe<T> {
    pub const VERIFY: Option<VerifyHook> = Some(|values| {
        T::unchecked(values).verify(&Ir::default()).map_err(|error| error.message().to_owned())
    });
}

impl Type {
    /// This type as the one that `T` declares, if it is.
    #[inline]
    pub fn cast<T: TypeView>(self) -> Option<T> {
        T::view(self)
    }

    /// Whether `T` declares this type.
    #[inline]
    pub fn is<T: TypeView>(self) -> bool {
        self.cast::<T>().is_some()
    }

    /// An error for a declared type's [`Verify`] to return, as [`ensure!`](crate::ensure) does.
    /// The parser adds the type's name and its place.
    pub fn error(self, _ir: &Ir, message: impl Display) -> Diagnostic {
        Diagnostic::error(Location::UNKNOWN, message)
    }
}

impl Attr {
    /// This attribute as the one that `T` declares, if it is.
    #[inline]
    pub fn cast<T: AttrView>(self) -> Option<T> {
        T::view(self)
    }

    /// Whether `T` declares this attribute.
    #[inline]
    pub fn is<T: AttrView>(self) -> bool {
        self.cast::<T>().is_some()
    }

    /// An error for a declared attribute's [`Verify`] to return, as [`ensure!`](crate::ensure) does.
    /// The parser adds the attribute's name and its place.
    pub fn error(self, _ir: &Ir, message: impl Display) -> Diagnostic {
        Diagnostic::error(Location::UNKNOWN, message)
    }
}
