//! Transforms of the `affine` dialect.

use transform_dialects::{affine, extrema};
use transform_runtime::prelude::*;

fn is_extremum(ir: &Ir, op: Op) -> bool {
    op.is::<affine::Min>(ir) || op.is::<affine::Max>(ir)
}

fn wrong_target(ir: &Ir, target: Op) -> Failure {
    definite!("target must be affine.min or affine.max").with_note(target.location(ir), "target op")
}

/// Simplifies `affine.min` and `affine.max` ops, given a range for each of some values.
///
/// The ranges are believed. An op of which each term may still be the answer stays as it is.
#[transform_op(
    name = "affine.simplify_bounded_affine_ops",
    payload = modifies,
    format = "$target `with` `[` ($bounded_values^ `:` type($bounded_values))? `]` `within` \
              $lower_bounds `and` $upper_bounds attr-dict `:` type($target)"
)]
pub struct SimplifyBoundedAffineOps {
    /// The ops to simplify.
    #[consumes]
    target: OpHandle,
    /// Ops with one result, of type `index`.
    #[reads]
    bounded_values: Vec<OpHandle>,
    /// For each of those handles, the least that its ops give.
    #[attr]
    lower_bounds: DenseI64,
    /// For each of them, a number that its ops stay below.
    #[attr]
    upper_bounds: DenseI64,
}

impl Verify for SimplifyBoundedAffineOps {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let expected = self.bounded_values.len();
        for (side, found) in
            [("lower", self.lower_bounds.len()), ("upper", self.upper_bounds.len())]
        {
            ensure!(
                found == expected,
                self,
                ir,
                "incorrect number of {side} bounds, expected {expected} but found {found}"
            );
        }
        Ok(())
    }
}

impl Apply for SimplifyBoundedAffineOps {
    fn apply(&self, rw: &mut Rewriter) -> Outcome {
        let mut ranges = Vec::new();
        for (number, handle) in self.bounded_values.iter().enumerate() {
            for &op in handle {
                if op.result_types(rw) != [Type::index()] {
                    let failure = definite!(
                        "expected bounded value handle to point to one or multiple single-result index-typed ops"
                    );
                    return Err(failure.with_note(op.location(rw), "multiple/non-index result"));
                }
                ranges
                    .push((op.result(rw, 0), self.lower_bounds[number]..self.upper_bounds[number]));
            }
        }
        require!(ranges.iter().all(|(_, range)| !range.is_empty()), "a range is empty");
        for &target in &self.target {
            if !is_extremum(rw, target) {
                return Err(wrong_target(rw, target));
            }
            if ranges.iter().any(|(value, _)| *value == target.result(rw, 0)) {
                let failure = definite!("target op result must not be constrained");
                return Err(failure.with_note(target.location(rw), "target/constrained op"));
            }
        }
        for &target in &self.target {
            extrema::simplify(rw, target, &ranges).ok();
        }
        Ok(())
    }
}

/// Drops the terms of `affine.min` and `affine.max` ops that can never be the answer. In an `affine.apply`,
/// replaces with 1 each `ceildiv` that counts the tiles in at most one.
///
/// Fails silenceably if no target can be simplified.
#[transform_op(
    name = "affine.simplify_min_max_affine_ops",
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
pub struct SimplifyMinMaxAffineOps {
    /// The ops to simplify.
    #[consumes]
    target: OpHandle,
}

impl Apply for SimplifyMinMaxAffineOps {
    fn apply(&self, rw: &mut Rewriter) -> Outcome {
        let is_supported = |op: Op| is_extremum(rw, op) || op.is::<affine::Apply>(rw);
        if let Some(&other) = self.target.iter().find(|&&op| !is_supported(op)) {
            return Err(wrong_target(rw, other));
        }
        let mut changed = false;
        for &target in &self.target {
            let outcome = match target.cast::<affine::Apply>(rw) {
                Some(apply) => extrema::simplify_tile_counts(rw, apply),
                None => extrema::simplify(rw, target, &[]),
            };
            changed |= outcome.is_ok();
        }
        require!(changed, "the transform failed to simplify any of the target operations");
        Ok(())
    }
}
