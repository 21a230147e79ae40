//! The classes `Snapshot` and `Comparison`, over the evaluator.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use transform_ops_std::evaluator::{self, EvaluationOptions, Program};
use transform_runtime::ir::Type;

use super::access::{catching, write};
use super::arguments::expected;
use super::arrays;
use super::errors::{self, Fallible, Kind, Problem, Sources};
use super::interrupt::Signals;
use super::module::Module;

/// The functions of a module, compiled for the evaluator. It does not follow later changes.
#[pyclass(frozen)]
pub(super) struct Snapshot {
    /// Has the text that messages quote.
    pub module: Py<Module>,
    pub program: Program,
    pub options: EvaluationOptions,
}

/// What running two versions on the same inputs found. It is true if every function ran and is the same.
#[pyclass(frozen)]
pub(super) struct Comparison {
    found: evaluator::Comparison,
    text: String,
}

impl Snapshot {
    /// Does `work` without the GIL, until it ends or a signal handler raises.
    fn evaluate<T: Send>(
        py: Python<'_>,
        options: EvaluationOptions,
        work: impl FnOnce(&EvaluationOptions) -> evaluator::Fallible<T> + Send,
    ) -> Fallible<T> {
        let signals = Signals::new();
        let options = signals.cancelling(options);
        let outcome = py.detach(|| work(&options));
        signals.check()?;
        outcome.map_err(|fault| Kind::Evaluation.of(fault))
    }

    fn raising<T>(&self, py: Python<'_>, body: impl FnOnce() -> Fallible<T>) -> PyResult<T> {
        catching(body).or_else(|problem| self.module.get().access.with(py, |_| Err(problem)))
    }

    fn call<'py>(
        &self,
        name: &str,
        given: &Bound<'py, PyTuple>,
    ) -> Fallible<Vec<Bound<'py, PyAny>>> {
        let py = given.py();
        let signature = self.program.signature(name);
        let (inputs, outputs) =
            signature.map_err(|error| PyValueError::new_err(error.message().to_owned()))?;
        if given.len() != inputs.len() {
            let (wanted, given) = (inputs.len(), given.len());
            let message = format!("@{name} takes {wanted} arguments, but is given {given}");
            return Err(PyTypeError::new_err(message).into());
        }
        let argument = |(index, (value, &ty)): (usize, (Bound<'_, PyAny>, &Type))| {
            arrays::from_python(&value, ty, self.options.max_memory)
                .map_err(|it| blame(py, it, index))
        };
        let arguments =
            given.iter().zip(inputs).enumerate().map(argument).collect::<Fallible<_>>()?;
        let buffers = buffers(given, inputs)?;

        let run = |options: &EvaluationOptions| self.program.call(name, arguments, options);
        let returned = Self::evaluate(py, self.options.clone(), run)?;
        write(py, "stdout", &returned.printed)?;
        let results = returned.results.iter().zip(outputs);
        let results =
            results.map(|(it, &ty)| arrays::to_python(py, it, ty)).collect::<Fallible<_>>()?;
        for (index, buffer) in buffers {
            let Some(contents) = &returned.buffers[index] else { continue };
            let contents = arrays::to_python(py, contents, inputs[index])?;
            // An array that the function only reads may be read-only.
            if contents.call_method0("tobytes")?.ne(buffer.call_method0("tobytes")?)? {
                buffer.set_item(py.Ellipsis(), contents)?;
            }
        }
        Ok(results)
    }
}

/// Says which argument a conversion has failed on.
fn blame(py: Python<'_>, problem: Problem, index: usize) -> Problem {
    let Problem::Raised(error) = &problem else { return problem };
    let message = format!("argument {index}: {}", error.value(py));
    match error.is_instance_of::<PyTypeError>(py) || error.is_instance_of::<PyValueError>(py) {
        true => PyErr::from_type(error.get_type(py), message).into(),
        false => problem,
    }
}

/// The arrays that are given for memrefs, with their positions. Each gets a buffer of its own in the
/// evaluator, so they must not overlap.
fn buffers<'py>(
    given: &Bound<'py, PyTuple>,
    inputs: &[Type],
) -> PyResult<Vec<(usize, Bound<'py, PyAny>)>> {
    let mut buffers: Vec<(usize, Bound<'_, PyAny>)> = Vec::new();
    for (index, array) in given.iter().enumerate().filter(|&(index, _)| inputs[index].is_memref()) {
        let numpy = given.py().import("numpy")?;
        if !array.is_instance(&numpy.getattr("ndarray")?)? {
            return Err(expected(
                &format!("a NumPy array for the memref argument {index}"),
                &array,
            ));
        }
        for (earlier, other) in &buffers {
            if numpy.call_method1("shares_memory", (&array, other))?.is_truthy()? {
                let message = format!("the memref arguments {earlier} and {index} overlap");
                return Err(PyValueError::new_err(message));
            }
        }
        buffers.push((index, array));
    }
    Ok(buffers)
}

#[pymethods]
impl Snapshot {
    /// Runs a function on NumPy arrays and numbers. It returns `None`, the one result, or a tuple.
    ///
    /// An array for a memref is updated in place.
    #[pyo3(signature = (function, *arguments))]
    pub fn run<'py>(
        &self,
        function: &str,
        arguments: &Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = arguments.py();
        super::pack(py, self.raising(py, || self.call(function, arguments))?)
    }

    /// Runs each function of this version and of a `later` one on the same generated inputs.
    ///
    /// `seed` chooses them, and `inputs` is the most that one function gets.
    #[pyo3(signature = (later, *, seed = 0, inputs = None))]
    fn compare(
        &self,
        later: &Bound<'_, PyAny>,
        seed: u64,
        inputs: Option<std::num::NonZeroU32>,
    ) -> PyResult<Comparison> {
        let py = later.py();
        let later = match later.cast::<Module>() {
            Ok(module) => Bound::new(py, Module::snapshot(module, None, None, None)?)?,
            Err(_) => later.extract().map_err(|_| expected("a Module or a Snapshot", later))?,
        };
        let (mut options, later) = (self.options.clone(), &later.get().program);
        options.seed = seed;
        options.trials = inputs.map_or(options.trials, Into::into);
        let compare = |options: &EvaluationOptions| self.program.compare(later, options);
        let found = self.raising(py, || Self::evaluate(py, options, compare))?;
        Ok(Comparison::new(found))
    }
}

impl Comparison {
    pub fn new(found: evaluator::Comparison) -> Self {
        // The two versions may be different texts of one name, so neither is quoted.
        let details = Sources::default().render(found.warnings().chain(found.differences()));
        Self { text: format!("{details}\n{found}").trim_start().to_owned(), found }
    }
}

#[pymethods]
impl Comparison {
    /// How many functions ran in both versions.
    #[getter]
    fn checked(&self) -> usize {
        self.found.checked()
    }

    /// An error for each function whose versions disagree, with the input on which they do.
    #[getter]
    fn differences<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        errors::diagnostics(py, self.found.differences())
    }

    /// A warning for each function that was skipped, or is the same only for some sizes.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        errors::diagnostics(py, self.found.warnings())
    }

    fn __bool__(&self) -> bool {
        self.found.is_same()
    }

    fn __str__(&self) -> &str {
        &self.text
    }

    fn __repr__(&self) -> String {
        format!("<Comparison: {}>", self.text)
    }
}
