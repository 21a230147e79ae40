//! The `expected-error {{...}}` comments that `--verify-diagnostics` checks.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use rustc_hash::FxHashSet;

use super::{Diagnostic, Severity, SourceMap};
use crate::{FileId, Location};

static DESIGNATOR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(?<severity>error|note|remark|warning)(?<regex>-re)?[ \t]*(?:@(?<place>[+-][0-9]+|above|below|unknown))?[ \t]*\{\{(?<text>.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The file name and line that a diagnostic must have; `None` for one without a location.
type Place = Option<(&'static str, u32)>;

struct Expectation {
    comment: Location,
    severity: Severity,
    text: String,
    regex: Option<Regex>,
    is_met: bool,
}

impl Expectation {
    fn describes(&self, message: &str) -> bool {
        self.regex.as_ref().map_or_else(|| message.contains(&self.text), |r| r.is_match(message))
    }
}

/// Compares diagnostics with what the comments of a file expect.
///
/// ```
/// use transform_ir::{Diagnostic, Expectations, FileId, Location, SourceMap};
///
/// let file = FileId::new("a.mlir");
/// let mut expectations = Expectations::new(file, "// expected-error @below {{unknown}}\n%x", 1);
/// let error = Diagnostic::error(Location::file_line_col(file, 2, 1), "unknown value");
/// expectations.check(&error, &SourceMap::default());
/// assert!(expectations.into_mismatches().is_empty());
/// ```
#[derive(Default)]
pub struct Expectations {
    by_place: BTreeMap<Place, Vec<Expectation>>,
    files_read: FxHashSet<FileId>,
    mismatches: Vec<Diagnostic>,
    allows_unexpected: bool,
}

impl Expectations {
    /// Reads the comments in `text`, which starts at line `first_line` of `file`.
    pub fn new(file: FileId, text: &str, first_line: u32) -> Self {
        let mut expectations = Self::default();
        expectations.add_file(file, text, first_line);
        expectations
    }

    /// Lets diagnostics that no comment mentions pass.
    pub fn allow_unexpected(&mut self) {
        self.allows_unexpected = true;
    }

    /// Reads the comments of a further file.
    pub fn add_file(&mut self, file: FileId, text: &str, first_line: u32) {
        self.files_read.insert(file);
        let mut last_plain_line = first_line.saturating_sub(1);
        let mut for_next_plain_line = Vec::new();
        for (line, number) in text.lines().zip(first_line..) {
            let found = line.contains("expected-").then(|| DESIGNATOR.captures(line)).flatten();
            let Some(designator) = found else {
                last_plain_line = number;
                for expectation in for_next_plain_line.drain(..) {
                    self.expect(Some((file.name(), number)), expectation);
                }
                continue;
            };
            let column = designator.get(0).map_or(0, |whole| whole.start()) + 1;
            let comment = Location::file_line_col(file, number, column as u32);
            let expectation = match read_designator(&designator, comment) {
                Ok(expectation) => expectation,
                Err(message) => {
                    self.mismatches.push(Diagnostic::error(comment, message));
                    continue;
                }
            };
            let target = match designator.name("place").map(|place| place.as_str()) {
                Some("below") => {
                    for_next_plain_line.push(expectation);
                    continue;
                }
                Some("unknown") => None,
                Some("above") => Some(last_plain_line),
                // No diagnostic is on line 0, so an offset that leaves the file is never met.
                Some(offset) => Some(
                    offset.parse().ok().and_then(|n| number.checked_add_signed(n)).unwrap_or(0),
                ),
                None => Some(number),
            };
            self.expect(target.map(|line| (file.name(), line)), expectation);
        }
        for expectation in for_next_plain_line {
            self.expect(Some((file.name(), 0)), expectation);
        }
    }

    fn expect(&mut self, place: Place, expectation: Expectation) {
        self.by_place.entry(place).or_default().push(expectation);
    }

    /// Checks a diagnostic and its notes. The comments of any other file of `sources` count from
    /// the first diagnostic in it, so a library's do not bind the runs that never reach them.
    pub fn check(&mut self, diagnostic: &Diagnostic, sources: &SourceMap) {
        for part in std::iter::once(diagnostic).chain(diagnostic.notes()) {
            let position = part.location().position();
            if let Some((file, ..)) = position
                && !self.files_read.contains(&file)
                && let Some(source) = sources.get(file)
            {
                self.add_file(file, source.text(), 1);
            }
            self.check_part(part, position.map(|(file, line, _)| (file.name(), line)));
        }
    }

    fn check_part(&mut self, part: &Diagnostic, place: Place) {
        let severity = part.severity();
        let candidates = self.by_place.get_mut(&place).into_iter().flatten();
        let best = candidates
            .filter(|expectation| expectation.describes(part.message()))
            .min_by_key(|expectation| (expectation.severity != severity, expectation.is_met));
        let mismatch = match best {
            Some(expectation) if expectation.severity == severity => {
                expectation.is_met = true;
                return;
            }
            _ if self.allows_unexpected => return,
            Some(Expectation { comment, severity: expected, .. }) => Diagnostic::error(
                *comment,
                format!("'{severity}' diagnostic emitted when expecting a '{expected}'"),
            ),
            None => {
                let message = format!("unexpected {severity}: {}", part.message());
                Diagnostic::error(part.location(), message)
            }
        };
        self.mismatches.push(mismatch);
    }

    /// An error for each unexpected diagnostic and each expectation that was not met.
    pub fn into_mismatches(mut self) -> Vec<Diagnostic> {
        for Expectation { comment, severity, text, is_met, .. } in self.by_place.values().flatten()
        {
            if !is_met {
                let message = format!("expected {severity} \"{text}\" was not produced");
                self.mismatches.push(Diagnostic::error(*comment, message));
            }
        }
        self.mismatches
    }
}

fn read_designator(designator: &Captures, comment: Location) -> Result<Expectation, String> {
    let severity = match &designator["severity"] {
        "error" => Severity::Error,
        "warning" => Severity::Warning,
        "remark" => Severity::Remark,
        _ => Severity::Note,
    };
    let text = designator["text"].to_owned();
    let regex = designator.name("regex").map(|_| compile(&text)).transpose()?;
    Ok(Expectation { comment, severity, text, regex, is_met: false })
}

/// Compiles literal text in which each `{{...}}` is a regular expression.
fn compile(mut text: &str) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((literal, rest)) = text.split_once("{{") {
        let (expression, rest) =
            rest.split_once("}}").ok_or("found start of regex with no end '}}'")?;
        pattern += &format!("{}(?:{expression})", regex_lite::escape(literal));
        text = rest;
    }
    pattern += &regex_lite::escape(text);
    Regex::new(&pattern).map_err(|error| format!("invalid regex: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mismatches between `text` and errors at the given lines, where 0 means nowhere.
    fn mismatches(text: &str, errors: &[(u32, &str)]) -> Vec<String> {
        let file = FileId::new("expectations.mlir");
        let mut expectations = Expectations::new(file, text, 1);
        for &(line, message) in errors {
            let location =
                if line == 0 { Location::UNKNOWN } else { Location::file_line_col(file, line, 1) };
            expectations.check(&Diagnostic::error(location, message), &SourceMap::default());
        }
        expectations.into_mismatches().iter().map(|error| error.message().to_owned()).collect()
    }

    #[test]
    fn every_way_to_name_a_line() {
        let text = "// expected-error @below {{a}}\r\n\
                    // expected-error@+1 {{b}}\n\
                    op\n\
                    // expected-error @-1 {{c}}\n\
                    // expected-error @above {{d}}\n\
                    op // expected-error {{e}} \n\
                    // expected-error @unknown {{f}}";
        let errors = [(3, "a"), (3, "b"), (3, "c"), (3, "d"), (6, "an e"), (0, "f")];
        assert_eq!(mismatches(text, &errors), [""; 0]);
    }

    #[test]
    fn only_braced_parts_are_regular_expressions() {
        let text = "op // expected-error-re {{got (a.b) {{[0-9]+|none}} times}}";
        assert_eq!(mismatches(text, &[(1, "got (a.b) 12 times")]), [""; 0]);
        assert_eq!(mismatches(text, &[(1, "got (axb) 12 times")]).len(), 2);
        assert!(mismatches("// expected-error-re {{{{(}}}}", &[])[0].starts_with("invalid regex"));
    }

    #[test]
    fn each_kind_of_mismatch_is_reported() {
        let text = "op // expected-remark {{a}}\n// expected-error @below {{b}}";
        let expected = [
            "'error' diagnostic emitted when expecting a 'remark'",
            "unexpected error: b",
            "expected error \"b\" was not produced",
            "expected remark \"a\" was not produced",
        ];
        assert_eq!(mismatches(text, &[(1, "a"), (1, "b")]), expected);
    }
}
