//! The flags.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Args, CommandFactory, FromArgMatches, Parser, ValueEnum};
use transform_ir::limits::RunLimits;
use transform_ir::{PassDef, PrintOptions};

use super::spelling::{self, FOREIGN_FLAG, find_flag};
use crate::bridge::Encoding;

pub(super) const DEFAULT_PROGRAM: &str = "transform-opt";
pub(super) const STANDARD_STREAM: &str = "-";
const SPLIT_MARKER: &str = "// -----";

const EXAMPLES: &str = "\
Examples:
  Run the script that stands in the file beside its payload:
    {name} --transform-interpreter --erase-schedule kernel.mlir
  Run a script from its own file, and clean up afterwards:
    {name} --transform=schedule.mlir --canonicalize kernel.mlir -o tiled.mlir
  See what each step does, and let mlir-opt run those that are not native:
    {name} --transform=schedule.mlir --trace --fallback-opt=mlir-opt kernel.mlir

Flags take one dash or two, and @FILE stands for those in a file. Passes run in the order given.
Exit code: 0 on success, 1 if an error was reported, 2 if the command line is wrong.";

/// Runs MLIR Transform dialect scripts and passes on an .mlir file.
#[derive(Parser)]
#[command(name = DEFAULT_PROGRAM, version, args_override_self = true)]
pub(super) struct Flags {
    /// The file to read; `-` is standard input
    #[arg(default_value = STANDARD_STREAM)]
    pub input: PathBuf,
    /// The file to write, which a failed run leaves as it was
    #[arg(short, long, alias = "o", value_name = "FILE", default_value = STANDARD_STREAM)]
    pub output: PathBuf,
    /// The passes to run, nested by op: 'builtin.module(func.func(cse),symbol-dce)'
    #[arg(short, long, value_name = "PIPELINE")]
    pub pass_pipeline: Option<String>,
    /// Take the input's only op as it is, without putting a module around it
    #[arg(long)]
    pub no_implicit_module: bool,

    /// Apply the script in this file, before any pass, and print only the payload
    #[arg(long, help_heading = "Scripts", value_name = "FILE")]
    pub transform: Option<PathBuf>,
    /// Apply this named sequence in place of @__transform_main
    #[arg(long, help_heading = "Scripts", value_name = "NAME")]
    pub transform_entry_point: Option<String>,
    /// Files, or folders of files, that define the sequences which the script declares
    #[arg(long, help_heading = "Scripts", value_name = "PATHS", value_delimiter = ',')]
    pub transform_library: Vec<PathBuf>,
    /// Leave the script out of the output, once it has run
    #[arg(long, help_heading = "Scripts")]
    pub erase_schedule: bool,
    /// Vouch that no two buffer arguments of a function in the input overlap
    #[arg(long, help_heading = "Scripts")]
    pub assume_no_alias: bool,
    /// Show each step with the sizes of its handles, its time, the patterns that fired and a diff of the payload
    #[arg(long, help_heading = "Scripts")]
    pub trace: bool,
    /// Write a web page on which to step through the run, even if it fails
    #[arg(long, help_heading = "Scripts", value_name = "FILE", require_equals = true)]
    pub trace_html: Option<PathBuf>,
    /// Like --trace, and also show why patterns did not apply: all of them, or those named
    #[arg(long, value_name = "PATTERN", num_args = 0.., require_equals = true, value_delimiter = ',', help_heading = "Scripts")]
    pub explain_patterns: Option<Vec<String>>,
    /// Report a pattern that changes the IR and then refuses, or succeeds without a change
    #[arg(long, overrides_with = "check_patterns", help_heading = "Scripts")]
    pub check_patterns: bool,
    /// Show a table of the time that each script op took
    #[arg(long, help_heading = "Scripts")]
    pub timing: bool,

    /// Have this mlir-opt 22 run the steps and passes, and read and print the dialects, that are not native
    #[arg(long, help_heading = "Fallback", value_name = "PATH")]
    pub fallback_opt: Option<PathBuf>,
    /// A flag to give mlir-opt each time, such as a plugin to load
    #[arg(long, help_heading = "Fallback", value_name = "FLAG", requires = "fallback_opt")]
    #[arg(allow_hyphen_values = true)]
    pub fallback_arg: Vec<OsString>,
    /// Have mlir-opt write the output as bytecode
    #[arg(long, help_heading = "Fallback", requires = "fallback_opt")]
    emit_bytecode: bool,
    /// The version of that bytecode
    #[arg(long, help_heading = "Fallback", value_name = "N", requires = "emit_bytecode")]
    emit_bytecode_version: Option<u32>,
    /// How long to wait for mlir-opt each time
    #[arg(long, help_heading = "Fallback", value_name = "SECONDS", value_parser = parse_seconds)]
    #[arg(default_value = "300")]
    pub fallback_timeout: Duration,
    /// Where to save the input on which mlir-opt crashes or hangs
    #[arg(long, help_heading = "Fallback", value_name = "FILE", requires = "fallback_opt")]
    pub fallback_reproducer: Option<PathBuf>,

