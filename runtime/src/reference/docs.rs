//! The parts of a doc comment, and how they are made safe for a page.

use std::fmt::Display;

/// Prose, or a fenced block of code.
enum Piece<'a> {
    Line(&'a str),
    Code { language: &'a str, lines: Vec<&'a str> },
}

fn pieces(docs: &str) -> Vec<Piece<'_>> {
    let mut lines = docs.lines();
    let mut pieces = Vec::new();
    while let Some(line) = lines.next() {
        let language = line.trim().trim_start_matches('`');
        let fence = &line.trim()[..line.trim().len() - language.len()];
        pieces.push(match fence.len() {
            0..3 => Piece::Line(line),
            _ => Piece::Code {
                language,
                lines: lines.by_ref().take_while(|line| line.trim() != fence).collect(),
            },
        });
    }
    pieces
}

/// The first paragraph, on one line.
pub(super) fn summary(docs: &str) -> String {
    let lines = docs.trim_start().lines().map(str::trim);
    let first: Vec<&str> =
        lines.take_while(|line| !line.is_empty() && !line.starts_with("```")).collect();
    first.join(" ")
}

/// The contents of the `mlir` code blocks.
pub(crate) fn examples(docs: &str) -> Vec<String> {
    let example = |piece| match piece {
        Piece::Code { language: "mlir", lines } => Some(lines.join("\n")),
        _ => None,
    };
    pieces(docs).into_iter().filter_map(example).collect()
}

/// The whole comment as part of an entry: its headings rank below the entry's, and its blocks end.
pub(super) fn body(docs: &str) -> String {
    let write = |piece| match piece {
        Piece::Line(line) if line.starts_with('#') => format!("##{}\n", escape_tags(line)),
        Piece::Line(line) => format!("{}\n", escape_tags(line)),
        Piece::Code { language, lines } => code_block(language, &lines.join("\n")),
    };
    pieces(docs.trim()).into_iter().map(write).collect()
}

/// A fence longer than any run of backticks in `code`.
pub(super) fn code_block(language: &str, code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}\n")
}

/// A line that names each of `items`, or nothing if there are none.
pub(super) fn listing(subject: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| format!("`{item}`")).collect();
    if items.is_empty() { String::new() } else { format!("{subject}: {}.\n", items.join(", ")) }
}

/// `text` as the content of a table's cell.
pub(super) fn cell(text: &str) -> String {
    escape_tags(&text.split_whitespace().collect::<Vec<_>>().join(" ")).replace('|', "\\|")
}

/// Keeps `tensor<f32>` from being taken for HTML, outside code spans.
fn escape_tags(line: &str) -> String {
    let parts: Vec<&str> = line.split('`').collect();
    let escape = |(index, part): (usize, &&str)| {
        let is_code = index % 2 == 1 && index + 1 < parts.len();
        if is_code { part.to_string() } else { part.replace('<', "&lt;") }
    };
    parts.iter().enumerate().map(escape).collect::<Vec<_>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_cell() {
        assert_eq!(cell("a | b\n\n<td> `x<y|z>` `<b>"), "a \\| b &lt;td> `x<y\\|z>` `&lt;b>");
    }

    #[test]
    fn a_comment_cannot_leave_its_entry() {
        let docs = "Does\nthis.\n\n# Limits\n```mlir\n#map = x<y>";
        assert_eq!(summary(docs), "Does this.");
        assert_eq!(examples(docs), ["#map = x<y>"]);
        assert_eq!(body(docs), "Does\nthis.\n\n### Limits\n```mlir\n#map = x<y>\n```\n");
    }
}
