//! The conversion patterns of the `vector` dialect.

use transform_runtime::prelude::*;

use crate::ConversionPatterns;

/// Converts `vector` ops to the `llvm` dialect.
#[transform_op(
    name = "apply_conversion_patterns.vector.vector_to_llvm",
    upstream_only,
    describes = ConversionPatterns
)]
struct VectorToLlvm {
    #[attr(default = false)]
    reassociate_fp_reductions: Bool,
    #[attr(default = true)]
    force_32bit_vector_indices: Bool,
    #[attr(default = false)]
    use_vector_alignment: Bool,
}

impl Verify for VectorToLlvm {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        crate::targets::llvm::verify_llvm_converter(ir, self.op())
    }
}
