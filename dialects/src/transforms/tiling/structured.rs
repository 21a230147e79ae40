//! Tiling of structured ops: the same op, on the slice of each operand that a tile reaches.
//!
//! ```text
//! out[i] += in[i + k] * w[k]      for i in o..o + 8      takes      out[o..][..8] and in[o..][..8 + K - 1]
//! ```
//!
//! The op keeps its maps and counts from zero again, so each map has to shift evenly with the tile.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::index::{self, d};
use super::{Tile, Tileable, TiledOp};
use crate::analysis::bounds;
use crate::interfaces::Formula;
use crate::linalg::{self, IteratorType, OrderedLoops, Structured, StructuredOp};
use crate::tensor::shape_of;
use crate::{affine, arith, memref};

/// Whether `expr` never decreases when a loop counter grows from zero to its size in `tile`.
fn is_increasing(ir: &Ir, expr: AffineExpr, tile: &Tile) -> bool {
    let Some((operator, lhs, rhs)) = expr.as_binary() else { return true };
    match operator {
        AffineOperator::Add => is_increasing(ir, lhs, tile) && is_increasing(ir, rhs, tile),
        AffineOperator::Mod => lhs.as_dim().map(|dim| tile.sizes[dim]).is_some_and(|size| {
            rhs.as_constant().is_some_and(|modulus| bounds::is_at_most(ir, size, modulus))
                && bounds::is_positive(ir, size)
        }),
        _ => is_increasing(ir, lhs, tile) && rhs.as_constant().is_some_and(|it| it >= 0),
    }
}

/// Whether the counter `dim` has one quotient by `divisor` throughout the tile.
fn stays_in_group(ir: &Ir, tile: &Tile, dim: usize, divisor: i64) -> bool {
    let room = |[offset, size]: [AffineExpr; 2]| (offset.modulo(divisor) + size) * -1 + divisor;
    bounds::are_at_least(ir, &Formula::compute([tile.offsets[dim], tile.sizes[dim]], room), 0)
}

/// Whether moving the counters by the tile's offsets moves `expr` by a multiple of `unit` that is
/// the same at every point. Only then does the map also describe the accesses of a tile to a slice.
fn shifts_evenly(ir: &Ir, expr: AffineExpr, tile: &Tile, unit: i64) -> bool {
    let offsets = &tile.offsets;
    if is_fixed(ir, expr, offsets) {
        return true;
    }
    let Some((operator, lhs, rhs)) = expr.as_binary() else {
        return expr.as_dim().is_some_and(|dim| bounds::is_multiple_of(ir, offsets[dim], unit));
    };
    let shifts_by = |unit| shifts_evenly(ir, lhs, tile, unit);
    let is_in_group =
        |divisor| lhs.as_dim().is_some_and(|dim| stays_in_group(ir, tile, dim, divisor));
    match (operator, rhs.as_constant().filter(|&constant| constant > 0)) {
        (AffineOperator::Add, _) => shifts_by(unit) && shifts_evenly(ir, rhs, tile, unit),
        (AffineOperator::Mod | AffineOperator::FloorDiv, Some(divisor))
            if unit == 1 && is_in_group(divisor) =>
        {
            true
        }
        (AffineOperator::Mul, Some(factor)) => shifts_by(if factor % unit == 0 { 1 } else { unit }),
        (AffineOperator::Mod, Some(modulus)) => shifts_by(modulus),
        (_, Some(divisor)) => unit.checked_mul(divisor).is_some_and(shifts_by),
        (_, None) => false,
    }
}

/// Whether all the counters in `expr` start at zero.
fn is_fixed(ir: &Ir, expr: AffineExpr, offsets: &[OpFoldResult]) -> bool {
    offsets
        .iter()
        .enumerate()
        .all(|(dim, offset)| !expr.uses_dim(dim) || offset.constant_int(ir) == Some(0))
}

/// The same index, recomputed here if an `affine.apply` defines it, as upstream does.
fn recompute(rw: &mut Rewriter, index: OpFoldResult) -> OpFoldResult {
    match index::as_value(index) {
        Some(value) if value.defined_by::<affine::Apply>(rw).is_some() => {
            index::apply(rw, d(0), &[index], &[])
        }
        Some(value) => OpFoldResult::from_value(rw, value),
        None => index,
    }
}

