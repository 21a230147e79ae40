//! The limits on the total work of a script.
//!
//! The limits on one step do not bound a run: forty sequences that each call the next twice make
//! 2^40 steps. The counts below stop such a script early and in the same place on any machine. The
//! clock is for one whose steps are few enough, but each slow.

use std::cell::Cell;
use std::time::Instant;

use transform_ir::Ir;

use crate::{Outcome, definite};

/// A script may try many matchers on each op of a large payload.
const STEPS_PER_OP: usize = 1000;
/// A script may rebuild its whole payload many times.
const COPIES_OF_PAYLOAD: usize = 200;
/// How many steps may each create as many ops as one step is allowed.
const LARGEST_STEPS: usize = 8;
/// Reading the clock takes nearly as long as a simple step.
const STEPS_PER_CLOCK_READING: usize = 16;

/// What a run has spent. Interpreters that a step starts share it.
pub(crate) struct Budget {
    steps: Cell<usize>,
    initial_ops: usize,
    /// The ops that earlier rollbacks had freed when the run began. They earn it no allowance.
    freed_ops: usize,
    start: Instant,
}

impl Budget {
    pub fn new(ir: &Ir) -> Self {
        let initial_ops = ir.op_slots();
        let freed_ops = ir.op_capacity() - initial_ops;
        Self { steps: Cell::new(0), initial_ops, freed_ops, start: Instant::now() }
    }

    /// Counts a step that is about to run, and fails if the run is past a limit.
    #[inline]
    pub fn spend_step(&self, ir: &Ir) -> Outcome {
        let limits = ir.limits();
        let steps = self.steps.get() + 1;
        self.steps.set(steps);
        let ops = ir.op_capacity() - self.freed_ops;
        let most_steps = limits.steps.saturating_add(STEPS_PER_OP * ops);
        if steps > most_steps {
            return Err(definite!(
                "the script has run more than {most_steps} steps; --max-steps raises the limit"
            ));
        }
        let most_ops = (limits.created_ops.saturating_mul(LARGEST_STEPS))
            .saturating_add(COPIES_OF_PAYLOAD * self.initial_ops);
        if ops.saturating_sub(self.initial_ops) > most_ops {
            return Err(definite!(
                "the script has created more than {most_ops} ops; --max-created-ops raises the limit"
            ));
        }
        if steps.is_multiple_of(STEPS_PER_CLOCK_READING) && self.start.elapsed() > limits.time {
            return Err(definite!(
                "the script has run for more than {:?}; --max-seconds raises the limit",
                limits.time
            ));
        }
        Ok(())
    }
}
