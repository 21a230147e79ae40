//! How a transform fails.

use std::cell::Cell;
use std::fmt::{self, Display};

use transform_ir::{Diagnostic, Location, Refusal, Refuses};

/// What a transform returns: its results, or why it has none.
pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a transform did not apply.
///
/// A *silenceable* failure says that the payload does not suit the transform. The script may go
/// on: a matcher tries the next op, `alternatives` the next region. A *definite* failure ends the
/// run. Either is reported at the script op that returned it, unless [`at`](Self::at) says
/// otherwise.
///
/// `?` makes a silenceable failure of a string or a [`Refusal`], and a definite one of a [`Diagnostic`].
///
/// ```
/// use transform_runtime::prelude::*;
///
/// fn halve(size: Option<i64>) -> Outcome<i64> {
///     let size = size.ok_or("the size is not static")?;
///     require!(size % 2 == 0, "{size} is odd");
///     Ok(size / 2)
/// }
///
/// let failure = halve(Some(3)).unwrap_err();
/// assert!(failure.is_silenceable());
/// assert_eq!(failure.to_string(), "3 is odd");
/// ```
#[derive(Debug)]
#[must_use = "a failure does nothing until it is returned"]
pub struct Failure(
    /// `None` is a silenceable failure that nobody will read.
    Option<Box<Details>>,
);

#[derive(Debug)]
struct Details {
    kind: Kind,
    /// Never empty. An op that is applied to several targets has one for each that failed.
    errors: Vec<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Silenceable,
    Definite,
    Unsupported,
}

#[derive(Debug)]
struct Error {
    location: Option<Location>,
    message: String,
    notes: Vec<(Location, String)>,
    /// Whether it has left the script op in which it arose.
    is_traced: bool,
}

impl Error {
    fn diagnostic(&self) -> Diagnostic {
        let bare = Diagnostic::error(self.location.unwrap_or(Location::UNKNOWN), &self.message);
        self.notes.iter().fold(bare, |all, (at, note)| all.with_note(*at, note))
    }
}

thread_local! {
    /// Whether the interpreter is going to drop any silenceable failure made now.
    static SILENCED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `body` with silenceable failures carrying no text, or with all of their text.
pub(crate) fn with_silence<T>(silenced: bool, body: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            SILENCED.set(self.0);
        }
    }
    let _restore = Restore(SILENCED.replace(silenced));
    body()
}

impl Failure {
    /// The payload does not suit the transform. `message` is formatted only if it can be seen.
    pub fn silenceable(message: impl Display) -> Self {
        if SILENCED.get() { Self(None) } else { Self::new(Kind::Silenceable, &message) }
    }

    /// The run cannot go on.
    pub fn definite(message: impl Display) -> Self {
        Self::new(Kind::Definite, &message)
    }

    /// Asks for this step to run in the [`Fallback`](crate::Fallback), and is a definite failure
    /// if there is none. Return it before changing anything.
    pub fn unsupported(reason: impl Display) -> Self {
        Self::new(Kind::Unsupported, &reason)
    }

    /// A silenceable failure with the location, text and notes of a diagnostic or a [`Refusal`].
    pub fn silenceable_from(diagnostic: impl Into<Diagnostic>) -> Self {
        Self::from(diagnostic.into()).with_kind(Kind::Silenceable)
    }

    #[cold]
    fn new(kind: Kind, message: &dyn Display) -> Self {
        let error = Error {
            location: None,
            message: message.to_string(),
            notes: Vec::new(),
            is_traced: false,
        };
        Self(Some(Box::new(Details { kind, errors: vec![error] })))
    }

    /// Adds a note, which usually points at the payload.
    pub fn with_note(mut self, location: Location, message: impl Display) -> Self {
        if let Some(error) = self.last_error() {
            error.notes.push((location, message.to_string()));
        }
        self
    }

    /// Reports the failure at `location` and not at the script op.
    pub fn at(mut self, location: Location) -> Self {
        if let Some(error) = self.last_error() {
            error.location = Some(location);
        }
        self
    }

    /// Both failures as one, which is silenceable if both are.
    pub fn and(self, later: Failure) -> Self {
        match (self.0, later.0) {
            (Some(mut first), Some(mut second)) => {
                first.errors.append(&mut second.errors);
                if second.kind != Kind::Silenceable {
                    first.kind = second.kind;
                }
                Self(Some(first))
            }
            (first, second) => Self(first.or(second)),
        }
    }

    /// Whether the script may ignore the failure and go on.
    pub fn is_silenceable(&self) -> bool {
        self.kind() == Kind::Silenceable
    }

