//! Sequences of passes, nested by the ops they run on.

use std::fmt;

use super::{Pass, PassContext, PassDef, scan};
use crate::panics::Site;
use crate::verifier::verify_if_changed;
use crate::{Diagnostic, Op, Rewriter, Trait};

/// The anchor that stands for every op that passes can run on.
const ANY_OP: &str = "any";
pub(super) const MAX_NESTING: usize = 64;

/// Passes to run in order, some of them on nested ops.
#[derive(Default)]
pub struct Pipeline {
    /// The name of the op to run on, if that is restricted.
    anchor: Option<String>,
    steps: Vec<Step>,
}

enum Step {
    Pass { pass: Box<dyn Pass>, definition: Option<&'static PassDef> },
    Nested(Pipeline),
}

/// Why the text of a pipeline was refused.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PipelineError {
    /// No pass of this name is registered.
    UnknownPass(String),
    /// A pass refused its options.
    Options {
        /// The name of the pass.
        pass: &'static str,
        /// What is wrong with them.
        message: String,
    },
    /// The text is malformed.
    Syntax(String),
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownPass(name) => {
                write!(f, "'{name}' does not refer to a registered pass or pass pipeline")?;
                let names = PassDef::registered().iter().map(|pass| pass.name());
                let nearest = names.map(|known| (strsim::osa_distance(known, name), known)).min();
                match nearest {
                    Some((0..=2, known)) => write!(f, "; did you mean '{known}'?"),
                    _ => Ok(()),
                }
            }
            Self::Options { pass, message } => write!(f, "in the options of '{pass}': {message}"),
            Self::Syntax(message) => write!(f, "malformed pass pipeline: {message}"),
        }
    }
}

impl std::error::Error for PipelineError {}

impl Pipeline {
    /// Reads the syntax of `--pass-pipeline`: `builtin.module(func.func(cse), symbol-dce)`.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        let unwrapped = || {
            let advice = "wrap it in the op that it runs on, as in 'builtin.module(...)'";
            PipelineError::Syntax(advice.into())
        };
        if !text.contains('(') {
            return Err(unwrapped());
        }
        let mut rest = text;
        let mut steps = parse_steps(&mut rest, 0)?;
        if !rest.is_empty() {
            return Err(PipelineError::Syntax(format!("unexpected '{rest}'")));
        }
        match steps.pop() {
            Some(Step::Nested(pipeline)) if steps.is_empty() => Ok(pipeline),
            _ => Err(unwrapped()),
        }
    }

    /// Appends the registered pass `name`, with options in MLIR's syntax.
    pub fn add(&mut self, name: &str, options: &str) -> Result<(), PipelineError> {
        self.steps.push(registered_step(name, options)?);
        Ok(())
    }

    /// Appends a pass that need not be registered.
    pub fn add_pass(&mut self, pass: impl Pass + 'static) {
        self.steps.push(Step::Pass { pass: Box::new(pass), definition: None });
    }

    /// Runs the passes on `op`, and stops at the first that fails or leaves invalid IR.
    pub fn run(&self, op: Op, rw: &mut Rewriter, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let name = op.name(rw);
        if let Some(anchor) = self.anchor.as_deref().filter(|&anchor| anchor != name.as_str()) {
            let message = format!("can't run '{anchor}' pass manager on '{name}' op");
            return Err(Diagnostic::error(op.location(rw), message));
        }
        self.steps.iter().try_for_each(|step| step.run(op, rw, cx))
    }
}

