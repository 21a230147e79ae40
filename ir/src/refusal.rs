//! How a pattern, a transform and a pass say that they do not apply.

use std::cell::Cell;
use std::fmt::{self, Display};

use crate::{Diagnostic, Location};

/// Why a pattern, a transform or a pass does not apply. Whoever returns one has changed nothing.
///
/// Make one with [`require!`](crate::require), [`refusal!`](crate::refusal), or `?` on a string.
/// `?` in turn makes a silenceable failure of it in a transform op, and a [`Diagnostic`] in a pass.
///
/// While a driver tries patterns and nobody has asked why they fail, a refusal is a null pointer:
/// nothing is formatted or allocated.
///
/// ```
/// use transform_ir::prelude::*;
///
/// fn halve(size: Option<i64>) -> Result<i64, Refusal> {
///     let size = size.ok_or("the size is not static")?;
///     require!(size % 2 == 0, "{size} is odd");
///     Ok(size / 2)
/// }
///
/// assert_eq!(halve(Some(3)).unwrap_err().to_string(), "3 is odd");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a refusal does nothing until it is returned"]
pub struct Refusal(
    /// `None` is a refusal that nobody will read.
    Option<Box<Reason>>,
);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Reason {
    message: String,
    location: Option<Location>,
    notes: Vec<(Location, String)>,
}

thread_local! {
    /// Whether any refusal made now is going to be dropped.
    static UNREAD: Cell<bool> = const { Cell::new(false) };
}

/// Runs `body` with refusals carrying all of their text, or none.
#[inline]
pub(crate) fn with_reasons<T>(are_read: bool, body: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            UNREAD.set(self.0);
        }
    }
    let _restore = Restore(UNREAD.replace(!are_read));
    body()
}

impl Refusal {
    /// A refusal that says `message`, which is formatted only if it can be seen.
    #[inline]
    pub fn new(message: impl Display) -> Self {
        Self::from_display(&message)
    }

    /// Out of line, so that each of the many places that refuse compiles to one call.
    #[inline(never)]
    fn from_display(message: &dyn Display) -> Self {
        if UNREAD.get() {
            return Self(None);
        }
        let reason = Reason { message: message.to_string(), location: None, notes: Vec::new() };
        Self(Some(Box::new(reason)))
    }

    /// Names the place in the payload that stands in the way.
    pub fn at(mut self, location: Location) -> Self {
        if let Some(reason) = &mut self.0 {
            reason.location = Some(location);
        }
        self
    }

    /// Like [`at`](Self::at), unless the refusal has a place already.
    pub fn or_at(self, location: Location) -> Self {
        if self.location().is_some() { self } else { self.at(location) }
    }

    /// Adds a note about another place.
    pub fn with_note(mut self, location: Location, message: impl Display) -> Self {
        if let Some(reason) = &mut self.0 {
            reason.notes.push((location, message.to_string()));
        }
        self
    }

    /// Puts `context` and a colon before the message, as in "cannot unroll: the step is not known".
    pub fn context(mut self, context: impl Display) -> Self {
        if let Some(reason) = &mut self.0 {
            reason.message = format!("{context}: {}", reason.message);
        }
        self
    }

    /// What it says, without its place and notes.
    pub fn message(&self) -> &str {
        self.0.as_ref().map_or("the pattern does not apply", |reason| &reason.message)
    }

    /// The place in the payload that stands in the way, if one was named.
    pub fn location(&self) -> Option<Location> {
        self.0.as_ref()?.location
    }

    /// Its notes, in order.
    pub fn notes(&self) -> impl Iterator<Item = (Location, &str)> {
        let notes = self.0.iter().flat_map(|reason| &reason.notes);
        notes.map(|(location, message)| (*location, message.as_str()))
    }

    #[inline]
    pub(crate) fn is_unread(&self) -> bool {
        self.0.is_none()
    }
}

