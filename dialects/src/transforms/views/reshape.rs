//! Spelling `memref.reshape`, whose shape is data, as a view whose sizes are operands.
//!
//! ```text
//! reshape %m(%shape) : to memref<?x8xf32>
//!   becomes
//! reinterpret_cast %m to offset: [0], sizes: [load %shape[0], 8], strides: [8, 1]
//! ```

use transform_ir::prelude::*;

use crate::arith;
use crate::memref::{Load, ReinterpretCast, Reshape};

/// Replaces each `memref.reshape` that has a ranked result with `memref.reinterpret_cast`.
#[pattern_set]
pub struct ExpandReshape;

/// Replaces each `memref.reshape` that has a ranked result with `memref.reinterpret_cast`.
#[pass(name = "memref-expand", title = "ExpandOpsPass", patterns = ExpandReshape)]
struct MemrefExpand;

/// A reshape is a reinterpretation with the sizes that its shape holds.
#[pattern(set = ExpandReshape)]
fn reinterpret_reshape(reshape: Reshape, rw: &mut Rewriter) -> Matched {
    let ty = reshape.result(rw).ty(rw);
    let shape = ty.shape().ok_or("the result has no rank")?;
    let (typed_strides, _) = ty.strides_and_offset().ok_or("the result is not strided")?;
    let listed = reshape.shape(rw);
    let mut sizes = vec![OpFoldResult::index(0); shape.len()];
    let mut strides = sizes.clone();
    let mut stride = OpFoldResult::index(1);
    for dim in (0..shape.len()).rev() {
        strides[dim] = stride;
        sizes[dim] = match shape[dim] {
            DYNAMIC => {
                let position = arith::constant_index(rw, dim as i64);
                let size = Load::create(rw, listed, &[position]).result(rw);
                arith::cast_to_index(rw, size).into()
            }
            size => OpFoldResult::index(size),
        };
        stride = match typed_strides[..dim].last() {
            Some(&DYNAMIC) => {
                let [inner, size] = [stride, sizes[dim]].map(|it| arith::index_value(rw, it));
                arith::MulI::create(rw, inner, size).result(rw).into()
            }
            Some(&typed) => OpFoldResult::index(typed),
            None => stride,
        };
    }
    let source = reshape.source(rw);
    let view = ReinterpretCast::create(rw, source, &[OpFoldResult::index(0)], &sizes, &strides, ty);
    rw.replace_op_with(reshape, view);
    Ok(())
}
