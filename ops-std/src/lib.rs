//! The standard ops of MLIR's Transform dialect.
//!
//! Linking this crate registers them. A binary that names nothing from it must say
//! `use transform_ops_std as _;`.

mod annotate;
mod apply_pass;
mod control;
mod debug;
mod dialect_attributes;
mod handles;
mod loops;
mod navigation;
mod params;
mod passes;
pub mod positions;
mod select;
mod tune;

pub use transform_dialects as dialects;
