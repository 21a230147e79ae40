//! The `vector` dialect. A scalable vector is an array of the length that it has in this run.

mod elements;
mod mask;
mod memory;
mod reduce;
mod transfer;

pub(super) use memory::{load_vector, store_vector};
