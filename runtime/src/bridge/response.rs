//! Takes in `mlir-opt`'s answer: the new payload, and what the handles hold in it.

use transform_ir::{Ir, Op, Rewriter};

use super::merge::{self, Merge};
use super::messages::Remark;
use super::origins::{Origins, items_in};
use super::plan::Plan;
use super::report::{Destination, Reading, Traces};
use super::request::Request;
use crate::{Handoff, Item, LiveHandle, Outcome, Payload, definite};

/// What came of an answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Applied,
    /// A report lacked room, which the plan now has.
    AskAgain,
    /// A new symbol has the name of one that was not sent.
    SendWhole,
}

pub(super) struct Response<'a> {
    pub answer: &'a str,
    pub remarks: &'a [Remark],
    pub request: &'a Request,
}

/// The items of each report, and of each kept list.
struct Contents {
    reported: Vec<Vec<Item>>,
    kept: Vec<Vec<Item>>,
}

impl Response<'_> {
    /// Changes the payload and the handles, or nothing at all.
    pub fn apply(&self, handoff: &mut Handoff, plan: &mut Plan) -> Outcome<Verdict> {
        // Which items stayed here cannot be asked once the others are erased.
        let ir = handoff.ir();
        let frames: Vec<Vec<Option<Item>>> = (plan.reports.iter())
            .map(|report| match &report.destination {
                Destination::Handle(handle) => frame(ir, plan, handle),
                Destination::Result => Vec::new(),
            })
            .collect();
        let (root, only_reads) = (handoff.payload_root(), handoff.only_reads());
        let rw = handoff.rewriter();
        let checkpoint = rw.checkpoint();
        let contents = match self.take_in(rw, root, only_reads, plan) {
            Ok(Ok(contents)) => contents,
            Ok(Err(verdict)) => {
                rw.rollback(checkpoint);
                return Ok(verdict);
            }
            Err(failure) => {
                rw.rollback(checkpoint);
                return Err(failure);
            }
        };
        rw.commit(checkpoint);

        for (handle, items) in plan.kept.iter().zip(contents.kept) {
            handoff.update(handle.id, Payload::collect(handle.payload.kind(), items));
        }
        for ((report, items), frame) in plan.reports.iter().zip(contents.reported).zip(frames) {
            let payload = Payload::collect(report.kind, fill(frame, items));
            match (&report.destination, report.is_invalidated) {
                (Destination::Handle(handle), false) => handoff.update(handle.id, payload),
                (Destination::Handle(handle), true) => handoff.invalidate(handle.id),
                (Destination::Result, false) => handoff.set_result(report.value, payload),
                (Destination::Result, true) => handoff.invalidate_result(report.value),
            }
        }
        Ok(Verdict::Applied)
    }

    fn take_in(
        &self,
        rw: &mut Rewriter,
        root: Op,
        only_reads: bool,
        plan: &mut Plan,
    ) -> Outcome<Result<Contents, Verdict>> {
        let garbled = |what| definite!("the answer of the fallback lacks {what}");
        let wrapper = merge::parse_answer(rw, self.answer).map_err(crate::Failure::definite)?;
        let new_top = wrapper.walk(rw).nth(1);
        let new_top = new_top.filter(|op| op.name(rw) == plan.selection.top.name(rw));
        let new_top = new_top.ok_or_else(|| garbled("the payload"))?;

        let traces = Traces::take(rw, wrapper, self.remarks);
        let mut reported = Vec::new();
        for (index, report) in plan.reports.iter_mut().enumerate() {
            match report.read(index, &traces) {
                Reading::Items(items) => reported.push(items),
                Reading::AskAgain => {}
                Reading::Garbled => return Err(garbled("the contents of a handle")),
            }
        }
        if reported.len() < plan.reports.len() {
            return Ok(Err(Verdict::AskAgain));
        }

        let answer = items_in(rw, new_top);
        let origins = Origins::find(rw, &self.request.sent, &answer);
        // Whoever walks the payload with a matcher relies on its ops staying the same ops.
        if only_reads && origins.are_all_paired(&self.request.sent, &answer) {
            for item in reported.iter_mut().flatten() {
                *item = origins.old_item(rw, *item).unwrap_or(*item);
            }
            rw.erase_op(wrapper);
            let kept = plan.kept.iter().map(|handle| handle.payload.items().collect()).collect();
            return Ok(Ok(Contents { reported, kept }));
        }
        let follow =
            |item| if plan.sends(rw, item) { origins.new_item(rw, item) } else { Some(item) };
        let mut kept: Vec<Vec<Item>> =
            plan.kept.iter().map(|it| it.payload.items().filter_map(follow).collect()).collect();

        for (item, location) in answer {
            match (item, self.request.markers.restore(location)) {
                (_, real) if real == location => {}
                (Item::Op(op), real) => rw.set_op_location(op, real),
                (Item::Value(argument), real) => rw.set_argument_location(argument, real),
                (Item::Param(_), _) => {}
            }
        }
        let mut merge = Merge::new(rw, &plan.selection, &origins, root);
        merge.run(rw, new_top)?;
        if merge.has_clash {
            return Ok(Err(Verdict::SendWhole));
        }
        rw.erase_op(wrapper);
        for item in reported.iter_mut().chain(&mut kept).flatten() {
            *item = merge.survivor(*item);
        }
        Ok(Ok(Contents { reported, kept }))
    }
}

/// The items of `handle` that stay here, with a gap for each that is sent.
fn frame(ir: &Ir, plan: &Plan, handle: &LiveHandle) -> Vec<Option<Item>> {
    handle.payload.items().map(|item| (!plan.sends(ir, item)).then_some(item)).collect()
}

/// Puts `items` in the gaps of `frame`, and those that are left over after it.
fn fill(frame: Vec<Option<Item>>, items: Vec<Item>) -> Vec<Item> {
    let mut items = items.into_iter();
    let mut filled: Vec<Item> =
        frame.into_iter().filter_map(|item| item.or_else(|| items.next())).collect();
    filled.extend(items);
    filled
}
