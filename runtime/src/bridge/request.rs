//! The text that `mlir-opt` is given for a run of steps.
//!
//! ```text
//! module {
//!   <the payload>
//!   module {
//!     named_sequence @handles { <rebuilds the handles> }
//!     named_sequence @__transform_main { include @handles; <the steps>; <reports the handles> }
//!   }
//! }
//! ```

use indexmap::IndexSet;
use transform_ir::{Ir, Op, referenced_symbols};

use super::markers::Markers;
use super::origins::Sent;
use super::plan::Plan;
use super::rebuild::Rebuilder;
use super::report::Destination;
use super::script::{ANY_OP, ROOT, Script};
use super::selection::is_script;
use super::writer::{Writer, name_of};
use crate::{Handoff, Outcome};

/// What `transform.print` writes once the tool has accepted the request.
pub(super) const STEPS_FOLLOW: &str = "[[[ IR printer: __fallback.steps ]]]\n";
/// What it writes between the steps' own output and the answer.
pub(super) const ANSWER_FOLLOWS: &str = "[[[ IR printer: __fallback.answer ]]]\n";
const ROOT_ARGUMENT: &str = "%root: !transform.any_op {transform.readonly}";

pub(super) struct Request {
    pub text: String,
    pub markers: Markers,
    pub sent: Sent,
}

impl Request {
    pub fn write(handoff: &Handoff, plan: &Plan) -> Outcome<Self> {
        let ir = handoff.ir();
        let mut script = Script::new(Writer::new(ir));
        script.line("module {");
        script.writer.write_payload(&plan.selection, &plan.marked(handoff));
        script.line("module attributes {transform.with_named_sequence} {");
        let callees = named_sequences(ir, handoff.steps());
        callees.iter().for_each(|&callee| script.writer.write_step(callee, plan.uses_markers));
        let script_ops: Vec<Op> = callees.iter().chain(handoff.steps()).copied().collect();
        let call = write_handles(ir, &mut script, plan, &script_ops)?;

        script.line(format_args!(
            "transform.named_sequence @__transform_main({ROOT_ARGUMENT}) {{\n{call}"
        ));
        write_heading(&mut script, "steps");
        script.open_sequence(if plan.suppresses_failures { "suppress" } else { "propagate" });
        // A step may set results even as it fails, but no step may follow one that has failed.
        let has_followers = handoff.steps().len() > 1;
        if has_followers {
            script.open_sequence("propagate");
        }
        handoff.steps().iter().for_each(|&step| script.writer.write_step(step, plan.uses_markers));
        write_reports(handoff, &mut script, plan, |it| matches!(it, Destination::Result));
        script.line(if has_followers { "}}" } else { "}" });
        write_reports(handoff, &mut script, plan, |it| matches!(it, Destination::Handle(_)));
        write_heading(&mut script, "answer");
        script.line("transform.yield\n}}}");

        let Writer { printer, markers, sent, .. } = script.writer;
        Ok(Self { text: printer.finish(ir.resources()), markers, sent })
    }
}

/// The named sequences that `steps` refer to, directly or not.
fn named_sequences(ir: &Ir, steps: &[Op]) -> IndexSet<Op> {
    let mut found = IndexSet::new();
    let mut users: Vec<Op> = steps.iter().flat_map(|step| step.walk(ir)).collect();
    while let Some(user) = users.pop() {
        let Some(table) = ir.nearest_symbol_table(user) else { continue };
        for name in referenced_symbols(ir, user).into_iter().flatten() {
            if let Some(callee) = ir.lookup_symbol(table, name)
                && is_script(ir, callee)
                && found.insert(callee)
            {
                users.extend(callee.walk(ir));
            }
        }
    }
    found
}

/// Writes a sequence that rebuilds the handles, and returns the op that calls it. In the entry point,
/// each step would have to keep all the lists that this takes up to date.
fn write_handles<'ir>(
    ir: &'ir Ir,
    script: &mut Script<'ir>,
    plan: &Plan,
    script_ops: &[Op],
) -> Outcome<String> {
    if plan.sent.is_empty() {
        return Ok(String::new());
    }
    let names: Vec<String> = plan.sent.iter().map(|&(value, _)| name_of(value)).collect();
    let types: Vec<String> = plan.sent.iter().map(|(value, _)| value.ty(ir).to_string()).collect();
    let (names, types) = (names.join(", "), types.join(", "));
    script
        .line(format_args!("transform.named_sequence @__handles({ROOT_ARGUMENT}) -> ({types}) {{"));

    let others = script_ops.iter().flat_map(|op| op.walk(ir)).map(|op| op.name(ir).as_str());
    let other_names = others.chain(["builtin.module"]).collect();
    let payload_ops = script.writer.sent.ops().collect();
    let mut rebuilder = Rebuilder { ir, script, payload_ops, other_names };
    let rebuilt: Outcome<Vec<String>> =
        plan.sent.iter().map(|(value, payload)| rebuilder.rebuild(*value, payload)).collect();
    script.line(format_args!("transform.yield {} : {types}\n}}", rebuilt?.join(", ")));
    Ok(format!(
        "{names} = transform.include @__handles failures(propagate) ({ROOT}) : ({ANY_OP}) -> ({types})"
    ))
}

fn write_reports(
    handoff: &Handoff,
    script: &mut Script,
    plan: &Plan,
    is_wanted: fn(&Destination) -> bool,
) {
    let step = handoff.steps()[0].location(handoff.ir());
    for (index, report) in plan.reports.iter().enumerate() {
        if is_wanted(&report.destination) && !report.is_invalidated {
            script.open_sequence("suppress");
            report.write(index, handoff.ir(), script, step);
            script.line("}");
        }
    }
}

/// Printing no ops prints just the heading.
fn write_heading(script: &mut Script, name: &str) {
    let nothing = script.match_names([""]);
    script.line(format_args!(
        "transform.print {nothing} {{name = \"__fallback.{name}\"}} : {ANY_OP}"
    ));
}
