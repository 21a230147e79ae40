//! What an op must say about itself for its reduction to be computed in parts.

use transform_ir::prelude::*;

use crate::tiling::Tile;

/// An op on tensors that accumulates each result into its init, in any order.
///
/// The op also has to be [`Tileable`](crate::tiling::Tileable), which gives its loops, and in
/// [`DestinationStyle`](crate::interfaces::DestinationStyle). Attach this with `#[attach]`; every
/// structured op has it. The methods that take a rewriter create ops at its insertion point, and must
/// leave the op itself alone. They may refuse at any time: the caller undoes what was created.
#[op_interface]
pub trait PartialReduction {
    /// Creates the element that a partial result for result number `result` starts from.
    fn neutral_element(&self, rw: &mut Rewriter, result: usize) -> Result<Value, Refusal>;

    /// Creates the code that merges two elements of partial results for result number `result`.
    fn combine(&self, rw: &mut Rewriter, result: usize, lhs: Value, rhs: Value) -> Value;

    /// Creates an op that accumulates the iterations in `tile` into `accumulators`, one for each
    /// result, and returns them updated. The tile has all of each parallel loop.
    ///
    /// An accumulator has the dimensions of its result, and then one for each of the `spread` loops, as
    /// long as the tile. Iterations that differ in those loops go to different elements.
    fn accumulate(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        spread: &[usize],
        accumulators: &[Value],
    ) -> Result<Op, Refusal>;

    /// The loop that is as long as dimension `dim` of result number `result`. If the op names none,
    /// the size is taken from the init.
    fn loop_along(&self, ir: &Ir, result: usize, dim: usize) -> Option<usize> {
        let _ = (ir, result, dim);
        None
    }
}
