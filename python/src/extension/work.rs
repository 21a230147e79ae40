//! One change to a module, which happens whole or not at all.

use std::rc::Rc;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use transform_runtime::bridge::MlirOpt;
use transform_runtime::ir::Console;
use transform_runtime::prelude::*;
use transform_runtime::{Invocation, library};

use super::access::catching;
use super::errors::{Fallible, Kind, Problem, invalid};
use super::interrupt::{Brake, Signals};
use super::state::{self, Ending, State, ThreadBound};

/// A module's state, with all that running takes and that cannot leave the thread.
pub(super) struct Work<'a> {
    pub state: &'a mut State,
    interpreter: Interpreter,
    context: PassContext,
    invocation: Invocation,
    fallback: Option<Rc<MlirOpt>>,
}

/// What a change has said on the way.
#[derive(Default)]
pub(super) struct Output {
    pub stdout: String,
    pub stderr: String,
    pub warnings: Vec<String>,
}

impl State {
    /// Runs `body`, and undoes what it did if it fails, panics or is interrupted.
    pub fn work<T>(
        &mut self,
        output: &mut Output,
        body: impl FnOnce(&mut Work) -> Fallible<T>,
    ) -> Fallible<T> {
        let signals = self.tracing()?.map_or_else(Signals::new, |tracing| tracing.signals.clone());
        let brake = Rc::new(Brake::new(signals));
        let (console, capture) = Console::captured();
        let mut work = Work::begin(self, &brake, console)?;
        let outcome = work.all_or_nothing(&brake, body);
        work.end();

        (output.stdout, output.stderr) = (capture.take_stdout(), capture.take_stderr());
        self.sort_diagnostics(outcome, output)
    }

    /// Errors go with the exception if there is one. Remarks are printed, as the command line does.
    fn sort_diagnostics<T>(&self, mut outcome: Fallible<T>, output: &mut Output) -> Fallible<T> {
        let mut queued = self.live.take_diagnostics();
        if let Err(Problem::Reported(_, errors)) = &mut outcome {
            errors.splice(..0, queued.extract_if(.., |each| each.severity() == Severity::Error));
        }
        for diagnostic in queued {
            let text = self.sources.render([&diagnostic]);
            match diagnostic.severity() {
                Severity::Warning => output.warnings.push(text),
                _ => output.stderr += &(text + "\n"),
            }
        }
        outcome
    }
}

impl<'a> Work<'a> {
    fn begin(state: &'a mut State, brake: &Rc<Brake>, console: Console) -> Fallible<Self> {
        let mut invocation = Invocation::new(state.entry_point, state.payload);
        if let Some(extensions) = &mut state.extensions {
            invocation.extensions = std::mem::take(extensions.get("data that a step has left")?);
        }
        let mut interpreter = Interpreter::new();
        interpreter.add_observer(brake.clone());
        let mut context = PassContext::default();
        context.console = console;
        let fallback = state.fallback.take().map(Rc::new);
        if let Some(tool) = &fallback {
            interpreter.set_fallback(tool.clone());
            context.insert(tool.clone());
        }
        context.insert(interpreter);
        state.tracing()?.inspect(|tracing| tracing.watch(&mut context));
        let interpreter = context.get::<Interpreter>().cloned().unwrap_or_default();
        Ok(Self { state, interpreter, context, invocation, fallback })
    }

    fn all_or_nothing<T>(
        &mut self,
        brake: &Rc<Brake>,
        body: impl FnOnce(&mut Work) -> Fallible<T>,
    ) -> Fallible<T> {
        let ticket = self.state.open()?;
        self.state.live.edit(|rw| rw.add_listener(brake.clone()))?;
        let outcome = catching(|| body(self));
        self.state.live.edit(|rw| rw.remove_listener(brake))?;
        let outcome = brake.signals.check().map_err(Problem::from).and(outcome);
        self.state.close(ticket, if outcome.is_ok() { Ending::Keep } else { Ending::Undo })?;
        outcome
    }

    /// Gives the state back what was borrowed from it.
    fn end(self) {
        let Self { state, interpreter, context, invocation, fallback } = self;
        drop((interpreter, context));
        state.fallback = fallback.and_then(Rc::into_inner);
        let extensions = Some(invocation.extensions).filter(|extensions| !extensions.is_empty());
        state.extensions = extensions.map(ThreadBound::new);
    }

    /// Runs the step that was added last.
    pub fn run_step(&mut self, step: Op) -> Fallible {
        let Self { state, interpreter, context, invocation, .. } = self;
        Ok(state.live.run(step, interpreter, invocation, context)?)
    }

    /// Runs a whole script. Without `text`, that is the one in the payload.
    pub fn apply(&mut self, text: Option<&str>, name: &str, entry_point: Option<&str>) -> Fallible {
        self.expect_no_recording()?;
        let payload = self.state.payload;
        let script = text.map_or(Ok(payload), |text| self.parse(name, text))?;
        let Self { state, interpreter, context, .. } = self;
        let entry_point = find_entry_point(&state.live, script, entry_point).map_err(invalid)?;
        let mut invocation = Invocation::new(entry_point, payload);
        let report =
            state.live.edit(|rw| interpreter.try_invoke(&mut invocation, rw, context))??;
        let ir: &Ir = &state.live;
        verify(ir, payload).map_err(|error| Kind::Definite.of(report.explain(ir, error)))?;
        state.omit(&format!("the script {name:?}"));
        Ok(())
    }

    pub fn run_passes(&mut self, text: &str) -> Fallible {
        self.expect_no_recording()?;
        let Self { state, context, .. } = self;
        let payload = state.payload;
        let anchor = text.split_once('(').map(|(anchor, _)| anchor.trim());
        let whole = match anchor {
            Some("any" | "builtin.module") => text.trim().to_owned(),
            _ => format!("any({text})"),
        };
        let pipeline =
            Pipeline::parse(&whole).map_err(|error| PyValueError::new_err(error.to_string()))?;
        let outcome = state.live.edit(|rw| pipeline.run(payload, rw, context))?;
        outcome.map_err(|error| Kind::Definite.of(error))?;
        state.omit(&format!("the pipeline {text:?}"));
        Ok(())
    }

    /// Adds the named sequences of `text` to the script.
    pub fn define(&mut self, text: &str) -> Fallible {
        self.expect_no_recording()?;
        let script = self.state.script;
        let known = script.region(&self.state.live, 0).ops(&self.state.live).count();
        let library = self.parse(&format!("<library {known}>"), text)?;
        self.state.live.edit(|rw| library::link(rw, script, library))?.map_err(invalid)?;
        verify(&self.state.live, script).map_err(invalid)
    }

    fn parse(&mut self, name: &str, text: &str) -> Fallible<Op> {
        if let Some(tracing) = self.state.tracing()? {
            tracing.sources.add(name, text);
            self.context.sources = tracing.sources.clone();
        }
        let State { live, sources, .. } = self.state;
        let source = sources.add(name, text);
        live.edit(|rw| state::parse(rw, source, self.fallback.as_deref()))?
    }

    fn expect_no_recording(&self) -> Fallible {
        if self.state.recording.is_empty() {
            return Ok(());
        }
        Err(PyRuntimeError::new_err("only calls of transform ops can be part of a region").into())
    }
}
