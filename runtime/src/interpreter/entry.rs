//! Finding the op that a script starts with.

use std::collections::VecDeque;

use transform_ir::{Diagnostic, Ir, Name, Op, Trait};

use crate::TransformOpDef;

/// The name of the sequence that runs unless another is asked for.
pub const DEFAULT_ENTRY_POINT: &str = "__transform_main";

/// Finds the named sequence `name` in `root`, preferring the outermost.
///
/// Without a name that is `@__transform_main`, or failing that the only top-level
/// `transform.sequence` or the like, as older scripts have it.
pub fn find_entry_point(ir: &Ir, root: Op, name: Option<&str>) -> Result<Op, Diagnostic> {
    find_entry_point_in(ir, root, None, name)
}

/// [`find_entry_point`], where `library` is searched after `root`.
pub(super) fn find_entry_point_in(
    ir: &Ir,
    root: Op,
    library: Option<Op>,
    name: Option<&str>,
) -> Result<Op, Diagnostic> {
    let wanted = Name::new(name.unwrap_or(DEFAULT_ENTRY_POINT));
    let roots = || std::iter::once(root).chain(library);
    if let Some(named) = roots().find_map(|root| find_named(ir, root, wanted)) {
        return Ok(named);
    }
    let is_top_level = |op: Op| TransformOpDef::of(op.name(ir)).is_some_and(|def| def.top_level);
    let is_transform = |op: Op| TransformOpDef::of(op.name(ir)).is_some();
    let mut unnamed = roots()
        .filter(|_| name.is_none())
        .flat_map(|root| root.walk_pruned(ir, move |op| !is_transform(op)))
        .filter(|&op| is_top_level(op));
    match (unnamed.next(), unnamed.next()) {
        (Some(only), None) => Ok(only),
        (Some(first), Some(second)) => {
            Err(Diagnostic::error(second.location(ir), "more than one top-level transform op")
                .with_note(first.location(ir), "previous top-level transform op"))
        }
        (None, _) => Err(Diagnostic::error(
            root.location(ir),
            format_args!("could not find a nested named sequence with name: {wanted}"),
        )),
    }
}

/// Searches the symbol tables breadth first.
fn find_named(ir: &Ir, root: Op, name: Name) -> Option<Op> {
    let is_entry =
        |op: &Op| TransformOpDef::of(op.name(ir)).is_some() && op.symbol_name(ir) == Some(name);
    let mut queue = VecDeque::from([root]);
    while let Some(parent) = queue.pop_front() {
        for op in parent.regions(ir).flat_map(|region| region.ops(ir)) {
            if op.has_trait(ir, Trait::SymbolTable) {
                queue.push_back(op);
            } else if is_entry(&op) {
                return Some(op);
            }
        }
    }
    // A symbol table may also stand inside an op that is none.
    root.walk(ir).find(is_entry)
}
