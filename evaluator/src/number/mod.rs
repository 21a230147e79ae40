//! Exact arithmetic on integers of any width and floats of any format.
//!
//! The width or format is a run-time value, so there is one copy of each operation.

mod combine;
pub(crate) mod complex;
mod convert;
mod extended;
mod float;
mod int;
mod slack;

pub(crate) use combine::Combiner;
pub use float::Float;
pub use int::{Int, Sign};
pub(crate) use int::{IntOp, IntOperation};
pub use slack::Slack;
