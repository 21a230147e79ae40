//! The `vector` dialect: n-dimensional SIMD values, and their transfer to and from memory.

mod addressing;
mod attributes;
mod build;
mod canonicalize;
mod combine;
mod construct;
mod contract;
mod interfaces;
mod lanes;
mod mask;
mod memory;
mod position;
mod rearrange;
mod reduce;
mod slice;
mod transfer;
pub mod types;

pub use addressing::outside_mask;
pub use attributes::{Alignment, CombiningKind, IteratorType, Punctuation};
pub use combine::Combine;
pub use construct::{Broadcast, Fma, FromElements, Print, Step, ToElements, VScale};
pub use contract::{Contract, OuterProduct};
pub use lanes::Transfer;
pub use mask::{ConstantMask, CreateMask, Mask, Maskable, Yield};
pub use memory::{
    CompressStore, ExpandLoad, Gather, Load, LoadUnderMask, MaskedLoad, MaskedStore, Scatter,
    Store, StoreUnderMask, TypeCast,
};
pub use position::{Extract, Insert};
pub use rearrange::{BitCast, Deinterleave, Interleave, ShapeCast, Shuffle, Transpose};
pub use reduce::{MultiReduction, Reduction, Scan};
pub use slice::{ExtractStridedSlice, InsertStridedSlice, ScalableExtract, ScalableInsert};
pub use transfer::{TransferRead, TransferWrite};
