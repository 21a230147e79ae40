//! MLIR in pure Rust: storage, text, verifier and a rewriter with rollback.
