//! The standard streams of a run, which tests can capture.

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::rc::Rc;

/// Where a run prints. Clones write to the same place.
#[derive(Clone, Default)]
pub struct Console {
    /// `None` stands for the streams of the process.
    capture: Option<Capture>,
}

/// What was written to a [`Console::captured`].
#[derive(Clone, Default)]
pub struct Capture {
    stdout: Rc<RefCell<String>>,
    stderr: Rc<RefCell<String>>,
}

impl Capture {
    /// Removes and returns what was written to standard output.
    pub fn take_stdout(&self) -> String {
        self.stdout.take()
    }

    /// Removes and returns what was written to standard error.
    pub fn take_stderr(&self) -> String {
        self.stderr.take()
    }
}

impl Console {
    /// A console that writes to memory, and the means to read it.
    pub fn captured() -> (Self, Capture) {
        let capture = Capture::default();
        (Self { capture: Some(capture.clone()) }, capture)
    }

    /// Writes to standard output. A reader that has gone away, as `head` does, is no error.
    pub fn try_print(&self, text: &str) -> io::Result<()> {
        self.try_write(text.as_bytes())
    }

    /// [`try_print`](Self::try_print) for bytes. A capture keeps only those that are text.
    pub fn try_write(&self, bytes: &[u8]) -> io::Result<()> {
        if let Some(capture) = &self.capture {
            capture.stdout.borrow_mut().push_str(&String::from_utf8_lossy(bytes));
            return Ok(());
        }
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result,
        }
    }

    /// Writes debugging output to standard output; failing to does not stop the run.
    pub fn print(&self, text: &str) {
        let _ = self.try_print(text);
    }

    /// Writes to standard error.
    pub fn eprint(&self, text: &str) {
        match &self.capture {
            Some(capture) => capture.stderr.borrow_mut().push_str(text),
            // There is nowhere left to report a failure.
            None => drop(io::stderr().write_all(text.as_bytes())),
        }
    }

    /// Whether a person is watching standard error.
    pub fn is_terminal(&self) -> bool {
        self.capture.is_none() && io::stderr().is_terminal()
    }
}
