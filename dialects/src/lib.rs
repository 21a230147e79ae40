//! MLIR payload dialects with their folds, loop transforms and tiling.
//!
//! Each dialect is a module, and each of its ops a typed view of an `Op`. Linking the crate registers
//! them all. Below them are the [`interfaces`] through which generic code sees any op, and the
//! [`analysis`] built on those. Above them are the algorithms, such as [`loops`] and [`tiling`].
//!
//! ```
//! use transform_dialects::scf;
//! use transform_ir::prelude::*;
//!
//! let text = "%c2 = arith.constant 2 : index
//!             %c8 = arith.constant 8 : index
//!             scf.for %i = %c2 to %c8 step %c2 {}";
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, text, "loop.mlir", Default::default())?;
//! let found = module.walk(&rw).find_map(|op| op.cast::<scf::For>(&rw)).unwrap();
//! assert_eq!(found.trip_count(&rw), Some(3));
//! # Ok::<(), Diagnostic>(())
//! ```

pub mod affine;
pub mod analysis;
pub mod arith;
pub mod bufferization;
pub mod cf;
pub mod complex;
pub mod dlti;
mod foreign;
pub mod func;
pub mod index;
pub mod interfaces;
pub mod linalg;
pub mod math;
pub mod memref;
pub mod ml_program;
pub mod pdl;
pub mod scf;
pub mod tensor;
mod transforms;
pub mod ub;
pub mod vector;

pub use interfaces::{destination_style, reshape, slice};
pub use transforms::*;

#[doc(hidden)]
pub use transform_ir as __ir;
