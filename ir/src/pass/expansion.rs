//! What the expansion of `#[pass]` refers to. It may change in any release.

use std::marker::PhantomData;

pub use super::{OptionDef, OptionValue, Pass, PassContext, PassDef};
pub use crate::def::Bounds;
pub use crate::{Op, Rewriter, VerifyResult, register_pass};

use crate::{Diagnostic, Ir, OpClass, PatternSet, Patterns};

/// Lets a pass on one class of ops take its place in a pipeline.
struct Anchored<P, On>(P, PhantomData<On>);

impl<P: Pass<On>, On: OpClass> Pass for Anchored<P, On> {
    fn run(&self, op: Op, rw: &mut Rewriter, cx: &mut PassContext) -> VerifyResult {
        match On::classify(rw, op) {
            Some(op) => self.0.run(op, rw, cx),
            None => Ok(()),
        }
    }

    fn explain(&self, ir: &Ir, cx: &PassContext, error: Diagnostic) -> Diagnostic {
        self.0.explain(ir, cx, error)
    }
}

/// What a pass's constructor returns.
pub fn boxed<P: Pass<On> + 'static, On: OpClass + 'static>(
    pass: P,
) -> Result<Box<dyn Pass>, String> {
    Ok(Box::new(Anchored(pass, PhantomData)))
}

/// The body of a pass that only names patterns.
pub fn apply_patterns(
    op: impl OpClass,
    rw: &mut Rewriter,
    patterns: impl Patterns,
) -> VerifyResult {
    super::apply_patterns(rw, op.unclassified(), &PatternSet::of(patterns))
}
