//! Algorithms that restructure a program and leave it at the same level. The crate root exports each.

pub(crate) mod assemble;
pub mod buffers;
pub mod calls;
pub mod convolutions;
pub mod copies;
pub mod elementwise;
pub mod extrema;
pub mod forms;
pub mod generics;
mod growth;
pub mod independence;
pub(crate) mod indexing;
pub mod loops;
pub mod packing;
pub mod padding;
pub mod reductions;
pub mod result_dims;
pub mod scf_conversion;
pub mod shapes;
pub mod slices;
pub mod structural_conversion;
pub mod tensors;
pub mod tiling;
pub mod unit_dims;
pub mod views;

pub(crate) use growth::check_growth;