/// The offset and size, along dimension `dim` of `operand`, of what `tile` accesses through `expr`.
fn accessed_range(
    rw: &mut Rewriter,
    operand: Value,
    dim: usize,
    expr: AffineExpr,
    tile: &Tile,
) -> Result<(OpFoldResult, OpFoldResult), Refusal> {
    if let Some(loop_dim) = expr.as_dim() {
        return Ok((recompute(rw, tile.offsets[loop_dim]), recompute(rw, tile.sizes[loop_dim])));
    }
    let at_origin = expr.evaluate(&vec![0; tile.offsets.len()], &[]);
    let Some(at_origin) = at_origin.filter(|_| shifts_evenly(rw, expr, tile, 1)) else {
        return Err(refusal!(
            "cannot tile the index '{expr}': a tile would read the wrong elements"
        ));
    };
    let offset = index::apply(rw, expr - at_origin, &tile.offsets, &[]);
    // An empty tile may lie at the very end, or beyond it, and the window of an empty loop need not fit.
    let may_be_empty = (0..tile.sizes.len())
        .any(|dim| expr.uses_dim(dim) && !bounds::is_positive(rw, tile.sizes[dim]));
    if !is_increasing(rw, expr, tile) || expr.as_constant().is_some() {
        let extent = linalg::dim(rw, operand, dim);
        let remaining = index::sub(rw, extent, offset);
        return Ok((
            offset,
            if may_be_empty { index::at_least(rw, remaining, 0) } else { remaining },
        ));
    }
    let last: Vec<AffineExpr> = (0..tile.sizes.len()).map(|dim| d(dim) - 1).collect();
    let mut size = index::apply(rw, expr.replace(&last, &[]) + 1, &tile.sizes, &[]);
    // That is right only for a tile with at least one iteration.
    if may_be_empty {
        let extent = linalg::dim(rw, operand, dim);
        let remaining = index::sub(rw, extent, offset);
        size = index::min(rw, size, remaining);
    }
    Ok((offset, index::at_least(rw, size, 0)))
}

fn accessed_part(
    rw: &mut Rewriter,
    operand: Value,
    map: AffineMap,
    tile: &Tile,
) -> Result<Tile, Refusal> {
    let ranges = map.results().iter().enumerate();
    let ranges = ranges.map(|(dim, &expr)| accessed_range(rw, operand, dim, expr, tile));
    let (offsets, sizes) = ranges.collect::<Result<_, _>>()?;
    let part = Tile { offsets, sizes };
    let ty = operand.ty(rw);
    if ty.is_memref() && ty.strides_and_offset().is_none() {
        return Err(refusal!("cannot take a subview of '{ty}', whose layout is not strided"));
    }
    part.to_slice().check_in_bounds(ty.shape().unwrap_or(&[]))?;
    Ok(part)
}

/// Makes the `linalg.index` ops of a tile count from the tile's offsets.
fn offset_counters(rw: &mut Rewriter, tiled: &Structured, offsets: &[OpFoldResult]) {
    for counter in tiled.index_ops(rw) {
        let local = counter.counter(rw);
        let offset = offsets[counter.dim(rw) as usize];
        let uses: Vec<Use> = local.uses(rw).collect();
        let global = rw.at(InsertPoint::After(*counter), |rw| {
            let global = index::add(rw, OpFoldResult::Value(local), offset);
            arith::index_value(rw, global)
        });
        for use_ in uses {
            rw.set_operand(use_.owner(rw), use_.operand_index(rw), global);
        }
    }
}

fn element_indices(rw: &mut Rewriter, map: AffineMap, counters: &[Value]) -> Vec<Value> {
    let counters: Vec<OpFoldResult> = counters.iter().copied().map(OpFoldResult::Value).collect();
    let index = |&expr: &AffineExpr| {
        let index = index::apply(rw, expr, &counters, &[]);
        arith::index_value(rw, index)
    };
    map.results().iter().map(index).collect()
}

/// Whether the body may compute its value for `result` from that of another result so far.
fn depends_on_other_init(ir: &Ir, op: &Structured, result: usize) -> bool {
    let mut needed = FxHashSet::from_iter([op.yielded(ir)[result]]);
    for step in op.body(ir).ops(ir).collect::<Vec<_>>().into_iter().rev() {
        if step.results(ir).any(|value| needed.contains(&value)) {
            needed.extend(step.walk(ir).flat_map(|nested| nested.operands(ir)));
        }
    }
    let mut inits = op.body(ir).arguments(ir)[op.num_inputs()..].iter().enumerate();
    inits.any(|(number, init)| number != result && needed.contains(init))
}

