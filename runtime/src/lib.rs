//! Interpreter, op registry and command-line driver for MLIR's Transform dialect.

pub mod driver;
