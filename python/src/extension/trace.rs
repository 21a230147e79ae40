//! The class `Trace`, which records a run as the page of `--trace-html`.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use transform_runtime::Recorder;
use transform_runtime::ir::evaluation::{self, EvaluationOptions};
use transform_runtime::ir::{Diagnostic, Location, PassContext, PatternReports, SourceMap};
use transform_runtime::meaning::MeaningCheck;

use super::errors::{Fallible, invalid};
use super::evaluate::Comparison;
use super::interrupt::Signals;
use super::module::Module;
use super::state::{State, ThreadBound};

/// A `with` block whose calls are recorded, to step through them in a browser or a notebook.
#[pyclass]
pub(super) struct Trace {
    module: Py<Module>,
    path: Option<PathBuf>,
    checks_meaning: bool,
    stage: Stage,
}

enum Stage {
    New,
    Open,
    Finished { page: String, comparison: Option<evaluation::Comparison> },
}

/// What watches a module while a trace is open.
pub(super) struct Tracing {
    pub recorder: Rc<Recorder>,
    check: Option<Rc<MeaningCheck>>,
    /// The check has these, so each call has to use them too.
    pub signals: Arc<Signals>,
    /// The texts that the page quotes, Python's among them.
    pub sources: SourceMap,
}

impl Tracing {
    pub fn watch(&self, context: &mut PassContext) {
        context.sources = self.sources.clone();
        self.recorder.watch(context);
        self.check.iter().for_each(|check| check.watch(context));
    }
}

impl State {
    /// Fails on a thread other than that of the open trace.
    pub fn tracing(&mut self) -> Fallible<Option<&mut Tracing>> {
        self.trace.as_mut().map(|trace| trace.get("an open trace")).transpose()
    }

    /// Does something with the recorder, if a trace is open.
    pub fn record(&mut self, event: impl FnOnce(&Recorder, &State)) -> Fallible {
        if let Some(recorder) = self.tracing()?.map(|tracing| tracing.recorder.clone()) {
            event(&recorder, self);
        }
        Ok(())
    }

    /// Lets the page quote the file of Python that `location` is in.
    pub fn quote_python(&mut self, py: Python<'_>, location: Location) -> Fallible {
        if let Some(Tracing { sources, .. }) = self.tracing()?
            && let Some((file, ..)) = location.position()
            && sources.get(file).is_none()
        {
            let lines = py.import("linecache")?.call_method1("getlines", (file.name(),))?;
            sources.add(file.name(), lines.extract::<Vec<String>>()?.concat());
        }
        Ok(())
    }

    fn start_trace(&mut self, checks_meaning: bool) -> Fallible {
        if self.trace.is_some() {
            return Err(PyRuntimeError::new_err("the module has an open trace already").into());
        }
        let (payload, signals, sources) = (self.payload, Signals::new(), self.sources.to_map());
        let options = signals.cancelling(EvaluationOptions::default());
        let check = checks_meaning.then(|| MeaningCheck::new(&self.live, payload, &options));
        let check = check.transpose().map_err(invalid)?;
        let place = payload.location(&self.live).position();
        let recorder = Recorder::new(place.map_or("Python", |(file, ..)| file.name()));
        self.live.edit(|rw| recorder.start(rw, payload, &sources))?;
        self.trace = Some(ThreadBound::new(Tracing { recorder, check, signals, sources }));
        Ok(())
    }

    /// `error` is what has ended the block, if anything has. The page is made even if the check then fails.
    fn finish_trace(&mut self, error: Option<String>) -> Fallible<(Stage, PyResult<()>)> {
        let mut trace = self.trace.take().ok_or_else(not_open)?;
        let Tracing { recorder, check, signals, sources } = trace.get("an open trace")?;
        let mut diagnostics =
            Vec::from_iter(error.map(|it| Diagnostic::error(Location::UNKNOWN, it)));
        let findings = check.as_ref().map(|check| check.finish(&self.live));
        let findings = findings.and_then(|it| it.map_err(|error| diagnostics.push(error)).ok());
        if let Some(findings) = &findings {
            recorder.blame(findings, sources);
            let comparison = &findings.comparison;
            diagnostics.extend(comparison.warnings().chain(comparison.differences()).cloned());
        }
        self.live.edit(|rw| {
            recorder.finish(rw, &diagnostics, sources);
            rw.report_patterns(PatternReports::None);
        })?;
        let comparison = findings.map(|findings| findings.comparison);
        Ok((Stage::Finished { page: recorder.page(&self.live), comparison }, signals.check()))
    }
}

fn not_open() -> PyErr {
    PyRuntimeError::new_err("the trace is not open; use it in `with module.trace() as trace:`")
}

impl Trace {
    pub fn new(module: Py<Module>, path: Option<PathBuf>, checks_meaning: bool) -> Self {
        Self { module, path, checks_meaning, stage: Stage::New }
    }
}

#[pymethods]
impl Trace {
    /// The page of all that has been recorded so far.
    fn html(&self, py: Python<'_>) -> PyResult<String> {
        match &self.stage {
            Stage::New => Err(not_open()),
            Stage::Open => self.module.get().access.detached(py, |state| {
                let mut page = String::new();
                state.record(|recorder, state| page = recorder.page(&state.live))?;
                Ok(page)
            }),
            Stage::Finished { page, .. } => Ok(page.clone()),
        }
    }

    /// Writes the page to a file.
    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        path.into_pyobject(py)?.call_method1("write_bytes", (self.html(py)?.as_bytes(),)).map(drop)
    }

    /// What `check_meaning` has found, once the block has ended. Each difference stands at the call to blame.
    #[getter]
    fn comparison(&self) -> Option<Comparison> {
        let Stage::Finished { comparison, .. } = &self.stage else { return None };
        comparison.clone().map(Comparison::new)
    }

    /// A frame keeps the page's styles and scripts apart from the notebook's.
    fn _repr_html_(&self, py: Python<'_>) -> PyResult<String> {
        let page = py.import("html")?.call_method1("escape", (self.html(py)?,))?;
        let rights = r#"sandbox="allow-scripts" allow="clipboard-write""#;
        let style = "width: 100%; height: 640px; border: 0";
        Ok(format!(r#"<iframe {rights} style="{style}" srcdoc="{page}"></iframe>"#))
    }

    fn __enter__(mut this: PyRefMut<'_, Self>) -> PyResult<PyRefMut<'_, Self>> {
        let checks_meaning = this.checks_meaning;
        this.module.get().access.detached(this.py(), |state| state.start_trace(checks_meaning))?;
        this.stage = Stage::Open;
        Ok(this)
    }

    #[pyo3(signature = (_kind, error, _traceback, /))]
    fn __exit__(
        &mut self,
        py: Python<'_>,
        _kind: &Bound<'_, PyAny>,
        error: Option<&Bound<'_, PyAny>>,
        _traceback: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        if !matches!(self.stage, Stage::Open) {
            return Err(not_open());
        }
        let error = error.map(|error| PyErr::from_value(error.clone()).to_string());
        let access = &self.module.get().access;
        let (stage, interruption) = access.detached(py, |state| state.finish_trace(error))?;
        self.stage = stage;
        self.path.clone().map_or(Ok(()), |path| self.write(py, path))?;
        interruption
    }
}
