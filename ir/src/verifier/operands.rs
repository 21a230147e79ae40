//! Checks that each operand is visible where it is used.

use super::Verifier;
use crate::storage::Definition;
use crate::{Diagnostic, Op, Trait, Value, VerifyResult};

impl Verifier<'_> {
    /// Dominance means nothing in a block that is not `reachable`.
    #[inline]
    pub(super) fn verify_operands(&mut self, op: Op, reachable: bool) -> VerifyResult {
        let ir = self.ir;
        let user = ir.op(op);
        for (index, &value) in op.operands(ir).iter().enumerate() {
            let data = &ir.values[value.index()];
            if data.erased {
                return Err(
                    op.error(ir, format_args!("operand #{index} is a value that was erased"))
                );
            }
            let defined_just_above = match data.definition {
                Definition::Result(definition) => definition.is_before(ir, op),
                Definition::Argument { block, .. } => Some(block) == user.block,
                Definition::Forward => false,
            };
            if !defined_just_above {
                self.verify_distant_operand(op, index, value, reachable)?;
            }
        }
        Ok(())
    }

    fn verify_distant_operand(
        &mut self,
        op: Op,
        index: usize,
        value: Value,
        reachable: bool,
    ) -> VerifyResult {
        let ir = self.ir;
        let (region, mut peer) = (value.region(ir), op);
        while peer.parent_region(ir) != region
            && let Some(parent) = peer.parent_op(ir)
        {
            if parent.has_trait(ir, Trait::IsolatedFromAbove) {
                if region.is_some_and(|region| {
                    parent.regions(ir).any(|own| own.is_ancestor_of(ir, region))
                }) {
                    break;
                }
                let error = op.error(ir, "using value defined outside the region");
                return Err(error
                    .with_note(parent.location(ir), "required by region isolation constraints"));
            }
            peer = parent;
        }
        let defined_above_peer = match value.defining_op(ir) {
            Some(definition) => definition.is_before(ir, peer),
            None => value.block(ir) == peer.block(ir),
        };
        let in_scope = peer.parent_region(ir) == region;
        let fine = defined_above_peer
            || (in_scope && (!reachable || self.dominance.value_dominates(ir, value, peer)));
        if !fine && self.dominance_error.is_none() {
            let error = Diagnostic::error(
                op.location(ir),
                format_args!("operand #{index} does not dominate this use"),
            );
            let place = match value.block(ir) {
                block if block == op.block(ir) => "in the same block",
                _ if region == op.parent_region(ir) => "in the same region",
                _ if in_scope => "in a parent region",
                _ => "in a region that does not enclose the use",
            };
            let kind = if value.defining_op(ir).is_some() { "op" } else { "block argument" };
            self.dominance_error = Some(error.with_note(
                value.location(ir),
                format_args!("operand defined here ({kind} {place})"),
            ));
        }
        Ok(())
    }
}
