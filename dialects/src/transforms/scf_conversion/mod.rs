//! Conversion patterns for the `scf` dialect.

mod control_flow;
mod structural;

pub use control_flow::add_control_flow_patterns;
pub use structural::{add_structural_patterns, add_structural_rules};
