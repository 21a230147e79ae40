//! Vectorizing everything of static size in a function, and tidying the result.

use transform_dialects::linalg::Structured;
use transform_dialects::vector::{Step, TransferRead, TransferWrite};
use transform_dialects::{arith, linalg, padding, slices};
use transform_ir::prelude::*;

use super::copies::VectorizeCopies;
use super::structured::has_plain_subscripts;
use super::{PadVectorization, Vectorizable, VectorizeOptions, vectorize};
use crate::vector::{FoldArithExtension, LowerTransferPermutations, ReductionToContract, SinkOps};

/// The longest `vector.step` that is spelled out as a constant.
const MAX_LISTED: i64 = 1 << 16;

/// Vectorizes each op that needs no vector sizes, merges the transfers with the slices and copies
/// around them, and recognizes contractions.
#[pattern_set(includes(
    // A transfer is put in order before it is compared with others.
    self.lower_permutations.then_some(LowerTransferPermutations.with_benefit(2)),
    self.form_contractions.then_some(ReductionToContract),
    (!self.form_contractions).then_some(SinkOps),
    VectorizeCopies,
    canonicalizations_of::<TransferRead>(),
    canonicalizations_of::<TransferWrite>(),
    slices::FoldIntoTransfers,
    self.fold_extensions.then_some(FoldArithExtension),
    self.padding.then_some(PadVectorization.with_benefit(2)),
    self.padding.then_some(padding::DecomposePad),
))]
pub struct VectorizeChildren {
    /// How each op is vectorized.
    pub options: VectorizeOptions,
    /// Includes [`LowerTransferPermutations`].
    pub lower_permutations: bool,
    /// Includes [`ReductionToContract`].
    pub form_contractions: bool,
    /// Includes [`FoldArithExtension`].
    pub fold_extensions: bool,
    /// Includes [`PadVectorization`], and takes the other pads apart so that their parts are vectorized.
    pub padding: bool,
}

impl Default for VectorizeChildren {
    fn default() -> Self {
        Self {
            options: VectorizeOptions::default(),
            lower_permutations: true,
            form_contractions: true,
            fold_extensions: false,
            padding: false,
        }
    }
}

/// An op that has a vector form is replaced by that.
#[pattern(set = VectorizeChildren)]
fn to_vectors(
    op: Implementing<dyn Vectorizable>,
    rw: &mut Rewriter,
    set: &VectorizeChildren,
) -> Matched {
    // Scripts count on these being left for a later step, as they are by `mlir-opt`.
    let generic =
        op.unclassified().cast::<linalg::Generic>(rw).and_then(|it| Structured::of(rw, *it));
    require!(
        generic.is_none_or(|it| it.indexing_maps().iter().all(|&map| has_plain_subscripts(map))),
        "a convolution is vectorized here only if it is a named op"
    );
    vectorize(rw, op.unclassified(), &set.options)
}

/// The numbers of a fixed count of lanes are a constant.
#[pattern(set = VectorizeChildren)]
fn step_to_constant(step: Step, rw: &mut Rewriter) -> Matched {
    let ty = step.result(rw).ty(rw);
    let count = ty.num_elements().filter(|&count| count <= MAX_LISTED && !ty.is_scalable());
    let count = count.ok_or("the vector is scalable, or too long")?;
    let numbers: Vec<Attr> = (0..count).map(Attr::index).collect();
    let constant = arith::constant(rw, Attr::dense(ty, &numbers));
    rw.replace_op(step, &[constant]);
    Ok(())
}
