//! Takes in `mlir-opt`'s answer: the new payload, and what the handles hold in it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use transform_ir::{Attr, Ir, Op, OpName, ParseOptions, Rewriter, Value, ValueOwner, parse_source};

use super::markers::{Markers, Origin};
use super::merge::Merge;
use super::messages::Messages;
use super::request::{ANSWER_FOLLOWS, Destination, Plan, Request, read_slot, top_op};
use super::writer::is_sent;
use crate::{HandleKind, Handoff, Item, Outcome, Payload, Tracked, definite};

/// The reported items, by the index of the handle and the position in it.
type Slots = BTreeMap<(usize, usize), Item>;

pub(super) struct Response<'a> {
    stdout: &'a str,
    markers: &'a Markers,
    messages: &'a Messages,
}

/// The new contents of the handles.
struct Contents {
    reported: Slots,
    kept: Vec<(Tracked, Payload)>,
}

impl<'a> Response<'a> {
    pub fn new(stdout: &'a str, request: &'a Request, messages: &'a Messages) -> Self {
        Self { stdout, markers: &request.markers, messages }
    }

    /// Changes the payload and the handles, or nothing at all. Returns `false` after making room
    /// in `plan` for a handle that had more items than it allowed for.
    pub fn apply(&self, handoff: &mut Handoff, plan: &mut Plan) -> Outcome<bool> {
        let (printed, answer) = self.stdout.split_once(ANSWER_FOLLOWS).unwrap_or_default();
        let (top, root) = (top_op(handoff), handoff.payload_root());
        let rw = handoff.rewriter();
        let checkpoint = rw.checkpoint();
        let contents = match self.take_in(rw, answer, top, root, plan) {
            Ok(Some(contents)) => contents,
            other => {
                rw.rollback(checkpoint);
                return other.map(|_| false);
            }
        };
        rw.commit(checkpoint);
        handoff.context().console.print(printed);

        for (id, payload) in contents.kept {
            handoff.update(id, payload);
        }
        for (index, report) in plan.reports.iter().enumerate() {
            let kind = HandleKind::of(report.value.ty(handoff.ir())).unwrap_or(HandleKind::Op);
            let items = contents.reported.range((index, 0)..(index + 1, 0)).map(|(_, &item)| item);
            let payload = Payload::collect(kind, items);
            match (report.destination, report.is_invalidated) {
                (Destination::Handle(id), false) => handoff.update(id, payload),
                (Destination::Handle(id), true) => handoff.invalidate(id),
                (Destination::Result, false) => handoff.set_result(report.value, payload),
                (Destination::Result, true) => handoff.invalidate_result(report.value),
            }
        }
        Ok(true)
    }

    fn take_in(
        &self,
        rw: &mut Rewriter,
        answer: &str,
        top: Op,
        root: Op,
        plan: &mut Plan,
    ) -> Outcome<Option<Contents>> {
        // `mlir-opt` has verified it.
        let mut options = ParseOptions::default();
        options.verify = false;
        let wrapper = parse_source(rw, answer, "<answer>", options)
            .map_err(|error| definite!("cannot read the answer of the fallback: {error}"))?;
        let new_top = wrapper.walk(rw).nth(1).filter(|op| op.name(rw) == top.name(rw));
        let new_top =
            new_top.ok_or_else(|| definite!("the answer of the fallback lacks the payload"))?;

        add_implied_properties(rw, new_top);
        let heirs = Heirs::find(rw, new_top, self.markers);
        let mut reported = self.take_reports(rw, wrapper, &heirs);
        let mut has_room = true;
        for (index, report) in plan.reports.iter_mut().enumerate() {
            let count = reported
                .remove(&(index, report.capacity))
                .and_then(|count| count.as_param()?.as_i64());
            let count = count.and_then(|count| usize::try_from(count).ok()).unwrap_or(0);
            if count > report.capacity {
                report.capacity = count;
                has_room = false;
            }
        }
        if !has_room {
            return Ok(None);
        }
        let follow = |payload: &Payload| {
            payload.items().filter_map(|item| heirs.of(rw, top, item)).collect()
        };
        let kept: Vec<Vec<Item>> = plan.kept.iter().map(|handle| follow(&handle.payload)).collect();

        let merge = Merge::run(rw, self.markers, top, new_top, root)?;
        rw.erase_op(wrapper);
        reported.values_mut().for_each(|item| *item = merge.survivor(*item));
        let kept = plan.kept.iter().zip(kept).map(|(handle, items)| {
            let items = items.into_iter().map(|item| merge.survivor(item));
            (handle.id, Payload::collect(handle.payload.kind(), items))
        });
        Ok(Some(Contents { reported, kept: kept.collect() }))
    }

