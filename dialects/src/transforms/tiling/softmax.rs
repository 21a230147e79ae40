//! Tiling of `linalg.softmax`.

use transform_ir::prelude::*;

use super::{Tile, Tileable, TiledOp};
use crate::analysis::bounds;
use crate::linalg::{self, IteratorType, OrderedLoops, Softmax};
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

    fn ordered_loops(&self, ir: &Ir) -> OrderedLoops {
        let mut ordered = OrderedLoops::default();
        let input = self.input(ir);
        if input.ty(ir).is_memref() {
            let each_element = AffineMap::identity(shape_of(ir, input).len());
            ordered.add_overlap(ir, (self.output(ir), each_element), (input, each_element));
        }
        ordered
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
                    || extent != DYNAMIC && bounds::is_at_most(rw, extent, size)
            }
        };
        if !is_whole {
            return Err(refusal!(
                "cannot tile dimension {dimension}: softmax normalizes over all of it"
            ));
        }
        // The op reads a whole row before it writes any of it, which no order of tiles can match.
        let ordered = self.ordered_loops(rw);
        if ordered.loops().next().is_some() {
            return Err(ordered.refusal());
        }
        let output = destinations.first().copied().unwrap_or(self.output(rw));
        let [input, output] = [input, output].map(|operand| tile.extract_from(rw, operand));
        let types = vec![output.ty(rw); self.results(rw).len()];
        let op = rw.create_like(*self, &[input, output], &types);
        Ok(TiledOp { op, parts: op.results(rw).map(|result| (result, tile.clone())).collect() })
    }
}
