//! Computing a 2-D convolution as a matrix product, on a copy of the image that repeats each element
//! for every window that it lies in.
//!
//! ```text
//! out[n, h, w, f] += image[n, h + kh, w + kw, c] * filter[kh, kw, c, f]
//!   becomes, with m for (h, w) and k for (kh, kw, c),
//! columns[n, m, k] = image[n, h + kh, w + kw, c]
//! out[n, m, f] += columns[n, m, k] * filter[k, f]
//! ```

use transform_ir::prelude::*;

use crate::interfaces::reshape::permute;
use crate::linalg::sliding::windows;
use crate::linalg::{self, Generic, IteratorType, Structured};
use crate::tensor::{CollapseShape, ExpandShape, shape_of};
use crate::tiling::index::d;
use crate::transforms::assemble;

/// The outcome of [`img2col`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Img2Col {
    /// The op that gathers the windows.
    pub columns: Op,
    /// The op whose result replaces that of the convolution.
    pub result: Op,
}

/// Replaces a 2-D convolution with a gathering of its windows and a matrix product.
///
/// # Errors
/// Unless it is `conv_2d_nhwc_hwcf`, `conv_2d_nhwc_fhwc`, `conv_2d_nchw_fchw` or
/// `depthwise_conv_2d_nhwc_hwc`, on tensors with static shapes.
pub fn img2col(rw: &mut Rewriter, op: &Structured) -> Result<Img2Col, Refusal> {
    let layout = match op.op() {
        op if op.is::<linalg::Conv2DNhwcHwcf>(rw) => Some(&NHWC_HWCF),
        op if op.is::<linalg::Conv2DNhwcFhwc>(rw) => Some(&NHWC_FHWC),
        op if op.is::<linalg::Conv2DNchwFchw>(rw) => Some(&NCHW_FCHW),
        op if op.is::<linalg::DepthwiseConv2DNhwcHwc>(rw) => None,
        op => return Err(refusal!("'{}' is not supported", op.name(rw))),
    };
    assemble::require_tensors(rw, op)?;
    let has_elements = |it: &Value| it.ty(rw).num_elements().is_some_and(|count| count > 0);
    require!(op.operands(rw).iter().all(has_elements), "expected static shapes that are not empty");
    assemble::rewrite_at(rw, op.op(), |rw| {
        let rewritten = match layout {
            Some(layout) => as_matmul(rw, op, layout)?,
            None => as_batch_matvec(rw, op)?,
        };
        rw.replace_op_with(op.op(), rewritten.result);
        Ok(rewritten)
    })
}

