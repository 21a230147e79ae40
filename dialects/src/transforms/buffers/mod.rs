//! Transforms of where a temporary buffer lives, and of whether it is needed at all.
//!
//! ```
//! use transform_dialects::{buffers, memref};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%m: memref<4xf32>) {
//!   %stage = memref.alloc() : memref<4xf32>
//!   affine.for %i = 0 to 8 {
//!     memref.copy %m, %stage : memref<4xf32> to memref<4xf32>
//!   }
//!   return
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let alloc = module.walk(rw).find_map(|op| op.cast::<memref::Alloc>(rw)).unwrap();
//!
//! let doubled = buffers::multibuffer(rw, alloc, 2, buffers::Reuse::Check)?;
//! assert_eq!(doubled.memref(rw).ty(rw).to_string(), "memref<2x4xf32>");
//! # Ok::<(), Diagnostic>(())
//! ```

mod forwarding;
mod multibuffer;
mod placement;
mod relayout;
mod unread;

pub use forwarding::forward_transfers;
pub use multibuffer::{Reuse, multibuffer};
pub use placement::{AllocToAlloca, alloca_to_global};
pub(crate) use relayout::replace_with_view;
pub use unread::erase_unread;
