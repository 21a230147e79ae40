//! Random steps of a schedule.

pub mod cleanups;
pub mod layout;
pub mod loops;
pub mod structured;
mod targets;
pub mod vector;
pub mod vectorize;

pub use targets::{Targets, handles};
use transform_ir::prelude::*;

use crate::random::Random;

/// A kind of step.
#[derive(Clone, Copy)]
pub struct Step {
    /// Its line in the tally.
    pub name: &'static str,
    write: fn(&mut Targets) -> Option<String>,
    /// Whether a kernel that only this changed does not count as transformed.
    pub is_cleanup: bool,
    /// Whether it makes loops that a producer could move into.
    pub invites_fusion: bool,
    /// Whether each heap buffer has to be freed once this has succeeded.
    pub forbids_leaks: bool,
}

impl Step {
    /// `write` chooses targets and returns transform ops, or `None` if nothing suits. In them, `%root` is
    /// the payload's module and `!op` is `!transform.any_op`.
    pub const fn new(name: &'static str, write: fn(&mut Targets) -> Option<String>) -> Self {
        Self { name, write, is_cleanup: false, invites_fusion: false, forbids_leaks: false }
    }

    pub const fn cleanup(self) -> Self {
        Self { is_cleanup: true, ..self }
    }

    pub const fn inviting_fusion(self) -> Self {
        Self { invites_fusion: true, ..self }
    }

    pub const fn forbidding_leaks(self) -> Self {
        Self { forbids_leaks: true, ..self }
    }

    /// The script of one such step on `payload`, with no target in the function `entry`.
    pub fn script(&self, random: &mut Random, payload: &str, entry: &str) -> Option<String> {
        let rw = &mut Rewriter::new();
        let module = parse_source(rw, payload, "payload.mlir", ParseOptions::default())
            .unwrap_or_else(|error| panic!("{payload}\nwas printed, but cannot be read: {error}"));
        let mut targets = Targets::new(random, rw, module, entry);
        let step = (self.write)(&mut targets)?;
        Some(targets.script + &step)
    }
}
