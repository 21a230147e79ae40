//! Padding the operands of structured ops, and hoisting the pads out of loops.

use transform_dialects::interfaces::reshape::is_permutation;
use transform_dialects::linalg::Structured;
use transform_dialects::padding::{self, CopyBack, LoopPadding, Padding};
use transform_dialects::{scf, tensor};
use transform_runtime::prelude::*;

use super::failures::{linalg_target, not_applicable, rewrite_all};
use crate::constraints::{check_non_negative, check_permutation};

/// Spells `tensor.pad` as a fill followed by an insertion.
#[transform_op(name = "apply_patterns.linalg.decompose_pad", patterns = padding::DecomposePad)]
pub struct DecomposePad;

/// The padding value for each operand of `target`. A string is read as a number of its element type.
fn padding_values(ir: &Ir, step: Op, target: &Structured, given: &[Attr]) -> Outcome<Vec<Attr>> {
    let read = |(&value, operand): (&Attr, &Value)| {
        let ty = operand.ty(ir).element_type();
        let fault = |problem: std::fmt::Arguments| {
            definite!("'{}' op {problem}", step.name(ir))
                .with_note(target.location(ir), "when applied to this op")
        };
        if let Some(text) = value.as_str() {
            let readings = [format!("{text} : {ty}"), text.to_owned()];
            let mut readings = readings.iter().filter_map(|text| text.parse::<Attr>().ok());
            return readings.find(|number| number.ty() == Some(ty)).ok_or_else(|| {
                fault(format_args!("expects a padding that parses to '{ty}', got {value}"))
            });
        }
        if value.ty().is_some_and(|found| found != ty) {
            return Err(fault(format_args!("expects a padding value of type '{ty}', got {value}")));
        }
        Ok(value)
    };
    given.iter().zip(target.operands(ir)).map(read).collect()
}

fn cannot_pad(ir: &Ir, target: Op) -> impl FnOnce(Refusal) -> Refusal + use<> {
    let location = target.location(ir);
    move |reason| reason.context("failed to pad op").at(location)
}

/// Pads the operands of each structured op on tensors, so that the chosen loops have static trip counts.
///
/// Each of those loops is padded to a constant upper bound on its trip count, as tiling leaves one. The
/// added iterations never change a result: a padding value that would is replaced by a neutral one, and if
/// there is none, the op becomes a `linalg.generic` that skips them.
///
/// Fails silenceably, and changes nothing, if a loop has no such bound.
#[transform_op(
    name = "structured.pad",
    payload = modifies,
    reports_tracking,
    format = "$target (`pad_to_multiple_of` custom<DynamicIndexList>($pad_to_multiple_of, \
              $static_pad_to_multiple_of)^)? (`use_prescribed_tensor_shapes` \
              $use_prescribed_tensor_shapes^)? attr-dict `:` functional-type(operands, results)"
)]
pub struct Pad {
    /// The ops to pad.
    #[consumes]
    target: OpHandle,
    /// The padding of each operand: a number, a string that holds one, or `#ub.poison`. The default is zero.
    #[attr(default)]
    padding_values: Vec<Attr>,
    /// The loops to pad. Those that a target lacks are ignored.
    #[attr(default)]
    padding_dimensions: Vec<i64>,
    /// For each of those loops, what its trip count is rounded up to a multiple of.
    #[mixed(operands = "pad_to_multiple_of", constants = "static_pad_to_multiple_of")]
    multiples: Sizes,
    /// For each operand, 1 if it gets a `nofold` pad even where that adds nothing.
    #[attr(default)]
    nofold_flags: Vec<i64>,
    /// Has no effect here or in `mlir-opt`; `hoist_pad` transposes.
    #[attr(default)]
    transpose_paddings: Vec<Vec<i64>>,
    /// The op that copies a result back into its init: this one, `linalg.copy`, or `none`.
    #[attr(default = "bufferization.materialize_in_destination")]
    copy_back_op: Name,
    /// Rounds a dynamic size up as it is, and needs no bound on it.
    #[attr]
    use_prescribed_tensor_shapes: bool,
    /// The padded ops.
    #[produces]
    padded: OpHandle,
    /// The `tensor.pad` ops among their operands.
    #[produces]
    pad: OpHandle,
    /// The ops that copy the results back.
    #[produces]
    copy: OpHandle,
}