    /// How many steps may be in progress at once, through regions and calls
    #[arg(long, help_heading = "Limits", value_name = "N")]
    #[arg(default_value_t = RunLimits::default().call_depth)]
    pub max_call_depth: usize,
    /// How many changes one application of patterns may make, beyond 200 for each op
    #[arg(long, help_heading = "Limits", value_name = "N")]
    #[arg(default_value_t = RunLimits::default().rewrites)]
    pub max_rewrites: usize,
    /// How many ops one step may create by unrolling, peeling, tiling, splitting or fusing
    #[arg(long, help_heading = "Limits", value_name = "N")]
    #[arg(default_value_t = RunLimits::default().created_ops)]
    pub max_created_ops: usize,
    /// How many items a handle or param may hold
    #[arg(long, help_heading = "Limits", value_name = "N")]
    #[arg(default_value_t = RunLimits::default().handle_items)]
    pub max_handle_items: usize,
    /// How many steps a script may run, beyond 1000 for each op
    #[arg(long, help_heading = "Limits", value_name = "N")]
    #[arg(default_value_t = RunLimits::default().steps)]
    pub max_steps: usize,
    /// How long a script may run
    #[arg(long, help_heading = "Limits", value_name = "SECONDS", value_parser = parse_seconds)]
    #[arg(default_value = RunLimits::default().time.as_secs().to_string())]
    pub max_seconds: Duration,

    /// List the transform ops, and say which are native
    #[arg(long, help_heading = "Reference")]
    pub list_ops: bool,
    /// List the dialects that are linked in
    #[arg(long, help_heading = "Reference")]
    pub show_dialects: bool,
    /// Describe one op, type, attribute, interface, pattern or pass
    #[arg(long, help_heading = "Reference", value_name = "NAME")]
    pub explain: Option<String>,
    /// Write the reference of all that is linked in to this folder, as Markdown
    #[arg(long, help_heading = "Reference", value_name = "DIR")]
    pub emit_docs: Option<PathBuf>,
    /// Write Rust declarations for what `llvm-tblgen --dump-json` has made of .td files
    #[arg(long, help_heading = "Reference", value_name = "FILE.json")]
    pub import_ods: Option<PathBuf>,
    /// Limit --list-ops, --emit-docs or --import-ods to these dialects, ops or crates
    #[arg(long, help_heading = "Reference", value_name = "NAMES", value_delimiter = ',')]
    pub only: Vec<String>,

    /// Handle each part between `// -----` lines by itself
    #[arg(long, help_heading = "Testing", value_name = "MARKER", num_args = 0..=1)]
    #[arg(require_equals = true, default_missing_value = SPLIT_MARKER)]
    pub split_input_file: Option<String>,
    /// The line to print between the outputs of the parts
    #[arg(long, value_name = "MARKER", default_value = SPLIT_MARKER, help_heading = "Testing")]
    pub output_split_marker: String,
    /// Succeed if the diagnostics are those that `expected-error {{...}}` comments announce
    #[arg(long, help_heading = "Testing", value_name = "WHICH", num_args = 0..=1)]
    #[arg(require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Option<Strictness>,
    /// Verify the IR after each pass
    #[arg(long, help_heading = "Testing", value_name = "BOOL", num_args = 0..=1)]
    #[arg(require_equals = true, default_value = "true", default_missing_value = "true")]
    #[arg(action = ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    pub verify_each: bool,
    /// Check that the input is the same after it is printed and read again, in either form
    #[arg(long, help_heading = "Testing")]
    pub verify_roundtrip: bool,

