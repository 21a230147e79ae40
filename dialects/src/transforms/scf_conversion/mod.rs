//! Conversion patterns for the `scf` dialect.

mod control_flow;
mod structural;

pub use control_flow::LowerToControlFlow;
pub use structural::ConvertCarriedValues;
