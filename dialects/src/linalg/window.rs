//! Convolutions and poolings.

use transform_ir::prelude::*;

use super::ElementwiseKind as Kind;
use super::formula::Formula;
use super::scalar::Body;
use super::{Family, StructuredOp, syntax};

/// A structured op that slides a window over its first input. Of the second input of a pooling, only
/// the shape matters.
#[op(
    custom_syntax,
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, SpeculatableIfReached, SingleBlock)
)]
#[members(
    /// Convolves `[n, w+kw, c]` with `[kw, c, f]` into `[n, w, f]`.
    Conv1DNwcWcf(name = "linalg.conv_1d_nwc_wcf", computes = Body::MultiplyAdd,
        formula = Formula::new("n w f kw c: n w+kw c, kw c f, n w f")),
    /// Convolves `[n, c, w+kw]` with `[f, c, kw]` into `[n, f, w]`.
    Conv1DNcwFcw(name = "linalg.conv_1d_ncw_fcw", computes = Body::MultiplyAdd,
        formula = Formula::new("n f w c kw: n c w+kw, f c kw, n f w")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[kh, kw, c, f]` into `[n, h, w, f]`.
    Conv2DNhwcHwcf(name = "linalg.conv_2d_nhwc_hwcf", computes = Body::MultiplyAdd,
        formula = Formula::new("n h w f kh kw c: n h+kh w+kw c, kh kw c f, n h w f")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[f, kh, kw, c]` into `[n, h, w, f]`.
    Conv2DNhwcFhwc(name = "linalg.conv_2d_nhwc_fhwc", computes = Body::MultiplyAdd,
        formula = Formula::new("n h w f kh kw c: n h+kh w+kw c, f kh kw c, n h w f")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[kh, kw, c, f]` into `[n, h, w, f]`, less a zero point for each input.
    Conv2DNhwcHwcfQ(name = "linalg.conv_2d_nhwc_hwcf_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n h w f kh kw c: n h+kh w+kw c, kh kw c f, , , n h w f")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[f, kh, kw, c]` into `[n, h, w, f]`, less a zero point for each input.
    Conv2DNhwcFhwcQ(name = "linalg.conv_2d_nhwc_fhwc_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n h w f kh kw c: n h+kh w+kw c, f kh kw c, , , n h w f")),
    /// Convolves `[n, c, h+kh, w+kw]` with `[f, c, kh, kw]` into `[n, f, h, w]`, less a zero point for each input.
    Conv2DNchwFchwQ(name = "linalg.conv_2d_nchw_fchw_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n f h w c kh kw: n c h+kh w+kw, f c kh kw, , , n f h w")),
    /// Convolves `[n, c, h+kh, w+kw]` with `[f, c, kh, kw]` into `[n, f, h, w]`.
    Conv2DNchwFchw(name = "linalg.conv_2d_nchw_fchw", computes = Body::MultiplyAdd,
        formula = Formula::new("n f h w c kh kw: n c h+kh w+kw, f c kh kw, n f h w")),
    /// Convolves `[n, g, c, h+kh, w+kw]` with `[f, g, c, kh, kw]` into `[n, g, f, h, w]`.
    Conv2DNgchwFgchw(name = "linalg.conv_2d_ngchw_fgchw", computes = Body::MultiplyAdd,
        formula = Formula::new("n g f h w c kh kw: n g c h+kh w+kw, f g c kh kw, n g f h w")),
    /// Convolves `[n, g, c, h+kh, w+kw]` with `[g, f, c, kh, kw]` into `[n, g, f, h, w]`.
    Conv2DNgchwGfchw(name = "linalg.conv_2d_ngchw_gfchw", computes = Body::MultiplyAdd,
        formula = Formula::new("n g f h w c kh kw: n g c h+kh w+kw, g f c kh kw, n g f h w")),
    /// Convolves `[n, h+kh, w+kw, g, c]` with `[g, f, kh, kw, c]` into `[n, h, w, g, f]`.
    Conv2DNhwgcGfhwc(name = "linalg.conv_2d_nhwgc_gfhwc", computes = Body::MultiplyAdd,
        formula = Formula::new("n h w g f kh kw c: n h+kh w+kw g c, g f kh kw c, n h w g f")),
    /// Convolves `[n, h+kh, w+kw, g, c]` with `[g, f, kh, kw, c]` into `[n, h, w, g, f]`, less a zero point for each input.
    Conv2DNhwgcGfhwcQ(name = "linalg.conv_2d_nhwgc_gfhwc_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n h w g f kh kw c: n h+kh w+kw g c, g f kh kw c, , , n h w g f")),
    /// Convolves `[n, g, c, h+kh, w+kw]` with `[g, f, c, kh, kw]` into `[n, g, f, h, w]`, less a zero point for each input.
    Conv2DNgchwGfchwQ(name = "linalg.conv_2d_ngchw_gfchw_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n g f h w c kh kw: n g c h+kh w+kw, g f c kh kw, , , n g f h w")),
    /// Convolves `[n, d+kd, h+kh, w+kw, c]` with `[kd, kh, kw, c, f]` into `[n, d, h, w, f]`.
    Conv3DNdhwcDhwcf(name = "linalg.conv_3d_ndhwc_dhwcf", computes = Body::MultiplyAdd,
        formula = Formula::new("n d h w f kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c f, n d h w f")),
    /// Convolves `[n, d+kd, h+kh, w+kw, c]` with `[kd, kh, kw, c, f]` into `[n, d, h, w, f]`, less a zero point for each input.
    Conv3DNdhwcDhwcfQ(name = "linalg.conv_3d_ndhwc_dhwcf_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n d h w f kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c f, , , n d h w f")),
    /// Convolves `[n, c, d+kd, h+kh, w+kw]` with `[f, c, kd, kh, kw]` into `[n, f, d, h, w]`.
    Conv3DNcdhwFcdhw(name = "linalg.conv_3d_ncdhw_fcdhw", computes = Body::MultiplyAdd,
        formula = Formula::new("n f d h w c kd kh kw: n c d+kd h+kh w+kw, f c kd kh kw, n f d h w")),
    /// Convolves `[n, w+kw, c]` with `[kw, c]` into `[n, w, c]`.
    DepthwiseConv1DNwcWc(name = "linalg.depthwise_conv_1d_nwc_wc", computes = Body::MultiplyAdd,
        formula = Formula::new("n w c kw: n w+kw c, kw c, n w c")),
    /// Convolves `[n, c, w+kw]` with `[c, kw]` into `[n, c, w]`.
    DepthwiseConv1DNcwCw(name = "linalg.depthwise_conv_1d_ncw_cw", computes = Body::MultiplyAdd,
        formula = Formula::new("n w c kw: n c w+kw, c kw, n c w")),
    /// Convolves `[n, w+kw, c]` with `[kw, c, m]` into `[n, w, c, m]`.
    DepthwiseConv1DNwcWcm(name = "linalg.depthwise_conv_1d_nwc_wcm", computes = Body::MultiplyAdd,
        formula = Formula::new("n w c m kw: n w+kw c, kw c m, n w c m")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[kh, kw, c]` into `[n, h, w, c]`.
    DepthwiseConv2DNhwcHwc(name = "linalg.depthwise_conv_2d_nhwc_hwc", computes = Body::MultiplyAdd,
        formula = Formula::new("n h w c kh kw: n h+kh w+kw c, kh kw c, n h w c")),
    /// Convolves `[n, c, h+kh, w+kw]` with `[c, kh, kw]` into `[n, c, h, w]`.
    DepthwiseConv2DNchwChw(name = "linalg.depthwise_conv_2d_nchw_chw", computes = Body::MultiplyAdd,
        formula = Formula::new("n h w c kh kw: n c h+kh w+kw, c kh kw, n c h w")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[kh, kw, c]` into `[n, h, w, c]`, less a zero point for each input.
    DepthwiseConv2DNhwcHwcQ(name = "linalg.depthwise_conv_2d_nhwc_hwc_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n h w c kh kw: n h+kh w+kw c, kh kw c, , , n h w c")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[kh, kw, c, m]` into `[n, h, w, c, m]`.
    DepthwiseConv2DNhwcHwcm(name = "linalg.depthwise_conv_2d_nhwc_hwcm", computes = Body::MultiplyAdd,
        formula = Formula::new("n h w c m kh kw: n h+kh w+kw c, kh kw c m, n h w c m")),
    /// Convolves `[n, h+kh, w+kw, c]` with `[kh, kw, c, m]` into `[n, h, w, c, m]`, less a zero point for each input.
    DepthwiseConv2DNhwcHwcmQ(name = "linalg.depthwise_conv_2d_nhwc_hwcm_q", computes = Body::QuantizedMultiplyAdd,
        formula = Formula::new("n h w c m kh kw: n h+kh w+kw c, kh kw c m, , , n h w c m")),
    /// Convolves `[n, d+kd, h+kh, w+kw, c]` with `[kd, kh, kw, c]` into `[n, d, h, w, c]`.
    DepthwiseConv3DNdhwcDhwc(name = "linalg.depthwise_conv_3d_ndhwc_dhwc", computes = Body::MultiplyAdd,
        formula = Formula::new("n d h w kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c, n d h w c")),
    /// Convolves `[n, c, d+kd, h+kh, w+kw]` with `[c, kd, kh, kw]` into `[n, c, d, h, w]`.
    DepthwiseConv3DNcdhwCdhw(name = "linalg.depthwise_conv_3d_ncdhw_cdhw", computes = Body::MultiplyAdd,
        formula = Formula::new("n d h w kd kh kw c: n c d+kd h+kh w+kw, c kd kh kw, n c d h w")),
    /// Convolves `[n, d+kd, h+kh, w+kw, c]` with `[kd, kh, kw, c, m]` into `[n, d, h, w, c, m]`.
    DepthwiseConv3DNdhwcDhwcm(name = "linalg.depthwise_conv_3d_ndhwc_dhwcm", computes = Body::MultiplyAdd,
        formula = Formula::new("n d h w m kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c m, n d h w c m")),
    /// Sums `[n, h+kh, w+kw, c]` over a window of shape `[kh, kw]` into `[n, h, w, c]`.
    PoolingNhwcSum(name = "linalg.pooling_nhwc_sum", computes = Body::Pool(Kind::Add),
        formula = Formula::new("n h w c kh kw: n h+kh w+kw c, kh kw, n h w c")),
    /// Sums `[n, c, h+kh, w+kw]` over a window of shape `[kh, kw]` into `[n, c, h, w]`.
    PoolingNchwSum(name = "linalg.pooling_nchw_sum", computes = Body::Pool(Kind::Add),
        formula = Formula::new("n c h w kh kw: n c h+kh w+kw, kh kw, n c h w")),
    /// Takes the maximum of `[n, h+kh, w+kw, c]` over a window of shape `[kh, kw]` into `[n, h, w, c]`.
    PoolingNhwcMax(name = "linalg.pooling_nhwc_max", computes = Body::Pool(Kind::MaxSigned),
        formula = Formula::new("n h w c kh kw: n h+kh w+kw c, kh kw, n h w c")),
    /// Takes the unsigned maximum of `[n, h+kh, w+kw, c]` over a window of shape `[kh, kw]` into `[n, h, w, c]`.
    PoolingNhwcMaxUnsigned(name = "linalg.pooling_nhwc_max_unsigned", computes = Body::Pool(Kind::MaxUnsigned),
        formula = Formula::new("n h w c kh kw: n h+kh w+kw c, kh kw, n h w c")),
    /// Takes the maximum of `[n, c, h+kh, w+kw]` over a window of shape `[kh, kw]` into `[n, c, h, w]`.
    PoolingNchwMax(name = "linalg.pooling_nchw_max", computes = Body::Pool(Kind::MaxSigned),
        formula = Formula::new("n c h w kh kw: n c h+kh w+kw, kh kw, n c h w")),
    /// Takes the minimum of `[n, h+kh, w+kw, c]` over a window of shape `[kh, kw]` into `[n, h, w, c]`.
    PoolingNhwcMin(name = "linalg.pooling_nhwc_min", computes = Body::Pool(Kind::MinSigned),
        formula = Formula::new("n h w c kh kw: n h+kh w+kw c, kh kw, n h w c")),
    /// Takes the unsigned minimum of `[n, h+kh, w+kw, c]` over a window of shape `[kh, kw]` into `[n, h, w, c]`.
    PoolingNhwcMinUnsigned(name = "linalg.pooling_nhwc_min_unsigned", computes = Body::Pool(Kind::MinUnsigned),
        formula = Formula::new("n h w c kh kw: n h+kh w+kw c, kh kw, n h w c")),
    /// Sums `[n, w+kw, c]` over a window of shape `[kw]` into `[n, w, c]`.
    PoolingNwcSum(name = "linalg.pooling_nwc_sum", computes = Body::Pool(Kind::Add),
        formula = Formula::new("n w c kw: n w+kw c, kw, n w c")),
    /// Sums `[n, c, w+kw]` over a window of shape `[kw]` into `[n, c, w]`.
    PoolingNcwSum(name = "linalg.pooling_ncw_sum", computes = Body::Pool(Kind::Add),
        formula = Formula::new("n c w kw: n c w+kw, kw, n c w")),
    /// Takes the maximum of `[n, w+kw, c]` over a window of shape `[kw]` into `[n, w, c]`.
    PoolingNwcMax(name = "linalg.pooling_nwc_max", computes = Body::Pool(Kind::MaxSigned),
        formula = Formula::new("n w c kw: n w+kw c, kw, n w c")),
    /// Takes the unsigned maximum of `[n, w+kw, c]` over a window of shape `[kw]` into `[n, w, c]`.
    PoolingNwcMaxUnsigned(name = "linalg.pooling_nwc_max_unsigned", computes = Body::Pool(Kind::MaxUnsigned),
        formula = Formula::new("n w c kw: n w+kw c, kw, n w c")),
    /// Takes the maximum of `[n, c, w+kw]` over a window of shape `[kw]` into `[n, c, w]`.
    PoolingNcwMax(name = "linalg.pooling_ncw_max", computes = Body::Pool(Kind::MaxSigned),
        formula = Formula::new("n c w kw: n c w+kw, kw, n c w")),
    /// Takes the minimum of `[n, w+kw, c]` over a window of shape `[kw]` into `[n, w, c]`.
    PoolingNwcMin(name = "linalg.pooling_nwc_min", computes = Body::Pool(Kind::MinSigned),
        formula = Formula::new("n w c kw: n w+kw c, kw, n w c")),
    /// Takes the unsigned minimum of `[n, w+kw, c]` over a window of shape `[kw]` into `[n, w, c]`.
    PoolingNwcMinUnsigned(name = "linalg.pooling_nwc_min_unsigned", computes = Body::Pool(Kind::MinUnsigned),
        formula = Formula::new("n w c kw: n w+kw c, kw, n w c")),
    /// Sums `[n, d+kd, h+kh, w+kw, c]` over a window of shape `[kd, kh, kw]` into `[n, d, h, w, c]`.
    PoolingNdhwcSum(name = "linalg.pooling_ndhwc_sum", computes = Body::Pool(Kind::Add),
        formula = Formula::new("n d h w c kd kh kw: n d+kd h+kh w+kw c, kd kh kw, n d h w c")),
    /// Takes the maximum of `[n, d+kd, h+kh, w+kw, c]` over a window of shape `[kd, kh, kw]` into `[n, d, h, w, c]`.
    PoolingNdhwcMax(name = "linalg.pooling_ndhwc_max", computes = Body::Pool(Kind::MaxSigned),
        formula = Formula::new("n d h w c kd kh kw: n d+kd h+kh w+kw c, kd kh kw, n d h w c")),
    /// Takes the minimum of `[n, d+kd, h+kh, w+kw, c]` over a window of shape `[kd, kh, kw]` into `[n, d, h, w, c]`.
    PoolingNdhwcMin(name = "linalg.pooling_ndhwc_min", computes = Body::Pool(Kind::MinSigned),
        formula = Formula::new("n d h w c kd kh kw: n d+kd h+kh w+kw c, kd kh kw, n d h w c")),
)]
pub struct WindowOp {
    /// The operands that are only read.
    #[operand]
    inputs: Vec<AnyType>,
    /// The operand that is updated.
    #[operand]
    outputs: Vec<AnyShaped>,
    /// How far the window moves along each of its dimensions; by default, one element.
    #[attr]
    strides: Option<Attr>,
    /// How far apart the window's elements lie along each of its dimensions; by default, side by side.
    #[attr]
    dilations: Option<Attr>,
    /// The new contents of the output, if it is a tensor.
    #[result]
    result_tensors: Vec<RankedTensor>,
    /// What the name implies. The custom syntax leaves it out.
    #[region]
    body: Region,
    #[constant]
    computes: Body,
    #[constant]
    formula: Formula,
}

impl Syntax for WindowOp {
    fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
        syntax::parse_named(p, state, *Self::computes_of(state.name))
    }

    fn print(&self, p: &mut OpPrinter) {
        syntax::print_named(p, **self, self.num_inputs(p.ir()));
    }
}

#[for_ops(WindowOp::*)]
impl Self {
    /// Creates the op with its body, and with a result if `init` is a tensor.
    ///
    /// # Errors
    /// If the number of inputs or their element types do not suit the op.
    pub fn build(rw: &mut Rewriter, inputs: &[Value], init: Value) -> Result<Self, String> {
        WindowOp::build(rw, Self::op_name(), inputs, init).map(|op| Self::from_op_unchecked(*op))
    }

    /// Like [`build`](Self::build), with a stride and a dilation for each window dimension.
    pub fn build_strided(
        rw: &mut Rewriter,
        inputs: &[Value],
        init: Value,
        strides: &[i64],
        dilations: &[i64],
    ) -> Result<Self, String> {
        let op = Self::build(rw, inputs, init)?;
        op.set_strides(rw, factors_attr(strides));
        op.set_dilations(rw, factors_attr(dilations));
        Ok(op)
    }
}

impl WindowOp {
    /// Creates the member called `name`, as its own `build` does.
    pub fn build(
        rw: &mut Rewriter,
        name: OpName,
        inputs: &[Value],
        init: Value,
    ) -> Result<Self, String> {
        let state = OpState::new(name, rw.location());
        let op = syntax::build_named(rw, state, inputs, init, *Self::computes_of(name))?;
        Ok(op.cast(rw).expect("the op has the name of a member"))
    }
}

fn factors_attr(factors: &[i64]) -> Attr {
    let elements: Vec<Attr> = factors.iter().copied().map(Attr::i64).collect();
    Attr::dense(Type::tensor(&[factors.len() as i64], Type::i64()), &elements)
}

/// The numbers in the strides or dilations. There are none if the attribute is absent.
fn factors_in(attr: Option<Attr>) -> Vec<i64> {
    let elements = attr.and_then(|attr| attr.dense_elements());
    elements.iter().flatten().filter_map(|factor| factor.as_i64()).collect()
}

#[attach]
impl StructuredOp for WindowOp {
    fn num_inputs(&self, ir: &Ir) -> usize {
        self.inputs(ir).len()
    }

    fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
        self.formula().maps_with(&factors_in(self.strides(ir)), &factors_in(self.dilations(ir)))
    }

    fn family(&self) -> Family {
        Family::Convolution
    }
}

impl Verify for WindowOp {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let windows = self.formula().num_windows() as i64;
        for (name, given) in [("strides", self.strides(ir)), ("dilations", self.dilations(ir))] {
            let Some(factors) = given else { continue };
            let fits =
                |ty: Type| ty.shape() == Some(&[windows]) && ty.element_type() == Type::i64();
            ensure!(
                factors.ty().is_some_and(fits) && factors.dense_elements().is_some(),
                self,
                ir,
                "attribute '{name}' failed to satisfy constraint: 64-bit signless int elements \
                 attribute of shape [{windows}]"
            );
            let are_positive = factors_in(given).iter().all(|&factor| factor >= 1);
            ensure!(are_positive, self, ir, "expects its '{name}' to be at least 1");
        }
        Ok(())
    }
}
