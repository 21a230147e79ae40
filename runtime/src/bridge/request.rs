//! The text that `mlir-opt` is given: the payload, and a script around the steps.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::{Ir, Op, Type, Value, ValueOwner};

use super::markers::{Markers, Origin};
use super::writer::{Writer, is_sent, name_of};
use crate::{HandleKind, Handoff, Item, LiveHandle, Outcome, Payload, Tracked, definite};

/// Begins the names of the attributes and the text of the remarks that report handles.
pub(super) const REPORT_PREFIX: &str = "__fallback.";
/// What `transform.print` writes between the steps' own output and the answer.
pub(super) const ANSWER_FOLLOWS: &str = "[[[ IR printer: __fallback.answer ]]]\n";
/// How many items a result is first taken to have at most.
const LEAST_CAPACITY: usize = 16;
const ANY_OP: &str = "!transform.any_op";
const READ_ONLY: &str = "!transform.any_op {transform.readonly}";
const COUNT: &str = "!transform.param<i64>";

/// Where the contents of a reported handle go.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    Handle(Tracked),
    Result,
}

/// A handle whose contents are wanted once the steps have run.
pub(super) struct Report {
    pub value: Value,
    pub destination: Destination,
    /// A script cannot loop with a counter, so there is code for each of this many items.
    pub capacity: usize,
    pub is_invalidated: bool,
}

/// What to ask for. It is refined when an answer shows that it was not right.
pub(super) struct Plan {
    /// The handles that are rebuilt in `mlir-opt`, with their values.
    sent: Vec<(Value, LiveHandle)>,
    /// Those that stay here, and find their ops again by the markers.
    pub kept: Vec<LiveHandle>,
    pub reports: Vec<Report>,
    pub suppresses_failures: bool,
}

impl Plan {
    pub fn new(handoff: &Handoff) -> Self {
        let ir = handoff.ir();
        let in_steps: FxHashSet<Op> =
            handoff.steps().iter().flat_map(|step| step.walk(ir)).collect();
        let inputs: FxHashSet<Value> =
            in_steps.iter().flat_map(|op| op.operands(ir)).copied().collect();
        let top = top_op(handoff);
        let mut plan = Self {
            sent: Vec::new(),
            kept: Vec::new(),
            reports: Vec::new(),
            suppresses_failures: false,
        };
        for mut handle in handoff.handles() {
            // Rewrites change neither params nor empty handles.
            let may_change = handle.needed_after
                && handle.payload.kind() != HandleKind::Param
                && !handle.payload.is_empty();
            let can_cross = || handle.payload.items().all(|item| anchor(ir, top, item).is_ok());
            match handle.value {
                Some(value) if inputs.contains(&value) || (may_change && can_cross()) => {
                    if may_change {
                        plan.report(value, Destination::Handle(handle.id), handle.payload.len());
                    }
                    // A step never applies to its own region, though a match may have found ops there.
                    if let Payload::Ops(ops) = &mut handle.payload {
                        ops.retain(|op| !in_steps.contains(op));
                    }
                    plan.sent.push((value, handle));
                }
                _ if may_change => plan.kept.push(handle),
                _ => {}
            }
        }
        let longest = plan.sent.iter().map(|(_, handle)| handle.payload.len()).max().unwrap_or(0);
        for result in handoff.steps().iter().flat_map(|step| step.results(ir)) {
            if handoff.is_needed_after(result) {
                plan.report(result, Destination::Result, LEAST_CAPACITY.max(2 * longest));
            }
        }
        plan
    }

    fn report(&mut self, value: Value, destination: Destination, capacity: usize) {
        self.reports.push(Report { value, destination, capacity, is_invalidated: false });
    }
}

/// The op that is sent: the payload root with all that is around it.
pub(super) fn top_op(handoff: &Handoff) -> Op {
    let root = handoff.payload_root();
    root.ancestors(handoff.ir()).last().unwrap_or(root)
}

/// The op through which a script can reach `item`, or why there is none.
fn anchor(ir: &Ir, top: Op, item: Item) -> Result<Option<Op>, &'static str> {
    let op = match item {
        Item::Param(_) => return Ok(None),
        Item::Op(op) => op,
        Item::Value(value) => (value.defining_op(ir).or_else(|| value.users(ir).next()))
            .ok_or("a block argument that nothing uses")?,
    };
    if is_sent(ir, top, op) { Ok(Some(op)) } else { Err("a part of the script") }
}

pub(super) struct Request {
    pub text: String,
    pub markers: Markers,
}

