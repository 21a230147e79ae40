//! The standard ops of MLIR's Transform dialect.
//!
//! Linking this crate registers them. A binary that names nothing from it must say
//! `use transform_ops_std as _;`. [`build_script`] writes a script in Rust from the structs in [`ops`],
//! and [`Patterns`] is what a new set of patterns implements.
//!
//! ```
//! use transform_ops_std as _;
//! use transform_runtime::testing;
//!
//! testing::apply(r#"transform.annotate %root "my.seen" : !transform.any_op"#, "")
//!     .assert_payload("module attributes {my.seen} {}");
//! ```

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
