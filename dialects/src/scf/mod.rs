//! The `scf` dialect: structured loops and branches.

mod branches;
mod canonicalize;
mod for_loop;
pub(crate) mod forall;
mod interfaces;
mod parallel;
mod while_loop;

pub use branches::{ExecuteRegion, If, IndexSwitch, Yield};
pub use for_loop::For;
pub(crate) use for_loop::counter_width;
pub use forall::{Forall, InParallel};
pub use parallel::{Parallel, Reduce, ReduceReturn};
pub use while_loop::{Condition, While};
