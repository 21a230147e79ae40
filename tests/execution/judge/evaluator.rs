//! Runs MLIR in this process. It also sees undefined behaviour that would not crash, and leaks.

use transform_ir::prelude::*;
use transform_ops_std::evaluator::{self, EvaluationOptions};

use super::{Outcome, Program};

/// Far more than any kernel takes, and soon reached by a loop that never ends.
const MAX_STEPS: u64 = 100_000_000;

pub(super) fn run(program: &Program) -> Outcome {
    let mut options = EvaluationOptions::default();
    options.max_steps = MAX_STEPS;
    options.check_leaks = program.forbids_leaks;
    let mut printed = String::new();
    let mut evaluate = || {
        let rw = &mut Rewriter::new();
        let module = parse_source(rw, &program.text, "kernel.mlir", ParseOptions::default())?;
        let compiled = evaluator::Program::new(rw, module)?;
        compiled.run(program.entry, &options, &mut |text| printed += text)
    };
    evaluate().map_err(|error| error.to_string())?;
    Ok(printed)
}
