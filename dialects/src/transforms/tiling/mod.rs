//! Tiling, fusion and splitting, for any op that implements [`Tileable`].
//!
//! Each function here keeps the program's meaning, or returns a [`Refusal`] and changes nothing.

mod carried;
mod cleanup;
mod containing;
mod continuous;
mod coverage;
mod fuse;
pub(crate) mod index;
mod interface;
pub(crate) mod loops;
mod order;
mod pack;
mod pad;
mod softmax;
mod split;
mod structured;
mod tile;
mod winograd;

pub use cleanup::{TilingCanonicalization, add_tiling_canonicalizations};
pub use containing::{FusedInto, fuse_into_containing_op};
pub use continuous::{Chunk, continuous_sizes, static_continuous_sizes};
pub use fuse::tile_and_fuse;
pub(crate) use interface::require_sliceable;
pub use interface::{Tile, Tileable, TiledOp, tileable};
pub use split::{MultiSizes, lower_to_loops, multi_sizes, split, static_multi_sizes};
pub(crate) use tile::check_size;
pub use tile::{LoopKind, MAX_TILE_SIZE, Tiled, Tiling, scalarize, tile};
pub use transform_ir::Refusal;
