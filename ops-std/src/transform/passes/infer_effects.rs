//! The pass `transform-infer-effects`.

use transform_ir::pass::{PassContext, PassDef};
use transform_runtime::library::{CONSUMED, READONLY, mark_argument};
use transform_runtime::prelude::*;

use crate::transform::control::named_sequence::NamedSequence;

register_pass! {
    PassDef::new(
        "transform-infer-effects",
        "Marks each argument of each named sequence as consumed or read-only",
        |_| Ok(Box::new(infer_effects)),
    )
    .titled("InferEffectsPass")
}

fn infer_effects(root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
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
