//! The clean-ups as registered passes.

use super::{
    GreedyConfig, LoopLike, PatternSet, RegionSimplification, apply_patterns_greedily, cse, licm,
    privatize_symbols, symbol_dce,
};
use crate::{
    Ir, Op, Pass, PassContext, PassDef, PassOptions, Rewriter, Trait, VerifyResult, ensure,
    register_pass,
};

type NewPass = Result<Box<dyn Pass>, String>;

fn pass(run: impl Fn(Op, &mut Rewriter) -> VerifyResult + 'static) -> NewPass {
    Ok(Box::new(move |op: Op, rw: &mut Rewriter, _: &mut PassContext| run(op, rw)))
}

register_pass! { PassDef::new("canonicalize", "Folds ops and brings them to their canonical forms", canonicalizer).titled("Canonicalizer") }

fn canonicalizer(options: &mut PassOptions) -> NewPass {
    let mut config = GreedyConfig::canonicalizer();
    config.top_down = options.bool("top-down")?.unwrap_or(config.top_down);
    config.region_simplification = match options.string("region-simplify").as_deref() {
        Some("disabled") => RegionSimplification::Disabled,
        Some("normal") | None => RegionSimplification::Normal,
        Some("aggressive") => RegionSimplification::Aggressive,
        Some(other) => {
            return Err(format!(
                "region-simplify is 'disabled', 'normal' or 'aggressive', not '{other}'"
            ));
        }
    };
    // A negative limit means none.
    let limit = |value: i64| usize::try_from(value).ok();
    config.max_iterations = options.integer("max-iterations")?.map_or(config.max_iterations, limit);
    config.max_rewrites = options.integer("max-num-rewrites")?.and_then(limit);
    let must_converge = options.bool("test-convergence")?.unwrap_or(false);
    pass(move |op, rw| {
        let outcome =
            apply_patterns_greedily(rw, op, PatternSet::new().add_all_canonicalizations(), config);
        ensure!(
            outcome.converged || !must_converge,
            op,
            rw,
            "did not reach a canonical form within the limits"
        );
        Ok(())
    })
}

register_pass! {
    PassDef::new("cse", "Replaces ops by equivalent ones that dominate them", |_| {
        pass(|op, rw| {
            cse(rw, op);
            Ok(())
        })
    })
    .titled("CSE")
}

register_pass! {
    PassDef::new("loop-invariant-code-motion", "Moves pure ops out of the loops that they do not depend on", |_| {
        pass(|root, rw| {
            rw.walk(root, |rw, op| {
                if op.name(rw).implements::<dyn LoopLike>() {
                    licm(rw, op);
                }
            });
            Ok(())
        })
    })
    .titled("LoopInvariantCodeMotion")
}

register_pass! {
    PassDef::new("symbol-dce", "Erases private symbols that nothing refers to", |_| {
        pass(|op, rw| {
            require_symbol_table(rw, op)?;
            symbol_dce(rw, op);
            Ok(())
        })
    })
    .titled("SymbolDCE")
}

register_pass! {
    PassDef::new("symbol-privatize", "Makes symbols private, but for those listed in `exclude`", |options| {
        let excluded = options.list("exclude")?;
        pass(move |op, rw| {
            privatize_symbols(rw, op, |name| excluded.iter().any(|kept| kept == name.as_str()));
            Ok(())
        })
    })
    .titled("SymbolPrivatize")
}

fn require_symbol_table(ir: &Ir, op: Op) -> VerifyResult {
    ensure!(
        op.has_trait(ir, Trait::SymbolTable),
        op,
        ir,
        "was scheduled to run under SymbolDCE, but does not define a symbol table"
    );
    Ok(())
}
