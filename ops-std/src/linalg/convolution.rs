//! Other ways to compute a convolution.

use transform_dialects::convolutions;
use transform_dialects::linalg::{Conv2DNhwcFhwc, StructuredOp, WinogradSize};
use transform_runtime::prelude::*;

use super::failures::{linalg_target, not_applicable};

/// Rewrites each 2-D convolution as a gathering of its windows and a matrix product.
///
/// It takes `conv_2d_nhwc_hwcf`, `conv_2d_nhwc_fhwc`, `conv_2d_nchw_fchw` and `depthwise_conv_2d_nhwc_hwc`,
/// on tensors with static shapes.
#[transform_op(
    name = "structured.convert_conv2d_to_img2col",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
pub struct ConvertConv2dToImg2col {
    /// The convolutions.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The ops that gather the windows.
    #[produces]
    img2col_tensor: OpHandle,
    /// The ops whose results replace theirs.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for ConvertConv2dToImg2col {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<(Op, Op)> {
        let failed = not_applicable(rw, self.op(), target.op());
        let target = linalg_target(rw, target.op())?;
        let rewritten = convolutions::img2col(rw, &target).map_err(failed)?;
        Ok((rewritten.columns, rewritten.result))
    }
}

/// Drops from each convolution or pooling on tensors a dimension along which the window has one element
/// and one position, so that a 2-D op becomes a 1-D one.
#[transform_op(
    name = "structured.decompose",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct Decompose {
    /// The convolutions and poolings.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The named ops with one dimension less.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for Decompose {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let failed = not_applicable(rw, self.op(), target.op());
        let target = linalg_target(rw, target.op())?;
        convolutions::drop_unit_window(rw, &target).map_err(failed)
    }
}

/// Makes each `conv_2d_nhwc_fhwc`, plain or quantized, read a copy of its filter that has the output
/// channels last.
#[transform_op(
    name = "structured.transpose_conv2d",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
pub struct TransposeConv2d {
    /// The convolutions.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The `conv_2d_nhwc_hwcf` ops.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for TransposeConv2d {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let failed = not_applicable(rw, self.op(), target.op());
        let target = linalg_target(rw, target.op())?;
        convolutions::transpose_filter(rw, &target).map_err(failed)
    }
}

/// Rewrites each `conv_2d_nhwc_fhwc` by Winograd's algorithm, which needs fewer multiplications and rounds
/// differently.
///
/// It has to be on tensors of floats with static shapes, with strides and dilations of one.
#[transform_op(
    name = "structured.winograd_conv2d",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
pub struct WinogradConv2d {
    /// The convolutions.
    #[consumes]
    target: OpHandle<Implementing<dyn StructuredOp>>,
    /// The size of an output tile and of the filter.
    #[attr]
    fmr: WinogradSize,
    /// The ops whose results replace theirs.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for WinogradConv2d {
    fn apply_to_one(
        &self,
        target: Implementing<dyn StructuredOp>,
        rw: &mut Rewriter,
    ) -> Outcome<Op> {
        let conv = target.op().cast::<Conv2DNhwcFhwc>(rw);
        let conv = conv.ok_or("this operation is not supported to convert to Winograd Conv2D")?;
        Ok(convolutions::winograd(rw, conv, self.fmr)
            .map_err(|reason| reason.context("apply Winograd Conv2D failed"))?)
    }
}

/// Expands each Winograd transform op into `scf.for` loops of small matrix products.
#[transform_op(
    name = "structured.decompose_winograd_op",
    payload = modifies,
    reports_tracking,
    format = "$target attr-dict `:` functional-type($target, results)"
)]
pub struct DecomposeWinogradOp {
    /// The filter, input and output transforms.
    #[consumes]
    target: OpHandle,
    /// The outermost loops.
    #[produces]
    transformed: OpHandle,
}

impl ApplyToEach for DecomposeWinogradOp {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome<Op> {
        let location = target.location(rw);
        Ok(convolutions::decompose_winograd(rw, target).map_err(|reason| {
            reason.context("decompose Winograd operations failed").at(location)
        })?)
    }
}
