//! Taking the text of a pipeline apart, so that its passes can run in different tools.

use super::pipeline::{MAX_NESTING, eat};
use super::{PipelineError, scan};

/// One pass in the text of a pipeline.
///
/// A nested pipeline runs on ops that are isolated from each other, so `f(a, b)` does what
/// `f(a), f(b)` does, and a pipeline can be cut between any two entries.
///
/// ```
/// use transform_ir::pass::PipelineEntry;
///
/// let entries = PipelineEntry::list("builtin.module(func.func(a{x=1}, b), c)").unwrap();
/// assert_eq!((entries[0].name, entries[0].options), ("a", "{x=1}"));
/// assert_eq!(PipelineEntry::join(&entries[1..]), "builtin.module(func.func(b),c)");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineEntry<'a> {
    /// The names of the ops that it is nested in, outermost first.
    anchors: Vec<&'a str>,
    /// The name of the pass, which need not be registered.
    pub name: &'a str,
    /// Its options, with their braces.
    pub options: &'a str,
}

impl<'a> PipelineEntry<'a> {
    /// The passes in `text`, which has the syntax of `--pass-pipeline`.
    pub fn list(text: &'a str) -> Result<Vec<Self>, PipelineError> {
        let syntax = |message: &str| PipelineError::Syntax(message.to_owned());
        let mut rest = text;
        let mut anchors = Vec::new();
        let mut entries = Vec::new();
        loop {
            let end = scan::find_separator(rest, |c| matches!(c, ',' | '(' | ')'))
                .map_err(PipelineError::Syntax)?;
            let head = rest[..end].trim();
            rest = &rest[end..];
            if eat(&mut rest, '(') {
                anchors.push(head);
                if anchors.len() > MAX_NESTING {
                    return Err(syntax(&format!("nested more than {MAX_NESTING} deep")));
                }
                continue;
            }
            if anchors.is_empty() {
                return Err(syntax(
                    "wrap it in the op that it runs on, as in 'builtin.module(...)'",
                ));
            }
            if !head.is_empty() {
                let (name, options) = head.split_at(head.find('{').unwrap_or(head.len()));
                entries.push(Self { anchors: anchors.clone(), name: name.trim_end(), options });
            }
            while !anchors.is_empty() && eat(&mut rest, ')') {
                anchors.pop();
            }
            match anchors.last() {
                None if rest.is_empty() => return Ok(entries),
                None => return Err(syntax(&format!("unexpected '{rest}'"))),
                Some(_) if eat(&mut rest, ',') => {}
                Some(open) => return Err(syntax(&format!("expected ')' to close '{open}('"))),
            }
        }
    }

    /// The text of a pipeline that has just these entries of one list.
    pub fn join(entries: &[Self]) -> String {
        let spell = |entry: &Self| {
            let pass = format!("{}{}", entry.name, entry.options);
            entry.anchors[1..].iter().rfold(pass, |inner, anchor| format!("{anchor}({inner})"))
        };
        let passes: Vec<String> = entries.iter().map(spell).collect();
        format!("{}({})", entries.first().map_or("any", |entry| entry.anchors[0]), passes.join(","))
    }
}
