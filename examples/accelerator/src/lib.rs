//! The dialect of a made-up accelerator, which multiplies small tiles of floats in its registers.
//!
//! ```text
//! linalg.matmul  ->  acme.matmul  ->  loops of acme.load, acme.mma, acme.store  ->  vector ops
//!            offload           tile, UseTiles                              SplitTiles
//! ```
//!
//! The project's `docs/tutorial-dialect.md` walks through it, from [`types`] to [`schedule`].

pub mod lower;
pub mod matmul;
pub mod offload;
pub mod ops;
pub mod schedule;
pub mod types;
