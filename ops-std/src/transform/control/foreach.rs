//! `transform.foreach`.

use rustc_hash::FxHashSet;
use transform_runtime::prelude::*;

use super::{body, collectors, current, same_kind, terminator};
use crate::ops::{
    Cast, MergeHandles, NumAssociations, ParamConstant, SplitHandle, StructuredMatch, Yield,
};

/// Runs its body once for each item of its targets, which it goes through side by side.
///
/// Each result is the concatenation of what the iterations yield. A target is consumed if the body
/// consumes its argument. An item that an earlier iteration replaced is given as its replacement,
/// and one that was erased as an empty handle.
///
/// ```mlir
/// transform.sequence failures(propagate) {
/// ^bb0(%root: !transform.any_op):
///   %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
///   %parents = transform.foreach %loops : !transform.any_op -> !transform.any_op {
///   ^bb0(%loop: !transform.any_op):
///     %parent = transform.get_parent_op %loop : (!transform.any_op) -> !transform.any_op
///     transform.yield %parent : !transform.any_op
///   }
/// }
/// ```
#[transform_op(
    name = "foreach",
    payload = derived,
    terminator = "transform.yield",
    format = "$targets oilist(`with_zip_shortest` $with_zip_shortest) `:` type($targets)
              (`->` type($results)^)? $body attr-dict"
)]
pub struct Foreach {
    /// The lists to go through.
    #[reads]
    targets: Vec<AnyHandle>,
    /// Stops at the end of the shortest target, where different lengths are otherwise a failure.
    #[attr]
    with_zip_shortest: bool,
    /// All that the iterations yield.
    #[produces]
    results: Vec<AnyHandle>,
    /// Takes one item of each target.
    #[region(arguments = |op, ir| op.operand_types(ir))]
    body: Region,
}

impl Foreach {
    fn iteration_count(&self) -> Outcome<usize> {
        let lengths = self.targets.iter().map(|target| target.payload().len());
        if self.with_zip_shortest {
            return Ok(lengths.min().unwrap_or(0));
        }
        let count = lengths.clone().next().unwrap_or(0);
        for (number, length) in lengths.enumerate() {
            require!(
                length == count,
                "prior targets' payload size ({count}) differs from payload size ({length}) of target #{number}"
            );
        }
        Ok(count)
    }

    /// Whether the fallback can run the whole loop, in one process where each iteration would take one.
    ///
    /// Its `foreach` does not follow the items that it has yet to visit, so no iteration may be able to
    /// reach another's.
    fn suits_fallback(&self, state: &TransformState, body: Block) -> bool {
        let narrowing = [
            Cast::op_name(),
            MergeHandles::op_name(),
            NumAssociations::op_name(),
            ParamConstant::op_name(),
            SplitHandle::op_name(),
            StructuredMatch::op_name(),
            Yield::op_name(),
        ];
        let (delegated, native): (Vec<Op>, Vec<Op>) =
            body.ops(state).partition(|&step| state.always_delegates(step));
        let stays_within_item = |&handle: &Value| {
            handle.block(state) == Some(body)
                || HandleKind::of(handle.ty(state)) == Some(HandleKind::Param)
        };
        !delegated.is_empty()
            && native.iter().all(|step| narrowing.contains(&step.name(state)))
            && body.ops(state).flat_map(|step| step.operands(state)).all(stays_within_item)
            && self.has_separate_items(state)
    }

    /// Whether the items are params, and ops of which none is or holds another, or the script.
    fn has_separate_items(&self, ir: &Ir) -> bool {
        let mut ops = FxHashSet::default();
        let is_new = |item| match item {
            Item::Op(op) => ops.insert(op) && op.name(ir).dialect() != "transform",
            Item::Value(_) => false,
            Item::Param(_) => true,
        };
        self.targets.iter().flat_map(|target| target.payload().items()).all(is_new)
            && ops
                .iter()
                .chain([&self.op()])
                .all(|op| !op.ancestors(ir).any(|outer| ops.contains(&outer)))
    }
}

impl VerifyRegions for Foreach {
    fn verify_regions(&self, ir: &Ir) -> VerifyResult {
        let arguments = self.body.arguments(ir);
        ensure!(
            self.targets.len() == arguments.len(),
            self,
            ir,
            "expects the same number of targets as the body has block arguments"
        );
        ensure!(
            self.targets
                .iter()
                .zip(arguments)
                .all(|(target, argument)| target.ty() == argument.ty(ir)),
            self,
            ir,
            "expects co-indexed targets and the body's block arguments to have the same op/value/param type"
        );
        let end = terminator(ir, self.body).ok_or_else(|| self.error(ir, "expects a body"))?;
        let yielded = end.operand_types(ir);
        ensure!(
            self.results.len() == yielded.len(),
            self,
            ir,
            "expects the same number of results as the yield terminator has operands"
        );
        ensure!(
            self.results
                .iter()
                .zip(yielded)
                .all(|(result, yielded)| same_kind(result.ty(), yielded)),
            self,
            ir,
            "expects co-indexed results and yield operands to have the same op/value/param type"
        );
        Ok(())
    }
}

impl DeriveEffects for Foreach {
    fn derive_effects(&self, ir: &Ir, effects: &mut Effects) {
        effects.run_region(ir, self.body, self.targets.iter().map(AnyHandle::value));
    }
}

impl Interpret for Foreach {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Payload>> {
        let body = body(state, self.body)?;
        let count = self.iteration_count()?;
        if count > 1 && state.has_fallback() && self.suits_fallback(state, body) {
            return Err(Failure::unsupported("the body runs in the fallback"));
        }
        let mut iterations = vec![Vec::new(); count];
        for target in &self.targets {
            for (arguments, item) in iterations.iter_mut().zip(target.payload().items()) {
                arguments.push(state.track(item));
            }
        }
        let results = collectors(state, &self.results);
        for arguments in iterations {
            let yielded =
                state.run_block(body, current(state, &arguments), FailureMode::Propagate)?;
            results
                .iter()
                .zip(&yielded)
                .try_for_each(|(&all, more)| state.extend_tracked(all, more))?;
        }
        Ok(current(state, &results))
    }
}
