//! Diagnostics as text, in the `file:line:column: severity: message` form that editors follow.

use std::fmt::Write;

use super::{Diagnostic, SourceMap};
use crate::Location;

/// How many bytes of a line are quoted on each side of the caret.
const EXCERPT_REACH: usize = 160;
const ELLIPSIS: &str = "...";

impl Diagnostic {
    /// The diagnostic and its notes, each with the line it points at and a caret.
    ///
    /// ```
    /// use transform_ir::{Diagnostic, Location, SourceMap};
    ///
    /// let mut sources = SourceMap::default();
    /// let file = sources.add("a.mlir", "return %x").file();
    /// let error = Diagnostic::error(Location::file_line_col(file, 1, 8), "unknown value");
    /// assert_eq!(error.render(&sources), "a.mlir:1:8: error: unknown value\nreturn %x\n       ^\n");
    /// ```
    pub fn render(&self, sources: &SourceMap) -> String {
        let mut text = String::new();
        let mut last_quoted = Location::UNKNOWN;
        for part in std::iter::once(self).chain(self.notes()) {
            let position = part.location().position();
            if let Some((file, line, column)) = position {
                let _ = write!(text, "{}:{line}:{column}: ", file.name());
            }
            let _ = writeln!(text, "{}: {}", part.severity(), part.message());
            if let Some((file, line, column)) = position
                && part.location() != last_quoted
                && let Some(line) = sources.get(file).and_then(|source| source.line(line))
            {
                write_excerpt(&mut text, line, column.saturating_sub(1) as usize);
                last_quoted = part.location();
            }
        }
        text
    }
}

/// Quotes `line` with a caret under the byte at `offset`.
fn write_excerpt(text: &mut String, line: &str, offset: usize) {
    let caret = line.floor_char_boundary(offset);
    let start = line.floor_char_boundary(caret.saturating_sub(EXCERPT_REACH));
    let end = line.floor_char_boundary(caret + EXCERPT_REACH);
    let opening = if start > 0 { ELLIPSIS } else { "" };
    let closing = if end < line.len() { ELLIPSIS } else { "" };

    // Control characters would be obeyed by a terminal rather than shown.
    let visible =
        |c: char| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c };
    text.push_str(opening);
    text.extend(line[start..end].chars().map(visible));
    text.push_str(closing);
    text.push('\n');

    // Repeating the tabs aligns the caret at any tab width.
    let before_caret = opening.chars().chain(line[start..caret].chars());
    text.extend(before_caret.map(|c| if c == '\t' { c } else { ' ' }));
    text.push_str("^\n");
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(line: &str, offset: usize) -> String {
        let mut text = String::new();
        write_excerpt(&mut text, line, offset);
        text
    }

    #[test]
    fn the_caret_counts_characters_and_keeps_tabs() {
        assert_eq!(excerpt("\t\"é\" x", 6), "\t\"é\" x\n\t    ^\n");
        assert_eq!(excerpt("ab", 99), "ab\n  ^\n");
    }

    #[test]
    fn long_lines_are_cut_around_the_caret() {
        let (near, far) = ("a".repeat(EXCERPT_REACH), "a".repeat(1000));
        let expected = format!("...{near}X{}...\n{}^\n", &near[1..], " ".repeat(EXCERPT_REACH + 3));
        assert_eq!(excerpt(&format!("{far}X{far}"), 1000), expected);
    }

    #[test]
    fn a_note_at_the_same_place_does_not_repeat_the_line() {
        let mut sources = SourceMap::default();
        let file = sources.add("notes.mlir", "\u{feff}one\r\ntwo").file();
        let at = |line| Location::file_line_col(file, line, 1);
        let diagnostic = Diagnostic::warning(at(1), "first")
            .with_note(at(1), "same")
            .with_note(at(2), "other")
            .with_note(Location::UNKNOWN, "nowhere");
        expect_test::expect![[r"
            notes.mlir:1:1: warning: first
            one
            ^
            notes.mlir:1:1: note: same
            notes.mlir:2:1: note: other
            two
            ^
            note: nowhere
        "]]
        .assert_eq(&diagnostic.render(&sources));
    }
}
