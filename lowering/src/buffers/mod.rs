//! Where buffers are allocated and freed, and how they cross calls.
//!
//! ```
//! use transform_ir::prelude::*;
//! use transform_lowering::buffers;
//!
//! let text = "func.func @f(%x: f32) -> f32 {
//!   %m = memref.alloc() : memref<f32>
//!   memref.store %x, %m[] : memref<f32>
//!   %y = memref.load %m[] : memref<f32>
//!   return %y : f32
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//!
//! buffers::deallocate(rw, module, buffers::ResultOwnership::Caller)?;
//! assert!(module.display(rw).to_string().contains("memref.dealloc"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod callees;
mod copies;
mod deallocate;
mod flow;
mod hoist;
mod results;
mod stack;

pub use copies::expand_reallocations;
pub use deallocate::{
    ResultOwnership, SimplifyDeallocations, deallocate, insert_deallocations, lower_deallocations,
};
pub use hoist::{hoist_out_of_branches, hoist_out_of_loops};
pub use results::{OutParameters, drop_results_that_are_arguments, results_to_out_parameters};
pub use stack::{StackLimits, promote_to_stack};

use transform_ir::prelude::*;

/// The ops inside `root` that a transform may change, each before those inside it.
fn payload_ops(ir: &Ir, root: Op) -> Vec<Op> {
    let is_payload = |op: Op| !op.is_frozen(ir);
    root.walk_pruned(ir, is_payload).filter(|&op| is_payload(op)).collect()
}

/// Those of the [`payload_ops`] that are a `T`.
fn all_of<T: OpView>(ir: &Ir, root: Op) -> Vec<T> {
    payload_ops(ir, root).into_iter().filter_map(|op| op.cast(ir)).collect()
}
