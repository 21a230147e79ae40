//! Ops and a pass that use state extensions.

use transform_runtime::Invocation;
use transform_runtime::ir::Console;
use transform_runtime::prelude::*;

use super::remark;

struct Message(Name);

/// Adds an extension that holds a message.
#[transform_op(name = "test_add_test_extension", payload = reads, format = "$message attr-dict")]
struct AddExtension {
    #[attr]
    message: Name,
}

impl Interpret for AddExtension {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        state.add_extension(Message(self.message));
        Ok(())
    }
}

/// Removes that extension.
#[transform_op(name = "test_remove_test_extension", payload = reads)]
struct RemoveExtension;

impl Interpret for RemoveExtension {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        state.remove_extension::<Message>();
        Ok(())
    }
}

/// Remarks whether that extension is present, with a note at each op of the operand if it is.
#[transform_op(
    name = "test_check_if_test_extension_present",
    payload = reads,
    format = "$operand attr-dict `:` type($operand)"
)]
struct CheckExtension {
    #[reads]
    operand: OpHandle,
}

impl Interpret for CheckExtension {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let Some(Message(message)) = state.extension() else {
            remark(state, self.op(), "extension absent");
            return Ok(());
        };
        let mut report =
            Diagnostic::remark(self.location(state), format_args!("extension present, {message}"));
        for &op in &self.operand {
            if !state.handles_of(op).contains(&self.operand.value()) {
                return Err(definite!("the operand is not among the handles of its own op"));
            }
            report = report.with_note(op.location(state), "associated payload op");
        }
        state.emit(report);
        Ok(())
    }
}

/// Puts itself in the place of its operand's op in all handles. It needs that extension.
#[transform_op(name = "test_remap_operand_to_self", payload = reads)]
struct RemapToSelf {
    #[reads]
    operand: OpHandle,
    #[produces]
    result: Option<OpHandle>,
}

impl Interpret for RemapToSelf {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Option<Vec<Op>>> {
        state
            .extension::<Message>()
            .ok_or_else(|| definite!("TestTransformStateExtension missing"))?;
        state.replace_in_handles(self.operand.single()?, Some(self.op()))?;
        Ok(self.result.as_ref().map(|_| vec![self.op()]))
    }
}

/// The entries that a pass and the ops that it runs hand to each other.
struct Log {
    entries: Vec<String>,
    added: usize,
}

/// Adds an entry to the extension that `--test-pass-state-extension-communication` provides.
#[transform_op(name = "test_initializer_extension", payload = reads, format = "$type_attr attr-dict")]
struct AddToLog {
    #[attr(name = "typeAttr")]
    type_attr: Name,
}

impl Interpret for AddToLog {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let log: &mut Log =
            state.extension_mut().ok_or_else(|| definite!("the pass's extension is missing"))?;
        log.entries.push(format!("{}_{}", Self::NAME, self.type_attr));
        log.added += 1;
        let message = format!("Number of currently registered op: {}", log.added);
        remark(state, self.op(), message);
        Ok(())
    }
}

/// Runs the script with an extension, and prints it before and after.
#[pass(name = "test-pass-state-extension-communication")]
struct Communicate;

impl Pass for Communicate {
    fn run(&self, root: Op, rw: &mut Rewriter, cx: &mut PassContext) -> VerifyResult {
        let mut invocation = Invocation::new(find_entry_point(rw, root, None)?, root);
        invocation.extensions.add(Log { entries: vec!["PASS-TRANSFORMOP-PASS ".into()], added: 0 });
        let print = |console: &Console, invocation: &Invocation, when: &str| {
            let entries = invocation.extensions.get::<Log>().map_or(&[][..], |log| &log.entries);
            let (size, entries) = (entries.len(), entries.join(" "));
            console.print(&format!(
                "Printing opCollection {when} processing transform ops, size: {size}\n{entries} \n"
            ));
        };
        print(&cx.console, &invocation, "before");
        Interpreter::new().invoke(&mut invocation, rw, cx)?;
        print(&cx.console, &invocation, "after");
        Ok(())
    }
}
