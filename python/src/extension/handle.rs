//! The class `Handle`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use transform_runtime::Payload;
use transform_runtime::ir::{self, Location};

use super::attribute::{self, Type};
use super::generated;
use super::inspect::{Op, Value};
use super::module::Module;

/// A value of the script: a list of payload ops, of payload values or of parameters.
///
/// It follows the changes to the payload. Once it is consumed, or its trial is undone, using it raises
/// `StaleError`.
#[pyclass(frozen)]
pub(super) struct Handle {
    /// The module whose script has it.
    #[pyo3(get)]
    pub module: Py<Module>,
    pub value: ir::Value,
}

impl Handle {
    fn payload(&self, py: Python<'_>) -> PyResult<Payload> {
        self.module.get().access.with(py, |state| {
            state.check_handle(self.value, Location::UNKNOWN)?;
            Ok(state.live.payload(self.value)?)
        })
    }
}

fn holds_other(payload: &Payload) -> PyErr {
    let property = match payload {
        Payload::Ops(_) => "ops",
        Payload::Values(_) => "values",
        Payload::Params(_) => "params",
    };
    PyTypeError::new_err(format!("this handle holds {property}; read its `{property}`"))
}

#[pymethods]
impl Handle {
    /// Its type in the script.
    #[getter]
    fn r#type(&self, py: Python<'_>) -> PyResult<Type> {
        self.module.get().access.with(py, |state| {
            state.check_exists(self.value, Location::UNKNOWN)?;
            Ok(Type(self.value.ty(&state.live)))
        })
    }

    /// Whether it can be read, and given to a step.
    #[getter]
    fn is_valid(&self, py: Python<'_>) -> PyResult<bool> {
        let access = &self.module.get().access;
        access.with(py, |state| Ok(state.check_handle(self.value, Location::UNKNOWN).is_ok()))
    }

    /// The ops that it holds now.
    #[getter]
    fn ops(&self, py: Python<'_>) -> PyResult<Vec<Op>> {
        let payload = self.payload(py)?;
        let ops = payload.as_ops().ok_or_else(|| holds_other(&payload))?;
        Ok(ops.iter().map(|&op| Op::new(self.module.bind(py), op)).collect())
    }

    /// The values that it holds now.
    #[getter]
    fn values(&self, py: Python<'_>) -> PyResult<Vec<Value>> {
        let payload = self.payload(py)?;
        let values = payload.as_values().ok_or_else(|| holds_other(&payload))?;
        Ok(values.iter().map(|&value| Value::new(self.module.bind(py), value)).collect())
    }

    /// The parameters that it holds, as Python values.
    #[getter]
    fn params<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let payload = self.payload(py)?;
        let params = payload.as_params().ok_or_else(|| holds_other(&payload))?;
        params.iter().map(|&param| attribute::to_python(py, param)).collect()
    }

    /// A handle for each item, made by `transform.split_handle`.
    fn split<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let py = this.py();
        let count =
            pyo3::types::IntoPyDict::into_py_dict([("num_results", this.get().__len__(py)?)], py)?;
        generated(py, "transform")?.call_method("split_handle", (this,), Some(&count))
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.payload(py)?.len())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        if !self.is_valid(py)? {
            return Ok("<Handle, stale>".into());
        }
        Ok(format!("<Handle {} of {}>", self.r#type(py)?.0, self.__len__(py)?))
    }
}
