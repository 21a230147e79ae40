//! Collapsing all the loops of an elementwise op into one.
//!
//! ```text
//! y[i, j] = f(x[i, j])      becomes      collapse(y)[n] = f(collapse(x)[n])
//! ```
//!
//! The iterations keep their order, so operands may overlap.

use transform_ir::prelude::*;

use crate::linalg::{self, IteratorType, Structured, classify};
use crate::tiling::index::{self, d, s};
use crate::transforms::{assemble, indexing};
use crate::{memref, tensor};

/// Replaces `op` with one that has a single loop, and returns that. An op with fewer than two stays.
///
/// # Errors
/// If the op is not elementwise, transposes or broadcasts an operand that is no scalar, or has a buffer
/// that is not contiguous.
pub fn flatten(rw: &mut Rewriter, op: &Structured) -> Result<Op, Refusal> {
    require!(classify::is_elementwise(rw, op), "only elementwise flattening is supported");
    if op.num_loops() <= 1 {
        return Ok(op.op());
    }
    assemble::rewrite_at(rw, op.op(), |rw| {
        collapse_loops(rw, op).map_err(|reason| reason.context("attempted to flatten, but failed"))
    })
}

fn collapse_loops(rw: &mut Rewriter, op: &Structured) -> Result<Op, Refusal> {
    let groups = [Vec::from_iter(0..op.num_loops())];
    let mut operands = op.operands(rw).to_vec();
    let mut maps = Vec::new();
    for (operand, map) in operands.iter_mut().zip(op.indexing_maps()) {
        if map.results().is_empty() {
            maps.push(AffineMap::new(1, 0, &[]));
            continue;
        }
        require!(map.is_identity(), "an operand is reached through {map}");
        maps.push(AffineMap::identity(1));
        let ty = operand.ty(rw);
        *operand = if ty.is_memref() {
            require!(is_contiguous(ty), "'{ty}' is not known to be contiguous");
            let collapse = memref::CollapseShape::build(rw, *operand, &groups);
            collapse.ok_or_else(|| refusal!("cannot collapse '{ty}'"))?.result(rw)
        } else {
            tensor::CollapseShape::build(rw, *operand, &groups).collapsed(rw)
        };
    }

    let has_counters = !op.index_ops(rw).is_empty();
    require!(!has_counters || !op.static_extents(rw).contains(&0), "a loop is empty");
    let extents = op.extents_where(rw, |_| has_counters);
    // An op whose attributes describe its loops has to be spelt out.
    let describes_loops = op.attr(rw, "indexing_maps").is_some()
        || op.is::<linalg::Transpose>(rw)
        || op.is::<linalg::Broadcast>(rw);
    let flat = if describes_loops || has_counters {
        assemble::with_body_of(rw, op, &operands, &maps, &[IteratorType::Parallel])
    } else {
        let copy = op.clone_with_operands(rw, &operands);
        assemble::view(rw, copy.op())
    };
    require!(flat.indexing_maps() == maps, "'{}' has a fixed number of loops", op.name(rw));
    assemble::rewrite_counters(rw, &flat, |rw, dim, counters| {
        let inner = (dim + 1..extents.len()).rev();
        let mut counter = inner.fold(d(0), |counter, inner| counter.floor_div(s(inner)));
        if dim > 0 {
            counter = counter.modulo(s(dim));
        }
        index::apply(rw, counter, counters, &extents)
    });

    let mut results = Vec::new();
    for number in 0..op.results(rw).len() {
        let sizes = indexing::typed_sizes(rw, op.inits(rw)[number]);
        results.push(
            tensor::ExpandShape::build(rw, flat.result(rw, number), &groups, &sizes).expanded(rw),
        );
    }
    rw.replace_op(op.op(), &results);
    Ok(flat.op())
}

/// Whether each element of a buffer of type `ty` lies one constant step after the one before.
fn is_contiguous(ty: Type) -> bool {
    let (Some(shape), Some((strides, _))) = (ty.shape(), ty.strides_and_offset()) else {
        return false;
    };
    let dims: Vec<_> = shape.iter().zip(strides).filter(|&(&size, _)| size != 1).collect();
    let follows = |pair: &[(&i64, i64)]| {
        let [(_, outer), (&size, inner)] = *pair else { return false };
        ![outer, size, inner].contains(&DYNAMIC) && size.checked_mul(inner) == Some(outer)
    };
    memref::has_identity_layout(ty) || dims.windows(2).all(follows)
}
