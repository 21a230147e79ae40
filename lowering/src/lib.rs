//! The transforms that take a program to a lower level, and the passes that run them.
//!
//! Each function keeps the program's meaning, or returns a `Refusal` and changes nothing. The crate
//! uses only the public API of `transform-ir` and `transform-dialects`, as yours would.
//!
//! ```
//! use transform_ir::prelude::*;
//! use transform_lowering::affine;
//!
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, "affine.for %i = 0 to 8 {}", "loop.mlir", ParseOptions::default())?;
//! affine::lower_all(rw, module)?;
//! assert!(module.display(rw).to_string().contains("scf.for"));
//! # Ok::<(), Diagnostic>(())
//! ```

pub mod affine;
mod blocks;
pub mod bufferize;
pub mod buffers;
pub mod calls;
pub mod casts;
pub mod constants;
pub mod hoist;
pub mod loops;
pub mod vector;
pub mod vectorize;