    /// Reads the attributes that report handles, and removes them.
    fn take_reports(&self, rw: &mut Rewriter, wrapper: Op, heirs: &Heirs) -> Slots {
        let mut slots = Slots::new();
        for op in wrapper.walk(rw).collect::<Vec<_>>() {
            for &(name, attr) in op.discardable_attrs(rw).entries() {
                if let Some(slot) = read_slot(&name) {
                    slots
                        .insert(slot, if op == wrapper { Item::Param(attr) } else { Item::Op(op) });
                    rw.remove_attr(op, name);
                }
            }
        }
        for report in &self.messages.values {
            let value = match slots.remove(&report.slot).and_then(Item::as_op) {
                Some(owner) if !report.is_argument => owner.results(rw).get(report.number),
                _ => report
                    .origin
                    .and_then(|origin| heirs.arguments.get(&(origin, report.number)).copied()),
            };
            slots.extend(value.map(|value| (report.slot, Item::Value(value))));
        }
        slots
    }
}

/// The custom syntax of LLVM's symbols cannot tell no `unnamed_addr` from the default one, and is
/// read as the latter. This makes our generic form read as `mlir-opt`'s own output does.
fn add_implied_properties(rw: &mut Rewriter, top: Op) {
    const UNNAMED_ADDR: &str = "unnamed_addr";
    let symbols = ["llvm.func", "llvm.mlir.global", "llvm.mlir.alias"].map(OpName::get);
    rw.walk(top, |rw, op| {
        if symbols.contains(&op.name(rw)) && op.attr(rw, UNNAMED_ADDR).is_none() {
            rw.set_property(op, UNNAMED_ADDR, Attr::i64(0));
        }
    });
}

/// The first op of each name, and block argument of each number, that carries each marker.
#[derive(Default)]
struct Heirs {
    ops: FxHashMap<(Origin, OpName), Op>,
    arguments: FxHashMap<(Origin, usize), Value>,
}

impl Heirs {
    fn find(ir: &Ir, top: Op, markers: &Markers) -> Self {
        let mut heirs = Self::default();
        for op in top.walk(ir) {
            if let Some(origin) = markers.origin(op.location(ir)) {
                heirs.ops.entry((origin, op.name(ir))).or_insert(op);
            }
            for block in op.regions(ir).flat_map(|region| region.blocks(ir)) {
                for (number, &argument) in block.arguments(ir).iter().enumerate() {
                    if let Some(origin) = markers.origin(argument.location(ir)) {
                        heirs.arguments.entry((origin, number)).or_insert(argument);
                    }
                }
            }
        }
        heirs
    }

    /// What has become of `item`. One that was not sent is still itself.
    fn of(&self, ir: &Ir, top: Op, item: Item) -> Option<Item> {
        let heir = |op: Op| self.ops.get(&(Origin::Op(op), op.name(ir))).copied();
        let owner = match item {
            Item::Op(op) => op,
            Item::Value(value) => {
                value.defining_op(ir).or_else(|| value.block(ir)?.parent_op(ir))?
            }
            Item::Param(_) => return Some(item),
        };
        if !is_sent(ir, top, owner) {
            return Some(item);
        }
        let Item::Value(value) = item else { return heir(owner).map(Item::Op) };
        Some(Item::Value(match value.owner(ir) {
            ValueOwner::Result(op, number) => heir(op)?.results(ir).get(number)?,
            ValueOwner::Argument(_, number) => {
                *self.arguments.get(&(Origin::Argument(value), number))?
            }
        }))
    }
}
