//! A product of any size, which the standard transform ops can tile, fuse and bufferize.

use std::ops::Range;

use transform_ops_std::dialects::interfaces::DestinationStyle;
use transform_ops_std::dialects::linalg::IteratorType::{self, Parallel, Reduction};
use transform_ops_std::dialects::tiling::{Tile, Tileable, TiledOp};
use transform_ops_std::dialects::{linalg, tensor};
use transform_ops_std::lowering::bufferize::{Bufferizable, Bufferizer};
use transform_runtime::prelude::*;

type_constraint!(pub Matrix, "2D tensor of floats", |ty| {
    ty.is_tensor() && ty.rank() == Some(2) && ty.element_type().is_float()
});

/// Adds the product of two matrices to a third, on the accelerator.
///
/// ```mlir
/// %sum = acme.matmul %a, %b into %c : tensor<?x64xf32>, tensor<64x8xf32>, tensor<?x8xf32>
/// ```
#[op(
    name = "acme.matmul",
    format = "$lhs `,` $rhs `into` $acc attr-dict `:` type($lhs) `,` type($rhs) `,` type($acc)",
    traits(NoMemoryEffect),
    same_type(acc, sum)
)]
pub struct Matmul {
    #[operand]
    lhs: Matrix,
    #[operand]
    rhs: Matrix,
    #[operand]
    acc: Matrix,
    #[result]
    sum: Matrix,
}

impl Verify for Matmul {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let operands = [self.lhs(ir), self.rhs(ir), self.acc(ir)];
        verify_product(ir, **self, operands.map(|matrix| matrix.ty(ir)))
    }
}

/// Checks that matrices of these types can be multiplied and added.
pub(crate) fn verify_product(ir: &Ir, op: Op, [lhs, rhs, acc]: [Type; 3]) -> VerifyResult {
    let size = |matrix: Type, dim: usize| matrix.shape().map_or(DYNAMIC, |shape| shape[dim]);
    let pairs =
        [(size(lhs, 0), size(acc, 0)), (size(rhs, 1), size(acc, 1)), (size(lhs, 1), size(rhs, 0))];
    let may_agree = |&(a, b): &(i64, i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    ensure!(pairs.iter().all(may_agree), op, ir, "needs MxK, KxN and MxN operands");
    let has_one_element = [lhs, rhs].iter().all(|ty| ty.element_type() == acc.element_type());
    ensure!(has_one_element, op, ir, "needs one element type");
    Ok(())
}

#[attach]
impl DestinationStyle for Matmul {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        2..3
    }
}

/// The loops are over M, N and K.
#[attach]
impl Tileable for Matmul {
    fn loop_kinds(&self, _: &Ir) -> Vec<IteratorType> {
        vec![Parallel, Parallel, Reduction]
    }

    fn loop_extents(&self, rw: &mut Rewriter) -> Vec<OpFoldResult> {
        let (acc, lhs) = (self.acc(rw), self.lhs(rw));
        vec![tensor::dim(rw, acc, 0), tensor::dim(rw, acc, 1), tensor::dim(rw, lhs, 1)]
    }

    fn tile(&self, rw: &mut Rewriter, tile: &Tile, into: &[Value]) -> Result<TiledOp, Refusal> {
        let along = |loops: [usize; 2]| Tile {
            offsets: loops.map(|dim| tile.offsets[dim]).into(),
            sizes: loops.map(|dim| tile.sizes[dim]).into(),
        };
        let lhs = along([0, 2]).extract_from(rw, self.lhs(rw));
        let rhs = along([2, 1]).extract_from(rw, self.rhs(rw));
        let acc = along([0, 1]).extract_from(rw, into[0]);
        let part = Matmul::create(rw, lhs, rhs, acc);
        Ok(TiledOp { op: *part, parts: vec![(part.sum(rw), along([0, 1]))] })
    }

    fn iterations_for(&self, rw: &mut Rewriter, _: usize, part: &Tile) -> Result<Tile, Refusal> {
        let mut iterations = part.clone();
        iterations.offsets.push(OpFoldResult::index(0));
        iterations.sizes.push(tensor::dim(rw, self.lhs(rw), 1));
        Ok(iterations)
    }
}

/// What is not offloaded by then runs on the host.
#[attach]
impl Bufferizable for Matmul {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<(), Refusal> {
        let tensors = self.operands(b).to_vec();
        let buffers = b.buffers(&tensors)?;
        linalg::Matmul::build(b, &buffers[..2], buffers[2])?;
        b.replace(&buffers[2..]);
        Ok(())
    }
}

/// A product over no terms adds nothing.
#[pattern(canonicalizes)]
fn skip_empty_product(matmul: Matmul, rw: &mut Rewriter) -> Matched {
    let lhs = matmul.lhs(rw).ty(rw);
    require!(matches!(lhs.shape(), Some([_, 0])), "'{lhs}' may have columns");
    rw.replace_op(matmul, &[matmul.acc(rw)]);
    Ok(())
}
