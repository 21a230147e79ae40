//! Lowering the `affine` dialect to `arith`, `scf`, `memref` and `vector`.
//!
//! ```text
//! affine.for %i = 0 to %n { affine.load %m[%i + 1] }
//!   becomes
//! scf.for %i = %c0 to %n step %c1 { %j = arith.addi %i, %c1;  memref.load %m[%j] }
//! ```

mod arithmetic;
mod control;
mod digits;
mod memory;

use transform_ir::prelude::*;

pub(crate) use arithmetic::lower_apply;
pub use arithmetic::{LowerArithmetic, expand_expr, expand_map};
pub use control::LowerControl;
pub use digits::ExpandIndexOps;
pub use memory::LowerAccesses;

/// Lowers every op of the `affine` dialect.
#[pattern_set(includes(LowerArithmetic, LowerControl, LowerAccesses, ExpandIndexOps))]
pub struct LowerAffine;

/// Lowers every `affine` op inside `root`, and touches nothing else.
///
/// # Errors
/// If a map divides by a constant that is not positive. Nothing has changed then.
pub fn lower_all(rw: &mut Rewriter, root: Op) -> Result<(), Refusal> {
    let is_affine = |op: &Op| {
        op.name(rw).dialect() == "affine"
            && !op.has_trait(rw, Trait::Terminator)
            && !op.is_frozen(rw)
    };
    let ops: Vec<Op> = root.walk(rw).filter(is_affine).collect();
    let patterns = PatternSet::of(LowerAffine);
    rw.try_or_rollback(|rw| {
        for op in ops {
            if op.is_erased(rw) || matches!(rw.try_fold(op), Folded::Replaced(_)) {
                continue;
            }
            if !patterns.apply_once(op, rw) {
                let refusal = refusal!("failed to legalize operation '{}'", op.name(rw));
                let location = op.location(rw);
                let reason = "a divisor is not positive, or a reduction has no neutral element";
                return Err(refusal.at(location).with_note(location, reason));
            }
        }
        Ok(())
    })
}

/// Lowers the ops of the affine dialect to arith, scf, memref and vector.
#[pass(name = "lower-affine")]
struct LowerAffinePass;

impl Pass for LowerAffinePass {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        Ok(lower_all(rw, root)?)
    }
}

/// Lowers affine.delinearize_index and affine.linearize_index to arith.
#[pass(name = "affine-expand-index-ops", patterns = ExpandIndexOps)]
struct AffineExpandIndexOps;
