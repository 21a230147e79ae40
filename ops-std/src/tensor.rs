//! Transforms of the `tensor` dialect.

use transform_dialects::{independence, scf, slices, tensor, tensors};
use transform_ir::conversion::TypeConverter;
use transform_runtime::prelude::*;

use crate::TypeConverterBuilder;

/// Takes slices before reshapes, and not after them, where the same elements form a slice of the source.
#[transform_op(name = "apply_patterns.tensor.bubble_up_extract_slice", patterns = slices::BubbleUp)]
pub struct BubbleUpExtractSlice;

/// Spells `tensor.concat` as a series of insertions.
#[transform_op(name = "apply_patterns.tensor.decompose_concat", patterns = tensors::DecomposeConcat)]
pub struct DecomposeConcat;

/// Removes insertions that only add dimensions of size 1 which are dropped again.
#[transform_op(name = "apply_patterns.tensor.drop_redundant_insert_slice_rank_expansion", patterns = slices::DropRankExpansions)]
pub struct DropRedundantInsertSliceRankExpansion;

/// Absorbs slice extractions and insertions into the transfers and slices beside them.
#[transform_op(name = "apply_patterns.tensor.fold_tensor_subset_ops", patterns = slices::FoldSubsets)]
pub struct FoldTensorSubsetOps;

/// Makes vector transfers on a slice address the whole tensor, if they are `in_bounds` and have no mask.
#[transform_op(name = "apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers", patterns = slices::FoldIntoTransfers)]
pub struct FoldTensorSubsetOpsIntoVectorTransfers;

/// Makes one slice of a slice of a slice.
#[transform_op(name = "apply_patterns.tensor.merge_consecutive_insert_extract_slice", patterns = slices::MergeConsecutive)]
pub struct MergeConsecutiveInsertExtractSlice;

/// Cancels expansions and collapses against slices that change the rank.
#[transform_op(name = "apply_patterns.tensor.reassociative_reshape_folding", patterns = slices::FoldReshapes)]
pub struct ReassociativeReshapeFolding;

/// Replaces slices, reshapes and concatenations of a `tensor.empty` with a new one.
#[transform_op(
    name = "apply_patterns.tensor.fold_tensor_empty",
    patterns = tensors::FoldEmpty { single_use_only: self.fold_single_use_only.0 }
)]
pub struct FoldTensorEmpty {
    /// Leaves the slices and reshapes of an empty tensor that has several users.
    #[attr(default = false)]
    fold_single_use_only: Bool,
}

/// Evaluates `tensor.generate` and `tensor.pad` ops whose elements are all known.
#[transform_op(
    name = "apply_patterns.tensor.rewrite_as_constant",
    patterns = tensors::RewriteAsConstant { aggressive: self.aggressive },
    format = "(`aggressive` $aggressive^)? attr-dict"
)]
pub struct RewriteAsConstant {
    /// Also pads a constant that has other users.
    #[attr]
    aggressive: bool,
}

/// The outermost of the `count` nearest `scf.for` loops around `target`; `None` for a count of zero.
pub(crate) fn enclosing_loop(ir: &Ir, target: Op, count: i64) -> Result<Option<Op>, Refusal> {
    let mut loops = target.ancestors(ir).filter(|op| op.is::<scf::For>(ir));
    let mut outermost = None;
    for number in 0..count {
        let missing =
            || refusal!("could not find {number}-th enclosing loop").at(target.location(ir));
        outermost = Some(loops.next().ok_or_else(missing)?);
    }
    Ok(outermost)
}

/// Enlarges a `tensor.pad` or `tensor.empty` until its size does not depend on the enclosing loops, and
/// gives its users a slice of the old size.
///
/// Fails silenceably if there are too few loops, or if no bound of a size holds in all their iterations.
#[transform_op(
    name = "tensor.make_loop_independent",
    payload = modifies,
    format = "$target attr-dict `:` functional-type($target, $transformed)"
)]
pub struct MakeLoopIndependent {
    /// The ops to enlarge.
    #[consumes]
    target: OpHandle,
    /// How many of the nearest `scf.for` loops count.
    #[attr]
    num_loops: i64,
    /// The slices, or the targets whose size did not vary.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for MakeLoopIndependent {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        let Some(outermost) = enclosing_loop(rw, target, self.num_loops)? else {
            return Ok(target);
        };
        let enlarged = match (target.cast::<tensor::Pad>(rw), target.cast::<tensor::Empty>(rw)) {
            (Some(pad), _) => independence::enlarge_pad(rw, pad, outermost),
            (_, Some(empty)) => independence::enlarge_empty(rw, empty, outermost),
            _ => Err("unsupported target op".into()),
        };
        Ok(enlarged.map_err(not_independent(rw, target))?)
    }
}

/// Words the refusal to enlarge `target`.
pub(crate) fn not_independent(ir: &Ir, target: Op) -> impl Fn(Refusal) -> Refusal {
    move |reason| {
        reason.context("could not make target op loop-independent").at(target.location(ir))
    }
}

/// Bridges tensor types that differ in which sizes are static, with `tensor.cast`.
///
/// It converts no type by itself, and serves `transform.func.cast_and_call`.
#[transform_op(
    name = "type_conversion.tensor.cast_shape_dynamic_dims",
    describes = TypeConverterBuilder,
    format = "(`ignore_dynamic_info` $ignore_dynamic_info^)? attr-dict"
)]
pub struct CastShapeDynamicDims {
    /// Also casts an input to a type with more static sizes, which vouches for those sizes.
    #[attr]
    ignore_dynamic_info: bool,
}

impl TypeConverterBuilder for CastShapeDynamicDims {
    fn build(&self) -> TypeConverter {
        let cast = |rw: &mut Rewriter, value: Value, ty: Type| {
            tensor::Cast::are_compatible(value.ty(rw), ty).then(|| tensor::cast_to(rw, value, ty))
        };
        let may_add_sizes = self.ignore_dynamic_info;
        let mut converter = TypeConverter::new();
        converter.add_conversion(Some).add_target_materialization(cast);
        converter.add_source_materialization(move |rw, value, ty| {
            (may_add_sizes || tensor::refines(value.ty(rw), ty)).then(|| cast(rw, value, ty))?
        });
        converter
    }
}
