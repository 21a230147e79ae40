//! MLIR payload dialects with their folds, loop transforms and tiling.
