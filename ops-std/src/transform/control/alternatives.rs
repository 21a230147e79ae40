//! `transform.alternatives`.

use transform_runtime::prelude::*;

use super::{body, op_lists, verify_yielded_types};

/// Tries its regions in order, and keeps the changes of the first that succeeds.
///
/// A region that fails silenceably is undone: the payload and all handles are as they were before
/// it, at a cost in proportion to what it changed. If every region fails, so does the op.
///
/// ```mlir
/// transform.sequence failures(propagate) {
/// ^bb0(%root: !transform.any_op):
///   %function = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
///   transform.alternatives %function : !transform.any_op {
///   ^bb0(%scope: !transform.any_op):
///     transform.annotate %scope "undone" : !transform.any_op
///     transform.match.operation_empty %scope : !transform.any_op
///   }, {
///   ^bb0(%scope: !transform.any_op):
///     transform.annotate %scope "kept" : !transform.any_op
///   }
/// }
/// ```
#[transform_op(
    name = "alternatives",
    payload = modifies,
    top_level,
    traits(IsolatedFromAbove),
    terminator = "transform.yield",
    format = "($scope^ `:` type($scope))? (`->` type($results)^)? attr-dict-with-keyword $alternatives"
)]
pub struct Alternatives {
    /// The ops that the regions work on, each isolated from above. Without it, the payload root.
    #[consumes]
    scope: Option<OpHandle>,
    /// What the successful region yields.
    #[produces]
    results: Vec<OpHandle>,
    /// Each takes the scope.
    #[region]
    alternatives: Vec<Region>,
}

impl VerifyRegions for Alternatives {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let message =
            "expects terminator operands to have the same type as results of the operation";
        self.alternatives
            .iter()
            .try_for_each(|&region| verify_yielded_types(ir, self.op(), region, message))
    }
}

impl Interpret for Alternatives {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Vec<Op>>> {
        let scope =
            self.scope.as_ref().map_or_else(|| vec![state.payload_root()], |scope| scope.to_vec());
        for op in &scope {
            let problem = if op.is_ancestor_of(state, self.op()) {
                "scope must not contain the transforms being applied"
            } else if !op.has_trait(state, Trait::IsolatedFromAbove) {
                "only isolated-from-above ops can be alternative scopes"
            } else {
                continue;
            };
            return Err(Failure::definite(problem).with_note(op.location(state), "scope"));
        }
        for &region in &self.alternatives {
            let body = body(state, region)?;
            let outcome = state.attempt(self, |state| {
                state.silenced(|state| {
                    state.run_block(body, vec![scope.clone().into()], FailureMode::Propagate)
                })
            });
            if !outcome.as_ref().is_err_and(Failure::is_silenceable) {
                return outcome.map(op_lists);
            }
        }
        Err(silenceable!("all alternatives failed"))
    }
}
