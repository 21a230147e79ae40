//! The lock around a module's state. No panic gets past it.

use std::ffi::CString;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::ThreadId;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use transform_runtime::ir::panics;

use super::errors::{Fallible, Kind};
use super::state::State;
use super::work::{Output, Work};
use super::{caller, generated};

pub(super) struct Access {
    state: Mutex<State>,
    /// A signal handler runs within a call. If it uses the module, it has to fail and not wait for ever.
    holder: Mutex<Option<ThreadId>>,
}

struct Held<'a> {
    state: MutexGuard<'a, State>,
    access: &'a Access,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        *self.access.holder() = None;
    }
}

impl Access {
    pub fn new(state: State) -> Self {
        Self { state: Mutex::new(state), holder: Mutex::new(None) }
    }

    /// Does something quick, with the GIL held.
    pub fn with<T>(
        &self,
        py: Python<'_>,
        body: impl FnOnce(&mut State) -> Fallible<T>,
    ) -> PyResult<T> {
        let mut held = self.lock(py)?;
        let outcome = catching(|| {
            // An open trace listens to the rewriter, which no other thread may then touch.
            held.state.tracing()?;
            body(&mut held.state)
        });
        outcome.map_err(|problem| problem.into_exception(py, &held.state.sources))
    }

    /// Does something that may take long, while other threads run.
    pub fn detached<T: Send>(
        &self,
        py: Python<'_>,
        body: impl FnOnce(&mut State) -> Fallible<T> + Send,
    ) -> PyResult<T> {
        self.with(py, |state| py.detach(|| body(state)))
    }

    /// Changes the module, whole or not at all, and passes on to Python what is printed meanwhile.
    pub fn change<T: Send>(
        &self,
        py: Python<'_>,
        body: impl FnOnce(&mut Work) -> Fallible<T> + Send,
    ) -> PyResult<T> {
        let mut output = Output::default();
        let outcome = self.detached(py, |state| state.work(&mut output, body));
        write(py, "stdout", &output.stdout)?;
        write(py, "stderr", &output.stderr)?;
        for warning in output.warnings {
            let (category, level) = (generated(py, "TransformWarning")?, caller(py)?.1);
            PyErr::warn(py, &category, &CString::new(warning.replace('\0', r"\00"))?, level)?;
        }
        outcome
    }

    fn lock(&self, py: Python<'_>) -> PyResult<Held<'_>> {
        let thread = Some(std::thread::current().id());
        if *self.holder() == thread {
            return Err(PyRuntimeError::new_err("the module is in the middle of another call"));
        }
        let state = self.state.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        *self.holder() = thread;
        Ok(Held { state, access: self })
    }

    fn holder(&self) -> MutexGuard<'_, Option<ThreadId>> {
        self.holder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `body`, whose panic is a definite failure.
pub(super) fn catching<T>(body: impl FnOnce() -> Fallible<T>) -> Fallible<T> {
    panics::catch(body).unwrap_or_else(|panic| Err(Kind::Definite.of(panic)))
}

/// Writes to Python's `stream`, which a notebook or a test may have replaced.
pub(super) fn write(py: Python<'_>, stream: &str, text: &str) -> PyResult<()> {
    if text.is_empty() {
        return Ok(());
    }
    let stream = py.import("sys")?.getattr(stream)?;
    if !stream.is_none() {
        stream.call_method1("write", (text,))?;
    }
    Ok(())
}
