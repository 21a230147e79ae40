//! Algorithms that restructure a program and leave it at the same level. The crate root exports each.

pub mod loops;
pub mod scf_conversion;
pub mod tiling;
