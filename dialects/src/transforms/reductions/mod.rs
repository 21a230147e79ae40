//! Computing a reduction as independent partial ones, which are combined at the end.
//!
//! ```text
//! s += x[k]      for k in 0..n
//!   becomes
//! p = [0; 4];   p[j] += x[4 * k + j];   s += p[j]
//! ```
//!
//! That regroups the operands, so each result has to be accumulated by one kind of
//! [`Combiner`](crate::interfaces::Combiner). [`tile`] works on any op that is a [`PartialReduction`].

mod combining;
mod interface;
mod split;
mod structured;
mod tile;

pub use interface::PartialReduction;
pub use split::{SplitMethod, SplitReduction, Splitting, split};
pub use tile::{TiledReduction, tile};
