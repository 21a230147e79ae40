//! The class `Module`.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use transform_runtime::bridge::MlirOpt;
use transform_runtime::ir::evaluation::EvaluationOptions;
use transform_runtime::ir::{self, Diagnostic, Location, Rewriter, SourceMap};

use super::access::Access;
use super::errors::{Kind, Sources, invalid};
use super::evaluate::Snapshot;
use super::handle::Handle;
use super::inspect::{Op, print_options};
use super::state::{self, State};
use super::trace::Trace;
use super::trial::Trial;

/// A payload, and the script of the transforms that have been called on it.
///
/// `text` is MLIR, and `name` is the file that its locations name. `assume_no_alias` and `fallback_opt` are
/// the command line's flags.
#[pyclass(frozen, weakref)]
pub(super) struct Module {
    pub access: Access,
    payload: ir::Op,
}

#[pymethods]
impl Module {
    #[new]
    #[pyo3(signature = (text, *, name = "<payload>", assume_no_alias = false, fallback_opt = None))]
    fn new(
        py: Python<'_>,
        text: &str,
        name: &str,
        assume_no_alias: bool,
        fallback_opt: Option<PathBuf>,
    ) -> PyResult<Self> {
        let mut sources = Sources::default();
        let state = py.detach(|| {
            let (mut rw, fallback) = (Rewriter::new(), fallback_opt.map(MlirOpt::new));
            let payload = state::parse(&mut rw, sources.add(name, text), fallback.as_ref())?;
            if assume_no_alias {
                rw.assume_no_alias(payload);
            }
            State::new(rw, payload, fallback)
        });
        let mut state = state.map_err(|problem| problem.into_exception(py, &sources))?;
        state.sources = sources;
        Ok(Self { payload: state.payload, access: Access::new(state) })
    }

