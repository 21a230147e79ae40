//! Winograd's algorithm `F(m, r)`, which computes `m` outputs of a filter of size `r` with
//! `m + r - 1` multiplications in place of `m * r`.
//!
//! ```text
//! tile of the output = At [(G filter Gt) * (Bt tile of the image B)] A
//! ```
//!
//! The three products with constant matrices are ops of their own, which can be tiled and are then
//! [decomposed](decompose_winograd). The product in the middle is one `linalg.batch_matmul` over the
//! channels. The results differ from those of the direct sum by rounding.

mod decompose;
mod matrices;

use transform_ir::prelude::*;

pub use decompose::decompose_winograd;

use crate::interfaces::slice::Slice;
use crate::linalg::sliding::windows;
use crate::linalg::{
    self, Structured, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform,
    WinogradSize,
};
use crate::padding::pad_high;
use crate::tensor::{self, ExtractSlice, shape_of};
use crate::transforms::assemble::{self, constants};

/// The height or the width of a convolution.
#[derive(Clone, Copy)]
struct Side {
    /// How many outputs one tile has, and how many inputs it reads.
    outputs: i64,
    inputs: i64,
    /// The number of tiles.
    tiles: i64,
}

impl Side {
    /// A side along which the filter has one element is not transformed.
    fn new(size: WinogradSize, filter: i64, output: i64) -> Self {
        let outputs = if filter == 1 { 1 } else { size.output_size() };
        Self { outputs, inputs: outputs + filter - 1, tiles: (output - 1) / outputs + 1 }
    }

    fn output_size(self) -> i64 {
        self.tiles * self.outputs
    }

    fn input_size(self) -> i64 {
        self.output_size() + self.inputs - self.outputs
    }
}

/// Replaces a convolution with Winograd's algorithm, and returns the op that yields its result.
///
/// # Errors
/// Unless it is on tensors of floats with static shapes, with strides and dilations of one, and the
/// filter is `r` by `r`, `r` by 1 or 1 by `r`.
pub fn winograd(
    rw: &mut Rewriter,
    conv: linalg::Conv2DNhwcFhwc,
    size: WinogradSize,
) -> Result<Op, Refusal> {
    let op = assemble::view(rw, *conv);
    check(rw, &op, size)?;
    let [image, filter, output] = [0, 1, 2].map(|position| op.operand(rw, position));
    let &[n, h, w, f, kh, kw, c] = &op.static_extents(rw)[..] else {
        unreachable!("the op has seven loops")
    };
    let rows = Side::new(size, kh, h);
    let columns = Side::new(size, kw, w);
    let tiles = [rows.inputs, columns.inputs, rows.tiles, columns.tiles];
    let new_like = |rw: &mut Rewriter, like: Value, shape: &[i64]| {
        assemble::empty(rw, &constants(shape), like.ty(rw).element_type())
    };

    assemble::rewrite_at(rw, *conv, |rw| {
        let init = new_like(rw, filter, &[rows.inputs, columns.inputs, c, f]);
        let filter =
            WinogradFilterTransform::create(rw, filter, init, size, init.ty(rw)).transformed(rw);
        let image = resize(rw, image, &[n, rows.input_size(), columns.input_size(), c]);
        let init = new_like(rw, image, &[&tiles[..], &[n, c]].concat());
        let image =
            WinogradInputTransform::create(rw, image, init, size, init.ty(rw)).transformed(rw);

        let groups = [vec![0, 1], vec![2, 3, 4], vec![5]];
        let filter =
            tensor::CollapseShape::build(rw, filter, &[vec![0, 1], vec![2], vec![3]]).collapsed(rw);
        let image = tensor::CollapseShape::build(rw, image, &groups).collapsed(rw);
        let shape = [shape_of(rw, image)[0], shape_of(rw, image)[1], f];
        let zeros = assemble::zeros(rw, &shape, output.ty(rw).element_type());
        let product = linalg::BatchMatmul::build(rw, &[image, filter], zeros)?.result(rw, 0);
        let sizes = constants(&[&tiles[..], &[n, f]].concat());
        let product = tensor::ExpandShape::build(rw, product, &groups, &sizes).expanded(rw);

        let init = resize(rw, output, &[n, rows.output_size(), columns.output_size(), f]);
        let whole =
            WinogradOutputTransform::create(rw, product, init, size, init.ty(rw)).transformed(rw);
        let result = resize(rw, whole, &[n, h, w, f]);
        rw.replace_op(*conv, &[result]);
        Ok(result.defining_op(rw).expect("an op was just created for it"))
    })
}

fn check(ir: &Ir, op: &Structured, size: WinogradSize) -> Result<(), Refusal> {
    assemble::require_tensors(ir, op)?;
    for ty in op.operand_types(ir) {
        require!(
            ty.num_elements().is_some_and(|it| it > 0),
            "'{ty}' has no static shape, or is empty"
        );
        require!(ty.element_type().is_float(), "the algorithm divides, so it needs floats");
    }
    let is_dense = windows(op).iter().all(|window| window.stride == 1 && window.dilation == 1);
    require!(is_dense, "expected strides and dilations of one");
    let r = size.filter_size();
    let filter = &shape_of(ir, op.operand(ir, 1))[1..3];
    require!(
        [[r, r], [r, 1], [1, r]].iter().any(|allowed| allowed == filter),
        "expected a filter of {r}x{r}, {r}x1 or 1x{r}"
    );
    Ok(())
}

/// `source` with the given `shape`: cut where it is longer, and padded with zeros where it is shorter.
fn resize(rw: &mut Rewriter, mut source: Value, shape: &[i64]) -> Value {
    let common: Vec<i64> = shape_of(rw, source).iter().zip(shape).map(|(a, b)| *a.min(b)).collect();
    if common != shape_of(rw, source) {
        source = ExtractSlice::build(rw, source, &Slice::from_origin(constants(&common))).part(rw);
    }
    if common != shape {
        let zero = assemble::zero(rw, source.ty(rw).element_type());
        let sizes: Vec<_> = constants(shape).into_iter().map(Some).collect();
        source = pad_high(rw, source, &sizes, zero).padded(rw);
    }
    source
}
