//! Pattern sets that simplify the operands of one structured op.
//!
//! ```
//! use transform_dialects::{generics, linalg};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%t: tensor<8xf32>, %e: tensor<8xf32>) -> tensor<8xf32> {
//!   %r = linalg.add ins(%t, %t : tensor<8xf32>, tensor<8xf32>) outs(%e : tensor<8xf32>) -> tensor<8xf32>
//!   return %r : tensor<8xf32>
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//!
//! let mut patterns = PatternSet::of(generics::Generalize);
//! patterns.include(generics::EraseUnnecessaryInputs);
//! apply_patterns_greedily(rw, module, &patterns, GreedyConfig::default());
//! let generic = module.walk(rw).find_map(|op| op.cast::<linalg::Generic>(rw)).unwrap();
//! assert_eq!(generic.inputs(rw).len(), 1);
//! # Ok::<(), Diagnostic>(())
//! ```

mod add_into_dest;
mod operands;
mod parts;

use transform_ir::prelude::*;

pub use add_into_dest::FoldAddIntoDest;
pub(crate) use operands::drop_input;
pub use operands::{EraseUnnecessaryInputs, EraseUnusedOperands, MoveInitsToInputs};
pub(crate) use parts::*;

use crate::linalg::{self, Generic, Structured, StructuredOp};

/// Replaces each named structured op with the `linalg.generic` that does the same.
#[pattern_set]
pub struct Generalize;

/// Replaces each named structured op with the `linalg.generic` that does the same.
#[pass(name = "linalg-generalize-named-ops", title = "LinalgGeneralizeNamedOpsPass", patterns = Generalize)]
struct GeneralizeNamedOps;

/// A named op is a generic one with the maps and the body that its name implies.
#[pattern(set = Generalize)]
fn generalize_named(named: Implementing<dyn StructuredOp>, rw: &mut Rewriter) -> Matched {
    require!(!named.op().is::<Generic>(rw), "the op is generic already");
    let named = Structured::of(rw, named.op()).ok_or("the op is not structured")?;
    linalg::generalize(rw, &named);
    Ok(())
}
