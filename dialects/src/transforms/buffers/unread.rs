//! Erasing buffers that are only ever written.

use transform_ir::prelude::*;

use crate::analysis::alias;
use crate::interfaces::Viewed;
use crate::memref::{Alloc, Alloca};

/// Whether all that `user` does is to write to `buffer` or to free it.
fn only_writes(ir: &Ir, user: Op, buffer: Value) -> bool {
    let is_write = |&(effect, value): &(Effect, Option<Value>)| {
        matches!(effect, Effect::Write | Effect::Free) && value == Some(buffer)
    };
    user.results(ir).is_empty()
        && user.regions(ir).is_empty()
        && !user.parent_op(ir).is_some_and(|parent| parent.is::<crate::vector::Mask>(ir))
        && user.effects(ir).is_some_and(|all| !all.is_empty() && all.iter().all(is_write))
}

/// The view that `user` takes of a buffer, if that is all that it does.
fn view_taken_by(ir: &Ir, user: Op) -> Option<Value> {
    let view = user.results(ir).next().filter(|_| user.results(ir).len() == 1)?;
    let is_view = view.ty(ir).is_memref() && user.is_memory_effect_free(ir);
    let viewed = is_view.then(|| alias::viewed(ir, view))??;
    matches!(viewed, Viewed::Same(_) | Viewed::Elements(_) | Viewed::Storage(_)).then_some(view)
}

/// The users of `buffer` and of its views, each after what it uses, if none of them reads it or lets
/// it escape.
pub(super) fn users_if_unread(ir: &Ir, buffer: Value) -> Option<Vec<Op>> {
    let mut users = Vec::new();
    let mut pending = vec![buffer];
    while let Some(buffer) = pending.pop() {
        for user in buffer.users(ir) {
            match view_taken_by(ir, user) {
                Some(view) => pending.push(view),
                None if only_writes(ir, user, buffer) => {}
                None => return None,
            }
            users.push(user);
        }
    }
    Some(users)
}

/// Erases each allocation in `root` that nothing reads, with its views and the writes to it.
pub fn erase_unread(rw: &mut Rewriter, root: Op) {
    rw.walk(root, |rw, op| {
        let is_allocation = op != root && (op.is::<Alloc>(rw) || op.is::<Alloca>(rw));
        let users = is_allocation.then(|| users_if_unread(rw, op.result(rw, 0))).flatten();
        let Some(users) = users else { return };
        for dead in users.into_iter().rev().chain([op]) {
            if !dead.is_erased(rw) {
                rw.erase_op(dead);
            }
        }
    });
}
