//! Transforms random kernels with random schedules, runs each before and after, and compares.
//!
//! Each family in `families` is one test. `docs/kernels.md` lists the settings, and says how to add a family.
//!
//!     KERNELS=5000 SEED=1 cargo test --test execution structured

mod case;
mod families;
mod family;
mod judge;
mod planted;
mod random;
mod steps;
mod tally;
mod tool;
mod write;

use std::ops::Range;

use case::Case;
use family::Family;
use judge::Judge;
use libtest_mimic::{Arguments, Failed, Trial};
use tally::Tally;
use tool::Tool;
use transform_ops_std as _;

/// How many kernels are judged together, and so share one run of a compiler.
const BATCH: usize = 20;

/// How many faults of a family are shown in full.
const FULL_REPORTS: usize = 3;

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn shows(what: &str) -> bool {
    std::env::var("SHOW").is_ok_and(|text| text.split(',').any(|item| item == what))
}

/// Returns the tally, and a report of each fault.
fn survey(family: &Family, seeds: Range<u64>, judge: Judge) -> (Tally, Vec<String>) {
    let tool = Tool::from_environment();
    let mut tally = Tally::default();
    let mut reports = Vec::new();
    for seeds in Vec::from_iter(seeds).chunks(BATCH) {
        let cases = Vec::from_iter(seeds.iter().map(|&seed| Case::generate(family, seed, &tool)));
        for (case, fault) in cases.iter().zip(judge.find_faults(&cases)) {
            if shows("cases") {
                println!("{case}");
            }
            tally.add(case, fault.as_ref());
            reports.extend(fault.map(|fault| fault.report(case)));
        }
    }
    (tally, reports)
}

fn test(family: &Family, judge: Judge) -> Result<(), Failed> {
    let first = setting("SEED").unwrap_or(1);
    let count = setting("KERNELS").unwrap_or(judge.sample_size());
    let (tally, reports) = survey(family, first..first + count, judge);
    println!("\n{}: {count} kernels from seed {first}\n{tally}", family.name);
    if shows("refusals") {
        println!("{}", tally.refusals());
    }

    let mut problems = Vec::new();
    for (index, report) in reports.iter().enumerate() {
        let headline = report.lines().next().unwrap_or_default();
        problems.push(if index < FULL_REPORTS { report } else { headline }.to_owned());
    }
    problems.extend(tally.idle_steps().map(|step| format!("{step} never changed a kernel")));
    let is_default_sample = (first, count) == (1, judge::QUICK_SAMPLE);
    let least = family.least_transformed;
    if is_default_sample && tally.transformed() * 100 < least * count {
        problems.push(format!("fewer than {least}% of the kernels were transformed"));
    }
    if problems.is_empty() { Ok(()) } else { Err(problems.join("\n").into()) }
}

fn main() -> std::process::ExitCode {
    let mut trials = vec![Trial::test("planted_faults", planted::test)];
    for family in families::ALL {
        trials.push(Trial::test(family.name, || test(family, Judge::Evaluator)));
        if families::ONLY_EVALUATED.contains(&family.name) {
            continue;
        }
        let name = format!("mlir_runner::{}", family.name);
        let judge = match families::COMPILED_ONLY_AFTER.contains(&family.name) {
            true => Judge::MlirRunnerAfter,
            false => Judge::MlirRunner,
        };
        trials.push(Trial::test(name, move || test(family, judge)).with_ignored_flag(true));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
