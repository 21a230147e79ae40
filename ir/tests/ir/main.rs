//! Tests of the IR crate through its public API.

mod conversion;
mod builtin_syntax;
mod declarations;
mod limits;
mod greedy;
mod order;
mod rewriter;
mod rollback;
mod round_trip;
mod support;
mod verifier;