impl Pad {
    fn padding_for(&self, ir: &Ir, position: usize, target: &Structured) -> Outcome<Padding> {
        let mut multiples = vec![1; self.padding_dimensions.len()];
        for (multiple, given) in multiples.iter_mut().zip(self.multiples.for_target(position)) {
            *multiple = given
                .constant_int(ir)
                .ok_or("expected a constant or a param to pad to a multiple of")?;
        }
        let dims = self.padding_dimensions.iter().map(|&dim| dim as usize);
        let mut padding = Padding::of_loops(dims.zip(multiples));
        padding.values = padding_values(ir, self.op(), target, &self.padding_values)?;
        padding.nofold = self.nofold_flags.iter().map(|&flag| flag == 1).collect();
        padding.keeps_dynamic_sizes = self.use_prescribed_tensor_shapes;
        padding.copy_back = match self.copy_back_op.as_str() {
            "none" => CopyBack::None,
            "linalg.copy" => CopyBack::Copy,
            _ => CopyBack::Materialize,
        };
        Ok(padding)
    }
}

impl Apply for Pad {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Op>, Vec<Op>)> {
        let (mut ops, mut pads, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        rewrite_all(rw, &self.target, |rw, position, target| {
            let cannot_pad = cannot_pad(rw, target);
            let target = linalg_target(rw, target)?;
            let padding = self.padding_for(rw, position, &target)?;
            let padded = padding::pad(rw, &target, &padding).map_err(cannot_pad)?;
            ops.push(padded.op);
            pads.extend(padded.pads.into_iter().map(Op::from));
            copies.extend(padded.copies);
            Ok(())
        })?;
        Ok((ops, pads, copies))
    }
}

impl Verify for Pad {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let flags = &self.nofold_flags;
        let are_booleans = flags.iter().all(|flag| matches!(flag, 0 | 1));
        ensure!(
            are_booleans,
            self,
            ir,
            "expects nofold_flags to contain booleans (0/1), found {flags:?}"
        );
        check_non_negative(ir, self.op(), "padding_dimensions", &self.padding_dimensions)?;
        let multiples = self.multiples.constants().len();
        let has_enough = multiples == 0 || multiples == self.padding_dimensions.len();
        ensure!(has_enough, self, ir, "expects as many multiples as padding_dimensions");
        for order in &self.transpose_paddings {
            ensure!(
                is_permutation(order),
                self,
                ir,
                "expects transpose_paddings to be a permutation, found {order:?}"
            );
        }
        let copies = ["bufferization.materialize_in_destination", "linalg.copy", "none"];
        let is_known = copies.contains(&self.copy_back_op.as_str());
        ensure!(is_known, self, ir, "invalid copy_back_op; use one of {}", copies.join(", "));
        Ok(())
    }
}

/// Pads the loops of each structured op on tensors to given trip counts, or to multiples of them.
///
/// Padding values are treated as by `structured.pad`. A loop that turns out to be longer than its size at
/// run time stays as it is, so its padded size is static only if it is known to fit.
#[transform_op(
    name = "structured.pad_tiling_interface",
    payload = modifies,
    reports_tracking,
    format = "$target `to` (`padding_sizes` custom<DynamicIndexList>($padding_sizes, \
              $static_padding_sizes)^)? (`pad_to_multiple_of` $pad_to_multiple_of^)? attr-dict \
              `:` functional-type(operands, results)"
)]
pub struct PadTilingInterface {
    /// The ops to pad.
    #[consumes]
    target: OpHandle,
    /// The padding of each operand: a number, a string that holds one, or `#ub.poison`. The default is zero.
    #[attr(default)]
    padding_values: Vec<Attr>,
    /// The size for each loop. A loop whose size is zero or missing is not padded.
    #[mixed(operands = "padding_sizes", constants = "static_padding_sizes")]
    sizes: Sizes,
    /// Rounds each trip count up to a multiple of its size.
    #[attr]
    pad_to_multiple_of: bool,
    /// The padded ops.
    #[produces]
    padded: OpHandle,
    /// The `tensor.pad` ops among their operands.
    #[produces]
    pad: OpHandle,
}

