//! A named sequence in its role as a matcher.

use transform_runtime::prelude::*;

use crate::transform::select::MatchOperationName;

pub(super) struct Matcher {
    body: Block,
    /// The only ops that can match, if the first step says so. Most matchers start that way, and
    /// then most ops are ruled out without running anything.
    names: Option<Vec<OpName>>,
}

impl Matcher {
    pub fn new(ir: &Ir, body: Block) -> Self {
        let candidate =
            body.arguments(ir).first().copied().filter(|op| op.ty(ir) == types::any_op());
        let test = body.first_op(ir).and_then(|step| MatchOperationName::decode(ir, step));
        let test = test.filter(|test| Some(test.operand(ir, 0)) == candidate);
        let names =
            test.map(|test| test.payload_op_names().iter().map(|name| OpName::get(name)).collect());
        Self { body, names }
    }

    pub fn may_match(&self, name: OpName) -> bool {
        self.names.as_ref().is_none_or(|names| names.contains(&name))
    }

    /// What the matcher yields for `op` and `inputs`, if it matches.
    pub fn run(
        &self,
        state: &mut TransformState,
        op: Op,
        inputs: &[Tracked],
    ) -> Outcome<Option<Vec<Payload>>> {
        // A matcher can still erase ops through a sequence that it includes.
        if op.is_erased(state) || !self.may_match(op.name(state)) {
            return Ok(None);
        }
        let inputs = inputs.iter().map(|&input| state.tracked(input));
        let arguments: Vec<Payload> = std::iter::once(vec![op].into()).chain(inputs).collect();
        state.try_match(self.body, arguments)
    }
}