    /// Reads a module from a file.
    #[staticmethod]
    #[pyo3(signature = (path, *, assume_no_alias = false, fallback_opt = None))]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        assume_no_alias: bool,
        fallback_opt: Option<PathBuf>,
    ) -> PyResult<Self> {
        let name = path.to_string_lossy();
        // Python's own errors name the file.
        let bytes = (&path).into_pyobject(py)?.call_method0("read_bytes")?;
        let bytes = bytes.extract::<&[u8]>()?.to_vec();
        let source = SourceMap::default().add_bytes(&name, bytes).map_err(|why| {
            let error =
                Diagnostic::error(Location::UNKNOWN, format!("cannot read '{name}': {why}"));
            invalid(error).into_exception(py, &Sources::default())
        })?;
        Self::new(py, source.text(), &name, assume_no_alias, fallback_opt)
    }

    /// A handle to the top-level op. If a step has consumed it, the one that such a step returned.
    #[getter]
    fn root(this: &Bound<'_, Self>) -> PyResult<Handle> {
        let value = this.get().access.with(this.py(), |state| {
            let first = state.entry_point.region(&state.live, 0).arguments(&state.live)[0];
            match state.check_handle(first, Location::UNKNOWN) {
                Ok(()) => Ok(first),
                Err(stale) => state.live.handle_of(state.payload).ok_or(stale),
            }
        })?;
        Ok(Handle { module: this.clone().unbind(), value })
    }

    /// The top-level op.
    #[getter]
    fn op(this: &Bound<'_, Self>) -> Op {
        Op::new(this, this.get().payload)
    }

    /// All ops, or those called `name`, each before the ops in it.
    #[pyo3(signature = (name = None))]
    fn walk(this: &Bound<'_, Self>, name: Option<&str>) -> PyResult<Vec<Op>> {
        Self::op(this).walk(this.py(), name)
    }

    /// The payload as MLIR.
    #[pyo3(signature = (*, generic = false, debug_info = false))]
    fn text(this: &Bound<'_, Self>, generic: bool, debug_info: bool) -> PyResult<String> {
        Self::op(this).text(this.py(), generic, debug_info)
    }

    fn __str__(this: &Bound<'_, Self>) -> PyResult<String> {
        Self::text(this, false, false)
    }

    /// Raises `InvalidIRError` unless the payload is valid.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.access.detached(py, |state| ir::verify(&state.live, state.payload).map_err(invalid))
    }

    /// The calls of transform ops that have not been undone, as a script that `mlir-opt` runs too.
    ///
    /// With `debug_info`, each step has its line of Python as its location.
    #[pyo3(signature = (*, debug_info = false))]
    fn script(&self, py: Python<'_>, debug_info: bool) -> PyResult<String> {
        self.access.detached(py, |state| state.script_text(print_options(false, debug_info)))
    }

    /// For a `with` block whose changes to the payload, the handles and the script are undone on leaving.
    fn trial(this: &Bound<'_, Self>) -> Trial {
        Trial::new(this.clone().unbind())
    }

    /// For a `with` block that is recorded as a page, which is written to `path` on leaving, even by an exception.
    ///
    /// With `check_meaning`, the payload is run after each call, and the page marks the one that changed a result.
    #[pyo3(signature = (path = None, *, check_meaning = false))]
    fn trace(this: &Bound<'_, Self>, path: Option<PathBuf>, check_meaning: bool) -> Trace {
        Trace::new(this.clone().unbind(), path, check_meaning)
    }

    /// Runs the text of a whole script. Without one, it runs the script that is in the payload.
    #[pyo3(signature = (script = None, *, entry_point = None, name = "<script>"))]
    fn apply(
        &self,
        py: Python<'_>,
        script: Option<&str>,
        entry_point: Option<&str>,
        name: &str,
    ) -> PyResult<()> {
        self.access.change(py, |work| work.apply(script, name, entry_point))
    }

    /// Adds the named sequences in the text of `library` to the script, for `transform.include` and the like.
    fn define(&self, py: Python<'_>, library: &str) -> PyResult<()> {
        self.access.change(py, |work| work.define(library))
    }

    /// Runs passes, written as for `--pass-pipeline`. The outer `builtin.module(...)` may be left out.
    fn run_passes(&self, py: Python<'_>, pipeline: &str) -> PyResult<()> {
        self.access.change(py, |work| work.run_passes(pipeline))
    }

    /// Changes the limits on each later call. They are the command line's flags.
    #[pyo3(signature = (
        *, max_call_depth = None, max_rewrites = None, max_created_ops = None, max_handle_items = None,
        max_steps = None, max_seconds = None
    ))]
    fn set_limits(
        this: &Bound<'_, Self>,
        max_call_depth: Option<usize>,
        max_rewrites: Option<usize>,
        max_created_ops: Option<usize>,
        max_handle_items: Option<usize>,
        max_steps: Option<usize>,
        max_seconds: Option<f64>,
    ) -> PyResult<()> {
        let time = max_seconds.map(Duration::try_from_secs_f64).transpose();
        let time = time.map_err(|error| PyValueError::new_err(format!("max_seconds: {error}")))?;
        let change = |rw: &mut Rewriter| {
            let limits = rw.limits_mut();
            limits.call_depth = max_call_depth.unwrap_or(limits.call_depth);
            limits.rewrites = max_rewrites.unwrap_or(limits.rewrites);
            limits.created_ops = max_created_ops.unwrap_or(limits.created_ops);
            limits.handle_items = max_handle_items.unwrap_or(limits.handle_items);
            limits.steps = max_steps.unwrap_or(limits.steps);
            limits.time = time.unwrap_or(limits.time);
        };
        this.get().access.with(this.py(), |state| Ok(state.live.edit(change)?))
    }

    /// Compiles the functions as they are now, to run them or to compare a later version with them.
    ///
    /// The options hold for each run. `max_run_memory` is in bytes.
    #[pyo3(signature = (*, vscale = None, max_run_steps = None, max_run_memory = None))]
    pub fn snapshot(
        this: &Bound<'_, Self>,
        vscale: Option<std::num::NonZeroU32>,
        max_run_steps: Option<u64>,
        max_run_memory: Option<u64>,
    ) -> PyResult<Snapshot> {
        let mut options = EvaluationOptions::default();
        options.vscale = vscale.map(Into::into);
        options.max_steps = max_run_steps.unwrap_or(options.max_steps);
        options.max_memory = max_run_memory.unwrap_or(options.max_memory);
        let program = this.get().access.detached(this.py(), |state| {
            let program = transform_ops_std::evaluator::Program::new(&state.live, state.payload);
            program.map_err(|error| Kind::InvalidIr.of(error))
        })?;
        Ok(Snapshot { module: this.clone().unbind(), program, options })
    }

    /// Runs a function on NumPy arrays and numbers, as `self.snapshot().run` does.
    #[pyo3(signature = (function, *arguments))]
    fn run<'py>(
        this: &Bound<'py, Self>,
        function: &str,
        arguments: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        Self::snapshot(this, None, None, None)?.run(function, arguments)
    }
}
