//! Making a matrix product read a transposed copy of one factor.
//!
//! ```text
//! c[i, j] += a[i, k] * b[k, j]      becomes      c[i, j] += transpose(a)[k, i] * b[k, j]
//! ```

use transform_ir::prelude::*;

use super::specialize::with_transposed;
use crate::linalg::{BatchMatmul, Matmul, Structured};
use crate::tensor::shape_of;
use crate::transforms::assemble;

/// One of the two inputs of a matrix product.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq)]
#[attr_enum(storage = "i32")]
pub enum Factor {
    /// The first.
    Lhs,
    /// The second.
    Rhs,
}

/// Replaces a `linalg.matmul` or `linalg.batch_matmul` with one that reads `factor` transposed.
///
/// # Errors
/// If it is another op, is not on tensors, or broadcasts that factor.
pub fn transpose_factor(rw: &mut Rewriter, op: &Structured, factor: Factor) -> Result<Op, Refusal> {
    require!(op.is::<Matmul>(rw) || op.is::<BatchMatmul>(rw), "not supported: expected a matmul");
    assemble::require_tensors(rw, op)?;
    let position = factor as usize;
    let mut operands = op.operands(rw).to_vec();
    let rank = shape_of(rw, operands[position]).len();
    require!(rank + 1 == op.num_loops(), "the factor is broadcast");

    rw.position_before(op.op());
    let mut order: Vec<i64> = (0..rank as i64).collect();
    order.swap(rank - 2, rank - 1);
    operands[position] = assemble::transpose(rw, operands[position], &order);
    let maps = with_transposed(op.indexing_maps(), [factor == Factor::Lhs, factor == Factor::Rhs]);
    let new = op.clone_with_operands(rw, &operands).op();
    if let Some(matmul) = new.cast::<Matmul>(rw) {
        matmul.set_indexing_maps(rw, Some(maps));
    } else {
        BatchMatmul::from_op_unchecked(new).set_indexing_maps(rw, Some(maps));
    }
    rw.replace_op_with(op.op(), new);
    Ok(new)
}
