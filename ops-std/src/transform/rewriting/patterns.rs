//! `transform.apply_patterns`.

use transform_ir::AllCanonicalizations;
use transform_ir::rewrite::cse_round;
use transform_runtime::prelude::*;

use super::coverage::is_better_known_upstream;
use super::{ensure_outside_script, native, verify_descriptors};
use crate::linalg::patterns::TilingCanonicalization;
use crate::scf::patterns::ForLoopCanonicalization;

/// How often patterns and CSE may take turns on one target.
const MAX_ROUNDS: usize = 50;

/// Like [`Patterns`], for an op in the region of `transform.apply_patterns` that has to read the script
/// in order to know its patterns.
pub trait ScriptPatterns {
    /// Adds the patterns. An error is a definite failure.
    fn populate(&self, ir: &Ir, patterns: &mut PatternSet) -> VerifyResult;
}

/// Folds, erases dead ops and applies the patterns that the region lists, inside each target, until
/// nothing changes. The target itself is not rewritten.
///
/// In a target that is isolated from above, such as a function, constants are also merged and hoisted
/// and blocks are simplified. Handles follow replacements; if an op that a later step needs is replaced
/// by one of another kind, this fails silenceably, as it does when a limit is reached first. A target that
/// holds the script is a definite failure.
#[transform_op(
    name = "apply_patterns",
    payload = modifies,
    reports_tracking,
    traits(NoTerminator, SingleBlock, GraphRegions),
    format = "`to` $target $patterns attr-dict `:` type($target)"
)]
pub struct ApplyPatterns {
    /// The ops whose regions are rewritten.
    #[reads]
    target: OpHandle,
    /// Takes turns with CSE until that finds nothing either.
    #[attr]
    apply_cse: bool,
    /// The most sweeps over a target; -1 for no limit.
    #[attr(default = -1)]
    max_iterations: i64,
    /// The most pattern applications in one sweep; -1 for no limit.
    #[attr(default = -1)]
    max_num_rewrites: i64,
    /// The `transform.apply_patterns.*` ops that name the patterns.
    #[region(arguments = |_, _| Vec::new())]
    patterns: Region,
}

impl Verify for ApplyPatterns {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let expected = "children ops to implement PatternDescriptorOpInterface";
        let is_descriptor = |ir: &Ir, op| {
            describes::<dyn Patterns>(ir, op) || describes::<dyn ScriptPatterns>(ir, op)
        };
        verify_descriptors(ir, self.op(), self.patterns, is_descriptor, expected)
    }
}

impl ApplyPatterns {
    fn described_patterns(&self, ir: &Ir) -> Outcome<PatternSet> {
        let mut patterns = PatternSet::new();
        for op in self.patterns.ops(ir) {
            match descriptor::<dyn ScriptPatterns>(ir, op) {
                Some(written) => written.populate(ir, &mut patterns)?,
                None => native::<dyn Patterns>(ir, op)?.populate(&mut patterns),
            }
        }
        Ok(patterns)
    }
}

impl ApplyToEach for ApplyPatterns {
    fn apply_to_one(&self, target: Op, rw: &mut Rewriter) -> Outcome {
        ensure_outside_script(rw, self.op(), target)?;
        let patterns = self.described_patterns(rw)?;
        let mut config = GreedyConfig::default();
        config.max_iterations = usize::try_from(self.max_iterations).ok();
        config.max_rewrites = usize::try_from(self.max_num_rewrites).ok();
        let mut may_have_duplicates = self.apply_cse;
        for _ in 0..MAX_ROUNDS {
            let outcome = if target.has_trait(rw, Trait::IsolatedFromAbove) {
                apply_patterns_greedily(rw, target, &patterns, config)
            } else {
                let nested: Vec<Op> = target.walk_post(rw).filter(|&op| op != target).collect();
                apply_patterns_to_ops(rw, &nested, &patterns, config)
            };
            if !outcome.converged {
                return Err(
                    silenceable!("greedy pattern application failed").at(target.location(rw))
                );
            }
            may_have_duplicates |= self.apply_cse && outcome.changed;
            match may_have_duplicates.then(|| cse_round(rw, target)) {
                Some(round) if round.changed => may_have_duplicates = !round.is_complete,
                _ => return Ok(()),
            }
        }
        Err(definite!("fixpoint iteration did not converge"))
    }

    fn prefers_fallback(&self, target: Op, ir: &Ir) -> bool {
        let standard = [
            Canonicalization::op_name(),
            ForLoopCanonicalization::op_name(),
            TilingCanonicalization::op_name(),
        ];
        self.patterns.ops(ir).all(|set| standard.contains(&set.name(ir)))
            && is_better_known_upstream(ir, target)
    }
}

/// The canonicalizations of all registered ops.
#[transform_op(name = "apply_patterns.canonicalization", patterns = AllCanonicalizations)]
pub struct Canonicalization;
