//! How the ops that rewrite one structured op report a refusal, in the words that scripts expect.

use transform_dialects::linalg::Structured;
use transform_runtime::prelude::*;

/// "… failed to apply", with the reason and a `note` at `target`.
fn failed(
    ir: &Ir,
    step: Op,
    target: Op,
    note: &'static str,
) -> impl FnOnce(Refusal) -> Failure + use<> {
    let name = step.name(ir);
    let location = target.location(ir);
    move |reason| silenceable!("{name} failed to apply: {reason}").with_note(location, note)
}

/// Reports that `step` does not suit `target`.
pub(super) fn not_applicable(
    ir: &Ir,
    step: Op,
    target: Op,
) -> impl FnOnce(Refusal) -> Failure + use<> {
    failed(ir, step, target, "when applied to this op")
}

/// The same, for a step whose failure ends the run in `mlir-opt`, which words the note differently.
pub(super) fn attempt_failed(
    ir: &Ir,
    step: Op,
    target: Op,
) -> impl FnOnce(Refusal) -> Failure + use<> {
    failed(ir, step, target, "attempted to apply to this op")
}

/// The view of `target`, or a failure that points at it.
pub(super) fn linalg_target(ir: &Ir, target: Op) -> Outcome<Structured> {
    let refusal = || refusal!("expected LinalgOp target").at(target.location(ir));
    Ok(Structured::of(ir, target).ok_or_else(refusal)?)
}

/// Rewrites each of the `targets`, which `rewrite` gets with its position, or none if one fails.
pub(super) fn rewrite_all<T: Copy + Into<Op>>(
    rw: &mut Rewriter,
    targets: &[T],
    mut rewrite: impl FnMut(&mut Rewriter, usize, T) -> Outcome,
) -> Outcome {
    rw.try_or_rollback(|rw| {
        for (position, &target) in targets.iter().enumerate() {
            require!(
                !target.into().is_erased(rw),
                "a target was replaced along with an earlier one"
            );
            rewrite(rw, position, target)?;
        }
        Ok(())
    })
}
