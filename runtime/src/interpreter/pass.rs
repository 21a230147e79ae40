//! The pass `transform-interpreter`.

use transform_ir::pass::{Pass, PassContext, PassDef, PassOptions};
use transform_ir::{Attr, Diagnostic, Ir, Op, Rewriter, register_pass};

use super::entry::find_entry_point_in;
use crate::library::{self, Preloaded, Script};
use crate::{Interpreter, Invocation, Payload, Report};

const TARGET_TAG: &str = "transform.target_tag";

register_pass! {
    PassDef::new("transform-interpreter", "Applies the transform script to the payload", |options| {
        Ok(Box::new(InterpreterPass::new(options)?))
    })
    .titled("InterpreterPass")
}

struct InterpreterPass {
    entry_point: Option<String>,
    payload_root_tag: Option<String>,
    trailing_arguments: Vec<Argument>,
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

impl Argument {
    fn parse(text: String) -> Result<Self, String> {
        if let Some(name) = text.strip_prefix('^') {
            return Ok(Self::Results(name.to_owned()));
        }
        let Some(numbers) = text.strip_prefix('#') else { return Ok(Self::Ops(text)) };
        let parse = |number: &str| {
            number
                .parse()
                .map(Attr::i64)
                .map_err(|_| format!("invalid integer argument '{number}'"))
        };
        numbers.split(';').map(parse).collect::<Result<_, _>>().map(Self::Integers)
    }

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
    fn new(options: &mut PassOptions) -> Result<Self, String> {
        // The checks are cheap here, so they stay on.
        options.bool("disable-expensive-checks")?;
        let arguments = options.list("debug-bind-trailing-args")?.into_iter().map(Argument::parse);
        Ok(Self {
            entry_point: options.string("entry-point"),
            payload_root_tag: options
                .string("debug-payload-root-tag")
                .filter(|tag| !tag.is_empty()),
            trailing_arguments: arguments.collect::<Result<_, _>>()?,
        })
    }

    fn payload_root(&self, ir: &Ir, anchor: Op) -> Result<Op, Diagnostic> {
        let Some(tag) = &self.payload_root_tag else { return Ok(anchor) };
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
