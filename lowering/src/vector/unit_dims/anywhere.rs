//! Dropping every unit dimension of a computation, with shape casts around it.
//!
//! ```text
//! addf %a, %b : vector<1x8x1xf32>      becomes      shape_cast (addf (shape_cast %a), (shape_cast %b))
//! ```
//!
//! The casts between two such ops fold away.

use transform_dialects::scf;
use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{ShapeCast, Transpose};
use transform_ir::prelude::*;

use crate::vector::parts::{dims_of, reshape, transpose};
use crate::vector::sink::Lanewise;

/// Removes dimensions of size 1 from elementwise ops, transposes and the vectors that loops carry.
#[pattern_set]
pub struct DropUnitDims;

/// `shape` without its unit dimensions, but for one if it has no other. `None` if that changes nothing.
fn squeezed(shape: &[Dim]) -> Option<Vec<Dim>> {
    let mut kept: Vec<Dim> = shape.iter().copied().filter(|dim| !dim.is_one()).collect();
    if kept.is_empty() {
        kept.push(Dim::ONE);
    }
    (kept.len() < shape.len()).then_some(kept)
}

/// An elementwise op does not care for the shape.
#[pattern(set = DropUnitDims)]
fn squeeze_elementwise(op: Lanewise, rw: &mut Rewriter) -> Matched {
    let Lanewise(op) = op;
    let ty = op.result(rw, 0).ty(rw);
    let shape = squeezed(&dims(ty)).ok_or("there is no unit dimension")?;
    let mut operands = op.operands(rw).to_vec();
    for operand in &mut operands {
        if operand.ty(rw).is_vector() {
            *operand = reshape(rw, *operand, &shape);
        }
    }
    let new = rw.create_like(op, &operands, &[vector_of(&shape, ty.element_type())]);
    let result = reshape(rw, new.result(rw, 0), &dims(ty));
    rw.replace_op(op, &[result]);
    Ok(())
}

/// Only the order of the longer dimensions matters to a transpose.
#[pattern(set = DropUnitDims)]
fn squeeze_transpose(op: Transpose, rw: &mut Rewriter) -> Matched {
    let source = op.vector(rw);
    let old = dims_of(rw, source);
    let shape = squeezed(&old).ok_or("there is no unit dimension")?;
    let long = op.permutation(rw).iter().map(|&dim| dim as usize).filter(|&dim| !old[dim].is_one());
    let order: Vec<usize> =
        long.map(|dim| old[..dim].iter().filter(|it| !it.is_one()).count()).collect();
    let source = reshape(rw, source, &shape);
    let moved = transpose(rw, source, &order);
    let result = reshape(rw, moved, &dims_of(rw, op.result(rw)));
    rw.replace_op(op, &[result]);
    Ok(())
}

/// A loop carries a vector in any shape.
#[pattern(set = DropUnitDims)]
fn squeeze_carried(op: scf::For, rw: &mut Rewriter) -> Matched {
    let mut inits = op.inits(rw).to_vec();
    let squeezable =
        |(number, &init): (usize, &Value)| Some((number, squeezed(&dims_of(rw, init))?));
    let found = inits.iter().enumerate().find_map(squeezable);
    let (number, shape) = found.ok_or("no carried vector has a unit dimension")?;
    let old_type = inits[number].ty(rw);
    inits[number] = reshape(rw, inits[number], &shape);
    op.set_inits(rw, &inits);

    let mut yielded = op.yielded(rw).to_vec();
    let end = InsertPoint::Before(op.terminator(rw));
    yielded[number] = rw.at(end, |rw| reshape(rw, yielded[number], &shape));
    op.set_yielded(rw, &yielded);
    let argument = (op.iter_args(rw)[number], InsertPoint::Start(op.body(rw)));
    let result = (op.result(rw, number), InsertPoint::After(*op));
    for (value, point) in [argument, result] {
        rw.set_type(value, inits[number].ty(rw));
        let restored = rw.at(point, |rw| ShapeCast::create(rw, value, old_type));
        rw.replace_uses_if(value, restored.result(rw), |ir, slot| slot.owner(ir) != *restored);
    }
    Ok(())
}
