//! The `linalg` dialect.

mod contraction;
mod independence;
mod pack;
mod softmax;
mod structured;
mod winograd;

pub(crate) use structured::compile_structured;
