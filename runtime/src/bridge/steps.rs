//! Running script steps in `mlir-opt`.

use rustc_hash::FxHashSet;
use transform_ir::{Diagnostic, Op, Severity, nearest_op_name};

use super::MlirOpt;
use super::markers::{self, Origin};
use super::messages::{Messages, locator};
use super::plan::{Extent, Plan};
use super::process::{Call, GENERIC_OUTPUT};
use super::request::{ANSWER_FOLLOWS, Request, STEPS_FOLLOW};
use super::response::{Response, Verdict};
use crate::{Failure, Fallback, Handoff, Outcome};

/// What one process made of a request.
struct Attempt {
    request: Request,
    messages: Messages,
    diagnostics: Vec<Diagnostic>,
    /// What the steps printed, and the new IR. `None` if the process reported a failure.
    output: Option<(String, String)>,
}

impl Fallback for MlirOpt {
    fn run(&self, handoff: &mut Handoff) -> Outcome {
        let mut plan = Plan::new(handoff, Extent::WhatStepsTouch);
        let mut errors = Vec::new();
        loop {
            let Attempt { request, messages, diagnostics, output } =
                self.attempt(handoff, &mut plan)?;
            let Some((printed, answer)) = output else {
                // A failed process prints no payload, and does not say whether its failure was
                // silenceable. Asking again with failures suppressed answers both.
                let (failures, others): (Vec<_>, _) = diagnostics.into_iter().partition(is_error);
                if !plan.suppresses_failures {
                    plan.suppresses_failures = true;
                    errors = failures;
                    continue;
                }
                others.into_iter().for_each(|other| handoff.ir().emit(other));
                return fail_with(failures, Failure::from);
            };
            let response =
                Response { answer: &answer, remarks: &messages.remarks, request: &request };
            match response.apply(handoff, &mut plan)? {
                Verdict::Applied => {
                    handoff.context().console.print(&printed);
                    handoff.context().console.eprint(&messages.other_text);
                    return conclude(handoff, diagnostics, errors);
                }
                Verdict::AskAgain => {}
                Verdict::SendWhole => {
                    plan = Plan::new(handoff, Extent::Whole);
                    errors.clear();
                }
            }
        }
    }
}

impl MlirOpt {
    /// Runs the plan, and refines it until the outcome is the steps' own.
    fn attempt(&self, handoff: &Handoff, plan: &mut Plan) -> Outcome<Attempt> {
        loop {
            let request = Request::write(handoff, plan)?;
            let call = Call {
                flags: [&["--transform-interpreter"], &GENERIC_OUTPUT[..]].concat(),
                input: request.text.as_bytes(),
                location: handoff.steps()[0].location(handoff.ir()),
            };
            let finished = self.call(&call)?;
            let messages = Messages::read(&finished.stderr);
            let stdout = String::from_utf8_lossy(&finished.stdout);
            let after_start = stdout.split_once(STEPS_FOLLOW).map(|(_, rest)| rest);
            let output = after_start.and_then(|rest| rest.split_once(ANSWER_FOLLOWS));

            if finished.has_succeeded() && output.is_none() {
                return Err(self.broken("printed no answer", &finished, &call).into());
            }
            if !finished.has_succeeded() {
                if messages.errors().next().is_none() {
                    return Err(self.broken("failed without an error", &finished, &call).into());
                }
                if let Some(index) = invalidated_report(&messages, &request)
                    && !std::mem::replace(&mut plan.reports[index].is_invalidated, true)
                {
                    continue;
                }
                let lacking = messages.about_lacking_op().map(|message| message.position);
                if let Some(Origin::Step(op)) = lacking.and_then(|it| request.markers.origin(it)) {
                    return Err(unknown_there(handoff, op));
                }
                // The verifier, before the steps or after them, may miss a symbol that stayed here.
                let is_rejected = after_start.is_none() || output.is_some();
                if is_rejected && !plan.selection.omitted.is_empty() {
                    *plan = Plan::new(handoff, Extent::Whole);
                    continue;
                }
            }
            let output = output.filter(|_| finished.has_succeeded());
            if plan.uses_markers && shows_markers(output, &messages) {
                plan.uses_markers = false;
                continue;
            }
            let diagnostics = diagnostics(handoff, &request, &messages);
            let output = output.map(|(printed, answer)| (printed.to_owned(), answer.to_owned()));
            return Ok(Attempt { request, messages, diagnostics, output });
        }
    }
}

