//! Script that shows what a handle holds once the steps have run, and reading what it leaves.
//!
//! A script cannot count, so it is written for a number of items that is guessed. The true number is
//! reported too, and if the guess was wrong, the steps run again.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::{FileId, Ir, Location, Op, Parser, Rewriter, Value};

use super::markers::Origin;
use super::messages::Remark;
use super::script::{ANY_OP, NUMBER, ROOT, Script, WIDEST_SPLIT};
use super::writer::name_of;
use crate::{HandleKind, Item, LiveHandle, Payload, Place};

/// Begins the names of the attributes and the text of the remarks that report handles.
pub(super) const PREFIX: &str = "__fallback.";
const LEAST_BASE: usize = 64;
const LEAST_SLOTS: usize = 16;

/// Where the contents of a reported handle go.
pub(super) enum Destination {
    Handle(LiveHandle),
    Result,
}

/// How the items are shown.
#[derive(Clone, Copy)]
enum Form {
    /// A loop writes each op's position on it, in two digits of this base. An op has room for only one.
    Numbered { base: usize },
    /// There is code for each of this many positions, which leaves an attribute of its own on the op,
    /// or on the op that defines the value. A remark says which result or block argument a value is.
    Slots(usize),
    /// One remark lists the params.
    Listed,
}

/// A handle whose contents are wanted once the steps have run.
pub(super) struct Report {
    pub value: Value,
    pub kind: HandleKind,
    pub destination: Destination,
    pub is_invalidated: bool,
    form: Form,
}

impl Form {
    fn guess(kind: HandleKind, length: usize) -> Self {
        match kind {
            HandleKind::Op => Self::Numbered { base: LEAST_BASE.max(2 * length.isqrt() + 2) },
            HandleKind::Value => Self::slots_for_up_to(length),
            HandleKind::Param => Self::Listed,
        }
    }

    /// Only a narrow split can have more results than items.
    fn slots_for_up_to(length: usize) -> Self {
        Self::Slots(length.clamp(LEAST_SLOTS, WIDEST_SPLIT))
    }
}

impl Report {
    /// For a handle that is sent holding `payload`.
    pub fn of_handle(value: Value, payload: &Payload, destination: Destination) -> Self {
        let (kind, length) = (payload.kind(), payload.len());
        let has_repeats = payload.items().collect::<FxHashSet<_>>().len() < length;
        let form =
            if has_repeats { Form::slots_for_up_to(length) } else { Form::guess(kind, length) };
        Self { value, kind, destination, is_invalidated: false, form }
    }

    /// For a result of steps whose longest handle has `longest` items.
    pub fn of_result(ir: &Ir, value: Value, longest: usize) -> Self {
        let kind = HandleKind::of(value.ty(ir)).unwrap_or(HandleKind::Op);
        let form = Form::guess(kind, longest);
        Self { value, kind, destination: Destination::Result, is_invalidated: false, form }
    }

    /// Writes the code for the report of this `index`. Its silenceable failures must be suppressed.
    pub fn write(&self, index: usize, ir: &Ir, script: &mut Script, step: Location) {
        let (handle, ty) = (name_of(self.value), self.value.ty(ir).to_string());
        let name = |part: &str| format!("\"{PREFIX}{index}.{part}\"");
        // If the handle has become invalid, this is where `mlir-opt` says so.
        let count =
            script.define(format_args!("transform.num_associations {handle} : ({ty}) -> {NUMBER}"));
        let marker = script.writer.markers.add(Origin::Report(index), step);
        script.locate(marker);
        script.line(format_args!(
            "transform.annotate {ROOT} {} = {count} : {ANY_OP}, {NUMBER}",
            name("count")
        ));
        match self.form {
            Form::Numbered { base } => {
                let [high, low] = write_digits(script, base);
                script.line(format_args!(
                    "transform.foreach {handle}, {high}, {low} with_zip_shortest : {ty}, {NUMBER}, {NUMBER} {{\n\
                     ^body(%op: {ty}, %high: {NUMBER}, %low: {NUMBER}):"
                ));
                for digit in ["high", "low"] {
                    script.line(format_args!(
                        "transform.annotate %op {} = %{digit} : {ty}, {NUMBER}",
                        name(digit)
                    ));
                }
                script.line("}");
            }
            Form::Slots(slots) => {
                for (position, item) in script.split(&handle, &ty, slots).iter().enumerate() {
                    let name = name(&position.to_string());
                    if self.kind == HandleKind::Op {
                        script.line(format_args!("transform.annotate {item} {name} : {ty}"));
                        continue;
                    }
                    script
                        .line(format_args!("transform.debug.emit_remark_at {item}, {name} : {ty}"));
                    let owner = script.define(format_args!(
                        "transform.get_defining_op {item} : ({ty}) -> {ANY_OP}"
                    ));
                    script.line(format_args!("transform.annotate {owner} {name} : {ANY_OP}"));
                }
            }
            Form::Listed => script.line(format_args!(
                "transform.debug.emit_param_as_remark {handle}, {} : {ty}",
                name("params")
            )),
        }
    }

