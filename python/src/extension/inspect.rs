//! The classes `Op`, `Block` and `Value`, which read the payload.

use std::hash::{Hash, Hasher};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use transform_runtime::ir::{self, Diagnostic, Ir, Location, PrintOptions, ValueOwner};

use super::attribute::{self, Type};
use super::errors::{self, Fallible, Kind};
use super::module::Module;

/// Declares a class that is a module and an id, which may have gone stale.
macro_rules! payload_class {
    ($(#[$doc:meta])* $class:ident, $noun:literal) => {
        $(#[$doc])*
        #[pyclass(frozen, eq, hash)]
        pub(super) struct $class {
            module: Py<Module>,
            id: ir::$class,
        }

        impl PartialEq for $class {
            fn eq(&self, other: &Self) -> bool {
                self.module.is(&other.module) && self.id == other.id
            }
        }

        impl Hash for $class {
            fn hash<H: Hasher>(&self, hasher: &mut H) {
                self.id.hash(hasher);
            }
        }

        impl $class {
            pub fn new(module: &Bound<'_, Module>, id: ir::$class) -> Self {
                Self { module: module.clone().unbind(), id }
            }

            fn all(module: &Bound<'_, Module>, ids: impl IntoIterator<Item = ir::$class>) -> Vec<Self> {
                ids.into_iter().map(|id| Self::new(module, id)).collect()
            }

            fn check(&self, ir: &Ir) -> Fallible {
                if !self.id.is_erased(ir) {
                    return Ok(());
                }
                let message = concat!("this ", $noun, " was erased, or made in a trial that has been undone");
                Err(Kind::Stale.of(Diagnostic::error(Location::UNKNOWN, message)))
            }

            fn exists(&self, py: Python<'_>) -> PyResult<bool> {
                self.module.get().access.with(py, |state| Ok(!self.id.is_erased(&state.live)))
            }

            fn read<T>(
                &self,
                py: Python<'_>,
                read: impl FnOnce(ir::$class, &Ir, &Bound<'_, Module>) -> T,
            ) -> PyResult<T> {
                self.module.get().access.with(py, |state| {
                    self.check(&state.live)?;
                    Ok(read(self.id, &state.live, self.module.bind(py)))
                })
            }
        }
    };
}

payload_class! {
    /// An operation of the payload. Once it is erased or undone, reading it raises `StaleError`.
    Op, "op"
}

payload_class! {
    /// A list of ops with arguments.
    Block, "block"
}

payload_class! {
    /// A result of an op, or an argument of a block.
    Value, "value"
}

pub(super) fn print_options(generic: bool, debug_info: bool) -> PrintOptions {
    let mut options = PrintOptions::default();
    options.generic = generic;
    options.debug_info = debug_info;
    options
}

#[pymethods]
impl Op {
    /// Whether it is still in the payload.
    #[getter]
    fn is_valid(&self, py: Python<'_>) -> PyResult<bool> {
        self.exists(py)
    }

    /// Its name, such as `linalg.matmul`.
    #[getter]
    fn name(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.read(py, |op, ir, _| op.name(ir).as_str())
    }

    /// Where it comes from, if that is a place in a file.
    #[getter]
    fn location<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        errors::location(py, self.read(py, |op, ir, _| op.location(ir))?)
    }

    /// Its operands.
    #[getter]
    fn operands(&self, py: Python<'_>) -> PyResult<Vec<Value>> {
        self.read(py, |op, ir, module| Value::all(module, op.operands(ir).iter().copied()))
    }

    /// Its results.
    #[getter]
    fn results(&self, py: Python<'_>) -> PyResult<Vec<Value>> {
        self.read(py, |op, ir, module| Value::all(module, op.results(ir)))
    }

    /// A copy of its attributes, as Python values. A unit attribute is `True`.
    #[getter]
    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        attribute::to_dict(py, &self.read(py, |op, ir, _| op.attrs(ir).collect::<Vec<_>>())?)
    }

    /// The blocks of each of its regions.
    #[getter]
    fn regions(&self, py: Python<'_>) -> PyResult<Vec<Vec<Block>>> {
        self.read(py, |op, ir, module| {
            op.regions(ir).map(|region| Block::all(module, region.blocks(ir))).collect()
        })
    }

    /// The blocks that it branches to.
    #[getter]
    fn successors(&self, py: Python<'_>) -> PyResult<Vec<Block>> {
        self.read(py, |op, ir, module| Block::all(module, op.successors(ir).iter().copied()))
    }

    /// The op that holds it.
    #[getter]
    fn parent(&self, py: Python<'_>) -> PyResult<Option<Op>> {
        self.read(py, |op, ir, module| Some(Op::new(module, op.parent_op(ir)?)))
    }

    /// This op and all that are in it, or those of them called `name`, each before the ops in it.
    #[pyo3(signature = (name = None))]
    pub fn walk(&self, py: Python<'_>, name: Option<&str>) -> PyResult<Vec<Op>> {
        self.read(py, |root, ir, module| {
            let is_wanted = |op: &ir::Op| name.is_none_or(|name| op.name(ir).as_str() == name);
            Op::all(module, root.walk(ir).filter(is_wanted))
        })
    }

    /// Its MLIR text. An op that is not valid is written in generic form.
    #[pyo3(signature = (*, generic = false, debug_info = false))]
    pub fn text(&self, py: Python<'_>, generic: bool, debug_info: bool) -> PyResult<String> {
        self.module.get().access.detached(py, |state| {
            self.check(&state.live)?;
            let generic = generic || ir::verify(&state.live, self.id).is_err();
            Ok(ir::print_op(&state.live, self.id, print_options(generic, debug_info)))
        })
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.text(py, false, false)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(if self.exists(py)? { format!("<Op {}>", self.name(py)?) } else { "<Op, stale>".into() })
    }
}

#[pymethods]
impl Block {
    /// Whether it is still in the payload.
    #[getter]
    fn is_valid(&self, py: Python<'_>) -> PyResult<bool> {
        self.exists(py)
    }

    /// Its arguments.
    #[getter]
    fn arguments(&self, py: Python<'_>) -> PyResult<Vec<Value>> {
        self.read(py, |block, ir, module| Value::all(module, block.arguments(ir).iter().copied()))
    }

    /// Its ops, in order.
    #[getter]
    fn ops(&self, py: Python<'_>) -> PyResult<Vec<Op>> {
        self.read(py, |block, ir, module| Op::all(module, block.ops(ir)))
    }

    /// The op that holds it.
    #[getter]
    fn parent(&self, py: Python<'_>) -> PyResult<Option<Op>> {
        self.read(py, |block, ir, module| Some(Op::new(module, block.parent_op(ir)?)))
    }
}

#[pymethods]
impl Value {
    /// Whether it is still in the payload.
    #[getter]
    fn is_valid(&self, py: Python<'_>) -> PyResult<bool> {
        self.exists(py)
    }

    /// Its type.
    #[getter]
    fn r#type(&self, py: Python<'_>) -> PyResult<Type> {
        self.read(py, |value, ir, _| Type(value.ty(ir)))
    }

    /// The op that it is a result of, or the block that it is an argument of.
    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let module = self.module.bind(py);
        match self.read(py, |value, ir, _| value.owner(ir))? {
            ValueOwner::Result(op, _) => Op::new(module, op).into_bound_py_any(py),
            ValueOwner::Argument(block, _) => Block::new(module, block).into_bound_py_any(py),
        }
    }

    /// The ops that use it, once for each use.
    #[getter]
    fn users(&self, py: Python<'_>) -> PyResult<Vec<Op>> {
        self.read(py, |value, ir, module| Op::all(module, value.users(ir)))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let is_there = self.exists(py)?;
        Ok(if is_there {
            format!("<Value {}>", self.r#type(py)?.0)
        } else {
            "<Value, stale>".into()
        })
    }
}
