//! Tiling, fusion and splitting, for any op that implements [`Tileable`].
//!
//! Each function here keeps the program's meaning, or returns a [`Refusal`] and changes nothing.

mod carried;
mod cleanup;
mod containing;
mod coverage;
mod fuse;
mod index;
mod interface;
mod loops;
mod order;
mod pack;
mod pad;
mod softmax;
mod split;
mod structured;
mod tile;

pub use cleanup::{TilingCanonicalization, add_tiling_canonicalizations};
pub use containing::{FusedInto, fuse_into_containing_op};
pub use fuse::tile_and_fuse;
pub use interface::{Tile, Tileable, TiledOp, tileable};
pub use split::{MultiSizes, lower_to_loops, multi_sizes, split, static_multi_sizes};
pub use tile::{LoopKind, MAX_TILE_SIZE, Tiled, Tiling, scalarize, tile};
pub use transform_ir::Refusal;
