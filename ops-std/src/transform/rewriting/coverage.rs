//! Whether `mlir-opt` can clean up a part of the payload further than the native code can.

use transform_runtime::prelude::*;

/// The payload dialects of MLIR 22.
#[rustfmt::skip]
const UPSTREAM_DIALECTS: &[&str] = &[
    "acc", "affine", "amdgpu", "amx", "arith", "arm_neon", "arm_sme", "arm_sve", "async",
    "bufferization", "builtin", "cf", "complex", "emitc", "func", "gpu", "index", "linalg", "llvm",
    "math", "memref", "ml_program", "mpi", "nvgpu", "nvvm", "omp", "pdl", "ptr", "quant", "rocdl",
    "scf", "shape", "shard", "smt", "sparse_tensor", "spirv", "tensor", "tosa", "ub", "vector",
    "wasmssa", "x86vector", "xegpu", "xevm",
];

/// Those whose ops are declared here, but with only some of their folds and canonicalizations.
const WITHOUT_PATTERNS: [&str; 2] = ["bufferization", "vector"];

/// What a clean-up has to know of an op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Knowledge {
    Effects,
    Patterns,
}

/// Whether `target` holds an op of which only `mlir-opt` has that knowledge, and none that is
/// declared only in Rust.
pub(crate) fn is_better_known_upstream(ir: &Ir, target: Op, needed: Knowledge) -> bool {
    let mut has_gap = false;
    for name in target.walk(ir).map(|op| op.name(ir)) {
        let dialect = name.dialect();
        if UPSTREAM_DIALECTS.contains(&dialect) {
            has_gap |= !name.is_registered()
                || (needed == Knowledge::Patterns && WITHOUT_PATTERNS.contains(&dialect));
        } else if name.is_registered() {
            return false;
        }
    }
    has_gap
}
