//! A transfer as a nest of loops, with the vector and its mask in buffers on the stack.

use transform_dialects::memref;
use transform_dialects::vector::TypeCast;
use transform_dialects::vector::types::{dims, vector_of};
use transform_ir::prelude::*;

use super::{
    branch, has_flag_per_row, is_moved, lane_count, mask_by_rows, repeat, row_of, types_of,
};
use crate::vector::parts::broadcast;
use crate::vector::transfer::{Access, Direction};

/// The place in a buffer of vectors where some part of a larger vector is.
#[derive(Clone)]
struct Cell {
    buffer: Value,
    indices: Vec<Value>,
}

impl Cell {
    fn allocate(rw: &mut Rewriter, vector: Type) -> Self {
        let buffer = memref::Alloca::create(rw, &[], &[], Type::memref(&[], vector)).memref(rw);
        Self { buffer, indices: Vec::new() }
    }

    fn load(&self, rw: &mut Rewriter) -> Value {
        memref::Load::create(rw, self.buffer, &self.indices).result(rw)
    }

    fn store(&self, rw: &mut Rewriter, vector: Value) {
        memref::Store::create(rw, vector, self.buffer, &self.indices);
    }

    /// The same memory, with the first dimension of the vectors as the last of the buffer.
    fn by_rows(&self, rw: &mut Rewriter) -> Self {
        let ty = self.buffer.ty(rw);
        let vector = ty.element_type();
        let inner = dims(vector);
        let shape = [ty.shape().unwrap_or_default(), &[inner[0].size]].concat();
        let rows = Type::memref(&shape, vector_of(&inner[1..], vector.element_type()));
        let buffer = TypeCast::create(rw, self.buffer, rows).result(rw);
        Self { buffer, indices: self.indices.clone() }
    }

    fn row(&self, row: Value) -> Self {
        Self { buffer: self.buffer, indices: [&self.indices[..], &[row]].concat() }
    }
}

/// The first block of the nearest op around `op` that has a stack.
fn stack_block(ir: &Ir, op: Op) -> Option<Block> {
    let is_scope = |op: Op| op.has_trait(ir, Trait::AutomaticAllocationScope);
    let mut around = std::iter::successors(Some(op), |op| op.parent_op(ir));
    let outermost = around.find(|op| op.parent_op(ir).is_some_and(is_scope))?;
    outermost.block(ir)?.region(ir)?.entry(ir)
}

/// Loops over the first `depth` dimensions, and returns what stands for the transfer's results.
pub(super) fn lower(
    rw: &mut Rewriter,
    access: Access,
    depth: usize,
) -> Result<Vec<Value>, Refusal> {
    let stack = stack_block(rw, access.op).ok_or("no op around the transfer has a stack")?;
    let mask = mask_by_rows(rw, &access, depth);
    let (data, flags) = rw.at(InsertPoint::Start(stack), |rw| {
        let data = Cell::allocate(rw, access.vector);
        (data, mask.map(|mask| Cell::allocate(rw, mask.ty(rw))))
    });
    if let (Some(flags), Some(mask)) = (&flags, mask) {
        flags.store(rw, mask);
    }
    if let Direction::Write { stored } = access.direction {
        data.store(rw, stored);
    }
    let tensor = move_rows(rw, &access, &data, flags.as_ref(), depth);
    Ok(match access.direction {
        Direction::Read { .. } => vec![data.load(rw)],
        Direction::Write { .. } => tensor,
    })
}

/// Moves the vector that `access` describes to or from `data`. Returns any tensor that is written.
fn move_rows(
    rw: &mut Rewriter,
    access: &Access,
    data: &Cell,
    mask: Option<&Cell>,
    depth: usize,
) -> Vec<Value> {
    if depth == 0 {
        return move_part(rw, access.clone(), data, mask);
    }
    let flags = mask.filter(|_| has_flag_per_row(access));
    let flags = flags.map(|flags| flags.load(rw));
    let rows = data.by_rows(rw);
    let is_repeated = access.along[0].is_none();
    let mask_rows = mask.filter(|_| flags.is_none()).map(|mask| match is_repeated {
        true => mask.clone(),
        false => mask.by_rows(rw),
    });
    let is_written = matches!(access.direction, Direction::Write { .. });
    let tensor =
        if is_written && !access.is_on_buffer(rw) { vec![access.base] } else { Vec::new() };
    let types = types_of(rw, &tensor);

    let end = lane_count(rw, access.dims()[0]);
    repeat(rw, end, &tensor, |rw, row, tensor| {
        let condition = is_moved(rw, access, row.into(), |_| flags);
        let data = rows.row(row);
        let move_row = |rw: &mut Rewriter| {
            let mut inner = row_of(rw, access, row.into());
            inner.base = tensor.first().copied().unwrap_or(inner.base);
            let mask = mask_rows.map(|mask| if is_repeated { mask } else { mask.row(row) });
            move_rows(rw, &inner, &data, mask.as_ref(), depth - 1)
        };
        let skip_row = |rw: &mut Rewriter| {
            if let Direction::Read { padding } = access.direction {
                let padded = broadcast(rw, padding, data.buffer.ty(rw).element_type());
                data.store(rw, padded);
            }
            tensor.to_vec()
        };
        branch(rw, condition, &types, move_row, skip_row)
    })
}

fn move_part(
    rw: &mut Rewriter,
    mut access: Access,
    data: &Cell,
    mask: Option<&Cell>,
) -> Vec<Value> {
    access.change_stored(|_| data.load(rw));
    access.mask = mask.map(|mask| mask.load(rw));
    let new = access.create(rw);
    if let Direction::Write { .. } = access.direction {
        return new.results(rw).to_vec();
    }
    data.store(rw, new.result(rw, 0));
    Vec::new()
}
