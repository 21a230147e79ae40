//! The state of a running script.

mod extensions;
pub(crate) mod invalidation;
pub(crate) mod table;
pub(crate) mod tracking;

use std::any::Any;
use std::cell::{Ref, RefMut};
use std::ops::Deref;
use std::rc::Rc;

pub use extensions::Extensions;
pub use invalidation::Place;
pub use table::Tracked;
pub use tracking::Tracking;
use transform_ir::pass::{Console, PassContext, Pipeline};
use transform_ir::{Diagnostic, Ir, Op, Rewriter, Value};

use self::table::HandleTable;
use self::tracking::Tracker;
use crate::failure::with_silence;
use crate::interpreter::budget::Budget;
use crate::interpreter::program::{Program, Step};
use crate::{Failure, Interpreter, Invocation, Item, MayModify, Outcome, Payload, definite};

/// A running script: its handles, its extensions and the payload, to which it dereferences.
///
/// Ops that implement [`Interpret`](crate::Interpret) are given one.
pub struct TransformState<'run> {
    pub(crate) rw: &'run mut Rewriter,
    pub(crate) context: &'run mut PassContext,
    pub(crate) interpreter: &'run Interpreter,
    pub(crate) invocation: &'run mut Invocation,
    pub(crate) tracker: Rc<Tracker>,
    pub(crate) program: Program,
    /// The number of steps that have started and not finished.
    pub(crate) depth: usize,
    pub(crate) budget: Rc<Budget>,
    /// A failure of the running step that does not cost it its results.
    pub(crate) deferred: Option<Failure>,
    /// Whether the running step is in a matcher.
    pub(crate) is_matching: bool,
}

impl Deref for TransformState<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.rw
    }
}

/// The payload and the script.
impl TransformState<'_> {
    /// The rewriter, for an op that has declared that it may modify the payload. Pass `self`.
    pub fn rewriter(&mut self, _asking: &impl MayModify) -> &mut Rewriter {
        self.rw
    }

    /// The op that the script was applied to.
    pub fn payload_root(&self) -> Op {
        self.invocation.payload_root
    }

    /// The entry point of the script.
    pub fn script_root(&self) -> Op {
        self.invocation.entry_point
    }

    /// How many steps enclose the running one; 0 for the entry point.
    pub fn depth(&self) -> usize {
        self.depth.saturating_sub(1)
    }

    /// Where ops print.
    pub fn console(&self) -> &Console {
        &self.context.console
    }

    /// Runs passes on `op`. Handles follow what they do.
    pub fn run_pipeline(
        &mut self,
        _asking: &impl MayModify,
        pipeline: &Pipeline,
        op: Op,
    ) -> Result<(), Diagnostic> {
        // A pass may be the interpreter, whose steps are then in progress along with these.
        let outer = self.context.remove::<OuterSteps>();
        self.context.insert(OuterSteps { depth: self.depth, budget: self.budget.clone() });
        let outcome = pipeline.run(op, self.rw, self.context);
        self.context.remove::<OuterSteps>();
        if let Some(outer) = outer {
            self.context.insert(outer);
        }
        outcome
    }

    /// Whether a step that fails as [unsupported](crate::Failure::unsupported) is handed to a fallback.
    pub fn has_fallback(&self) -> bool {
        self.interpreter.fallback.is_some()
    }

    /// Whether the script op `step` goes to the fallback whatever the payload is.
    pub fn always_delegates(&self, step: Op) -> bool {
        self.has_fallback() && Step::decode(self, step).runs_upstream(self.interpreter)
    }

    /// Runs `body`, and if it fails, puts the payload and the handles back as they were.
    pub fn attempt<T>(
        &mut self,
        _asking: &impl MayModify,
        body: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let checkpoint = self.rw.checkpoint();
        let outcome = body(self);
        if outcome.is_ok() {
            self.rw.commit(checkpoint)
        } else {
            self.rw.rollback(checkpoint)
        }
        outcome
    }
}

/// Failures.
impl TransformState<'_> {
    /// Runs `body`, whose silenceable failures the caller will drop, without formatting them.
    pub fn silenced<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let is_read = self.interpreter.observers.iter().any(|observer| observer.reads_failures());
        with_silence(!is_read, || body(self))
    }

    /// Makes the running step fail once it returns, while keeping the results that it returns.
    pub fn fail_after(&mut self, failure: Failure) {
        self.deferred = Some(match self.deferred.take() {
            Some(earlier) => earlier.and(failure),
            None => failure,
        });
    }
}

