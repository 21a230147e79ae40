//! Turning structured ops into vector ops.

use transform_runtime::prelude::*;

use crate::Patterns;

descriptors! {
    Patterns:
    /// Merges `tensor.pad` into the vector transfers and insertions that use it.
    PadVectorization = "apply_patterns.linalg.pad_vectorization";
}

/// Vectorizes each target, with masks where the vector sizes exceed its own.
#[transform_op(
    name = "structured.vectorize",
    upstream_only,
    payload = modifies,
    format = "$target oilist( `vector_sizes` custom<DynamicIndexList>( $vector_sizes, \
              $static_vector_sizes, $scalable_sizes)) attr-dict `:` \
              type($target)(`,`type($vector_sizes)^)?"
)]
struct Vectorize {
    #[consumes]
    target: OpHandle,
    #[reads]
    vector_sizes: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_vector_sizes: DenseI64,
    #[attr]
    vectorize_nd_extract: bool,
    #[attr]
    assume_dynamic_dims_match_vec_sizes: bool,
    #[attr]
    create_named_contraction: bool,
    #[attr(default, optional)]
    scalable_sizes: DenseBool,
}

impl Verify for Vectorize {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (sizes, flags) = (self.static_vector_sizes.len(), self.scalable_sizes.len());
        ensure!(
            sizes == flags,
            self,
            ir,
            "expected same number of vector sizes ({sizes}) and scalable sizes ({flags})"
        );
        Ok(())
    }
}

/// Vectorizes all the linalg ops within a function or module, and tidies the result.
#[transform_op(
    name = "structured.vectorize_children_and_apply_patterns",
    upstream_only,
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
struct VectorizeChildrenAndApplyPatterns {
    #[consumes]
    target: OpHandle,
    #[attr]
    fold_type_extensions_into_contract: bool,
    #[attr]
    vectorize_padding: bool,
    #[attr]
    vectorize_nd_extract: bool,
    #[attr]
    flatten_1d_depthwise_conv: bool,
    #[attr]
    disable_multi_reduction_to_contract_patterns: bool,
    #[attr]
    disable_transfer_permutation_map_lowering_patterns: bool,
    #[produces]
    transformed: OpHandle,
}
