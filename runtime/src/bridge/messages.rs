//! Reads `mlir-opt`'s standard error back into diagnostics at the user's locations.

use rustc_hash::FxHashMap;
use transform_ir::{Diagnostic, FileId, Location, OpName, Severity};

use super::process::INPUT_NAME;
use super::report::PREFIX;

const SEVERITIES: [(&str, Severity); 4] = [
    (": error: ", Severity::Error),
    (": warning: ", Severity::Warning),
    (": remark: ", Severity::Remark),
    (": note: ", Severity::Note),
];

/// A diagnostic or a note, as it was printed.
pub(super) struct Message {
    pub severity: Severity,
    /// The file, line and column in its heading.
    pub position: Location,
    pub text: String,
}

/// What a report says of a value or of params.
pub(super) struct Remark {
    pub position: Location,
    pub text: String,
    pub note: String,
}

#[derive(Default)]
pub(super) struct Messages {
    /// Each diagnostic, followed by its notes.
    pub all: Vec<Message>,
    pub remarks: Vec<Remark>,
    /// What was printed before the first diagnostic.
    pub other_text: String,
}

impl Messages {
    pub fn read(stderr: &str) -> Self {
        let mut this = Self::default();
        let mut messages: Vec<Message> = Vec::new();
        let mut lines = stderr.lines().peekable();
        while let Some(line) = lines.next() {
            // The tool quotes the source, which is done again when the diagnostic is shown.
            if !messages.is_empty() && lines.next_if(|next| next.trim() == "^").is_some() {
                continue;
            }
            match (read_heading(line), messages.last_mut()) {
                (Some(message), _) => messages.push(message),
                (None, Some(last)) => last.text.extend(["\n", line]),
                (None, None) => this.other_text.extend([line, "\n"]),
            }
        }
        // These notes only spell out the location above them.
        messages.retain(|it| it.severity != Severity::Note || it.text != "called from");

        let mut is_in_remark = false;
        for Message { severity, position, text } in messages {
            match (severity, this.remarks.last_mut()) {
                (Severity::Note, Some(remark)) if is_in_remark => remark.note += &text,
                _ if text.contains(PREFIX) && severity == Severity::Remark => {
                    is_in_remark = true;
                    // A location that names no file is written before the text.
                    let text = text[text.find(PREFIX).unwrap_or(0)..].to_owned();
                    this.remarks.push(Remark { position, text, note: String::new() });
                }
                _ => {
                    is_in_remark = false;
                    this.all.push(Message { severity, position, text });
                }
            }
        }
        this
    }

    pub fn errors(&self) -> impl Iterator<Item = &Message> {
        self.all.iter().filter(|message| message.severity == Severity::Error)
    }

    /// The diagnostics, where `locate` says what each position stands for.
    pub fn diagnostics(&self, locate: impl Fn(Location) -> Location) -> Vec<Diagnostic> {
        let convert = |group: &[Message]| {
            let first =
                Diagnostic::new(group[0].severity, locate(group[0].position), &group[0].text);
            group[1..]
                .iter()
                .fold(first, |all, note| all.with_note(locate(note.position), &note.text))
        };
        self.all.chunk_by(|_, next| next.severity == Severity::Note).map(convert).collect()
    }

    /// The message that points at an op which the tool lacks in a dialect that it has.
    ///
    /// The op has been verified here, so if the tool takes it for no step or descriptor, that is why.
    pub fn about_lacking_op(&self) -> Option<&Message> {
        let phrases = ["op without interface", "unregistered operation"];
        self.all.iter().find(|message| phrases.iter().any(|it| message.text.starts_with(it)))
    }

    /// The op whose custom syntax the tool has stopped at, if it is declared here.
    pub fn unreadable_op(&self) -> Option<OpName> {
        let text = &self.errors().next()?.text;
        let (name, rest) = text.split_once("custom op '")?.1.split_once('\'')?;
        let is_unknown = rest.starts_with(" is unknown") || text.contains("not found for");
        OpName::lookup(name).filter(|_| is_unknown)
    }
}

/// Reads `<file>:<line>:<column>: <severity>: <text>`.
fn read_heading(line: &str) -> Option<Message> {
    let labels = SEVERITIES.iter().filter_map(|&(label, it)| Some((line.find(label)?, label, it)));
    let (at, label, severity) = labels.min_by_key(|&(at, ..)| at)?;
    let position = read_position(&line[..at]).unwrap_or(Location::UNKNOWN);
    Some(Message { severity, position, text: line[at + label.len()..].to_owned() })
}

fn read_position(text: &str) -> Option<Location> {
    let (rest, column) = text.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some(Location::file_line_col(FileId::new(file), line.parse().ok()?, column.parse().ok()?))
}

/// The part of `location` that the heading of a diagnostic shows.
pub(super) fn position_of(location: Location) -> Location {
    let position = location.position();
    position.map_or(Location::UNKNOWN, |(file, line, column)| {
        Location::file_line_col(file, line, column)
    })
}

/// Finds the locations that positions stand for among those of a request. A position in the request's
/// own text, which the user has never seen, stands for `otherwise`.
pub(super) fn locator(
    sent: impl Iterator<Item = Location>,
    otherwise: Location,
) -> impl Fn(Location) -> Location {
    let by_position = std::cell::LazyCell::new(|| {
        let mut by_position = FxHashMap::default();
        for location in sent {
            by_position.entry(position_of(location)).or_insert(location);
        }
        by_position
    });
    move |position| match (position.position(), by_position.get(&position)) {
        (None, _) => position,
        (_, Some(&location)) => location,
        (Some((file, ..)), None) if file.name() == INPUT_NAME => otherwise,
        _ => position,
    }
}