impl Request {
    pub fn write(handoff: &Handoff, plan: &Plan) -> Outcome<Self> {
        let ir = handoff.ir();
        let mut script =
            ScriptWriter { ir, top: top_op(handoff), writer: Writer::new(ir), names: 0 };
        script.line("module {");
        script.writer.write_payload(script.top);
        script.line("module attributes {transform.with_named_sequence} {");
        let call = script.define_handles(&plan.sent)?;
        script.line(format!(
            "transform.named_sequence @__transform_main(%root: {READ_ONLY}) {{\n{call}"
        ));

        script.open_sequence(if plan.suppresses_failures { "suppress" } else { "propagate" });
        // A step may set results even as it fails, but no step may follow one that has failed.
        let has_followers = handoff.steps().len() > 1;
        if has_followers {
            script.open_sequence("propagate");
        }
        handoff.steps().iter().for_each(|&step| script.writer.write_step(step));
        script
            .write_reports(handoff, plan, |destination| matches!(destination, Destination::Result));
        script.line(if has_followers { "}}" } else { "}" });
        script.write_reports(handoff, plan, |destination| {
            matches!(destination, Destination::Handle(_))
        });

        script.line(format!(
            "%none = transform.structured.match ops{{[\"\"]}} in %root : ({ANY_OP}) -> {ANY_OP}"
        ));
        script
            .line(format!("transform.print %none {{name = \"{REPORT_PREFIX}answer\"}} : {ANY_OP}"));
        script.line("transform.yield\n}}}");
        let Writer { printer, markers, .. } = script.writer;
        Ok(Self { text: printer.finish(ir.resources()), markers })
    }
}

struct ScriptWriter<'ir> {
    ir: &'ir Ir,
    top: Op,
    writer: Writer<'ir>,
    names: usize,
}

