//! Moving the transfers of a fixed part of a buffer out of a loop.
//!
//! ```text
//! for i { write(f(read(m[j])), m[j]) }
//!   becomes
//! v = for i iter(v = read(m[j])) { yield f(v) }; write(v, m[j])
//! ```
//!
//! Nothing else in the loop may touch that part. A read whose part nothing writes moves by itself.
//!
//! If the loop does not run, the part may be out of bounds, read-only or another thread's. So a pair
//! leaves only a loop that runs, and a lone read also one in which it is proved in bounds.

use rustc_hash::FxHashMap;
use transform_dialects::analysis::alias;
use transform_dialects::analysis::dependence::{self, Access};
use transform_dialects::interfaces::flow;
use transform_dialects::vector::Transfer;
use transform_dialects::{affine, loops, scf};
use transform_ir::prelude::*;

use super::barriers::{Barriers, is_barrier};
use super::escape::is_hidden;

/// What is done with a loop that is not proved to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MaybeIdle {
    /// It goes into an `scf.if` that tests whether it runs, where the transfers need that.
    Guard,
    /// It is left alone.
    Skip,
}

/// Moves invariant vector transfers on buffers out of the `scf.for` and `affine.for` loops in `root`.
pub fn hoist_transfers(rw: &mut Rewriter, root: Op, idle: MaybeIdle) {
    // Outer loops go first, so that a round takes each transfer out of one loop.
    let mut has_moved_pair = true;
    while has_moved_pair {
        has_moved_pair = false;
        super::hoist_invariants(rw, root);
        let is_loop = |op: &Op| op.is::<scf::For>(rw) || op.is::<affine::For>(rw);
        let all: Vec<Op> = root.walk(rw).skip(1).filter(is_loop).collect();
        for target in all {
            has_moved_pair |= hoist_from(rw, target, idle);
        }
    }
}

/// A read that may leave its loop, and the write that has to go with it.
struct Candidate {
    read: Transfer,
    write: Option<Transfer>,
    /// Whether it is harmless in a loop that does not run.
    is_harmless: bool,
}

/// Returns whether a pair moved.
fn hoist_from(rw: &mut Rewriter, target: Op, idle: MaybeIdle) -> bool {
    let mut found = candidates(rw, target);
    if found.is_empty() {
        return false;
    }
    let runs = target.interface::<dyn LoopLike>(rw).is_some_and(|it| it.always_runs(rw));
    if !runs && idle == MaybeIdle::Skip {
        return false;
    }
    if found.iter().any(|it| !it.is_harmless) && !loops::ensure_runs(rw, target) {
        found.retain(|it| it.is_harmless);
    }
    let pair = |it: &Candidate| Some((it.read.outer, it.write.as_ref()?.stored?));
    let pairs: Vec<(Op, Use)> = found.iter().filter_map(pair).collect();
    for candidate in &found {
        rw.move_op(candidate.read.outer, InsertPoint::Before(target));
    }
    if !pairs.is_empty() {
        loops::carry_between(rw, target, &pairs);
    }
    !pairs.is_empty()
}

fn candidates(ir: &Ir, target: Op) -> Vec<Candidate> {
    let body = flow::entry_block(target, ir, 0);
    let is_fixed = |transfer: &Transfer| {
        let base = transfer.base.value(ir);
        let is_outside = |value: Value| value.block(ir) != Some(body);
        base.ty(ir).is_memref()
            && is_outside(base)
            && transfer.controls(ir).into_iter().all(is_outside)
    };
    let transfers = body.ops(ir).filter_map(|op| Transfer::of(ir, op)).filter(is_fixed);
    let (writes, reads): (Vec<Transfer>, Vec<Transfer>) =
        transfers.partition(|it| it.stored.is_some());
    if reads.is_empty() {
        return Vec::new();
    }
    let place = |transfer: &Transfer| (transfer.base.value(ir), transfer.indices.clone());
    let writes: FxHashMap<_, Transfer> = writes.into_iter().map(|it| (place(&it), it)).collect();
    let mut memory = Memory::of(ir, target);
    let may_stop = body.ops(ir).find(|&op| !op.always_continues(ir) && !is_barrier(ir, op));

    let mut found = Vec::new();
    for read in reads {
        let is_partner = |write: &&Transfer| {
            read.outer.is_before(ir, write.outer)
                && read.has_lanes_of(ir, write)
                && alias::has_distinct_elements(ir, read.base.value(ir))
        };
        let write = writes.get(&place(&read)).filter(is_partner).cloned();
        if !memory.is_undisturbed(ir, &read, write.as_ref()) {
            continue;
        }
        let is_defined = read.is_always_defined(ir);
        let is_reached = may_stop.is_none_or(|stop| !stop.is_before(ir, read.outer));
        if is_defined || is_reached {
            found.push(Candidate { is_harmless: is_defined && write.is_none(), read, write });
        }
    }
    found
}

/// All that a loop does to memory.
struct Memory {
    target: Op,
    accesses: Vec<Access>,
    barriers: Barriers,
    /// For the buffers that were asked about, whether ops with unknown effects cannot reach them.
    hidden: FxHashMap<Value, bool>,
}

impl Memory {
    fn of(ir: &Ir, target: Op) -> Self {
        let mut accesses = dependence::accesses(ir, target, target);
        accesses.retain(|access| !is_barrier(ir, access.op));
        Self { target, accesses, barriers: Barriers::of(ir, target), hidden: FxHashMap::default() }
    }

    /// Whether no other op may write what `read` reads, nor read it if there is a `write`.
    fn is_undisturbed(&mut self, ir: &Ir, read: &Transfer, write: Option<&Transfer>) -> bool {
        let mover = write.unwrap_or(read).op;
        let Some(own) = self.accesses.iter().find(|access| access.op == mover) else {
            return false;
        };
        let buffer = read.base.value(ir);
        let is_other = |access: &&Access| access.op != read.op && access.op != mover;
        let mut others =
            self.accesses.iter().filter(is_other).filter(|it| own.may_conflict(ir, it));
        let rivals = others.clone().filter(|it| it.buffer.is_some()).map(|it| it.op);
        if !self.barriers.order_nothing(ir, own, rivals.chain([read.op])) {
            return false;
        }
        others.all(|other| match other.buffer {
            Some(_) => !dependence::may_touch_same_element(ir, own, other),
            None => {
                *self.hidden.entry(buffer).or_insert_with(|| is_hidden(ir, buffer, self.target))
            }
        })
    }
}
