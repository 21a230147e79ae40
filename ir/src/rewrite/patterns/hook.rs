//! Runs each `impl Canonicalize` as one pattern.

use transform_macros::pattern;

use super::Matched;
use crate::def::OpNames;
use crate::{Ir, Op, OpClass, Rewriter, require};

struct Hooked(Op, fn(&mut Rewriter, Op) -> bool);

impl OpClass for Hooked {
    const DESCRIPTION: &'static str = "Canonicalize";
    const NAMES: OpNames = OpNames::Those(|name| name.def().hooks.canonicalize.is_some());

    fn classify(ir: &Ir, op: Op) -> Option<Self> {
        Some(Hooked(op, op.name(ir).def().hooks.canonicalize?))
    }

    fn unclassified(&self) -> Op {
        self.0
    }
}

/// The op's `impl Canonicalize`.
#[pattern(canonicalizes)]
fn canonicalize(Hooked(op, hook): Hooked, rw: &mut Rewriter) -> Matched {
    require!(hook(rw, op), "it does not match");
    Ok(())
}
