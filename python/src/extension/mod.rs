//! The part of the package that is written in Rust.
//!
//! A `Module` holds all of its IR behind one lock, and every other object is a module and an id. Python's
//! values are converted before the lock is taken, so the work itself needs no GIL.
//!
//! | Module | Job |
//! |---|---|
//! | `module`, `trial`, `trace`, `handle`, `inspect`, `attribute`, `evaluate` | The classes |
//! | `access`, `state`, `work` | The lock, what is behind it, and one change to that |
//! | `arguments`, `call`, `results` | A call of an op: reading it, making the step, and typing its results |
//! | `arrays`, `errors`, `interrupt` | NumPy, exceptions and Ctrl-C |

mod access;
mod arguments;
mod arrays;
mod attribute;
mod call;
mod errors;
mod evaluate;
mod handle;
mod inspect;
mod interrupt;
mod module;
mod results;
mod state;
mod trace;
mod trial;
mod work;

use std::ffi::CString;

use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::code::PyCodeInput;
use pyo3::types::{PyCode, PyCodeMethods, PyDict, PyTuple, PyType};
use transform_runtime::ir::OpName;

/// The file name that tracebacks show for the generated functions.
const GENERATED_FILE: &str = "<transform ops>";

/// The globals of the generated source.
static GLOBALS: PyOnceLock<Py<PyDict>> = PyOnceLock::new();

/// Puts the classes and the functions into `module`, which is that of the package called `name`.
pub fn fill_package(module: &Bound<'_, PyModule>, name: &str) -> PyResult<()> {
    let py = module.py();
    OpName::check_registry().map_err(PyImportError::new_err)?;
    let globals = GLOBALS.get_or_try_init(py, || define(py, name))?.bind(py);
    for (key, value) in globals {
        let key: String = key.extract()?;
        let is_ours = value.getattr("__module__").is_ok_and(|it| it.eq(name).unwrap_or(false));
        if is_ours && !key.starts_with('_') {
            module.add(key, value)?;
        }
    }
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(type_stub, module)?)
}

fn define(py: Python<'_>, package: &str) -> PyResult<Py<PyDict>> {
    let classes: [Bound<'_, PyType>; 12] = [
        py.get_type::<attribute::Attribute>(),
        py.get_type::<attribute::Type>(),
        py.get_type::<arguments::PendingOp>(),
        py.get_type::<evaluate::Comparison>(),
        py.get_type::<evaluate::Snapshot>(),
        py.get_type::<handle::Handle>(),
        py.get_type::<inspect::Block>(),
        py.get_type::<inspect::Op>(),
        py.get_type::<inspect::Value>(),
        py.get_type::<module::Module>(),
        py.get_type::<trace::Trace>(),
        py.get_type::<trial::Trial>(),
    ];
    let globals = PyDict::new(py);
    globals.set_item("__name__", package)?;
    globals.set_item("_call", wrap_pyfunction!(call::call, py)?)?;
    for class in classes {
        class.setattr("__module__", package)?;
        globals.set_item(class.name()?, class)?;
    }
    let (source, file) = (CString::new(crate::source::runnable())?, CString::new(GENERATED_FILE)?);
    PyCode::compile(py, &source, &file, PyCodeInput::File)?.run(Some(&globals), None)?;
    Ok(globals.unbind())
}

/// `None`, the one result, or a tuple of several.
fn pack<'py>(py: Python<'py>, results: Vec<Bound<'py, PyAny>>) -> PyResult<Bound<'py, PyAny>> {
    match &results[..] {
        [] => Ok(py.None().into_bound(py)),
        [only] => Ok(only.clone()),
        _ => Ok(PyTuple::new(py, results)?.into_any()),
    }
}

/// What the generated source defines, such as a class of the prelude.
fn generated<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    let globals = GLOBALS.get(py).ok_or_else(|| PyImportError::new_err("not yet imported"))?;
    globals.bind(py).as_any().get_item(name)
}

/// The frame of the user's code that called the package, and its level as `warnings.warn` counts.
fn caller(py: Python<'_>) -> PyResult<(Bound<'_, PyAny>, i32)> {
    static GET_FRAME: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let innermost = GET_FRAME.import(py, "sys", "_getframe")?.call0()?;
    let outer = innermost.getattr(pyo3::intern!(py, "f_back"))?;
    let is_generated = file_of(&innermost)?.eq(GENERATED_FILE)?;
    Ok(if is_generated && !outer.is_none() { (outer, 2) } else { (innermost, 1) })
}

fn file_of<'py>(frame: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = frame.py();
    frame.getattr(pyo3::intern!(py, "f_code"))?.getattr(pyo3::intern!(py, "co_filename"))
}

/// The text of this package's `.pyi` file.
#[pyfunction]
fn type_stub() -> String {
    crate::type_stub()
}
