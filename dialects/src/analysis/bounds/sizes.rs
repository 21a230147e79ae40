//! Following a size of a tensor or memref back to where it was given.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use crate::interfaces::{self, Formula, Quantity};

/// How many values one search visits.
const MAX_VISITED: usize = 256;

/// Whether `op`, or an op inside it, defines `value`.
pub(super) fn is_defined_in(ir: &Ir, value: Value, op: Op) -> bool {
    interfaces::owner_of(ir, value).is_some_and(|owner| owner == op || op.is_ancestor_of(ir, owner))
}

/// The one size from outside a loop or branch that all paths through it give to `shaped`. A loop
/// qualifies if each iteration yields the size that it was given.
fn passed_through(ir: &Ir, shaped: Value, dim: usize) -> Option<Quantity> {
    let owner = interfaces::owner_of(ir, shaped)?;
    let mut pending = vec![Quantity::Size(shaped, dim)];
    let mut visited = FxHashSet::default();
    let mut origin = None;
    while let Some(size) = pending.pop() {
        if !visited.insert(size) {
            continue;
        }
        match size {
            _ if visited.len() > MAX_VISITED => return None,
            Quantity::Size(inner, dim) if is_defined_in(ir, inner, owner) => {
                match interfaces::incoming(ir, inner) {
                    Some(all) => {
                        pending.extend(all.iter().map(|it| Quantity::Size(it.value(ir), dim)))
                    }
                    None => pending.push(interfaces::size_formula(ir, inner, dim)?.as_quantity()?),
                }
            }
            Quantity::Value(inner) if is_defined_in(ir, inner, owner) => return None,
            _ if origin.replace(size).is_some() => return None,
            _ => {}
        }
    }
    origin
}

/// The size of `shaped` along `dim`, in terms of earlier values.
pub(super) fn definition(ir: &Ir, shaped: Value, dim: usize) -> Option<Formula> {
    interfaces::size_formula(ir, shaped, dim)
        .or_else(|| passed_through(ir, shaped, dim).map(Formula::of))
}

/// The dimension `dim` of `shaped`, and then those of earlier values that are known to be as long.
pub fn size_origins(ir: &Ir, shaped: Value, dim: usize) -> impl Iterator<Item = (Value, usize)> {
    let earlier =
        move |&(shaped, dim): &(Value, usize)| match definition(ir, shaped, dim)?.as_quantity()? {
            Quantity::Size(earlier, dim) => Some((earlier, dim)),
            _ => None,
        };
    std::iter::successors(Some((shaped, dim)), earlier).take(MAX_VISITED / 4)
}
