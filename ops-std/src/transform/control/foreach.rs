//! `transform.foreach`.

use transform_runtime::prelude::*;

use super::{body, collectors, current, same_kind, terminator};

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
    #[region]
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
        let mut iterations = vec![Vec::new(); self.iteration_count()?];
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
