//! Transfers that have to move one element at a time.

use transform_dialects::vector::types::vector_of;
use transform_dialects::vector::{
    CreateMask, Extract, FromElements, Insert, TransferRead, TransferWrite, Transpose,
};
use transform_dialects::{arith, memref};
use transform_ir::prelude::*;

use super::{TransferToScf, branch, is_moved, lane_count, repeat, row_of, types_of};
use crate::vector::arithmetic::where_set;
use crate::vector::parts::{broadcast, check_unrollable, extract, zero};
use crate::vector::transfer::{Access, Direction};

/// A 1-D transfer of elements that are apart in memory is a loop of scalar loads or stores.
#[pattern(set = TransferToScf, on(TransferRead, TransferWrite))]
fn transfer_by_elements(access: Access, rw: &mut Rewriter, set: &TransferToScf) -> Matched {
    require!(set.target_rank == 1, "the target rank is not 1");
    access.check_plain(rw)?;
    require!(access.is_on_buffer(rw), "the base is a tensor");
    let &[lanes] = &access.dims()[..] else { return Err("the rank is not 1".into()) };
    let is_contiguous = access.is_innermost() && access.has_unit_stride(rw);
    require!(!is_contiguous, "the elements are next to each other");

    let end = lane_count(rw, lanes);
    let start = match access.direction {
        Direction::Read { padding } => vec![broadcast(rw, padding, access.vector)],
        Direction::Write { .. } => Vec::new(),
    };
    let types = types_of(rw, &start);
    let results = repeat(rw, end, &start, |rw, lane, so_far| {
        let indices = row_of(rw, &access, lane.into()).indices;
        let condition = is_moved(rw, &access, lane.into(), |_| access.mask);
        let move_element = |rw: &mut Rewriter| match access.direction {
            Direction::Read { .. } => {
                let element = memref::Load::create(rw, access.base, &indices).result(rw);
                vec![Insert::create(rw, element, so_far[0], &[lane.into()]).result(rw)]
            }
            Direction::Write { stored } => {
                let element = Extract::build_at(rw, stored, &[lane.into()]).result(rw);
                memref::Store::create(rw, element, access.base, &indices);
                Vec::new()
            }
        };
        branch(rw, condition, &types, move_element, |_| so_far.to_vec())
    });
    rw.replace_op(access.op, &results);
    Ok(())
}

/// A write of a transposed matrix with scalable rows is a loop that gathers and writes each column.
#[pattern(set = TransferToScf, on(TransferRead, TransferWrite))]
fn write_columns(access: Access, rw: &mut Rewriter, set: &TransferToScf) -> Matched {
    require!(set.lower_scalable, "scalable vectors are not to be lowered");
    access.check_plain(rw)?;
    require!(set.lower_tensors || access.is_on_buffer(rw), "the base is a tensor");
    let Direction::Write { stored } = access.direction else { return Err("it reads".into()) };
    let &[columns, rows] = &access.dims()[..] else { return Err("the rank is not 2".into()) };
    require!(columns.is_scalable, "the first dimension is not scalable");
    check_unrollable(rw, &[rows], 2)?;
    require!(access.is_innermost(), "the write permutes dimensions");
    require!(!access.in_bounds.contains(&false), "the write may be out of bounds");
    let transpose = stored.defined_by::<Transpose>(rw).filter(|it| it.permutation(rw) == [1, 0]);
    let matrix = transpose.ok_or("the vector is not a transpose")?.vector(rw);
    let sizes = |mask: Value| Some(mask.defined_by::<CreateMask>(rw)?.sizes(rw).to_vec());
    let mask_sizes = access.mask.map(|mask| sizes(mask).ok_or("the mask is not made from sizes"));
    let mask_sizes = mask_sizes.transpose()?;

    let matrix_rows: Vec<Value> = (0..rows.size).map(|row| extract(rw, matrix, &[row])).collect();
    let end = lane_count(rw, columns);
    let mask_type = vector_of(&[rows], Type::i1());
    let tensor = if access.is_on_buffer(rw) { Vec::new() } else { vec![access.base] };
    let results = repeat(rw, end, &tensor, |rw, column, tensor| {
        let mut write = row_of(rw, &access, column.into());
        write.base = tensor.first().copied().unwrap_or(write.base);
        let element = |&row: &Value| Extract::build_at(rw, row, &[column.into()]).result(rw);
        let elements: Vec<Value> = matrix_rows.iter().map(element).collect();
        let stored = FromElements::create(rw, &elements, write.vector).dest(rw);
        write.direction = Direction::Write { stored };
        write.mask = mask_sizes.map(|sizes| {
            let is_set = arith::CmpI::create(rw, arith::CmpIPredicate::Slt, column, sizes[0]);
            let flags = CreateMask::create(rw, &sizes[1..], mask_type).result(rw);
            let clear = zero(rw, mask_type);
            where_set(rw, Some(is_set.result(rw)), flags, clear)
        });
        write.create(rw).results(rw).to_vec()
    });
    rw.replace_op(access.op, &results);
    Ok(())
}