/// The message alone.
impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Refusal {}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut refusal = Self::new(diagnostic.message());
        if diagnostic.is_placed() {
            refusal = refusal.at(diagnostic.location());
        }
        let notes = diagnostic.notes().iter();
        notes.fold(refusal, |refusal, note| refusal.with_note(note.location(), note.message()))
    }
}

/// An error. If the refusal names no place, a pipeline puts it at the op that the pass ran on.
impl From<Refusal> for Diagnostic {
    fn from(refusal: Refusal) -> Self {
        let error = match refusal.location() {
            Some(location) => Diagnostic::error(location, &refusal),
            None => Diagnostic::unplaced_error(&refusal),
        };
        refusal.notes().fold(error, |error, (location, note)| error.with_note(location, note))
    }
}

/// An error type that [`require!`](crate::require) can return.
#[doc(hidden)]
pub trait Refuses {
    /// The error that says `message`.
    fn refuse(message: fmt::Arguments) -> Self;
}

impl Refuses for Refusal {
    #[inline]
    fn refuse(message: fmt::Arguments) -> Self {
        Refusal::new(message)
    }
}

impl Refuses for Diagnostic {
    fn refuse(message: fmt::Arguments) -> Self {
        Diagnostic::unplaced_error(message)
    }
}

/// Chooses the error type of [`require!`](crate::require), which calls it on an integer literal.
/// Where nothing else settles that type, as in a closure, the literal falls back on `i32`, and so the
/// error on [`Refusal`].
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`require!` cannot return an error of type `{E}`",
    note = "return `Matched`, `Result<_, Refusal>`, `Outcome` or `VerifyResult`"
)]
pub trait Require<E> {
    /// The error that says `message`.
    fn refuse(self, message: fmt::Arguments) -> E;
}

#[diagnostic::do_not_recommend]
impl Require<Refusal> for i32 {
    #[inline]
    fn refuse(self, message: fmt::Arguments) -> Refusal {
        Refusal::new(message)
    }
}

#[diagnostic::do_not_recommend]
impl<E: Refuses> Require<E> for u8 {
    #[inline]
    fn refuse(self, message: fmt::Arguments) -> E {
        E::refuse(message)
    }
}

/// Makes a [`Refusal`] from a format string.
#[macro_export]
macro_rules! refusal {
    () => { ::core::compile_error!("a refusal needs a reason: refusal!(\"what stands in the way\")") };
    ($($message:tt)+) => { $crate::Refusal::new(::core::format_args!($($message)+)) };
}

/// Unless the condition holds, returns with the formatted reason: a [`Refusal`] from a pattern or a
/// transform, a silenceable failure from a transform op, an error from a pass.
#[macro_export]
macro_rules! require {
    ($condition:expr $(,)?) => {
        ::core::compile_error!("`require!` needs a reason: require!(condition, \"what stands in the way\")")
    };
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => {
                return ::core::result::Result::Err(
                    $crate::Require::refuse(0, ::core::format_args!($($message)+))
                );
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Unprintable;

    impl Display for Unprintable {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("an unread refusal was formatted")
        }
    }

    #[test]
    fn an_unread_refusal_formats_nothing() {
        let refusal = with_reasons(false, || {
            refusal!("{Unprintable}").with_note(Location::UNKNOWN, Unprintable).context(Unprintable)
        });
        assert!(refusal.is_unread());
        assert_eq!(refusal!("{} is odd", 1).context("no half").to_string(), "no half: 1 is odd");
    }

    #[test]
    fn require_needs_no_annotation_in_a_closure() {
        fn all_even(sizes: &[i64]) -> Result<(), Diagnostic> {
            sizes.iter().try_for_each(|size| {
                require!(size % 2 == 0, "{size} is odd");
                Ok(())
            })?;
            require!(!sizes.is_empty(), "there are none");
            Ok(())
        }
        assert_eq!(all_even(&[2, 3]).unwrap_err().message(), "3 is odd");
        assert_eq!(all_even(&[]).unwrap_err().message(), "there are none");
    }
}
