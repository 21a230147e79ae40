//! Passes: their registry, their options and the pipelines that run them.
//!
//! A pass that any linked crate registers becomes a command-line flag, a step of
//! `--pass-pipeline` and a target of `transform.apply_registered_pass`.
//!
//! ```
//! use transform_ir::prelude::*;
//!
//! /// Tags the op that it runs on.
//! #[pass(name = "tag")]
//! struct Tag {
//!     /// What the tag says.
//!     text: String,
//! }
//!
//! impl Pass for Tag {
//!     fn run(&self, op: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
//!         require!(op.attr(rw, "doc.tag").is_none(), "the op has a tag already");
//!         rw.set_attr(op, "doc.tag", Attr::string(&self.text));
//!         Ok(())
//!     }
//! }
//!
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, "module {}", "input.mlir", Default::default()).unwrap();
//! let pipeline = Pipeline::parse("builtin.module(tag{text=seen})").unwrap();
//! pipeline.run(module, &mut rw, &mut PassContext::default()).unwrap();
//! assert_eq!(module.attr(&rw, "doc.tag"), Some(Attr::string("seen")));
//! ```

mod console;
mod context;
mod entries;
#[doc(hidden)]
pub mod expansion;
mod option_value;
mod options;
mod pipeline;
mod scan;

use std::sync::LazyLock;

pub use console::{Capture, Console};
pub use context::{PassContext, PassObserver};
pub use entries::PipelineEntry;
pub use option_value::OptionValue;
pub use options::{OptionDef, PassOptions};
pub use pipeline::{Pipeline, PipelineError};

use crate::def::OpNames;
use crate::{
    Diagnostic, GreedyConfig, Op, OpClass, OpName, PatternSet, Rewriter, VerifyResult,
    apply_patterns_greedily, ensure,
};

/// A transformation or analysis of one op and all that it holds. `On` is the `on` of its `#[pass]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say what it does to an op of type `{On}`",
    note = "write `impl Pass for {Self}`, or `impl Pass<SomeOp>` if it is declared with `on = SomeOp`",
    note = "a pass that only applies patterns says `patterns = ..` in `#[pass]`"
)]
pub trait Pass<On = Op> {
    /// Runs on `op`, which the pass may change but must not erase.
    fn run(&self, op: On, rw: &mut Rewriter, cx: &mut PassContext) -> Result<(), Diagnostic>;

    /// Adds what the pass knows to the error that the verifier found after it ran.
    fn explain(&self, _ir: &crate::Ir, _cx: &PassContext, error: Diagnostic) -> Diagnostic {
        error
    }
}

/// A pass without options is a plain function.
#[diagnostic::do_not_recommend]
impl<F: Fn(Op, &mut Rewriter, &mut PassContext) -> Result<(), Diagnostic>> Pass for F {
    fn run(&self, op: Op, rw: &mut Rewriter, cx: &mut PassContext) -> Result<(), Diagnostic> {
        self(op, rw, cx)
    }
}

/// What a pass that only names patterns does: applies them in the regions of `op` until nothing changes,
/// and fails at the limit of rewrites.
pub fn apply_patterns(rw: &mut Rewriter, op: Op, patterns: &PatternSet) -> VerifyResult {
    // A lowering has to finish, however many sweeps that takes.
    let config = GreedyConfig { max_iterations: None, ..GreedyConfig::default() };
    let outcome = apply_patterns_greedily(rw, op, patterns, config);
    ensure!(outcome.converged, op, rw, "was still changing at the limit of rewrites");
    Ok(())
}

type Constructor = fn(&mut PassOptions) -> Result<Box<dyn Pass>, String>;

/// A pass's entry in the registry. `#[pass]` makes one.
#[derive(Debug)]
pub struct PassDef {
    name: &'static str,
    title: &'static str,
    docs: &'static str,
    module: &'static str,
    anchor: Option<Anchor>,
    options: &'static [OptionDef],
    constructor: Constructor,
}

