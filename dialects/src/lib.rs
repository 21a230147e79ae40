//! MLIR payload dialects with their folds, loop transforms and tiling.

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod cf;
pub mod destination_style;
pub mod func;
pub mod index;
pub mod linalg;
mod loop_like;
pub mod loops;
pub mod math;
pub mod memref;
pub mod pdl;
pub mod reshape;
pub mod scf;
pub mod scf_conversion;
pub mod slice;
pub mod tensor;
pub mod tiling;
pub mod ub;
pub mod vector;

#[doc(hidden)]
pub use transform_ir as __ir;
