//! The command line, as a library: a binary's `main` is one call.
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     transform_runtime::driver::main()
//! }
//! ```
//!
//! The binary has the ops and passes of every crate that it names, so a crate that it does not
//! otherwise use needs a line such as `use transform_ops_std as _;`.

mod dumps;
mod evaluate;
mod flags;
mod import;
mod job;
mod monitor;
mod output;
mod passes;
mod query;
mod round_trip;
mod schedule;
mod spelling;
mod split;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;

use transform_ir::{Console, OpName, PassDef, panics};

use self::flags::CommandLine;
pub use self::import::OdsImporter;
use self::job::{Job, Teardown};

/// Room for the deepest IR that the parser accepts. Only the pages that are used cost memory.
const STACK_BYTES: usize = 256 << 20;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Exit code 0.
    Success = 0,
    /// Exit code 1: an error was reported.
    Failure = 1,
    /// Exit code 2: the command line is wrong.
    Usage = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        ExitCode::from(status as u8)
    }
}

/// What [`run`] printed, and how it ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The exit status.
    pub status: Status,
    /// What went to standard output.
    pub stdout: String,
    /// What went to standard error.
    pub stderr: String,
}

/// Why a run stopped before it could report on any IR.
enum Stop {
    Usage(String),
    Failure(String),
}

impl Stop {
    fn unwritable(path: &Path, error: io::Error) -> Self {
        Stop::Failure(format!("cannot write '{}': {error}", path.display()))
    }

    fn unwritable_stdout(error: io::Error) -> Self {
        Stop::Failure(format!("cannot write to standard output: {error}"))
    }
}

/// Runs the command line of this process, with the ops and passes of every crate that is linked in.
///
/// ```no_run
/// use transform_ops_std as _;
///
/// fn main() -> std::process::ExitCode {
///     transform_runtime::driver::main()
/// }
/// ```
pub fn main() -> ExitCode {
    let arguments = std::env::args_os().collect();
    execute(arguments, &mut io::stdin(), &Console::default(), Teardown::AtExit).into()
}

/// Runs a command line within this process. `arguments` leave out the name of the program.
///
/// ```
/// use transform_runtime::driver::{self, Status};
///
/// let output = driver::run(["--mlir-print-op-generic"], "module {}");
/// assert_eq!(output.status, Status::Success);
/// assert!(output.stdout.starts_with("\"builtin.module\"()"));
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>, stdin: &str) -> Output {
    let (console, capture) = Console::captured();
    let program = std::iter::once(flags::DEFAULT_PROGRAM.into());
    let arguments = program.chain(arguments.into_iter().map(Into::into)).collect();
    let status = execute(arguments, &mut stdin.as_bytes(), &console, Teardown::Now);
    Output { status, stdout: capture.take_stdout(), stderr: capture.take_stderr() }
}

fn execute(
    arguments: Vec<OsString>,
    stdin: &mut dyn Read,
    console: &Console,
    teardown: Teardown,
) -> Status {
    let work = || {
        // Each pass is a flag, so this comes before the flags.
        PassDef::check_registry().map_err(Stop::Failure)?;
        let command_line = match CommandLine::parse(arguments) {
            Ok(command_line) => command_line,
            Err(error) if error.use_stderr() => {
                console.eprint(&error.to_string());
                return Ok(Status::Usage);
            }
            Err(help) => {
                console.try_print(&help.to_string()).map_err(Stop::unwritable_stdout)?;
                return Ok(Status::Success);
            }
        };
        OpName::check_registry().map_err(Stop::Failure)?;
        if let Some(json) = &command_line.flags.import_ods {
            return import::run(json, &command_line.flags, stdin, console)
                .map(|()| Status::Success);
        }
        if query::answer(&command_line.flags, console)? {
            return Ok(Status::Success);
        }
        Job::new(command_line, console, teardown)?.run(stdin)
    };
    // Panics with a place in the IR are caught further in. One that is left is a stack that cannot be had.
    let outcome = panics::catch(|| stacker::grow(stack_bytes(), work))
        .unwrap_or_else(|panic| Err(Stop::Failure(panic.to_string())));
    let (status, message) = match outcome {
        Ok(status) => return status,
        Err(Stop::Usage(message)) => (Status::Usage, message),
        Err(Stop::Failure(message)) => (Status::Failure, message),
    };
    console.eprint(&format!("error: {message}\n"));
    status
}

/// Under `ulimit -v` or `-d` the unused pages count too, so the stack takes only a share. What
/// recurses deeply grows it as needed.
fn stack_bytes() -> usize {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};

        let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        let shares = limits.into_iter().flatten().filter_map(|limit| (limit / 16).try_into().ok());
        shares.fold(STACK_BYTES, usize::min)
    }
    #[cfg(not(unix))]
    STACK_BYTES
}