    pub(crate) fn is_unread(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn is_unsupported(&self) -> bool {
        self.kind() == Kind::Unsupported
    }

    /// The failure must have been made outside any silence, or it has no text to show.
    pub(crate) fn into_definite(self) -> Self {
        self.with_kind(Kind::Definite)
    }

    pub(crate) fn note_count(&self) -> usize {
        self.errors().last().map_or(0, |error| error.notes.len())
    }

    /// Gives `location` to the errors that have none yet.
    pub(crate) fn located(mut self, location: Location) -> Self {
        for error in self.0.iter_mut().flat_map(|details| &mut details.errors) {
            error.location.get_or_insert(location);
            error.is_traced = true;
        }
        self
    }

    /// Adds a note at `step` to the errors that it has just reported somewhere else.
    pub(crate) fn noting_step(mut self, step: Location) -> Self {
        for error in self.0.iter_mut().flat_map(|details| &mut details.errors) {
            let is_elsewhere = error.location.is_some_and(|location| location != step);
            if is_elsewhere && !error.is_traced && error.notes.iter().all(|note| note.0 != step) {
                error.notes.push((step, "in this step".into()));
            }
        }
        self
    }

    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.errors().iter().map(Error::diagnostic)
    }

    /// Its errors, oldest first.
    pub fn into_diagnostics(self) -> impl DoubleEndedIterator<Item = Diagnostic> {
        self.0.into_iter().flat_map(|details| details.errors).map(|error| error.diagnostic())
    }

    fn kind(&self) -> Kind {
        self.0.as_ref().map_or(Kind::Silenceable, |details| details.kind)
    }

    fn with_kind(mut self, kind: Kind) -> Self {
        match &mut self.0 {
            Some(details) => details.kind = kind,
            None => return Self::new(kind, &"the transform failed"),
        }
        self
    }

    fn errors(&self) -> &[Error] {
        self.0.as_ref().map_or(&[], |details| &details.errors)
    }

    fn last_error(&mut self) -> Option<&mut Error> {
        self.0.as_mut()?.errors.last_mut()
    }
}

/// The messages, one a line, without locations and notes.
impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<&str> = self.errors().iter().map(|error| &*error.message).collect();
        f.write_str(&messages.join("\n"))
    }
}

impl std::error::Error for Failure {}

impl From<&str> for Failure {
    fn from(message: &str) -> Self {
        Self::silenceable(message)
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::silenceable(message)
    }
}

/// A silenceable failure at the script op, with a note at the place that the refusal names.
impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let place = refusal.location().map(|location| (location, "target op"));
        let notes = place.into_iter().chain(refusal.notes());
        notes.fold(Self::silenceable(&refusal), |failure, (at, note)| failure.with_note(at, note))
    }
}

impl Refuses for Failure {
    fn refuse(message: fmt::Arguments) -> Self {
        Self::silenceable(message)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut failure = Self::definite(diagnostic.message());
        if diagnostic.is_placed() {
            failure = failure.at(diagnostic.location());
        }
        let notes = diagnostic.notes().iter();
        notes.fold(failure, |failure, note| failure.with_note(note.location(), note.message()))
    }
}

/// Makes a silenceable [`Failure`] from a format string.
#[macro_export]
macro_rules! silenceable {
    () => { ::core::compile_error!("a failure needs a message: silenceable!(\"what went wrong\")") };
    ($($message:tt)+) => { $crate::Failure::silenceable(::core::format_args!($($message)+)) };
}

/// Makes a definite [`Failure`] from a format string.
#[macro_export]
macro_rules! definite {
    () => { ::core::compile_error!("a failure needs a message: definite!(\"what went wrong\")") };
    ($($message:tt)+) => { $crate::Failure::definite(::core::format_args!($($message)+)) };
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Unprintable;

    impl Display for Unprintable {
        fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
            panic!("a silenced failure was formatted")
        }
    }

    #[test]
    fn a_silenced_failure_formats_nothing() {
        let failure = with_silence(true, || {
            silenceable!("{Unprintable}").with_note(Location::UNKNOWN, Unprintable)
        });
        assert!(failure.is_silenceable());
        assert_eq!(silenceable!("heard {}", 1).to_string(), "heard 1");
    }

    #[test]
    fn a_definite_failure_keeps_its_text_in_silence() {
        let failure = with_silence(true, || silenceable!("dropped").and(definite!("kept")));
        assert!(!failure.is_silenceable());
        assert_eq!(failure.to_string(), "kept");
    }
}
