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
mod layout;
mod mapping;
mod named;
mod order;
mod pack;
mod pack_patterns;
mod scalar;
mod softmax;
mod structured;
mod syntax;
mod verify;
mod winograd;

pub use attributes::{ElementwiseKind, IteratorType, TypeFn, WinogradSize};
pub(crate) use canonicalize::absorb_result_cast;
pub use contraction::{BatchMatmul, BatchReduceMatmul, Contract, Matmul};
pub(crate) use fill::{
    absorb_pad_into_fill, fill_joined_inits, fill_reshaped_init, filled_with,
    insert_without_padding,
};
pub use generic::{Generic, Index, Yield, generalize, interchange};
pub use layout::{Broadcast, Transpose};
pub use mapping::{Elementwise, Map, Reduce};
pub use named::*;
pub use order::OrderedLoops;
pub use pack::{Pack, Packing, Unpack};
pub use softmax::Softmax;
pub use structured::{Family, Structured, StructuredOp};
pub use winograd::{WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform};

use transform_ir::prelude::*;

register_constant_materializer! { "linalg", crate::arith::materialize }

/// The size of a ranked tensor or memref along `dimension`.
pub fn dim(rw: &mut Rewriter, shaped: Value, dimension: usize) -> OpFoldResult {
    if shaped.ty(rw).is_memref() {
        crate::memref::dim(rw, shaped, dimension)
    } else {
        crate::tensor::dim(rw, shaped, dimension)
    }
}
