//! Transforms of the `affine` dialect.

use transform_runtime::prelude::*;

/// Simplifies `affine.min` and `affine.max` ops, given a range for each of some values.
#[transform_op(
    name = "affine.simplify_bounded_affine_ops",
    upstream_only,
    payload = modifies,
    format = "$target `with` `[` ($bounded_values^ `:` type($bounded_values))? `]` `within` \
              $lower_bounds `and` $upper_bounds attr-dict `:` type($target)"
)]
struct SimplifyBoundedAffineOps {
    #[consumes]
    target: OpHandle,
    #[reads]
    bounded_values: Vec<OpHandle>,
    #[attr]
    lower_bounds: DenseI64,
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

/// Drops the terms of `affine.min` and `affine.max` ops that can never be the answer.
#[transform_op(
    name = "affine.simplify_min_max_affine_ops",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` type($target)"
)]
struct SimplifyMinMaxAffineOps {
    #[consumes]
    target: OpHandle,
}
