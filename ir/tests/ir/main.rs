//! Tests of the IR crate through its public API.

mod declarations;
mod order;
mod rewriter;
mod rollback;
mod support;
mod verifier;
