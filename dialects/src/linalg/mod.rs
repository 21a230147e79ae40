//! The `linalg` dialect: loop nests over whole tensors or buffers, described by affine maps.
//!
//! Most of its ops are *structured*; [`Structured`] shows any of them in the same way.

mod attributes;
mod canonicalize;
pub mod classify;
mod contraction;
mod fill;
mod formula;
mod generic;
mod hooks;
mod layout;
mod mapping;
mod named;
mod order;
mod pack;
mod pack_patterns;
mod scalar;
pub(crate) mod sliding;
mod softmax;
mod structured;
mod syntax;
mod verify;
mod window;
mod winograd;

pub use attributes::{ElementwiseKind, IteratorType, TypeFn, WinogradSize};
pub use contraction::{BatchMatmul, BatchReduceMatmul, Contract, ContractionOp, Matmul};
pub use generic::{Generic, Index, Yield, generalize, interchange};
pub use layout::{Broadcast, LayoutOp, Transpose};
pub use mapping::{Elementwise, Map, Reduce};
pub use named::*;
pub use order::OrderedLoops;
pub use pack::{Pack, Packing, Unpack};
pub use softmax::Softmax;
pub use structured::{Family, Structured, StructuredOp};
pub use window::*;
pub use winograd::{
    WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform, WinogradTransform,
};

use transform_ir::prelude::*;

register_constant_materializer! { "linalg", crate::complex::materialize }

/// The size of a ranked tensor or memref along `dimension`.
pub fn dim(rw: &mut Rewriter, shaped: Value, dimension: usize) -> OpFoldResult {
    if shaped.ty(rw).is_memref() {
        crate::memref::dim(rw, shaped, dimension)
    } else {
        crate::tensor::dim(rw, shaped, dimension)
    }
}
