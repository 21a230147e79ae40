//! The ops that make masks, as 1-D masks and then as comparisons.
//!
//! ```text
//! create_mask %n : vector<4xi1>      becomes      cmpi slt, dense<[0, 1, 2, 3]>, (broadcast %n)
//! ```

use transform_dialects::arith::{self, CmpIPredicate};
use transform_dialects::vector::types::{dims, mask_for};
use transform_dialects::vector::{ConstantMask, CreateMask, TransferRead, TransferWrite};
use transform_ir::prelude::*;

use super::arithmetic::{both, where_set};
use super::masking::is_all_set;
use super::parts::{
    assemble, broadcast, check_unrollable, count, fixed, listed, splat, without_leading, zero,
};
use super::transfer::Access;

/// Builds masks of several dimensions from 1-D ones, and spells constant masks as constants.
#[pattern_set]
pub struct LowerMasks;

/// Computes 1-D masks, and the bounds checks of 1-D transfers, by comparing indices.
#[pattern_set]
pub struct MaterializeMasks;

/// Each row of a mask is a smaller mask, or is clear.
#[pattern(set = LowerMasks)]
fn create_by_rows(op: CreateMask, rw: &mut Rewriter) -> Matched {
    let ty = op.result(rw).ty(rw);
    let shape = dims(ty);
    require!(shape.len() > 1, "the mask has no rows");
    check_unrollable(rw, &shape[..1], 4)?;
    let sizes = op.sizes(rw).to_vec();
    let row_type = without_leading(ty, 1);
    let set_row = CreateMask::create(rw, &sizes[1..], row_type).result(rw);
    let clear_row = zero(rw, row_type);
    let start = zero(rw, ty);
    let result = assemble(rw, start, &shape[..1], |rw, position| {
        let row = arith::constant_index(rw, position[0]);
        let is_set = arith::CmpI::create(rw, CmpIPredicate::Slt, row, sizes[0]).result(rw);
        where_set(rw, Some(is_set), set_row, clear_row)
    });
    rw.replace_op(op, &[result]);
    Ok(())
}

/// A constant mask is a list of flags, or rows of a smaller one.
#[pattern(set = LowerMasks)]
fn constant_by_rows(op: ConstantMask, rw: &mut Rewriter) -> Matched {
    let ty = op.result(rw).ty(rw);
    let shape = dims(ty);
    let sizes = op.mask_dim_sizes(rw);
    let result = if shape.len() > 1 {
        check_unrollable(rw, &shape[..1], 1)?;
        let set_row = ConstantMask::create(rw, &sizes[1..], without_leading(ty, 1)).result(rw);
        let start = zero(rw, ty);
        assemble(rw, start, &[fixed(sizes[0])], |_, _| set_row)
    } else if sizes[0] == 0 || sizes[0] == count(&shape) {
        splat(rw, ty, i64::from(sizes[0] != 0))
    } else {
        check_unrollable(rw, &shape, 1)?;
        listed(rw, ty, (0..count(&shape)).map(|lane| i64::from(lane < sizes[0])))
    };
    rw.replace_op(op, &[result]);
    Ok(())
}

/// A lane of a mask is set if its number is below the bound.
#[pattern(set = MaterializeMasks)]
fn compare_lanes(op: CreateMask, rw: &mut Rewriter) -> Matched {
    let ty = op.result(rw).ty(rw);
    let shape = dims(ty);
    require!(shape.len() <= 1, "the mask has several dimensions");
    check_unrollable(rw, &shape, 1)?;
    let numbers_type = ty.with_element_type(Type::i64());
    let numbers = listed(rw, numbers_type, 0..count(&shape));
    let bound = op.sizes(rw)[0];
    let bound = arith::IndexCast::create(rw, bound, Type::i64()).result(rw);
    let bounds = broadcast(rw, bound, numbers_type);
    let is_below = arith::CmpI::create(rw, CmpIPredicate::Slt, numbers, bounds);
    rw.replace_op_with(op, is_below);
    Ok(())
}

/// A 1-D transfer that may leave its base is one that masks off the lanes which would.
#[pattern(set = MaterializeMasks, on(TransferRead, TransferWrite))]
fn mask_overhang(mut access: Access, rw: &mut Rewriter) -> Matched {
    access.check_plain(rw)?;
    let (&[Some(dim)], [false]) = (&access.along[..], &access.in_bounds[..]) else {
        return Err("the transfer is not 1-D, or is in bounds".into());
    };
    let size = access.size(rw, dim);
    let room = arith::SubI::create(rw, size, access.indices[dim]).result(rw);
    let inside = CreateMask::create(rw, &[room], mask_for(access.vector)).result(rw);
    access.mask = both(rw, Some(inside), access.mask);
    access.in_bounds = vec![true];
    let new = access.create(rw);
    rw.replace_op_with(access.op, new);
    Ok(())
}

/// Choosing between a set and a clear flag gives the condition.
#[pattern(set = MaterializeMasks)]
fn select_of_flags(select: arith::Select, rw: &mut Rewriter) -> Matched {
    let condition = select.condition(rw);
    let ty = select.result(rw).ty(rw);
    require!(ty == Type::vector(&[1], Type::i1()), "the result is not one flag");
    require!(!condition.ty(rw).is_vector(), "the condition is a vector");
    let otherwise = select.false_value(rw).constant(rw).and_then(Attr::as_splat);
    let is_flag = is_all_set(rw, select.true_value(rw)) && otherwise == Some(Attr::bool(false));
    require!(is_flag, "the choice is not between true and false");
    let flag = broadcast(rw, condition, ty);
    rw.replace_op(select, &[flag]);
    Ok(())
}
