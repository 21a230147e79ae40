//! Transforms random kernels with random schedules, runs each before and after, and compares.
//!
//! Needs `mlir-opt-22` and `mlir-runner-22`, so plain `cargo test` leaves it out:
//!
//!     KERNELS=5000 SEED=1 cargo test --test execution

mod loop_kernels;
mod random;
mod runner;
mod schedule;
mod structured_kernels;

use std::collections::BTreeMap;
use std::process::ExitCode;

use random::Random;
use transform_ops_std as _;

/// How many kernels share one run of the compiler.
const BATCH: usize = 50;

/// With at least this many kernels, every kind of step must have changed one.
const FULL_COVERAGE: u64 = 300;

/// A schedule ends before it makes more loops over tensors than this. MLIR's bufferizer does not
/// finish on long chains of them.
const MAX_TENSOR_LOOPS: usize = 14;

/// Code to transform, and the code that calls it.
struct Kernel {
    /// The functions that schedules work on.
    payload: String,
    /// A function with the kernel's name that prints a digest of each outcome.
    caller: String,
    /// The kinds of step that are worth trying on it.
    steps: &'static [&'static str],
}

struct Case {
    seed: u64,
    kernel: Kernel,
    /// The steps that changed the payload.
    script: String,
    transformed: String,
}

/// How often a kind of step changed the payload, was refused, and found nothing to do.
type Tally = BTreeMap<&'static str, [u64; 3]>;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn generate(seed: u64, tally: &mut Tally) -> Result<Case, String> {
    let random = &mut Random::new(seed);
    let family =
        if seed.is_multiple_of(2) { loop_kernels::generate } else { structured_kernels::generate };
    let kernel = family(random, &format!("kernel{seed}"));
    let (mut transformed, mut script) = (schedule::apply(&kernel.payload, "")?, String::new());
    for _ in 0..random.between(3, 8) {
        // Fusion has a target only for a moment, just after tiling.
        let can_fuse = script
            .trim_end()
            .lines()
            .last()
            .is_some_and(|step| step.contains("tile_using") || step.contains("fuse_into"));
        let kind = if can_fuse && random.percent(60) {
            "fuse_into_containing_op"
        } else {
            random.pick(kernel.steps)
        };
        let counts = tally.entry(kind).or_default();
        let Some(step) = schedule::step(random, kind, &transformed, seed) else { continue };
        let next = schedule::apply(&transformed, &step)?;
        if next.lines().filter(|line| line.contains(".for") && line.contains("tensor<")).count()
            > MAX_TENSOR_LOOPS
        {
            break;
        }
        if next == transformed {
            counts[if schedule::is_refused(&transformed, &step) { 1 } else { 2 }] += 1;
        } else {
            counts[0] += 1;
            script += &format!("{step}\n\n");
            transformed = next;
        }
    }
    Ok(Case { seed, kernel, script, transformed })
}

fn run(cases: &[Case], payload: fn(&Case) -> &str) -> Result<String, String> {
    let functions: String =
        cases.iter().flat_map(|case| [payload(case), &case.kernel.caller]).collect();
    runner::run(&functions, cases.iter().map(|case| format!("kernel{}", case.seed)))
}

/// Describes each case that behaves differently once transformed. A batch that differs is halved.
fn compare(cases: &[Case]) -> Vec<String> {
    let outcomes = [run(cases, |case| &case.kernel.payload), run(cases, |case| &case.transformed)];
    match (cases, outcomes) {
        (_, [Ok(before), Ok(after)]) if before == after => Vec::new(),
        ([Case { seed, kernel, script, transformed }], outcomes) => {
            let [before, after] =
                outcomes.map(|outcome| outcome.unwrap_or_else(|error| error).replace('\n', " "));
            let payload = &kernel.payload;
            vec![format!(
                "SEED={seed}\n{payload}\n{script}{transformed}\nbefore: {before}\nafter:  {after}"
            )]
        }
        _ => cases.chunks(cases.len().div_ceil(2)).flat_map(compare).collect(),
    }
}

fn main() -> ExitCode {
    let (first, count) = (setting("SEED", 1), setting("KERNELS", FULL_COVERAGE));
    let (mut tally, mut failures, mut transformed) = (Tally::new(), Vec::new(), 0);
    for seeds in Vec::from_iter(first..first + count).chunks(BATCH) {
        let mut cases = Vec::new();
        for &seed in seeds {
            match generate(seed, &mut tally) {
                Ok(case) => cases.push(case),
                Err(error) => failures.push(format!("SEED={seed}\n{error}")),
            }
        }
        transformed += cases.iter().filter(|case| !case.script.is_empty()).count();
        failures.extend(compare(&cases));
    }

    for failure in &failures {
        eprintln!("{failure}\n");
    }
    println!("{:<32}{:>8}{:>9}{:>11}", "step", "changed", "refused", "no effect");
    let total = [0, 1, 2].map(|column| tally.values().map(|counts| counts[column]).sum());
    for (kind, [changed, refused, unchanged]) in tally.iter().chain([(&"all", &total)]) {
        println!("{kind:<32}{changed:>8}{refused:>9}{unchanged:>11}");
    }
    let is_covered = count < FULL_COVERAGE || tally.values().all(|&[changed, ..]| changed > 0);
    if !is_covered {
        eprintln!("some kind of step never changed a kernel");
    }
    println!(
        "{count} kernels from seed {first}, {transformed} transformed, {} failed",
        failures.len()
    );
    if failures.is_empty() && is_covered { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
