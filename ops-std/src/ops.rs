//! The ops, for Rust code that builds a script with [`build_script`](crate::build_script).

pub use crate::annotate::Annotate;
pub use crate::control::Yield;
