//! The three transforms of a Winograd convolution.

use std::ops::Range;

use transform_ir::constraints::RankedTensor;
use transform_ir::prelude::*;

use super::WinogradSize;
use crate::destination_style::{DestinationStyle, verify_destinations};
use crate::slice::compatible_shapes;
use crate::tensor::shape_of;

/// The output shape for an input shape and the sizes `m` and `r`, or what is wrong with the input.
type ShapeRule = fn(&[i64], i64, i64) -> Result<Vec<i64>, &'static str>;

/// One of the three transforms of a Winograd convolution.
#[op(format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)` \
               `outs` `(` $output `:` type($output) `)` `->` type($transformed)")]
#[members(
    /// Takes an FHWC filter to the Winograd domain.
    WinogradFilterTransform(name = "linalg.winograd_filter_transform", rule = filter_shape),
    /// Cuts an NHWC image into overlapping tiles, and takes each to the Winograd domain.
    WinogradInputTransform(name = "linalg.winograd_input_transform", rule = input_shape),
    /// Takes tiles back from the Winograd domain, and joins them into an NHWF image.
    WinogradOutputTransform(name = "linalg.winograd_output_transform", rule = output_shape),
)]
pub struct WinogradTransform {
    #[operand]
    input: RankedTensor,
    #[operand]
    output: RankedTensor,
    /// The sizes of an output tile and of the filter.
    #[attr]
    fmr: WinogradSize,
    #[result]
    transformed: RankedTensor,
    #[constant]
    rule: ShapeRule,
}

#[attach]
impl DestinationStyle for WinogradTransform {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Verify for WinogradTransform {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_transform(ir, *self)
    }
}

fn verify_transform(ir: &Ir, op: WinogradTransform) -> VerifyResult {
    verify_destinations(ir, *op, op.init_range(ir))?;
    let (input, output) = (op.input(ir), op.output(ir));
    let same_element = input.ty(ir).element_type() == output.ty(ir).element_type();
    ensure!(same_element, op, ir, "expects input and output to have the same element type");
    let (m, r) = (op.fmr(ir).output_size(), op.fmr(ir).filter_size());
    let mut expected =
        op.rule()(shape_of(ir, input), m, r).map_err(|problem| op.error(ir, problem))?;
    let found = shape_of(ir, output);
    if op.is::<WinogradInputTransform>(ir) && found.len() == expected.len() {
        // An output of height or width one says that this side is not transformed.
        for side in (0..2).filter(|&side| found[side] == 1) {
            let is_dynamic = expected[side + 2] == DYNAMIC;
            expected[side] = if is_dynamic { expected[side] } else { 1 };
            expected[side + 2] = if is_dynamic { DYNAMIC } else { shape_of(ir, input)[side + 1] };
        }
    }
    ensure!(compatible_shapes(&expected, found), op, ir, "the output shape is not expected");
    Ok(())
}

fn filter_shape(filter: &[i64], m: i64, r: i64) -> Result<Vec<i64>, &'static str> {
    let &[f, h, w, c] = filter else { return Err("expects a filter of rank 4") };
    if ![(r, r), (r, 1), (1, r)].contains(&(h, w)) {
        return Err("expects the filter's height and width to be r, or one of them to be 1");
    }
    let side = |size| if size == r { m + r - 1 } else { 1 };
    Ok(vec![side(h), side(w), c, f])
}

fn input_shape(image: &[i64], m: i64, r: i64) -> Result<Vec<i64>, &'static str> {
    let &[n, h, w, c] = image else { return Err("expects an input of rank 4") };
    let tiles = |size| if size == DYNAMIC { DYNAMIC } else { (size - (r - 1)) / m };
    Ok(vec![m + r - 1, m + r - 1, tiles(h), tiles(w), n, c])
}

fn output_shape(tiles: &[i64], m: i64, r: i64) -> Result<Vec<i64>, &'static str> {
    let &[h, w, rows, columns, n, f] = tiles else { return Err("expects an input of rank 6") };
    let side = |size: i64, count: i64| match size {
        _ if size == DYNAMIC || count == DYNAMIC => Ok(DYNAMIC),
        1 => Ok(count),
        _ if size == m + r - 1 => Ok(count.saturating_mul(m)),
        _ => Err("expects the input's height and width to be the size of an input tile, or 1"),
    };
    Ok(vec![n, side(h, rows)?, side(w, columns)?, f])
}
