//! Storing operands tile by tile, and lowering the ops that do so.

use transform_dialects::interfaces::destination_style;
use transform_dialects::linalg::{self, Structured};
use transform_dialects::packing::{self, MatmulPacking};
use transform_runtime::prelude::*;

use super::failures::rewrite_all;
use crate::constraints::{
    LinalgPackHandle, LinalgTransposeHandle, LinalgUnpackHandle, TensorCollapseShapeHandle,
    TensorEmptyHandle, TensorExpandShapeHandle, TensorExtractSliceHandle, TensorPadHandle,
    check_permutation,
};

/// Spells a pack or unpack of a single tile as padding, transposing and slicing.
#[transform_op(
    name = "apply_patterns.linalg.decompose_pack_unpack",
    patterns = packing::DecomposePackUnpack
)]
pub struct DecomposePackUnpack;

/// Absorbs neighbouring pads, slices and transposes into packs and unpacks.
#[transform_op(
    name = "apply_patterns.tensor.fold_into_pack_and_unpack",
    patterns = packing::FoldIntoPackAndUnpack
)]
pub struct FoldIntoPackAndUnpack;

/// Replaces a pack or unpack of a `tensor.empty` with its destination.
#[transform_op(
    name = "apply_patterns.linalg.fold_pack_unpack_into_empty",
    patterns = packing::FoldPackUnpackIntoEmpty { single_use_only: self.fold_single_use_only.into() }
)]
pub struct FoldPackUnpackIntoEmpty {
    /// Leaves alone an empty tensor that has other uses.
    #[attr(default = false)]
    fold_single_use_only: Bool,
}

/// Stores the operands of one structured op on tensors tile by tile, and adds a loop for each size.
///
/// Partial tiles are padded with values that change no result. If there are none, the op skips the added
/// iterations. Fails silenceably, and changes nothing, if a packed loop is part of a larger subscript, or
/// iterations that depend on each other would change places.
#[transform_op(
    name = "structured.pack",
    payload = modifies,
    reports_tracking,
    format = "$target `packed_sizes` `=` custom<DynamicIndexList>($packed_sizes, \
              $static_packed_sizes) attr-dict `:` functional-type(operands, results)"
)]
pub struct Pack {
    /// The op, or none.
    #[consumes]
    target: OpHandle,
    /// The size of a tile along each loop; zero leaves it whole.
    #[mixed(operands = "packed_sizes", constants = "static_packed_sizes")]
    sizes: Sizes,
    /// The `linalg.generic` on the packed operands.
    #[produces]
    packed_op: OpHandle,
}

impl Apply for Pack {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let Some(&first) = self.target.first() else { return Ok(Vec::new()) };
        let count = self.target.len();
        let Some(target) = Structured::of(rw, first).filter(|_| count == 1) else {
            return Err(silenceable!("requires target to map to exactly 1 LinalgOp (got {count})"));
        };
        let packed = packing::pack(rw, &target, &self.sizes)
            .map_err(|reason| reason.context("data tiling failed"))?;
        Ok(vec![*packed.op])
    }
}

/// Finds a matrix product among the loops of each structured op, makes its three loops the innermost, and
/// packs them as `structured.pack` does. An op where that cannot be done stays as it is.
#[transform_op(
    name = "structured.pack_greedily",
    payload = modifies,
    reports_tracking,
    format = "$target oilist( `matmul_packed_sizes` `=` \
              custom<DynamicIndexList>($matmul_packed_sizes, $static_matmul_packed_sizes) \
              (`matmul_padded_sizes_next_multiple_of` `=` \
              $matmul_padded_sizes_next_multiple_of^)? `matmul_inner_dims_order` `=` \
              $matmul_inner_dims_order ) attr-dict `:` functional-type(operands, results)"
)]
pub struct PackGreedily {
    /// The ops. Those that are not structured are dropped.
    #[consumes]
    target: OpHandle,
    /// The size of a tile along `m`, `n` and `k`.
    #[mixed(operands = "matmul_packed_sizes", constants = "static_matmul_packed_sizes")]
    sizes: Sizes,
    /// Where this is not zero, the one tile is the whole loop, rounded up to a multiple of it.
    #[attr(default, len = ..=3)]
    matmul_padded_sizes_next_multiple_of: DenseI64,
    /// The place of `m`, `n` and `k` among the three innermost loops.
    #[attr(default, len = ..=3)]
    matmul_inner_dims_order: DenseI64,
    /// For each structured op, the packed one or itself.
    #[produces]
    packed_op: OpHandle,
}

