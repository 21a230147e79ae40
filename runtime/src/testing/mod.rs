//! Helpers for the tests of a crate that declares ops.
//!
//! They see the ops of every crate that the test binary names, and panic as assertions do.
//!
//! ```
//! use transform_runtime::prelude::*;
//! use transform_runtime::testing;
//!
//! /// Tags the payload root, once.
//! ///
//! /// ```mlir
//! /// transform.doc.tag "seen"
//! /// ```
//! #[transform_op(name = "doc.tag", payload = modifies, format = "$name attr-dict")]
//! struct Tag {
//!     #[attr]
//!     name: Name,
//! }
//! # impl Interpret for Tag {
//! #     fn interpret(&self, state: &mut TransformState) -> Outcome {
//! #         let root = state.payload_root();
//! #         state.rewriter(self).set_attr(root, self.name, Attr::unit());
//! #         Ok(())
//! #     }
//! # }
//!
//! assert!(testing::check_round_trips("transform.doc.").is_empty());
//! assert_eq!(testing::check_doc_examples("transform.doc."), 1);
//! ```

mod cases;
mod examples;
mod meaning;
mod round_trip;

pub use cases::{Case, check_cases};
pub use examples::check_doc_examples;
pub use round_trip::{check_round_trips, sample_files};
use transform_ir::def::Sort;
use transform_ir::{
    Console, Diagnostic, DialectDef, Expectations, Op, OpName, PassContext, Pipeline, Rewriter,
    Severity, SourceMap, parse_source, print_op,
};

use crate::library::Script;

/// Applies `script` to `payload`, both given as text.
///
/// The script is a file with `@__transform_main`, or just the steps of that sequence, which then
/// have the payload's module as `%root`.
///
/// ```standalone_crate
/// use transform_ops_std as _;
/// use transform_runtime::testing;
///
/// let run = testing::apply("// expected-error @below {{is unknown}}\ntransform.no_such_op", "");
/// run.assert_expected_diagnostics();
/// assert!(run.error().contains("no_such_op"));
/// ```
pub fn apply(script: &str, payload: &str) -> Run {
    apply_watched(script, payload, &mut |_, _, _| Ok(()))
}

/// Like [`apply`], but calls `prepare` with the payload before the script runs.
fn apply_watched(
    script: &str,
    payload: &str,
    prepare: &mut dyn FnMut(&Rewriter, Op, &mut PassContext) -> Result<(), Diagnostic>,
) -> Run {
    let texts = [script.to_owned(), payload.to_owned()];
    let (console, capture) = Console::captured();
    let mut cx = PassContext::default();
    cx.console = console;
    cx.hints = false;
    let files = [("payload.mlir", payload.to_owned()), ("script.mlir", complete(script))];
    let [payload, script] = files.map(|(name, text)| cx.sources.add(name, text));
    let mut expectations = Expectations::new(payload.file(), payload.text(), 1);
    expectations.add_file(script.file(), script.text(), 1);

    let mut rewriter = Rewriter::new();
    rewriter.check_patterns(true);
    let mut transform = || {
        let [module, script] = [&payload, &script].map(|source| {
            parse_source(&mut rewriter, source.text(), source.file().name(), cx.parse_options)
        });
        cx.insert(Script(script?));
        let module = module?;
        prepare(&rewriter, module, &mut cx)?;
        let pipeline =
            Pipeline::parse("any(transform-interpreter)").expect("this crate registers it");
        pipeline.run(module, &mut rewriter, &mut cx).map(|()| module)
    };
    let result = transform();
    let mut diagnostics = rewriter.take_diagnostics();
    let module = result.map_err(|error| diagnostics.push(error)).ok();
    diagnostics.iter().for_each(|diagnostic| expectations.check(diagnostic, &cx.sources));
    let (mismatches, printed) = (expectations.into_mismatches(), capture.take_stdout());
    Run { rewriter, module, diagnostics, mismatches, printed, sources: cx.sources, texts }
}

