//! Broadcasts of vectors as insertions of rows, down to broadcasts of scalars.

use transform_dialects::vector::Broadcast;
use transform_dialects::vector::types::dims;
use transform_ir::prelude::*;

use super::parts::{
    assemble, broadcast, check_unrollable, dims_of, extract, poison, without_leading,
};

/// Builds each broadcast of a vector from insertions and broadcasts of lower rank.
#[pattern_set]
pub struct LowerBroadcast;

/// Each row of a broadcast is the broadcast of the source, or of a row of it.
#[pattern(set = LowerBroadcast)]
fn broadcast_by_rows(op: Broadcast, rw: &mut Rewriter) -> Matched {
    let source = op.source(rw);
    let ty = op.vector(rw).ty(rw);
    require!(source.ty(rw).is_vector(), "the broadcast of a scalar is as simple as it gets");
    require!(source.ty(rw) != ty, "the broadcast changes nothing");
    let from = dims_of(rw, source);
    let to = dims(ty);
    if to.len() == 1 {
        let element = extract(rw, source, &vec![0; from.len()]);
        let result = broadcast(rw, element, ty);
        rw.replace_op(op, &[result]);
        return Ok(());
    }
    check_unrollable(rw, &to[..1], 3)?;

    let row_type = without_leading(ty, 1);
    let only_row = match from.first() {
        _ if from.len() < to.len() => Some(source),
        first if first != to.first() => Some(extract(rw, source, &[0])),
        _ => None,
    };
    let only_row = only_row.map(|row| broadcast(rw, row, row_type));
    let start = poison(rw, ty);
    let result = assemble(rw, start, &to[..1], |rw, position| {
        only_row.unwrap_or_else(|| {
            let row = extract(rw, source, position);
            broadcast(rw, row, row_type)
        })
    });
    rw.replace_op(op, &[result]);
    Ok(())
}
