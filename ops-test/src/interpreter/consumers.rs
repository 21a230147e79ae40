//! Ops that read or consume handles, and report what they saw.

use transform_runtime::prelude::*;

use super::remark;

/// Emits a remark at itself.
#[transform_op(name = "test_transform_op", payload = reads, format = "($message^)? attr-dict")]
struct Announce {
    /// Goes at the end of the remark.
    #[attr]
    message: Option<Name>,
}

impl Apply for Announce {
    fn apply(&self, ir: &Ir) -> Outcome {
        let message = self.message.map(|message| format!(" \"{message}\"")).unwrap_or_default();
        remark(ir, self.op(), format_args!("applying transformation{message}"));
        Ok(())
    }
}

/// Consumes its first operand and reads its second, and does nothing else.
#[transform_op(
    name = "test_consume_operand",
    payload = derived,
    format = "$operand (`,` $second_operand^)? attr-dict `:` type($operand) (`,` type($second_operand)^)?"
)]
struct ConsumeOperand {
    #[consumes]
    operand: AnyHandle,
    #[reads]
    second_operand: Option<OpHandle>,
    #[attr]
    allow_repeated_handles: bool,
}

impl DeriveEffects for ConsumeOperand {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        effects.modify_payload();
        if self.allow_repeated_handles {
            effects.allow_repeated_handles();
        }
    }
}

impl Apply for ConsumeOperand {
    fn apply(&self, _: &mut Rewriter) -> Outcome {
        Ok(())
    }
}

/// Consumes its targets one by one, and does nothing else.
#[transform_op(
    name = "test_consume_operand_each",
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct ConsumeOperandEach {
    #[consumes]
    target: OpHandle,
}

impl ApplyToEach for ConsumeOperandEach {
    fn apply_to_one(&self, _: Op, _: &mut Rewriter) -> Outcome {
        Ok(())
    }
}

fn require_kind(ir: &Ir, op: Op, kind: Name) -> Outcome {
    let name = op.name(ir);
    require!(
        kind == name.as_str(),
        "op expected the operand to be associated a payload op of kind {kind} got {name}"
    );
    Ok(())
}

/// Consumes one op, and fails silenceably unless it has the given name.
#[transform_op(
    name = "test_consume_operand_of_op_kind_or_fail",
    payload = modifies,
    format = "$operand `,` $op_kind attr-dict `:` type($operand)"
)]
struct ConsumeOfKind {
    #[consumes]
    operand: OpHandle,
    #[attr]
    op_kind: Name,
}

impl Match for ConsumeOfKind {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome {
        require_kind(ir, op, self.op_kind)?;
        remark(ir, self.op(), "succeeded");
        Ok(())
    }
}

/// Matches one op if it has the given name.
#[transform_op(
    name = "test_succeed_if_operand_of_op_kind",
    payload = reads,
    format = "$operand_handle `,` $op_kind attr-dict `:` type($operand_handle)"
)]
struct SucceedIfOfKind {
    #[reads]
    operand_handle: OpHandle,
    #[attr]
    op_kind: Name,
}

impl Match for SucceedIfOfKind {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome {
        require_kind(ir, op, self.op_kind)
    }
}

/// Emits a remark at itself and erases its targets, then fails silenceably if asked to.
#[transform_op(
    name = "test_emit_remark_and_erase_operand",
    payload = modifies,
    format = "$target `,` $remark attr-dict `:` type($target)"
)]
struct RemarkAndErase {
    #[consumes]
    target: OpHandle,
    #[attr]
    remark: Name,
    #[attr]
    fail_after_erase: bool,
}

impl Apply for RemarkAndErase {
    fn apply(&self, rw: &mut Rewriter) -> Outcome {
        remark(rw, self.op(), self.remark);
        for &op in &self.target {
            require!(op.is_unused(rw), "cannot erase an op that has uses");
            rw.erase_op(op);
        }
        require!(!self.fail_after_erase, "silenceable error");
        Ok(())
    }
}

/// Fails silenceably on each target that lacks the attribute `target_me`.
#[transform_op(
    name = "test_mixed_success_and_silenceable",
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct MixedSuccess {
    #[consumes]
    target: OpHandle,
}

impl ApplyToEach for MixedSuccess {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome {
        let failure = || {
            silenceable!("failed to apply").with_note(op.location(rw), "when applied to this op")
        };
        op.attr(rw, "target_me").map(drop).ok_or_else(failure)
    }
}

/// Remarks how many handles hold its targets and the ops in them.
#[transform_op(
    name = "test_report_number_of_tracked_handles_nested_under",
    payload = reads,
    format = "$target attr-dict `:` type($target)"
)]
struct CountHandles {
    #[reads]
    target: OpHandle,
}

impl Interpret for CountHandles {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let nested = self.target.iter().flat_map(|target| target.walk(state));
        let count: usize = nested.map(|op| state.handles_of(op).len()).sum();
        remark(state, self.op(), format_args!("{count} handles nested under"));
        Ok(())
    }
}
