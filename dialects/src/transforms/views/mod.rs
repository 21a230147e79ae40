//! Pattern sets that move address arithmetic between the views of a buffer and their users.
//!
//! ```
//! use transform_dialects::{memref, views};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%m: memref<16xf32>, %i: index) -> f32 {
//!   %part = memref.subview %m[4] [8] [1] : memref<16xf32> to memref<8xf32, strided<[1], offset: 4>>
//!   %x = memref.load %part[%i] : memref<8xf32, strided<[1], offset: 4>>
//!   return %x : f32
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//!
//! apply_patterns_greedily(rw, module, &PatternSet::of(views::FoldAliases), GreedyConfig::default());
//! assert!(!module.walk(rw).any(|op| op.is::<memref::SubView>(rw)));
//! # Ok::<(), Diagnostic>(())
//! ```

mod addresses;
mod fold;
mod layout;
mod metadata;
mod reshape;

pub use addresses::ExtractAddresses;
pub use fold::FoldAliases;
pub use metadata::ExpandStridedMetadata;
pub use reshape::ExpandReshape;