/// How the operands of a convolution become matrices.
struct Layout {
    /// The groups of dimensions that are collapsed.
    filter: &'static [&'static [usize]],
    output: &'static [&'static [usize]],
    /// For each dimension of the columns, the loops that it stands for.
    columns: [&'static [usize]; 3],
    /// Whether the filter is the product's first input.
    filter_first: bool,
    /// The loops, among `(batch, row, column, sum)`, that index the product's two inputs.
    factors: [&'static [usize]; 2],
}

const NHWC_HWCF: Layout = Layout {
    filter: &[&[0, 1, 2], &[3]],
    output: &[&[0], &[1, 2], &[3]],
    columns: [&[0], &[1, 2], &[4, 5, 6]],
    filter_first: false,
    factors: [&[0, 1, 3], &[3, 2]],
};

const NHWC_FHWC: Layout =
    Layout { filter: &[&[0], &[1, 2, 3]], factors: [&[0, 1, 3], &[2, 3]], ..NHWC_HWCF };

const NCHW_FCHW: Layout = Layout {
    filter: &[&[0], &[1, 2, 3]],
    output: &[&[0], &[1], &[2, 3]],
    columns: [&[0], &[4, 5, 6], &[2, 3]],
    filter_first: true,
    factors: [&[1, 3], &[0, 3, 2]],
};

fn owned(groups: &[&[usize]]) -> Vec<Vec<usize>> {
    groups.iter().map(|group| group.to_vec()).collect()
}

fn collapse(rw: &mut Rewriter, source: Value, groups: &[&[usize]]) -> Value {
    CollapseShape::build(rw, source, &owned(groups)).collapsed(rw)
}

fn expand(rw: &mut Rewriter, source: Value, groups: &[&[usize]], shape: &[i64]) -> ExpandShape {
    ExpandShape::build(rw, source, &owned(groups), &assemble::constants(shape))
}

/// A new tensor of `shape`, each element of which is the one of `source` at `subscripts`.
fn gather(rw: &mut Rewriter, source: Value, subscripts: &[AffineExpr], shape: &[i64]) -> Op {
    let init = assemble::empty(rw, &assemble::constants(shape), source.ty(rw).element_type());
    let maps = [AffineMap::new(shape.len(), 0, subscripts), AffineMap::identity(shape.len())];
    let iterators = vec![IteratorType::Parallel; shape.len()];
    *Generic::create(rw, &[source], &[init], maps, &iterators, |_, scalars| vec![scalars[0]])
}

fn as_matmul(rw: &mut Rewriter, op: &Structured, layout: &Layout) -> Result<Img2Col, Refusal> {
    let [image, filter, output] = [0, 1, 2].map(|position| op.operand(rw, position));
    let flat_filter = collapse(rw, filter, layout.filter);
    let flat_output = collapse(rw, output, layout.output);

    // Each counter of the convolution is a digit of a counter of the gathering.
    let extents = op.static_extents(rw);
    let mut digits = vec![AffineExpr::constant(0); extents.len()];
    let mut shape = Vec::new();
    for (dim, loops) in layout.columns.iter().enumerate() {
        let mut weight: i64 = loops.iter().map(|&it| extents[it]).product();
        shape.push(weight);
        let mut rest = d(dim);
        for &loop_dim in *loops {
            weight /= extents[loop_dim];
            digits[loop_dim] = rest.floor_div(weight);
            rest = rest.modulo(weight);
        }
    }
    let subscripts = op.indexing_maps()[0].replace(&digits, &[], 3, 0);
    let columns = gather(rw, image, subscripts.results(), &shape);

    let mut inputs = [columns.result(rw, 0), flat_filter];
    if layout.filter_first {
        inputs.reverse();
    }
    let [lhs, rhs] = layout.factors.map(|loops| AffineMap::projection(4, loops.iter().copied()));
    let maps = [lhs, rhs, AffineMap::projection(4, 0..3)];
    let product = linalg::Contract::build_with(rw, &inputs, flat_output, &maps, None)?;
    let product = linalg::generalize(rw, &assemble::view(rw, *product));
    put_accumulator_last(rw, product);
    let result = expand(rw, product.result(rw, 0), layout.output, shape_of(rw, output));
    Ok(Img2Col { columns, result: *result })
}

/// Turns `acc + a * b` into `a * b + acc`, the form in which `mlir-opt` writes this product.
fn put_accumulator_last(rw: &mut Rewriter, product: Generic) {
    let yielded = assemble::view(rw, *product).yielded(rw)[0];
    if let Some(sum) = yielded.defining_op(rw) {
        rw.set_operands(sum, &[sum.operand(rw, 1), sum.operand(rw, 0)]);
    }
}

/// Each channel of each image has its own filter, so the product is that of a matrix and a vector.
fn as_batch_matvec(rw: &mut Rewriter, op: &Structured) -> Result<Img2Col, Refusal> {
    const CHANNELS_FIRST: [i64; 4] = [0, 3, 1, 2];
    let [image, filter, output] = [0, 1, 2].map(|position| op.operand(rw, position));
    let &[n, h, w, c, kh, kw] = &op.static_extents(rw)[..] else {
        unreachable!("the op has six loops")
    };
    let channels_first = |rw: &mut Rewriter, source: Value| {
        let shape = permute(shape_of(rw, source), &CHANNELS_FIRST);
        gather(rw, source, &[d(0), d(2), d(3), d(1)], &shape).result(rw, 0)
    };
    let image = channels_first(rw, image);
    let (filter, filter_groups): (Op, &[&[usize]]) = match n {
        1 => (gather(rw, filter, &[d(1), d(2), d(0)], &[c, kh, kw]), &[&[0], &[1, 2]]),
        _ => (gather(rw, filter, &[d(2), d(3), d(1)], &[n, c, kh, kw]), &[&[0, 1], &[2, 3]]),
    };
    let init = channels_first(rw, output);

    let mut subscripts = vec![d(0), d(1)];
    for (side, window) in windows(op).into_iter().enumerate() {
        subscripts.push(d(2 + side) * window.stride + d(4 + side) * window.dilation);
    }
    let columns = gather(rw, image, &subscripts, &[n, c, h, w, kh, kw]);

    let planes: &[&[usize]] = &[&[0, 1], &[2, 3]];
    let matrices = collapse(rw, columns.result(rw, 0), &[&[0, 1], &[2, 3], &[4, 5]]);
    let vectors = collapse(rw, filter.result(rw, 0), filter_groups);
    let init = collapse(rw, init, planes);
    let product = linalg::BatchMatvec::build(rw, &[matrices, vectors], init)?;
    let expanded = expand(rw, product.result(rw, 0), planes, &[n, c, h, w]).expanded(rw);
    let result = gather(rw, expanded, &[d(0), d(3), d(1), d(2)], &[n, h, w, c]);
    Ok(Img2Col { columns, result })
}
