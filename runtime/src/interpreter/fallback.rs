//! Handing steps to another implementation of the Transform dialect.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_ir::pass::PassContext;
use transform_ir::{Ir, Op, Rewriter, Value, panics};

use super::program::Step;
use crate::state::invalidation::{Cause, Consumer, Notice};
use crate::{Effects, Failure, Outcome, Payload, Tracked, Tracking, TransformState, is_undeclared};

/// Runs the steps that have no native implementation.
pub trait Fallback {
    /// Applies [`Handoff::steps`] to the payload, and says what the handles hold afterwards.
    ///
    /// Replacements are not tracked meanwhile, though erased ops still leave their handles.
    fn run(&self, handoff: &mut Handoff) -> Outcome;
}

/// A handle at the time of a [`Handoff`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiveHandle {
    /// Names the handle to [`Handoff::update`].
    pub id: Tracked,
    /// The script's value. `None` for a list that an enclosing op tracks, and for a value of a
    /// sequence that has since been called again.
    pub value: Option<Value>,
    /// What the handle holds.
    pub payload: Payload,
    /// Whether anything reads the handle once the steps have run.
    pub needed_after: bool,
}

/// Consecutive steps of one block, with all that a [`Fallback`] needs to run them.
pub struct Handoff<'state, 'run> {
    state: &'state mut TransformState<'run>,
    steps: Vec<Op>,
    results: FxHashMap<Value, Payload>,
    invalid_results: Vec<Value>,
}

impl Handoff<'_, '_> {
    /// The steps, in order. There is only one where silenceable failures are suppressed.
    pub fn steps(&self) -> &[Op] {
        &self.steps
    }

    /// The payload and the script.
    pub fn ir(&self) -> &Ir {
        self.state
    }

    /// The rewriter, through which the fallback's changes can be undone like any others.
    pub fn rewriter(&mut self) -> &mut Rewriter {
        self.state.rw
    }

    /// The settings of the run.
    pub fn context(&mut self) -> &mut PassContext {
        self.state.context
    }

    /// The op that the script was applied to.
    pub fn payload_root(&self) -> Op {
        self.state.payload_root()
    }

    /// The entry point of the script.
    pub fn script_root(&self) -> Op {
        self.state.script_root()
    }

    /// Whether the steps leave the payload as it is. An undeclared one is believed to, in a matcher.
    pub fn only_reads(&self) -> bool {
        let ir = self.ir();
        self.steps.iter().all(|&step| {
            !Effects::of(ir, step).modifies_payload()
                || (self.state.is_matching && is_undeclared(ir, step))
        })
    }

    /// Every valid handle, callers' too, and those that the steps consume.
    pub fn handles(&self) -> Vec<LiveHandle> {
        let (ir, table) = (self.ir(), self.state.table());
        let inputs: FxHashSet<Tracked> = self
            .steps
            .iter()
            .flat_map(|&step| used_values(ir, step))
            .filter_map(|value| table.find(value))
            .collect();
        let block = self.steps[0].block(ir);
        let describe = |id| {
            let handle = table.get(id);
            let value = handle.value.filter(|&value| table.find(value) == Some(id));
            let is_used_later = match value {
                Some(value) if value.block(ir) == block => self.is_needed_after(value),
                _ => table.is_needed_later(ir, id),
            };
            let needed_after = handle.notice.is_none() && is_used_later;
            LiveHandle { id, value, payload: table.payload(ir, id), needed_after }
        };
        table
            .ids()
            .filter(|id| table.get(*id).notice.is_none() || inputs.contains(id))
            .map(describe)
            .collect()
    }

    /// Whether a later step of the block uses `value`, such as a result of one of the steps.
    pub fn is_needed_after(&self, value: Value) -> bool {
        let (ir, last) = (self.ir(), self.steps[self.steps.len() - 1]);
        let mut users = value.users(ir).filter_map(|user| user.ancestor_in(ir, last.block(ir)?));
        users.any(|user| last.is_before(ir, user))
    }

    /// Sets what a handle holds from now on.
    pub fn update(&mut self, handle: Tracked, payload: Payload) {
        self.state.table_mut().overwrite(handle, &payload);
    }

