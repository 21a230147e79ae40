//! Folding, rewrite patterns and the clean-ups that work on any dialect.
//!
//! ```
//! use transform_ir::prelude::*;
//!
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, r#""my.old"() : () -> ()"#, "input.mlir", ParseOptions::default())?;
//! let mut patterns = PatternSet::new();
//! patterns.add_named("my.old", |op, rw| {
//!     let new = rw.create(OpState::new("my.new", rw.location()));
//!     rw.replace_op_with(op, new);
//!     true
//! });
//! let outcome = apply_patterns_greedily(&mut rw, module, &patterns, GreedyConfig::default());
//! assert!(outcome.changed && outcome.converged);
//! assert!(module.display(&rw).to_string().contains("my.new"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod constants;
mod cse;
mod dce;
mod effects;
mod equivalence;
mod fold;
mod greedy;
mod interfaces;
mod licm;
mod passes;
mod pattern;
mod regions;
mod symbols;
mod worklist;

pub use constants::ConstantMaterializer;
pub use cse::cse;
pub use dce::dce;
pub use equivalence::are_equivalent;
pub use fold::Folded;
pub use greedy::{
    GreedyConfig, GreedyOutcome, apply_patterns_greedily, apply_patterns_to_ops, canonicalize,
};
pub use interfaces::{BranchLike, CallLike, ForwardsValues, LoopLike};
pub use licm::licm;
pub(crate) use pattern::PatternIndex;
pub use pattern::{Pattern, PatternSet};
pub use regions::RegionSimplification;
pub use symbols::{privatize_symbols, symbol_dce};
