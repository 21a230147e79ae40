//! Checks that the names in a symbol table differ.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Diagnostic, Ir, Op, VerifyResult};

pub(super) fn verify_table(ir: &Ir, table: Op) -> VerifyResult {
    let ops = || table.regions(ir).flat_map(|region| region.ops(ir));
    let mut definitions = FxHashMap::with_capacity_and_hasher(ops().count(), FxBuildHasher);
    for op in ops() {
        let Some(name) = ir.symbol_text(op) else { continue };
        if let Some(earlier) = definitions.insert(name, op) {
            let error = Diagnostic::error(
                op.location(ir),
                format_args!("redefinition of symbol named '{name}'"),
            );
            return Err(
                error.with_note(earlier.location(ir), "see existing symbol definition here")
            );
        }
    }
    Ok(())
}
