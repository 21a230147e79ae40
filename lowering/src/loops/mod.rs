//! Lowering whole-array ops to loops, and loops to simpler loops and to branches.

mod control_flow;
mod elementwise;
mod structured;

pub use elementwise::{ElementwiseToLinalg, elementwise_to_generic};
pub use structured::{LoopStyle, lower_structured};
