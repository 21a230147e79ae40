//! Counting a run's steps and memory, and ending it at a limit or on request.

use std::cell::Cell;

use transform_ir::evaluation::EvaluationOptions;

use super::Machine;
use crate::{Datum, Fallible, Fault, FaultKind, layout};

/// How many steps pass between two looks at the limits and at the caller's wish to cancel.
const CHECK_INTERVAL: u64 = 1 << 18;

/// What it costs to make an array, beyond its elements.
const ALLOCATION_STEPS: u64 = 8;

thread_local! {
    /// The bytes of the footprints that this thread has made, less those that it has dropped. A run
    /// stays on one thread, so the change during the run is what the run holds.
    static LIVE_BYTES: Cell<i64> = const { Cell::new(0) };
}

/// Counts some bytes toward the memory limit for as long as it lives.
#[derive(Debug)]
pub(crate) struct Footprint(usize);

impl Footprint {
    pub fn new(bytes: usize) -> Self {
        LIVE_BYTES.set(LIVE_BYTES.get() + bytes as i64);
        Self(bytes)
    }
}

impl Clone for Footprint {
    fn clone(&self) -> Self {
        Self::new(self.0)
    }
}

impl Drop for Footprint {
    fn drop(&mut self) {
        LIVE_BYTES.set(LIVE_BYTES.get() - self.0 as i64);
    }
}

pub(super) struct Meter<'a> {
    options: &'a EvaluationOptions,
    steps: Cell<u64>,
    next_check: Cell<u64>,
    max_steps: u64,
    bytes_at_start: i64,
}

impl<'a> Meter<'a> {
    pub fn new(options: &'a EvaluationOptions, max_steps: u64) -> Self {
        let (steps, next_check) = Default::default();
        Self { options, steps, next_check, max_steps, bytes_at_start: LIVE_BYTES.get() }
    }
}

impl Machine<'_> {
    /// Counts `steps` of work. An op calls this for any work that grows with its operands.
    #[inline(always)]
    pub fn charge(&self, steps: u64) -> Fallible {
        let total = self.meter.steps.get().saturating_add(steps);
        if total >= self.meter.next_check.get() {
            self.check_limits(steps)?;
        }
        self.meter.steps.set(total);
        Ok(())
    }

    /// Counts a step for each element of `shape`.
    pub fn charge_points(&self, shape: &[i64]) -> Fallible {
        self.charge(layout::count(shape).map_or(u64::MAX, |count| count as u64))
    }

    /// Checks that there is room and time for an array of this shape, and gives its length.
    pub fn reserve(&self, shape: &[i64]) -> Fallible<usize> {
        layout::expect_natural(shape)?;
        let count = layout::count(shape).unwrap_or(usize::MAX);
        self.check_memory(count.saturating_mul(size_of::<Datum>()))?;
        self.charge((count as u64).saturating_add(ALLOCATION_STEPS))?;
        Ok(count)
    }

    /// The steps so far.
    pub(crate) fn steps(&self) -> u64 {
        self.meter.steps.get()
    }

    /// Fails at once if the run cannot do `steps` more.
    pub(crate) fn check_steps(&self, steps: u64) -> Fallible {
        let limit = self.meter.max_steps;
        if self.steps().saturating_add(steps) <= limit {
            return Ok(());
        }
        let message =
            format_args!("goes past the limit of {limit} steps, which --max-run-steps sets");
        Err(Fault::new(FaultKind::StepLimit, message))
    }

    /// Fails if the run has no room for `bytes` more.
    pub(crate) fn check_memory(&self, bytes: usize) -> Fallible {
        let held = u64::try_from(LIVE_BYTES.get() - self.meter.bytes_at_start).unwrap_or(0);
        let limit = self.meter.options.max_memory;
        if held.saturating_add(bytes as u64) <= limit {
            return Ok(());
        }
        let message = format_args!(
            "goes past the limit of {} MiB of memory, which --max-run-memory sets",
            limit >> 20
        );
        Err(Fault::new(FaultKind::MemoryLimit, message))
    }

    #[cold]
    fn check_limits(&self, steps: u64) -> Fallible {
        self.check_steps(steps)?;
        self.check_memory(0)?;
        if self.meter.options.is_cancelled.as_ref().is_some_and(|is_cancelled| is_cancelled()) {
            return Err(Fault::new(FaultKind::Cancelled, "was cancelled"));
        }
        let next = self.steps().saturating_add(steps).saturating_add(CHECK_INTERVAL);
        self.meter.next_check.set(next.min(self.meter.max_steps));
        Ok(())
    }
}
