//! Moves products to the accelerator.
//!
//! ```text
//! linalg.matmul on 8x8 tensors
//!   becomes
//! for m, n, k in steps of 4 { acme.store(acme.mma(acme.load(a[m, k]), acme.load(b[k, n]), ..)) }
//! ```

use transform_ops_std::dialects::tiling::{self, LoopKind, Tiled, Tiling};
use transform_ops_std::dialects::{func, linalg};
use transform_runtime::prelude::*;

use crate::matmul::{Matmul, Matrix};
use crate::ops::{Load, Mma, Store};
use crate::types::TileType;

/// Replaces `matmul` by loops over `acme.matmul`s of at most `side` by `side` elements.
pub fn offload(rw: &mut Rewriter, matmul: linalg::Matmul, side: i64) -> Result<Tiled, Refusal> {
    let &[lhs, rhs, acc] = matmul.operands(rw) else { unreachable!("a matmul has three operands") };
    let element = acc.ty(rw).element_type();
    for ty in matmul.operand_types(rw) {
        require!(Matrix::accepts(ty) && ty.element_type() == element, "cannot offload '{ty}'");
    }
    let maps = matmul.indexing_maps(rw);
    let is_plain = maps.is_none_or(|maps| maps == linalg::Matmul::default_maps());
    require!(is_plain, "an operand is transposed or broadcast");
    TileType::try_new(side, side, element)?;

    // If the tiling refuses, the `linalg.matmul` comes back.
    rw.try_or_rollback(|rw| {
        rw.position_before(matmul);
        let whole = Matmul::create(rw, lhs, rhs, acc);
        rw.replace_op_with(matmul, whole);
        tiling::tile(rw, *whole, &Tiling::new(LoopKind::For, &[OpFoldResult::index(side); 3]))
    })
}

/// Computes small products in the registers.
#[pattern_set]
pub struct UseTiles;

/// Turns an `acme.matmul` whose operands each fit a tile into loads, an `acme.mma` and a store.
#[pattern(set = UseTiles)]
fn matmul_to_mma(matmul: Matmul, rw: &mut Rewriter) -> Matched {
    let lhs = TileType::holding(matmul.lhs(rw).ty(rw))?;
    let rhs = TileType::holding(matmul.rhs(rw).ty(rw))?;
    let acc = TileType::holding(matmul.acc(rw).ty(rw))?;

    let lhs = Load::create(rw, matmul.lhs(rw), *lhs).tile(rw);
    let rhs = Load::create(rw, matmul.rhs(rw), *rhs).tile(rw);
    let acc = Load::create(rw, matmul.acc(rw), *acc).tile(rw);
    let sum = Mma::create(rw, lhs, rhs, acc).sum(rw);
    let store = Store::create(rw, sum);
    rw.replace_op_with(matmul, store);
    Ok(())
}

/// Moves each `linalg.matmul` that the accelerator can compute to it.
#[pass(name = "acme-offload", on = func::Func)]
pub struct OffloadPass {
    /// The rows and columns of a tile.
    #[option(default = 4, range = 1..=16)]
    side: i64,
}

impl Pass<func::Func> for OffloadPass {
    fn run(&self, function: func::Func, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let matmuls: Vec<linalg::Matmul> = function.walk(rw).filter_map(|op| op.cast(rw)).collect();
        for matmul in matmuls {
            if let Err(refusal) = offload(rw, matmul, self.side) {
                let reason = format!("stays on the host: {}", refusal.message());
                rw.emit(Diagnostic::remark(matmul.location(rw), reason));
            }
        }
        apply_patterns_greedily(rw, function, &PatternSet::of(UseTiles), GreedyConfig::default());
        Ok(())
    }
}
