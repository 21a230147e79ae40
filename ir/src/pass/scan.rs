//! Splitting of pipelines and options, in which braces and quotes protect separators.

/// The offset of the first separator outside braces and quotes, or else the length of `text`.
pub(super) fn find_separator(
    text: &str,
    is_separator: impl Fn(char) -> bool,
) -> Result<usize, String> {
    let mut depth = 0usize;
    let mut quote = None;
    for (offset, character) in text.char_indices() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (Some(_), _) => {}
            (None, _) if depth == 0 && is_separator(character) => return Ok(offset),
            (None, '"' | '\'') => quote = Some(character),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.checked_sub(1).ok_or("unexpected '}'")?,
            _ => {}
        }
    }
    match quote {
        Some(open) => Err(format!("missing closing {open}")),
        None if depth > 0 => Err("missing closing '}'".into()),
        None => Ok(text.len()),
    }
}

/// The trimmed, non-empty pieces between separators.
pub(super) fn split(mut text: &str, is_separator: fn(char) -> bool) -> Result<Vec<&str>, String> {
    let mut pieces = Vec::new();
    loop {
        text = text.trim_start_matches(|c: char| is_separator(c) || c.is_whitespace());
        if text.is_empty() {
            return Ok(pieces);
        }
        let (piece, rest) = text.split_at(find_separator(text, is_separator)?);
        pieces.push(piece.trim_end());
        text = rest;
    }
}

/// `text` without the braces or quotes that enclose all of it.
pub(super) fn unwrap(text: &str) -> &str {
    let inside = |(open, close): (char, char)| {
        let inner = text.strip_prefix(open)?.strip_suffix(close)?;
        // The first and last characters of `{a},{b}` are not a pair.
        (find_separator(inner, |c| c == close) == Ok(inner.len())).then_some(inner)
    };
    [('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(inside).unwrap_or(text)
}
