//! The class `Trial`.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::module::Module;
use super::state::{Ending, Ticket};

/// A `with` block whose changes are undone on leaving, unless it is kept. Trials nest.
#[pyclass]
pub(super) struct Trial {
    module: Py<Module>,
    /// Is there between entering and leaving.
    open: Option<(Ticket, Ending)>,
}

impl Trial {
    pub fn new(module: Py<Module>) -> Self {
        Self { module, open: None }
    }
}

fn not_open() -> PyErr {
    PyRuntimeError::new_err("the trial is not open; use it in `with module.trial() as trial:`")
}

#[pymethods]
impl Trial {
    /// Makes leaving the block keep its changes. A trial around this one can still undo them.
    fn keep(&mut self) -> PyResult<()> {
        self.open.as_mut().ok_or_else(not_open)?.1 = Ending::Keep;
        Ok(())
    }

    fn __enter__(mut this: PyRefMut<'_, Self>) -> PyResult<PyRefMut<'_, Self>> {
        if this.open.is_some() {
            return Err(PyRuntimeError::new_err("the trial is open already"));
        }
        let ticket = this.module.get().access.with(this.py(), |state| {
            state.record(|recorder, state| recorder.begin_group(&state.live, "trial"))?;
            state.open()
        })?;
        this.open = Some((ticket, Ending::Undo));
        Ok(this)
    }

    #[pyo3(signature = (_kind, _error, _traceback, /))]
    fn __exit__(
        &mut self,
        py: Python<'_>,
        _kind: &Bound<'_, PyAny>,
        _error: &Bound<'_, PyAny>,
        _traceback: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let (ticket, ending) = self.open.take().ok_or_else(not_open)?;
        self.module.get().access.detached(py, |state| {
            let closed = state.close(ticket, ending);
            state.record(|recorder, state| recorder.end_group(&state.live)).and(closed)
        })
    }
}
