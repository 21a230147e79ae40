//! Starting `mlir-opt`, and what to say when it misbehaves.

use std::fs;
use std::process::Command;

use transform_ir::Location;

use super::MlirOpt;
use super::child::{self, Finished};
use crate::{Failure, Outcome, definite};

const MAJOR_VERSION: &str = "22";
const FLAGS: [&str; 5] = [
    "--transform-interpreter",
    "--allow-unregistered-dialect",
    "--mlir-print-op-generic",
    "--mlir-print-debuginfo",
    "--mlir-print-op-on-diagnostic=false",
];
/// How much of a crash report is quoted.
const QUOTED_LINES: usize = 12;

impl MlirOpt {
    pub(super) fn check_version(&self) -> Outcome {
        if self.has_right_version.get() {
            return Ok(());
        }
        let finished = self.start(&["--version"], "")?;
        let printed = String::from_utf8_lossy(&finished.stdout);
        let after_label = printed.split_once("LLVM version ");
        let version = after_label.and_then(|(_, rest)| rest.split_whitespace().next());
        let problem = match version {
            Some(version) if version.split('.').next() == Some(MAJOR_VERSION) => {
                self.has_right_version.set(true);
                return Ok(());
            }
            Some(version) => format!("is version {version}"),
            None if finished.status.is_none() => format!("gave no answer in {:?}", self.timeout),
            None => "does not print an LLVM version".into(),
        };
        let program = self.program.display();
        Err(definite!("the fallback must be mlir-opt {MAJOR_VERSION}, but '{program}' {problem}"))
    }

    /// Runs the interpreter on `request`. It may succeed or report errors; all else is a failure.
    pub(super) fn transform(&self, request: &str, step: Location) -> Outcome<Finished> {
        let finished = self.start(&FLAGS, request)?;
        let problem = match finished.status {
            Some(status) if matches!(status.code(), Some(0 | 1)) => return Ok(finished),
            Some(status) => format!("crashed ({status})"),
            None => format!("gave no answer in {:?}; --fallback-timeout allows more", self.timeout),
        };
        Err(self.broken(&problem, &finished, request, step))
    }

    pub(super) fn broken(
        &self,
        problem: &str,
        finished: &Finished,
        request: &str,
        step: Location,
    ) -> Failure {
        let mut failure = definite!("the fallback '{}' {problem}", self.program.display());
        let quoted: Vec<&str> = finished.stderr.lines().take(QUOTED_LINES).collect();
        if !quoted.is_empty() {
            failure = failure.with_note(step, format_args!("it printed:\n{}", quoted.join("\n")));
        }
        let offer = match &self.reproducer {
            None => "give --fallback-reproducer=FILE to save its input".into(),
            Some(path) => {
                match fs::write(path, format!("// RUN: mlir-opt {} %s\n{request}", FLAGS.join(" ")))
                {
                    Ok(()) => format!("its input and flags are in '{}'", path.display()),
                    Err(error) => format!("cannot save its input to '{}': {error}", path.display()),
                }
            }
        };
        failure.with_note(step, offer)
    }

    fn start(&self, flags: &[&str], input: &str) -> Outcome<Finished> {
        child::run(Command::new(&self.program).args(flags), input.as_bytes(), self.timeout).map_err(
            |error| definite!("cannot run the fallback '{}': {error}", self.program.display()),
        )
    }
}
