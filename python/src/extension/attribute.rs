//! The classes `Type` and `Attribute`, and Python's values for attributes.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyTuple};
use transform_runtime::ir::limits::with_stack;
use transform_runtime::ir::{self, Attr, AttrKind, DYNAMIC, Name, ParseResult, Parser};

use super::access::catching;
use super::errors::{Sources, invalid};
use crate::literal::parse_all;

/// An MLIR type, read from its text.
#[pyclass(frozen, eq, hash, str = "{0}")]
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Type(pub ir::Type);

/// An MLIR attribute, read from its text. It is for what no plain Python value stands for.
#[pyclass(frozen, eq, hash, str = "{0}")]
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Attribute(pub Attr);

fn parse<T>(py: Python<'_>, text: &str, read: fn(&mut Parser) -> ParseResult<T>) -> PyResult<T> {
    let parsed = catching(|| parse_all(text, read).map_err(invalid));
    parsed.map_err(|problem| problem.into_exception(py, &Sources::default()))
}

#[pymethods]
impl Type {
    #[new]
    pub fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        parse(py, text, |parser| parser.parse_type()).map(Self)
    }

    /// The sizes of a ranked tensor, memref or vector, with `None` for a dynamic one.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let Some(shape) = self.0.shape() else { return Ok(None) };
        PyTuple::new(py, shape.iter().map(|&size| (size != DYNAMIC).then_some(size))).map(Some)
    }

    /// The type of the elements of a shaped type. Any other type is its own.
    #[getter]
    fn element_type(&self) -> Self {
        Self(self.0.element_type())
    }

    /// The width of an integer or float type.
    #[getter]
    fn bit_width(&self) -> Option<u32> {
        self.0.bit_width()
    }

    fn __repr__(&self) -> String {
        format!("Type({:?})", self.0.to_string())
    }
}

#[pymethods]
impl Attribute {
    #[new]
    fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        parse(py, text, |parser| parser.parse_attribute()).map(Self)
    }

    fn __repr__(&self) -> String {
        format!("Attribute({:?})", self.0.to_string())
    }
}

/// A number, string, list, dict or `Type` if the attribute is one, and else an `Attribute`.
pub(super) fn to_python(py: Python<'_>, attr: Attr) -> PyResult<Bound<'_, PyAny>> {
    if let Some(flag) = attr.as_bool() {
        return flag.into_bound_py_any(py);
    } else if let Some(integer) = attr.as_i64() {
        return integer.into_bound_py_any(py);
    } else if let Some(integer) = attr.as_big_integer() {
        return py.get_type::<PyInt>().call1((integer.to_str_radix(16), 16));
    } else if let Some(float) = attr.as_f64() {
        return float.into_bound_py_any(py);
    }
    match *attr.kind() {
        AttrKind::Unit => true.into_bound_py_any(py),
        AttrKind::String { text, .. } => text.into_bound_py_any(py),
        AttrKind::Type(ty) => Type(ty).into_bound_py_any(py),
        AttrKind::I64Array(items) => items.into_bound_py_any(py),
        AttrKind::I32Array(items) => items.into_bound_py_any(py),
        AttrKind::BoolArray(items) => items.into_bound_py_any(py),
        AttrKind::Array(items) => {
            let items = items.iter().map(|&item| with_stack(|| to_python(py, item)));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        AttrKind::Dictionary(entries) => Ok(to_dict(py, entries.entries())?.into_any()),
        _ => Attribute(attr).into_bound_py_any(py),
    }
}

pub(super) fn to_dict<'py>(
    py: Python<'py>,
    entries: &[(Name, Attr)],
) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    for &(name, value) in entries {
        dict.set_item(name.as_str(), with_stack(|| to_python(py, value))?)?;
    }
    Ok(dict)
}
