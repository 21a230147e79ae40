//! Storing the operands of an op tile by tile, and lowering the ops that change such layouts.
//!
//! ```text
//! c[i, j] += a[i, k] * b[k, j]
//!   becomes, with k packed by 4,
//! c[i, j] += pack(a)[i, k, k0] * pack(b)[k, j, k0]
//! ```

mod decompose;
mod fold;
mod greedy;
mod layout;
mod lower;
mod pack;
mod transpose;

pub use decompose::DecomposePackUnpack;
pub use fold::{FoldIntoPackAndUnpack, FoldPackUnpackIntoEmpty};
pub use greedy::{MatmulPacking, pack_as_matmul};
pub use lower::{LoweredPack, LoweredUnpack, lower_pack, lower_unpack};
pub use pack::{Packed, pack};
pub use transpose::{TransposedPack, transpose_pack};
