//! Runs every `.mlir` file under `tests/cases`, and compares what it prints with its snapshot.
//! `docs/testing.md` describes the files.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use transform_runtime::testing::Case;
use {
    transform_dialects as _, transform_ops_std as _, transform_ops_test as _, transform_tosa as _,
};

fn main() -> ExitCode {
    // Relative to the crate, so that snapshots hold no path of the machine.
    let cases = Case::all_in("tests/cases");
    let trial = |case: Case| Trial::test(case.name().to_owned(), move || Ok(case.check()?));
    libtest_mimic::run(&Arguments::from_args(), cases.into_iter().map(trial).collect()).exit_code()
}