/// Puts bare steps into an entry point, without moving them to other lines.
fn complete(script: &str) -> String {
    if script.contains(&format!("@{}", crate::DEFAULT_ENTRY_POINT)) {
        return script.to_owned();
    }
    format!(
        "module attributes {{transform.with_named_sequence}} {{ \
         transform.named_sequence @{}(%root: !transform.any_op) {{ {script}\ntransform.yield }} }}",
        crate::DEFAULT_ENTRY_POINT
    )
}

/// What came of [`apply`].
#[must_use = "a run asserts nothing by itself"]
pub struct Run {
    rewriter: Rewriter,
    /// `None` if the run failed.
    module: Option<Op>,
    diagnostics: Vec<Diagnostic>,
    mismatches: Vec<Diagnostic>,
    printed: String,
    sources: SourceMap,
    /// The script and the payload, as they were given.
    texts: [String; 2],
}

impl Run {
    /// The IR and the payload's module, to inspect. Panics if the run reported an error.
    #[track_caller]
    pub fn ir(&self) -> (&transform_ir::Ir, Op) {
        match self.module {
            Some(module) if self.first_error().is_none() => (&self.rewriter, module),
            _ => panic!("the script failed:\n{}", self.render(&self.diagnostics)),
        }
    }

    /// The transformed payload as text. Panics if the run reported an error.
    #[track_caller]
    pub fn payload(&self) -> String {
        let (ir, module) = self.ir();
        print_op(ir, module, Default::default())
    }

    /// The message of the first error. Panics if there was none.
    #[track_caller]
    pub fn error(&self) -> &str {
        match self.first_error() {
            Some(error) => error.message(),
            None => panic!("the script succeeded, with this payload:\n{}", self.payload()),
        }
    }

    /// All errors, warnings and remarks, in order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What ops such as `transform.print` wrote.
    pub fn printed(&self) -> &str {
        &self.printed
    }

    /// Panics unless the payload is the IR that `expected` spells, whatever its value names and layout.
    #[track_caller]
    pub fn assert_payload(&self, expected: &str) {
        let mut rewriter = Rewriter::new();
        let expected =
            match parse_source(&mut rewriter, expected, "expected.mlir", Default::default()) {
                Ok(module) => print_op(&rewriter, module, Default::default()),
                Err(error) => panic!("the expected payload is not valid: {error}"),
            };
        let actual = self.payload();
        let diff = similar::TextDiff::from_lines(&expected, &actual);
        assert!(
            expected == actual,
            "the payload differs:\n{}",
            diff.unified_diff().header("expected", "actual")
        );
    }

    /// Panics unless the diagnostics are those that the `expected-error {{...}}` comments and their
    /// like announce, in the script and in the payload.
    #[track_caller]
    pub fn assert_expected_diagnostics(&self) {
        assert!(
            self.mismatches.is_empty(),
            "the diagnostics differ:\n{}",
            self.render(&self.mismatches)
        );
    }

    fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error)
    }

    fn render(&self, diagnostics: &[Diagnostic]) -> String {
        diagnostics.iter().map(|diagnostic| diagnostic.render(&self.sources)).collect()
    }
}

/// The ops, and the types and attributes, whose names start with `prefix`. Panics if there are none,
/// since a check of nothing would pass.
#[track_caller]
fn starting_with(prefix: &str) -> (Vec<OpName>, Vec<(Sort, &'static DialectDef)>) {
    let ops: Vec<_> =
        OpName::registered().filter(|name| name.as_str().starts_with(prefix)).collect();
    let types = DialectDef::types().map(|def| (Sort::Type, def));
    let mut defs: Vec<_> =
        types.chain(DialectDef::attributes().map(|def| (Sort::Attr, def))).collect();
    defs.retain(|(_, def)| def.name().starts_with(prefix));
    assert!(
        !ops.is_empty() || !defs.is_empty(),
        "no op starts with '{prefix}'; does the test say `use my_ops as _;`?"
    );
    (ops, defs)
}