impl Apply for PadTilingInterface {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<(Vec<Op>, Vec<Op>)> {
        let (mut ops, mut pads) = (Vec::new(), Vec::new());
        rewrite_all(rw, &self.target, |rw, position, target| {
            let cannot_pad = cannot_pad(rw, target);
            let target = linalg_target(rw, target)?;
            let mut padding = LoopPadding::to_sizes(&self.sizes.for_target(position));
            padding.to_multiples = self.pad_to_multiple_of;
            padding.values = padding_values(rw, self.op(), &target, &self.padding_values)?;
            let padded = padding::pad_loops(rw, &target, &padding).map_err(cannot_pad)?;
            ops.push(padded.op);
            pads.extend(padded.pads.into_iter().map(Op::from));
            Ok(())
        })?;
        Ok((ops, pads))
    }
}

/// Moves each `tensor.pad` out of the `scf.for` loops around it, and keeps all its tiles in one tensor.
///
/// An accumulator that the one loop carries is padded before it, and carried in that form. Fails
/// silenceably if the pad depends on anything else that the loops compute, but for indices.
#[transform_op(
    name = "structured.hoist_pad",
    payload = modifies,
    format = "$target `by` $num_loops `loops` (`,` `transpose` `by` $transpose^)? attr-dict `:` \
              functional-type(operands, results)"
)]
pub struct HoistPad {
    /// The pads.
    #[consumes]
    target: OpHandle<tensor::Pad>,
    /// The most loops to leave.
    #[attr]
    num_loops: i64,
    /// The order in which the dimensions of a tile are stored.
    #[attr(default)]
    transpose: DenseI64,
    /// The pads above the loops.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for HoistPad {
    fn apply_to_one(&self, target: tensor::Pad, rw: &mut Rewriter) -> Outcome<Op> {
        let failed = not_applicable(rw, self.op(), *target);
        let depth = usize::try_from(self.num_loops).unwrap_or(0);
        Ok(*padding::hoist(rw, target, depth, self.transpose).map_err(failed)?.pad)
    }
}

impl Verify for HoistPad {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        check_permutation(ir, self.op(), "transpose", self.transpose)
    }
}

/// Builds above a loop what `hoist_pad` would, and leaves the pad and its users as they are.
#[transform_op(
    name = "structured.hoist_pad.build_packing_loop_nest",
    payload = modifies,
    reports_tracking,
    format = "$target `above` $loop (`,` `transpose` `by` $transpose^)? attr-dict `:` \
              functional-type(operands, results)"
)]
pub struct HoistPadBuildPackingLoopNest {
    /// One `tensor.pad`.
    #[reads]
    target: OpHandle,
    /// One `scf.for` around it.
    #[reads]
    r#loop: OpHandle,
    /// The order in which the dimensions of a tile are stored.
    #[attr(default)]
    transpose: DenseI64,
    /// The outermost new loop, or the new pad if it needs none.
    #[produces]
    packing_loop: OpHandle,
}

impl Apply for HoistPadBuildPackingLoopNest {
    fn apply(&self, rw: &mut Rewriter) -> Outcome<Vec<Op>> {
        let (&[pad], &[above]) = (&self.target[..], &self.r#loop[..]) else {
            return Err(definite!(
                "requires exactly one target and one loop handle (got {} and {})",
                self.target.len(),
                self.r#loop.len()
            ));
        };
        let (Some(pad), Some(above)) = (pad.cast::<tensor::Pad>(rw), above.cast::<scf::For>(rw))
        else {
            return Err(definite!(
                "requires exactly 2 non-null handles: a 'tensor.pad' and an 'scf.for'"
            ));
        };
        let built = padding::build_packing_loops(rw, pad, above, self.transpose)
            .map_err(|reason| reason.context("could not build packing loop nest"))?;
        Ok(vec![built.loops.first().map_or(*built.pad, |&outermost| *outermost)])
    }
}

impl Verify for HoistPadBuildPackingLoopNest {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        check_permutation(ir, self.op(), "transpose", self.transpose)
    }
}
