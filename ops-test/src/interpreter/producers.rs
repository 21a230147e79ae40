//! Ops that make op handles and value handles.

use transform_runtime::prelude::*;

use super::create_placeholder;

/// A handle to ops of the `test` dialect.
#[type_def(name = "transform.test_dialect_op", holds = ops)]
struct TestOpHandle;

impl CheckPayload<Op> for TestOpHandle {
    fn check(&self, op: Op, ir: &Ir) -> Outcome {
        require!(
            op.name(ir).dialect() == "test",
            "expected the payload operation to belong to the 'test' dialect"
        );
        Ok(())
    }
}

/// Gives the first op of its operand, or without one, itself.
#[transform_op(
    name = "test_produce_self_handle_or_forward_operand",
    payload = reads,
    format = "($operand^)? attr-dict `:` functional-type($operand, $res)"
)]
struct SelfOrOperand {
    #[reads]
    operand: Option<OpHandle>,
    #[produces]
    res: OpHandle,
}

impl Apply for SelfOrOperand {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Op>> {
        Ok(self.operand.as_deref().unwrap_or(&[self.op()]).iter().copied().take(1).collect())
    }
}

/// Gives a second handle to the same ops.
#[transform_op(name = "test_copy_payload", payload = reads)]
struct CopyPayload {
    #[reads]
    handle: OpHandle,
    #[produces]
    copy: OpHandle,
}

impl Apply for CopyPayload {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Op>> {
        Ok(self.handle.to_vec())
    }
}

/// Gives the same ops in reverse order.
#[transform_op(name = "test_reverse_payload_ops", payload = modifies)]
struct Reverse {
    #[consumes]
    target: OpHandle,
    #[produces]
    result: OpHandle,
}

impl Apply for Reverse {
    fn apply(&self, _: &mut Rewriter) -> Outcome<Vec<Op>> {
        Ok(self.target.iter().rev().copied().collect())
    }
}

/// Gives a handle that holds nothing.
#[transform_op(name = "test_produce_empty_payload", payload = reads, format = "attr-dict `:` type($out)")]
struct Empty {
    #[produces]
    out: OpHandle,
}

impl Apply for Empty {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Op>> {
        Ok(Vec::new())
    }
}

/// Gives a value handle to its own operand, which is a value of the script.
#[transform_op(name = "test_produce_value_handle_to_self_operand", payload = reads)]
struct OwnOperand {
    #[reads]
    input: OpHandle,
    #[produces]
    out: ValueHandle,
}

impl Apply for OwnOperand {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Value>> {
        Ok(vec![self.input.value()])
    }
}

#[transform_op(payload = reads, format = "$input `,` $number attr-dict `:` functional-type(operands, results)")]
#[members(
    /// Gives one result of each op.
    NthResult(
        name = "test_produce_value_handle_to_result",
        nth = |ir, op, number| op.results(ir).get(number)
    ),
    /// Gives one argument of the block of each op.
    NthArgument(
        name = "test_produce_value_handle_to_argument_of_parent_block",
        nth = |ir, op, number| op.block(ir)?.arguments(ir).get(number).copied()
    ),
)]
struct NumberedValue {
    #[reads]
    input: OpHandle,
    #[attr]
    number: usize,
    #[produces]
    out: ValueHandle,
    #[constant]
    nth: fn(&Ir, Op, usize) -> Option<Value>,
}

#[for_ops(NumberedValue::*)]
impl ApplyToEach for Self {
    fn apply_to_one(&self, op: Op, ir: &Ir) -> Outcome<Value> {
        self.nth()(ir, op, self.number)
            .ok_or_else(|| silenceable!("there is no value #{}", self.number))
    }
}

/// Creates two ops before each target, one for each result.
#[transform_op(name = "test_correct_number_of_multi_results", payload = modifies)]
struct TwoResults {
    #[consumes]
    target: OpHandle,
    #[produces]
    first: OpHandle,
    #[produces]
    second: OpHandle,
}

impl ApplyToEach for TwoResults {
    fn apply_to_one(&self, _: Op, rw: &mut Rewriter) -> Outcome<(Op, Op)> {
        Ok((create_placeholder(rw), create_placeholder(rw)))
    }
}

/// Creates an op before each target for its second result, and leaves its first empty.
#[transform_op(name = "test_mixed_null_and_non_null_results", payload = modifies)]
struct OneEmptyResult {
    #[consumes]
    target: OpHandle,
    #[produces]
    empty: AnyHandle,
    #[produces]
    created: OpHandle,
}

impl ApplyToEach for OneEmptyResult {
    fn apply_to_one(&self, _: Op, rw: &mut Rewriter) -> Outcome<(Payload, Op)> {
        Ok((Payload::empty(self.empty.kind()), create_placeholder(rw)))
    }
}