/// Handles.
impl TransformState<'_> {
    pub(crate) fn table(&self) -> Ref<'_, HandleTable> {
        self.tracker.table.borrow()
    }

    pub(crate) fn table_mut(&self) -> RefMut<'_, HandleTable> {
        self.tracker.table.borrow_mut()
    }

    /// What a value of the script holds, if it is in scope and has not been invalidated.
    pub fn payload(&self, handle: Value) -> Option<Payload> {
        let table = self.table();
        let id = table.find(handle).filter(|&id| table.get(id).notice.is_none())?;
        Some(table.payload(self, id))
    }

    /// Keeps `payload` up to date until the running step ends: replacements are followed and
    /// erased ops drop out. Consuming a handle does not invalidate it.
    pub fn track(&mut self, payload: impl Into<Payload>) -> Tracked {
        self.table_mut().push(None, &payload.into())
    }

    /// Adds to a tracked list. It is a definite failure if that grows past the limit for a handle.
    pub fn extend_tracked(&mut self, list: Tracked, more: &Payload) -> Outcome {
        Payload::check_length(self, self.table().length(list) + more.len())?;
        self.table_mut().append(list, more);
        Ok(())
    }

    /// Takes the last item off a tracked list, which makes the list a worklist.
    pub fn pop_tracked(&mut self, list: Tracked) -> Option<Item> {
        self.table_mut().pop(self, list)
    }

    /// What a tracked list holds now.
    pub fn tracked(&self, list: Tracked) -> Payload {
        self.table().payload(self, list)
    }

    /// The valid handles of the running sequence that hold `op`, oldest first.
    pub fn handles_of(&self, op: Op) -> Vec<Value> {
        let mut table = self.table_mut();
        let mut holders = table.holders(Item::Op(op));
        holders.sort_unstable();
        holders.dedup();
        holders
            .iter()
            .filter(|&&id| table.is_visible(id))
            .filter_map(|&id| table.get(id).value)
            .collect()
    }

    /// Puts `new` in the place of `old` in every handle, or drops `old` from all of them. Handles
    /// to its results move to the results of `new`. The payload does not change.
    pub fn replace_in_handles(&mut self, old: Op, new: Option<Op>) -> Outcome {
        let mut table = self.table_mut();
        let heir = |number| new.and_then(|new| new.results(self).get(number));
        for (number, result) in old.results(self).enumerate() {
            if new.is_some()
                && heir(number).is_none()
                && !table.holders(Item::Value(result)).is_empty()
            {
                let message = "cannot replace an op with another op producing fewer results while \
                               tracking handles";
                return Err(definite!("{message}").at(old.location(self)));
            }
        }
        for (number, result) in old.results(self).enumerate() {
            table.replace(Item::Value(result), heir(number).map(Item::Value));
        }
        table.replace(Item::Op(old), new.map(Item::Op));
        Ok(())
    }

    /// Puts `new` in the place of `old` in every value handle, or drops `old` from all of them.
    pub fn replace_value_in_handles(&mut self, old: Value, new: Option<Value>) {
        self.table_mut().replace(Item::Value(old), new.map(Item::Value));
    }

    /// Runs `body` with another rule for what takes a replaced op's place in handles.
    pub fn with_tracking<T>(&mut self, policy: Tracking, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.tracker.policy.replace(policy);
        let result = body(self);
        self.tracker.policy.set(outer);
        result
    }
}

/// Extensions.
impl TransformState<'_> {
    /// Stores `extension` for later ops, in place of any other of its type.
    pub fn add_extension<E: Any>(&mut self, extension: E) {
        self.invocation.extensions.add(extension);
    }

    /// The extension of type `E`.
    pub fn extension<E: Any>(&self) -> Option<&E> {
        self.invocation.extensions.get()
    }

    /// The extension of type `E`, to change it.
    pub fn extension_mut<E: Any>(&mut self) -> Option<&mut E> {
        self.invocation.extensions.get_mut()
    }

    /// Takes the extension of type `E` away.
    pub fn remove_extension<E: Any>(&mut self) -> Option<E> {
        self.invocation.extensions.remove()
    }
}

/// In a pass context: the steps that are in progress around the pass.
#[derive(Clone)]
pub(crate) struct OuterSteps {
    pub depth: usize,
    pub budget: Rc<Budget>,
}
