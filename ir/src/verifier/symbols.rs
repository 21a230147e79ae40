//! The rules of symbols and symbol tables.

use rustc_hash::FxHashMap;

use crate::{Diagnostic, Ir, Op, Trait, VerifyResult, ensure};

pub(super) fn verify_symbol(ir: &Ir, op: Op) -> VerifyResult {
    // Where the name is optional, as on a module, an op without one is no symbol.
    if ir.symbol_text(op).is_none() {
        return Ok(());
    }
    if let Some(visibility) = op.attr(ir, "sym_visibility") {
        let is_known = matches!(visibility.as_str(), Some("public" | "private" | "nested"));
        ensure!(
            is_known,
            op,
            ir,
            r#"visibility expected to be one of ["public", "private", "nested"], but got {visibility}"#
        );
    }
    if let Some(parent) = op.parent_op(ir).filter(|parent| parent.name(ir).is_registered()) {
        ensure!(
            parent.has_trait(ir, Trait::SymbolTable),
            op,
            ir,
            "symbol's parent must have the SymbolTable trait"
        );
    }
    Ok(())
}

pub(super) fn verify_table(ir: &Ir, table: Op) -> VerifyResult {
    let mut definitions = FxHashMap::default();
    for op in table.regions(ir).flat_map(|region| region.ops(ir)) {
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
