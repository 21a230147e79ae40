//! Whether an op with unknown effects can reach a buffer.
//!
//! It cannot if the buffer is a local allocation, or an argument that is declared distinct, and no such op
//! has been handed the buffer or a view of it.

use rustc_hash::FxHashSet;
use transform_dialects::analysis::alias::{self, Origin, Origins};
use transform_dialects::interfaces::ViewLike;
use transform_dialects::memref;
use transform_ir::prelude::*;

/// Whether, until the loop `target` ends, only ops that declare it can touch the memory of `buffer`.
pub(super) fn is_hidden(ir: &Ir, buffer: Value, target: Op) -> bool {
    let root = match Origins::of(ir, buffer).single() {
        Some(Origin::Allocation(root)) => root,
        Some(Origin::Argument(root)) if alias::is_declared_distinct(ir, root) => root,
        _ => return false,
    };
    let mut seen = FxHashSet::from_iter([root]);
    let mut pending = vec![root];
    while let Some(view) = pending.pop() {
        for user in view.users(ir) {
            if user.interface::<dyn ViewLike>(ir).is_some() {
                let views = user.results(ir).filter(|result| result.ty(ir).is_memref());
                pending.extend(views.filter(|&view| seen.insert(view)));
            } else if !only_accesses(ir, user, view) && !always_follows(ir, user, target) {
                return false;
            }
        }
    }
    true
}

/// Whether `op` uses `buffer` for its elements or its size, and passes it nowhere.
fn only_accesses(ir: &Ir, op: Op, buffer: Value) -> bool {
    let mut is_declared = false;
    op.name(ir).effects(ir, op, &mut |_, value| is_declared |= value == Some(buffer));
    let gives_buffer = op.results(ir).any(|result| result.ty(ir).is_memref());
    is_declared && !gives_buffer || op.is::<memref::Dim>(ir)
}

/// Whether `op` can run only once `target` has run for the last time.
fn always_follows(ir: &Ir, op: Op, target: Op) -> bool {
    let is_function = |op: &Op| op.has_trait(ir, Trait::FunctionLike);
    let function = target.ancestors(ir).find(is_function);
    let body = function.and_then(|function| function.region(ir, 0).single_block(ir));
    let both = body.and_then(|body| target.ancestor_in(ir, body).zip(op.ancestor_in(ir, body)));
    both.is_some_and(|(first, second)| first != second && first.is_before(ir, second))
}
