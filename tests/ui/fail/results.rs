use transform_runtime::prelude::*;

/// Mistake 28.
#[transform_op(name = "ui.produces_params", payload = reads)]
struct ProducesParams {
    #[reads]
    target: OpHandle,
    #[produces]
    found: OpHandle,
}

impl Apply for ProducesParams {
    fn apply(&self, _: &Ir) -> Outcome<Vec<i64>> {
        Ok(vec![self.target.len() as i64])
    }
}

/// Mistake 42.
#[transform_op(name = "ui.no_result", payload = reads)]
struct NoResult {
    #[reads]
    target: OpHandle,
    #[produces]
    found: OpHandle,
}

impl Apply for NoResult {
    fn apply(&self, _: &Ir) -> Outcome {
        Ok(())
    }
}

/// Mistake 44.
#[transform_op(name = "ui.params_for_ops", payload = reads)]
struct ParamsForOps {
    #[reads]
    target: OpHandle,
    #[produces]
    found: OpHandle,
}

impl Apply for ParamsForOps {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Attr>> {
        Ok(vec![Attr::i64(1)])
    }
}

/// Mistake 45.
#[transform_op(name = "ui.param_for_op", payload = reads)]
struct ParamForOp {
    #[reads]
    target: OpHandle,
    #[produces]
    found: OpHandle,
}

impl ApplyToEach for ParamForOp {
    fn apply_to_one(&self, _: Op, _: &Ir) -> Outcome<Attr> {
        Ok(Attr::i64(1))
    }
}

/// Mistakes 43 and 46.
#[transform_op(name = "ui.two_results", payload = reads)]
struct TwoResults {
    #[reads]
    target: OpHandle,
    #[produces]
    found: OpHandle,
}

impl ApplyToEach for TwoResults {
    fn apply_to_one(&self, op: Op, _: &Ir) -> Outcome<(Op, Op)> {
        Ok((op, op))
    }
}

/// Mistake 47.
#[transform_op(name = "ui.maybe_nothing", payload = reads)]
struct MaybeNothing {
    #[reads]
    target: OpHandle,
    #[produces]
    found: OpHandle,
}

impl ApplyToEach for MaybeNothing {
    fn apply_to_one(&self, op: Op, ir: &Ir) -> Outcome<Option<Op>> {
        Ok(op.parent_op(ir))
    }
}

fn main() {}
