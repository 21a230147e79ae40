//! Errors, warnings and remarks.

mod expectations;
mod render;
mod sources;

use std::fmt::{self, Display};

pub use expectations::Expectations;
pub use sources::{Source, SourceMap, is_bytecode};

use crate::Location;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The run fails.
    Error,
    /// Probably a mistake, but the run goes on.
    Warning,
    /// Information that was asked for.
    Remark,
    /// A detail of another diagnostic.
    Note,
}

impl Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
            Severity::Note => "note",
        })
    }
}

/// A message about a place in the source, with notes about other places.
#[derive(Clone, Debug)]
#[must_use = "a diagnostic does nothing until it is returned or emitted"]
pub struct Diagnostic(Box<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    severity: Severity,
    /// `None` until someone who knows better gives it one.
    location: Option<Location>,
    message: String,
    notes: Vec<Diagnostic>,
}

/// The outcome of a check: nothing, or the first thing that is wrong.
pub type VerifyResult = Result<(), Diagnostic>;

impl Diagnostic {
    /// A diagnostic of any severity.
    pub fn new(severity: Severity, location: Location, message: impl Display) -> Self {
        Self::from_display(severity, location, &message)
    }

    #[cold]
    fn from_display(severity: Severity, location: Location, message: &dyn Display) -> Self {
        Diagnostic(Box::new(Contents {
            severity,
            location: Some(location),
            message: message.to_string(),
            notes: Vec::new(),
        }))
    }

    /// An error.
    pub fn error(location: Location, message: impl Display) -> Self {
        Self::from_display(Severity::Error, location, &message)
    }

    /// An error that has no location until [`or_at`](Self::or_at) gives it one.
    pub(crate) fn unplaced_error(message: impl Display) -> Self {
        let mut error = Self::error(Location::UNKNOWN, message);
        error.0.location = None;
        error
    }

    /// Whether it has a location. One that was made of a refusal may not.
    #[doc(hidden)]
    pub fn is_placed(&self) -> bool {
        self.0.location.is_some()
    }

    pub(crate) fn or_at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self
    }

    /// A warning.
    pub fn warning(location: Location, message: impl Display) -> Self {
        Self::from_display(Severity::Warning, location, &message)
    }

    /// A remark.
    pub fn remark(location: Location, message: impl Display) -> Self {
        Self::from_display(Severity::Remark, location, &message)
    }

    /// Adds a note.
    pub fn with_note(mut self, location: Location, message: impl Display) -> Self {
        self.0.notes.push(Self::from_display(Severity::Note, location, &message));
        self
    }

    /// The same diagnostic with another severity.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What it is about.
    pub fn location(&self) -> Location {
        self.0.location.unwrap_or(Location::UNKNOWN)
    }

    /// What it says.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Its notes, in order.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

/// One line per message, without source excerpts.
impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line, column)) = self.location().position() {
            write!(f, "{}:{line}:{column}: ", file.name())?;
        }
        write!(f, "{}: {}", self.severity(), self.message())?;
        self.notes().iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

impl std::error::Error for Diagnostic {}

/// In a verifier: unless the condition holds, returns an error at the op with the formatted message.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $op:expr, $ir:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return ::core::result::Result::Err($op.error($ir, ::core::format_args!($($message)+))),
        }
    };
}
