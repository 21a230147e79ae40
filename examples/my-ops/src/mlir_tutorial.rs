//! The handle type and the other ops that MLIR's Transform dialect tutorial adds in its chapters 3
//! and 4.

use transform_runtime::prelude::*;

/// A handle that holds only calls, of any dialect.
#[type_def(name = "transform.my.call_op_interface", holds = ops)]
pub struct CallHandle;

impl CheckPayload<Op> for CallHandle {
    fn check(&self, op: Op, ir: &Ir) -> Outcome {
        match op.interface::<dyn CallLike>(ir) {
            Some(_) => Ok(()),
            None => {
                Err(silenceable!("expected the payload operation to implement CallOpInterface")
                    .with_note(op.location(ir), "offending operation"))
            }
        }
    }
}

/// Replaces each call with a `my.mm4` op that has the same operands and results.
#[transform_op(name = "my.call_to_op", payload = modifies)]
pub struct CallToOp {
    /// The calls to replace.
    #[consumes]
    calls: OpHandle<Implementing<dyn CallLike>>,
    /// The new ops.
    #[produces]
    replacements: OpHandle,
}

impl ApplyToEach for CallToOp {
    fn apply_to_one(&self, call: Implementing<dyn CallLike>, rw: &mut Rewriter) -> Outcome<Op> {
        let call = call.op();
        let state = OpState::new("my.mm4", call.location(rw))
            .operands(call.operands(rw))
            .results(call.result_types(rw));
        let replacement = rw.create(state);
        rw.replace_op_with(call, replacement);
        Ok(replacement)
    }
}

/// Matches an op that has an operand which the matchers in the body accept.
#[transform_op(
    name = "match.my.has_operand_satisfying",
    payload = reads,
    terminator = "transform.yield",
    format = "$target `:` functional-type($target, results) attr-dict-with-keyword $body"
)]
pub struct HasOperandSatisfying {
    /// One op.
    #[reads]
    target: OpHandle,
    /// The position of the first such operand.
    #[produces]
    position: Param<i64>,
    /// What the body yields for that operand.
    #[produces]
    yielded: Vec<AnyHandle>,
    /// Takes a handle to one operand.
    #[region]
    body: Region,
}

impl Interpret for HasOperandSatisfying {
    fn interpret(&self, state: &mut TransformState) -> Outcome<(Vec<i64>, Vec<Payload>)> {
        let target = self.target.single()?;
        let body = self.body.entry(state).ok_or("the body is empty")?;
        for (position, operand) in (0..).zip(target.operands(state).to_vec()) {
            if let Some(yielded) = state.try_match(body, [Payload::Values(vec![operand])])? {
                return Ok((vec![position], yielded));
            }
        }
        Err(silenceable!("none of the operands satisfied the conditions"))
    }
}

impl VerifyRegions for HasOperandSatisfying {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let kinds = |types: Vec<Type>| types.into_iter().map(HandleKind::of).collect::<Vec<_>>();
        let body = self.body.entry(ir);
        let arguments = body.map(|body| kinds(body.argument_types(ir)));
        let takes_value = arguments.is_some_and(|kinds| kinds == [Some(HandleKind::Value)]);
        ensure!(takes_value, self, ir, "expects the body to take one value handle");

        let yielded =
            body.and_then(|body| body.last_op(ir)).map(|end| kinds(end.operand_types(ir)));
        let returned = kinds(self.yielded.iter().map(AnyHandle::ty).collect());
        ensure!(
            yielded == Some(returned),
            self,
            ir,
            "expects the body to yield all results but the first"
        );
        Ok(())
    }
}
