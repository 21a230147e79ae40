//! Turns a panic in the code of an op, a pattern or a pass into a diagnostic at the op.
//!
//! Code that calls a hook says whose it is with [`Site::run`], and code that can report an error
//! calls [`catch`] further out.
//!
//! ```
//! use transform_ir::Location;
//! use transform_ir::panics::{Site, catch};
//!
//! let site = Site::new("the fold of", "my.op", Location::UNKNOWN);
//! let panic = catch(|| site.run(|| panic!("out of range"))).unwrap_err();
//! assert_eq!(panic.to_string(), "the fold of 'my.op' stopped: out of range");
//! ```

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Diagnostic, Ir, Location, Op};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    /// The innermost code that is running. Unwinding leaves it, which is how [`catch`] finds it.
    static RUNNING: Cell<Option<Site>> = const { Cell::new(None) };
}

/// Whose code runs, and on which op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    role: &'static str,
    name: &'static str,
    location: Location,
}

impl Site {
    /// `role` and `name` begin the message, as in "the pass 'cse'".
    #[inline]
    pub fn new(role: &'static str, name: &'static str, location: Location) -> Self {
        Self { role, name, location }
    }

    /// A hook of `op`, with a `role` such as "the fold of".
    #[inline]
    pub fn of(role: &'static str, ir: &Ir, op: Op) -> Self {
        Self::new(role, op.name(ir).as_str(), op.location(ir))
    }

    /// Runs `body`, whose panics are this site's unless it enters another.
    #[inline]
    pub fn run<T>(self, body: impl FnOnce() -> T) -> T {
        let outer = RUNNING.replace(Some(self));
        let result = body();
        RUNNING.set(outer);
        result
    }
}

/// A panic that [`catch`] has stopped.
#[derive(Debug)]
pub struct Panic {
    message: String,
    site: Option<Site>,
}

impl Panic {
    fn new(payload: &(dyn Any + Send)) -> Self {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied());
        Self { message: message.unwrap_or("no reason given").to_owned(), site: RUNNING.get() }
    }

    /// The innermost site that was running.
    pub fn site(&self) -> Option<Site> {
        self.site
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.site {
            Some(Site { role: "", name, .. }) => write!(f, "'{name}'")?,
            Some(Site { role, name, .. }) => write!(f, "{role} '{name}'")?,
            None => f.write_str("the run")?,
        }
        write!(f, " stopped: {}", self.message)
    }
}

impl From<Panic> for Diagnostic {
    fn from(panic: Panic) -> Self {
        Diagnostic::error(panic.site.map_or(Location::UNKNOWN, |site| site.location), panic)
    }
}

/// Runs `body`, and returns its panic in place of printing it. What `body` was changing may be left
/// half done, so the caller must end the run.
///
/// A program that is built with `panic = "abort"` cannot go on. It prints the diagnostic and exits with 1.
pub fn catch<T>(body: impl FnOnce() -> T) -> Result<T, Panic> {
    install_hook();
    let was_catching = IS_CATCHING.replace(true);
    let outer = RUNNING.get();
    let result = panic::catch_unwind(AssertUnwindSafe(body)).map_err(|payload| {
        payload.downcast().map_or_else(|payload| Panic::new(&*payload), |passed_on| *passed_on)
    });
    RUNNING.set(outer);
    IS_CATCHING.set(was_catching);
    result
}

/// Wraps the work of another thread, so that its panic is caught if one of this thread would be.
pub(crate) fn inherit<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let is_catching = IS_CATCHING.get();
    move || {
        if !is_catching {
            return work();
        }
        catch(work).unwrap_or_else(|panic| panic::resume_unwind(Box::new(panic)))
    }
}

/// Stops Rust from printing the panics that [`catch`] reports. Others print as before, and all do
/// when `TRANSFORM_SHOW_PANICS` is set.
fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let is_caught = IS_CATCHING.get();
            if !is_caught || std::env::var_os("TRANSFORM_SHOW_PANICS").is_some() {
                previous(info);
            }
            if is_caught && cfg!(panic = "abort") {
                let error = Diagnostic::from(Panic::new(info.payload()));
                crate::Console::default().eprint(&format!("{error}\n"));
                std::process::exit(1);
            }
        }));
    });
}
