//! `transform.match.structured` and the predicates that stand in its body.

pub(crate) mod body;
pub(crate) mod loops;
pub(crate) mod operands;

use transform_dialects::linalg::{Structured, StructuredOp};
use transform_runtime::prelude::*;

use loops::*;
use operands::*;

fn structured(ir: &Ir, op: Op) -> Outcome<Structured> {
    Ok(Structured::of(ir, op).ok_or("expected a Linalg op")?)
}

/// Matches a structured op that passes the predicates in the body, which run in order until one
/// fails.
///
/// With `failures(suppress)` the match is optional: it always succeeds, and the results that were
/// not reached are empty.
///
/// ```mlir
/// %rank = transform.match.structured %candidate : (!transform.any_op) -> !transform.param<i64> {
/// ^bb0(%op: !transform.any_op):
///   transform.match.structured.dim %op[-1] {reduction} : !transform.any_op
///   %loops = transform.match.structured.rank %op : (!transform.any_op) -> !transform.param<i64>
///   transform.match.structured.yield %loops : !transform.param<i64>
/// }
/// ```
#[transform_op(
    name = "match.structured",
    payload = reads,
    terminator = "transform.match.structured.yield",
    format = "(`failures` `(` $failure_propagation_mode^ `)`)? $current `:` \
              custom<SemiFunctionType>(type($current), type($outputs)) attr-dict-with-keyword regions"
)]
pub struct MatchStructured {
    /// Exactly one op.
    #[reads]
    current: OpHandle,
    /// Whether a mismatch is a failure. By default it is.
    #[attr]
    failure_propagation_mode: Option<FailureMode>,
    /// What the body yields.
    #[produces]
    outputs: Vec<AnyHandle>,
    /// Takes a handle to the op.
    #[region(arguments = |op, ir| op.operand_types(ir))]
    body: Region,
}

impl Interpret for MatchStructured {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Payload>> {
        let (&[current], Some(body)) = (&self.current[..], self.body.entry(state)) else {
            return Err(definite!(
                "SingleOpMatchOpTrait requires the operand handle to point to a single payload op"
            ));
        };
        let is_structured = current.interface::<dyn StructuredOp>(state).is_some();
        let arguments = vec![Payload::Ops(vec![current])];
        if self.failure_propagation_mode != Some(FailureMode::Suppress) {
            require!(is_structured, "expected a Linalg op");
            state.run_block(body, arguments, FailureMode::Propagate)
        } else if is_structured {
            state.run_block_until_failure(body, arguments)
        } else {
            Ok(self.outputs.iter().map(|output| Payload::empty(output.kind())).collect())
        }
    }
}

impl VerifyRegions for MatchStructured {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let Some(body) = self.body.entry(ir).filter(|body| body.arguments(ir).len() == 1) else {
            return Err(self.error(ir, "expected one body argument"));
        };
        let takes_op = HandleKind::of(body.argument(ir, 0).ty(ir)) == Some(HandleKind::Op);
        ensure!(
            takes_op,
            self,
            ir,
            "expected body argument to implement TransformHandleTypeInterface"
        );

        let only_reads = |op: Op| {
            TransformOpDef::of(op.name(ir)).is_some() && !Effects::of(ir, op).modifies_payload()
        };
        if let Some(op) = body.ops(ir).find(|&op| !only_reads(op) && !is_undeclared(ir, op)) {
            let error = self.error(ir, "expects nested operations to implement MatchOpInterface");
            return Err(error.with_note(op.location(ir), "offending operation"));
        }
        let kinds = |types: Vec<Type>| types.into_iter().map(HandleKind::of).collect::<Vec<_>>();
        let yielded = body.last_op(ir).map(|terminator| kinds(terminator.operand_types(ir)));
        ensure!(
            yielded == Some(kinds(self.result_types(ir))),
            self,
            ir,
            "expects its body to yield one handle of the same kind for each result"
        );
        Ok(())
    }
}

/// Ends the body of a `transform.match.structured` and gives it its results.
#[transform_op(
    name = "match.structured.yield",
    traits(Terminator),
    format = "$handles attr-dict (`:` type($handles)^)?"
)]
pub struct MatchStructuredYield {
    /// One for each result.
    #[reads]
    handles: Vec<AnyHandle>,
}

/// Checks that a predicate is about the op that the enclosing matcher found to be structured.
fn verify_predicate(ir: &Ir, op: Op) -> VerifyResult {
    let in_matcher =
        op.parent_op(ir).is_some_and(|parent| parent.name(ir) == MatchStructured::op_name());
    ensure!(in_matcher, op, ir, "expects parent op to be '{}'", MatchStructured::NAME);
    let matched = op.block(ir).and_then(|body| body.arguments(ir).first().copied());
    ensure!(
        matched == Some(op.operand(ir, 0)),
        op,
        ir,
        "expected predicate to apply to the surrounding structured op"
    );
    Ok(())
}

/// These predicates have no rules of their own.
#[for_ops(
    MatchStructuredRank,
    MatchStructuredNumInputs,
    MatchStructuredNumInits,
    MatchStructuredClassifyContractionDims,
    MatchStructuredClassifyConvolutionDims
)]
impl Verify for Self {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_predicate(ir, self.op())
    }
}
