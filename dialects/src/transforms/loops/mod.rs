//! Loop transforms.
//!
//! Each function either keeps the meaning of the program, or changes nothing and returns the reason
//! as a [`Diagnostic`] at the payload op that stands in the way.
//!
//! ```
//! use transform_dialects::{loops, scf};
//! use transform_ir::prelude::*;
//!
//! let rw = &mut Rewriter::new();
//! let source = "func.func @clear(%buffer: memref<8xindex>) {
//!   %c0 = arith.constant 0 : index
//!   %c1 = arith.constant 1 : index
//!   %c8 = arith.constant 8 : index
//!   scf.for %i = %c0 to %c8 step %c1 {
//!     memref.store %c0, %buffer[%i] : memref<8xindex>
//!   }
//!   return
//! }";
//! let module = parse_source(rw, source, "clear.mlir", ParseOptions::default())?;
//! let target = module.walk(rw).find_map(|op| op.cast::<scf::For>(rw)).unwrap();
//!
//! loops::unroll(rw, *target, 4)?;
//! assert_eq!(target.trip_count(rw), Some(2));
//! # Ok::<(), Diagnostic>(())
//! ```

mod coalesce;
mod counted;
mod dependence;
mod fuse;
mod hoist;
mod jam;
mod lower;
mod outline;
mod peel;
mod prover;
mod simplify;
mod unroll;

use transform_ir::prelude::*;

pub use coalesce::coalesce;
pub use fuse::fuse_siblings;
pub use hoist::hoist_invariant_subsets;
pub use jam::unroll_and_jam;
pub use lower::{
    forall_to_for, forall_to_parallel, parallel_to_for, promote_if_one_iteration, take_branch,
};
pub use outline::{Outlined, Outliner};
pub use peel::{Peeled, peel_first, peel_last};
pub(crate) use prover::proves_positive;
pub use simplify::add_loop_canonicalization;
pub use unroll::unroll;

/// The reason why a transform leaves `op` alone.
fn refusal(op: Op, ir: &Ir, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(op.location(ir), reason)
}

/// Checks that this step may still create that many `copies` of `op`.
pub(crate) fn check_growth(rw: &Rewriter, op: Op, copies: u64) -> Result<(), String> {
    // Each copy also takes some index arithmetic.
    let created = (op.walk(rw).count() as u64 + 1).saturating_mul(copies);
    if usize::try_from(created).is_ok_and(|created| rw.may_create(created)) {
        return Ok(());
    }
    Err(format!(
        "that would create more than {} ops in one step; --max-created-ops raises the limit",
        rw.limits().created_ops
    ))
}

/// Returns a [`refusal`] unless the condition holds.
macro_rules! refuse_unless {
    ($condition:expr, $op:expr, $ir:expr, $($reason:tt)+) => {
        if !$condition {
            return Err($crate::loops::refusal($op.into(), $ir, format_args!($($reason)+)));
        }
    };
}
use refuse_unless;