    /// Marks a handle as invalidated by the steps.
    pub fn invalidate(&mut self, handle: Tracked) {
        let consumer = Consumer { op: self.steps[self.steps.len() - 1], operand: 0 };
        self.state.table_mut().invalidate(handle, Notice { consumer, cause: Cause::Remote });
    }

    /// Sets a result of one of the steps. Those that are not set are empty.
    pub fn set_result(&mut self, result: Value, payload: Payload) {
        self.results.insert(result, payload);
    }

    /// Marks a result of one of the steps as invalidated by a later one.
    pub fn invalidate_result(&mut self, result: Value) {
        self.invalid_results.push(result);
    }
}

/// The operands of `step` and of the ops in its regions.
fn used_values(ir: &Ir, step: Op) -> impl Iterator<Item = Value> {
    step.walk(ir).flat_map(|op| op.operands(ir).iter().copied())
}

impl TransformState<'_> {
    pub(super) fn run_upstream(&mut self, steps: &[Step]) -> Outcome {
        let first = steps[0].op;
        let is_upstream = |op: &Op| {
            crate::TransformOpDef::of(op.name(self)).is_some_and(|def| def.is_upstream_only())
        };
        let culprit = first.walk(self).find(is_upstream).unwrap_or(first);
        let reason = format!("'{}' has no native implementation", culprit.name(self));
        let reason = Failure::unsupported(reason).at(culprit.location(self));
        if self.interpreter.fallback.is_some() {
            for step in steps {
                if let Err(failure) = self.take_outer_operands(step) {
                    steps.iter().try_for_each(|step| self.bind_results(step, &[]))?;
                    return Err(failure.located(step.op.location(self)));
                }
            }
        }
        self.hand_off(steps, reason)
    }

    fn take_outer_operands(&self, step: &Step) -> Outcome {
        for value in used_values(self, step.op) {
            if self.table().find(value).is_some() {
                self.table().find_valid(self, value)?;
            }
        }
        self.consume_operands(step)
    }

    /// Runs steps whose operands have been checked and consumed. Fails with `reason` if it cannot.
    pub(super) fn hand_off(&mut self, steps: &[Step], reason: Failure) -> Outcome {
        let Some(fallback) = &self.interpreter.fallback else {
            let reason = reason.into_definite();
            let hint = "give --fallback-opt=PATH to run this step with mlir-opt";
            let location = steps[0].op.location(self);
            return Err(if self.context.hints { reason.with_note(location, hint) } else { reason });
        };
        let ops = steps.iter().map(|step| step.op).collect();
        let (outcome, mut results, invalid_results) =
            self.with_tracking(Tracking::DropReplaced, |state| {
                let mut handoff = Handoff {
                    state,
                    steps: ops,
                    results: FxHashMap::default(),
                    invalid_results: Vec::new(),
                };
                let outcome = panics::catch(|| fallback.run(&mut handoff));
                (
                    outcome.unwrap_or_else(|panic| Err(Failure::definite(panic))),
                    handoff.results,
                    handoff.invalid_results,
                )
            });
        for step in steps {
            let mut table = self.table_mut();
            for (operand, used) in step.operands.iter().enumerate() {
                if let Some(id) = table.find(used.value).filter(|_| used.consumed) {
                    let consumer = Consumer { op: step.op, operand };
                    table.invalidate(id, Notice { consumer, cause: Cause::Remote });
                }
            }
            drop(table);
            let take = |result: &super::program::Binding| {
                results.remove(&result.value).unwrap_or(Payload::Ops(Vec::new()))
            };
            let payloads: Vec<Payload> = step.results.iter().map(take).collect();
            self.bind_results(step, &payloads)?;
        }
        let consumer = Consumer { op: steps[steps.len() - 1].op, operand: 0 };
        for result in invalid_results {
            let mut table = self.table_mut();
            if let Some(id) = table.find(result).filter(|&id| table.get(id).notice.is_none()) {
                table.invalidate(id, Notice { consumer, cause: Cause::Remote });
            }
        }
        outcome.map_err(
            |failure| if failure.is_unsupported() { failure.into_definite() } else { failure },
        )
    }
}
