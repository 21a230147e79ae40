//! What a family of kernels consists of.

use std::ops::RangeInclusive;

use crate::steps::Step;
use crate::write::Writer;

/// Kernels of one theme, with the schedules that are worth trying on them.
pub struct Family {
    /// The name of its test.
    pub name: &'static str,
    /// Writes one kernel.
    pub write: fn(Writer) -> Kernel,
    /// The least percentage of the default sample that has to be transformed, so that safety cannot
    /// come from refusing everything.
    pub least_transformed: u64,
}

/// Code to transform, and the code that calls it. [`Writer::finish`] makes one.
pub struct Kernel {
    /// Which of its family's kinds it is.
    pub kind: &'static str,
    /// The function of no arguments that prints each outcome.
    pub entry: String,
    /// The functions that steps see.
    pub payload: String,
    /// The functions that they do not.
    pub caller: String,
    pub schedule: Schedule,
    /// What a user who runs the whole schedule at once may truthfully add to the command line.
    pub flags: &'static [&'static str],
}

impl Kernel {
    /// Lets steps see the caller, as they must if they change the kernel's signature. They still choose
    /// no targets in it.
    pub fn including_caller(mut self) -> Self {
        self.payload += &std::mem::take(&mut self.caller);
        self
    }
}

/// Stages in a row, each of which draws some number of steps from a list. To make a step more likely,
/// list it twice.
#[derive(Default)]
pub struct Schedule {
    pub stages: Vec<(Vec<Step>, RangeInclusive<i64>)>,
}

impl Schedule {
    pub fn of(steps: &[Step], count: RangeInclusive<i64>) -> Self {
        Self::default().then(steps, count)
    }

    pub fn then(mut self, steps: &[Step], count: RangeInclusive<i64>) -> Self {
        self.stages.push((steps.to_vec(), count));
        self
    }
}
