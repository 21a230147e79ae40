//! Tiling of `linalg.softmax`.

use transform_ir::prelude::*;

use super::{Refusal, Tile, Tileable, TiledOp, index};
use crate::linalg::{self, IteratorType, Softmax};
use crate::tensor::shape_of;

#[attach]
impl Tileable for Softmax {
    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        let mut kinds = vec![IteratorType::Parallel; shape_of(ir, self.input(ir)).len()];
        kinds[self.dimension(ir) as usize] = IteratorType::Reduction;
        kinds
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        let input = self.input(rw);
        (0..shape_of(rw, input).len()).map(|dim| linalg::dim(rw, input, dim)).collect()
    }

    fn tile(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        destinations: &[Value],
    ) -> Result<TiledOp, Refusal> {
        let (dimension, input) = (self.dimension(rw), self.input(rw));
        let (offset, size) = (tile.offsets[dimension as usize], tile.sizes[dimension as usize]);
        let extent = shape_of(rw, input)[dimension as usize];
        let is_whole = match size.constant_int(rw) {
            Some(size) => size == extent,
            None => {
                offset.constant_int(rw) == Some(0)
                    || extent != DYNAMIC && index::upper_bound(rw, size) >= Some(extent)
            }
        };
        if !is_whole {
            return Err(format!(
                "cannot tile dimension {dimension}: softmax normalizes over all of it"
            ));
        }
        let output = destinations.first().copied().unwrap_or(self.output(rw));
        let [input, output] = [input, output].map(|operand| tile.extract_from(rw, operand));
        let mut state = OpState::like(rw, **self);
        state.operands.copy_from_slice(&[input, output]);
        state.result_types.fill(output.ty(rw));
        let op = rw.create(state);
        Ok(TiledOp { op, parts: op.results(rw).map(|result| (result, tile.clone())).collect() })
    }
}
