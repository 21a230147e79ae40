//! Starting `mlir-opt`, and what to say when it misbehaves.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use transform_ir::Location;

use super::MlirOpt;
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

pub(super) struct Finished {
    pub has_succeeded: bool,
    pub stdout: String,
    pub stderr: String,
    /// `None` if the process was ended for taking too long.
    status: Option<ExitStatus>,
}

impl MlirOpt {
    pub(super) fn check_version(&self) -> Outcome {
        if self.has_right_version.get() {
            return Ok(());
        }
        let finished = self.start(&["--version"], "")?;
        let after_label = finished.stdout.split_once("LLVM version ");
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
        run(Command::new(&self.program).args(flags), input, self.timeout).map_err(|error| {
            definite!("cannot run the fallback '{}': {error}", self.program.display())
        })
    }
}

/// The streams are files without names: they cannot fill up as pipes do, and outlive nothing.
fn run(command: &mut Command, input: &str, timeout: Duration) -> io::Result<Finished> {
    let (mut stdin, stdout, stderr) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child =
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let status = wait(&mut child, timeout);
    if !matches!(status, Ok(Some(_))) {
        #[cfg(target_os = "linux")]
        super::descendants::kill_tree(&child);
        child.kill()?;
        child.wait()?;
    }
    let status = status?;
    let has_succeeded = status.is_some_and(|status| status.success());
    Ok(Finished { has_succeeded, stdout: read_back(stdout)?, stderr: read_back(stderr)?, status })
}

fn wait(child: &mut Child, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    loop {
        let (status, elapsed) = (child.try_wait()?, start.elapsed());
        if status.is_some() || elapsed >= timeout {
            return Ok(status);
        }
        std::thread::sleep(
            (elapsed / 20).clamp(Duration::from_millis(1), Duration::from_millis(50)),
        );
    }
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