impl ScriptWriter<'_> {
    fn line(&mut self, text: impl AsRef<str>) {
        writeln!(self.writer.printer, "{}", text.as_ref());
    }

    /// Writes an op with one result, and returns the name of that.
    fn define(&mut self, op: String) -> String {
        self.names += 1;
        let name = format!("%t{}", self.names);
        self.line(format!("{name} = {op}"));
        name
    }

    fn open_sequence(&mut self, mode: &str) {
        self.names += 1;
        let label = format!("^body(%t{}: {ANY_OP}):", self.names);
        self.line(format!("transform.sequence %root : {ANY_OP} failures({mode}) {{\n{label}"));
    }

    /// Splits `handle` into `count` handles, and returns a function that names them.
    fn split(
        &mut self,
        handle: &str,
        ty: &str,
        count: usize,
        option: &str,
    ) -> impl Fn(usize) -> String + use<> {
        self.names += 1;
        let (name, types) = (format!("%t{}", self.names), vec![ty; count].join(", "));
        self.line(format!(
            "{name}:{count} = transform.split_handle {handle} {{{option}}} : ({ty}) -> ({types})"
        ));
        move |index| format!("{name}#{index}")
    }

    /// Writes a sequence that rebuilds the handles, and returns the op that calls it.
    ///
    /// It picks from a list of all ops, so the payload needs no tags. In the entry point, each step
    /// would have to keep that list up to date.
    fn define_handles(&mut self, handles: &[(Value, LiveHandle)]) -> Outcome<String> {
        if handles.is_empty() {
            return Ok(String::new());
        }
        let positions: FxHashMap<Op, usize> =
            self.writer.payload_ops.iter().copied().zip(0..).collect();
        let names: Vec<String> = handles.iter().map(|&(value, _)| name_of(value)).collect();
        let types: Vec<String> =
            handles.iter().map(|(value, _)| value.ty(self.ir).to_string()).collect();
        let (names, types) = (names.join(", "), types.join(", "));
        self.line(format!(
            "transform.named_sequence @handles(%scope: {READ_ONLY}) -> ({types}) {{"
        ));
        let all =
            self.define(format!("transform.structured.match in %scope : ({ANY_OP}) -> {ANY_OP}"));
        // The ops of this script come last.
        let op_at = self.split(
            &all,
            ANY_OP,
            positions.len() + 1,
            &format!("overflow_result = {}", positions.len()),
        );

        let mut rebuilt = Vec::new();
        for (value, handle) in handles {
            let ty = value.ty(self.ir);
            let mut items = Vec::new();
            for item in handle.payload.items() {
                let anchor = anchor(self.ir, self.top, item).map_err(|what| {
                    definite!("a handle to {what} cannot be passed to mlir-opt")
                        .with_note(value.location(self.ir), "the handle")
                })?;
                let anchor = anchor.map(|op| (op, op_at(positions[&op])));
                items.push(self.rebuild_item(item, ty, anchor));
            }
            rebuilt.push(self.join(items, handle.payload.kind(), ty));
        }
        self.line(format!("transform.yield {} : {types}\n}}", rebuilt.join(", ")));
        Ok(format!(
            "{names} = transform.include @handles failures(propagate) (%root) : ({ANY_OP}) -> ({types})"
        ))
    }

    fn rebuild_item(&mut self, item: Item, ty: Type, anchor: Option<(Op, String)>) -> String {
        let ir = self.ir;
        match (item, anchor) {
            (Item::Value(value), Some((op, handle))) => {
                let (getter, number) = match value.owner(ir) {
                    ValueOwner::Result(_, number) => ("get_result", number),
                    ValueOwner::Argument(..) => (
                        "get_operand",
                        op.operands(ir).iter().take_while(|&&other| other != value).count(),
                    ),
                };
                self.define(format!("transform.{getter} {handle}[{number}] : ({ANY_OP}) -> {ty}"))
            }
            (_, Some((_, handle))) => {
                self.define(format!("transform.cast {handle} : {ANY_OP} to {ty}"))
            }
            (item, None) => {
                self.names += 1;
                let printer = &mut self.writer.printer;
                write!(printer, "%t{} = transform.param.constant ", self.names);
                item.as_param().into_iter().for_each(|attr| printer.print_attribute(attr));
                writeln!(printer, " -> {ty}");
                format!("%t{}", self.names)
            }
        }
    }

    fn join(&mut self, items: Vec<String>, kind: HandleKind, ty: Type) -> String {
        if !items.is_empty() {
            return self.define(format!("transform.merge_handles {} : {ty}", items.join(", ")));
        }
        let no_ops = format!("transform.structured.match ops{{[\"\"]}} in %scope : ({ANY_OP})");
        if kind == HandleKind::Op {
            return self.define(format!("{no_ops} -> {ty}"));
        }
        let no_ops = self.define(format!("{no_ops} -> {ANY_OP}"));
        let value_type =
            if kind == HandleKind::Value { ty.to_string() } else { "!transform.any_value".into() };
        let no_values =
            self.define(format!("transform.get_result {no_ops}[0] : ({ANY_OP}) -> {value_type}"));
        if kind == HandleKind::Value {
            return no_values;
        }
        self.define(format!("transform.get_type {no_values} : ({value_type}) -> {ty}"))
    }

    fn write_reports(
        &mut self,
        handoff: &Handoff,
        plan: &Plan,
        is_wanted: fn(Destination) -> bool,
    ) {
        let location = handoff.steps()[0].location(self.ir);
        // Reporting an item that is not there fails silenceably.
        self.open_sequence("suppress");
        for (index, report) in plan.reports.iter().enumerate() {
            if is_wanted(report.destination) && !report.is_invalidated {
                let marker = self.writer.marker(Origin::Report(index), location);
                self.write_report(index, report, &marker);
            }
        }
        self.line("}");
    }

    /// Leaves an attribute `<prefix><handle>_<position>` for each item: on the op, on the op that
    /// defines the value, or with the param as its value on the outermost module. That module also
    /// gets the number of items, at the position `capacity`.
    fn write_report(&mut self, index: usize, report: &Report, marker: &str) {
        let (handle, ty) = (name_of(report.value), report.value.ty(self.ir));
        let slot = |position| format!("\"{REPORT_PREFIX}{index}_{position}\"");
        let count =
            self.define(format!("transform.num_associations {handle} : ({ty}) -> {COUNT}{marker}"));
        self.line(format!(
            "transform.annotate %root {} = {count} : {ANY_OP}, {COUNT}",
            slot(report.capacity)
        ));
        // With `overflow_result` as well, mlir-opt 22 aborts on a handle that is too small.
        let item_at = self.split(
            &handle,
            &ty.to_string(),
            report.capacity,
            "fail_on_payload_too_small = false",
        );
        for position in 0..report.capacity {
            let (item, name) = (item_at(position), slot(position));
            match HandleKind::of(ty) {
                Some(HandleKind::Param) => {
                    self.line(format!("transform.annotate %root {name} = {item} : {ANY_OP}, {ty}"));
                }
                Some(HandleKind::Value) => {
                    // The note of the remark says which result or argument it is.
                    self.line(format!("transform.debug.emit_remark_at {item}, {name} : {ty}"));
                    let owner = self
                        .define(format!("transform.get_defining_op {item} : ({ty}) -> {ANY_OP}"));
                    self.line(format!("transform.annotate {owner} {name} : {ANY_OP}"));
                }
                _ => self.line(format!("transform.annotate {item} {name} : {ty}")),
            }
        }
    }
}

/// The handle and the position in a name that [`ScriptWriter::write_report`] made.
pub(super) fn read_slot(name: &str) -> Option<(usize, usize)> {
    let (handle, position) = name.strip_prefix(REPORT_PREFIX)?.split_once('_')?;
    Some((handle.parse().ok()?, position.parse().ok()?))
}
