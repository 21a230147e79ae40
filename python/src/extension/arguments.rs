//! Reads the arguments of a call of an op. Their types are checked here, and the rest by the op's verifier.

use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyMapping, PySequence, PyString, PyTuple};
use transform_runtime::ir::def::{Arity, AttrDef, OpBuilder};
use transform_runtime::ir::{self, Attr, DYNAMIC, FileId, Location};
use transform_runtime::{ScriptSize, SizeFields};

use super::attribute::{Attribute, Type};
use super::handle::Handle;
use super::module::Module;
use super::{caller, file_of};
use crate::literal::Literal;
use crate::signature::{Field, Signature};

/// A list that holds itself would have no end.
const DEEPEST_LITERAL: usize = 64;

/// One call, in terms that need no GIL.
pub(super) struct Call {
    pub signature: &'static Signature,
    /// The line of Python.
    pub location: Location,
    /// The module that its handles belong to.
    pub module: Option<Py<Module>>,
    /// By operand field.
    pub operands: Vec<Vec<ir::Value>>,
    /// By attribute field.
    pub attributes: Vec<Option<Attr>>,
    pub sizes: Vec<(SizeFields, Vec<ScriptSize>)>,
    /// One for each region.
    pub bodies: Vec<Body>,
    /// How many of those belong to a variadic field.
    variadic_regions: usize,
}

/// What a region is given.
pub(super) enum Body {
    /// The region stays without a block.
    Absent,
    /// It is called with handles for the block's arguments, and its calls become the steps.
    Function(Py<PyAny>),
    Ops(Vec<Arc<Call>>),
    /// MLIR text for what stands between the braces.
    Text(String),
}

/// A set of patterns, a terminator or the like, to be given to a region of a step.
#[pyclass(frozen)]
pub(super) struct PendingOp(pub Arc<Call>);

#[pymethods]
impl PendingOp {
    fn __repr__(&self) -> String {
        format!("<PendingOp {}>", self.0.signature.def.name)
    }
}

impl Call {
    /// `arguments` has one item for each of the signature's parameters.
    pub fn read(signature: &'static Signature, arguments: &Bound<'_, PyTuple>) -> PyResult<Self> {
        let (py, def) = (arguments.py(), signature.def);
        let mut call = Call {
            signature,
            location: python_line(py)?,
            module: None,
            operands: vec![Vec::new(); def.operands.len()],
            attributes: vec![None; def.attributes.len()],
            sizes: Vec::new(),
            bodies: Vec::new(),
            variadic_regions: 0,
        };
        for (parameter, argument) in signature.parameters.iter().zip(arguments) {
            let outcome = call.set(parameter.field, parameter.is_required, &argument);
            outcome.map_err(|error| blame(py, error, def.name, &parameter.name))?;
        }
        Ok(call)
    }

    /// Notes that the call uses something of `module`.
    pub fn join(&mut self, module: &Bound<'_, Module>) -> PyResult<()> {
        expect_same_module(self.module.get_or_insert_with(|| module.clone().unbind()), module)
    }

    /// Every handle that it uses itself.
    pub fn handles(&self) -> impl Iterator<Item = ir::Value> {
        let sizes = self.sizes.iter().flat_map(|(_, sizes)| sizes);
        let dynamic = sizes.filter_map(|size| match size {
            ScriptSize::Dynamic(value) => Some(value),
            _ => None,
        });
        self.operands.iter().flatten().chain(dynamic).copied()
    }

    /// A builder that has all but the results. `operands` are the call's own, or casts of them.
    pub fn builder(&self, operands: &[Vec<ir::Value>]) -> OpBuilder {
        let mut builder = OpBuilder::new(self.signature.transform.name());
        for (index, values) in operands.iter().enumerate() {
            builder.operands(index, values);
        }
        for (index, &attribute) in self.attributes.iter().enumerate() {
            builder.attribute(index, attribute);
        }
        for (list, sizes) in &self.sizes {
            list.set(&mut builder, sizes.iter().copied());
        }
        builder.variadic_regions(self.variadic_regions);
        builder
    }

