//! One run of the driver: read, transform, report, write.

use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use transform_ir::{
    Console, Diagnostic, Expectations, Ir, PassContext, Pipeline, Rewriter, Severity, Source,
    SourceMap, panics, print_op, verify,
};

use super::dumps::Dumps;
use super::flags::{CommandLine, DumpFlags, Flags, STANDARD_STREAM, Strictness, Verbosity};
use super::monitor::{Monitor, Progress};
use super::split::{self, Part};
use super::{Status, Stop, evaluate, output, passes, round_trip};
use crate::bridge::{Encoding, MlirOpt};
use crate::input::Input;
use crate::library::{self, Script};
use crate::{Fallback, Interpreter, Recorder};

/// When the memory of the IR is given back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Teardown {
    Now,
    /// The process is about to end, which is faster than freeing op by op.
    AtExit,
}

pub(super) struct Job<'a> {
    flags: Flags,
    pipelines: Vec<Pipeline>,
    interpreter: Interpreter,
    fallback: Option<Rc<MlirOpt>>,
    monitor: Option<Rc<Monitor>>,
    recorder: Option<Rc<Recorder>>,
    console: &'a Console,
    sources: SourceMap,
    /// The file of `--transform`.
    script: Option<Input>,
    teardown: Teardown,
    /// Output for a file, held back until the run has succeeded.
    pending: Vec<Vec<u8>>,
}

impl<'a> Job<'a> {
    pub fn new(
        command_line: CommandLine,
        console: &'a Console,
        teardown: Teardown,
    ) -> Result<Self, Stop> {
        let fallback = fallback(&command_line.flags).map(Rc::new);
        let pipelines = passes::pipelines(&command_line, fallback.as_ref())?;
        let flags = command_line.flags;
        let mut interpreter = Interpreter::new();
        let monitor =
            (flags.traces() || flags.timing).then(|| Rc::new(Monitor::new(console, &flags)));
        if let Some(monitor) = &monitor {
            interpreter.add_observer(monitor.clone());
        }
        if let Some(tool) = &fallback {
            let bridge: Rc<dyn Fallback> = tool.clone();
            interpreter
                .set_fallback(monitor.iter().fold(bridge, |bridge, monitor| monitor.watch(bridge)));
        }
        let recorder = flags.trace_html.as_ref().map(|_| Recorder::new(title(&flags)));
        let (sources, pending) = (SourceMap::default(), Vec::new());
        Ok(Self {
            flags,
            pipelines,
            interpreter,
            fallback,
            monitor,
            recorder,
            console,
            sources,
            script: None,
            teardown,
            pending,
        })
    }

