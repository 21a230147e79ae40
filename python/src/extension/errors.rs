//! Turns failures and diagnostics into exceptions.

use std::collections::HashMap;
use std::rc::Rc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use transform_runtime::ir::{FileId, Source, SourceMap};
use transform_runtime::prelude::*;

use super::generated;

/// A line of source that is longer is not quoted in full.
const LONGEST_EXCERPT: usize = 200;

pub(super) type Fallible<T = ()> = Result<T, Problem>;

/// Why a call stops. Making one needs no GIL.
pub(super) enum Problem {
    Reported(Kind, Vec<Diagnostic>),
    Raised(PyErr),
}

/// The exception classes of the prelude.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    InvalidIr,
    Silenceable,
    Definite,
    Stale,
    Evaluation,
}

impl Kind {
    pub fn of(self, error: impl Into<Diagnostic>) -> Problem {
        Problem::Reported(self, vec![error.into()])
    }

    fn class_name(self) -> &'static str {
        match self {
            Kind::InvalidIr => "InvalidIRError",
            Kind::Silenceable => "SilenceableFailure",
            Kind::Definite => "DefiniteFailure",
            Kind::Stale => "StaleError",
            Kind::Evaluation => "EvaluationError",
        }
    }
}

pub(super) fn invalid(error: Diagnostic) -> Problem {
    Kind::InvalidIr.of(error)
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        let kind = if failure.is_silenceable() { Kind::Silenceable } else { Kind::Definite };
        Problem::Reported(kind, failure.into_diagnostics().collect())
    }
}

impl From<PyErr> for Problem {
    fn from(error: PyErr) -> Self {
        Problem::Raised(error)
    }
}

impl Problem {
    pub fn into_exception(self, py: Python<'_>, sources: &Sources) -> PyErr {
        let (kind, errors) = match self {
            Problem::Raised(error) => return error,
            Problem::Reported(kind, errors) => (kind, errors),
        };
        let exception = || -> PyResult<_> {
            let exception = generated(py, kind.class_name())?.call1((sources.render(&errors),))?;
            exception.setattr("diagnostics", PyTuple::new(py, diagnostics(py, &errors)?)?)?;
            Ok(exception)
        };
        exception().map_or_else(|error| error, PyErr::from_value)
    }
}

/// The prelude's `Diagnostic` for each.
pub(super) fn diagnostics<'a, 'py>(
    py: Python<'py>,
    all: impl IntoIterator<Item = &'a Diagnostic>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let convert = |each: &Diagnostic| {
        let notes = PyTuple::new(py, diagnostics(py, each.notes())?)?;
        let place = location(py, each.location())?;
        let fields = (each.severity().to_string(), each.message(), place, notes);
        generated(py, "Diagnostic")?.call1(fields)
    };
    all.into_iter().map(convert).collect()
}

/// The prelude's `Location`, if it names a place in a file.
pub(super) fn location(py: Python<'_>, location: Location) -> PyResult<Option<Bound<'_, PyAny>>> {
    let Some((file, line, column)) = location.position() else { return Ok(None) };
    generated(py, "Location")?.call1((file.name(), line, column)).map(Some)
}

/// The MLIR texts that a module has read. Unlike a [`SourceMap`], they can follow it to another thread.
#[derive(Default)]
pub(super) struct Sources(HashMap<FileId, Source>);

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> &Source {
        let shared = SourceMap::default().add(name, text);
        let source = Rc::into_inner(shared).expect("the map that shared it is gone");
        self.0.entry(source.file()).insert_entry(source).into_mut()
    }

    /// A copy, for the thread that asks.
    pub fn to_map(&self) -> SourceMap {
        let mut map = SourceMap::default();
        for (file, source) in &self.0 {
            map.add(file.name(), source.text());
        }
        map
    }

    /// A line for each message and each note, followed by the line of MLIR that it is about.
    pub fn render<'a>(&self, all: impl IntoIterator<Item = &'a Diagnostic>) -> String {
        let messages = all.into_iter().flat_map(|each| std::iter::once(each).chain(each.notes()));
        messages.map(|message| self.render_one(message)).collect::<Vec<_>>().join("\n")
    }

    fn render_one(&self, diagnostic: &Diagnostic) -> String {
        let message = format!("{}: {}", diagnostic.severity(), diagnostic.message());
        let Some((file, line, column)) = diagnostic.location().position() else { return message };
        let column = if column == 0 { String::new() } else { format!(":{column}") };
        let mut text = format!("{}:{line}{column}: {message}", file.name());
        if let Some(excerpt) = self.0.get(&file).and_then(|source| source.line(line)) {
            text += "\n    ";
            text.extend(excerpt.trim().chars().take(LONGEST_EXCERPT));
        }
        text
    }
}
