//! `--trace`: each step with its handles, its time and its changes.

use std::time::Duration;

use similar::TextDiff;
use transform_ir::{Op, PrintOptions, Value, print_op, verify};

use super::{Finished, label, milliseconds};
use crate::{Effects, HandleKind, TransformState};

/// After this long, a diff settles for being less than minimal.
const DIFF_EFFORT: Duration = Duration::from_secs(1);
const CONTEXT_LINES: usize = 2;

#[derive(Default)]
pub(super) struct Trace {
    /// The payload as it was last shown.
    payload: String,
}

impl Trace {
    pub fn begin(&mut self, step: Op, state: &TransformState) -> String {
        if state.depth() == 0 {
            self.payload = print_payload(state);
        }
        let operands = sizes(state, step.operands(state).iter().copied());
        indented(state, &format!("> {}{operands}", label(state, step)))
    }

    pub fn end(&mut self, finished: &Finished, state: &TransformState) -> String {
        let &Finished { step, failure, total, was_delegated, .. } = finished;
        let outcome = match failure {
            None => format!("done{}", sizes(state, step.results(state))),
            Some(failure) if failure.is_silenceable() => format!("failed silenceably ({failure})"),
            Some(failure) => format!("failed ({failure})"),
        };
        let place = if was_delegated { " by mlir-opt" } else { "" };
        let mut text =
            format!("< {} {outcome} in {:.3} ms{place}\n", step.name(state), milliseconds(total));
        if Effects::of(state, step).modifies_payload() {
            let (before, after) = (std::mem::take(&mut self.payload), print_payload(state));
            let diff = TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(&before, &after);
            text += &diff
                .unified_diff()
                .context_radius(CONTEXT_LINES)
                .missing_newline_hint(false)
                .to_string();
            self.payload = after;
        }
        indented(state, &text)
    }
}

fn print_payload(state: &TransformState) -> String {
    let root = state.payload_root();
    if root.is_erased(state) {
        return String::new();
    }
    let mut options = PrintOptions::default();
    options.local_scope = true;
    // Custom syntax is only defined for valid ops.
    options.generic = verify(state, root).is_err();
    print_op(state, root, options)
}

/// Such as ` [2 ops, 1 param]`.
fn sizes(state: &TransformState, handles: impl Iterator<Item = Value>) -> String {
    let size = |handle| {
        let Some(payload) = state.payload(handle) else { return "invalid".to_owned() };
        let noun = match payload.kind() {
            HandleKind::Op => "op",
            HandleKind::Value => "value",
            HandleKind::Param => "param",
        };
        format!("{} {noun}{}", payload.len(), if payload.len() == 1 { "" } else { "s" })
    };
    let sizes: Vec<String> = handles.map(size).collect();
    if sizes.is_empty() { String::new() } else { format!(" [{}]", sizes.join(", ")) }
}

fn indented(state: &TransformState, text: &str) -> String {
    let indent = "  ".repeat(state.depth());
    text.lines().flat_map(|line| [&indent, line, "\n"]).collect()
}
