//! Passes: their registry, their options and the pipelines that run them.
//!
//! A pass that any linked crate registers becomes a command-line flag, a step of
//! `--pass-pipeline` and a target of `transform.apply_registered_pass`.
//!
//! ```
//! use transform_ir::prelude::*;
//!
//! struct Tag(String);
//!
//! impl Pass for Tag {
//!     fn run(&self, op: Op, rw: &mut Rewriter, _: &mut PassContext) -> Result<(), Diagnostic> {
//!         rw.set_attr(op, "doc.tag", Attr::string(&self.0));
//!         Ok(())
//!     }
//! }
//!
//! register_pass! {
//!     PassDef::new("tag", "Tags the op it runs on", |options| {
//!         Ok(Box::new(Tag(options.string("text").unwrap_or_default())))
//!     })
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
mod options;
mod pipeline;
mod scan;

use std::sync::LazyLock;

pub use console::{Capture, Console};
pub use context::{PassContext, PassObserver};
pub use options::PassOptions;
pub use pipeline::{Pipeline, PipelineError};

use crate::{Diagnostic, Op, Rewriter};

/// A transformation or analysis of one op and all that it holds.
pub trait Pass {
    /// Runs on `op`, which the pass may change but must not erase.
    fn run(&self, op: Op, rw: &mut Rewriter, cx: &mut PassContext) -> Result<(), Diagnostic>;

    /// Adds what the pass knows to the error that the verifier found after it ran.
    fn explain(&self, _ir: &crate::Ir, _cx: &PassContext, error: Diagnostic) -> Diagnostic {
        error
    }
}

/// A pass without options is a plain function.
impl<F: Fn(Op, &mut Rewriter, &mut PassContext) -> Result<(), Diagnostic>> Pass for F {
    fn run(&self, op: Op, rw: &mut Rewriter, cx: &mut PassContext) -> Result<(), Diagnostic> {
        self(op, rw, cx)
    }
}

type Constructor = fn(&mut PassOptions) -> Result<Box<dyn Pass>, String>;

/// A pass's entry in the registry. See [`register_pass!`](crate::register_pass).
#[derive(Debug)]
pub struct PassDef {
    name: &'static str,
    title: &'static str,
    summary: &'static str,
    anchor: Option<&'static str>,
    constructor: Constructor,
}

inventory::collect!(PassDef);

impl PassDef {
    /// Describes a pass. Options that `constructor` does not ask for are reported as unknown.
    pub const fn new(name: &'static str, summary: &'static str, constructor: Constructor) -> Self {
        Self { name, title: name, summary, anchor: None, constructor }
    }

    /// Gives the pass another [`title`](Self::title) than its name.
    pub const fn titled(mut self, title: &'static str) -> Self {
        self.title = title;
        self
    }

    /// Restricts the pass to ops of one name. Run on another op, it visits the children of that name.
    pub const fn anchored_on(mut self, op_name: &'static str) -> Self {
        self.anchor = Some(op_name);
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

    /// One line for `--help`.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The names of the options that the pass takes.
    pub fn option_names(&self) -> Vec<&'static str> {
        let mut options = PassOptions::default();
        // Only the questions matter here, not whether an empty list answers them.
        let _ = (self.constructor)(&mut options);
        options.into_requested_names()
    }

    /// Makes an instance from options in MLIR's syntax, such as `top-down=false max-iterations=4`.
    pub fn instantiate(&self, options: &str) -> Result<Box<dyn Pass>, String> {
        let mut options = PassOptions::parse(options)?;
        let pass = (self.constructor)(&mut options)?;
        options.reject_unknown()?;
        Ok(pass)
    }

    /// All registered passes, sorted by name.
    pub fn registered() -> &'static [&'static PassDef] {
        static SORTED: LazyLock<Vec<&'static PassDef>> = LazyLock::new(|| {
            let mut passes: Vec<_> = inventory::iter::<PassDef>().collect();
            passes.sort_by_key(|pass| pass.name);
            passes
        });
        &SORTED
    }

    /// The pass registered as `name`.
    pub fn lookup(name: &str) -> Option<&'static PassDef> {
        Self::registered().iter().copied().find(|pass| pass.name == name)
    }
}

/// Registers a [`PassDef`] at link time. The [module's docs](crate::pass) have an example.
#[macro_export]
macro_rules! register_pass {
    ($definition:expr $(,)?) => {
        $crate::def::expansion::inventory::submit! { $definition }
    };
}
