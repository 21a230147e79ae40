//! The `transform-opt` under test.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::process::Command;

use transform_runtime::driver::{self, Status};

/// What a script does about a silenceable failure.
#[derive(Clone, Copy)]
pub enum Failures {
    Suppress,
    Propagate,
}

pub enum Tool {
    /// The code that this test is linked with.
    InProcess,
    /// Another build, with what it prints for `--help`.
    Program { path: OsString, help: String },
}

/// Passes run on this module, and so never see the script.
const PAYLOAD_MODULE: &str = "module attributes {kernel.payload} {";

impl Tool {
    /// The program that `TRANSFORM_OPT` names, if it is set.
    pub fn from_environment() -> Self {
        let Some(path) = std::env::var_os("TRANSFORM_OPT") else { return Self::InProcess };
        let help = run_program(&path, &["--help"], "").expect("TRANSFORM_OPT has to know --help");
        Self::Program { path, help }
    }

    /// Runs `steps` on the functions in `payload`, and returns them afterwards, or the diagnostics.
    /// Those `flags` that the tool does not have are left out.
    pub fn apply(
        &self,
        payload: &str,
        steps: &[&str],
        failures: Failures,
        flags: &[&str],
    ) -> Result<String, String> {
        let source = source(payload, steps, failures);
        let mut arguments = vec!["--transform-interpreter", "--mlir-print-local-scope"];
        let output = match self {
            Self::InProcess => {
                arguments.extend(flags);
                let output = driver::run(arguments, &source);
                if output.status == Status::Success {
                    Ok(output.stdout)
                } else {
                    Err(output.stderr)
                }
            }
            Self::Program { path, help } => {
                arguments.extend(flags.iter().filter(|&flag| help.contains(flag)));
                run_program(path, &arguments, &source)
            }
        }?;
        let inside = output.lines().skip_while(|line| line.trim() != PAYLOAD_MODULE).skip(1);
        let functions = inside.take_while(|&line| line != "  }");
        Ok(functions.flat_map(|line| [line.strip_prefix("    ").unwrap_or(line), "\n"]).collect())
    }
}

fn source(payload: &str, steps: &[&str], failures: Failures) -> String {
    let failures = match failures {
        Failures::Suppress => "suppress",
        Failures::Propagate => "propagate",
    };
    let sequence = |step: &&str| {
        format!(
            "transform.sequence %top : !op failures({failures}) {{
^bb0(%file: !op):
%root = transform.structured.match attributes {{kernel.payload}} in %file : (!op) -> !op
{step}
}}\n"
        )
    };
    format!(
        "!op = !transform.any_op
{PAYLOAD_MODULE}
{payload}}}
module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%top: !op {{transform.readonly}}) {{
{}transform.yield
}}
}}",
        String::from_iter(steps.iter().map(sequence))
    )
}

fn run_program(path: &OsString, arguments: &[&str], input: &str) -> Result<String, String> {
    output_of(Command::new(path).args(arguments), input)
}

/// What `command` prints for `input`, or how it failed.
pub fn output_of(command: &mut Command, input: &str) -> Result<String, String> {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("room for the input");
    let output = command.stdin(file).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    if !output.status.success() {
        let message: String = String::from_utf8_lossy(&output.stderr).chars().take(1000).collect();
        return Err(format!("{}\n{message}", output.status));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
