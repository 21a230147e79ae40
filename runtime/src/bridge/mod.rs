//! Has the user's `mlir-opt` do what has no native implementation: run steps and passes, and read
//! and print other dialects' syntax. `docs/fallback.md` has the user's view.
//!
//! | Module | Job |
//! |---|---|
//! | `steps`, `passes`, `reading`, `printing` | One kind of request each |
//! | `plan`, `selection` | Which handles and which functions a run of steps sends |
//! | `writer`, `markers` | The payload's text |
//! | `request`, `script`, `rebuild`, `report` | The script that goes with it |
//! | `response`, `origins`, `merge`, `messages` | Taking in the answer |
//! | `process`, `child` | Starting the tool |
//!
//! An answer is merged into the payload through the rewriter, so it can be rolled back like any
//! other change.

mod child;
mod markers;
mod merge;
mod messages;
mod origins;
mod passes;
mod plan;
mod printing;
mod process;
mod reading;
mod rebuild;
mod report;
mod request;
mod response;
mod script;
mod selection;
mod steps;
mod writer;

use std::cell::{Cell, OnceCell};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub use self::printing::Encoding;
pub use process::MLIR_DIALECTS;

/// The user's `mlir-opt` 22, or a tool that is built like it. As a [`Fallback`](crate::Fallback), it
/// starts a process for each run of steps.
///
/// ```
/// use std::rc::Rc;
/// use transform_runtime::{Interpreter, bridge::MlirOpt};
///
/// let mut interpreter = Interpreter::new();
/// interpreter.set_fallback(Rc::new(MlirOpt::new("mlir-opt-22")));
/// ```
#[derive(Debug)]
pub struct MlirOpt {
    program: PathBuf,
    arguments: Vec<OsString>,
    timeout: Duration,
    reproducer: Option<PathBuf>,
    has_right_version: Cell<bool>,
    dialects: OnceCell<Vec<String>>,
}

impl MlirOpt {
    /// How long one process may take, unless [`with_timeout`](Self::with_timeout) says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

    /// Uses `program`, which is a path or a name to look up in `PATH`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self {
            program: program.into(),
            arguments: Vec::new(),
            timeout: Self::DEFAULT_TIMEOUT,
            reproducer: None,
            has_right_version: Cell::new(false),
            dialects: OnceCell::new(),
        }
    }

    /// Gives each process these flags before any others, such as a plugin to load.
    pub fn with_arguments(self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        Self { arguments: arguments.into_iter().map(Into::into).collect(), ..self }
    }

    /// Ends a process that takes longer than `timeout`, and fails its step.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Saves to `path` the input on which a process crashes or hangs.
    pub fn with_reproducer(self, path: impl Into<PathBuf>) -> Self {
        Self { reproducer: Some(path.into()), ..self }
    }
}
