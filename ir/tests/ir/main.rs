//! Tests of the IR crate through its public API.

mod builtin_syntax;
mod conversion;
mod declarations;
mod greedy;
mod large_files;
mod limits;
mod order;
mod patterns;
mod rewriter;
mod rollback;
mod round_trip;
mod support;
mod verifier;
