//! The structured ops whose name fixes their maps and body.

use transform_ir::prelude::*;

use super::ElementwiseKind as Kind;
use super::formula::Formula;
use super::scalar::Body;
use super::structured::{first_segment, operand_shape, structured_op};
use super::{Family, StructuredOp, TypeFn, syntax};

/// Declares one op. `$maps` is a function from the IR and the op to its indexing maps.
macro_rules! named_op {
    ($(#[$doc:meta])* $view:ident = $name:literal, $family:ident, $body:expr, $maps:expr,
     { $($attributes:tt)* }) => {
        structured_op! { $(#[$doc])* $view = $name { $($attributes)* } }

        impl $view {
            /// Creates the op with its body, and with a result if `init` is a tensor.
            ///
            /// # Errors
            /// If the number of inputs or their element types do not suit the op.
            pub fn build(rw: &mut Rewriter, inputs: &[Value], init: Value) -> Result<Self, String> {
                let state = OpState::new(Self::op_name(), rw.location());
                syntax::build_named(rw, state, inputs, init, $body).map(Self::from_op_unchecked)
            }
        }

        #[attach]
        impl StructuredOp for $view {
            fn num_inputs(&self, ir: &Ir) -> usize {
                first_segment(ir, **self)
            }

            fn access_maps(&self, ir: &Ir) -> Vec<AffineMap> {
                let mut maps = $maps(ir, **self);
                // The verifier then notices a wrong number of operands.
                maps.resize_with($body.num_operands(), || AffineMap::identity(0));
                maps
            }

            fn family(&self) -> Family {
                Family::$family
            }
        }

        impl Syntax for $view {
            fn parse(p: &mut OpParser, state: &mut OpState) -> ParseResult {
                syntax::parse_named(p, state, $body)
            }

            fn print(&self, p: &mut OpPrinter) {
                syntax::print_named(p, **self, self.num_inputs(p.ir()));
            }
        }
    };
}

/// The identity for each operand, except that scalars are used at every point.
fn pointwise_maps(ir: &Ir, op: Op) -> Vec<AffineMap> {
    let rank = |operand: &Value| operand_shape(operand.ty(ir)).len();
    let loops = op.operands(ir).last().map_or(0, rank);
    let identity = AffineMap::identity(loops);
    let map = |operand| match rank(operand) {
        0 => AffineMap::new(loops, 0, &[]),
        _ => identity,
    };
    op.operands(ir).iter().map(map).collect()
}

named_op! {
    /// Copies the input to the output, converting its elements.
    CopyOp = "linalg.copy", Other, Body::Convert, pointwise_maps, { #[attr] cast: Option<TypeFn>, }
}

named_op! {
    /// Sets every element of the output to one scalar.
    Fill = "linalg.fill", Fill, Body::Forward, pointwise_maps, {}
}

impl Verify for Fill {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let ([value], [output]) = (self.inputs(ir), self.outputs(ir)) else {
            return Err(self.error(ir, "expects one input and one output"));
        };
        let (found, expected) = (value.ty(ir), output.ty(ir).element_type());
        ensure!(
            !found.is_tensor() && !found.is_memref(),
            self,
            ir,
            "expected op with scalar input"
        );
        ensure!(
            found == expected,
            self,
            ir,
            "expected fill value type ('{found}') to match output element type ('{expected}')"
        );
        Ok(())
    }
}

macro_rules! pointwise_ops {
    ($($(#[$doc:meta])* $view:ident = $name:literal, $kind:ident;)*) => {$(
        named_op! { $(#[$doc])* $view = $name, Other, Body::Apply(Kind::$kind), pointwise_maps, {} }
    )*};
}

pointwise_ops! {
    /// Raises `e` to each element.
    Exp = "linalg.exp", Exp;
    /// The natural logarithm of each element.
    Log = "linalg.log", Log;
    /// The absolute value of each element.
    Abs = "linalg.abs", Abs;
    /// Rounds each element up.
    Ceil = "linalg.ceil", Ceil;
    /// Rounds each element down.
    Floor = "linalg.floor", Floor;
    /// Negates each element.
    Negf = "linalg.negf", Negf;
    /// Divides one by each element.
    Reciprocal = "linalg.reciprocal", Reciprocal;
    /// Rounds each element to the nearest integer.
    Round = "linalg.round", Round;
    /// The square root of each element.
    Sqrt = "linalg.sqrt", Sqrt;
    /// One over the square root of each element.
    Rsqrt = "linalg.rsqrt", Rsqrt;
    /// Squares each element.
    Square = "linalg.square", Square;
    /// The hyperbolic tangent of each element.
    Tanh = "linalg.tanh", Tanh;
    /// The error function of each element.
    Erf = "linalg.erf", Erf;
    /// Adds element by element.
    Add = "linalg.add", Add;
    /// Subtracts element by element.
    Sub = "linalg.sub", Sub;
    /// Multiplies element by element.
    Mul = "linalg.mul", Mul;
    /// Divides element by element, reading integers as signed.
    Div = "linalg.div", Div;
    /// Divides unsigned integers element by element.
    DivUnsigned = "linalg.div_unsigned", DivUnsigned;
    /// The larger of each pair of elements, reading integers as signed.
    Max = "linalg.max", MaxSigned;
    /// The smaller of each pair of elements, reading integers as signed.
    Min = "linalg.min", MinSigned;
    /// Raises each element of the first input to that of the second.
    Powf = "linalg.powf", Powf;
    /// Takes each element from the second input where the first is true, else from the third.
    Select = "linalg.select", Select;
}

/// Declares ops whose maps a [`Formula`] gives.
macro_rules! formula_ops {
    ($($(#[$doc:meta])* $view:ident = $name:literal, $family:ident, $body:ident, $formula:literal;)*) => {$(
        named_op! {
            $(#[$doc])*
            $view = $name, $family, Body::$body, (|_, _| {
                static FORMULA: Formula = Formula::new($formula);
                FORMULA.maps().to_vec()
            }), {}
        }
    )*};
}

formula_ops! {
    /// Adds the inner product of two vectors to a scalar.
    Dot = "linalg.dot", Contraction, MultiplyAdd, "k: k, k,";
    /// Adds the product of a matrix and a vector to a vector.
    Matvec = "linalg.matvec", Contraction, MultiplyAdd, "m k: m k, k, m";
    /// Adds the product of a vector and a matrix to a vector.
    Vecmat = "linalg.vecmat", Contraction, MultiplyAdd, "n k: k, k n, n";
    /// A [`Matvec`] for each index of a leading dimension.
    BatchMatvec = "linalg.batch_matvec", Contraction, MultiplyAdd, "b m k: b m k, b k, b m";
    /// A [`Vecmat`] for each index of a leading dimension.
    BatchVecmat = "linalg.batch_vecmat", Contraction, MultiplyAdd, "b n k: b k, b k n, b n";
    /// Multiplies matrices of tiles, of which the second is transposed on both levels.
    Mmt4D = "linalg.mmt4d", Contraction, MultiplyAdd,
        "m n k m0 n0 k0: m k m0 k0, n k n0 k0, m n m0 n0";
    /// An [`Mmt4D`] for each index of a leading dimension.
    BatchMmt4D = "linalg.batch_mmt4d", Contraction, MultiplyAdd,
        "b m n k m0 n0 k0: b m k m0 k0, b n k n0 k0, b m n m0 n0";
    /// Multiplies two matrices after subtracting a scalar zero point from each.
    QuantizedMatmul = "linalg.quantized_matmul", Other, QuantizedMultiplyAdd,
        "m n k: m k, k n, , , m n";
    /// A [`QuantizedMatmul`] for each index of a leading dimension.
    QuantizedBatchMatmul = "linalg.quantized_batch_matmul", Other, QuantizedMultiplyAdd,
        "b m n k: b m k, b k n, , , b m n";
    /// Convolves one channel in one dimension.
    Conv1D = "linalg.conv_1d", Convolution, MultiplyAdd, "w kw: w+kw, kw, w";
    /// Convolves one channel in two dimensions.
    Conv2D = "linalg.conv_2d", Convolution, MultiplyAdd, "h w kh kw: h+kh w+kw, kh kw, h w";
    /// Convolves one channel in three dimensions.
    Conv3D = "linalg.conv_3d", Convolution, MultiplyAdd,
        "d h w kd kh kw: d+kd h+kh w+kw, kd kh kw, d h w";
    /// Fills a matrix with pseudo-random numbers, given a minimum, a maximum and a seed.
    FillRng2D = "linalg.fill_rng_2d", Other, Random, "m n: , , , m n";
}

fn window_factors(factors: &[i64]) -> Attr {
    let elements: Vec<Attr> = factors.iter().copied().map(Attr::i64).collect();
    Attr::dense(Type::tensor(&[factors.len() as i64], Type::i64()), &elements)
}

/// Declares ops that slide a window over their first input, with optional strides and dilations.
macro_rules! window_ops {
    ($summary:literal $($view:ident = $name:literal, $body:ident $(($kind:ident))?, $formula:literal;)*) => {$(
        named_op! {
            #[doc = $summary]
            ///
            /// Its loops, and then the indices of each operand:
            #[doc = $formula]
            $view = $name, Convolution, Body::$body $((Kind::$kind))?,
            (|ir, op| $view::formula().maps_of(ir, op)),
            { #[attr] strides: Option<Attr>, #[attr] dilations: Option<Attr>, }
        }

        impl $view {
            /// Like [`build`](Self::build), with a stride and a dilation for each window dimension.
            pub fn build_strided(
                rw: &mut Rewriter,
                inputs: &[Value],
                init: Value,
                strides: &[i64],
                dilations: &[i64],
            ) -> Result<Self, String> {
                let op = Self::build(rw, inputs, init)?;
                op.set_strides(rw, window_factors(strides));
                op.set_dilations(rw, window_factors(dilations));
                Ok(op)
            }

            fn formula() -> &'static Formula {
                static FORMULA: Formula = Formula::new($formula);
                &FORMULA
            }
        }

        impl Verify for $view {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                Self::formula().verify_windows(ir, **self)
            }
        }
    )*};
}

window_ops! {
    "A convolution. One whose name ends in `_q` also takes a zero point for each input."
    Conv1DNwcWcf = "linalg.conv_1d_nwc_wcf", MultiplyAdd, "n w f kw c: n w+kw c, kw c f, n w f";
    Conv1DNcwFcw = "linalg.conv_1d_ncw_fcw", MultiplyAdd, "n f w c kw: n c w+kw, f c kw, n f w";
    Conv2DNhwcHwcf = "linalg.conv_2d_nhwc_hwcf", MultiplyAdd,
        "n h w f kh kw c: n h+kh w+kw c, kh kw c f, n h w f";
    Conv2DNhwcFhwc = "linalg.conv_2d_nhwc_fhwc", MultiplyAdd,
        "n h w f kh kw c: n h+kh w+kw c, f kh kw c, n h w f";
    Conv2DNhwcHwcfQ = "linalg.conv_2d_nhwc_hwcf_q", QuantizedMultiplyAdd,
        "n h w f kh kw c: n h+kh w+kw c, kh kw c f, , , n h w f";
    Conv2DNhwcFhwcQ = "linalg.conv_2d_nhwc_fhwc_q", QuantizedMultiplyAdd,
        "n h w f kh kw c: n h+kh w+kw c, f kh kw c, , , n h w f";
    Conv2DNchwFchwQ = "linalg.conv_2d_nchw_fchw_q", QuantizedMultiplyAdd,
        "n f h w c kh kw: n c h+kh w+kw, f c kh kw, , , n f h w";
    Conv2DNchwFchw = "linalg.conv_2d_nchw_fchw", MultiplyAdd,
        "n f h w c kh kw: n c h+kh w+kw, f c kh kw, n f h w";
    Conv2DNgchwFgchw = "linalg.conv_2d_ngchw_fgchw", MultiplyAdd,
        "n g f h w c kh kw: n g c h+kh w+kw, f g c kh kw, n g f h w";
    Conv2DNgchwGfchw = "linalg.conv_2d_ngchw_gfchw", MultiplyAdd,
        "n g f h w c kh kw: n g c h+kh w+kw, g f c kh kw, n g f h w";
    Conv2DNhwgcGfhwc = "linalg.conv_2d_nhwgc_gfhwc", MultiplyAdd,
        "n h w g f kh kw c: n h+kh w+kw g c, g f kh kw c, n h w g f";
    Conv2DNhwgcGfhwcQ = "linalg.conv_2d_nhwgc_gfhwc_q", QuantizedMultiplyAdd,
        "n h w g f kh kw c: n h+kh w+kw g c, g f kh kw c, , , n h w g f";
    Conv2DNgchwGfchwQ = "linalg.conv_2d_ngchw_gfchw_q", QuantizedMultiplyAdd,
        "n g f h w c kh kw: n g c h+kh w+kw, g f c kh kw, , , n g f h w";
    Conv3DNdhwcDhwcf = "linalg.conv_3d_ndhwc_dhwcf", MultiplyAdd,
        "n d h w f kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c f, n d h w f";
    Conv3DNdhwcDhwcfQ = "linalg.conv_3d_ndhwc_dhwcf_q", QuantizedMultiplyAdd,
        "n d h w f kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c f, , , n d h w f";
    Conv3DNcdhwFcdhw = "linalg.conv_3d_ncdhw_fcdhw", MultiplyAdd,
        "n f d h w c kd kh kw: n c d+kd h+kh w+kw, f c kd kh kw, n f d h w";
    DepthwiseConv1DNwcWc = "linalg.depthwise_conv_1d_nwc_wc", MultiplyAdd,
        "n w c kw: n w+kw c, kw c, n w c";
    DepthwiseConv1DNcwCw = "linalg.depthwise_conv_1d_ncw_cw", MultiplyAdd,
        "n w c kw: n c w+kw, c kw, n c w";
    DepthwiseConv1DNwcWcm = "linalg.depthwise_conv_1d_nwc_wcm", MultiplyAdd,
        "n w c m kw: n w+kw c, kw c m, n w c m";
    DepthwiseConv2DNhwcHwc = "linalg.depthwise_conv_2d_nhwc_hwc", MultiplyAdd,
        "n h w c kh kw: n h+kh w+kw c, kh kw c, n h w c";
    DepthwiseConv2DNchwChw = "linalg.depthwise_conv_2d_nchw_chw", MultiplyAdd,
        "n h w c kh kw: n c h+kh w+kw, c kh kw, n c h w";
    DepthwiseConv2DNhwcHwcQ = "linalg.depthwise_conv_2d_nhwc_hwc_q", QuantizedMultiplyAdd,
        "n h w c kh kw: n h+kh w+kw c, kh kw c, , , n h w c";
    DepthwiseConv2DNhwcHwcm = "linalg.depthwise_conv_2d_nhwc_hwcm", MultiplyAdd,
        "n h w c m kh kw: n h+kh w+kw c, kh kw c m, n h w c m";
    DepthwiseConv2DNhwcHwcmQ = "linalg.depthwise_conv_2d_nhwc_hwcm_q", QuantizedMultiplyAdd,
        "n h w c m kh kw: n h+kh w+kw c, kh kw c m, , , n h w c m";
    DepthwiseConv3DNdhwcDhwc = "linalg.depthwise_conv_3d_ndhwc_dhwc", MultiplyAdd,
        "n d h w kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c, n d h w c";
    DepthwiseConv3DNcdhwCdhw = "linalg.depthwise_conv_3d_ncdhw_cdhw", MultiplyAdd,
        "n d h w kd kh kw c: n c d+kd h+kh w+kw, c kd kh kw, n c d h w";
    DepthwiseConv3DNdhwcDhwcm = "linalg.depthwise_conv_3d_ndhwc_dhwcm", MultiplyAdd,
        "n d h w m kd kh kw c: n d+kd h+kh w+kw c, kd kh kw c m, n d h w c m";
}

window_ops! {
    "A pooling. Only the shape of its second input matters: it is that of the window."
    PoolingNhwcSum = "linalg.pooling_nhwc_sum", Pool(Add),
        "n h w c kh kw: n h+kh w+kw c, kh kw, n h w c";
    PoolingNchwSum = "linalg.pooling_nchw_sum", Pool(Add),
        "n c h w kh kw: n c h+kh w+kw, kh kw, n c h w";
    PoolingNhwcMax = "linalg.pooling_nhwc_max", Pool(MaxSigned),
        "n h w c kh kw: n h+kh w+kw c, kh kw, n h w c";
    PoolingNhwcMaxUnsigned = "linalg.pooling_nhwc_max_unsigned", Pool(MaxUnsigned),
        "n h w c kh kw: n h+kh w+kw c, kh kw, n h w c";
    PoolingNchwMax = "linalg.pooling_nchw_max", Pool(MaxSigned),
        "n c h w kh kw: n c h+kh w+kw, kh kw, n c h w";
    PoolingNhwcMin = "linalg.pooling_nhwc_min", Pool(MinSigned),
        "n h w c kh kw: n h+kh w+kw c, kh kw, n h w c";
    PoolingNhwcMinUnsigned = "linalg.pooling_nhwc_min_unsigned", Pool(MinUnsigned),
        "n h w c kh kw: n h+kh w+kw c, kh kw, n h w c";
    PoolingNwcSum = "linalg.pooling_nwc_sum", Pool(Add), "n w c kw: n w+kw c, kw, n w c";
    PoolingNcwSum = "linalg.pooling_ncw_sum", Pool(Add), "n c w kw: n c w+kw, kw, n c w";
    PoolingNwcMax = "linalg.pooling_nwc_max", Pool(MaxSigned), "n w c kw: n w+kw c, kw, n w c";
    PoolingNwcMaxUnsigned = "linalg.pooling_nwc_max_unsigned", Pool(MaxUnsigned),
        "n w c kw: n w+kw c, kw, n w c";
    PoolingNcwMax = "linalg.pooling_ncw_max", Pool(MaxSigned), "n c w kw: n c w+kw, kw, n c w";
    PoolingNwcMin = "linalg.pooling_nwc_min", Pool(MinSigned), "n w c kw: n w+kw c, kw, n w c";
    PoolingNwcMinUnsigned = "linalg.pooling_nwc_min_unsigned", Pool(MinUnsigned),
        "n w c kw: n w+kw c, kw, n w c";
    PoolingNdhwcSum = "linalg.pooling_ndhwc_sum", Pool(Add),
        "n d h w c kd kh kw: n d+kd h+kh w+kw c, kd kh kw, n d h w c";
    PoolingNdhwcMax = "linalg.pooling_ndhwc_max", Pool(MaxSigned),
        "n d h w c kd kh kw: n d+kd h+kh w+kw c, kd kh kw, n d h w c";
    PoolingNdhwcMin = "linalg.pooling_ndhwc_min", Pool(MinSigned),
        "n d h w c kd kh kw: n d+kd h+kh w+kw c, kd kh kw, n d h w c";
}
