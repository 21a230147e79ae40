//! What the page takes from the user's files: the names of values, and lines to quote.

use indexmap::IndexSet;
use transform_ir::{Diagnostic, Ir, Location, Severity, SourceMap, Value, ValueOwner};

/// Longer lines and params are cut.
const MOST_CHARACTERS: usize = 400;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
    /// Empty if the file is not at hand.
    pub quote: String,
}

/// A diagnostic or a note.
pub(super) struct Message {
    pub severity: Severity,
    pub text: String,
    pub place: Option<usize>,
}

#[derive(Default)]
pub(super) struct Places(pub IndexSet<Place>);

impl Places {
    pub fn add(&mut self, location: Location, sources: &SourceMap) -> Option<usize> {
        let (file, line, column) = location.position()?;
        let quote = sources.get(file).and_then(|source| source.line(line)).unwrap_or_default();
        let place = Place { file: file.name(), line, column, quote: shortened(quote.trim()) };
        Some(self.0.insert_full(place).0)
    }

    /// Each diagnostic, followed by its notes.
    pub fn messages(&mut self, diagnostics: &[Diagnostic], sources: &SourceMap) -> Vec<Message> {
        let all = diagnostics.iter().flat_map(|it| std::iter::once(it).chain(it.notes()));
        all.map(|it| Message {
            severity: it.severity(),
            text: it.message().to_owned(),
            place: self.add(it.location(), sources),
        })
        .collect()
    }
}

pub(super) fn shortened(text: &str) -> String {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The name that stands at the location of `value`, with its `%` and without a result number.
pub(super) fn name_in_source(ir: &Ir, value: Value, sources: &SourceMap) -> Option<String> {
    let (file, line, column) = value.location(ir).position()?;
    let text = sources.get(file)?.line(line)?;
    let (before, after) = text.split_at_checked(column.checked_sub(1)? as usize)?;
    let name = match value.owner(ir) {
        ValueOwner::Argument(..) => after.strip_prefix('%')?.split(|c| !is_in_name(c)).next()?,
        ValueOwner::Result(op, number) => result_name(before, op.results(ir).len() - number)?,
    };
    (!name.is_empty()).then(|| format!("%{name}"))
}

/// In text that ends as `%a, %b:2 = ` does, the name of a result. The last result is number 1.
fn result_name(text: &str, mut number_from_end: usize) -> Option<&str> {
    let mut rest = text.trim_end().strip_suffix('=')?;
    loop {
        let (before, group) = rest.rsplit_once('%')?;
        let (name, size) = group.trim_end().split_once(':').unwrap_or((group.trim_end(), "1"));
        let size: usize = size.parse().ok()?;
        if number_from_end <= size {
            return name.chars().all(is_in_name).then_some(name);
        }
        number_from_end -= size;
        rest = before.trim_end().strip_suffix(',')?;
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "$._-".contains(character)
}
