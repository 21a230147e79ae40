//! A transfer as one for each row, written out.

use transform_ir::prelude::*;

use super::{branch, has_flag_per_row, is_moved, mask_by_rows, row_of, types_of};
use crate::vector::parts::{broadcast, check_unrollable, extract, insert};
use crate::vector::transfer::{Access, Direction};

/// Unrolls the first `depth` dimensions, and returns what stands for the transfer's results.
pub(super) fn lower(
    rw: &mut Rewriter,
    mut access: Access,
    depth: usize,
) -> Result<Vec<Value>, Refusal> {
    check_unrollable(rw, &access.dims()[..depth], 12)?;
    access.mask = mask_by_rows(rw, &access, depth);
    let start = match access.direction {
        Direction::Read { padding } => vec![broadcast(rw, padding, access.vector)],
        Direction::Write { .. } if access.is_on_buffer(rw) => Vec::new(),
        Direction::Write { .. } => vec![access.base],
    };
    Ok(move_rows(rw, &access, &[], depth, start))
}

/// Moves the part of the vector at `position`, which `access` describes. `so_far` is the whole vector
/// that is being read, or the tensor that is being written.
fn move_rows(
    rw: &mut Rewriter,
    access: &Access,
    position: &[i64],
    depth: usize,
    mut so_far: Vec<Value>,
) -> Vec<Value> {
    let types = types_of(rw, &so_far);
    let flags = access.mask.filter(|_| has_flag_per_row(access));
    for row in 0..access.dims()[0].size {
        let condition = is_moved(rw, access, OpFoldResult::index(row), |_| flags);
        let position = [position, &[row]].concat();
        let move_row = |rw: &mut Rewriter| {
            let mut inner = row_of(rw, access, OpFoldResult::index(row));
            let is_last = position.len() == depth;
            if is_last {
                let ty = inner.vector;
                inner.change_stored(|whole| {
                    let part = extract(rw, whole, &position);
                    broadcast(rw, part, ty)
                });
            }
            inner.mask = match access.along[0] {
                _ if flags.is_some() => None,
                Some(_) => access.mask.map(|mask| extract(rw, mask, &[row])),
                None => access.mask,
            };
            match is_last {
                true => move_part(rw, inner, &position, &so_far),
                false => move_rows(rw, &inner, &position, depth, so_far.clone()),
            }
        };
        so_far = branch(rw, condition, &types, move_row, |_| so_far.clone());
    }
    so_far
}

fn move_part(
    rw: &mut Rewriter,
    mut access: Access,
    position: &[i64],
    so_far: &[Value],
) -> Vec<Value> {
    if let (Direction::Write { .. }, &[tensor]) = (access.direction, so_far) {
        access.base = tensor;
    }
    let new = access.create(rw);
    access.results(rw, new, |rw, part| {
        let part = extract(rw, part, &[]);
        insert(rw, part, so_far[0], position)
    })
}
