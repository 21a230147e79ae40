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

macro_rules! winograd_ops {
    ($($(#[$doc:meta])* $view:ident = $name:literal, $rule:ident;)*) => {$(
        $(#[$doc])*
        #[op(
            name = $name,
            format = "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)` \
                      `outs` `(` $output `:` type($output) `)` `->` type($transformed)"
        )]
        pub struct $view {
            #[operand] input: RankedTensor,
            #[operand] output: RankedTensor,
            #[attr] fmr: WinogradSize,
            #[result] transformed: RankedTensor,
        }

        #[attach]
        impl DestinationStyle for $view {
            fn init_range(&self, _: &Ir) -> Range<usize> {
                1..2
            }
        }

        impl Verify for $view {
            fn verify(&self, ir: &Ir) -> VerifyResult {
                verify_transform(ir, **self, self.fmr(ir), $rule)
            }
        }
    )*};
}

winograd_ops! {
    /// Takes an FHWC filter to the Winograd domain.
    WinogradFilterTransform = "linalg.winograd_filter_transform", filter_shape;
    /// Cuts an NHWC image into overlapping tiles, and takes each to the Winograd domain.
    WinogradInputTransform = "linalg.winograd_input_transform", input_shape;
    /// Takes tiles back from the Winograd domain, and joins them into an NHWF image.
    WinogradOutputTransform = "linalg.winograd_output_transform", output_shape;
}

fn verify_transform(ir: &Ir, op: Op, size: WinogradSize, rule: ShapeRule) -> VerifyResult {
    verify_destinations(ir, op, 1..2)?;
    let (input, output) = (op.operand(ir, 0), op.operand(ir, 1));
    let same_element = input.ty(ir).element_type() == output.ty(ir).element_type();
    ensure!(same_element, op, ir, "expects input and output to have the same element type");
    let (m, r) = match size {
        WinogradSize::F2x3 => (2, 3),
        WinogradSize::F4x3 => (4, 3),
        WinogradSize::F2x5 => (2, 5),
    };
    let mut expected = rule(shape_of(ir, input), m, r).map_err(|problem| op.error(ir, problem))?;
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
