//! Which functions call which, and replacing a call with the body that it calls.

mod graph;
mod inline;
mod inliner;

pub use graph::{CallGraph, callee};
pub use inline::inline_call;
