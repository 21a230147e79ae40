//! Removing loops of one iteration and dimensions of one element.
//!
//! ```text
//! generic (i, j) ins(%a: 1x8) outs(%b: 1x8)
//!   becomes
//! expand (generic (j) ins(collapse %a: 8) outs(collapse %b: 8)) to 1x8
//! ```
//!
//! ```
//! use transform_dialects::{linalg, unit_dims};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%m: memref<1x8xf32>, %x: f32) {
//!   linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]}
//!       outs(%m : memref<1x8xf32>) {
//!   ^bb0(%old: f32):
//!     linalg.yield %x : f32
//!   }
//!   return
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let generic = module.walk(rw).find_map(|op| op.cast::<linalg::Generic>(rw)).unwrap();
//!
//! let smaller = unit_dims::drop_unit_dims(rw, generic, unit_dims::Via::Reshapes)?;
//! assert_eq!(smaller.iterator_types(rw).len(), 1);
//! # Ok::<(), Diagnostic>(())
//! ```

mod drop;
mod rank;
mod slices;

use transform_ir::prelude::*;

pub use drop::{FoldUnitDims, drop_unit_dims};
pub use rank::Via;
pub use slices::ReduceSliceRanks;

use super::generics::MoveInitsToInputs;
use super::result_dims::ResolveResultDims;
use super::tensors::FoldEmpty;
use crate::tensor::{CollapseShape, Empty, ExpandShape};

/// Removes loops of one iteration and dimensions of one element from `linalg.generic` and `tensor.pad`,
/// and then simplifies the ops that change the ranks.
#[pass(name = "linalg-fold-unit-extent-dims", title = "LinalgFoldUnitExtentDimsPass")]
struct FoldUnitExtentDims {
    /// Changes ranks with slices, and not with reshapes.
    use_rank_reducing_slices: bool,
}

impl Pass for FoldUnitExtentDims {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let via = if self.use_rank_reducing_slices { Via::Slices } else { Via::Reshapes };
        let drop = PatternSet::of(FoldUnitDims { via });
        rw.walk(root, |rw, op| {
            if op != root && !op.is_frozen(rw) {
                drop.apply_once(op, rw);
            }
        });

        let mut cleanup = PatternSet::of(MoveInitsToInputs);
        if via == Via::Reshapes {
            cleanup.include(ReduceSliceRanks);
            cleanup.add_canonicalization::<CollapseShape>().add_canonicalization::<ExpandShape>();
        }
        cleanup.add_canonicalization::<Empty>();
        cleanup.include(FoldEmpty::default()).include(ResolveResultDims);
        apply_patterns_greedily(rw, root, &cleanup, GreedyConfig::default());
        Ok(())
    }
}
