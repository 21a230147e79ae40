//! Telling listeners what patterns do, and checking that patterns tell the truth.

use super::Matched;
use crate::{Diagnostic, Location, Op, OpName, Refusal, Rewriter};

/// Which attempts to apply a pattern a [`Listener`](crate::Listener) hears of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum PatternReports {
    /// None.
    #[default]
    None,
    /// Those that rewrote their op.
    Applied,
    /// All, each refusal with its reason.
    All,
}

/// One attempt to apply a pattern.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PatternAttempt<'a> {
    /// The name of the pattern.
    pub pattern: &'a str,
    /// The name of the op that it was tried on, which may be gone by now.
    pub op_name: OpName,
    /// Where that op was.
    pub location: Location,
    /// Why the pattern did not apply, if it did not.
    pub refusal: Option<&'a Refusal>,
}

#[derive(Default)]
pub(crate) struct PatternWatch {
    reports: PatternReports,
    checks: bool,
    /// What the running pattern has given as its reason.
    refusal: Option<Refusal>,
}

impl Rewriter {
    /// Has listeners told of patterns, through [`Listener::pattern_tried`](crate::Listener::pattern_tried).
    pub fn report_patterns(&mut self, reports: PatternReports) {
        self.patterns.reports = reports;
    }

    /// Which patterns listeners are told of. Anything but none means that the run is being traced.
    pub fn pattern_reports(&self) -> PatternReports {
        self.patterns.reports
    }

    /// Turns on or off a check that is meant for tests. It emits an error for a pattern that changes
    /// the IR and then refuses, and undoes the change; and for one that succeeds without a change.
    pub fn check_patterns(&mut self, checks: bool) {
        self.patterns.checks = checks;
    }

    /// Whether `outcome` is a match. If it is not, the reason goes to whoever watches patterns.
    ///
    /// `#[pattern]` makes of a function `f` the closure `|op, rw| { let it = f(op, rw); rw.matched(it) }`.
    #[inline]
    pub fn matched(&mut self, outcome: Matched) -> bool {
        let Err(refusal) = outcome else { return true };
        if !refusal.is_unread() {
            self.keep_refusal(refusal);
        }
        false
    }

    #[cold]
    fn keep_refusal(&mut self, refusal: Refusal) {
        self.patterns.refusal = Some(refusal);
    }

    #[inline]
    pub(crate) fn reads_refusals(&self) -> bool {
        self.patterns.reports == PatternReports::All || self.patterns.checks
    }

    /// Runs one pattern on `op`.
    #[inline]
    pub(super) fn try_pattern<'a>(
        &mut self,
        op: Op,
        name: impl FnOnce() -> &'a str,
        rewrite: impl Fn(&mut Rewriter) -> bool,
    ) -> bool {
        self.position_before(op);
        if self.patterns.reports == PatternReports::None && !self.patterns.checks {
            return rewrite(self);
        }
        self.try_watched_pattern(op, name(), &rewrite)
    }

    #[cold]
    fn try_watched_pattern(
        &mut self,
        op: Op,
        pattern: &str,
        rewrite: &dyn Fn(&mut Rewriter) -> bool,
    ) -> bool {
        let op_name = op.name(self);
        let location = op.location(self);
        let checkpoint = self.patterns.checks.then(|| self.checkpoint());
        let earlier_changes = self.journal_length();
        let has_applied = rewrite(self);
        let outcome = self.outcome(has_applied);
        let refusal = outcome.as_ref().err();
        self.report_attempt(|| PatternAttempt { pattern, op_name, location, refusal });
        let Some(checkpoint) = checkpoint else { return outcome.is_ok() };

        let has_changed = self.journal_length() > earlier_changes;
        let fault = match (&outcome, has_changed) {
            (Ok(()), false) => "succeeded without changing anything".to_owned(),
            (Err(refusal), true) => format!("changed the IR and then refused: {refusal}"),
            _ => {
                self.commit(checkpoint);
                return outcome.is_ok();
            }
        };
        self.rollback(checkpoint);
        let message = format_args!("the pattern '{pattern}' on '{op_name}' {fault}");
        self.emit(Diagnostic::error(location, message));
        false
    }

    /// The outcome of a pattern that has just run, with the reason that it gave to [`matched`](Self::matched).
    pub(crate) fn outcome(&mut self, has_applied: bool) -> Matched {
        let reason = self.patterns.refusal.take();
        if has_applied { Ok(()) } else { Err(reason.unwrap_or_else(|| "it does not match".into())) }
    }

    pub(crate) fn report_attempt<'a>(&self, attempt: impl FnOnce() -> PatternAttempt<'a>) {
        if self.patterns.reports == PatternReports::None {
            return;
        }
        let attempt = attempt();
        if attempt.refusal.is_none() || self.patterns.reports == PatternReports::All {
            self.notify(|listener, ir| listener.pattern_tried(ir, attempt));
        }
    }

    fn journal_length(&self) -> usize {
        self.ir.journal.as_ref().map_or(0, Vec::len)
    }
}
