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

mod affine;
mod bufferization;
mod constraints;
mod dlti;
mod func;
mod linalg;
mod memref;
pub mod ops;
mod scf;
mod script;
mod sparse_tensor;
mod targets;
mod tensor;
mod transform;
mod vector;

pub use script::{build_body, build_script};
pub use transform::rewriting::{
    ConversionPatterns, Patterns, ScriptPatterns, TypeConverterBuilder,
};
pub use transform_dialects as dialects;
pub use transform_evaluator as evaluator;
pub use transform_lowering as lowering;
