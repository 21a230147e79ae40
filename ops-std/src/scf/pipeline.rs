//! Software pipelining.

use std::num::NonZeroUsize;

use transform_dialects::{loops, scf, vector};
use transform_runtime::prelude::*;

use crate::constraints::ScfForHandle;

/// Overlaps the iterations of a loop, so that loads start ahead of their uses.
///
/// Each op starts as soon as its operands are ready. A `vector.transfer_read` takes `read_latency` cycles,
/// and any other op one.
///
/// Fails silenceably if the trip count is not a constant or is too small for the overlap, if a carried value
/// would not be ready in time, or if two accesses to the same memory may change places.
#[transform_op(
    name = "loop.pipeline",
    payload = modifies,
    format = "$target attr-dict `:` functional-type(operands, results)"
)]
pub struct Pipeline {
    /// The loops.
    #[consumes(constraint = ScfForHandle)]
    target: OpHandle<scf::For>,
    /// The cycles from the start of one iteration to that of the next.
    #[attr(default = 1, range = 1..)]
    iteration_interval: usize,
    /// The cycles that a `vector.transfer_read` takes.
    #[attr(default = 10, range = 0..)]
    read_latency: usize,
    /// The new loops, in which all stages run.
    #[produces]
    transformed: OpHandle<scf::For>,
}

impl ApplyToEach for Pipeline {
    fn apply_to_one(&self, target: scf::For, rw: &mut Rewriter) -> Outcome<scf::For> {
        let interval = NonZeroUsize::new(self.iteration_interval).ok_or("the interval is zero")?;
        let latency =
            |op: Op| if op.is::<vector::TransferRead>(rw) { self.read_latency } else { 1 };
        let schedule = loops::schedule_by_latency(rw, target, interval, latency);
        let kernel = schedule.and_then(|schedule| loops::pipeline(rw, target, &schedule));
        Ok(kernel.map_err(|reason| reason.context("failed to pipeline"))?)
    }
}
