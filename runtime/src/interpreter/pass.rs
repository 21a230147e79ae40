//! The pass `transform-interpreter`.

use transform_ir::pass::{OptionValue, Pass, PassContext};
use transform_ir::{Attr, Diagnostic, Ir, Op, Rewriter, pass};

use super::entry::find_entry_point_in;
use crate::library::{self, Preloaded, Script};
use crate::{Interpreter, Invocation, Payload, Report};

pub(crate) const INTERPRETER_PASS: &str = "transform-interpreter";
const TARGET_TAG: &str = "transform.target_tag";

/// Applies the transform script to the payload.
#[pass(name = "transform-interpreter")]
struct InterpreterPass {
    /// Is accepted and ignored: the checks are cheap here, so they stay on.
    #[option(name = "disable-expensive-checks")]
    _disable_expensive_checks: bool,
    /// What the entry point's further arguments hold.
    #[option(name = "debug-bind-trailing-args")]
    trailing_arguments: Vec<Argument>,
    /// The named sequence to start with.
    entry_point: Option<String>,
    /// Makes the op with this `transform.target_tag` the payload root.
    #[option(name = "debug-payload-root-tag")]
    payload_root_tag: Option<String>,
}

/// One entry of `debug-bind-trailing-args`.
enum Argument {
    /// `name`: the payload ops of that name.
    Ops(String),
    /// `^name`: the results of those ops.
    Results(String),
    /// `#1;2;3`: integer params.
    Integers(Vec<Attr>),
}

impl OptionValue for Argument {
    fn describe() -> String {
        "an op's name, ^name for its results, or #1;2;3 for integers".to_owned()
    }

    fn parse(text: &str) -> Option<Self> {
        if let Some(name) = text.strip_prefix('^') {
            return Some(Self::Results(name.to_owned()));
        }
        let Some(numbers) = text.strip_prefix('#') else { return Some(Self::Ops(text.to_owned())) };
        let parse = |number: &str| number.parse().ok().map(Attr::i64);
        numbers.split(';').map(parse).collect::<Option<_>>().map(Self::Integers)
    }
}

impl Argument {
    fn resolve(&self, ir: &Ir, root: Op) -> Payload {
        let named = |name| root.walk_post(ir).filter(move |op| op.name(ir).as_str() == name);
        match self {
            Self::Ops(name) => Payload::Ops(named(name).collect()),
            Self::Results(name) => {
                Payload::Values(named(name).flat_map(|op| op.results(ir)).collect())
            }
            Self::Integers(params) => Payload::Params(params.clone()),
        }
    }
}

impl InterpreterPass {
    fn payload_root(&self, ir: &Ir, anchor: Op) -> Result<Op, Diagnostic> {
        let Some(tag) = self.payload_root_tag.as_ref().filter(|tag| !tag.is_empty()) else {
            return Ok(anchor);
        };
        let wanted = Some(Attr::string(tag));
        let mut tagged = anchor.walk_post(ir).filter(|op| op.attr(ir, TARGET_TAG) == wanted);
        match (tagged.next(), tagged.next()) {
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => {
                let message = format_args!("repeated operation with the target tag '{tag}'");
                Err(Diagnostic::error(second.location(ir), message)
                    .with_note(first.location(ir), "previously seen operation"))
            }
            (None, _) => Err(Diagnostic::error(
                anchor.location(ir),
                format_args!("could not find the operation with {TARGET_TAG}=\"{tag}\" attribute"),
            )),
        }
    }
}

impl Pass for InterpreterPass {
    fn run(&self, anchor: Op, rw: &mut Rewriter, cx: &mut PassContext) -> Result<(), Diagnostic> {
        let payload_root = self.payload_root(rw, anchor)?;
        let script = cx.get::<Script>().map_or(anchor, |script| script.0);
        let preloaded = cx.get::<Preloaded>().map(|library| library.0);
        let entry_point = find_entry_point_in(rw, script, preloaded, self.entry_point.as_deref())?;
        if let Some(preloaded) =
            preloaded.filter(|library| !library.is_ancestor_of(rw, entry_point))
            && let Some(table) =
                entry_point.parent_op(rw).and_then(|op| rw.nearest_symbol_table(op))
        {
            library::link(rw, table, preloaded)?;
        }
        let mut invocation = Invocation::new(entry_point, payload_root);
        let arguments = self.trailing_arguments.iter();
        invocation.arguments =
            arguments.map(|argument| argument.resolve(rw, payload_root)).collect();
        let interpreter = cx.get::<Interpreter>().cloned().unwrap_or_default();
        let report = interpreter.invoke(&mut invocation, rw, cx)?;
        cx.insert(report);
        Ok(())
    }

    fn explain(&self, ir: &Ir, cx: &PassContext, error: Diagnostic) -> Diagnostic {
        match cx.get::<Report>() {
            Some(report) if cx.hints => report.explain(ir, error),
            _ => error,
        }
    }
}
