//! Lays pieces of Rust out as rustfmt would. It cannot do that for us inside macros' arguments.

pub(crate) const WIDTH: usize = 100;
const INDENT: &str = "    ";

/// Each line of `text`, one level deeper.
pub(crate) fn indent(text: &str) -> String {
    let deeper =
        |line: &str| if line.is_empty() { String::new() } else { format!("{INDENT}{line}") };
    text.lines().map(deeper).collect::<Vec<_>>().join("\n")
}

/// `head { body }`.
pub(crate) fn block(head: &str, body: &str) -> String {
    if body.is_empty() {
        format!("{head} {{}}")
    } else {
        format!("{head} {{\n{}\n}}", indent(body))
    }
}

/// `open` and `close` around `arguments`: on one line if that is no wider than `width`.
pub(crate) fn call(open: &str, arguments: &[String], close: &str, width: usize) -> String {
    let flat = format!("{open}{}{close}", arguments.join(", "));
    if flat.len() <= width && !flat.contains('\n') {
        return flat;
    }
    format!("{open}\n{}\n{close}", indent(&arguments.join(",\n")))
}

/// `#[name(arguments)]`, or `#[name]`.
pub(crate) fn attribute(name: &str, arguments: &[String]) -> String {
    match arguments {
        [] => format!("#[{name}]"),
        _ => call(&format!("#[{name}("), arguments, ")]", WIDTH - INDENT.len()),
    }
}

/// A field of a struct, below its docs and its marker.
pub(crate) fn field(docs: &str, marker: &str, ident: &str, ty: &str) -> String {
    let marker = if marker.is_empty() { String::new() } else { format!("{marker}\n") };
    format!("{}{marker}{ident}: {ty},", doc_comment(docs, ""))
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` on one line, as a string literal.
pub(crate) fn string(text: &str) -> String {
    format!("{:?}", one_line(text))
}

/// `text` in lines that start with `prefix`.
pub(crate) fn wrap(prefix: &str, text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= WIDTH - INDENT.len() => {
                line.push(' ');
                line.push_str(word);
            }
            _ => lines.push(format!("{prefix} {word}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// A `summary` as a sentence, and then the Markdown of a `description`.
pub(crate) fn doc_comment(summary: &str, description: &str) -> String {
    let mut sentence = one_line(summary);
    if let Some(first) = sentence.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    if !sentence.is_empty() && !sentence.ends_with(['.', '?', '!']) {
        sentence.push('.');
    }
    let mut comment = wrap("///", &sentence);
    let lines = markdown_lines(description);
    if !comment.is_empty() && !lines.is_empty() {
        comment.push_str("///\n");
    }
    for line in lines {
        comment += format!("/// {line}").trim_end();
        comment.push('\n');
    }
    comment
}

/// The lines of a description, with nothing left in it that rustdoc would run as a test.
fn markdown_lines(description: &str) -> Vec<String> {
    const INDENT_OF_CODE: usize = 4;
    let text = description.replace('\t', INDENT).replace('\r', "");
    let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
    // The first line follows TableGen's opening quote, so it is not indented like the others.
    let filled = text.lines().skip(1).filter(|line| !line.trim().is_empty());
    let margin = filled.map(depth).min().unwrap_or(0);
    let mut lines = Vec::new();
    let mut is_in_fence = false;
    for line in text.trim().lines() {
        let line = &line[depth(line).min(margin)..];
        let fence = line.trim().strip_prefix("```").filter(|rest| !rest.contains('`'));
        let written = match fence {
            Some("") if is_in_fence => "```".to_owned(),
            Some(after) if is_in_fence => {
                lines.push("```".to_owned());
                after.trim().to_owned()
            }
            Some("") => "```text".to_owned(),
            Some(language) => format!("```{language}"),
            None if is_in_fence => line.to_owned(),
            None => line[depth(line).saturating_sub(INDENT_OF_CODE - 1)..].to_owned(),
        };
        lines.push(written);
        is_in_fence ^= fence.is_some();
    }
    lines.extend(is_in_fence.then(|| "```".to_owned()));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_stays_a_comment_and_holds_no_doctest() {
        let description =
            "\r\n    Text.\r\n\r\n          deep();\r\n    ```\r\n      code();\r\n  ";
        let expected = "/// Adds two.\n///\n/// Text.\n///\n///    deep();\n/// ```text\n///   code();\n/// ```\n";
        assert_eq!(doc_comment("adds\n two", description), expected);
    }
}
