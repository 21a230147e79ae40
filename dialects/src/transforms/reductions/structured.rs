//! Partial reductions of structured ops.

use transform_ir::prelude::*;

use super::PartialReduction;
use super::combining::{self, Combining};
use crate::linalg::{IteratorType, Structured, StructuredOp};
use crate::tiling::{Tile, Tileable};
use crate::transforms::assemble;

#[attach(through = StructuredOp)]
impl PartialReduction for Structured {
    fn neutral_element(&self, rw: &mut Rewriter, result: usize) -> Result<Value, Refusal> {
        Ok(Combining::of(rw, self, result)?.neutral(rw))
    }

    fn combine(&self, rw: &mut Rewriter, result: usize, lhs: Value, rhs: Value) -> Value {
        let combining = Combining::of(rw, self, result).expect("the result has a neutral element");
        combining.combine(rw, lhs, rhs)
    }

    fn accumulate(
        &self,
        rw: &mut Rewriter,
        tile: &Tile,
        spread: &[usize],
        accumulators: &[Value],
    ) -> Result<Op, Refusal> {
        // An ordinary tile has the right inputs and body. Only its inits are of no use.
        let inits = self.inits(rw).to_vec();
        let ordinary = Tileable::tile(self, rw, tile, &inits)?.op;
        let ordinary = assemble::view(rw, ordinary);
        let operands = [ordinary.inputs(rw), accumulators].concat();
        let partial = if spread.is_empty() {
            ordinary.clone_with_operands(rw, &operands)
        } else {
            let mut maps = self.indexing_maps().to_vec();
            let added: Vec<AffineExpr> = spread.iter().map(|&dim| AffineExpr::dim(dim)).collect();
            for map in &mut maps[self.num_inputs()..] {
                *map = map.with_results(&[map.results(), &added].concat());
            }
            let mut iterators = self.iterator_types().to_vec();
            for &dim in spread {
                iterators[dim] = IteratorType::Parallel;
            }
            assemble::with_body_of(rw, &ordinary, &operands, &maps, &iterators)
        };
        combining::allow_partial_results(rw, &partial);
        let slices: Vec<Op> =
            ordinary.inits(rw).iter().filter_map(|it| it.defining_op(rw)).collect();
        for unused in [ordinary.op()].into_iter().chain(slices) {
            rw.erase_op(unused);
        }
        Ok(partial.op())
    }

    fn loop_along(&self, _: &Ir, result: usize, dim: usize) -> Option<usize> {
        self.indexing_maps()[self.num_inputs() + result].results()[dim].as_dim()
    }
}
