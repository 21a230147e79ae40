//! Pattern sets that simplify vector ops, and lower them to simpler ones.
//!
//! ```
//! use transform_ir::prelude::*;
//! use transform_lowering::vector::LowerOuterProduct;
//!
//! let text = "func.func @f(%a: vector<2xf32>, %b: vector<4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
//!               %0 = vector.outerproduct %a, %b, %c : vector<2xf32>, vector<4xf32>
//!               return %0 : vector<2x4xf32>
//!             }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "outer.mlir", ParseOptions::default())?;
//! apply_patterns_greedily(rw, module, &PatternSet::of(LowerOuterProduct), GreedyConfig::default());
//! assert_eq!(module.display(rw).to_string().matches("vector.fma").count(), 2);
//! # Ok::<(), Diagnostic>(())
//! ```

mod arithmetic;
mod broadcast;
mod butterfly;
mod contraction;
mod loads;
mod masking;
mod masks;
mod multi_reduction;
mod narrow;
mod outer_product;
pub(crate) mod parts;
mod permutation;
mod rows;
mod scan;
mod shape_cast;
mod sink;
mod split;
mod to_contract;
mod to_scf;
mod transfer;
mod transpose;
mod unit_dims;

pub use broadcast::LowerBroadcast;
pub use contraction::{ContractionStrategy, LowerContraction};
pub use loads::{LowerTransfer, SinkMemoryOps};
pub use masking::LowerMaskedTransfers;
pub use masks::{LowerMasks, MaterializeMasks};
pub use multi_reduction::{LowerMultiReduction, ReductionStrategy};
pub use narrow::RewriteNarrowTypes;
pub use outer_product::{ElementwiseToOuterProduct, LowerOuterProduct};
pub use permutation::LowerTransferPermutations;
pub use rows::{
    InterleaveToShuffle, LowerBitCast, LowerGather, LowerInterleave, UnrollFromElements,
    UnrollToElements,
};
pub use scan::LowerScan;
pub use shape_cast::LowerShapeCast;
pub use sink::SinkOps;
pub use split::{SplitStrategy, SplitTransfers};
pub use to_contract::{FoldArithExtension, ReductionToContract};
pub use to_scf::TransferToScf;
pub use transpose::{LowerTranspose, TransposeStrategy};
pub use unit_dims::{CastAwayLeadingOnes, DropInnerUnitDims, DropUnitDims, RankReduceTransfers};
