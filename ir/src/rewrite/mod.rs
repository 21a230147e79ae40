//! Folding, rewrite patterns and the clean-ups that work on any dialect.
//!
//! ```
//! use transform_ir::prelude::*;
//!
//! /// Brings a program up to date.
//! #[pattern_set]
//! struct Upgrade;
//!
//! /// Renames the op.
//! #[pattern(on("my.old"), set = Upgrade)]
//! fn rename(op: Op, rw: &mut Rewriter) -> Matched {
//!     require!(op.results(rw).is_empty(), "the op has results");
//!     let new = rw.create(OpState::new("my.new", rw.location()));
//!     rw.replace_op_with(op, new);
//!     Ok(())
//! }
//!
//! let mut rw = Rewriter::new();
//! let module = parse_source(&mut rw, r#""my.old"() : () -> ()"#, "input.mlir", ParseOptions::default())?;
//! let outcome = apply_patterns_greedily(&mut rw, module, &PatternSet::of(Upgrade), GreedyConfig::default());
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
mod patterns;
mod regions;
mod revisits;
mod symbols;
mod worklist;

pub use constants::ConstantMaterializer;
pub use cse::{CseOutcome, cse, cse_round};
pub use dce::dce;
pub use equivalence::are_equivalent;
pub use fold::Folded;
pub use greedy::{
    GreedyConfig, GreedyOutcome, apply_patterns_greedily, apply_patterns_to_ops, canonicalize,
};
pub use interfaces::{BranchLike, CallLike, ForwardsValues, LoopLike};
pub use licm::{FirstIteration, licm};
#[doc(hidden)]
pub use patterns::pattern_expansion;
pub use patterns::{
    AllCanonicalizations, DeclaredPattern, Matched, NamedSet, Pattern, PatternAttempt, PatternDef,
    PatternReports, PatternSet, PatternSetDef, Patterns, canonicalizations_of,
};
pub(crate) use patterns::{Body, Options, PatternIndex, PatternWatch, Reach, Rooted};
pub use regions::RegionSimplification;
pub use symbols::{privatize_symbols, referenced_symbols, symbol_dce};
