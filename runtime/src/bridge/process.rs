//! Starting `mlir-opt`, and what to say when it misbehaves.

use std::fs;
use std::io::{self, ErrorKind};
use std::process::Command;

use rustc_hash::FxHashSet;
use transform_ir::{Diagnostic, Location};

use super::MlirOpt;
use super::child::{Finished, Running};

const MAJOR_VERSION: &str = "22";

/// The payload dialects of MLIR 22.
#[rustfmt::skip]
pub const MLIR_DIALECTS: &[&str] = &[
    "acc", "affine", "amdgpu", "amx", "arith", "arm_neon", "arm_sme", "arm_sve", "async",
    "bufferization", "builtin", "cf", "complex", "emitc", "func", "gpu", "index", "linalg", "llvm",
    "math", "memref", "ml_program", "mpi", "nvgpu", "nvvm", "omp", "pdl", "ptr", "quant", "rocdl",
    "scf", "shape", "shard", "smt", "sparse_tensor", "spirv", "tensor", "tosa", "ub", "vector",
    "wasmssa", "x86vector", "xegpu", "xevm",
];
/// How much of a crash report is quoted.
const QUOTED_LINES: usize = 12;

/// Every call has these, since the payload may hold ops that only Rust declares.
const COMMON_FLAGS: [&str; 2] =
    ["--allow-unregistered-dialect", "--mlir-print-op-on-diagnostic=false"];
/// Ask for IR in the form that can be read here, whatever its dialects.
pub(super) const GENERIC_OUTPUT: [&str; 2] = ["--mlir-print-op-generic", "--mlir-print-debuginfo"];
/// Lets an op pass that the tool lacks in a dialect that it has, as a script's own ops are.
pub(super) const UNVERIFIED: [&str; 3] = [
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--verify-each=false",
    "--mlir-print-assume-verified",
];
/// What the tool calls the text that it is given.
pub(super) const INPUT_NAME: &str = "<stdin>";

/// One run of the tool.
pub(super) struct Call<'a> {
    pub flags: Vec<&'a str>,
    pub input: &'a [u8],
    /// Where to report that it went wrong.
    pub location: Location,
}

impl MlirOpt {
    /// The tool may succeed or report errors; all else is a failure.
    pub(super) fn call(&self, call: &Call) -> Result<Finished, Diagnostic> {
        // Loading the tool is most of a short call, so the first one and the question run side by side.
        let question = (!self.has_right_version.get()).then(|| self.start(&["--version"], b""));
        let running = self.start(&[&call.flags[..], &COMMON_FLAGS].concat(), call.input);
        if let Some(question) = question {
            self.check_version(self.wait(question, call.location)?, call.location)?;
        }
        let finished = self.wait(running, call.location)?;
        let problem = match finished.status {
            Some(status) if matches!(status.code(), Some(0 | 1)) => return Ok(finished),
            Some(status) => format!("crashed ({status})"),
            None => format!("gave no answer in {:?}; --fallback-timeout allows more", self.timeout),
        };
        Err(self.broken(&problem, &finished, call))
    }

    /// The error for an outcome that no input should have.
    pub(super) fn broken(&self, problem: &str, finished: &Finished, call: &Call) -> Diagnostic {
        let message = format_args!("the fallback '{}' {problem}", self.program.display());
        let mut error = Diagnostic::error(call.location, message);
        let quoted: Vec<&str> = finished.stderr.lines().take(QUOTED_LINES).collect();
        if !quoted.is_empty() {
            let note = format_args!("it printed:\n{}", quoted.join("\n"));
            error = error.with_note(call.location, note);
        }
        error.with_note(call.location, self.save_reproducer(call))
    }

    /// Whether the tool has any of `dialects`. It is not asked if there are none, or one is MLIR's own.
    pub(super) fn has_any(
        &self,
        dialects: &FxHashSet<&str>,
        location: Location,
    ) -> Result<bool, Diagnostic> {
        Ok(MLIR_DIALECTS.iter().any(|it| dialects.contains(it))
            || !dialects.is_empty()
                && self.dialects(location)?.iter().any(|it| dialects.contains(&**it)))
    }

    fn dialects(&self, location: Location) -> Result<&[String], Diagnostic> {
        if let Some(dialects) = self.dialects.get() {
            return Ok(dialects);
        }
        let call = Call { flags: vec!["--show-dialects"], input: b"", location };
        let finished = self.call(&call)?;
        let printed = String::from_utf8_lossy(&finished.stdout);
        let Some((_, list)) = printed.split_once("Available Dialects:") else {
            return Err(self.broken("does not list its dialects", &finished, &call));
        };
        Ok(self.dialects.get_or_init(|| list.split(',').map(|name| name.trim().into()).collect()))
    }

    fn check_version(&self, finished: Finished, location: Location) -> Result<(), Diagnostic> {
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
        let message = format_args!(
            "the fallback must be mlir-opt {MAJOR_VERSION}, but '{program}' {problem}"
        );
        Err(Diagnostic::error(location, message))
    }

    /// Returns what to tell the user.
    fn save_reproducer(&self, call: &Call) -> String {
        let Some(path) = &self.reproducer else {
            return "give --fallback-reproducer=FILE to save its input".into();
        };
        let given = self.arguments.iter().filter_map(|argument| argument.to_str());
        let flags = given.chain(call.flags.iter().copied()).chain(COMMON_FLAGS);
        let flags = shlex::try_join(flags).unwrap_or_default().replace('\n', " ");
        let header = format!("// RUN: mlir-opt {flags} %s\n");
        match fs::write(path, [header.as_bytes(), call.input].concat()) {
            Ok(()) => format!("its input and flags are in '{}'", path.display()),
            Err(error) => format!("cannot save its input to '{}': {error}", path.display()),
        }
    }

    fn start(&self, flags: &[&str], input: &[u8]) -> io::Result<Running> {
        Running::start(Command::new(&self.program).args(&self.arguments).args(flags), input)
    }

    fn wait(&self, running: io::Result<Running>, at: Location) -> Result<Finished, Diagnostic> {
        running.and_then(|running| running.wait(self.timeout)).map_err(|error| {
            // The system says the same of a script whose interpreter it cannot find.
            let is_script = error.kind() == ErrorKind::NotFound
                && self.program.components().count() > 1
                && self.program.is_file();
            let reason = match is_script {
                true => "its `#!` line names no program, or ends in CRLF".to_owned(),
                false => error.to_string(),
            };
            let program = self.program.display();
            Diagnostic::error(at, format_args!("cannot run the fallback '{program}': {reason}"))
        })
    }
}
