//! Ops that rewrite the payload in ways that test tracking and verification.

use transform_runtime::prelude::*;

use super::remark;

/// A payload op that means nothing, and is invalid on request.
#[op(
    name = "transform.test_dummy_payload_op",
    format = "$inputs attr-dict `:` functional-type(operands, results)"
)]
struct Dummy {
    #[operand]
    inputs: Vec<AnyType>,
    #[attr]
    fail_to_verify: bool,
    #[result]
    outputs: Vec<AnyType>,
}

impl Verify for Dummy {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        ensure!(!self.fail_to_verify(ir), self, ir, "fail_to_verify is set");
        Ok(())
    }
}

/// Puts an invalid op at the start of each target's first block.
#[transform_op(
    name = "test_produce_invalid_ir",
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct ProduceInvalidIr {
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for ProduceInvalidIr {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome {
        let block =
            op.regions(rw).find_map(|region| region.entry(rw)).ok_or("the target has no block")?;
        rw.set_insertion_point(InsertPoint::Start(block));
        Dummy::create(rw, &[], &[]).set_fail_to_verify(rw, true);
        Ok(())
    }
}

/// Goes through a tracked copy of its operand. On each turn, it erases all ops of the operand that
/// are marked `erase_me` and replaces those marked `replace_me`. It remarks how many turns it took.
#[transform_op(name = "test_tracked_rewrite", payload = modifies)]
struct TrackedRewrite {
    #[reads]
    input: OpHandle,
}

impl Interpret for TrackedRewrite {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let (turns, all) = (state.track(self.input.to_vec()), state.track(self.input.to_vec()));
        let mut count = 0;
        while state.pop_tracked(turns).is_some() {
            count += 1;
            for &op in state.tracked(all).as_ops().unwrap_or_default() {
                let rw = state.rewriter(self);
                if op.attr(rw, "erase_me").is_some() {
                    rw.erase_op(op);
                } else if op.attr(rw, "replace_me").is_some() {
                    rw.position_before(op);
                    let new =
                        OpState::new(op.name(rw), op.location(rw)).results(op.result_types(rw));
                    let new = rw.create(new.attr("new_op", Attr::unit()));
                    rw.replace_op_with(op, new);
                }
            }
        }
        remark(state, self.op(), format_args!("{count} iterations"));
        Ok(())
    }
}

/// Puts each replacement in the place of its original in all handles. The payload does not change.
#[transform_op(name = "test_notify_payload_op_replaced", payload = reads)]
struct NotifyReplaced {
    #[reads]
    original: OpHandle,
    #[reads]
    replacement: OpHandle,
}

impl Interpret for NotifyReplaced {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let (originals, replacements) = (self.original.len(), self.replacement.len());
        require!(
            originals == replacements,
            "expected same number of original and replacement payload operations"
        );
        let mut pairs = self.original.iter().zip(&self.replacement);
        pairs.try_for_each(|(&old, &new)| state.replace_in_handles(old, Some(new)))
    }
}
