//! Other ways to write one structured op, which compute the same.

mod decompose;
mod flatten;
mod named;
mod specialize;
mod transpose;

pub use decompose::{Decomposable, decompose};
pub use flatten::flatten;
pub use specialize::specialize;
pub use transpose::{Factor, transpose_factor};
