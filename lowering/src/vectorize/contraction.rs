//! Vectorizing a named contraction straight to a `vector.contract`.
//!
//! ```text
//! linalg.matmul ins(%a, %b) outs(%c)      becomes      write (contract (read %a), (read %b), (read %c)), %c
//! ```
//!
//! A contraction widens narrow factors as signed numbers. Any other cast of the body is spelled out.

use transform_dialects::linalg::Structured;
use transform_dialects::vector::{Contract, Extract, IteratorType};
use transform_ir::prelude::*;

use super::VectorizeOptions;
use super::body::broadcast;
use super::combining::Formula;
use super::space::{Space, loops_of};
use super::whole::{Overhang, read_whole, write_whole, zero};

pub(super) fn vectorize(
    rw: &mut Rewriter,
    op: &Structured,
    options: &VectorizeOptions,
) -> Result<Vec<Value>, Refusal> {
    let formula = Formula::of(rw, op)?;
    let (_, rhs_conversion) = formula.product.ok_or("the body multiplies nothing")?;
    let maps = op.indexing_maps();
    let mut loops = Vec::new();
    for dim in 0..op.num_loops() {
        loops.push(match [0, 1, 2].map(|operand| maps[operand].uses_dim(dim)) {
            [true, true, false] => IteratorType::Reduction,
            [true, _, true] | [_, true, true] => IteratorType::Parallel,
            _ => return Err("a 'vector.contract' cannot broadcast along a loop".into()),
        });
    }
    let is_plain = maps.iter().all(|map| map.is_projected_permutation());
    require!(is_plain && loops.contains(&IteratorType::Reduction), "the maps are no contraction's");

    let mut space = Space::new(rw, op, options)?;
    let [mut lhs, mut rhs, mut acc] = [0, 1, 2].map(|position| {
        let operand = op.operand(rw, position);
        let element = operand.ty(rw).element_type();
        let padding = zero(rw, element);
        let sizes = space.dims_along(&loops_of(maps[position]));
        read_whole(rw, operand, &sizes, Some(padding), Overhang::Masked)
    });
    let is_implied = lhs.ty(rw).element_type() == rhs.ty(rw).element_type()
        && formula.lhs.is_implied(rw)
        && rhs_conversion.is_implied(rw);
    if !is_implied {
        lhs = formula.lhs.apply(rw, lhs);
        rhs = rhs_conversion.apply(rw, rhs);
    }
    let kept = loops_of(maps[2]);
    if kept.is_empty() {
        acc = Extract::build(rw, acc, &[]).result(rw);
    }
    let contract = Contract::create(rw, lhs, rhs, acc, maps, &loops[..]);
    contract.set_kind(rw, formula.accumulation.kind);
    let all = space.all_loops();
    let total = space.masked(rw, *contract, &all).result(rw, 0);
    let total = broadcast(rw, total, &space.dims_along(&kept));
    let init = op.operand(rw, 2);
    Ok(write_whole(rw, total, init, Overhang::Masked))
}