/// The index of a reported handle that one of the steps turned out to invalidate.
fn invalidated_report(messages: &Messages, request: &Request) -> Option<usize> {
    messages.errors().find_map(|error| match request.markers.origin(error.position) {
        Some(Origin::Report(index)) if error.text.contains("invalidated") => Some(index),
        _ => None,
    })
}

fn shows_markers(output: Option<(&str, &str)>, messages: &Messages) -> bool {
    let (printed, answer) = output.unwrap_or_default();
    let texts = messages.all.iter().map(|message| message.text.as_str());
    markers::has_leaked_into(answer)
        || texts.chain([printed, &messages.other_text]).any(markers::is_mentioned_in)
}

fn diagnostics(handoff: &Handoff, request: &Request, messages: &Messages) -> Vec<Diagnostic> {
    let ir = handoff.ir();
    let in_steps = handoff.steps().iter().flat_map(|step| step.walk(ir)).map(|op| op.location(ir));
    let in_payload = request.sent.items.iter().map(|&(_, location)| location);
    let locate = locator(in_steps.chain(in_payload), handoff.steps()[0].location(ir));
    messages.diagnostics(|position| request.markers.restore(locate(position)))
}

/// Emits the `diagnostics` of a run that gave an answer. `errors` are those of an earlier run, in
/// which failures were not suppressed.
fn conclude(
    handoff: &mut Handoff,
    diagnostics: Vec<Diagnostic>,
    mut errors: Vec<Diagnostic>,
) -> Outcome {
    // What is still reported with failures suppressed was no part of the failure.
    let identify = |each: &Diagnostic| (each.location(), each.message().to_owned());
    let emitted: FxHashSet<_> = diagnostics.iter().map(identify).collect();
    errors.retain(|error| !emitted.contains(&identify(error)));
    // Some patterns report an error and let the step go on. That must not fail the run, though a
    // test may still expect it as an error.
    let softens = handoff.context().hints;
    let mut causes = Vec::new();
    for each in diagnostics {
        match (softens && is_error(&each), errors.is_empty()) {
            (false, _) => handoff.ir().emit(each),
            (true, true) => handoff.ir().emit(each.with_severity(Severity::Warning)),
            (true, false) => causes.push(each),
        }
    }
    errors.splice(..0, causes);
    fail_with(errors, Failure::silenceable_from)
}

pub(super) fn is_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity() == Severity::Error
}

fn fail_with(errors: Vec<Diagnostic>, convert: fn(Diagnostic) -> Failure) -> Outcome {
    errors.into_iter().map(convert).reduce(Failure::and).map_or(Ok(()), Err)
}

/// The failure for a script op that `mlir-opt` does not know.
fn unknown_there(handoff: &Handoff, op: Op) -> Failure {
    let ir = handoff.ir();
    let name = op.name(ir);
    let around = op.parent_op(ir).filter(|_| !handoff.steps().contains(&op));
    let message = match around.map(|step| step.name(ir)) {
        _ if !name.is_registered() => {
            let hint =
                nearest_op_name(name.as_str()).map(|near| format!("; did you mean '{near}'?"));
            format!("'{name}' is known neither here nor to mlir-opt{}", hint.unwrap_or_default())
        }
        Some(outer) => format!(
            "'{name}' exists only in Rust, but its '{outer}' has to run in mlir-opt; \
             give it a '{outer}' of its own"
        ),
        None => format!("'{name}' has to run in mlir-opt, which does not know it"),
    };
    Failure::definite(message).at(op.location(ir))
}