    fn set(&mut self, field: Field, is_required: bool, given: &Bound<'_, PyAny>) -> PyResult<()> {
        let def = self.signature.def;
        match field {
            Field::Region(index) => self.set_region(def.regions[index].arity, given)?,
            _ if given.is_none() && !is_required => {}
            Field::Operand(index) => {
                let is_list = def.operands[index].arity == Arity::Variadic
                    && !given.is_instance_of::<Handle>();
                let handles = if is_list { items(given)? } else { vec![given.clone()] };
                let values = handles.iter().map(|handle| self.handle(handle));
                self.operands[index] = values.collect::<PyResult<_>>()?;
            }
            Field::Attribute(index) => {
                self.attributes[index] = attribute(&def.attributes[index], given)?
            }
            Field::Sizes(SizeFields { packed: Some(packed), .. })
                if given.is_instance_of::<Handle>() =>
            {
                self.operands[packed] = vec![self.handle(given)?]
            }
            Field::Sizes(list) => {
                let sizes = items(given)?.into_iter().map(|size| self.size(list, &size));
                let sizes = sizes.collect::<PyResult<Vec<_>>>()?;
                self.sizes.extend((!sizes.is_empty()).then_some((list, sizes)));
            }
        }
        Ok(())
    }

    fn handle(&mut self, given: &Bound<'_, PyAny>) -> PyResult<ir::Value> {
        let handle = given.cast::<Handle>().map_err(|_| expected("a Handle", given))?.get();
        self.join(handle.module.bind(given.py()))?;
        Ok(handle.value)
    }

    fn size(&mut self, list: SizeFields, given: &Bound<'_, PyAny>) -> PyResult<ScriptSize> {
        if given.is_instance_of::<Handle>() {
            return self.handle(given).map(ScriptSize::Dynamic);
        }
        match literal(given, 0) {
            Ok(Literal::Int(DYNAMIC)) => Err(PyValueError::new_err("the size is out of range")),
            Ok(Literal::Int(size)) => Ok(ScriptSize::Constant(size)),
            Ok(Literal::List(inner)) if list.scalable.is_some() => match inner[..] {
                [Literal::Int(size)] if size != DYNAMIC => Ok(ScriptSize::Scalable(size)),
                _ => Err(expected("one int in a list, for a scalable size", given)),
            },
            _ => Err(expected("a 64-bit int or a Handle for each size", given)),
        }
    }

    fn set_region(&mut self, arity: Arity, given: &Bound<'_, PyAny>) -> PyResult<()> {
        let bodies = match arity {
            Arity::Variadic if given.is_none() => Vec::new(),
            Arity::Variadic => items(given)?.iter().map(body).collect::<PyResult<_>>()?,
            Arity::Optional if given.is_none() => vec![Body::Absent],
            Arity::Single if given.is_none() => vec![Body::Ops(Vec::new())],
            _ => vec![body(given)?],
        };
        if arity == Arity::Variadic {
            self.variadic_regions = bodies.len();
        }
        self.bodies.extend(bodies);
        Ok(())
    }
}

pub(super) fn expect_same_module(one: &Py<Module>, other: &Bound<'_, Module>) -> PyResult<()> {
    if other.is(one) {
        return Ok(());
    }
    Err(PyValueError::new_err("the handle belongs to another module"))
}

fn python_line(py: Python<'_>) -> PyResult<Location> {
    let (frame, _) = caller(py)?;
    let line: Option<u32> = frame.getattr(pyo3::intern!(py, "f_lineno"))?.extract()?;
    let file = FileId::new(&file_of(&frame)?.str()?.to_string_lossy());
    Ok(Location::file_line_col(file, line.unwrap_or(0), 0))
}

/// Says in a `TypeError` or `ValueError` which argument it is about.
fn blame(py: Python<'_>, error: PyErr, op: &str, parameter: &str) -> PyErr {
    let message = || format!("argument '{parameter}' of {op}: {}", error.value(py));
    if error.is_instance_of::<PyTypeError>(py) {
        PyTypeError::new_err(message())
    } else if error.is_instance_of::<PyValueError>(py) {
        PyValueError::new_err(message())
    } else {
        error
    }
}

