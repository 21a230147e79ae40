//! Turning structured ops into vector ops.

use transform_dialects::vector::types::Dim;
use transform_lowering::vectorize::{self, Vectorizable, VectorizeChildren, VectorizeOptions};
use transform_runtime::prelude::*;

use super::tile::verify_sizes;

/// Merges `tensor.pad` into the vector transfers and insertions that use it.
#[transform_op(name = "apply_patterns.linalg.pad_vectorization", patterns = vectorize::PadVectorization)]
pub struct PadVectorization;

/// Replaces each target with vector ops, masked where the vector sizes exceed its own.
///
/// It takes structured ops, 1-D convolutions and poolings, `tensor.pad`, `tensor.insert_slice`,
/// `linalg.pack`, `linalg.unpack`, and any op that is `Vectorizable`. It fails silenceably at the first
/// target for which no vectors of those sizes keep the meaning.
#[transform_op(
    name = "structured.vectorize",
    payload = modifies,
    reports_tracking,
    format = "$target oilist( `vector_sizes` custom<DynamicIndexList>( $vector_sizes, \
              $static_vector_sizes, $scalable_sizes)) attr-dict `:` \
              type($target)(`,`type($vector_sizes)^)?"
)]
pub struct Vectorize {
    /// The ops to vectorize.
    #[consumes]
    target: OpHandle,
    /// A constant size for each loop, which promises that the loop is no longer. Without them, a loop
    /// gets its static length, or the greatest that it is proved to have.
    #[mixed(
        operands = "vector_sizes",
        constants = "static_vector_sizes",
        scalable = "scalable_sizes"
    )]
    sizes: Sizes,
    /// Takes a `tensor.extract` in a body whatever its number of subscripts, and not only with one.
    #[attr]
    vectorize_nd_extract: bool,
    /// Promises that each loop of dynamic length is exactly as long as its vectors, so needs no mask.
    #[attr]
    assume_dynamic_dims_match_vec_sizes: bool,
    /// Makes a `vector.contract` of a named contraction, in place of a product and a reduction.
    #[attr]
    create_named_contraction: bool,
}

impl Verify for Vectorize {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (sizes, flags) = (self.sizes.constants().len(), self.sizes.scalable().len());
        ensure!(
            sizes == flags,
            self,
            ir,
            "expected same number of vector sizes ({sizes}) and scalable sizes ({flags})"
        );
        verify_sizes(ir, self.op(), &self.sizes)
    }
}

impl Vectorize {
    /// The options for the target at `index`.
    fn options(&self, ir: &Ir, index: usize) -> Outcome<VectorizeOptions> {
        let mut options = VectorizeOptions::default();
        let sizes = self.sizes.for_target(index);
        for (size, &is_scalable) in sizes.into_iter().zip(self.sizes.scalable()) {
            let size = size.constant_int(ir);
            let size = size.ok_or_else(|| definite!("a vector size must be a constant"))?;
            options.sizes.push(Dim { size, is_scalable });
        }
        options.nd_extract = self.vectorize_nd_extract;
        options.dynamic_sizes_match = self.assume_dynamic_dims_match_vec_sizes;
        options.named_contraction = self.create_named_contraction;
        Ok(options)
    }
}

impl Apply for Vectorize {
    fn apply(&self, rw: &mut Rewriter) -> Outcome {
        // Vectorizing one target may erase the op that gives the size of another.
        let options = (0..self.target.len()).map(|index| self.options(rw, index));
        let options: Vec<VectorizeOptions> = options.collect::<Outcome<_>>()?;
        for (&target, options) in self.target.iter().zip(&options) {
            if target.is_erased(rw) {
                continue;
            }
            let location = target.location(rw);
            if target.interface::<dyn Vectorizable>(rw).is_none() {
                return Err(silenceable!("Unsupported Op, cannot vectorize").at(location));
            }
            vectorize::vectorize(rw, target, options).map_err(|reason| {
                silenceable!("Attempted to vectorize, but failed: {reason}").at(location)
            })?;
        }
        Ok(())
    }
}

/// Vectorizes each op in a function or module that needs no vector sizes, and tidies the result.
///
/// An op that cannot be vectorized stays as it is. A target that is not isolated from above is a definite
/// failure.
#[transform_op(
    name = "structured.vectorize_children_and_apply_patterns",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct VectorizeChildrenAndApplyPatterns {
    /// The ops whose regions are rewritten.
    #[consumes]
    target: OpHandle,
    /// Lets a contraction widen its own factors.
    #[attr]
    fold_type_extensions_into_contract: bool,
    /// Also vectorizes `tensor.pad`.
    #[attr]
    vectorize_padding: bool,
    /// Takes a `tensor.extract` in a body whatever its number of subscripts, and not only with one.
    #[attr]
    vectorize_nd_extract: bool,
    /// Merges the width and the channels of a depthwise convolution into one dimension.
    #[attr]
    flatten_1d_depthwise_conv: bool,
    /// Leaves a sum of products as a `vector.multi_reduction`.
    #[attr]
    disable_multi_reduction_to_contract_patterns: bool,
    /// Leaves transposes and broadcasts in the permutation maps of transfers.
    #[attr]
    disable_transfer_permutation_map_lowering_patterns: bool,
    /// The same ops.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for VectorizeChildrenAndApplyPatterns {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        if !target.has_trait(rw, Trait::IsolatedFromAbove) {
            return Err(definite!(
                "'{}' op requires isolated-from-above targets",
                self.op().name(rw)
            )
            .with_note(target.location(rw), "non-isolated target"));
        }
        let mut options = VectorizeOptions::default();
        options.nd_extract = self.vectorize_nd_extract;
        options.flatten_depthwise = self.flatten_1d_depthwise_conv;
        let patterns = PatternSet::of(VectorizeChildren {
            options,
            lower_permutations: !self.disable_transfer_permutation_map_lowering_patterns,
            form_contractions: !self.disable_multi_reduction_to_contract_patterns,
            fold_extensions: self.fold_type_extensions_into_contract,
            padding: self.vectorize_padding,
        });
        if !apply_patterns_greedily(rw, target, &patterns, GreedyConfig::default()).converged {
            return Err(definite!("the vectorization patterns did not converge")
                .with_note(target.location(rw), "target op"));
        }
        Ok(target)
    }
}
