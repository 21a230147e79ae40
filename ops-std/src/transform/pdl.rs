//! The PDL extension: finding and rewriting payload ops with `pdl.pattern`s.

use transform_dialects::pdl;
use transform_runtime::prelude::*;

use crate::ScriptPatterns;

register_handle_type! { HandleTypeDef::ops("pdl.operation", |_, _, _| Ok(())) }

/// The `transform.with_pdl_patterns` that is running.
struct PatternScope(Op);

/// Runs the one transform op in its body, in which `transform.pdl_match` may name the patterns beside it.
///
/// It fails as that op does.
#[transform_op(
    name = "with_pdl_patterns",
    payload = derived,
    top_level,
    traits(NoTerminator, SymbolTable),
    default_dialect = "transform",
    format = "($root^ `:` type($root))? attr-dict-with-keyword $body"
)]
pub struct WithPdlPatterns {
    /// What the body's argument holds; the payload root if there is none.
    #[reads]
    root: Option<OpHandle>,
    /// Any number of `pdl.pattern`s and one op that may start a script.
    #[region]
    body: Region,
}

impl Verify for WithPdlPatterns {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let mut step: Option<Op> = None;
        for op in self.body.ops(ir).filter(|op| !op.is::<pdl::Pattern>(ir)) {
            if !TransformOpDef::of(op.name(ir)).is_some_and(TransformOpDef::may_be_top_level) {
                let error =
                    self.error(ir, "expects only pattern and top-level transform ops in its body");
                return Err(error.with_note(op.location(ir), "offending op"));
            }
            if let Some(first) = step.replace(op) {
                return Err(self
                    .error(ir, "expects only one non-pattern op in its body")
                    .with_note(first.location(ir), "first non-pattern op")
                    .with_note(op.location(ir), "second non-pattern op"));
            }
        }
        if let Some(outer) = self.ancestors(ir).find(|op| op.name(ir) == Self::op_name()) {
            return Err(self
                .error(ir, "cannot be nested")
                .with_note(outer.location(ir), "parent operation"));
        }
        ensure!(step.is_some(), self, ir, "expects at least one non-pattern op");
        Ok(())
    }
}

impl DeriveEffects for WithPdlPatterns {
    fn derive_effects(&self, ir: &Ir, effects: &mut Effects) {
        effects.run_region(ir, self.body, self.root.iter().map(|root| root.value()));
    }
}

impl Interpret for WithPdlPatterns {
    fn interpret(&self, state: &mut TransformState) -> Outcome {
        let Some(body) = self.body.entry(state) else { return Ok(()) };
        let arguments = match &self.root {
            Some(root) => vec![root.to_vec().into()],
            None => state.entry_arguments(body)?,
        };
        let outer = state.remove_extension::<PatternScope>();
        state.add_extension(PatternScope(self.op()));
        let outcome = state.run_block(body, arguments, FailureMode::Propagate);
        state.remove_extension::<PatternScope>();
        if let Some(outer) = outer {
            state.add_extension(outer);
        }
        outcome.map(drop)
    }
}

/// Finds the ops, among the roots and all that is nested in them, at which a pattern matches.
///
/// Inner ops come before those around them. The pattern's rewrite is not applied. Finding nothing is a
/// success; a pattern or native constraint that does not exist is a definite failure.
#[transform_op(
    name = "pdl_match",
    payload = reads,
    format = "$pattern_name `in` $root attr-dict `:` functional-type(operands, results)"
)]
pub struct PdlMatch {
    /// Where to search.
    #[reads]
    root: OpHandle,
    /// A pattern of the `transform.with_pdl_patterns` that is running.
    #[attr]
    pattern_name: SymbolPath,
    /// The ops that are the root of a match.
    #[produces]
    matched: OpHandle,
}

impl Interpret for PdlMatch {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Op>> {
        let name = self.pattern_name.0;
        let Some(&PatternScope(scope)) = state.extension() else {
            return Err(definite!(
                "pattern {name} can only be matched inside a transform.with_pdl_patterns"
            ));
        };
        let ir: &Ir = state;
        let pattern =
            name.as_symbol_path().and_then(|path| ir.lookup_symbol(scope, *path.last()?)?.cast(ir));
        let matcher = pdl::Matcher::new(
            ir,
            pattern.ok_or_else(|| definite!("could not find pattern '{name}'"))?,
        )?;
        let mut matched = Vec::new();
        for op in self.root.iter().flat_map(|root| root.walk_post(ir)) {
            if matcher.matches(ir, op)? {
                matched.push(op);
            }
        }
        Ok(matched)
    }
}

/// The `pdl.pattern` ops in its region, with their rewrites. `mlir-opt` does not have this op.
///
/// A pattern that calls a native function which is not registered, or has other types, is a definite
/// failure. One that would leave invalid IR is undone.
///
/// ```mlir
/// transform.apply_patterns to %function {
///   transform.apply_patterns.pdl {
///     pdl.pattern @drop_markers : benefit(1) {
///       %marker = operation "my.marker"
///       rewrite %marker { erase %marker }
///     }
///   }
/// } : !transform.any_op
/// ```
#[transform_op(
    name = "apply_patterns.pdl",
    describes = ScriptPatterns,
    traits(NoTerminator, SingleBlock, NoRegionArguments, SymbolTable),
    format = "attr-dict-with-keyword $body"
)]
pub struct PdlPatterns {
    /// The patterns.
    #[region]
    body: Region,
}

impl Verify for PdlPatterns {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let Some(other) = self.body.ops(ir).find(|op| !op.is::<pdl::Pattern>(ir)) else {
            return Ok(());
        };
        let error = self.error(ir, "expects only pdl.pattern ops in its body");
        Err(error.with_note(other.location(ir), "offending op"))
    }
}

impl ScriptPatterns for PdlPatterns {
    fn populate(&self, ir: &Ir, patterns: &mut PatternSet) -> VerifyResult {
        for pattern in self.body.ops(ir).filter_map(|op| op.cast(ir)) {
            patterns.add(pdl::Rule::new(ir, pattern)?);
        }
        Ok(())
    }
}
