//! Runs the steps that have no native implementation in the user's `mlir-opt`.
//!
//! Each handoff is one text that holds the payload and a script of three parts: one that
//! rebuilds the handles, the steps themselves, and one that marks what the handles hold
//! afterwards. The answer is merged into the payload through the rewriter, so it can be rolled
//! back like any other change. `docs/fallback.md` has the user's view.

mod child;
mod markers;
mod merge;
mod messages;
mod process;
mod request;
mod response;
mod writer;

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use rustc_hash::FxHashSet;
use transform_ir::{Diagnostic, Severity};

use self::markers::Origin;
use self::messages::Messages;
use self::request::{ANSWER_FOLLOWS, Plan, Request};
use self::response::Response;
use crate::{Failure, Fallback, Handoff, Outcome};

/// A [`Fallback`] that starts `mlir-opt` 22 for each run of steps.
///
/// ```
/// use std::rc::Rc;
/// use transform_runtime::{Interpreter, bridge::MlirOpt};
///
/// let mut interpreter = Interpreter::new();
/// interpreter.set_fallback(Rc::new(MlirOpt::new("mlir-opt-22")));
/// ```
#[derive(Debug)]
pub struct MlirOpt {
    program: PathBuf,
    timeout: Duration,
    reproducer: Option<PathBuf>,
    has_right_version: Cell<bool>,
}

/// What one process made of a request.
struct Attempt {
    request: Request,
    messages: Messages,
    /// `None` if it reported a failure.
    stdout: Option<String>,
}

impl MlirOpt {
    /// How long one process may take, unless [`with_timeout`](Self::with_timeout) says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

    /// Uses `program`, which is a path or a name to look up in `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let (program, timeout) = (program.into(), Self::DEFAULT_TIMEOUT);
        Self { program, timeout, reproducer: None, has_right_version: Cell::new(false) }
    }

    /// Ends a process that takes longer than `timeout`, and fails its step.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Saves to `path` the input on which a process crashes or hangs.
    pub fn with_reproducer(self, path: impl Into<PathBuf>) -> Self {
        Self { reproducer: Some(path.into()), ..self }
    }

    /// Runs the plan, and again if the answer shows that a reported handle had become invalid.
    fn attempt(&self, handoff: &Handoff, plan: &mut Plan) -> Outcome<Attempt> {
        loop {
            let request = Request::write(handoff, plan)?;
            let step = handoff.steps()[0].location(handoff.ir());
            let finished = self.transform(&request.text, step)?;
            let messages = Messages::read(&finished.stderr, &request.markers, step);
            if !finished.has_succeeded() {
                if let Some(index) = messages.invalidated_report() {
                    plan.reports[index].is_invalidated = true;
                    continue;
                }
                if let Some(Origin::Step(op)) = messages.unknown_op {
                    return Err(rust_only(handoff, op));
                }
                if !messages.diagnostics.iter().any(is_error) {
                    return Err(self.broken(
                        "failed without an error",
                        &finished,
                        &request.text,
                        step,
                    ));
                }
            }
            let stdout = String::from_utf8_lossy(&finished.stdout).into_owned();
            if finished.has_succeeded() && !stdout.contains(ANSWER_FOLLOWS) {
                return Err(self.broken("printed no answer", &finished, &request.text, step));
            }
            let stdout = finished.has_succeeded().then_some(stdout);
            return Ok(Attempt { request, messages, stdout });
        }
    }
}

impl Fallback for MlirOpt {
    fn run(&self, handoff: &mut Handoff) -> Outcome {
        self.check_version()?;
        let mut plan = Plan::new(handoff);
        let mut errors = Vec::new();
        loop {
            let Attempt { request, messages, stdout } = self.attempt(handoff, &mut plan)?;
            let Some(stdout) = stdout else {
                // A failed process prints no payload, and does not say whether its failure was
                // silenceable. Asking again with failures suppressed answers both.
                if !plan.suppresses_failures {
                    plan.suppresses_failures = true;
                    errors = messages.diagnostics.into_iter().filter(is_error).collect();
                    continue;
                }
                let (errors, others): (Vec<_>, _) =
                    messages.diagnostics.into_iter().partition(is_error);
                others.into_iter().for_each(|other| handoff.ir().emit(other));
                return fail_with(errors, Failure::from);
            };
            let response = Response::new(&stdout, &request, &messages);
            if !response.apply(handoff, &mut plan)? {
                continue;
            }
            // What is still reported with failures suppressed was no part of the failure.
            let identify = |each: &Diagnostic| (each.location(), each.message().to_owned());
            let emitted: FxHashSet<_> = messages.diagnostics.iter().map(identify).collect();
            errors.retain(|error| !emitted.contains(&identify(error)));
            // Some patterns report an error and let the step go on. That must not fail the run,
            // though a test may still expect it as an error.
            let softens = handoff.context().hints;
            let mut causes = Vec::new();
            for each in messages.diagnostics {
                match (softens && is_error(&each), errors.is_empty()) {
                    (false, _) => handoff.ir().emit(each),
                    (true, true) => handoff.ir().emit(each.with_severity(Severity::Warning)),
                    (true, false) => causes.push(each),
                }
            }
            errors.splice(..0, causes);
            handoff.context().console.eprint(&messages.other_text);
            return fail_with(errors, Failure::silenceable_from);
        }
    }
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity() == Severity::Error
}

fn fail_with(errors: Vec<Diagnostic>, convert: fn(Diagnostic) -> Failure) -> Outcome {
    errors.into_iter().map(convert).reduce(Failure::and).map_or(Ok(()), Err)
}

/// The failure for a script op that `mlir-opt` does not know.
fn rust_only(handoff: &Handoff, op: transform_ir::Op) -> Failure {
    let ir = handoff.ir();
    let name = op.name(ir);
    let failure =
        match handoff.steps().iter().find(|&&step| step != op && step.is_ancestor_of(ir, op)) {
            Some(step) => {
                let outer = step.name(ir);
                Failure::definite(format_args!(
                    "'{name}' exists only in Rust, but its '{outer}' has to run in mlir-opt; \
                 give it a '{outer}' of its own"
                ))
            }
            None => Failure::definite(format_args!(
                "'{name}' has to run in mlir-opt, which does not know it"
            )),
        };
    failure.at(op.location(ir))
}
