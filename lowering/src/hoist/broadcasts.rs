//! Carrying the one part of a vector that a loop works on.
//!
//! ```text
//! v = for i iter(v = v0) { yield broadcast(f(extract(v))) }
//!   becomes
//! p = for i iter(p = extract(v0)) { yield f(p) }; v = broadcast(p)
//! ```
//!
//! A loop that does not run gives `v0`, which need not be a broadcast. So one that may not is guarded.

use transform_dialects::vector::{Broadcast, Extract};
use transform_dialects::{loops, scf};
use transform_ir::prelude::*;

/// Where an `scf.for` in `root` carries a vector only to extract one part of it, and yields a broadcast
/// of such a part, makes it carry the part.
pub fn hoist_broadcasts(rw: &mut Rewriter, root: Op) {
    super::hoist_invariants(rw, root);
    // Inner loops go first: what leaves one may be a pair for the loop around it.
    let all: Vec<scf::For> = root.walk_post(rw).filter_map(|op| op.cast(rw)).collect();
    for target in all.into_iter().filter(|&target| *target != root) {
        for position in 0..target.iter_args(rw).len() {
            while let Some((extract, broadcast)) = find_pair(rw, target, position) {
                loops::ensure_runs(rw, *target);
                carry_part(rw, target, position, extract, broadcast);
            }
        }
    }
}

fn find_pair(ir: &Ir, target: scf::For, position: usize) -> Option<(Extract, Broadcast)> {
    let carried = target.iter_args(ir)[position];
    let next = target.yielded(ir)[position];
    let extract = carried.users(ir).next()?.cast::<Extract>(ir)?;
    let broadcast = next.defined_by::<Broadcast>(ir)?;
    let body = Some(target.body(ir));
    let is_pair = carried.has_one_use(ir)
        && next.has_one_use(ir)
        && extract.block(ir) == body
        && broadcast.block(ir) == body
        && broadcast.source(ir).ty(ir) == extract.result(ir).ty(ir)
        && extract.result(ir).ty(ir) != carried.ty(ir)
        && extract.dynamic_position(ir).iter().all(|index| index.block(ir) != body);
    is_pair.then_some((extract, broadcast))
}

fn carry_part(
    rw: &mut Rewriter,
    target: scf::For,
    position: usize,
    extract: Extract,
    broadcast: Broadcast,
) {
    let carried = target.iter_args(rw)[position];
    let result = Op::result(*target, rw, position);
    let part = extract.result(rw);
    let mut inits = target.inits(rw).to_vec();
    rw.move_op(extract, InsertPoint::Before(*target));
    extract.set_source(rw, inits[position]);
    rw.replace_all_uses(part, carried);
    inits[position] = part;
    target.set_inits(rw, &inits);

    let ty = part.ty(rw);
    rw.set_type(carried, ty);
    rw.set_type(result, ty);
    let next = broadcast.source(rw);
    let end = target.terminator(rw);
    rw.set_operand(end, position, next);
    rw.move_op(broadcast, InsertPoint::After(*target));
    let whole = broadcast.vector(rw);
    rw.replace_all_uses(result, whole);
    broadcast.set_source(rw, result);
}
