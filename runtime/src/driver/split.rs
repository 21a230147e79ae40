//! The parts of a file under `--split-input-file`.

/// A piece of the input that is handled by itself.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Part<'a> {
    pub text: &'a str,
    pub first_line: u32,
}

/// Splits `text` at the lines that hold nothing but `marker`.
pub(super) fn parts<'a>(text: &'a str, marker: Option<&str>) -> Vec<Part<'a>> {
    let mut parts = Vec::new();
    let (mut start, mut first_line) = (0, 1);
    if let Some(marker) = marker.filter(|marker| !marker.is_empty()) {
        let mut offset = 0;
        for (line, next_line) in text.split_inclusive('\n').zip(2..) {
            if line.trim() == marker {
                parts.push(Part { text: &text[start..offset], first_line });
                (start, first_line) = (offset + line.len(), next_line);
            }
            offset += line.len();
        }
    }
    parts.push(Part { text: &text[start..], first_line });
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_lines_split() {
        let found = parts("a\r\n  // -----\r\nb\n// -------\n// -----", Some("// -----"));
        let found: Vec<_> = found.iter().map(|part| (part.first_line, part.text)).collect();
        assert_eq!(found, [(1, "a\r\n"), (3, "b\n// -------\n"), (6, "")]);
    }
}
