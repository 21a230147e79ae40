//! `--run`, `--compare-with` and `--check-meaning`.

use std::path::PathBuf;
use std::rc::Rc;

use clap::Args;
use transform_ir::evaluation::{Comparison, EvaluationOptions, EvaluatorDef, Meaning};
use transform_ir::{Diagnostic, Location, Op, PassContext, Rewriter, VerifyResult};

use super::flags::Flags;
use super::job::is_standard_stream;
use crate::Recorder;
use crate::input::Input;
use crate::meaning::MeaningCheck;

/// What to do with the payload's functions.
#[derive(Args)]
#[command(next_help_heading = "Evaluation")]
pub(super) struct EvaluationFlags {
    /// Run this function after the passes, and show what it prints and returns in place of the IR
    #[arg(long, value_name = "FUNCTION")]
    run: Option<String>,
    /// Check that each function, after the passes, gives the results that it gives in this file
    #[arg(long, value_name = "BEFORE", conflicts_with_all = ["run", "check_meaning", "split_input_file"])]
    compare_with: Option<PathBuf>,
    /// Check that each step and pass keeps the results of each function, and name the first that does not
    #[arg(long)]
    check_meaning: bool,
    /// Count it as a fault if a function returns without freeing a buffer that it allocated
    #[arg(long)]
    check_leaks: bool,
    /// The factor of scalable vector sizes [default: 2 for --run; 1, 2 and 4 in a comparison]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096))]
    vscale: Option<u32>,
    /// Chooses the inputs of a comparison
    #[arg(long, value_name = "N", default_value_t = EvaluationOptions::default().seed)]
    input_seed: u64,
    /// The most inputs on which to compare one function
    #[arg(long, value_name = "N", default_value_t = EvaluationOptions::default().trials)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_inputs: u32,
    /// How many ops and elements one run of a function may compute
    #[arg(long, value_name = "N", default_value_t = EvaluationOptions::default().max_steps)]
    max_run_steps: u64,
    /// How much memory one run of a function may hold
    #[arg(long, value_name = "MIB", default_value_t = EvaluationOptions::default().max_memory >> 20)]
    max_run_memory: u64,
}

impl EvaluationFlags {
    fn options(&self) -> EvaluationOptions {
        let mut options = EvaluationOptions::default();
        options.vscale = self.vscale;
        options.check_leaks = self.check_leaks;
        options.seed = self.input_seed;
        options.trials = self.max_inputs;
        options.max_steps = self.max_run_steps;
        options.max_memory = self.max_run_memory.saturating_mul(1 << 20);
        options
    }

    /// Shows the line that a comparison always ends with, even one that could not begin.
    pub fn print_count(&self, cx: &PassContext) {
        if self.check_meaning || self.compare_with.is_some() {
            cx.console
                .eprint(&format!("{}\n", cx.get::<Comparison>().cloned().unwrap_or_default()));
        }
    }
}

/// Calls `transform` on `module`, and does what the flags ask before and after that. Gives the
/// output, if that is not the IR.
pub(super) fn around(
    flags: &Flags,
    module: Op,
    rw: &mut Rewriter,
    cx: &mut PassContext,
    transform: impl FnOnce(&mut Rewriter, &mut PassContext) -> VerifyResult,
) -> Result<Option<String>, Diagnostic> {
    let options = flags.evaluation.options();
    let earlier = flags
        .evaluation
        .compare_with
        .as_ref()
        .map(|path| record_file(flags, path, cx))
        .transpose()?;
    let check: Option<Rc<MeaningCheck>> = flags
        .evaluation
        .check_meaning
        .then(|| MeaningCheck::new(rw, module, &options))
        .transpose()?;
    check.iter().for_each(|check| check.watch(cx));
    let transformed = transform(rw, cx);
    // A step may have changed the results before a later one failed.
    let checked = check.map(|check| {
        let findings = check.finish(rw)?;
        if let Some(recorder) = cx.get::<Rc<Recorder>>() {
            recorder.blame(&findings, &cx.sources);
        }
        conclude(findings.comparison, rw, cx)
    });
    if let (Err(_), Some(Err(difference))) = (&transformed, &checked)
        && cx.get::<Comparison>().is_some()
    {
        rw.emit(difference.clone());
    }
    transformed?;
    checked.transpose()?;

    if let Some(mut earlier) = earlier {
        conclude(earlier.compare(rw, module)?, rw, cx)?;
        return Ok(Some(String::new()));
    }
    let Some(function) = &flags.evaluation.run else { return Ok(None) };
    // A file is written only if the run succeeds. A terminal gets each line as it is printed.
    let is_streamed = is_standard_stream(&flags.output);
    let is_watched = cx.console.is_terminal();
    let mut pending = String::new();
    let ran = EvaluatorDef::linked()?.run(rw, module, function, &options, &mut |text| {
        pending.push_str(text);
        if is_streamed && ((is_watched && text.ends_with('\n')) || pending.len() > 1 << 13) {
            cx.console.print(&std::mem::take(&mut pending));
        }
    });
    if is_streamed && ran.is_err() {
        cx.console.print(&pending);
    }
    ran.map(|()| Some(pending))
}

fn record_file(
    flags: &Flags,
    path: &std::path::Path,
    cx: &mut PassContext,
) -> Result<Box<dyn Meaning>, Diagnostic> {
    let input = Input::open(&mut cx.sources, path).map_err(|error| {
        Diagnostic::error(
            Location::UNKNOWN,
            format_args!("cannot read '{}': {error}", path.display()),
        )
    })?;
    let mut parse_options = cx.parse_options;
    parse_options.implicit_module = !flags.no_implicit_module;
    let mut rw = Rewriter::new();
    let module = input.parse_part(input.source.text(), parse_options, &mut rw, cx)?;
    if flags.assume_no_alias {
        rw.assume_no_alias(module);
    }
    EvaluatorDef::linked()?.record(&rw, module, &flags.evaluation.options())
}

/// Reports what a comparison found, and fails with its last difference.
fn conclude(comparison: Comparison, rw: &Rewriter, cx: &mut PassContext) -> VerifyResult {
    let mut differences: Vec<Diagnostic> = comparison.differences().cloned().collect();
    let last = differences.pop();
    comparison.warnings().cloned().chain(differences).for_each(|diagnostic| rw.emit(diagnostic));
    cx.insert(comparison);
    last.map_or(Ok(()), Err)
}
