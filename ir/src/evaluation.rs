//! How tools reach an evaluator, which knows dialects that they do not.
//!
//! The crate `transform-evaluator` registers itself by being linked, as a pass does. The driver and
//! the testing kit ask [`EvaluatorDef::linked`] for it.

use std::fmt;
use std::sync::Arc;

use crate::{Diagnostic, Ir, Location, Op, SourceMap};

/// The settings for running payload programs and comparing them.
#[derive(Clone)]
#[non_exhaustive]
pub struct EvaluationOptions {
    /// The factor of scalable vector sizes. Without it a run takes 2, and a comparison tries several.
    pub vscale: Option<u32>,
    /// The work that one run may do. A step is one op on scalars, or one element of a larger value.
    pub max_steps: u64,
    /// The bytes that the values and buffers of one run may take.
    pub max_memory: u64,
    /// Makes it a fault to return with a heap buffer that is neither freed nor within the caller's reach.
    pub check_leaks: bool,
    /// Chooses the inputs of a comparison.
    pub seed: u64,
    /// The most inputs on which one function is compared. A costly function gets fewer.
    pub trials: u32,
    /// Asked every few milliseconds, on the thread that evaluates. `true` ends the work.
    pub is_cancelled: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Default for EvaluationOptions {
    fn default() -> Self {
        Self {
            vscale: None,
            max_steps: 500_000_000,
            max_memory: 1 << 30,
            check_leaks: false,
            seed: 0,
            trials: 64,
            is_cancelled: None,
        }
    }
}

/// What the comparison of one function found.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Both versions ran, and agreed on every input that counts.
    Same {
        /// How many inputs counted.
        inputs: u32,
        /// A warning, if the later version is right only for sizes that fit its vectors.
        limit: Option<Diagnostic>,
    },
    /// The versions disagree. The error gives the input and the first difference.
    Differs(Diagnostic),
    /// The function was not compared. The warning says why.
    Skipped(Diagnostic),
}

/// What the comparison of two programs found. It displays as `checked N of M functions`.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The name and the verdict of each function that the earlier program defines, in its order.
    pub functions: Vec<(String, Verdict)>,
}

impl Comparison {
    /// How many functions ran in both versions.
    pub fn checked(&self) -> usize {
        self.functions.len() - self.skipped().count()
    }

    /// An error for each function whose versions disagree.
    pub fn differences(&self) -> impl Iterator<Item = &Diagnostic> {
        self.functions.iter().filter_map(|(_, verdict)| match verdict {
            Verdict::Differs(error) => Some(error),
            _ => None,
        })
    }

    /// A warning for each function that was not compared.
    pub fn skipped(&self) -> impl Iterator<Item = &Diagnostic> {
        self.functions.iter().filter_map(|(_, verdict)| match verdict {
            Verdict::Skipped(reason) => Some(reason),
            _ => None,
        })
    }

    /// Those warnings, and one for each function that is the same only for some sizes.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.functions.iter().filter_map(|(_, verdict)| match verdict {
            Verdict::Same { limit, .. } => limit.as_ref(),
            Verdict::Skipped(reason) => Some(reason),
            Verdict::Differs(_) => None,
        })
    }

    /// Whether there are functions, and each of them ran and is the same.
    pub fn is_same(&self) -> bool {
        !self.functions.is_empty() && self.skipped().chain(self.differences()).next().is_none()
    }

    /// The warnings, the errors and the count, as the command line shows them.
    pub fn render(&self, sources: &SourceMap) -> String {
        let diagnostics = self.warnings().chain(self.differences());
        let text: String = diagnostics.map(|diagnostic| diagnostic.render(sources)).collect();
        format!("{text}{self}\n")
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "checked {} of {} functions", self.checked(), self.functions.len())
    }
}

/// What a program meant when it was recorded. It does not follow later changes to the IR.
pub trait Meaning: Send {
    /// Compares the functions under `root` with the recorded ones. A function that has not changed
    /// since the last call keeps its verdict without running again.
    ///
    /// # Errors
    /// If the IR is not valid, or the comparison is cancelled.
    fn compare(&mut self, ir: &Ir, root: Op) -> Result<Comparison, Diagnostic>;
}

/// The entry points of an evaluator.
pub trait Evaluator: Sync {
    /// Runs the function of this name, which has no arguments. What it prints, and then its
    /// results, go to `print`.
    fn run(
        &self,
        ir: &Ir,
        root: Op,
        function: &str,
        options: &EvaluationOptions,
        print: &mut dyn FnMut(&str),
    ) -> Result<(), Diagnostic>;

    /// Records what the functions under `root` mean.
    fn record(
        &self,
        ir: &Ir,
        root: Op,
        options: &EvaluationOptions,
    ) -> Result<Box<dyn Meaning>, Diagnostic>;
}

/// An evaluator's entry in the link-time list.
pub struct EvaluatorDef(pub &'static dyn Evaluator);

inventory::collect!(EvaluatorDef);

impl EvaluatorDef {
    /// The evaluator that is linked into this program.
    ///
    /// # Errors
    /// If there is none.
    pub fn linked() -> Result<&'static dyn Evaluator, Diagnostic> {
        let entry = inventory::iter::<EvaluatorDef>().next();
        entry.map(|entry| entry.0).ok_or_else(|| {
            let message = "this program cannot run payloads; add `use transform_evaluator as _;`";
            Diagnostic::error(Location::UNKNOWN, message)
        })
    }
}
