//! Algorithms that restructure a program and leave it at the same level. The crate root exports each.

mod growth;
pub mod loops;
pub mod scf_conversion;
pub mod shapes;
pub mod structural_conversion;
pub mod tiling;

pub(crate) use growth::check_growth;