    /// What `traces` say of the report of this `index`.
    pub fn read(&mut self, index: usize, traces: &Traces) -> Reading {
        // A step that fails skips the reports of its results.
        let Some(&count) = traces.counts.get(&index) else { return Reading::Items(Vec::new()) };
        let items: Option<Vec<Item>> = match self.form {
            Form::Numbered { base } if count > base * base => {
                self.form = Form::guess(self.kind, count);
                return Reading::AskAgain;
            }
            Form::Numbered { base } => {
                let at = |position| traces.numbered.get(&(index, position / base, position % base));
                let ops: Option<_> = (0..count).map(|it| at(it).copied().map(Item::Op)).collect();
                if ops.is_none() {
                    // Some op stands twice in the handle.
                    self.form = Form::Slots(count);
                    return Reading::AskAgain;
                }
                ops
            }
            Form::Slots(slots) if count > slots => {
                self.form = Form::Slots(count);
                return Reading::AskAgain;
            }
            Form::Slots(_) => {
                (0..count).map(|it| traces.slots.get(&(index, it)).copied()).collect()
            }
            Form::Listed => traces.params.get(&index).filter(|it| it.len() == count).cloned(),
        };
        items.map_or(Reading::Garbled, Reading::Items)
    }
}

/// What an answer says of one handle.
pub(super) enum Reading {
    Items(Vec<Item>),
    /// The report has been changed to have room for them.
    AskAgain,
    Garbled,
}

/// Params that hold the first and the second digits of the numbers below `base` squared.
fn write_digits(script: &mut Script, base: usize) -> [String; 2] {
    let constant =
        |digit| script.define(format_args!("transform.param.constant {digit} -> {NUMBER}"));
    let digits = (0..base).map(constant).collect();
    let digits = script.merge(digits, NUMBER);
    let times = script.merge(vec![ROOT.to_owned(); base], ANY_OP);
    let high = script.define(format_args!(
        "transform.foreach {digits} : {NUMBER} -> {NUMBER} {{\n^body(%digit: {NUMBER}):"
    ));
    let run = script.replicate(&times, "%digit", NUMBER);
    script.line(format_args!("transform.yield {run} : {NUMBER}\n}}"));
    [high, script.replicate(&times, &digits, NUMBER)]
}

/// What the reports have left in an answer. Each key begins with the index of a report.
#[derive(Default)]
pub(super) struct Traces {
    counts: FxHashMap<usize, usize>,
    numbered: FxHashMap<(usize, usize, usize), Op>,
    slots: FxHashMap<(usize, usize), Item>,
    params: FxHashMap<usize, Vec<Item>>,
}

/// The index of the report, and the rest, in a name that [`Report::write`] made.
fn split_name(name: &str) -> Option<(usize, &str)> {
    let (index, part) = name.strip_prefix(PREFIX)?.split_once('.')?;
    Some((index.parse().ok()?, part))
}

impl Traces {
    /// Reads the attributes in `answer` and removes them, and reads `remarks`.
    pub fn take(rw: &mut Rewriter, answer: Op, remarks: &[Remark]) -> Self {
        let mut traces = Self::default();
        for op in answer.walk(rw).collect::<Vec<_>>() {
            traces.take_attributes(rw, op);
        }
        let arguments = std::cell::LazyCell::new(|| arguments_by_place(rw, answer));
        for remark in remarks {
            let (name, listed) = remark.text.split_once(' ').unwrap_or((&remark.text, ""));
            let Some((index, part)) = split_name(name) else { continue };
            let Ok(position) = part.parse() else {
                traces.params.extend(parse_params(listed).map(|params| (index, params)));
                continue;
            };
            let owner = traces.slots.remove(&(index, position)).and_then(Item::as_op);
            let value = match numbers_in(&remark.note)[..] {
                [result] => owner.and_then(|owner| owner.results(rw).get(result)),
                [argument, block, region] => {
                    arguments.get(&(remark.position, [argument, block, region])).copied()
                }
                _ => None,
            };
            traces.slots.extend(value.map(|value| ((index, position), Item::Value(value))));
        }
        traces
    }

    fn take_attributes(&mut self, rw: &mut Rewriter, op: Op) {
        let mut high = None;
        // The entries are sorted, so each `high` comes just before its `low`.
        for &(name, attr) in op.discardable_attrs(rw).entries() {
            let Some((index, part)) = split_name(&name) else { continue };
            let number = attr.as_i64().and_then(|number| usize::try_from(number).ok());
            match part {
                "count" => self.counts.extend(number.map(|count| (index, count))),
                "high" => high = number,
                "low" => self.numbered.extend(high.zip(number).map(|(h, l)| ((index, h, l), op))),
                _ => self.slots.extend(part.parse().ok().map(|at| ((index, at), Item::Op(op)))),
            }
            rw.remove_attr(op, name);
        }
    }
}

/// The numbers in a note such as "a block argument #1 in block #0 in region #0".
fn numbers_in(note: &str) -> Vec<usize> {
    note.split_whitespace().filter_map(|word| word.strip_prefix('#')?.parse().ok()).collect()
}

fn parse_params(listed: &str) -> Option<Vec<Item>> {
    let text = format!("[{listed}]");
    let list = Parser::new(&text, FileId::new("<answer>")).parse_attribute().ok()?;
    Some(list.as_array()?.iter().copied().map(Item::Param).collect())
}

/// The block arguments in `answer`, by all that a remark says of one.
fn arguments_by_place(ir: &Ir, answer: Op) -> FxHashMap<(Location, [usize; 3]), Value> {
    let mut arguments = FxHashMap::default();
    let blocks = answer.walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
    for &value in blocks.flat_map(|block| block.arguments(ir)) {
        if let Place::Argument { argument, block, region } = Place::of(ir, value) {
            let position = super::messages::position_of(value.location(ir));
            arguments.entry((position, [argument, block, region])).or_insert(value);
        }
    }
    arguments
}