/// The ops that a pass is restricted to.
#[derive(Clone, Copy, Debug)]
enum Anchor {
    Named(&'static str),
    Class(&'static str, OpNames),
}

impl Anchor {
    fn includes(self, name: OpName) -> bool {
        match self {
            Anchor::Named(only) => name == only,
            Anchor::Class(_, names) => crate::rewrite::Reach::from(names).includes(name),
        }
    }
}

inventory::collect!(PassDef);

impl PassDef {
    /// Describes a pass. Options that `constructor` does not ask for are reported as unknown.
    pub const fn new(name: &'static str, docs: &'static str, constructor: Constructor) -> Self {
        Self { name, title: name, docs, module: "", anchor: None, options: &[], constructor }
    }

    /// Adds what only `#[pass]` knows.
    #[doc(hidden)]
    pub const fn declared<On: OpClass>(
        mut self,
        module: &'static str,
        options: &'static [OptionDef],
    ) -> Self {
        self.module = module;
        self.options = options;
        if !matches!(On::NAMES, OpNames::All) {
            self.anchor = Some(Anchor::Class(On::DESCRIPTION, On::NAMES));
        }
        self
    }

    /// Gives the pass another [`title`](Self::title) than its name.
    pub const fn titled(mut self, title: &'static str) -> Self {
        self.title = title;
        self
    }

    /// Restricts the pass to ops of one name. Run on another op, it visits the children of that name.
    pub const fn anchored_on(mut self, op_name: &'static str) -> Self {
        self.anchor = Some(Anchor::Named(op_name));
        self
    }

    /// The name of the pass in pipelines and on the command line.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What the heading of an IR dump calls the pass.
    pub fn title(&self) -> &'static str {
        self.title
    }

    /// The first paragraph of its docs as one line, for `--help`.
    pub fn summary(&self) -> String {
        first_paragraph(self.docs)
    }

    /// Its doc comment.
    pub fn docs(&self) -> &'static str {
        self.docs
    }

    /// The path of the module that declares it with `#[pass]`, starting with the crate.
    pub fn module(&self) -> &'static str {
        self.module
    }

    /// The name of the op or interface that it runs on, if that is restricted.
    pub fn anchor(&self) -> Option<&'static str> {
        self.anchor.map(|(Anchor::Named(name) | Anchor::Class(name, _))| name)
    }

    /// The options that it declares with `#[pass]`.
    pub fn options(&self) -> &'static [OptionDef] {
        self.options
    }

    /// The names of the options that the pass takes.
    pub fn option_names(&self) -> Vec<&'static str> {
        if !self.options.is_empty() {
            return self.options.iter().map(OptionDef::name).collect();
        }
        let mut options = PassOptions::default();
        // Only the questions matter here, not whether an empty list answers them.
        let _ = (self.constructor)(&mut options);
        options.into_requested_names()
    }

    /// Makes an instance from options in MLIR's syntax, such as `top-down=false max-iterations=4`.
    pub fn instantiate(&self, options: &str) -> Result<Box<dyn Pass>, String> {
        let mut options = PassOptions::parse(options)?;
        if !self.options.is_empty() {
            // A misspelt name says more than that the option which was meant is missing.
            options.expect(self.options);
            options.reject_unknown()?;
        }
        let pass = (self.constructor)(&mut options)?;
        options.reject_unknown()?;
        Ok(pass)
    }

    /// All registered passes, sorted by name.
    pub fn registered() -> &'static [&'static PassDef] {
        static SORTED: LazyLock<Vec<&'static PassDef>> = LazyLock::new(|| {
            let mut passes: Vec<_> = inventory::iter::<PassDef>().collect();
            passes.sort_by_key(|pass| (pass.name, pass.module, pass.title));
            passes
        });
        &SORTED
    }

    /// Fails, naming both modules, if two passes linked into this program have the same name.
    pub fn check_registry() -> Result<(), String> {
        let clash = Self::registered().windows(2).find(|pair| pair[0].name == pair[1].name);
        let Some([first, second]) = clash else { return Ok(()) };
        let place = |pass: &PassDef| match pass.module {
            "" => "`register_pass!`".to_owned(),
            module => format!("`{}` in `{module}`", pass.title),
        };
        Err(format!(
            "pass '{}' is declared twice: by {} and by {}",
            first.name,
            place(first),
            place(second)
        ))
    }

    /// The pass registered as `name`.
    pub fn lookup(name: &str) -> Option<&'static PassDef> {
        Self::registered().iter().copied().find(|pass| pass.name == name)
    }
}

/// Without its full stop, as the lines of `--help` are.
fn first_paragraph(docs: &str) -> String {
    let lines: Vec<&str> =
        docs.trim().lines().map(str::trim).take_while(|it| !it.is_empty()).collect();
    lines.join(" ").trim_end_matches('.').to_owned()
}

/// Registers a [`PassDef`] at link time. `#[pass]` expands to this.
#[macro_export]
macro_rules! register_pass {
    ($definition:expr $(,)?) => {
        $crate::def::expansion::inventory::submit! { $definition }
    };
}
