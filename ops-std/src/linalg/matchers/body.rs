//! The predicate on what a structured op computes.

use transform_dialects::linalg::classify;
use transform_runtime::prelude::*;

use super::{structured, verify_predicate};

/// Checks what the body of the structured op computes, by exactly one of the attributes.
#[transform_op(name = "match.structured.body", payload = reads, format = "$target attr-dict `:` type($target)")]
pub struct MatchStructuredBody {
    /// The op being matched.
    #[reads]
    target: OpHandle,
    /// One op combines the init at this position with a value that depends on no init.
    #[attr]
    reduction_position: Option<i64>,
    /// It yields the inputs unchanged.
    #[attr]
    passthrough: bool,
    /// Each element of the results comes from one element of each input.
    #[attr]
    elementwise: bool,
    /// The names of an op that combines the two inputs, and of one that adds that to the init.
    #[attr]
    contraction: Option<Vec<Name>>,
}

impl Match for MatchStructuredBody {
    fn match_one(&self, op: Op, ir: &Ir) -> Outcome {
        let target = structured(ir, op)?;
        if let Some(position) = self.reduction_position {
            let combiner = usize::try_from(position)
                .ok()
                .and_then(|init| classify::combiner(ir, &target, init));
            require!(combiner.is_some(), "could not match reduction");
        } else if self.passthrough {
            require!(classify::is_passthrough(ir, &target), "not a passthrough");
        } else if self.elementwise {
            require!(classify::is_elementwise(ir, &target), "not elementwise");
        } else if let Some(names) = &self.contraction {
            let ops = classify::contraction_ops(ir, &target)
                .map_err(|reason| silenceable!("contraction: {reason}"))?;
            let found = ops.map(|op| op.name(ir).as_str());
            require!(
                names[..] == found,
                "contraction: expected reduction/elementwise op kind not satisfied"
            );
        } else {
            return Err(definite!("unknown body condition"));
        }
        Ok(())
    }
}

impl Verify for MatchStructuredBody {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_predicate(ir, self.op())?;
        let conditions = [
            self.reduction_position.is_some(),
            self.passthrough,
            self.elementwise,
            self.contraction.is_some(),
        ];
        ensure!(
            conditions.into_iter().filter(|&given| given).count() <= 1,
            self,
            ir,
            r#"only one of {{"reduction_position", "passthrough", "elementwise", "contraction"}} is allowed"#
        );
        let names_two = self.contraction.as_ref().is_none_or(|names| names.len() == 2);
        ensure!(names_two, self, ir, "expects \"contraction\" to contain two elements");
        Ok(())
    }
}
