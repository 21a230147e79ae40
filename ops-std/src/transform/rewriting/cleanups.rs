//! CSE, dead code elimination and loop-invariant code motion.

use transform_runtime::prelude::*;

use super::coverage::has_effects_known_only_upstream;
use super::ensure_outside_script;

/// Replaces each op inside a target by an equivalent one that dominates it, and erases dead ops on the way.
///
/// Handles to a replaced op move to the one that stays. A target that holds the script is a definite failure.
#[transform_op(name = "apply_cse", payload = modifies, reports_tracking, format = "`to` $target attr-dict `:` type($target)")]
pub struct ApplyCse {
    /// The ops whose regions are cleaned up.
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for ApplyCse {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        ensure_outside_script(rw, self.op(), target)?;
        cse(rw, target);
        Ok(())
    }

    fn prefers_fallback(&self, target: Op, ir: &Ir) -> bool {
        has_effects_known_only_upstream(ir, target)
    }
}

/// Erases the ops inside each target that have no effect and no use, and those that only they used.
///
/// Erased ops leave their handles. A target that holds the script is a definite failure.
#[transform_op(name = "apply_dce", payload = modifies, reports_tracking, format = "`to` $target attr-dict `:` type($target)")]
pub struct ApplyDce {
    /// The ops whose regions are cleaned up.
    #[reads]
    target: OpHandle,
}

impl ApplyToEach for ApplyDce {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        ensure_outside_script(rw, self.op(), target)?;
        dce(rw, target);
        Ok(())
    }

    fn prefers_fallback(&self, target: Op, ir: &Ir) -> bool {
        has_effects_known_only_upstream(ir, target)
    }
}

/// Moves before each loop the ops in it that are free of effects, safe to run even if the loop would
/// not, and independent of the iteration.
///
/// The loops are taken in the order of the handle, so list inner ones first to hoist through several.
#[transform_op(name = "apply_licm", payload = modifies, reports_tracking, format = "`to` $target attr-dict `:` type($target)")]
pub struct ApplyLicm {
    /// The loops.
    #[reads]
    target: OpHandle<Implementing<dyn LoopLike>>,
}

impl ApplyToEach for ApplyLicm {
    fn apply_to_one(&self, target: Implementing<dyn LoopLike>, rw: &mut Rewriter) -> Outcome {
        licm(rw, target.op());
        Ok(())
    }

    fn prefers_fallback(&self, target: Op, ir: &Ir) -> bool {
        has_effects_known_only_upstream(ir, target)
    }
}
