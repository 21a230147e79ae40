//! Making tensors larger, so that an op works on sizes that are static or round.
//!
//! ```text
//! c = matmul(a: 4x?, b: ?x5, c)                          where ? is at most 7
//!   becomes
//! c = matmul(pad(a): 4x7, pad(b): 7x5, c)
//! ```
//!
//! The padded op runs more iterations. They never change a result: a padding value that would is
//! replaced by a neutral one, and if there is none, the body skips those iterations.

pub(crate) mod filling;
mod hoist;
mod loops;
mod lower;
mod operands;
mod rebuild;

pub use hoist::{HoistedPad, build_packing_loops, hoist};
pub use loops::{LoopPadding, pad_loops};
pub use lower::DecomposePad;
pub(crate) use lower::require_fillable;
pub use operands::{CopyBack, Padding, pad};
pub use rebuild::Padded;
pub(crate) use rebuild::pad_high;
