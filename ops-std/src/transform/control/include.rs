//! `transform.include`.

use transform_ir::text::function::argument_attrs;
use transform_runtime::library::{CONSUMED, READONLY};
use transform_runtime::prelude::*;

use super::named_sequence::NamedSequence;
use super::{payloads, same_kind};

/// Calls a named sequence.
///
/// An operand is consumed if the callee marks its argument `{transform.consumed}`.
///
/// ```mlir
/// module attributes {transform.with_named_sequence} {
///   transform.named_sequence @tag(%op: !transform.any_op {transform.readonly}) {
///     transform.annotate %op "seen" : !transform.any_op
///     transform.yield
///   }
///   transform.named_sequence @__transform_main(%root: !transform.any_op) {
///     transform.include @tag failures(propagate) (%root) : (!transform.any_op) -> ()
///     transform.yield
///   }
/// }
/// ```
#[transform_op(
    name = "include",
    payload = derived,
    format = "$target `failures` `(` $failure_propagation_mode `)` `(` $operands `)` attr-dict
              `:` functional-type($operands, $results)"
)]
pub struct Include {
    /// The sequence to call.
    #[attr]
    target: SymbolPath,
    /// Whether a silenceable failure stops the callee or is ignored.
    #[attr]
    failure_propagation_mode: FailureMode,
    /// The callee's arguments.
    #[reads]
    operands: Vec<AnyHandle>,
    /// The attributes of each operand.
    #[attr]
    arg_attrs: Option<Vec<Dictionary>>,
    /// The attributes of each result.
    #[attr]
    res_attrs: Option<Vec<Dictionary>>,
    /// What the callee yields; empty if it fails.
    #[produces]
    results: Vec<AnyHandle>,
}

impl Include {
    pub(crate) fn callee(&self, ir: &Ir) -> Option<Op> {
        NamedSequence::find(ir, self.op(), self.target.to_attr())
    }
}

impl VerifySymbolUses for Include {
    fn verify_symbol_uses(&self, ir: &Ir) -> VerifyResult {
        let callee = NamedSequence::resolve(ir, self.op(), self.target)
            .ok_or_else(|| self.error(ir, "does not reference a named transform sequence"))?;
        let (inputs, results) = callee.signature();
        ensure!(
            inputs.len() == self.operands.len(),
            self,
            ir,
            "incorrect number of operands for callee"
        );
        for (number, (operand, &wanted)) in self.operands.iter().zip(inputs).enumerate() {
            let given = operand.ty();
            ensure!(
                given == wanted,
                self,
                ir,
                "operand type mismatch: expected operand type '{wanted}', but provided '{given}' for \
                 operand number {number}"
            );
        }
        ensure!(
            results.len() == self.results.len(),
            self,
            ir,
            "incorrect number of results for callee"
        );
        for (number, (result, &yielded)) in self.results.iter().zip(results).enumerate() {
            ensure!(
                same_kind(result.ty(), yielded),
                self,
                ir,
                "type of result #{number} must implement the same transform dialect interface as the \
                 corresponding callee result"
            );
        }
        callee.verify_callable(ir)
    }
}

impl DeriveEffects for Include {
    fn derive_effects(&self, ir: &Ir, effects: &mut Effects) {
        // The callee may be a declaration that is filled later.
        effects.modify_payload();
        let Some(callee) = self.callee(ir) else { return };
        for (index, operand) in self.operands.iter().enumerate() {
            let marks = argument_attrs(ir, callee, index);
            if marks.get(CONSUMED).is_some() {
                effects.consume(operand.value());
            } else if marks.get(READONLY).is_none() {
                effects.leave_unknown(operand.value());
            }
        }
    }
}

impl Interpret for Include {
    fn interpret(&self, state: &mut TransformState) -> Outcome<Vec<Payload>> {
        let body = self.callee(state).and_then(|callee| callee.regions(state).next()?.entry(state));
        let body = body.ok_or_else(|| definite!("unresolved external named sequence"))?;
        state.run_block(body, payloads(&self.operands).collect(), self.failure_propagation_mode)
    }
}
