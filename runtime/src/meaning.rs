//! Finding the step of a script after which the payload's results differ.
//!
//! This needs an evaluator to be linked, as `transform-ops-std` does.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use transform_ir::evaluation::{Comparison, EvaluationOptions, EvaluatorDef, Meaning, Verdict};
use transform_ir::pass::PassObserver;
use transform_ir::{Diagnostic, Ir, Op, PassContext, PassDef};

use crate::interpreter::watch_all;
use crate::{Effects, Failure, Observer, TransformState};

/// Compares the payload with what it was at the start, after each step or pass that changes it.
///
/// ```
/// use transform_ops_std as _;
/// use transform_runtime::meaning::MeaningCheck;
/// use transform_runtime::prelude::*;
///
/// let text = "func.func @f(%x: i8) -> i8 { %y = arith.subi %x, %x : i8  return %y : i8 }";
/// let (mut rw, mut cx) = (Rewriter::new(), PassContext::default());
/// let module = parse_source(&mut rw, text, "f.mlir", Default::default())?;
/// let check = MeaningCheck::new(&rw, module, &Default::default())?;
/// check.watch(&mut cx);
/// Pipeline::parse("any(canonicalize)").unwrap().run(module, &mut rw, &mut cx)?;
/// assert!(check.finish(&rw)?.comparison.is_same());
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct MeaningCheck {
    root: Op,
    original: RefCell<Box<dyn Meaning>>,
    /// The functions that differ now, in the order in which they came to.
    blamed: RefCell<IndexMap<String, Blame>>,
    /// How often each step and pass has ended.
    occurrences: RefCell<FxHashMap<Culprit, usize>>,
    steps_in_progress: Cell<usize>,
}

/// What changed the results of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Culprit {
    /// This op of the script.
    Step(Op),
    /// The pass of this name.
    Pass(&'static str),
    /// Something that the check did not watch.
    Unknown,
}

/// What a [`MeaningCheck`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The verdict on each function at the end. An error stands at the step that is to blame.
    pub comparison: Comparison,
    /// The first step or pass after which a function differed, and went on differing.
    pub culprit: Option<Culprit>,
    pub(crate) blames: Vec<Blame>,
}

/// Why one function differs.
#[derive(Clone, Debug)]
pub(crate) struct Blame {
    pub culprit: Culprit,
    /// How often the culprit had run before.
    pub occurrence: usize,
    pub error: Diagnostic,
}

impl MeaningCheck {
    /// Records what the functions under `root` mean now.
    pub fn new(ir: &Ir, root: Op, options: &EvaluationOptions) -> Result<Rc<Self>, Diagnostic> {
        let original = RefCell::new(EvaluatorDef::linked()?.record(ir, root, options)?);
        Ok(Rc::new(Self {
            root,
            original,
            blamed: RefCell::default(),
            occurrences: RefCell::default(),
            steps_in_progress: Cell::new(0),
        }))
    }

    /// Watches the passes and scripts that run with `cx`. To watch one
    /// [`Interpreter`](crate::Interpreter), add the check to its observers instead.
    pub fn watch(self: &Rc<Self>, cx: &mut PassContext) {
        watch_all(cx, self.clone());
    }

    /// Compares the payload as it is now. A difference that was undone, as by
    /// `transform.alternatives`, is not among the findings.
    ///
    /// # Errors
    /// If the payload is not valid, and nothing had been found before.
    pub fn finish(&self, ir: &Ir) -> Result<Findings, Diagnostic> {
        let compared = self.compare(ir, Culprit::Unknown);
        let blamed = self.blamed.borrow();
        let mut comparison = compared.or_else(|error| {
            if blamed.is_empty() { Err(error) } else { Ok(Comparison::default()) }
        })?;
        // A function that can no longer run keeps the difference that it had.
        comparison.functions.retain(|(name, _)| !blamed.contains_key(name));
        let differing = blamed
            .iter()
            .map(|(name, blame)| (name.clone(), Verdict::Differs(blame.error.clone())));
        comparison.functions.splice(..0, differing);
        let blames: Vec<Blame> = blamed.values().cloned().collect();
        Ok(Findings { comparison, culprit: blames.first().map(|blame| blame.culprit), blames })
    }

    fn compare(&self, ir: &Ir, suspect: Culprit) -> Result<Comparison, Diagnostic> {
        let comparison = self.original.borrow_mut().compare(ir, self.root)?;
        let mut blamed = self.blamed.borrow_mut();
        for (name, verdict) in &comparison.functions {
            match verdict {
                Verdict::Same { .. } => _ = blamed.shift_remove(name),
                Verdict::Differs(error) if !blamed.contains_key(name) => {
                    let occurrence = self.occurrences.borrow().get(&suspect).copied().unwrap_or(0);
                    let error = accuse(ir, suspect, error);
                    blamed.insert(name.clone(), Blame { culprit: suspect, occurrence, error });
                }
                Verdict::Differs(_) | Verdict::Skipped(_) => {}
            }
        }
        Ok(comparison)
    }

    fn note_end(&self, ir: &Ir, ended: Culprit, is_suspect: bool) {
        if is_suspect {
            // A payload that is not valid between two steps may be so again after the next.
            _ = self.compare(ir, ended);
        }
        *self.occurrences.borrow_mut().entry(ended).or_default() += 1;
    }
}

/// `difference`, as an error of `culprit`.
fn accuse(ir: &Ir, culprit: Culprit, difference: &Diagnostic) -> Diagnostic {
    let (place, message) = (difference.location(), difference.message());
    let error = match culprit {
        Culprit::Step(step) => Diagnostic::error(
            step.location(ir),
            format_args!("after '{}', {message}", step.name(ir)),
        )
        .with_note(place, "in this part of the payload"),
        Culprit::Pass(name) => {
            Diagnostic::error(place, format_args!("after the pass '{name}', {message}"))
        }
        Culprit::Unknown => return difference.clone(),
    };
    difference
        .notes()
        .iter()
        .fold(error, |error, note| error.with_note(note.location(), note.message()))
}

impl Observer for MeaningCheck {
    fn before_step(&self, _: Op, _: &TransformState) {
        self.steps_in_progress.update(|count| count + 1);
    }

    fn after_step(&self, step: Op, state: &TransformState, _: Option<&Failure>) {
        self.steps_in_progress.update(|count| count - 1);
        self.note_end(state, Culprit::Step(step), Effects::of(state, step).modifies_payload());
    }

    fn reads_failures(&self) -> bool {
        false
    }

    fn reads_payload_after_each_step(&self) -> bool {
        true
    }
}

impl PassObserver for MeaningCheck {
    fn before_pass(&self, _: &PassDef, _: Op, _: &Ir) {}

    fn after_pass(&self, pass: &PassDef, _: Op, ir: &Ir, _: bool) {
        // A pass that a script runs is that step's doing.
        let is_suspect = self.steps_in_progress.get() == 0;
        self.note_end(ir, Culprit::Pass(pass.name()), is_suspect);
    }
}
