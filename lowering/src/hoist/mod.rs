//! Keeping a vector in a loop-carried value, where each iteration would load and store it, or unpack and
//! repack it.
//!
//! ```
//! use transform_dialects::scf;
//! use transform_ir::prelude::*;
//! use transform_lowering::hoist::{MaybeIdle, hoist_transfers};
//!
//! let text = "func.func @f(%m: memref<4xf32>, %n: index, %pad: f32) {
//!   %c0 = arith.constant 0 : index
//!   %c1 = arith.constant 1 : index
//!   scf.for %i = %c0 to %n step %c1 {
//!     %old = vector.transfer_read %m[%c0], %pad : memref<4xf32>, vector<4xf32>
//!     %new = arith.addf %old, %old : vector<4xf32>
//!     vector.transfer_write %new, %m[%c0] : vector<4xf32>, memref<4xf32>
//!   }
//!   return
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! hoist_transfers(rw, module, MaybeIdle::Guard);
//! let hoisted = module.walk(rw).find_map(|op| op.cast::<scf::For>(rw)).unwrap();
//! assert_eq!(hoisted.iter_args(rw).len(), 1);
//! # Ok::<(), Diagnostic>(())
//! ```

mod barriers;
mod broadcasts;
mod escape;
mod transfers;

use transform_ir::prelude::*;

pub use broadcasts::hoist_broadcasts;
pub use transfers::{MaybeIdle, hoist_transfers};

/// Moves what is invariant out of each loop in `root`, so that the operands of vector ops are too.
fn hoist_invariants(rw: &mut Rewriter, root: Op) {
    let is_loop = |op: &Op| op.interface::<dyn LoopLike>(rw).is_some();
    let loops: Vec<Op> = root.walk_post(rw).filter(is_loop).collect();
    for op in loops {
        licm(rw, op);
    }
}
