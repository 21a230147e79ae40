//! Making copies and their destinations explicit.

mod destination;
mod explicit;
mod promote;

pub use destination::give_destination;
pub use explicit::{copy_before_insertion, copy_to_memref};
pub use promote::{Promotion, promote};
