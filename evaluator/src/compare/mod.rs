//! Comparing two versions of a program by running both on generated inputs.
//!
//! For each function, [`input`] proposes an input and repairs it until the earlier version is
//! defined on it. [`trial`] runs the versions and looks for a [`difference`], and [`search`] repeats
//! that and shrinks the input on which it finds one.

mod contents;
mod difference;
mod input;
mod recorded;
mod search;
mod signature;
mod trial;

use rustc_hash::FxHashMap;
use transform_ir::evaluation::{Comparison, EvaluationOptions, Verdict};
use transform_ir::{Diagnostic, Location};

pub(crate) use self::recorded::Recorded;
use self::trial::{Pair, Version};
use crate::program::Function;
use crate::{Fallible, Program};

impl Program {
    /// Runs each function that this program and `after` both define on the same generated inputs,
    /// and compares their results, buffers, globals and printing.
    ///
    /// # Errors
    /// Only if the comparison is cancelled.
    ///
    /// ```
    /// use transform_evaluator::prelude::*;
    /// use transform_ir::prelude::*;
    ///
    /// let compile = |op: &str| {
    ///     let text = format!("func.func @f(%x: i8) -> i8 {{ %y = {op} %x, %x : i8  return %y : i8 }}");
    ///     let mut rw = Rewriter::new();
    ///     let module = parse_source(&mut rw, &text, "f.mlir", Default::default())?;
    ///     Program::new(&rw, module)
    /// };
    /// let (zero, options) = (compile("arith.subi")?, EvaluationOptions::default());
    /// assert!(zero.compare(&compile("arith.xori")?, &options)?.is_same());
    /// assert!(!zero.compare(&compile("arith.andi")?, &options)?.is_same());
    /// # Ok::<(), Diagnostic>(())
    /// ```
    pub fn compare(&self, after: &Program, options: &EvaluationOptions) -> Fallible<Comparison> {
        self.compare_unless_known(after, options, &mut |_| None)
    }

    /// Like [`compare`](Self::compare), but takes the verdicts that `known` has by name.
    fn compare_unless_known(
        &self,
        after: &Program,
        options: &EvaluationOptions,
        known: &mut dyn FnMut(&str) -> Option<Verdict>,
    ) -> Fallible<Comparison> {
        let counterparts: FxHashMap<&str, usize> =
            after.defined().map(|(number, function)| (function.name.as_str(), number)).collect();
        let mut functions = Vec::new();
        for (number, function) in self.defined() {
            let verdict = match (known(&function.name), counterparts.get(function.name.as_str())) {
                (Some(verdict), _) => verdict,
                (None, None) => skipped(function, None, "the later program does not define it"),
                (None, Some(&other)) => {
                    let before = Version { program: self, number };
                    let after = Version { program: after, number: other };
                    match Pair::new(before, after, options) {
                        Ok(pair) => search::verdict(&pair)?,
                        Err(reason) => skipped(function, None, &reason),
                    }
                }
            };
            functions.push((function.name.clone(), verdict));
        }
        Ok(Comparison { functions })
    }
}

/// The verdict on a function that was not compared, for a reason that may lie at `cause`.
fn skipped(function: &Function, cause: Option<Location>, reason: &str) -> Verdict {
    let message = format_args!("skipped @{}: {reason}", function.name);
    Verdict::Skipped(Diagnostic::warning(cause.unwrap_or(function.location), message))
}
