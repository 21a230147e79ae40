//! Ops with deliberate mistakes, which the interpreter has to report.

use transform_runtime::prelude::*;

use super::create_placeholder;

/// Returns one result for each target, however many the script declares.
#[transform_op(name = "test_wrong_number_of_results", payload = modifies)]
struct OneResult {
    #[consumes]
    target: OpHandle,
    #[produces]
    results: Vec<OpHandle>,
}

impl ApplyToEach for OneResult {
    fn apply_to_one(&self, _: Op, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        Ok(vec![create_placeholder(rw)])
    }
}

/// Returns a result for its first target only.
#[transform_op(name = "test_wrong_number_of_multi_results", payload = modifies)]
struct FirstResultOnly {
    #[consumes]
    target: OpHandle,
    #[produces]
    result: Option<OpHandle>,
}

impl ApplyToEach for FirstResultOnly {
    fn apply_to_one(&self, op: Op, rw: &mut Rewriter) -> Outcome<Option<Op>> {
        Ok((self.target.first() == Some(&op)).then(|| create_placeholder(rw)))
    }
}

/// Returns its target and a number, or whatever other kinds its attributes say.
#[transform_op(name = "test_produce_transform_param_or_forward_operand", payload = reads)]
struct AnyKinds {
    #[reads]
    input: OpHandle,
    #[attr]
    first_result_is_param: bool,
    #[attr]
    first_result_is_null: bool,
    #[attr]
    second_result_is_handle: bool,
    #[produces]
    out: AnyHandle,
    #[produces]
    param: AnyHandle,
}

impl ApplyToEach for AnyKinds {
    fn apply_to_one(&self, op: Op, _: &Ir) -> Outcome<(Payload, Payload)> {
        let choose =
            |is_op| Payload::from(if is_op { Item::Op(op) } else { Item::Param(Attr::i64(42)) });
        let first = match self.first_result_is_null {
            true => Payload::empty(self.out.kind()),
            false => choose(!self.first_result_is_param),
        };
        Ok((first, choose(self.second_result_is_handle)))
    }
}

/// An erased op and its result: the nearest that Rust comes to null ones.
fn erased(rw: &mut Rewriter) -> (Op, Value) {
    let op = rw.create_detached(OpState::new("foo", Location::UNKNOWN).results([Type::index()]));
    let result = op.result(rw, 0);
    rw.erase_op(op);
    (op, result)
}

/// Returns an op that it has erased.
#[transform_op(name = "test_produce_null_payload", payload = modifies, format = "attr-dict `:` type($out)")]
struct ErasedOp {
    #[produces]
    out: OpHandle,
}

impl Apply for ErasedOp {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        Ok(vec![erased(rw).0])
    }
}

/// Returns a value that it has erased.
#[transform_op(name = "test_produce_null_value", payload = modifies, format = "attr-dict `:` type($out)")]
struct ErasedValue {
    #[produces]
    out: ValueHandle,
}

impl Apply for ErasedValue {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Value>> {
        Ok(vec![erased(rw).1])
    }
}

/// Leaves its effect on its operand unknown, unless it has the attribute `has_operand_effect`.
#[transform_op(name = "test_required_memory_effects", payload = derived)]
struct RequiredEffects {
    #[reads]
    input: OpHandle,
    #[attr]
    has_operand_effect: bool,
    #[attr]
    has_result_effect: bool,
    #[attr]
    modifies_payload: bool,
    #[produces]
    out: OpHandle,
}

impl DeriveEffects for RequiredEffects {
    fn derive_effects(&self, _: &Ir, effects: &mut Effects) {
        match self.has_operand_effect {
            true => effects.consume(self.input.value()),
            false => effects.leave_unknown(self.input.value()),
        }
        if self.modifies_payload {
            effects.modify_payload();
        }
    }
}

impl Apply for RequiredEffects {
    fn apply(&self, _: &mut Rewriter) -> Outcome<Vec<Op>> {
        Ok(self.input.to_vec())
    }
}
