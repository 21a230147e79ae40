//! The ops on tiles.

use transform_runtime::prelude::*;

use crate::types::{Placement, TileType};

/// Brings a tensor into the registers.
///
/// ```mlir
/// %tile = acme.load %tensor via <bank = 1, pinned = true> : <4x8xf32>
/// ```
#[op(
    name = "acme.load",
    format = "$source (`via` $placement^)? attr-dict `:` type($tile)",
    traits(Pure),
    derived_type(source = tile => |tile| tile.cast().map(TileType::tensor))
)]
pub struct Load {
    #[operand]
    source: RankedTensor,
    /// A hint, which does not change the result.
    #[attr]
    placement: Option<Placement>,
    #[result]
    tile: TileType,
}

/// Makes a tensor of a tile.
#[op(
    name = "acme.store",
    format = "$tile attr-dict `:` type($tile)",
    traits(Pure),
    derived_type(tensor = tile => |tile| tile.cast().map(TileType::tensor))
)]
pub struct Store {
    #[operand]
    tile: TileType,
    #[result]
    tensor: RankedTensor,
}

impl Fold for Load {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.source(rw).defined_by::<Store>(rw).map(|store| store.tile(rw)).into()
    }
}

impl Fold for Store {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        self.tile(rw).defined_by::<Load>(rw).map(|load| load.source(rw)).into()
    }
}

/// Adds the product of two tiles to a third.
///
/// ```mlir
/// %sum = acme.mma %a, %b, %c : <2x4xf32>, <4x8xf32>, <2x8xf32>
/// ```
#[op(
    name = "acme.mma",
    format = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs) `,` type($rhs) `,` type($acc)",
    traits(Pure),
    same_type(acc, sum)
)]
pub struct Mma {
    #[operand]
    lhs: TileType,
    #[operand]
    rhs: TileType,
    #[operand]
    acc: TileType,
    #[result]
    sum: TileType,
}

impl Verify for Mma {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let operands = [self.lhs(ir), self.rhs(ir), self.acc(ir)];
        crate::matmul::verify_product(ir, **self, operands.map(|tile| tile_type(ir, tile).tensor()))
    }
}

/// The type of an operand or result that is declared as a [`TileType`].
pub fn tile_type(ir: &Ir, tile: Value) -> TileType {
    tile.ty(ir).cast().expect("the op's declaration allows only tiles")
}