    /// Print every op in generic form
    #[arg(long, help_heading = "Printing")]
    pub mlir_print_op_generic: bool,
    /// Print attributes in place, without aliases
    #[arg(long, help_heading = "Printing")]
    pub mlir_print_local_scope: bool,
    /// Print locations
    #[arg(long, help_heading = "Printing")]
    pub mlir_print_debuginfo: bool,
    /// Print `{...}` in place of each region
    #[arg(long, help_heading = "Printing")]
    mlir_print_skip_regions: bool,
    /// Leave out the elements of dense attributes that have more than N
    #[arg(long, help_heading = "Printing", value_name = "N")]
    mlir_elide_elementsattrs_if_larger: Option<usize>,
    /// Leave out the resources that have more than N characters
    #[arg(long, help_heading = "Printing", value_name = "N")]
    mlir_elide_resource_strings_if_larger: Option<usize>,
    /// Print dense attributes in hexadecimal if they have more than N elements; -1 for never [default: 100]
    #[arg(long, help_heading = "Printing", value_name = "N", allow_negative_numbers = true)]
    mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
    /// The least severe diagnostics to show
    #[arg(long, help_heading = "Printing", value_name = "LEVEL", default_value = "remarks")]
    pub mlir_diagnostic_verbosity_level: Verbosity,
    /// Show diagnostics without their notes
    #[arg(long, help_heading = "Printing")]
    pub mlir_disable_diagnostic_notes: bool,

    #[command(flatten)]
    pub evaluation: super::evaluate::EvaluationFlags,
    #[command(flatten)]
    pub dumps: DumpFlags,
}

/// When to print the IR between passes.
#[derive(Args, Clone, Default, PartialEq, Eq)]
#[command(next_help_heading = "IR dumps")]
pub(super) struct DumpFlags {
    /// Print the IR before these passes
    #[arg(long = "mlir-print-ir-before", value_name = "PASSES", value_delimiter = ',')]
    #[arg(value_parser = parse_pass_name)]
    pub before: Vec<&'static str>,
    /// Print the IR after these passes
    #[arg(long = "mlir-print-ir-after", value_name = "PASSES", value_delimiter = ',')]
    #[arg(value_parser = parse_pass_name)]
    pub after: Vec<&'static str>,
    /// Print the IR before each pass
    #[arg(long = "mlir-print-ir-before-all")]
    pub before_all: bool,
    /// Print the IR after each pass
    #[arg(long = "mlir-print-ir-after-all")]
    pub after_all: bool,
    /// Of the dumps after a pass, keep only those that show a change
    #[arg(long = "mlir-print-ir-after-change")]
    pub only_changes: bool,
    /// Print the IR after a pass only if it fails
    #[arg(long = "mlir-print-ir-after-failure")]
    pub only_failures: bool,
    /// Print the whole module, whichever op the pass runs on
    #[arg(long = "mlir-print-ir-module-scope")]
    pub module_scope: bool,
}

impl Flags {
    pub fn traces(&self) -> bool {
        self.trace || self.explain_patterns.is_some()
    }

    pub fn encoding(&self, options: PrintOptions) -> Encoding {
        if self.emit_bytecode {
            Encoding::Bytecode(self.emit_bytecode_version)
        } else {
            Encoding::Text(options)
        }
    }

    pub fn print_options(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        options.generic = self.mlir_print_op_generic;
        options.local_scope = self.mlir_print_local_scope;
        options.debug_info = self.mlir_print_debuginfo;
        options.skip_regions = self.mlir_print_skip_regions;
        options.max_elements = self.mlir_elide_elementsattrs_if_larger;
        options.max_resource_length = self.mlir_elide_resource_strings_if_larger;
        options.max_listed_elements = (self.mlir_print_elementsattrs_with_hex_if_larger)
            .map(|most| usize::try_from(most).unwrap_or(usize::MAX));
        options
    }
}

