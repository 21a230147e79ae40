//! A scan as one elementwise op for each slice along its dimension.

use transform_dialects::vector::{ExtractStridedSlice, InsertStridedSlice, Scan};
use transform_ir::prelude::*;

use super::arithmetic::Arithmetic;
use super::parts::{broadcast, check_unrollable, dims_of, extract, reshape, zero};

/// Computes scans slice by slice.
#[pattern_set]
pub struct LowerScan;

/// Each slice of a scan is the one before it, combined with a slice of the source.
#[pattern(set = LowerScan)]
fn scan_by_slices(scan: Scan, rw: &mut Rewriter) -> Matched {
    let source = scan.source(rw);
    let initial = scan.initial_value(rw);
    let along = scan.reduction_dim(rw) as usize;
    let is_inclusive = scan.inclusive(rw).0;
    let shape = dims_of(rw, source);
    let arithmetic = Arithmetic::of(scan.kind(rw), source.ty(rw))?;
    check_unrollable(rw, &[shape[along]], 3)?;

    let mut sizes: Vec<i64> = shape.iter().map(|dim| dim.size).collect();
    sizes[along] = 1;
    let mut offsets = vec![0; shape.len()];
    let mut result = zero(rw, source.ty(rw));
    let mut total = initial;
    let mut previous = None;
    for step in 0..shape[along].size {
        offsets[along] = step;
        let slice = ExtractStridedSlice::build(rw, source, &offsets, &sizes).result(rw);
        total = match previous.replace(slice) {
            None if is_inclusive => slice,
            None if shape.len() == 1 => broadcast(rw, initial, slice.ty(rw)),
            None => reshape(rw, initial, &dims_of(rw, slice)),
            Some(_) if is_inclusive => (arithmetic.combine)(rw, total, slice),
            Some(before) => (arithmetic.combine)(rw, total, before),
        };
        result = InsertStridedSlice::build(rw, total, result, &offsets).result(rw);
    }
    let last = if shape.len() == 1 {
        let element = extract(rw, total, &[0]);
        broadcast(rw, element, initial.ty(rw))
    } else {
        reshape(rw, total, &dims_of(rw, initial))
    };
    rw.replace_op(scan, &[result, last]);
    Ok(())
}