pub(super) fn expected(what: &str, given: &Bound<'_, PyAny>) -> PyErr {
    let shown = given.py().import("reprlib").and_then(|it| it.call_method1("repr", (given,)));
    shown
        .map_or_else(|error| error, |it| PyTypeError::new_err(format!("expected {what}, got {it}")))
}

/// The items of a list, a tuple, a NumPy array or another sequence that is not a string.
pub(super) fn items<'py>(given: &Bound<'py, PyAny>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let given = without_numpy(given)?;
    if given.is_instance_of::<PyString>() || given.cast::<PySequence>().is_err() {
        return Err(expected("a list", &given));
    }
    given.try_iter()?.collect()
}

/// A NumPy array as a list, and a NumPy number as Python's.
fn without_numpy<'py>(given: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let method = given.getattr_opt(pyo3::intern!(given.py(), "tolist"))?;
    method.map_or_else(|| Ok(given.clone()), |tolist| tolist.call0())
}

fn body(given: &Bound<'_, PyAny>) -> PyResult<Body> {
    if let Ok(text) = given.cast::<PyString>() {
        return Ok(Body::Text(text.to_str()?.to_owned()));
    } else if given.is_callable() {
        return Ok(Body::Function(given.clone().unbind()));
    }
    let pending = |item: &Bound<'_, PyAny>| match item.cast::<PendingOp>() {
        Ok(op) => Ok(op.get().0.clone()),
        Err(_) => {
            Err(expected("what a call such as `apply_patterns.canonicalization()` returns", item))
        }
    };
    Ok(Body::Ops(items(given)?.iter().map(pending).collect::<PyResult<_>>()?))
}

fn attribute(field: &AttrDef, given: &Bound<'_, PyAny>) -> PyResult<Option<Attr>> {
    match literal(given, 0)? {
        Literal::Bool(is_set) if field.is_flag() => Ok(is_set.then(Attr::unit)),
        _ if field.is_flag() => Err(expected("a bool", given)),
        value => value.for_field(field).map(Some).ok_or_else(|| expected(&field.describe(), given)),
    }
}

fn literal(given: &Bound<'_, PyAny>, depth: usize) -> PyResult<Literal> {
    if depth > DEEPEST_LITERAL {
        return Err(PyValueError::new_err(format!(
            "it is nested more than {DEEPEST_LITERAL} deep"
        )));
    }
    let given = &without_numpy(given)?;
    Ok(if let Ok(flag) = given.cast::<PyBool>() {
        Literal::Bool(flag.is_true())
    } else if given.is_instance_of::<PyInt>() {
        Literal::Int(given.extract().map_err(|_| expected("a 64-bit int", given))?)
    } else if let Ok(float) = given.cast::<PyFloat>() {
        Literal::Float(float.value())
    } else if let Ok(text) = given.cast::<PyString>() {
        Literal::Text(text.to_str()?.to_owned())
    } else if let Ok(attribute) = given.cast::<Attribute>() {
        Literal::Attr(attribute.get().0)
    } else if let Ok(ty) = given.cast::<Type>() {
        Literal::Attr(Attr::of_type(ty.get().0))
    } else if let Ok(mapping) = given.cast::<PyMapping>() {
        let copy = PyDict::new(given.py());
        copy.update(mapping)?;
        let entries = copy.iter().map(|(key, it)| Ok((key.extract()?, literal(&it, depth + 1)?)));
        Literal::Dict(entries.collect::<PyResult<_>>()?)
    } else if given.cast::<PySequence>().is_ok() {
        let items = items(given)?.into_iter().map(|item| literal(&item, depth + 1));
        Literal::List(items.collect::<PyResult<_>>()?)
    } else {
        return Err(expected("a number, string, list, dict, Type or Attribute", given));
    })
}
