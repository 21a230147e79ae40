//! Reading what only `mlir-opt` can: the custom syntax of its dialects, its own ops, and bytecode.
//!
//! The tool turns the file into generic form with locations, which is read here. A file may also hold
//! ops that only Rust declares. Each time the tool stops at one, the ops of that name are respelled
//! in generic form, line for line, and it tries again.

use transform_ir::text::parse_occurrences;
use transform_ir::{
    Diagnostic, FileId, Location, Op, OpName, ParseOptions, PrintOptions, Printer, Rewriter,
    nearest_op_name, parse_source, verify,
};

use super::MlirOpt;
use super::messages::Messages;
use super::process::{Call, GENERIC_OUTPUT, INPUT_NAME, UNVERIFIED};
use super::writer::Writer;

/// How errors say that a name is not declared, as opposed to misused.
const UNKNOWN_PHRASES: [&str; 4] =
    ["is unknown", "unregistered operation", "expected children ops", "MatchOpInterface"];

impl MlirOpt {
    /// Like [`parse_source`], but reads whatever the tool reads. The tool is started only if it is needed.
    pub fn parse_source(
        &self,
        rw: &mut Rewriter,
        text: &str,
        file_name: &str,
        options: ParseOptions,
    ) -> Result<Op, Diagnostic> {
        let file = FileId::new(file_name);
        let translate = |location| {
            // Empty lines give a part of a file its line numbers.
            let padded = "\n".repeat(options.first_line.saturating_sub(1) as usize) + text;
            self.translate(padded.into_bytes(), file, location, options)
        };
        // Only the tool knows which spellings of its types and attributes mean the same. They are
        // compared here with those that come back from it, so they have to be its own from the start.
        let start = Location::file_line_col(file, options.first_line, 1);
        if self.has_any(&foreign_dialects(text).collect(), start).unwrap_or(false)
            && let Ok(generic) = translate(start)
        {
            return read_generic(rw, &generic, file, options, start);
        }

        let earlier = rw.take_diagnostics();
        let ours = parse_source(rw, text, file_name, options);
        let warnings = rw.take_diagnostics();
        earlier.into_iter().for_each(|diagnostic| rw.emit(diagnostic));
        let outcome = match ours {
            Ok(top) => Ok(top),
            Err(ours) => match translate(ours.location()) {
                Ok(generic) => return read_generic(rw, &generic, file, options, ours.location()),
                Err(theirs) => Err(more_telling(ours, theirs)),
            },
        };
        warnings.into_iter().for_each(|warning| rw.emit(warning));
        outcome
    }

    /// Reads MLIR bytecode, whose errors are reported as being in `file_name`.
    pub fn parse_bytecode(
        &self,
        rw: &mut Rewriter,
        bytes: &[u8],
        file_name: &str,
        options: ParseOptions,
    ) -> Result<Op, Diagnostic> {
        let file = FileId::new(file_name);
        let location = Location::file_line_col(file, 0, 0);
        let generic = self.translate(bytes.to_vec(), file, location, options)?;
        read_generic(rw, &generic, file, options, location)
    }

    /// The generic form of `input`, which is the content of `file`.
    fn translate(
        &self,
        mut input: Vec<u8>,
        file: FileId,
        location: Location,
        options: ParseOptions,
    ) -> Result<String, Diagnostic> {
        let is_bytecode = transform_ir::is_bytecode(&input);
        let mut respelled: Vec<OpName> = Vec::new();
        let mut verifies = options.verify;
        loop {
            let mut flags = GENERIC_OUTPUT.to_vec();
            flags.extend((!options.implicit_module).then_some("--no-implicit-module"));
            flags.extend(UNVERIFIED.iter().filter(|_| !verifies));
            let call = Call { flags, input: &input, location };
            let finished = self.call(&call)?;
            if finished.has_succeeded() {
                let generic = String::from_utf8_lossy(&finished.stdout);
                if !generic.contains(" loc(") {
                    return Err(self.broken("printed no answer", &finished, &call));
                }
                // Bytecode brings its own locations.
                return Ok(if is_bytecode {
                    generic.into_owned()
                } else {
                    rename_input(&generic, file)
                });
            }
            let messages = Messages::read(&finished.stderr);
            if let Some(name) = messages.unreadable_op().filter(|name| !respelled.contains(name)) {
                input = respell(&String::from_utf8_lossy(&input), file, name)?.into_bytes();
                respelled.push(name);
                continue;
            }
            let is_declared_here =
                |text: &str| text.split('\'').nth(1).is_none_or(|it| OpName::lookup(it).is_some());
            if verifies && messages.about_lacking_op().is_some_and(|it| is_declared_here(&it.text))
            {
                verifies = false;
                continue;
            }
            let locate = |position: Location| match position.position() {
                Some((named, line, column)) if named.name() == INPUT_NAME => {
                    Location::file_line_col(file, line, column)
                }
                Some(_) => position,
                None => location,
            };
            let error = messages.diagnostics(locate).into_iter().find(super::steps::is_error);
            return Err(
                error.unwrap_or_else(|| self.broken("failed without an error", &finished, &call))
            );
        }
    }
}