#[attach(through = StructuredOp)]
impl Tileable for Structured {
    fn loop_kinds(&self, _: &Ir) -> Vec<IteratorType> {
        self.iterator_types().to_vec()
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        self.extents(rw)
    }

    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal> {
        let mut operands = self.operands(rw).to_vec();
        let first_destination = operands.len() - destinations.len();
        operands[first_destination..].copy_from_slice(destinations);
        let mut parts = Vec::with_capacity(operands.len());
        for (position, (&operand, &map)) in operands.iter().zip(self.indexing_maps()).enumerate() {
            let varies = map.results().iter().any(|expr| expr.as_constant().is_none());
            let is_sliced = varies || position >= first_destination;
            parts.push(is_sliced.then(|| accessed_part(rw, operand, map, tile)).transpose()?);
        }
        for (operand, part) in operands.iter_mut().zip(&parts) {
            *operand = part.as_ref().map_or(*operand, |part| part.extract_from(rw, *operand));
        }
        let mut tiled = self.clone_with_operands(rw, &operands);
        if !tiled.index_ops(rw).is_empty() {
            // The text of a named op has no body, and would lose the offsets.
            let generic = linalg::generalize(rw, &tiled);
            tiled = Structured::of(rw, *generic).expect("a generic op is structured");
            offset_counters(rw, &tiled, &tile.offsets);
        }
        let positions = parts.drain(first_destination..).flatten();
        Ok(TiledOp { op: tiled.op(), parts: tiled.results(rw).zip(positions).collect() })
    }

    fn iterations_for(
        &self,
        rw: &mut Rewriter,
        result: usize,
        part: &Tile,
    ) -> Result<Tile, Refusal> {
        let map = self.indexing_maps()[self.num_inputs() + result];
        if !map.is_projected_permutation() {
            return Err("the result is not indexed by plain loop counters".into());
        }
        let shape = shape_of(rw, self.inits(rw)[result]);
        let is_split_reduction = |(dim, expr): (usize, &AffineExpr)| {
            expr.as_dim().is_some_and(|it| self.iterator_types()[it] == IteratorType::Reduction)
                && part.sizes[dim].constant_int(rw) != Some(shape[dim])
        };
        if map.results().iter().enumerate().any(is_split_reduction)
            && depends_on_other_init(rw, self, result)
        {
            return Err("a part of the result depends on a reduction over all of it".into());
        }
        let mut tile = Tile::whole(self.extents_where(rw, |dim| !map.uses_dim(dim)));
        for (dim, loop_dim) in map.results().iter().filter_map(|expr| expr.as_dim()).enumerate() {
            (tile.offsets[loop_dim], tile.sizes[loop_dim]) = (part.offsets[dim], part.sizes[dim]);
        }
        Ok(tile)
    }

    fn reads_destination(&self, ir: &Ir, result: usize) -> bool {
        let position = self.num_inputs() + result;
        self.reads_operand(ir, position) || !self.indexing_maps()[position].is_permutation()
    }

    fn ordered_loops(&self, ir: &Ir) -> OrderedLoops {
        Structured::ordered_loops(self, ir)
    }

    fn check_concurrent(&self, ir: &Ir, dim: usize) -> Result<(), Refusal> {
        let separates = |expr: &AffineExpr| match expr.as_binary() {
            Some((AffineOperator::Mul, lhs, _)) => lhs == d(dim),
            _ => *expr == d(dim),
        };
        let mut outputs = self.indexing_maps()[self.num_inputs()..].iter();
        if self.is_on_tensors(ir) && !outputs.all(|map| map.results().iter().any(separates)) {
            return Err(refusal!("tiles along axis #{dim} would write to overlapping slices"));
        }
        Ok(())
    }

    fn scalar_iteration(&self, rw: &mut Rewriter, counters: &[Value]) -> Result<(), Refusal> {
        let body = self.body(rw);
        let operands = self.operands(rw).to_vec();
        let mut mapping = Mapping::new();
        for (position, (&operand, &map)) in operands.iter().zip(self.indexing_maps()).enumerate() {
            let mut element = operand;
            if operand.ty(rw).is_memref() && self.reads_operand(rw, position) {
                let indices = element_indices(rw, map, counters);
                element = memref::Load::create(rw, operand, &indices).result(rw);
            }
            mapping.map(body.argument(rw, position), element);
        }
        let mut ops: Vec<Op> = body.ops(rw).collect();
        ops.pop();
        for op in ops {
            match op.cast::<linalg::Index>(rw) {
                Some(index) => mapping.map(index.counter(rw), counters[index.dim(rw) as usize]),
                None => drop(rw.clone_op(op, &mut mapping)),
            }
        }
        for (position, element) in (self.num_inputs()..).zip(self.yielded(rw).to_vec()) {
            let indices = element_indices(rw, self.indexing_maps()[position], counters);
            memref::Store::create(rw, mapping.get(element), operands[position], &indices);
        }
        Ok(())
    }
}
