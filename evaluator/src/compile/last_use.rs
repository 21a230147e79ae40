//! Finding the use after which a value is dead.
//!
//! There the op takes the value out of its slot. A tensor that nothing else holds is then updated
//! in place, so a loop that inserts one element at a time copies nothing.

use transform_ir::prelude::*;

use super::Evaluate;

/// A value with more uses than this is copied, which keeps compiling linear.
const MAX_USES: usize = 256;

/// Whether no op can read `value` after `user` has, until the value is computed anew.
pub(super) fn is_last_use(ir: &Ir, user: Op, value: Value) -> bool {
    let Some(path) = path_to_definition(ir, user, value) else { return false };
    let mut users = value.users(ir);
    let mut own_uses = 0;
    let are_earlier = users.by_ref().take(MAX_USES).all(|other| {
        own_uses += usize::from(other == user);
        other == user || cannot_follow(ir, other, &path)
    });
    are_earlier && own_uses == 1 && users.next().is_none()
}

/// `user` and its ancestors up to the block that defines `value`, unless one of them may repeat it.
fn path_to_definition(ir: &Ir, user: Op, value: Value) -> Option<Vec<Op>> {
    let mut path = vec![user];
    let mut op = user;
    while op.block(ir) != value.block(ir) {
        op.parent_region(ir)?.single_block(ir)?;
        op = op.parent_op(ir)?;
        if !op.interface::<dyn Evaluate>(ir)?.enters_one_region_once() {
            return None;
        }
        path.push(op);
    }
    Some(path)
}

/// Whether `other` runs before the first op of `path`, or in a branch that is not taken with it.
fn cannot_follow(ir: &Ir, other: Op, path: &[Op]) -> bool {
    for (level, &op) in path.iter().enumerate() {
        let Some(sibling) = op.block(ir).and_then(|block| other.ancestor_in(ir, block)) else {
            continue;
        };
        // Within the user itself, `other` is in a region that runs after the operands are taken.
        return if sibling == op { level > 0 && other != op } else { sibling.is_before(ir, op) };
    }
    false
}
