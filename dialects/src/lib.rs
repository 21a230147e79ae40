//! MLIR payload dialects with their folds, loop transforms and tiling.

pub mod arith;
pub mod cf;
pub mod func;
pub mod index;
pub mod math;
pub mod memref;
pub mod reshape;
pub mod slice;
pub mod ub;
