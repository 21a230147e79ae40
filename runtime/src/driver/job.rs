//! One run of the driver: read, transform, report, write.

use std::io::{self, Read};
use std::path::Path;
use std::rc::Rc;

use transform_ir::{
    Console, Diagnostic, Expectations, PassContext, Pipeline, PrintOptions, Rewriter, Severity,
    Source, SourceMap, parse_source, print_op,
};

use super::flags::{CommandLine, Flags, STANDARD_STREAM, Strictness};
use super::split::{self, Part};
use super::{Status, Stop, output};

/// When the memory of the IR is given back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Teardown {
    Now,
    /// The process is about to end, which is faster than freeing op by op.
    AtExit,
}

pub(super) struct Job<'a> {
    flags: Flags,
    pipeline: Pipeline,
    console: &'a Console,
    sources: SourceMap,
    teardown: Teardown,
    /// Output for a file, held back until the run has succeeded.
    pending: Vec<String>,
}

impl<'a> Job<'a> {
    pub fn new(
        CommandLine { flags, passes }: CommandLine,
        console: &'a Console,
        teardown: Teardown,
    ) -> Result<Self, Stop> {
        let usage = |error: transform_ir::PipelineError| Stop::Usage(error.to_string());
        let mut pipeline = match &flags.pass_pipeline {
            Some(text) => Pipeline::parse(text).map_err(usage)?,
            None => Pipeline::default(),
        };
        for pass in passes {
            pipeline.add(pass.name, &pass.options).map_err(usage)?;
        }
        let sources = SourceMap::default();
        Ok(Self { flags, pipeline, console, sources, teardown, pending: Vec::new() })
    }

    pub fn run(mut self, stdin: &mut dyn Read) -> Result<Status, Stop> {
        let input = read(&mut self.sources, &self.flags.input, stdin)?;
        let parts = split::parts(input.text(), self.flags.split_input_file.as_deref());
        let mut has_failed = false;
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                self.write(format!("{}\n", self.flags.output_split_marker))?;
            }
            let mut rw = Rewriter::new();
            let mut cx = self.context();
            let result = self.transform(&input, part, &mut rw, &mut cx);
            let mut diagnostics = rw.take_diagnostics();
            let printed = result.map_err(|error| diagnostics.push(error)).ok();
            has_failed |= self.report(diagnostics, &input, part, &cx.sources) != Status::Success;
            if let Some(printed) = printed {
                self.write(printed)?;
            }
            if self.teardown == Teardown::AtExit && index + 1 == parts.len() {
                std::mem::forget(rw);
            }
        }
        if has_failed {
            return Ok(Status::Failure);
        }
        let path = &self.flags.output;
        if !is_standard_stream(path) {
            output::replace_file(path, &self.pending).map_err(|error| {
                Stop::Failure(format!("cannot write '{}': {error}", path.display()))
            })?;
        }
        Ok(Status::Success)
    }

    fn context(&self) -> PassContext {
        let mut cx = PassContext::default();
        cx.console = self.console.clone();
        cx.sources = self.sources.clone();
        cx.hints = self.flags.verify_diagnostics.is_none();
        cx.verify_each = self.flags.verify_each;
        cx
    }

    /// Parses one part, runs the passes on it and prints it.
    fn transform(
        &self,
        input: &Source,
        part: &Part,
        rw: &mut Rewriter,
        cx: &mut PassContext,
    ) -> Result<String, Diagnostic> {
        let mut parse_options = cx.parse_options;
        parse_options.first_line = part.first_line;
        let module = parse_source(rw, part.text, input.file().name(), parse_options)?;
        self.pipeline.run(module, rw, cx)?;

        let mut options = PrintOptions::default();
        options.generic = self.flags.mlir_print_op_generic;
        options.local_scope = self.flags.mlir_print_local_scope;
        options.debug_info = self.flags.mlir_print_debuginfo;
        Ok(print_op(rw, module, options) + "\n")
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
            if strictness == Strictness::OnlyExpected {
                expectations.allow_unexpected();
            }
            diagnostics.iter().for_each(|diagnostic| expectations.check(diagnostic, sources));
            diagnostics = expectations.into_mismatches();
        }
        let text: String = diagnostics.iter().map(|each| each.render(sources)).collect();
        self.console.eprint(&text);
        let has_errors = diagnostics.iter().any(|each| each.severity() == Severity::Error);
        if has_errors { Status::Failure } else { Status::Success }
    }

    fn write(&mut self, text: String) -> Result<(), Stop> {
        if !is_standard_stream(&self.flags.output) {
            self.pending.push(text);
            return Ok(());
        }
        let failure = |error| Stop::Failure(format!("cannot write to standard output: {error}"));
        self.console.try_print(&text).map_err(failure)
    }
}

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new(STANDARD_STREAM)
}

fn read(sources: &mut SourceMap, path: &Path, stdin: &mut dyn Read) -> Result<Rc<Source>, Stop> {
    let source = if is_standard_stream(path) {
        io::read_to_string(stdin).map(|text| sources.add("<stdin>", text))
    } else {
        sources.read(path)
    };
    source.map_err(|error| Stop::Failure(format!("cannot read '{}': {error}", path.display())))
}