impl Step {
    fn run(&self, op: Op, rw: &mut Rewriter, cx: &mut PassContext) -> Result<(), Diagnostic> {
        match self {
            Step::Pass { pass, definition } => {
                let anchor = definition.and_then(|definition| definition.anchor);
                let watched = definition.zip(cx.observer.clone());
                let targets = match anchor.filter(|anchor| !anchor.includes(op.name(rw))) {
                    Some(anchor) => children(op, rw, |child| anchor.includes(child.name(rw)))?,
                    None => vec![op],
                };
                for target in targets {
                    if let Some((definition, observer)) = &watched {
                        observer.before_pass(definition, target, rw);
                    }
                    let name = definition.map_or("(unnamed)", PassDef::name);
                    let outcome = Site::new("the pass", name, target.location(rw))
                        .run(|| run_and_verify(pass.as_ref(), target, rw, cx));
                    if let Some((definition, observer)) = &watched {
                        observer.after_pass(definition, target, rw, outcome.is_err());
                    }
                    outcome?;
                }
            }
            Step::Nested(pipeline) => {
                let is_anchor = |child: Op| match &pipeline.anchor {
                    Some(anchor) => child.name(rw) == anchor.as_str(),
                    None => child.has_trait(rw, Trait::IsolatedFromAbove),
                };
                for child in children(op, rw, is_anchor)? {
                    if !child.is_erased(rw) {
                        pipeline.run(child, rw, cx)?;
                    }
                }
            }
        }
        Ok(())
    }
}

fn run_and_verify(
    pass: &dyn Pass,
    op: Op,
    rw: &mut Rewriter,
    cx: &mut PassContext,
) -> Result<(), Diagnostic> {
    let location = op.location(rw);
    pass.run(op, rw, cx).map_err(|error| error.or_at(location))?;
    if cx.verify_each && !op.is_erased(rw) {
        verify_if_changed(&mut rw.ir, op).map_err(|error| pass.explain(rw, cx, error))?;
    }
    Ok(())
}

/// The ops directly in `parent` that a nested pipeline or an anchored pass runs on.
fn children(
    parent: Op,
    rw: &Rewriter,
    is_anchor: impl Fn(Op) -> bool,
) -> Result<Vec<Op>, Diagnostic> {
    let blocks = parent.regions(rw).flat_map(|region| region.blocks(rw));
    let ops = blocks.flat_map(|block| block.ops(rw));
    let named: Vec<Op> = ops.filter(|&op| is_anchor(op)).collect();
    match named.iter().find(|op| !op.has_trait(rw, Trait::IsolatedFromAbove)) {
        Some(op) => Err(op.error(rw, "cannot anchor a pass: it is not isolated from above")),
        None => Ok(named),
    }
}

fn registered_step(name: &str, options: &str) -> Result<Step, PipelineError> {
    let definition =
        PassDef::lookup(name).ok_or_else(|| PipelineError::UnknownPass(name.into()))?;
    match definition.instantiate(options) {
        Ok(pass) => Ok(Step::Pass { pass, definition: Some(definition) }),
        Err(message) => Err(PipelineError::Options { pass: definition.name, message }),
    }
}

/// Reads comma-separated steps, and leaves in `rest` what follows them.
fn parse_steps(rest: &mut &str, depth: usize) -> Result<Vec<Step>, PipelineError> {
    if depth > MAX_NESTING {
        return Err(PipelineError::Syntax(format!("nested more than {MAX_NESTING} deep")));
    }
    let mut steps = Vec::new();
    loop {
        let end = scan::find_separator(rest, |c| matches!(c, ',' | '(' | ')'))
            .map_err(PipelineError::Syntax)?;
        let head = rest[..end].trim();
        *rest = &rest[end..];
        if eat(rest, '(') {
            let anchor = (head != ANY_OP).then(|| head.to_owned());
            steps.push(Step::Nested(Pipeline { anchor, steps: parse_steps(rest, depth + 1)? }));
            if !eat(rest, ')') {
                return Err(PipelineError::Syntax(format!("expected ')' to close '{head}('")));
            }
        } else if !head.is_empty() {
            let (name, options) = head.split_at(head.find('{').unwrap_or(head.len()));
            steps.push(registered_step(name.trim_end(), options)?);
        }
        if !eat(rest, ',') {
            return Ok(steps);
        }
    }
}

pub(super) fn eat(rest: &mut &str, expected: char) -> bool {
    rest.strip_prefix(expected).map(|after| *rest = after.trim_start()).is_some()
}
