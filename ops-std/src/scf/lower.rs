//! Ops that replace a loop or a branch with a simpler kind, or with its body.

use transform_dialects::{loops, scf};
use transform_runtime::prelude::*;

/// The handle's one op, which must be a `T`.
fn single_payload<T: OpView>(handle: &OpHandle, ir: &Ir) -> Outcome<T> {
    let &[op] = &handle[..] else { return Err(silenceable!("expected a single payload op")) };
    op.cast(ir).ok_or_else(|| {
        silenceable!("expected the payload to be {}", T::NAME)
            .with_note(op.location(ir), "payload op")
    })
}

fn require_one_result(results: &[OpHandle], target: Op, ir: &Ir) -> Outcome {
    match results.len() {
        1 => Ok(()),
        count => Err(silenceable!("op expects one result, given {count}")
            .with_note(target.location(ir), "payload op")),
    }
}

#[transform_op(payload = modifies, format = "$target attr-dict `:` functional-type(operands, results)")]
#[members(
    /// Turns an `scf.forall` into nested `scf.for` loops. There is one result for each, outermost first.
    ///
    /// Fails silenceably if the loop has shared outputs.
    ForallToFor(name = "loop.forall_to_for"),

    /// Turns an `scf.forall` into an `scf.parallel`, which is the one result.
    ///
    /// Fails silenceably if the loop has shared outputs.
    ForallToParallel(name = "loop.forall_to_parallel"),

    /// Turns an `scf.parallel` into nested `scf.for` loops. The one result is the outermost.
    ///
    /// Reductions become loop-carried values.
    ParallelForToNestedFors(name = "loop.parallel_for_to_nested_fors"),
)]
pub struct LoopLowering {
    /// Exactly one loop.
    #[consumes]
    target: OpHandle,
    /// What it became.
    #[produces]
    transformed: Vec<OpHandle>,
}

impl Apply for ForallToFor {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Vec<Op>>> {
        let target: scf::Forall = single_payload(&self.target, rw)?;
        let (results, rank) = (self.transformed.len(), target.rank(rw));
        if results != rank && target.outputs(rw).is_empty() {
            let failure = silenceable!(
                "op expects as many results ({results}) as payload has induction variables ({rank})"
            );
            return Err(failure.with_note(target.location(rw), "payload op"));
        }
        Ok(loops::forall_to_for(rw, target)?.into_iter().map(|op| vec![*op]).collect())
    }
}

impl Apply for ForallToParallel {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Vec<Op>>> {
        let target: scf::Forall = single_payload(&self.target, rw)?;
        require_one_result(&self.transformed, *target, rw)?;
        Ok(vec![vec![*loops::forall_to_parallel(rw, target)?]])
    }
}

impl Apply for ParallelForToNestedFors {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Vec<Op>>> {
        let target: scf::Parallel = single_payload(&self.target, rw)?;
        require_one_result(&self.transformed, *target, rw)?;
        Ok(vec![vec![*loops::parallel_to_for(rw, target)[0]]])
    }
}

/// Replaces each `scf.for`, `scf.forall` or `affine.for` that is known to run once with its body.
/// Other loops stay as they are.
#[transform_op(name = "loop.promote_if_one_iteration", payload = modifies, format = "$target attr-dict `:` type($target)")]
pub struct PromoteIfOneIteration {
    /// The loops.
    #[consumes]
    target: OpHandle<Implementing<dyn LoopLike>>,
}

impl ApplyToEach for PromoteIfOneIteration {
    fn apply_to_one(&self, target: Implementing<dyn LoopLike>, rw: &mut Rewriter) -> Outcome {
        loops::promote_if_one_iteration(rw, target.op());
        Ok(())
    }
}

/// Replaces each `scf.if` with its `then` branch, or with its `else` branch.
///
/// The script vouches that the condition always picks that branch: nothing checks it. Handles to ops
/// in the branch stay valid. Fails definitely if there is no such branch.
#[transform_op(
    name = "scf.take_assumed_branch",
    payload = modifies,
    format = "$target (`take_else_branch` $take_else_branch^)? attr-dict `:` functional-type(operands, results)"
)]
pub struct TakeAssumedBranch {
    /// The branches.
    #[reads]
    target: OpHandle<scf::If>,
    /// Keeps the `else` branch.
    #[attr]
    take_else_branch: bool,
}

impl ApplyToEach for TakeAssumedBranch {
    fn apply_to_one(&self, target: scf::If, rw: &mut Rewriter) -> Outcome {
        loops::take_branch(rw, target, !self.take_else_branch)
            .map_err(|reason| Failure::definite(reason.message()))
    }
}
