//! Warnings about names in a script that are probably misspelt.

use transform_ir::{Diagnostic, Ir, Op, OpName};

use super::program::SILENCE_TRACKING_FAILURES;
use crate::TransformOpDef;

pub(super) fn check(ir: &Ir, op: Op) {
    let Some(def) = TransformOpDef::of(op.name(ir)) else { return };
    let warn = |message: String| ir.emit(Diagnostic::warning(op.location(ir), message));
    let declared = op.name(ir).def().attributes.iter().map(|attribute| attribute.name);
    let known = declared.chain([SILENCE_TRACKING_FAILURES]);
    for (given, _) in op.discardable_attrs(ir).entries() {
        if let Some(meant) = misspelling_of(given, known.clone()) {
            let name = op.name(ir);
            warn(format!("'{name}' ignores the attribute '{given}'; did you mean '{meant}'?"));
        }
    }
    for given in def.payload_op_names.map(|names| names(ir, op)).unwrap_or_default() {
        if OpName::lookup(&given).is_none()
            && let Some(meant) = misspelling_of(&given, OpName::registered().map(OpName::as_str))
            && !is_in_use(ir, op, &given)
        {
            warn(format!("no known op is called '{given}'; did you mean '{meant}'?"));
        }
    }
}

/// The nearest of `known`, if `given` is none of them but only a slip of the hand away.
fn misspelling_of(given: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let tolerance = if given.len() < 8 { 1 } else { 2 };
    let near = known.filter(|name| name.len().abs_diff(given.len()) <= tolerance);
    let (distance, nearest) = near.map(|name| (strsim::osa_distance(given, name), name)).min()?;
    (1..=tolerance).contains(&distance).then_some(nearest)
}

/// Whether the file of `script` has an op of that name, from a dialect that is not linked in.
fn is_in_use(ir: &Ir, script: Op, name: &str) -> bool {
    let root = script.ancestors(ir).last().unwrap_or(script);
    root.walk(ir).any(|op| op.name(ir).as_str() == name)
}
