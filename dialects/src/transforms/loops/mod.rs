//! Loop transforms.
//!
//! Each function either keeps the meaning of the program, or changes nothing and returns a
//! [`Refusal`](transform_ir::Refusal) that says why.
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
mod fuse;
mod hoist;
mod jam;
mod lower;
mod outline;
mod peel;
mod pipeline;
mod simplify;
mod unroll;

pub use coalesce::coalesce;
pub use fuse::fuse_siblings;
pub use hoist::{carry_between, ensure_runs, hoist_invariant_subsets};
pub use jam::unroll_and_jam;
pub use lower::{
    forall_to_for, forall_to_parallel, parallel_to_for, promote_if_one_iteration, take_branch,
};
pub use outline::{Outlined, Outliner};
pub use peel::{Peeled, peel_first, peel_last};
pub use pipeline::{Schedule, pipeline, schedule_by_latency};
pub use simplify::{LoopCanonicalization, add_loop_canonicalization};
pub use unroll::unroll;
