//! Pattern sets that simplify vector ops, and lower them to simpler ones.

mod permutation;
mod sink;
mod to_contract;

pub use permutation::LowerTransferPermutations;
pub use sink::SinkOps;
pub use to_contract::{FoldArithExtension, ReductionToContract};