impl Apply for PackGreedily {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let mut ops = Vec::new();
        for (position, &target) in self.target.iter().enumerate() {
            let target = Some(target).filter(|target| !target.is_erased(rw));
            let Some(target) = target.and_then(|target| Structured::of(rw, target)) else {
                continue;
            };
            let sizes = self.sizes.for_target(position).try_into();
            let mut packing = MatmulPacking::new(sizes.map_err(|_| "expected three sizes")?);
            packing.multiples =
                self.matmul_padded_sizes_next_multiple_of.try_into().unwrap_or_default();
            packing.order.copy_from_slice(self.matmul_inner_dims_order);
            let packed = packing::pack_as_matmul(rw, &target, &packing);
            ops.push(packed.map_or(target.op(), |packed| *packed.op));
        }
        Ok(ops)
    }
}

impl Verify for PackGreedily {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let sizes = self.sizes.constants();
        let multiples = self.matmul_padded_sizes_next_multiple_of;
        let order = self.matmul_inner_dims_order;
        let has_three = sizes.len() == 3 && order.len() == 3 && matches!(multiples.len(), 0 | 3);
        ensure!(has_three, self, ir, "expects lists of 3 elements, one for each of m, n and k");
        check_permutation(ir, self.op(), "matmul_inner_dims_order", order)?;
        ensure!(
            sizes.iter().zip(multiples).all(|(&size, &multiple)| size == 0 || multiple == 0),
            self,
            ir,
            "at most one of the packed_size and the padded_sizes_next_multiple_of can be nonzero for the matmul strategy"
        );
        Ok(())
    }
}

/// Reorders the dimensions of one packed operand, and adapts the op that computes on it.
///
/// If the operand is an init, the unpack of its result is adapted too, and nothing else may use that result.
#[transform_op(
    name = "structured.pack_transpose",
    payload = modifies,
    reports_tracking,
    format = "$target_pack_or_un_pack_op `with_compute_op` `(` $target_linalg_op `)` \
              (`outer_perm` `=` $outer_perm^ )? (`inner_perm` `=` $inner_perm^ )? attr-dict `:` \
              functional-type(operands, results)"
)]
pub struct PackTranspose {
    /// The `linalg.pack` of the operand, or the `linalg.unpack` of a result. If it is empty, so are the results.
    #[consumes]
    target_pack_or_un_pack_op: OpHandle,
    /// The structured op.
    #[consumes]
    target_linalg_op: OpHandle,
    /// The new order of the dimensions that count tiles.
    #[attr(default, optional)]
    outer_perm: DenseI64,
    /// The new order of the dimensions of a tile.
    #[attr(default, optional)]
    inner_perm: DenseI64,
    /// The new structured op.
    #[produces]
    packed_op: OpHandle,
    /// The new pack.
    #[produces]
    pack_op: OpHandle,
    /// The new unpack, if the operand is an init.
    #[produces]
    un_pack_op: OpHandle,
}

/// The pack that `target` is, or that makes the init of the result that `target` unpacks.
fn pack_for(ir: &Ir, target: Op, compute: Op) -> Outcome<linalg::Pack> {
    require!(
        target.is::<linalg::Pack>(ir) || target.is::<linalg::Unpack>(ir),
        "requires target to map to a linalg.pack or linalg.unpack"
    );
    require!(Structured::of(ir, compute).is_some(), "requires a LinalgOp target");
    let is_for_compute = |pack: &linalg::Pack| pack.users(ir).eq([compute]);
    let Some(unpack) = target.cast::<linalg::Unpack>(ir) else {
        return Ok(target
            .cast(ir)
            .filter(is_for_compute)
            .ok_or("not a single use by the LinalgOp target")?);
    };
    let result = unpack.source(ir);
    require!(result.defining_op(ir) == Some(compute), "not produced by the LinalgOp target");
    let pack =
        destination_style::tied_init(ir, result).and_then(|init| init.value(ir).defined_by(ir));
    Ok(pack.filter(is_for_compute).ok_or("could not find matching pack op")?)
}