    pub fn run(mut self, stdin: &mut dyn Read) -> Result<Status, Stop> {
        if let Some(path) = &self.flags.transform {
            self.script = Some(read(&mut self.sources, path, stdin)?);
        }
        let input = read(&mut self.sources, &self.flags.input, stdin)?;
        let parts = split::parts(input.source.text(), self.flags.split_input_file.as_deref());
        let mut has_failed = false;
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                self.write(format!("{}\n", self.flags.output_split_marker).into())?;
            }
            let teardown = if index + 1 == parts.len() { self.teardown } else { Teardown::Now };
            has_failed |= self.run_part(&input, part, teardown)? != Status::Success;
        }
        if let Some(monitor) = &self.monitor {
            monitor.finish();
        }
        if let Some((path, recorder)) = self.flags.trace_html.as_ref().zip(self.recorder.as_ref()) {
            let page = recorder.page(&Ir::default()).into_bytes();
            if is_standard_stream(path) {
                self.console.try_write(&page).map_err(Stop::unwritable_stdout)?;
            } else {
                output::write_file(path, &[page]).map_err(|error| Stop::unwritable(path, error))?;
            }
        }
        if has_failed {
            return Ok(Status::Failure);
        }
        let path = &self.flags.output;
        if !is_standard_stream(path) {
            output::write_file(path, &self.pending)
                .map_err(|error| Stop::unwritable(path, error))?;
        }
        Ok(Status::Success)
    }

    fn run_part(&mut self, input: &Input, part: &Part, teardown: Teardown) -> Result<Status, Stop> {
        let mut cx = PassContext::default();
        cx.console = self.console.clone();
        cx.sources = self.sources.clone();
        cx.hints = self.flags.verify_diagnostics.is_none();
        cx.verify_each = self.flags.verify_each;
        if self.flags.dumps != DumpFlags::default() {
            let (flags, options) = (self.flags.dumps.clone(), self.flags.print_options());
            cx.observer = Some(Rc::new(Dumps::new(flags, options, self.console.clone())));
        }
        let mut interpreter = self.interpreter.clone();
        let shows_progress = self.console.is_terminal() && !self.flags.traces();
        let progress = shows_progress.then(|| Rc::new(Progress::start()));
        if let Some(progress) = &progress {
            interpreter.add_observer(progress.clone());
        }
        cx.insert(interpreter);
        if let Some(tool) = &self.fallback {
            cx.insert(Rc::clone(tool));
        }

        let mut rw = Rewriter::new();
        let limits = rw.limits_mut();
        limits.call_depth = self.flags.max_call_depth;
        limits.rewrites = self.flags.max_rewrites;
        limits.created_ops = self.flags.max_created_ops;
        limits.handle_items = self.flags.max_handle_items;
        limits.steps = self.flags.max_steps;
        limits.time = self.flags.max_seconds;
        let result = panics::catch(|| self.transform(input, part, &mut rw, &mut cx))
            .unwrap_or_else(|panic| Err(panic.into()));
        if let Some(progress) = progress {
            progress.stop();
        }
        let mut diagnostics = rw.take_diagnostics();
        let printed = result.map_err(|error| diagnostics.push(error)).ok();
        if let Some(recorder) = &self.recorder {
            recorder.finish(&mut rw, &diagnostics, &cx.sources);
        }
        let status = self.report(diagnostics, &input.source, part, &cx.sources);
        self.flags.evaluation.print_count(&cx);
        if let Some(printed) = printed {
            self.write(printed)?;
        }
        if teardown == Teardown::AtExit {
            std::mem::forget((rw, cx));
        }
        Ok(status)
    }

    /// Parses one part, runs the passes on it and prints it.
    fn transform(
        &self,
        input: &Input,
        part: &Part,
        rw: &mut Rewriter,
        cx: &mut PassContext,
    ) -> Result<Vec<u8>, Diagnostic> {
        let mut parse_options = cx.parse_options;
        parse_options.first_line = part.first_line;
        parse_options.implicit_module = !self.flags.no_implicit_module;
        let module = input.parse_part(part.text, parse_options, rw, cx)?;
        if self.flags.assume_no_alias {
            rw.assume_no_alias(module);
        }
        if self.flags.verify_roundtrip {
            round_trip::check(rw, module)?;
        }
        if let Some(script) = &self.script {
            let script = script.parse(rw, cx)?;
            cx.insert(Script(script));
        }
        library::preload(rw, &self.flags.transform_library, cx)?;
        rw.check_patterns(self.flags.check_patterns);
        if let Some(monitor) = &self.monitor {
            monitor.watch_patterns(rw);
        }
        if let Some(recorder) = &self.recorder {
            recorder.start(rw, module, &cx.sources);
            recorder.watch(cx);
            cx.insert(Rc::clone(recorder));
        }
        let evaluated = evaluate::around(&self.flags, module, rw, cx, |rw, cx| {
            self.pipelines.iter().try_for_each(|pipeline| pipeline.run(module, rw, cx))
        })?;
        if let Some(output) = evaluated {
            return Ok(output.into_bytes());
        }

        let mut options = self.flags.print_options();
        // Custom syntax is only defined for valid ops.
        let is_invalid = !cx.verify_each && verify(rw, module).is_err();
        options.generic |= is_invalid;
        let encoding = self.flags.encoding(options);
        match &self.fallback {
            Some(tool) if !is_invalid || encoding != Encoding::Text(options) => {
                tool.print(rw, module, encoding)
            }
            _ => Ok((print_op(rw, module, options) + "\n").into_bytes()),
        }
    }

    /// Shows the diagnostics of one part, or how they differ from those that it expects.
    fn report(
        &self,
        mut diagnostics: Vec<Diagnostic>,
        input: &Source,
        part: &Part,
        sources: &SourceMap,
    ) -> Status {
        if let Some(strictness) = self.flags.verify_diagnostics {
            let mut expectations = Expectations::new(input.file(), part.text, part.first_line);
            if let Some(Input { source: script, .. }) = &self.script {
                expectations.add_file(script.file(), script.text(), 1);
            }
            if strictness == Strictness::OnlyExpected {
                expectations.allow_unexpected();
            }
            diagnostics.iter().for_each(|diagnostic| expectations.check(diagnostic, sources));
            diagnostics = expectations.into_mismatches();
        }
        let text: String =
            diagnostics.iter().filter_map(|each| self.render(each, sources)).collect();
        self.console.eprint(&text);
        let has_errors = diagnostics.iter().any(|each| each.severity() == Severity::Error);
        if has_errors { Status::Failure } else { Status::Success }
    }

    /// As much of `diagnostic` as the flags ask for.
    fn render(&self, diagnostic: &Diagnostic, sources: &SourceMap) -> Option<String> {
        let severity = diagnostic.severity();
        let level = match severity {
            Severity::Error => Verbosity::Errors,
            Severity::Warning => Verbosity::Warnings,
            _ => Verbosity::Remarks,
        };
        let bare = Diagnostic::new(severity, diagnostic.location(), diagnostic.message());
        let shown = if self.flags.mlir_disable_diagnostic_notes { &bare } else { diagnostic };
        (level <= self.flags.mlir_diagnostic_verbosity_level).then(|| shown.render(sources))
    }

    fn write(&mut self, output: Vec<u8>) -> Result<(), Stop> {
        if !is_standard_stream(&self.flags.output) {
            self.pending.push(output);
            return Ok(());
        }
        self.console.try_write(&output).map_err(Stop::unwritable_stdout)
    }
}

pub(super) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new(STANDARD_STREAM)
}

/// What the page of a run is called.
fn title(flags: &Flags) -> String {
    let name = |path: &Path| match path.file_name().filter(|_| !is_standard_stream(path)) {
        Some(name) => name.to_string_lossy().into_owned(),
        None => "standard input".to_owned(),
    };
    match &flags.transform {
        Some(script) => format!("{} on {}", name(script), name(&flags.input)),
        None => name(&flags.input),
    }
}

fn fallback(flags: &Flags) -> Option<MlirOpt> {
    let tool = MlirOpt::new(flags.fallback_opt.as_ref()?)
        .with_arguments(&flags.fallback_arg)
        .with_timeout(flags.fallback_timeout);
    Some(flags.fallback_reproducer.iter().fold(tool, MlirOpt::with_reproducer))
}

fn read(sources: &mut SourceMap, path: &Path, stdin: &mut dyn Read) -> Result<Input, Stop> {
    let source = if is_standard_stream(path) {
        Input::read(sources, "<stdin>", stdin)
    } else {
        Input::open(sources, path)
    };
    source.map_err(|error| Stop::Failure(format!("cannot read '{}': {error}", path.display())))
}
