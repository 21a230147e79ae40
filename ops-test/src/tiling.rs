//! A payload op from outside the framework's dialects that can be tiled and fused.

use transform_dialects::linalg::IteratorType;
use transform_dialects::tensor;
use transform_dialects::tiling::{Tile, Tileable, TiledOp};
use transform_ir::constraints::RankedTensor;
use transform_ir::prelude::*;

/// Combines two tensors element by element, and takes no destination.
#[op(
    name = "test.tileable_combine",
    format = "$lhs `,` $rhs attr-dict `:` type($combined)",
    traits(Pure, SameOperandsAndResultType)
)]
struct Combine {
    #[operand]
    lhs: RankedTensor,
    #[operand]
    rhs: RankedTensor,
    #[result]
    combined: RankedTensor,
}

#[attach]
impl Tileable for Combine {
    fn loop_kinds(&self, ir: &Ir) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; self.lhs(ir).ty(ir).rank().unwrap_or(0)]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        tensor::sizes(rw, self.lhs(rw))
    }

    fn tile(&self, rw: &mut Rewriter, tile: &Tile, _: &[Value]) -> Result<TiledOp, Refusal> {
        let [lhs, rhs] = [self.lhs(rw), self.rhs(rw)].map(|whole| tile.extract_from(rw, whole));
        let op = Combine::create(rw, lhs, rhs);
        Ok(TiledOp { op: *op, parts: vec![(op.combined(rw), tile.clone())] })
    }

    fn iterations_for(&self, _: &mut Rewriter, _: usize, part: &Tile) -> Result<Tile, Refusal> {
        Ok(part.clone())
    }
}