/// Flags of `mlir-opt` that ask for what is so anyway.
const IGNORED_FLAGS: [&str; 6] = [
    "allow-unregistered-dialect",
    "disable-expensive-checks",
    "mlir-disable-threading",
    "mlir-print-assume-verified",
    "mlir-print-op-on-diagnostic",
    "mlir-print-stacktrace-on-diagnostic",
];

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Strictness {
    All,
    OnlyExpected,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(super) enum Verbosity {
    Errors,
    Warnings,
    Remarks,
}

/// A pass that was named by a flag.
pub(super) struct PassFlag {
    pub name: String,
    pub options: String,
}

impl PassFlag {
    pub fn spell(&self) -> String {
        let Self { name, options } = self;
        if options.is_empty() { format!("--{name}") } else { format!("--{name}={options}") }
    }
}

pub(super) struct CommandLine {
    pub flags: Flags,
    pub passes: Vec<PassFlag>,
}

impl CommandLine {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self, clap::Error> {
        let arguments = spelling::expand_files(arguments)
            .map_err(|problem| clap::Error::raw(ErrorKind::Io, problem + "\n"))?;
        // Describing every pass is a good part of a short run, and only help and errors need it.
        let words: Vec<_> = arguments.iter().map(|it| it.to_string_lossy()).collect();
        let is_named = |pass: &PassDef| words.iter().any(|word| word.contains(pass.name()));
        Self::parse_knowing(&arguments, &is_named)
            .or_else(|_| Self::parse_knowing(&arguments, &|_| true))
    }

    fn parse_knowing(
        arguments: &[OsString],
        is_known: &dyn Fn(&PassDef) -> bool,
    ) -> Result<Self, clap::Error> {
        let program = arguments.first().map(PathBuf::from).unwrap_or_default();
        let program = program.file_stem().map_or(DEFAULT_PROGRAM.into(), |s| s.to_string_lossy());
        let ignored = |name| Arg::new(name).long(name).action(ArgAction::SetTrue).hide(true);
        let mut command = Flags::command()
            .after_help(EXAMPLES.replace("{name}", &program))
            .args(IGNORED_FLAGS.map(ignored))
            .arg(Arg::new(FOREIGN_FLAG).long(FOREIGN_FLAG).action(ArgAction::Append).hide(true));
        let is_free =
            |pass: &&PassDef| is_known(pass) && find_flag(&command, pass.name()).is_none();
        let passes: Vec<&PassDef> = PassDef::registered().iter().copied().filter(is_free).collect();
        command = command.args(passes.iter().map(|pass| pass_flag(pass)));

        let respelled = spelling::respell(&command, arguments.to_vec());
        let matches =
            command.try_get_matches_from(&respelled).map_err(|error| advise(error, &respelled))?;
        Ok(Self { flags: Flags::from_arg_matches(&matches)?, passes: in_order(&passes, &matches) })
    }
}

/// An unknown flag is most often one of `mlir-opt`'s passes, and never a file. One input too many may
/// be an `@FILE` among the `arguments` that was not found.
fn advise(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    if error.kind() != ErrorKind::UnknownArgument {
        return error;
    }
    let is_flag =
        error.get(ContextKind::InvalidArg).is_some_and(|it| it.to_string().starts_with("--"));
    let advice = match arguments.iter().find_map(|it| it.to_str()?.strip_prefix('@')) {
        _ if is_flag => {
            "if that is a pass of mlir-opt, give --fallback-opt=PATH to run it there".into()
        }
        Some(file) => {
            format!("there is no file '{file}' to read flags from, so '@{file}' counts as an input")
        }
        None => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![advice.into()]));
    error
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive number")
}

fn parse_pass_name(name: &str) -> Result<&'static str, &'static str> {
    PassDef::lookup(name).map(PassDef::name).ok_or("no pass has that name")
}

/// The flag or pass here that `name` may be a slip for.
pub(super) fn nearest_flag(name: &str) -> Option<String> {
    let command = Flags::command();
    let passes = PassDef::registered().iter().map(|pass| pass.name());
    let known = command.get_arguments().filter_map(Arg::get_long).chain(passes);
    let (distance, nearest) =
        known.map(|known| (strsim::osa_distance(name, known), known)).min()?;
    (1..=2).contains(&distance).then(|| nearest.to_owned())
}

fn pass_flag(pass: &PassDef) -> Arg {
    let names = pass.option_names();
    let mut help = pass.summary();
    if pass.options().is_empty() && !names.is_empty() {
        help += &format!(" [options: {}]", names.join(", "));
    }
    for option in pass.options() {
        help += &format!("\n  {}: {}", option.name(), option.summary());
    }
    Arg::new(pass.name())
        .long(pass.name())
        .help(help)
        .help_heading("Passes")
        .value_name("OPTIONS")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("")
        .action(ArgAction::Append)
        .conflicts_with("pass_pipeline")
}

fn in_order(passes: &[&PassDef], matches: &ArgMatches) -> Vec<PassFlag> {
    let mut found = Vec::new();
    for name in passes.iter().map(|pass| pass.name()) {
        let positions = matches.indices_of(name).into_iter().flatten();
        let options = matches.get_many::<String>(name).into_iter().flatten().cloned();
        found.extend(positions.zip(options.map(|options| PassFlag { name: name.into(), options })));
    }
    let positions = matches.indices_of(FOREIGN_FLAG).into_iter().flatten();
    let foreign = matches.get_many::<String>(FOREIGN_FLAG).into_iter().flatten();
    found.extend(positions.zip(foreign).filter_map(|(position, flag)| {
        let (name, options) = spelling::split_flag(flag)?;
        Some((
            position,
            PassFlag { name: name.into(), options: options.unwrap_or_default().into() },
        ))
    }));
    found.sort_by_key(|(position, _)| *position);
    found.into_iter().map(|(_, pass)| pass).collect()
}
