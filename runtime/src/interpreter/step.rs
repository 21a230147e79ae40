//! Running one step: checking its operands, calling its code, binding its results.

use rustc_hash::FxHashSet;
use transform_ir::panics::{self, Site};
use transform_ir::{Diagnostic, Op};

use super::program::Step;
use crate::state::invalidation::Consumer;
use crate::state::tracking::{Running, Tracking};
use crate::{
    Failure, HandleKind, Item, Outcome, Payload, Tracked, TransformOpDef, TransformState, definite,
    silenceable,
};

impl TransformState<'_> {
    /// Runs one native step, or several in a row that the fallback takes together.
    pub(super) fn run_steps(&mut self, steps: &[Step]) -> Outcome {
        let observers = &self.interpreter.observers;
        let (step, followers) = (&steps[0], &steps[1..]);
        self.depth += 1;
        self.rw.begin_step();
        observers.iter().for_each(|observer| observer.before_step(step.op, self));

        let running = Running {
            step: step.op,
            reports_lost_ops: step.reports_lost_ops,
            consumes: step.consumes,
        };
        let outer = self.tracker.running.replace(Some(running));
        let policy = self.tracker.policy.replace(Tracking::default());
        let outcome = self.budget.spend_step(self).and_then(|()| match step.def {
            _ if step.runs_upstream(self.interpreter) => self.run_upstream(steps),
            None => Err(definite!("'{}' is not a transform, so it cannot run", step.op.name(self))),
            Some(def) => self.run_native(step, def),
        });
        let outcome = outcome.map_err(|failure| {
            let location = step.op.location(self);
            if self.context.hints { failure.noting_step(location) } else { failure }
                .located(location)
        });
        self.tracker.policy.set(policy);
        self.tracker.running.set(outer);

        for observer in observers {
            observer.after_step(step.op, self, outcome.as_ref().err());
            for follower in followers.iter().filter(|_| outcome.is_ok()) {
                observer.before_step(follower.op, self);
                observer.after_step(follower.op, self, None);
            }
        }
        self.depth -= 1;
        outcome
    }

    fn run_native(&mut self, step: &Step, def: &TransformOpDef) -> Outcome {
        let mut results = Vec::new();
        let mut outcome = self.take_operands(step);
        if outcome.is_ok() {
            outcome = self.call(step, def, &mut results);
        }
        match outcome {
            Err(failure) if failure.is_unsupported() => {
                self.hand_off(std::slice::from_ref(step), failure)
            }
            Err(failure) if !failure.is_silenceable() => Err(failure),
            outcome => self.bind_results(step, &results).and(outcome),
        }
    }

    /// Calls the op's code. `results` stays empty unless it returns some.
    fn call(&mut self, step: &Step, def: &TransformOpDef, results: &mut Vec<Payload>) -> Outcome {
        let (mark, depth) = (self.table().mark(), self.depth);
        let outer_deferred = self.deferred.take();
        let earlier_losses = self.tracker.lost.borrow().len();
        let site = Site::of("", self, step.op);
        let caught = panics::catch(|| {
            site.run(|| {
                let mut runnable = step.idle.take().or_else(|| def.instantiate(self, step.op));
                let outcome =
                    runnable.as_mut().map_or(Ok(()), |runnable| runnable.run(self, results));
                step.idle.set(runnable);
                outcome
            })
        });
        self.depth = depth;
        self.table_mut().release(mark);
        let deferred = std::mem::replace(&mut self.deferred, outer_deferred);
        let lost = self.tracker.take_losses(earlier_losses);
        let outcome = caught.unwrap_or_else(|panic| {
            let is_in_hook = panic.site() != Some(site);
            let failure = Failure::from(Diagnostic::from(panic));
            let location = step.op.location(self);
            Err(if is_in_hook { failure.with_note(location, "in this step") } else { failure })
        });
        match (deferred, outcome, lost) {
            (None, Ok(()), None) => Ok(()),
            (Some(earlier), Err(failure), _) => Err(earlier.and(failure)),
            (Some(failure), ..) | (_, Err(failure), _) | (.., Some(failure)) => Err(failure),
        }
    }

    /// Checks that the operands may be used, and invalidates what the step consumes.
    fn take_operands(&self, step: &Step) -> Outcome {
        for operand in &step.operands {
            self.table().find_valid(self, operand.value)?;
        }
        if step.consumes { self.consume_operands(step) } else { Ok(()) }
    }

    /// Skips operands that have no handle yet, as those defined within a run of upstream steps.
    pub(super) fn consume_operands(&self, step: &Step) -> Outcome {
        let mut repeats = Ok(());
        for (number, operand) in step.operands.iter().enumerate() {
            let Some(id) = self.table().find(operand.value) else { continue };
            if !step.allows_repeats {
                self.table().find_valid(self, operand.value)?;
            }
            if !operand.consumed {
                continue;
            }
            if self.table().get(id).kind == HandleKind::Param {
                let note = format!("value defined here with type '{}'", operand.value.ty(self));
                return Err(definite!(
                    "unexpectedly consumed a value that is not a handle as operand #{number}"
                )
                .with_note(operand.value.location(self), note));
            }
            if !step.allows_repeats && repeats.is_ok() {
                repeats = self.check_no_repeats(id, number);
            }
            self.table_mut().consume(self, id, Consumer { op: step.op, operand: number });
        }
        repeats
    }

    fn check_no_repeats(&self, id: Tracked, operand: usize) -> Outcome {
        let mut seen = FxHashSet::default();
        let (location, kind) = match self.table().items(self, id).find(|&item| !seen.insert(item)) {
            Some(Item::Op(op)) => (op.location(self), "op"),
            Some(Item::Value(value)) => (value.location(self), "value"),
            Some(Item::Param(_)) | None => return Ok(()),
        };
        Err(silenceable!(
            "a handle passed as operand #{operand} and consumed by this operation points to a \
             payload entity more than once"
        )
        .with_note(location, format_args!("repeated target {kind}")))
    }

    /// Results for which `payloads` has nothing are empty.
    pub(super) fn bind_results(&mut self, step: &Step, payloads: &[Payload]) -> Outcome {
        let nothing = Payload::Ops(Vec::new());
        for (number, binding) in step.results.iter().enumerate() {
            let payload = payloads.get(number).unwrap_or(&nothing);
            Payload::check_length(self, payload.len())?;
            self.check_result(step.op, number, payload)?;
            self.bind(binding, payload)?;
        }
        Ok(())
    }

    /// Catches the mistakes in an op's results that its Rust types cannot rule out.
    pub(crate) fn check_result(&self, op: Op, number: usize, payload: &Payload) -> Outcome {
        if payload.is_empty() {
            return Ok(());
        }
        let name = op.name(self);
        let declared = HandleKind::of(op.result(self, number).ty(self));
        if let Some(kind) = declared.filter(|&kind| kind != payload.kind()) {
            let wanted = match kind {
                HandleKind::Op => "an Operation *",
                HandleKind::Value => "a Value",
                HandleKind::Param => "an Attribute",
            };
            return Err(definite!(
                "application of {name} expected to produce {wanted} for result #{number}"
            ));
        }
        let (what, into) = match payload.items().find(|item| item.is_erased(self)) {
            None => return Ok(()),
            Some(Item::Op(_)) => ("op", "value"),
            Some(_) => ("value", "handle"),
        };
        Err(Failure::definite(format_args!(
            "'{name}' returned an erased {what} as result #{number}, attempting to assign a null \
             payload {what} to this transform {into}"
        )))
    }
}
