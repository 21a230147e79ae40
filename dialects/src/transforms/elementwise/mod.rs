//! Fusing elementwise ops on tensors into their consumers, so that the tensors between them are never made.
//!
//! ```
//! use transform_dialects::{elementwise, generics, linalg};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%t: tensor<8xf32>, %e: tensor<8xf32>) -> tensor<8xf32> {
//!   %a = linalg.exp ins(%t : tensor<8xf32>) outs(%e : tensor<8xf32>) -> tensor<8xf32>
//!   %b = linalg.sqrt ins(%a : tensor<8xf32>) outs(%e : tensor<8xf32>) -> tensor<8xf32>
//!   return %b : tensor<8xf32>
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//!
//! let mut patterns = PatternSet::of(generics::Generalize);
//! patterns.include(elementwise::FuseElementwise);
//! apply_patterns_greedily(rw, module, &patterns, GreedyConfig::default());
//! assert_eq!(module.walk(rw).filter(|op| op.is::<linalg::Generic>(rw)).count(), 1);
//! # Ok::<(), Diagnostic>(())
//! ```

mod expand;
mod fuse;
mod reshapes;
mod uniform;

use transform_ir::prelude::*;

pub use expand::ExpandLoops;
pub use fuse::fuse_producer;
pub use reshapes::MoveReshapes;
pub use uniform::FoldConstantTransposes;

use super::generics::EraseUnusedOperands;
use crate::{affine, linalg, tensor};

/// Fuses each elementwise `linalg.generic` that has one use into the generic op that uses it, and does
/// the same with fills and uniform constants.
#[pattern_set(includes(EraseUnusedOperands))]
pub struct FuseElementwise;

/// Fuses elementwise ops on tensors, and moves the reshapes between them out of the way.
#[pass(name = "linalg-fuse-elementwise-ops", title = "LinalgElementwiseOpFusionPass")]
struct FuseElementwiseOps;

impl Pass for FuseElementwiseOps {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let mut patterns = PatternSet::of(FuseElementwise);
        patterns.include(ExpandLoops).include(MoveReshapes);
        patterns.add_canonicalization::<affine::Apply>().add_canonicalization::<linalg::Generic>();
        patterns
            .add_canonicalization::<tensor::ExpandShape>()
            .add_canonicalization::<tensor::CollapseShape>();
        patterns.include(FoldConstantTransposes);
        let mut config = GreedyConfig::default();
        config.top_down = true;
        apply_patterns_greedily(rw, root, &patterns, config);
        Ok(())
    }
}

/// Whether the op that makes `value` has no other use, of any result. Fusing another would repeat its work.
fn is_only_use(ir: &Ir, value: Value) -> bool {
    value.defining_op(ir).is_some_and(|op| op.users(ir).nth(1).is_none())
}
