//! The clean-ups as registered passes.

use transform_macros::pass;

use super::{
    GreedyConfig, LoopLike, PatternDef, PatternSet, RegionSimplification, apply_patterns_greedily,
    cse, licm, privatize_symbols, symbol_dce,
};
use crate::pass::OptionValue;
use crate::{Op, Pass, PassContext, Rewriter, Trait, VerifyResult, ensure};

/// Folds ops and brings them to their canonical forms.
#[pass(name = "canonicalize")]
struct Canonicalizer {
    /// Starts each sweep with the first op instead of the last.
    #[option(default = true)]
    top_down: bool,
    /// How far blocks are simplified.
    #[option(default = RegionSimplification::Normal)]
    region_simplify: RegionSimplification,
    /// The most sweeps; -1 for no limit.
    #[option(default = 10)]
    max_iterations: i64,
    /// The most pattern applications in one sweep; -1 for no limit.
    #[option(default = -1)]
    max_num_rewrites: i64,
    /// Fails if a limit is reached first.
    test_convergence: bool,
    /// Canonicalizations to leave out, by the names that `--trace` shows.
    disable_patterns: Vec<Canonicalization>,
    /// The only canonicalizations to apply. Ops are folded in any case.
    enable_patterns: Vec<Canonicalization>,
}

/// The name of one or more canonicalization patterns.
struct Canonicalization(String);

impl OptionValue for Canonicalization {
    fn describe() -> String {
        "the name of a canonicalization".to_owned()
    }

    fn parse(text: &str) -> Option<Self> {
        let is_meant = |def: &&PatternDef| def.canonicalizes() && def.is_called(text);
        PatternDef::registered().iter().any(is_meant).then(|| Self(text.to_owned()))
    }
}

impl Canonicalizer {
    fn patterns(&self) -> PatternSet {
        let mut patterns = PatternSet::new();
        if self.enable_patterns.is_empty() && self.disable_patterns.is_empty() {
            patterns.add_all_canonicalizations();
            return patterns;
        }
        patterns.add_canonicalizations_if(|def| {
            let is_in = |names: &[Canonicalization]| names.iter().any(|it| def.is_called(&it.0));
            let is_enabled = self.enable_patterns.is_empty() || is_in(&self.enable_patterns);
            is_enabled && !is_in(&self.disable_patterns)
        });
        patterns
    }
}

impl Pass for Canonicalizer {
    fn run(&self, op: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let config = GreedyConfig {
            top_down: self.top_down,
            region_simplification: self.region_simplify,
            max_iterations: usize::try_from(self.max_iterations).ok(),
            max_rewrites: usize::try_from(self.max_num_rewrites).ok(),
            ..GreedyConfig::default()
        };
        let outcome = apply_patterns_greedily(rw, op, &self.patterns(), config);
        ensure!(
            outcome.converged || !self.test_convergence,
            op,
            rw,
            "did not reach a canonical form within the limits"
        );
        Ok(())
    }
}

/// Replaces ops by equivalent ones that dominate them.
#[pass(name = "cse", title = "CSE")]
struct Cse;

impl Pass for Cse {
    fn run(&self, op: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        cse(rw, op);
        Ok(())
    }
}

/// Moves pure ops out of the loops that they do not depend on.
#[pass(name = "loop-invariant-code-motion")]
struct LoopInvariantCodeMotion;

impl Pass for LoopInvariantCodeMotion {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        rw.walk(root, |rw, op| {
            if op.name(rw).implements::<dyn LoopLike>() {
                licm(rw, op);
            }
        });
        Ok(())
    }
}

/// Erases private symbols that nothing refers to.
#[pass(name = "symbol-dce", title = "SymbolDCE")]
struct SymbolDce;

impl Pass for SymbolDce {
    fn run(&self, op: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        ensure!(
            op.has_trait(rw, Trait::SymbolTable),
            op,
            rw,
            "was scheduled to run under SymbolDCE, but does not define a symbol table"
        );
        symbol_dce(rw, op);
        Ok(())
    }
}

/// Makes symbols private.
#[pass(name = "symbol-privatize")]
struct SymbolPrivatize {
    /// The symbols that stay as they are.
    exclude: Vec<String>,
}

impl Pass for SymbolPrivatize {
    fn run(&self, op: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        privatize_symbols(rw, op, |name| self.exclude.iter().any(|kept| kept == name.as_str()));
        Ok(())
    }
}
