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
mod match_structured;
mod navigation;
pub mod ops;
mod params;
mod passes;
mod pdl;
mod positions;
mod rewriting;
mod script;
mod select;
mod structured;
mod tune;
mod upstream;

pub use rewriting::{ConversionPatterns, Patterns, TypeConverterBuilder};
pub use script::{build_body, build_script};
pub use transform_dialects as dialects;
