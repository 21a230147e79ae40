//! A script whose steps run one by one, as they are added.

use std::ops::Deref;
use std::rc::Rc;

use transform_ir::pass::PassContext;
use transform_ir::{Block, Checkpoint, Ir, Op, Rewriter, Value, panics};

use crate::state::table::{HandleTable, Mark};
use crate::state::tracking::Tracker;
use crate::{Failure, Interpreter, Invocation, Item, Outcome, Payload, definite};

/// The IR, and the handles of the steps that have run on it so far. This is what a binding to another
/// language drives. It dereferences to [`Ir`], and is `Send` while the rewriter has no listener.
///
/// No step knows which handles later ones will use. So where a finished script fails because a step replaces
/// an op that a later one needs, this invalidates the handle, and the later step fails.
///
/// ```
/// use transform_ops_std::{build_script, ops};
/// use transform_runtime::prelude::*;
/// use transform_runtime::{Invocation, LiveScript};
///
/// let mut rw = Rewriter::new();
/// let payload = parse_source(&mut rw, "module {}", "payload.mlir", Default::default())?;
/// let script = build_script(&mut rw, |_, _| {});
/// let entry_point = find_entry_point(&rw, script, None)?;
/// let body = entry_point.region(&rw, 0).entry(&rw).unwrap();
/// let mut live = LiveScript::new(rw, body, payload)?;
///
/// let checkpoint = live.checkpoint()?;
/// let step = live.edit(|rw| {
///     rw.position_before(body.terminator(rw).unwrap());
///     let root = ScriptValue::new(rw, body.argument(rw, 0)).unwrap();
///     ops::Annotate::builder(root, "my.seen").create_op(rw)
/// })?;
/// let mut invocation = Invocation::new(entry_point, payload);
/// live.run(step, &Interpreter::new(), &mut invocation, &mut PassContext::default())?;
/// assert!(payload.attr(&live, "my.seen").is_some());
///
/// live.rollback(checkpoint)?;
/// assert!(payload.attr(&live, "my.seen").is_none() && step.is_erased(&live));
/// # Ok::<(), Failure>(())
/// ```
pub struct LiveScript {
    rw: Rewriter,
    body: Block,
    table: HandleTable,
}

/// A state of the payload, the script and the handles to which a [`LiveScript`] can return.
#[must_use = "pass a checkpoint to `rollback` or `commit`; changes are journalled until then"]
pub struct LiveCheckpoint {
    ir: Checkpoint,
    handles: Mark,
}

impl Deref for LiveScript {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        &self.rw
    }
}

impl LiveScript {
    /// Starts on `body`, the block that will get the steps. Its one argument holds `payload_root`.
    pub fn new(rw: Rewriter, body: Block, payload_root: Op) -> Outcome<Self> {
        let &[root] = body.arguments(&rw) else {
            return Err(definite!("expects the block to have one argument, for the payload root"));
        };
        let payload = Payload::Ops(vec![payload_root]);
        crate::types::check(&rw, root.ty(&rw), &payload)?;
        let mut table = HandleTable::default();
        table.enter(body, true);
        table.push(Some(root), &payload);
        Ok(Self { rw, body, table })
    }

    /// Changes the script or the payload. Handles follow, and a panic is a definite failure.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Rewriter) -> T) -> Outcome<T> {
        self.tracking(|rw, _| change(rw))
    }

    /// Runs `step`, which is verified and is the last of the body but for its terminator. A failure leaves
    /// the changes that were made; open a checkpoint first to be able to undo them.
    pub fn run(
        &mut self,
        step: Op,
        interpreter: &Interpreter,
        invocation: &mut Invocation,
        context: &mut PassContext,
    ) -> Outcome {
        self.table.set_step(step);
        self.tracking(|rw, tracker| {
            interpreter.run_tracked(step, tracker, invocation, rw, context)
        })?
    }

    /// Fails, and says why, unless a step may use `handle` now.
    pub fn check(&self, handle: Value) -> Outcome {
        self.table.find_valid(self, handle).map(drop)
    }

    /// What `handle` holds, if a step may use it now.
    pub fn payload(&self, handle: Value) -> Outcome<Payload> {
        Ok(self.table.payload(self, self.table.find_valid(self, handle)?))
    }

    /// The newest valid handle that holds `op` and nothing else.
    pub fn handle_of(&mut self, op: Op) -> Option<Value> {
        let holders = self.table.holders(Item::Op(op)).into_iter();
        let newest = holders.filter(|&id| self.table.length(id) == 1).max()?;
        self.table.get(newest).value
    }

    /// Starts recording, so that all from here on can be undone. Checkpoints nest.
    pub fn checkpoint(&mut self) -> Outcome<LiveCheckpoint> {
        Ok(LiveCheckpoint { handles: self.table.mark(), ir: self.edit(Rewriter::checkpoint)? })
    }

    /// Undoes the changes since `checkpoint`, and forgets the steps and the handles that were added.
    pub fn rollback(&mut self, checkpoint: LiveCheckpoint) -> Outcome {
        self.edit(|rw| rw.rollback(checkpoint.ir))?;
        self.table.release(checkpoint.handles);
        Ok(())
    }

    /// Keeps the changes since `checkpoint`. An enclosing one can still undo them.
    pub fn commit(&mut self, checkpoint: LiveCheckpoint) -> Outcome {
        self.edit(|rw| rw.commit(checkpoint.ir))
    }

    /// A tracker is tied to its thread, so one only borrows the handles for the time of a call.
    fn tracking<T>(&mut self, work: impl FnOnce(&mut Rewriter, &Rc<Tracker>) -> T) -> Outcome<T> {
        let tracker = Rc::new(Tracker::resuming(std::mem::take(&mut self.table), self.body));
        let result =
            panics::catch(|| self.rw.with_listener(tracker.clone(), |rw| work(rw, &tracker)));
        self.table = tracker.table.take();
        result.map_err(|panic| Failure::from(transform_ir::Diagnostic::from(panic)))
    }
}
