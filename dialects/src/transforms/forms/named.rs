//! The named ops that a `linalg.generic` may turn out to be.

use transform_ir::prelude::*;

use crate::linalg::*;

/// Creates a named op from its inputs and init.
pub(super) type Build = fn(&mut Rewriter, &[Value], Value) -> Option<Op>;

/// The same, with strides and dilations.
pub(super) type BuildStrided = fn(&mut Rewriter, &[Value], Value, [&[i64]; 2]) -> Option<Op>;

macro_rules! builders {
    ($($op:ident)*) => {
        &[$(|rw, inputs, init| Some(*$op::build(rw, inputs, init).ok()?)),*]
    };
}

macro_rules! strided_builders {
    ($($op:ident)*) => {
        &[$(|rw, inputs, init, [strides, dilations]| {
            Some(*$op::build_strided(rw, inputs, init, strides, dilations).ok()?)
        }),*]
    };
}

/// The ops that apply one function to each element.
pub(super) const ELEMENTWISE: &[Build] = builders! {
    Exp Log Abs Ceil Floor Negf Reciprocal Round Sqrt Rsqrt Square Tanh Erf
    Add Sub Mul Div DivUnsigned Max Min Powf Select
};

/// The sums of products whose maps are fixed.
pub(super) const PRODUCTS: &[Build] = builders! {
    Dot Matvec Vecmat BatchMatvec BatchVecmat Mmt4D BatchMmt4D QuantizedMatmul QuantizedBatchMatmul
    Conv1D Conv2D Conv3D
};

/// The convolutions and poolings whose windows have one, two and three dimensions.
pub(super) const WINDOWED: [&[BuildStrided]; 3] = [
    strided_builders! {
        Conv1DNwcWcf Conv1DNcwFcw DepthwiseConv1DNwcWc DepthwiseConv1DNcwCw DepthwiseConv1DNwcWcm
        PoolingNwcSum PoolingNcwSum PoolingNwcMax PoolingNwcMaxUnsigned PoolingNcwMax PoolingNwcMin
        PoolingNwcMinUnsigned
    },
    strided_builders! {
        Conv2DNhwcHwcf Conv2DNhwcFhwc Conv2DNhwcHwcfQ Conv2DNhwcFhwcQ Conv2DNchwFchwQ Conv2DNchwFchw
        Conv2DNgchwFgchw Conv2DNgchwGfchw Conv2DNhwgcGfhwc Conv2DNhwgcGfhwcQ Conv2DNgchwGfchwQ
        DepthwiseConv2DNhwcHwc DepthwiseConv2DNchwChw DepthwiseConv2DNhwcHwcQ
        DepthwiseConv2DNhwcHwcm DepthwiseConv2DNhwcHwcmQ
        PoolingNhwcSum PoolingNchwSum PoolingNhwcMax PoolingNhwcMaxUnsigned PoolingNchwMax
        PoolingNhwcMin PoolingNhwcMinUnsigned
    },
    strided_builders! {
        Conv3DNdhwcDhwcf Conv3DNdhwcDhwcfQ Conv3DNcdhwFcdhw DepthwiseConv3DNdhwcDhwc
        DepthwiseConv3DNcdhwCdhw DepthwiseConv3DNdhwcDhwcm
        PoolingNdhwcSum PoolingNdhwcMax PoolingNdhwcMin
    },
];
