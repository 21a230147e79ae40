//! The `ml_program` dialect: the weights and other state of a machine-learning model, and functions
//! whose ops are ordered by tokens.
//!
//! ```
//! use transform_dialects::ml_program;
//! use transform_ir::prelude::*;
//!
//! let text = "ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
//!             %seed = ml_program.global_load @seed : tensor<i64>";
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, text, "model.mlir", Default::default())?;
//! let load = module.walk(&rw).find_map(|op| op.cast::<ml_program::Load>(&rw)).unwrap();
//! let global = ml_program::Global::find(&rw, *load, load.global(&rw)).unwrap();
//! assert!(global.is_mutable(&rw));
//! # Ok::<(), Diagnostic>(())
//! ```

mod access;
mod function;
mod global;

pub use access::*;
pub use function::*;
pub use global::*;
