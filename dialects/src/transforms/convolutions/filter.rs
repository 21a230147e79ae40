//! Moving the output channels of a filter from its first dimension to its last.
//!
//! ```text
//! conv_2d_nhwc_fhwc(image, filter)      becomes      conv_2d_nhwc_hwcf(image, transpose(filter))
//! ```

use transform_ir::prelude::*;

use crate::analysis::alias;
use crate::interfaces::slice::split_mixed_list;
use crate::linalg::sliding::windows;
use crate::linalg::{self, Structured};
use crate::memref;
use crate::transforms::assemble;

const CHANNELS_LAST: [i64; 4] = [1, 2, 3, 0];

/// Replaces a `linalg.conv_2d_nhwc_fhwc`, plain or quantized, with the `hwcf` form, and returns that.
/// The copy of a buffer is allocated and not freed, as bufferization leaves its own.
///
/// # Errors
/// If it is another op, or writes to its own filter.
pub fn transpose_filter(rw: &mut Rewriter, op: &Structured) -> Result<Op, Refusal> {
    let is_quantized = op.is::<linalg::Conv2DNhwcFhwcQ>(rw);
    require!(
        is_quantized || op.is::<linalg::Conv2DNhwcFhwc>(rw),
        "expected 'linalg.conv_2d_nhwc_fhwc' or its quantized form"
    );
    let mut inputs = op.inputs(rw).to_vec();
    let filter = inputs[1];
    let init = op.inits(rw)[0];
    let is_buffer = filter.ty(rw).is_memref();
    if is_buffer && init.ty(rw).is_memref() && alias::visibly_overlap(rw, filter, init) {
        return Err(refusal!("the op writes to its filter: {}", alias::explain(rw, filter, init)));
    }
    let windows = windows(op);
    let strides: Vec<i64> = windows.iter().map(|window| window.stride).collect();
    let dilations: Vec<i64> = windows.iter().map(|window| window.dilation).collect();

    assemble::rewrite_at(rw, op.op(), |rw| {
        inputs[1] = match is_buffer {
            true => transpose_buffer(rw, filter),
            false => assemble::transpose(rw, filter, &CHANNELS_LAST),
        };
        let new = match is_quantized {
            true => {
                *linalg::Conv2DNhwcHwcfQ::build_strided(rw, &inputs, init, &strides, &dilations)?
            }
            false => {
                *linalg::Conv2DNhwcHwcf::build_strided(rw, &inputs, init, &strides, &dilations)?
            }
        };
        for (name, value) in
            op.attrs(rw).filter(|(name, _)| ["strides", "dilations"].contains(&name.as_str()))
        {
            rw.set_attr(new, name, value);
        }
        rw.replace_op_with(op.op(), new);
        Ok(new)
    })
}

fn transpose_buffer(rw: &mut Rewriter, filter: Value) -> Value {
    let sizes = CHANNELS_LAST.map(|dim| assemble::typed_size(rw, filter, dim as usize));
    let (shape, dynamic) = split_mixed_list(&sizes);
    let ty = Type::memref(&shape, filter.ty(rw).element_type());
    let copy = memref::Alloc::create(rw, &dynamic, &[], ty).memref(rw);
    linalg::Transpose::build(rw, filter, copy, &CHANNELS_LAST);
    copy
}
