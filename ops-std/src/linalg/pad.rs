//! Padding the operands of structured ops, and hoisting the pads out of loops.

use transform_dialects::reshape::is_permutation;
use transform_runtime::prelude::*;

use crate::Patterns;
use crate::constraints::{check_non_negative, check_permutation};

descriptors! {
    Patterns:
    /// Spells `tensor.pad` as a fill followed by an insertion.
    DecomposePad = "apply_patterns.linalg.decompose_pad";
}

/// Pads the operands of a linalg op to static sizes.
#[transform_op(
    name = "structured.pad",
    upstream_only,
    payload = modifies,
    format = "$target (`pad_to_multiple_of` custom<DynamicIndexList>($pad_to_multiple_of, \
              $static_pad_to_multiple_of)^)? (`use_prescribed_tensor_shapes` \
              $use_prescribed_tensor_shapes^)? attr-dict `:` functional-type(operands, results)"
)]
struct Pad {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    padding_values: Vec<Attr>,
    #[attr(default)]
    padding_dimensions: Vec<i64>,
    #[reads]
    pad_to_multiple_of: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_pad_to_multiple_of: DenseI64,
    #[attr(default)]
    nofold_flags: Vec<i64>,
    #[attr(default)]
    transpose_paddings: Vec<Vec<i64>>,
    #[attr(default = "bufferization.materialize_in_destination")]
    copy_back_op: Name,
    #[attr]
    use_prescribed_tensor_shapes: bool,
    #[produces]
    padded: OpHandle,
    #[produces]
    pad: OpHandle,
    #[produces]
    copy: OpHandle,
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
        let multiples = self.static_pad_to_multiple_of.len();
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

/// Pads the iteration space of a tileable op to given sizes, or to multiples of them.
#[transform_op(
    name = "structured.pad_tiling_interface",
    upstream_only,
    payload = modifies,
    format = "$target `to` (`padding_sizes` custom<DynamicIndexList>($padding_sizes, \
              $static_padding_sizes)^)? (`pad_to_multiple_of` $pad_to_multiple_of^)? attr-dict \
              `:` functional-type(operands, results)"
)]
struct PadTilingInterface {
    #[consumes]
    target: OpHandle,
    #[attr(default)]
    padding_values: Vec<Attr>,
    #[reads]
    padding_sizes: Vec<AnyHandle>,
    #[attr(default, optional)]
    static_padding_sizes: DenseI64,
    #[attr]
    pad_to_multiple_of: bool,
    #[produces]
    padded: OpHandle,
    #[produces]
    pad: OpHandle,
}

/// Moves a `tensor.pad` out of some loops, keeping all its tiles in one larger tensor.
#[transform_op(
    name = "structured.hoist_pad",
    upstream_only,
    payload = modifies,
    format = "$target `by` $num_loops `loops` (`,` `transpose` `by` $transpose^)? attr-dict `:` \
              functional-type(operands, results)"
)]
struct HoistPad {
    #[consumes]
    target: OpHandle,
    #[attr]
    num_loops: i64,
    #[attr(default)]
    transpose: DenseI64,
    #[produces]
    transformed: OpHandle,
}

impl Verify for HoistPad {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        check_permutation(ir, self.op(), "transpose", self.transpose)
    }
}

/// Builds, above a loop, the loops that compute all the padded tiles that it will need.
#[transform_op(
    name = "structured.hoist_pad.build_packing_loop_nest",
    upstream_only,
    payload = modifies,
    format = "$target `above` $loop (`,` `transpose` `by` $transpose^)? attr-dict `:` \
              functional-type(operands, results)"
)]
struct HoistPadBuildPackingLoopNest {
    #[reads]
    target: OpHandle,
    #[reads]
    r#loop: OpHandle,
    #[attr(default)]
    transpose: DenseI64,
    #[produces]
    packing_loop: OpHandle,
}

impl Verify for HoistPadBuildPackingLoopNest {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        check_permutation(ir, self.op(), "transpose", self.transpose)
    }
}