impl Apply for PackTranspose {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Op>, Vec<Op>)> {
        let pack = match (&self.target_pack_or_un_pack_op[..], &self.target_linalg_op[..]) {
            ([], _) => return Ok(Default::default()),
            (&[target], &[compute]) => pack_for(rw, target, compute)?,
            (targets, computes) => {
                return Err(silenceable!(
                    "requires target to map to exactly 1 packing op and 1 packed op (got {} and {})",
                    targets.len(),
                    computes.len()
                ));
            }
        };
        let new = packing::transpose_pack(rw, pack, self.outer_perm, self.inner_perm)?;
        Ok((vec![*new.op], vec![*new.pack], new.unpacks.into_iter().map(Op::from).collect()))
    }
}

impl Verify for PackTranspose {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        for (name, order) in [("inner_perm", self.inner_perm), ("outer_perm", self.outer_perm)] {
            check_permutation(ir, self.op(), name, order).map_err(|_| {
                self.error(ir, format_args!("\"{name}\" is not a valid permutation"))
            })?;
        }
        let is_given = !self.inner_perm.is_empty() || !self.outer_perm.is_empty();
        ensure!(is_given, self, ir, "at least one of inner_perm or outer_perm must be specified");
        Ok(())
    }
}

/// Spells each `linalg.pack` as a pad, an expansion and a transpose.
#[transform_op(
    name = "structured.lower_pack",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct LowerPack {
    /// The packs.
    #[consumes(constraint = LinalgPackHandle)]
    target: OpHandle<linalg::Pack>,
    /// Spells a pack that only pads as a pad and a `tensor.insert_slice`.
    #[attr(name = "lowerPadLikeWithInsertSlice", default = true)]
    lower_pad_like_with_insert_slice: Bool,
    /// The pads.
    #[produces(constraint = TensorPadHandle)]
    pad_op: OpHandle,
    /// The expansions.
    #[produces(constraint = TensorExpandShapeHandle)]
    expand_shape_op: OpHandle,
    /// The transposes.
    #[produces(constraint = LinalgTransposeHandle)]
    transpose_op: OpHandle,
}

impl Apply for LowerPack {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Op>, Vec<Op>)> {
        let (mut pads, mut expansions, mut transposes) = (Vec::new(), Vec::new(), Vec::new());
        rewrite_all(rw, &self.target, |rw, _, target| {
            let lowered =
                packing::lower_pack(rw, target, self.lower_pad_like_with_insert_slice.into());
            pads.push(*lowered.pad);
            expansions.extend(lowered.expand.map(Op::from));
            transposes.extend(lowered.transpose.map(Op::from));
            Ok(())
        })?;
        Ok((pads, expansions, transposes))
    }
}

/// Spells each `linalg.unpack` as a transpose, a collapse, a slice and a copy.
#[transform_op(
    name = "structured.lower_unpack",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct LowerUnpack {
    /// The unpacks.
    #[consumes(constraint = LinalgUnpackHandle)]
    target: OpHandle<linalg::Unpack>,
    /// Spells an unpack that only drops padding as one `tensor.extract_slice`.
    #[attr(name = "lowerUnpadLikeWithExtractSlice", default = true)]
    lower_unpad_like_with_extract_slice: Bool,
    /// The destinations of the transposes.
    #[produces(constraint = TensorEmptyHandle)]
    empty_op: OpHandle,
    /// The transposes.
    #[produces(constraint = LinalgTransposeHandle)]
    transpose_op: OpHandle,
    /// The collapses.
    #[produces(constraint = TensorCollapseShapeHandle)]
    collapse_shape_op: OpHandle,
    /// The slices.
    #[produces(constraint = TensorExtractSliceHandle)]
    extract_slice_op: OpHandle,
}

impl Apply for LowerUnpack {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Op>, Vec<Op>, Vec<Op>)> {
        let [mut empties, mut transposes, mut collapses, mut slices] = [const { Vec::new() }; 4];
        rewrite_all(rw, &self.target, |rw, _, target| {
            let lowered =
                packing::lower_unpack(rw, target, self.lower_unpad_like_with_extract_slice.into());
            empties.extend(lowered.empty.map(Op::from));
            transposes.extend(lowered.transpose.map(Op::from));
            collapses.extend(lowered.collapse.map(Op::from));
            slices.push(*lowered.slice);
            Ok(())
        })?;
        Ok((empties, transposes, collapses, slices))
    }
}
