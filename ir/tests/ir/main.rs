//! Tests of the IR crate through its public API.

mod conversion;
mod declarations;
mod greedy;
mod order;
mod rewriter;
mod rollback;
mod support;
mod verifier;
