//! Reads `mlir-opt`'s standard error back into diagnostics at the user's locations.

use transform_ir::{Diagnostic, Location, Severity};

use super::markers::{self, Markers, Origin};
use super::request::read_slot;

const SEVERITIES: [(&str, Severity); 4] = [
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("remark: ", Severity::Remark),
    ("note: ", Severity::Note),
];

/// A value that a handle held, as a remark described it.
pub(super) struct ValueReport {
    /// The index of the handle, and the position in it.
    pub slot: (usize, usize),
    /// What the value's location stood for.
    pub origin: Option<Origin>,
    pub is_argument: bool,
    /// Which result or argument it is.
    pub number: usize,
}

#[derive(Default)]
pub(super) struct Messages {
    pub diagnostics: Vec<Diagnostic>,
    pub values: Vec<ValueReport>,
    /// What was printed before the first diagnostic.
    pub other_text: String,
    /// An op that `mlir-opt` lacks, though it has its dialect.
    pub unknown_op: Option<Origin>,
    /// The origin and text of each error that has an origin.
    errors: Vec<(Origin, String)>,
}

struct Message {
    severity: Severity,
    origin: Option<Origin>,
    location: Location,
    text: String,
}

impl Messages {
    /// Messages about the request's own text are placed at `step`.
    pub fn read(stderr: &str, markers: &Markers, step: Location) -> Self {
        let mut all = Self::default();
        let mut messages: Vec<Message> = Vec::new();
        for line in stderr.lines() {
            match (read_heading(line, markers, step), messages.last_mut()) {
                (Some(message), _) => messages.push(message),
                // A quoted line of the request, which the user has never seen.
                (None, Some(last)) if line.trim() == "^" => {
                    last.text.truncate(last.text.rfind('\n').unwrap_or(last.text.len()));
                }
                (None, Some(last)) => last.text.extend(["\n", line]),
                (None, None) => all.other_text.extend([line, "\n"]),
            }
        }
        for group in messages.chunk_by(|_, next| next.severity == Severity::Note) {
            all.add(&group[0], &group[1..]);
        }
        all
    }

    fn add(&mut self, message: &Message, notes: &[Message]) {
        let Message { severity, origin, location, text } = message;
        if let Some(slot) = read_slot(text.lines().next().unwrap_or_default()) {
            self.values.extend(notes.iter().find_map(|note| {
                let (kind, rest) = note.text.split_once('#')?;
                let number = rest.split_whitespace().next()?.parse().ok()?;
                Some(ValueReport {
                    slot,
                    origin: *origin,
                    is_argument: kind.contains("argument"),
                    number,
                })
            }));
            return;
        }
        if let (Severity::Error, Some(origin)) = (severity, origin) {
            self.errors.push((*origin, text.clone()));
        }
        // The steps have been verified here, so an op that mlir-opt takes for no descriptor is one it lacks.
        let lacking = notes.iter().find(|note| note.text.starts_with("op without interface"));
        let unknown = lacking.or(text.starts_with("unregistered operation").then_some(message));
        self.unknown_op = self.unknown_op.or(unknown.and_then(|message| message.origin));
        let diagnostic = Diagnostic::new(*severity, *location, text);
        self.diagnostics.push(
            notes.iter().fold(diagnostic, |all, note| all.with_note(note.location, &note.text)),
        );
    }

    /// The index of a reported handle that one of the steps turned out to invalidate.
    pub fn invalidated_report(&self) -> Option<usize> {
        self.errors.iter().find_map(|(origin, text)| match origin {
            Origin::Report(index) if text.contains("invalidated") => Some(*index),
            _ => None,
        })
    }
}

/// Reads `<file>:<line>:<column>: <severity>: <text>`.
fn read_heading(line: &str, markers: &Markers, step: Location) -> Option<Message> {
    let (place, rest) = line.split_once(": ")?;
    let (severity, text) = SEVERITIES
        .iter()
        .find_map(|&(label, severity)| Some((severity, rest.strip_prefix(label)?)))?;
    let mut parts = place.split(':');
    let (file, line) = (parts.next()?, parts.next().and_then(|line| line.parse().ok()));
    let (origin, location) =
        match line.filter(|_| file == markers::FILE).and_then(|line| markers.at_line(line)) {
            Some((origin, location)) => (Some(origin), location),
            None if file == "<unknown>" => (None, Location::UNKNOWN),
            None => (None, step),
        };
    Some(Message { severity, origin, location, text: text.to_owned() })
}
