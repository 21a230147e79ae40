//! The limit on how many ops one step may create.

use transform_ir::prelude::*;

/// Checks that this step may still create that many `copies` of `op`.
pub(crate) fn check_growth(rw: &Rewriter, op: Op, copies: u64) -> Result<(), Refusal> {
    // Each copy also takes some index arithmetic.
    let created = (op.walk(rw).count() as u64 + 1).saturating_mul(copies);
    require!(
        usize::try_from(created).is_ok_and(|created| rw.may_create(created)),
        "that would create more than {} ops in one step; --max-created-ops raises the limit",
        rw.limits().created_ops
    );
    Ok(())
}
