//! What `--trace` and `--explain-patterns` say of patterns.

use rustc_hash::FxHashSet;
use transform_ir::{PatternAttempt, PatternReports};

use super::describe;

pub(super) struct PatternTrace {
    /// The patterns whose refusals are shown: all if it is empty, and none if it is `None`.
    explained: Option<Vec<String>>,
    /// Those of them that have not been tried on any op.
    untried: Vec<String>,
    /// A driver goes over the same op sweep after sweep.
    shown_refusals: FxHashSet<String>,
}

impl PatternTrace {
    pub fn new(explained: Option<Vec<String>>) -> Self {
        let untried = explained.clone().unwrap_or_default();
        Self { explained, untried, shown_refusals: FxHashSet::default() }
    }

    pub fn reports(&self) -> PatternReports {
        if self.explained.is_some() { PatternReports::All } else { PatternReports::Applied }
    }

    /// Lets the next step repeat what earlier ones have said.
    pub fn forget(&mut self) {
        self.shown_refusals.clear();
    }

    /// A line for each name that has had nothing said of it, which may be a typo.
    pub fn warnings(&self) -> String {
        let warning = |name| format!("warning: no pattern called '{name}' was tried on any op\n");
        self.untried.iter().map(warning).collect()
    }

    /// The line for `attempt`, if it gets one.
    pub fn line(&mut self, attempt: PatternAttempt) -> Option<String> {
        let PatternAttempt { pattern, op_name, location, refusal, .. } = attempt;
        self.untried.retain(|name| name != pattern);
        let op = || describe(op_name.as_str(), location);
        let Some(refusal) = refusal else { return Some(format!("* {pattern} rewrote {}", op())) };
        let explained = self.explained.as_ref()?;
        if !explained.is_empty() && explained.iter().all(|name| name != pattern) {
            return None;
        }
        let mut line = format!("  {pattern} refused {}: {refusal}", op());
        let place = refusal.location().map(|location| (location, "in the way"));
        for (location, note) in place.into_iter().chain(refusal.notes()) {
            line += &format!(" ({})", describe(note, location));
        }
        self.shown_refusals.insert(line.clone()).then_some(line)
    }
}
