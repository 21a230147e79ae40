//! Ops that make params.

use transform_runtime::prelude::*;

/// A param that holds 32-bit integers.
#[type_def(name = "transform.test_dialect_param", holds = params)]
struct TestParam;

impl CheckPayload<Attr> for TestParam {
    fn check(&self, param: Attr, _: &Ir) -> Outcome {
        require!(i32::accepts(param), "expected the parameter to be a i32 integer attribute");
        Ok(())
    }
}

/// Gives a param that holds the attribute, whether or not that suits its type.
#[transform_op(
    name = "test_produce_param",
    payload = reads,
    format = "`(` $attr `)` attr-dict `:` type($result)"
)]
struct ProduceParam {
    #[attr]
    attr: Attr,
    #[produces]
    result: Param,
}

impl Apply for ProduceParam {
    fn apply(&self, _: &Ir) -> Outcome<Vec<Attr>> {
        Ok(vec![self.attr])
    }
}

/// Adds a number to each item of a param, or to zero.
#[transform_op(name = "test_add_to_param", payload = reads, format = "($param^ `,`)? $addendum attr-dict")]
struct AddToParam {
    #[reads(constraint = TestParam)]
    param: Option<Param<i32>>,
    #[attr]
    addendum: i32,
    #[produces(constraint = TestParam)]
    result: Param<i32>,
}

impl Apply for AddToParam {
    fn apply(&self, _: &Ir) -> Outcome<Vec<i32>> {
        let terms = self.param.as_deref().unwrap_or(&[0]);
        Ok(terms.iter().map(|term| term.wrapping_add(self.addendum)).collect())
    }
}

/// Counts the ops of the `test` dialect in each target.
#[transform_op(
    name = "test_produce_param_with_number_of_test_ops",
    payload = reads,
    format = "$handle attr-dict `:` type($handle)"
)]
struct CountTestOps {
    #[reads]
    handle: OpHandle,
    #[produces(constraint = TestParam)]
    result: Param<i32>,
}

impl ApplyToEach for CountTestOps {
    fn apply_to_one(&self, root: Op, ir: &Ir) -> Outcome<i32> {
        Ok(root.walk(ir).filter(|op| op.name(ir).dialect() == "test").count() as i32)
    }
}
