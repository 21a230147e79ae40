//! Tests of the payload dialects.

mod arith_folds;
mod arith_meaning;
mod builders;
mod layers;
mod partial_reduction;
mod vector_meaning;
