//! The `memref` dialect: allocation of buffers, access to them, and views of them.

mod access;
mod allocation;
mod atomic;
mod cast;
mod dma;
mod global;
mod interfaces;
mod metadata;
mod reinterpret;
mod reshape;
mod reshape_patterns;
mod subview;
mod types;

pub use access::*;
pub use allocation::*;
pub use atomic::*;
pub use cast::*;
pub use dma::*;
pub use global::*;
pub use metadata::*;
pub use reinterpret::*;
pub use reshape::*;
pub use subview::*;
pub(crate) use types::layout_symbols;
pub use types::{element_bytes, has_identity_layout};
