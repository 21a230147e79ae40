//! Tests of the payload dialects.

mod arith_folds;
mod arith_meaning;
mod builders;
mod layers;
mod vector_meaning;
