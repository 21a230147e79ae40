//! The pass `transform-infer-effects`.

use transform_runtime::library::{CONSUMED, READONLY, mark_argument};
use transform_runtime::prelude::*;

use crate::transform::control::named_sequence::NamedSequence;

/// Marks each argument of each named sequence as consumed or read-only.
#[pass(name = "transform-infer-effects")]
struct InferEffectsPass;

impl Pass for InferEffectsPass {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        let sequences: Vec<NamedSequence> =
            root.walk(rw).filter_map(|op| NamedSequence::decode(rw, op)).collect();
        for sequence in sequences {
            let arguments =
                sequence.body(rw).map(|body| body.arguments(rw).to_vec()).unwrap_or_default();
            for (index, argument) in arguments.into_iter().enumerate() {
                let mark = if is_consumed(rw, argument) { CONSUMED } else { READONLY };
                mark_argument(rw, sequence.op(), index, mark);
            }
        }
        Ok(())
    }
}
