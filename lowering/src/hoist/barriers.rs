//! Whether the threads of a GPU kernel may pass values to each other through the part that a transfer moves.
//!
//! A barrier touches no memory itself, but lets each thread see what the others have written. Between
//! two barriers, a thread that touches what another writes has a race. So if a loop touches a buffer in
//! only one such stretch, each thread's part is its own, however the subscripts are computed:
//!
//! ```text
//! barrier;  for k { fill(a); barrier;  write(f(a, read(c[t])), c[t]); barrier }      c may stay in a vector
//! barrier;  for k { v = read(c[t + 1]); barrier;  write(v, c[t]); barrier }          c may not
//! ```
//!
//! The read also passes the first barrier of the loop, and the write its last. Those must order nothing
//! else that touches the buffer.

use transform_dialects::analysis::dependence::{self, Access};
use transform_dialects::interfaces::flow;
use transform_ir::prelude::*;

/// Their dialects only pass through, so there is no interface to ask.
const BARRIERS: [&str; 6] = [
    "amdgpu.lds_barrier",
    "gpu.barrier",
    "nvvm.barrier",
    "nvvm.barrier0",
    "rocdl.barrier",
    "rocdl.s.barrier",
];

pub(super) fn is_barrier(ir: &Ir, op: Op) -> bool {
    BARRIERS.contains(&op.name(ir).as_str())
}

/// The barriers of a loop.
pub(super) struct Barriers {
    target: Op,
    body: Block,
    all: Vec<Op>,
}

impl Barriers {
    pub fn of(ir: &Ir, target: Op) -> Self {
        let all = target.walk(ir).filter(|&op| is_barrier(ir, op)).collect();
        Self { target, body: flow::entry_block(target, ir, 0), all }
    }

    /// Whether no thread relies on them to see or to overwrite the part of `own`. `rivals` are the ops
    /// in the loop that may conflict with it.
    pub fn order_nothing(&self, ir: &Ir, own: &Access, rivals: impl Iterator<Item = Op>) -> bool {
        if self.all.is_empty() {
            return true;
        }
        if self.all.iter().any(|barrier| barrier.block(ir) != Some(self.body)) {
            return false;
        }
        let stretch = |op: Op| {
            let op = op.ancestor_in(ir, self.body)?;
            Some(self.all.partition_point(|barrier| barrier.is_before(ir, op)))
        };
        let own_stretch = stretch(own.op);
        rivals.into_iter().all(|rival| stretch(rival) == own_stretch)
            && self.is_fenced(ir, own, Op::prev)
            && self.is_fenced(ir, own, Op::next)
    }

    /// Whether `step` leads from the loop to a barrier, or out of the kernel, past nothing that may
    /// conflict with `own`.
    fn is_fenced(&self, ir: &Ir, own: &Access, step: fn(Op, &Ir) -> Option<Op>) -> bool {
        for op in std::iter::successors(step(self.target, ir), |&op| step(op, ir)) {
            if is_barrier(ir, op) {
                return true;
            }
            if op.name(ir).as_str() == "gpu.terminator" {
                break;
            }
            if dependence::accesses(ir, op, op).iter().any(|other| own.may_conflict(ir, other)) {
                return false;
            }
        }
        let is_kernel = |op: Op| op.name(ir).as_str() == "gpu.launch";
        let is_one_block =
            self.target.parent_region(ir).and_then(|it| it.single_block(ir)).is_some();
        is_one_block && self.target.parent_op(ir).is_some_and(is_kernel)
    }
}
