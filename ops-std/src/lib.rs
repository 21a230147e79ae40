//! The standard ops of MLIR's Transform dialect.
