//! Finding the step of a script after which the payload's results differ.
//!
//! This needs an evaluator to be linked, as `transform-ops-std` does.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;
use transform_ir::evaluation::{Comparison, EvaluationOptions, EvaluatorDef, Meaning, Verdict};
use transform_ir::pass::PassObserver;
use transform_ir::{Diagnostic, Ir, Op, PassContext, PassDef};

use crate::{Effects, Failure, Interpreter, Observer, TransformState};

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
    blamed: RefCell<IndexMap<String, (Culprit, Diagnostic)>>,
    steps_in_progress: Cell<usize>,
}

/// What changed the results of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

impl MeaningCheck {
    /// Records what the functions under `root` mean now.
    pub fn new(ir: &Ir, root: Op, options: &EvaluationOptions) -> Result<Rc<Self>, Diagnostic> {
        let original = RefCell::new(EvaluatorDef::linked()?.record(ir, root, options)?);
        Ok(Rc::new(Self {
            root,
            original,
            blamed: RefCell::default(),
            steps_in_progress: Cell::new(0),
        }))
    }

    /// Watches the passes and scripts that run with `cx`. To watch one [`Interpreter`], add the
    /// check to its observers instead.
    pub fn watch(self: &Rc<Self>, cx: &mut PassContext) {
        let mut interpreter = cx.remove::<Interpreter>().unwrap_or_default();
        interpreter.add_observer(self.clone());
        cx.insert(interpreter);
        cx.observer = Some(Rc::new(PassWatch { check: self.clone(), other: cx.observer.take() }));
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
        let differing =
            blamed.iter().map(|(name, (_, error))| (name.clone(), Verdict::Differs(error.clone())));
        comparison.functions.splice(..0, differing);
        Ok(Findings { comparison, culprit: blamed.values().next().map(|(culprit, _)| *culprit) })
    }

    fn compare(&self, ir: &Ir, suspect: Culprit) -> Result<Comparison, Diagnostic> {
        let comparison = self.original.borrow_mut().compare(ir, self.root)?;
        let mut blamed = self.blamed.borrow_mut();
        for (name, verdict) in &comparison.functions {
            match verdict {
                Verdict::Same { .. } => _ = blamed.shift_remove(name),
                Verdict::Differs(error) if !blamed.contains_key(name) => {
                    blamed.insert(name.clone(), (suspect, accuse(ir, suspect, error)));
                }
                Verdict::Differs(_) | Verdict::Skipped(_) => {}
            }
        }
        Ok(comparison)
    }

    /// A payload that is not valid between two steps may be so again after the next.
    fn compare_if_valid(&self, ir: &Ir, suspect: Culprit) {
        _ = self.compare(ir, suspect);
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
        if Effects::of(state, step).modifies_payload() {
            self.compare_if_valid(state, Culprit::Step(step));
        }
    }

    fn reads_failures(&self) -> bool {
        false
    }

    fn reads_payload_after_each_step(&self) -> bool {
        true
    }
}

struct PassWatch {
    check: Rc<MeaningCheck>,
    /// The observer that was there before.
    other: Option<Rc<dyn PassObserver>>,
}

impl PassObserver for PassWatch {
    fn before_pass(&self, pass: &PassDef, op: Op, ir: &Ir) {
        self.other.iter().for_each(|other| other.before_pass(pass, op, ir));
    }

    fn after_pass(&self, pass: &PassDef, op: Op, ir: &Ir, has_failed: bool) {
        self.other.iter().for_each(|other| other.after_pass(pass, op, ir, has_failed));
        // A pass that a script runs is that step's doing.
        if self.check.steps_in_progress.get() == 0 {
            self.check.compare_if_valid(ir, Culprit::Pass(pass.name()));
        }
    }
}
