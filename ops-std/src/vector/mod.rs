//! The ops that act on the `vector` dialect.

pub(crate) mod conversion;
pub(crate) mod hoist;
pub(crate) mod lower;
pub(crate) mod simplify;
pub(crate) mod transfer;
