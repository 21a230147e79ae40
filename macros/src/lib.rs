//! Attribute macros that declare MLIR transform ops and payload ops.