/// Of the two errors for a file that neither side can read, the one to show.
fn more_telling(ours: Diagnostic, theirs: Diagnostic) -> Diagnostic {
    let is_about_name =
        |error: &Diagnostic| UNKNOWN_PHRASES.iter().any(|it| error.message().contains(it));
    let is_typo = ours.message().contains("did you mean")
        && ours.location() == theirs.location()
        && is_about_name(&theirs);
    if is_about_name(&ours) && !is_typo { with_suggestion(theirs) } else { ours }
}

/// The tool suggests nothing for a misspelt op, and our own reading may not have got that far.
fn with_suggestion(error: Diagnostic) -> Diagnostic {
    let after_label = error.message().strip_prefix("custom op '");
    let unknown = after_label.and_then(|rest| rest.strip_suffix("' is unknown"));
    match unknown.and_then(nearest_op_name) {
        Some(near) => {
            let message = format_args!("{}; did you mean '{near}'?", error.message());
            Diagnostic::error(error.location(), message)
        }
        None => error,
    }
}

/// The dialects that are not linked in and seem to have a type or an attribute in `text`.
pub(super) fn foreign_dialects(text: &str) -> impl Iterator<Item = &str> {
    text.split(['#', '!']).skip(1).filter_map(|after_sigil| {
        let end = after_sigil.find(|next: char| !next.is_ascii_alphanumeric() && next != '_')?;
        let (name, rest) = after_sigil.split_at(end);
        (rest.starts_with(['.', '<']) && !name.is_empty() && !OpName::is_known_dialect(name))
            .then_some(name)
    })
}

/// Reads what the tool has printed. Whatever ops that has, the tool knows.
fn read_generic(
    rw: &mut Rewriter,
    generic: &str,
    file: FileId,
    options: ParseOptions,
    location: Location,
) -> Result<Op, Diagnostic> {
    let top = super::merge::parse_answer(rw, generic).map_err(|problem| {
        Diagnostic::error(location, format_args!("in '{}': {problem}", file.name()))
    })?;
    if options.verify {
        verify(rw, top)?;
    }
    Ok(top)
}

/// Makes the locations in the tool's standard input name `file`. In a string, the quotes would be escaped.
fn rename_input(generic: &str, file: FileId) -> String {
    let mut printer = Printer::new(PrintOptions::default());
    printer.print_string(file.name());
    generic.replace(&format!("\"{INPUT_NAME}\":"), &(printer.finish_inline() + ":"))
}

/// `text` with the ops called `name` in generic form, and all else on its line and in its column.
fn respell(text: &str, file: FileId, name: OpName) -> Result<String, Diagnostic> {
    let mut rw = Rewriter::new();
    let mut respelled = String::new();
    let mut copied = 0;
    for occurrence in parse_occurrences(&mut rw, text, file, name)? {
        let mut writer = Writer::new(&rw);
        writer.names.extend(occurrence.outer_values);
        writer.write_without_results(occurrence.op);
        respelled += &text[copied..occurrence.range.start];
        respelled += &writer.printer.finish_inline().replace('\n', " ");

        copied = occurrence.range.end;
        for later_line in text[occurrence.range].split('\n').skip(1) {
            respelled += "\n";
            respelled += &" ".repeat(later_line.len());
        }
    }
    Ok(respelled + &text[copied..])
}
