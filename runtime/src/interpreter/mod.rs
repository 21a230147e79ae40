//! Applying a script to a payload.

mod block;
pub(crate) mod budget;
mod entry;
mod fallback;
mod live;
mod pass;
pub(crate) mod program;
mod step;
pub(crate) mod warnings;
mod watchers;

use std::rc::Rc;

pub use block::FailureMode;
pub use entry::{DEFAULT_ENTRY_POINT, find_entry_point};
pub use fallback::{Fallback, Handoff, LiveHandle};
pub use live::{LiveCheckpoint, LiveScript};
pub(crate) use pass::INTERPRETER_PASS;
use transform_ir::pass::PassContext;
use transform_ir::{Diagnostic, Ir, Op, Rewriter};
pub(crate) use watchers::watch_all;

use self::budget::Budget;
use self::program::{Program, Step};
use crate::failure::with_silence;
use crate::state::OuterSteps;
use crate::state::tracking::Tracker;
use crate::{Extensions, Failure, Outcome, Payload, TransformState};

/// Runs scripts.
///
/// ```
/// use transform_runtime::prelude::*;
///
/// /// Tags the payload root.
/// #[transform_op(name = "doc.tag_root", payload = modifies)]
/// struct TagRoot;
///
/// impl Interpret for TagRoot {
///     fn interpret(&self, state: &mut TransformState) -> Outcome {
///         let root = state.payload_root();
///         state.rewriter(self).set_attr(root, "doc.seen", Attr::unit());
///         Ok(())
///     }
/// }
///
/// let mut rw = Rewriter::new();
/// let module = parse_source(&mut rw, "transform.doc.tag_root", "script.mlir", Default::default())?;
/// let step = module.walk(&rw).last().unwrap();
/// Interpreter::new().run(&mut rw, step, module)?;
/// assert!(module.attr(&rw, "doc.seen").is_some());
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Default)]
pub struct Interpreter {
    pub(crate) fallback: Option<Rc<dyn Fallback>>,
    pub(crate) observers: Vec<Rc<dyn Observer>>,
}

/// Watches the steps of a run. The calls for the steps in a region fall between those for its op.
#[allow(unused_variables)]
pub trait Observer {
    /// `step` is about to run, and its operands are still valid.
    fn before_step(&self, step: Op, state: &TransformState) {}

    /// `step` has run, and unless it failed definitely its results are set.
    fn after_step(&self, step: Op, state: &TransformState, failure: Option<&Failure>) {}

    /// Whether it needs the text of failures that the script silences, which takes time to format.
    fn reads_failures(&self) -> bool {
        true
    }

    /// Whether the fallback has to take steps one at a time, so that each one's effect can be seen.
    fn reads_payload_after_each_step(&self) -> bool {
        false
    }
}

/// What to run, and on what.
#[non_exhaustive]
pub struct Invocation {
    /// The script op to run, usually a `transform.named_sequence`.
    pub entry_point: Op,
    /// What the entry point's first argument holds.
    pub payload_root: Op,
    /// What its other arguments hold.
    pub arguments: Vec<Payload>,
    /// The extensions that the run starts with, and afterwards those that it ended with.
    pub extensions: Extensions,
}

impl Invocation {
    /// An invocation with no further arguments and no extensions.
    pub fn new(entry_point: Op, payload_root: Op) -> Self {
        Self { entry_point, payload_root, arguments: Vec::new(), extensions: Extensions::default() }
    }
}

/// What a finished run knows about the changes that it made.
#[derive(Debug, Default)]
pub struct Report {
    last_changes: Vec<Option<(Op, Op)>>,
}

impl Report {
    /// Adds to a verifier's error a note at the step that last changed the op at fault.
    pub fn explain(&self, ir: &Ir, error: Diagnostic) -> Diagnostic {
        let culprit = self.last_changes.iter().flatten().rfind(|(op, step)| {
            !op.is_erased(ir) && !step.is_erased(ir) && op.location(ir) == error.location()
        });
        match culprit {
            Some((_, step)) => error.with_note(step.location(ir), "this step last changed the op"),
            None => error,
        }
    }
}

impl Interpreter {
    /// An interpreter with no fallback and no observers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has `fallback` run the steps that have no native implementation.
    pub fn set_fallback(&mut self, fallback: Rc<dyn Fallback>) {
        self.fallback = Some(fallback);
    }

    /// Tells `observer` of every step.
    pub fn add_observer(&mut self, observer: Rc<dyn Observer>) {
        self.observers.push(observer);
    }

    /// Applies a verified script to `payload_root`.
    ///
    /// Remarks, warnings and any errors before the last are queued for
    /// [`Ir::take_diagnostics`]. A failed run leaves the changes that it had made; open a
    /// checkpoint first to be able to undo them.
    pub fn run(
        &self,
        rw: &mut Rewriter,
        entry_point: Op,
        payload_root: Op,
    ) -> Result<Report, Diagnostic> {
        self.invoke(
            &mut Invocation::new(entry_point, payload_root),
            rw,
            &mut PassContext::default(),
        )
    }

    /// [`run`](Self::run) with arguments, extensions and the settings of a pass pipeline.
    pub fn invoke(
        &self,
        invocation: &mut Invocation,
        rw: &mut Rewriter,
        context: &mut PassContext,
    ) -> Result<Report, Diagnostic> {
        self.try_invoke(invocation, rw, context).map_err(|failure| {
            let mut errors = failure.into_diagnostics();
            let last = errors.next_back();
            errors.for_each(|error| rw.emit(error));
            last.unwrap_or_else(|| invocation.entry_point.error(rw, "failed"))
        })
    }

    /// [`invoke`](Self::invoke) for a caller that tells silenceable failures from definite ones.
    pub fn try_invoke(
        &self,
        invocation: &mut Invocation,
        rw: &mut Rewriter,
        context: &mut PassContext,
    ) -> Outcome<Report> {
        let tracker = Rc::new(Tracker::default());
        rw.with_listener(tracker.clone(), |rw| {
            self.run_tracked(invocation.entry_point, &tracker, invocation, rw, context)
        })?;
        Ok(Report { last_changes: tracker.last_changes.take() })
    }

    /// Runs one op of the script, with the handles of a `tracker` that is listening to `rw`.
    fn run_tracked(
        &self,
        step: Op,
        tracker: &Rc<Tracker>,
        invocation: &mut Invocation,
        rw: &mut Rewriter,
        context: &mut PassContext,
    ) -> Outcome {
        let mut program = Program::default();
        program.freeze(rw, step, context.hints);
        let steps = [Step::decode(rw, step)];
        let OuterSteps { depth, budget } = (context.get().cloned())
            .unwrap_or_else(|| OuterSteps { depth: 0, budget: Rc::new(Budget::new(rw)) });
        let mut state = TransformState {
            rw,
            context,
            interpreter: self,
            invocation,
            tracker: tracker.clone(),
            program,
            depth,
            budget,
            deferred: None,
            is_matching: false,
        };
        let outcome = with_silence(false, || state.run_steps(&steps));
        state.program.thaw(state.rw);
        outcome
    }
}
