//! Checks the judge on faults that are planted: a step takes a branch that the kernel never takes.

use libtest_mimic::Failed;

use crate::family::{Family, Kernel, Schedule};
use crate::judge::Judge;
use crate::steps::cleanups::CSE;
use crate::steps::loops::TAKE_BRANCH;
use crate::survey;
use crate::write::{Writer, emit};

const FREE: &str = "memref.dealloc %buffer : memref<i64>";

/// A kernel that frees its buffer and returns 7, unless it runs `instead`.
fn kernel(mut w: Writer, instead: &str) -> Kernel {
    w.scalar_argument("%never", "i1", &[0]);
    let seven = w.constant(7, "i64");
    emit!(
        w,
        "%buffer = memref.alloc() : memref<i64>
%result = scf.if %never -> i64 {{\n{instead}\nscf.yield %prime : i64\n}} else {{
{FREE}\nscf.yield {seven} : i64\n}} {{outcome = true}}"
    );
    w.returns_value("%result", "i64");
    let wrong = [TAKE_BRANCH.forbidding_leaks()];
    let schedule = Schedule::of(&[CSE], 1..=1).then(&wrong, 1..=1).then(&[CSE], 1..=1);
    w.finish("planted", schedule).including_caller()
}

type Plant = fn(Writer) -> Kernel;

/// Each kernel, with what its report has to say.
const PLANTS: &[(Plant, &str)] = &[
    (|w| kernel(w, FREE), "line 1 of the output is 1000003, not 7"),
    (|w| kernel(w, &format!("{FREE}\n{FREE}")), "'memref.dealloc' op"),
    (|w| kernel(w, ""), "leaks the buffer"),
];

pub fn test() -> Result<(), Failed> {
    for &(write, problem) in PLANTS {
        let family = Family { name: "planted", write, least_transformed: 0 };
        let (_, reports) = survey(&family, 1..2, Judge::Evaluator);
        let headline = reports.first().and_then(|report| report.lines().next()).unwrap_or_default();
        assert!(headline.contains("after take_assumed_branch"), "{problem}: {reports:?}");
        assert!(headline.contains(problem), "{problem}: {reports:?}");
    }
    Ok(())
}
