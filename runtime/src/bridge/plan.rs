//! What to send with a run of steps, and what to ask for.

use rustc_hash::FxHashSet;
use transform_ir::{Ir, Op, Value};

use super::report::{Destination, Report};
use super::selection::{Selection, is_anchor};
use crate::{HandleKind, Handoff, Item, LiveHandle, Payload, is_undeclared};

/// It is refined when an answer shows that it was not right.
pub(super) struct Plan {
    pub selection: Selection,
    /// The handles that are rebuilt in `mlir-opt`, without the items that stay here.
    pub sent: Vec<(Value, Payload)>,
    /// The lists that no script can rebuild. They find their items again in the answer.
    pub kept: Vec<LiveHandle>,
    pub reports: Vec<Report>,
    pub suppresses_failures: bool,
    pub uses_markers: bool,
}

/// How much of the payload is sent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    WhatStepsTouch,
    Whole,
}

impl Plan {
    pub fn new(handoff: &Handoff, extent: Extent) -> Self {
        let ir = handoff.ir();
        let in_steps: FxHashSet<Op> =
            handoff.steps().iter().flat_map(|step| step.walk(ir)).collect();
        let inputs: FxHashSet<Value> =
            in_steps.iter().flat_map(|op| op.operands(ir)).copied().collect();
        let is_input = |handle: &LiveHandle| handle.value.is_some_and(|it| inputs.contains(&it));
        let handles = handoff.handles();

        let root = handoff.payload_root();
        let top = root.ancestors(ir).last().unwrap_or(root);
        let items = handles.iter().filter(|it| is_input(it)).flat_map(|it| it.payload.items());
        let targets: Vec<Op> = items.filter_map(|item| holder(ir, item)).collect();
        // Nothing is known of an undeclared op, which may well go from its target to the whole module.
        let may_stray = !handoff.only_reads() && in_steps.iter().any(|&op| is_undeclared(ir, op));
        let selection = if extent == Extent::Whole || may_stray || targets.is_empty() {
            Selection::whole(top)
        } else {
            Selection::around(ir, top, &targets, handoff.steps())
        };

        let mut plan = Self {
            selection,
            sent: Vec::new(),
            kept: Vec::new(),
            reports: Vec::new(),
            suppresses_failures: false,
            uses_markers: true,
        };
        for handle in handles {
            let is_input = is_input(&handle);
            plan.add_handle(ir, handle, is_input, &in_steps);
        }
        let longest = plan.sent.iter().map(|(_, payload)| payload.len()).max().unwrap_or(0);
        for result in handoff.steps().iter().flat_map(|step| step.results(ir)) {
            if handoff.is_needed_after(result) {
                plan.reports.push(Report::of_result(ir, result, longest));
            }
        }
        plan
    }

    fn add_handle(
        &mut self,
        ir: &Ir,
        handle: LiveHandle,
        is_input: bool,
        in_steps: &FxHashSet<Op>,
    ) {
        let kind = handle.payload.kind();
        let exposed: Vec<Item> = handle.payload.items().filter(|&it| self.sends(ir, it)).collect();
        let may_change = handle.needed_after && !exposed.is_empty();
        let can_cross = || exposed.iter().all(|&item| anchor(ir, item).is_some());
        let Some(value) = handle.value.filter(|_| is_input || (may_change && can_cross())) else {
            if may_change {
                self.kept.push(handle);
            }
            return;
        };
        let payload = if is_input {
            // A step never applies to its own region, though a match may have found ops there.
            let is_outside = |item: &Item| item.as_op().is_none_or(|op| !in_steps.contains(&op));
            Payload::collect(kind, handle.payload.items().filter(is_outside))
        } else {
            Payload::collect(kind, exposed)
        };
        if may_change {
            self.reports.push(Report::of_handle(value, &payload, Destination::Handle(handle)));
        }
        self.sent.push((value, payload));
    }

    /// Whether `item` is a part of the payload that is sent.
    pub fn sends(&self, ir: &Ir, item: Item) -> bool {
        holder(ir, item).is_some_and(|op| self.selection.contains(ir, op))
    }

    /// The ops and block arguments that get markers.
    pub fn marked(&self, handoff: &Handoff) -> FxHashSet<Item> {
        let ir = handoff.ir();
        if !self.uses_markers {
            return FxHashSet::default();
        }
        let root = handoff.payload_root();
        let mut marked: FxHashSet<Item> = root.ancestors(ir).chain([root]).map(Item::Op).collect();
        for item in self.kept.iter().flat_map(|handle| handle.payload.items()) {
            marked.insert(item.as_value().and_then(|it| it.defining_op(ir)).map_or(item, Item::Op));
        }
        // Passes make debug info of the locations of functions and modules, which are found anyway.
        marked.retain(|item| !item.as_op().is_some_and(|op| is_anchor(ir, op)));
        // A block argument is reported by its location.
        if self.reports.iter().any(|report| report.kind == HandleKind::Value) {
            let regions = self.selection.ops(ir).flat_map(|op| op.regions(ir));
            let arguments = regions.flat_map(|it| it.blocks(ir)).flat_map(|it| it.arguments(ir));
            marked.extend(arguments.copied().map(Item::Value));
        }
        marked
    }
}

/// The op that is `item`, defines it, or holds its block.
fn holder(ir: &Ir, item: Item) -> Option<Op> {
    match item {
        Item::Op(op) => Some(op),
        Item::Value(value) => value.defining_op(ir).or_else(|| value.block(ir)?.parent_op(ir)),
        Item::Param(_) => None,
    }
}

/// The op through which a script can reach `item`.
pub(super) fn anchor(ir: &Ir, item: Item) -> Option<Op> {
    match item {
        Item::Op(op) => Some(op),
        Item::Value(value) => value.defining_op(ir).or_else(|| value.users(ir).next()),
        Item::Param(_) => None,
    }
}
