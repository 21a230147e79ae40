//! Running kernels before and after their schedules, and finding the step that is to blame.

mod evaluator;
mod mlir_runner;

use crate::case::{AtOnce, Case, Effect};

/// The number of kernels that `cargo test` takes of each family.
pub const QUICK_SAMPLE: u64 = 60;

/// What runs the programs.
#[derive(Clone, Copy)]
pub enum Judge {
    Evaluator,
    /// LLVM's tools, with which the evaluator then has to agree.
    MlirRunner,
    /// The same, but only for what the schedule has made. The kernel itself is evaluated.
    MlirRunnerAfter,
}

/// One version of a kernel, with its caller.
struct Program<'a> {
    text: String,
    entry: &'a str,
    forbids_leaks: bool,
}

impl<'a> Program<'a> {
    /// `payload` is what the first `steps` attempts have made.
    fn new(case: &'a Case, payload: &str, steps: usize) -> Self {
        let forbids_leaks = case.attempts[..steps].last().is_some_and(|it| it.forbids_leaks);
        let text = format!("{payload}{}", case.kernel.caller);
        Self { text, entry: &case.kernel.entry, forbids_leaks }
    }

    fn after(case: &'a Case, steps: usize) -> Self {
        Self::new(case, case.payload_after(steps), steps)
    }
}

/// What a program printed, or what went wrong.
type Outcome = Result<String, String>;

/// Why a case is wrong.
pub struct Fault {
    /// The position of the attempt that is to blame. `None` if the kernel itself does not run.
    pub attempt: Option<usize>,
    problem: String,
    /// What the attempt made of the payload.
    after: String,
}

impl Fault {
    /// One line that sums it up, and then what it takes to reproduce it.
    pub fn report(&self, case: &Case) -> String {
        let Self { attempt, problem, after } = self;
        let culprit = attempt.map_or("no step", |index| case.attempts[index].step.name);
        let script = attempt.map_or("", |index| &case.attempts[index].script);
        let before = case.payload_after(attempt.unwrap_or(0));
        format!(
            "SEED={} ({}) after {culprit}: {problem}\n{before}\n{script}\n\n{after}",
            case.seed, case.kernel.kind
        )
    }
}

/// How `outcome` departs from the `expected` text, if it does.
fn difference(expected: &str, outcome: &Outcome) -> Option<String> {
    let printed = match outcome {
        Ok(printed) if printed == expected => return None,
        Ok(printed) => printed,
        Err(error) => return Some(error.clone()),
    };
    let line = expected.lines().zip(printed.lines()).take_while(|(a, b)| a == b).count();
    let [expected, printed] =
        [expected, printed].map(|it| it.lines().nth(line).unwrap_or("missing"));
    Some(format!("line {} of the output is {printed}, not {expected}", line + 1))
}

/// The outcome of a compiled program, unless it ran and the evaluator says something else.
fn confirm((program, compiled): (&Program, Outcome)) -> Outcome {
    let printed = compiled?;
    match difference(&printed, &evaluator::run(program)) {
        Some(problem) => Err(format!("it runs when compiled, but in the evaluator {problem}")),
        None => Ok(printed),
    }
}

impl Judge {
    /// How many kernels of a family it takes by default.
    pub fn sample_size(self) -> u64 {
        match self {
            Self::Evaluator => QUICK_SAMPLE,
            Self::MlirRunner | Self::MlirRunnerAfter => 20,
        }
    }

    /// No two of the `programs` are of the same kernel.
    fn run(self, programs: &[Program]) -> Vec<Outcome> {
        match self {
            Self::Evaluator => programs.iter().map(evaluator::run).collect(),
            Self::MlirRunner | Self::MlirRunnerAfter => {
                programs.iter().zip(mlir_runner::run(programs)).map(confirm).collect()
            }
        }
    }

    fn run_one(self, program: Program) -> Outcome {
        self.run(&[program]).remove(0)
    }

    /// The first fault of each case.
    pub fn find_faults(self, cases: &[Case]) -> Vec<Option<Fault>> {
        let last = |case| Program::after(case, case.attempts.len());
        let first = if matches!(self, Self::MlirRunnerAfter) { Self::Evaluator } else { self };
        let before = first.run(&Vec::from_iter(cases.iter().map(|case| Program::after(case, 0))));
        let after = self.run(&Vec::from_iter(cases.iter().map(last)));
        let outcomes = before.into_iter().zip(after);
        cases
            .iter()
            .zip(outcomes)
            .map(|(case, (before, after))| self.fault(case, before, after))
            .collect()
    }

    fn fault(self, case: &Case, before: Outcome, after: Outcome) -> Option<Fault> {
        let expected = match (case.unreadable.clone(), before) {
            (None, Ok(printed)) if !printed.is_empty() => printed,
            (unreadable, before) => {
                let problem = unreadable.or(before.err()).unwrap_or("it prints nothing".into());
                return Some(Fault { attempt: None, problem, after: case.kernel.caller.clone() });
            }
        };
        let blame = |steps: usize, problem: String, after: &str| Fault {
            attempt: steps.checked_sub(1),
            problem,
            after: after.into(),
        };
        let count = case.attempts.len();
        if let Some(problem) = difference(&expected, &after) {
            let is_wrong = |steps| {
                Some((steps, difference(&expected, &self.run_one(Program::after(case, steps)))?))
            };
            let (steps, problem) = (1..count).find_map(is_wrong).unwrap_or((count, problem));
            return Some(blame(steps, problem, case.payload_after(steps)));
        }
        if let Some(Effect::Failed(error)) = case.attempts.last().map(|last| &last.effect) {
            return Some(blame(count, error.clone(), ""));
        }
        let AtOnce { steps, payload } = case.at_once.as_ref()?;
        let outcome = payload.clone().and_then(|it| self.run_one(Program::new(case, &it, *steps)));
        let problem =
            format!("in one run with the earlier steps, {}", difference(&expected, &outcome)?);
        Some(blame(*steps, problem, payload.as_deref().unwrap_or_default()))
    }
}
