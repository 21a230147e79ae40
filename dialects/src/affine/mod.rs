//! The `affine` dialect: loops, branches, index arithmetic and memory accesses described by affine maps.
//!
//! [`apply_folded`], [`min_folded`] and [`max_folded`] are the way to do index arithmetic in a
//! transform: they merge chains of `affine.apply`, and create no op when the answer is already at hand.
//!
//! ```
//! use transform_dialects::affine;
//! use transform_ir::prelude::*;
//!
//! let rw = &mut Rewriter::new();
//! let tiles = AffineMap::new(1, 0, &[AffineExpr::dim(0).ceil_div(AffineExpr::constant(8))]);
//! let count = affine::apply_folded(rw, tiles, &[OpFoldResult::index(20)]);
//! assert_eq!(count.constant_int(rw), Some(3));
//! ```

mod apply;
mod branch;
mod digits;
mod dma;
mod for_loop;
mod interfaces;
mod linearize;
mod linearize_patterns;
mod loop_bounds;
mod memory;
mod parallel;
mod syntax;
mod validity;
mod value_map;

pub use apply::{Apply, MapOp, Max, Min, apply_folded, max_folded, min_folded};
pub use branch::{If, Yield};
pub use dma::{Dma, DmaStart, DmaWait};
pub use for_loop::For;
pub use linearize::{DelinearizeIndex, Disjoint, LinearizeIndex};
pub use memory::{Load, Prefetch, Store, VectorLoad, VectorStore};
pub use parallel::Parallel;
pub use validity::{is_valid_dim, is_valid_symbol};
pub use value_map::ValueMap;
pub(crate) use value_map::must_be_dim;

transform_ir::register_constant_materializer! { "affine", crate::arith::materialize }
