//! The ops that show the payload and check it.

use transform_runtime::Place;
use transform_runtime::prelude::*;

/// Prints payload ops to standard output, under a heading.
#[transform_op(name = "print", payload = reads, format = "$target attr-dict (`:` type($target)^)?")]
pub struct Print {
    /// The ops to print. Without it, the payload root.
    #[reads]
    target: Option<OpHandle>,
    /// Goes into the heading.
    #[attr]
    name: Option<Name>,
    /// Uses custom syntax without verifying first. Invalid ops are otherwise printed generically.
    #[attr]
    assume_verified: bool,
    /// Numbers values from the op itself, and uses no aliases.
    #[attr]
    use_local_scope: bool,
    /// Leaves out the contents of regions.
    #[attr]
    skip_regions: bool,
}

impl Interpret for Print {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let name = self.name.map(|name| format!("{name} ")).unwrap_or_default();
        let scope = if self.target.is_some() { "" } else { "top-level " };
        let mut text = format!("[[[ IR printer: {name}{scope}]]]\n");
        for &op in self.target.as_deref().unwrap_or(&[state.payload_root()]) {
            let mut options = PrintOptions::default();
            options.generic = !self.assume_verified && verify(state, op).is_err();
            options.local_scope = self.use_local_scope;
            options.skip_regions = self.skip_regions;
            text += print_op(state, op, options).trim_end();
            text += if op.block(state).is_none() && !self.use_local_scope { "\n\n" } else { "\n" };
        }
        state.console().print(&text);
        Ok(())
    }
}

/// Runs the verifier on each target. An invalid op is a definite failure.
#[transform_op(name = "verify", payload = reads, format = "$target attr-dict `:` type($target)")]
pub struct VerifyPayload {
    /// The ops to verify, with all that they hold.
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for VerifyPayload {
    fn apply_to_one(&self, op: Op, ir: &Ir) -> Outcome {
        verify(ir, op).map_err(|error| {
            let failure =
                definite!("failed to verify payload op").with_note(op.location(ir), "payload op");
            Failure::from(error).and(failure)
        })
    }
}

type_constraint!(OpOrValueHandle, "any transform handle", |ty| {
    matches!(HandleKind::of(ty), Some(HandleKind::Op | HandleKind::Value))
});

/// Emits a remark at each op or value of a handle.
#[transform_op(
    name = "debug.emit_remark_at",
    payload = reads,
    format = "$at `,` $message attr-dict `:` type($at)"
)]
pub struct EmitRemarkAt {
    /// Where.
    #[reads(constraint = OpOrValueHandle)]
    at: AnyHandle,
    /// The text.
    #[attr]
    message: Name,
}

impl Apply for EmitRemarkAt {
    fn apply(&self, ir: &Ir) -> Outcome {
        for op in self.at.payload().as_ops().unwrap_or_default() {
            ir.emit(Diagnostic::remark(op.location(ir), self.message));
        }
        for &value in self.at.payload().as_values().unwrap_or_default() {
            let place = match Place::of(ir, value) {
                Place::Result(number) => format!("an op result #{number}"),
                Place::Argument { argument, block, region } => {
                    format!("a block argument #{argument} in block #{block} in region #{region}")
                }
            };
            let remark = Diagnostic::remark(value.location(ir), self.message);
            ir.emit(
                remark
                    .with_note(value.location(ir), format_args!("value handle points to {place}")),
            );
        }
        Ok(())
    }
}

/// Emits a remark that lists the items of a param.
#[transform_op(
    name = "debug.emit_param_as_remark",
    payload = reads,
    format = "$param (`,` $message^)? (`at` $anchor^)? attr-dict `:` type($param) (`,` type($anchor)^)?"
)]
pub struct EmitParamAsRemark {
    /// What to list.
    #[reads]
    param: Param,
    /// The ops to emit it at. Without it, this op.
    #[reads]
    anchor: Option<OpHandle>,
    /// Goes before the list.
    #[attr]
    message: Option<Name>,
}

impl Apply for EmitParamAsRemark {
    fn apply(&self, ir: &Ir) -> Outcome {
        let items: Vec<String> = self.param.iter().map(Attr::to_string).collect();
        let text = self.message.map(|message| format!("{message} ")).unwrap_or_default()
            + &items.join(", ");
        for op in self.anchor.as_deref().unwrap_or(&[self.op()]) {
            ir.emit(Diagnostic::remark(op.location(ir), &text));
        }
        Ok(())
    }
}
