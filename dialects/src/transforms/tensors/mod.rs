//! Pattern sets that replace ops which make tensors with simpler ones.
//!
//! ```
//! use transform_dialects::{tensor, tensors};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f() -> tensor<6xf32> {
//!   %e = tensor.empty() : tensor<2x3xf32>
//!   %c = tensor.collapse_shape %e [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
//!   return %c : tensor<6xf32>
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//!
//! let patterns = PatternSet::of(tensors::FoldEmpty::default());
//! apply_patterns_greedily(rw, module, &patterns, GreedyConfig::default());
//! assert!(!module.walk(rw).any(|op| op.is::<tensor::CollapseShape>(rw)));
//! # Ok::<(), Diagnostic>(())
//! ```

mod concat;
mod constants;
mod empty;

pub use concat::{DecomposeConcat, decompose_concat};
pub use constants::RewriteAsConstant;
pub use empty::FoldEmpty;
