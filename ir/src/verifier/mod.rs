//! Checks the rules that hold for all IR, and runs each op's own checks.

mod attributes;
mod operands;
mod symbols;

pub use attributes::AttributeVerifier;

use crate::def::ValidSignatures;
use crate::panics::Site;
use crate::{
    Block, Diagnostic, Dominance, Ir, Op, Region, Trait, VerifyResult, ensure, parallel, unknown_op,
};

const VERIFIER: &str = "the verifier of";

/// Checks `op` and everything in it, and returns the first error.
///
/// An op's own checks run before those of the ops in it; what it checks of its regions, after them;
/// and uses of symbols last, so that each check can rely on the earlier ones.
pub fn verify(ir: &Ir, op: impl Into<Op>) -> VerifyResult {
    let mut verifier = Verifier::new(ir);
    verifier.verify_op(op.into(), true)?;
    verifier.finish()
}

/// Like [`verify`], but does nothing if `op` was the last to pass and nothing has changed since.
pub(crate) fn verify_if_changed(ir: &mut Ir, op: Op) -> VerifyResult {
    if ir.verified != Some((op, ir.revision)) {
        verify(ir, op)?;
        ir.verified = Some((op, ir.revision));
    }
    Ok(())
}

struct Verifier<'ir> {
    ir: &'ir Ir,
    dominance: Dominance,
    /// Held back, because a structural error is often the cause and says more.
    dominance_error: Option<Diagnostic>,
    symbol_users: Vec<Op>,
    valid_signatures: ValidSignatures,
}

impl<'ir> Verifier<'ir> {
    fn new(ir: &'ir Ir) -> Self {
        Verifier {
            ir,
            dominance: Dominance::new(),
            dominance_error: None,
            symbol_users: Vec::new(),
            valid_signatures: ValidSignatures::default(),
        }
    }

    fn finish(self) -> VerifyResult {
        let ir = self.ir;
        for op in self.symbol_users {
            Site::of(VERIFIER, ir, op).run(|| op.name(ir).verify_symbol_uses(ir, op))?;
        }
        self.dominance_error.map_or(Ok(()), Err)
    }

    fn verify_op(&mut self, op: Op, reachable: bool) -> VerifyResult {
        Site::of(VERIFIER, self.ir, op).run(|| self.run_checks(op, reachable))
    }

    fn run_checks(&mut self, op: Op, reachable: bool) -> VerifyResult {
        let (ir, name) = (self.ir, op.name(self.ir));
        self.verify_operands(op, reachable)?;
        if !op.successors(ir).is_empty() {
            verify_successors(ir, op)?;
        }
        if !name.is_registered()
            && name.as_str().contains('.')
            && unknown_op::is_closed_dialect(name.dialect())
            && !ir.admits(name)
        {
            let (dialect, advice) = (name.dialect(), unknown_op::advice(name.as_str()));
            let message =
                format!("unregistered operation '{name}' found in dialect ('{dialect}'); {advice}");
            return Err(Diagnostic::error(op.location(ir), message));
        }
        name.verify_knowing(ir, op, &mut self.valid_signatures)?;
        if name.has_trait(Trait::Terminator) {
            ensure!(
                op.next(ir).is_none(),
                op,
                ir,
                "must be the last operation in the parent block"
            );
        }
        if name.has_symbol_uses() {
            self.symbol_users.push(op);
        }
        if !op.region_slice(ir).is_empty() {
            crate::limits::with_stack(|| {
                op.region_slice(ir).iter().try_for_each(|&region| self.verify_region(op, region))
            })?;
            if name.has_trait(Trait::SymbolTable) {
                symbols::verify_table(ir, op)?;
            }
        }
        name.verify_regions(ir, op)?;
        attributes::verify_dialect_attributes(ir, op)
    }

    fn verify_in_parallel(&mut self, ops: &[Op], reachable: bool) -> VerifyResult {
        let ir = self.ir;
        let earlier = ir.take_diagnostics();
        let parts = parallel::map_parts(ops, |part| {
            let mut verifier = Verifier::new(ir);
            part.iter().try_for_each(|&op| verifier.verify_op(op, reachable)).map(|()| verifier)
        });
        // The order of warnings must not depend on which thread was faster.
        let mut warnings = ir.take_diagnostics();
        warnings.sort_by_key(|it| it.location().position().map(|(_, line, column)| (line, column)));
        earlier.into_iter().chain(warnings).for_each(|diagnostic| ir.emit(diagnostic));
        for part in parts {
            let part = part?;
            self.symbol_users.extend(part.symbol_users);
            self.dominance_error = self.dominance_error.take().or(part.dominance_error);
        }
        Ok(())
    }

    fn verify_region(&mut self, parent: Op, region: Region) -> VerifyResult {
        let ir = self.ir;
        let Some(entry) = region.entry(ir) else { return Ok(()) };
        let is_single = entry.next(ir).is_none();
        ensure!(
            is_single || !parent.has_trait(ir, Trait::GraphRegions),
            parent,
            ir,
            "expects graph region to have 0 or 1 blocks"
        );
        ensure!(
            entry.predecessors(ir).next().is_none(),
            parent,
            ir,
            "entry block of region may not have predecessors"
        );
        let needs_terminator = !is_single
            || (parent.name(ir).is_registered() && !parent.has_trait(ir, Trait::NoTerminator));
        for block in region.blocks(ir) {
            let reachable = is_single || self.dominance.is_reachable(ir, block);
            match parallel::ops_to_share(ir, block) {
                Some(ops) => self.verify_in_parallel(&ops, reachable)?,
                None => block.ops(ir).try_for_each(|op| self.verify_op(op, reachable))?,
            }
            if needs_terminator {
                verify_terminated(ir, parent, block)?;
            }
        }
        Ok(())
    }
}

fn verify_terminated(ir: &Ir, parent: Op, block: Block) -> VerifyResult {
    match block.last_op(ir) {
        None => {
            Err(Diagnostic::error(parent.location(ir), "empty block: expect at least a terminator"))
        }
        Some(last) if block.terminator(ir).is_none() => Err(Diagnostic::error(
            last.location(ir),
            format_args!("block with no terminator, has '{}'", last.name(ir)),
        )),
        Some(_) => Ok(()),
    }
}

fn verify_successors(ir: &Ir, op: Op) -> VerifyResult {
    ensure!(
        op.next(ir).is_none(),
        op,
        ir,
        "has block successors, so it must terminate its parent block"
    );
    for target in op.successors(ir) {
        ensure!(!target.is_erased(ir), op, ir, "branches to a block that was erased");
        ensure!(
            target.region(ir) == op.parent_region(ir),
            op,
            ir,
            "branches to a block of a different region"
        );
    }
    Ok(())
}
