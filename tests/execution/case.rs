//! Drawing a schedule for a kernel, one step at a time, so that each step finds its targets.

use std::fmt;

use crate::family::{Family, Kernel};
use crate::random::Random;
use crate::steps::Step;
use crate::steps::structured::FUSE_INTO;
use crate::tool::{Failures, Tool};
use crate::write::Writer;

/// A schedule ends before it makes more loops over tensors than this. MLIR's bufferizer does not
/// finish on long chains of them.
const MAX_TENSOR_LOOPS: usize = 14;

#[derive(PartialEq)]
pub enum Effect {
    Changed,
    /// A silenceable failure, with its diagnostics.
    Refused(String),
    None,
    /// The payload after it is still the one before. Here are the diagnostics.
    Failed(String),
}

/// A step that was tried.
pub struct Attempt {
    pub step: Step,
    pub script: String,
    pub effect: Effect,
    /// The payload afterwards.
    pub payload: String,
    /// Whether this step or an earlier one has promised to free all buffers.
    pub forbids_leaks: bool,
}

/// The first steps of a schedule, applied in one run of the tool and with the kernel's flags.
///
/// That is how users work, and a step may then know more than the text of the payload says.
pub struct AtOnce {
    pub steps: usize,
    /// The payload afterwards, or the diagnostics.
    pub payload: Result<String, String>,
}

/// A kernel and what a schedule made of it.
pub struct Case {
    pub seed: u64,
    pub kernel: Kernel,
    /// Why the tool does not read the kernel, if it does not.
    pub unreadable: Option<String>,
    pub attempts: Vec<Attempt>,
    /// The names of the steps that were drawn and found no target.
    pub aimless: Vec<&'static str>,
    /// Present only if it differs from what the steps gave one by one.
    pub at_once: Option<AtOnce>,
}

impl Case {
    pub fn generate(family: &Family, seed: u64, tool: &Tool) -> Self {
        let kernel = (family.write)(Writer::new(seed));
        let mut case = Self {
            seed,
            kernel,
            unreadable: None,
            attempts: Vec::new(),
            aimless: Vec::new(),
            at_once: None,
        };
        // Once it is in the printer's layout, a change of the text is a change of the IR.
        match tool.apply(&case.kernel.payload, &[], Failures::Propagate, &[]) {
            Ok(printed) => {
                case.kernel.payload = printed;
                case.draw_schedule(tool);
                case.at_once = case.first_departure(tool);
            }
            Err(error) => case.unreadable = Some(error),
        }
        case
    }

    /// The payload after the first `steps` attempts.
    pub fn payload_after(&self, steps: usize) -> &str {
        self.attempts[..steps].last().map_or(&self.kernel.payload, |last| &last.payload)
    }

    fn draw_schedule(&mut self, tool: &Tool) {
        let random = &mut Random::new(!self.seed);
        for (steps, count) in std::mem::take(&mut self.kernel.schedule.stages) {
            let may_fuse = steps.iter().any(|step| step.name == FUSE_INTO.name);
            for _ in 0..random.between(*count.start(), *count.end()) {
                // Fusion has a target only for a moment, just after tiling.
                let last = self.attempts.iter().rfind(|it| it.effect == Effect::Changed);
                let is_moment = may_fuse && last.is_some_and(|it| it.step.invites_fusion);
                let step =
                    if is_moment && random.percent(60) { FUSE_INTO } else { random.pick(&steps) };
                let Some(attempt) = self.attempt(step, random, tool) else {
                    self.aimless.push(step.name);
                    continue;
                };
                let is_tensor_loop =
                    |line: &&str| line.contains(".for") && line.contains("tensor<");
                if attempt.payload.lines().filter(is_tensor_loop).count() > MAX_TENSOR_LOOPS {
                    break;
                }
                let has_failed = matches!(attempt.effect, Effect::Failed(_));
                self.attempts.push(attempt);
                if has_failed {
                    return;
                }
            }
        }
    }

    fn attempt(&self, step: Step, random: &mut Random, tool: &Tool) -> Option<Attempt> {
        let before = self.payload_after(self.attempts.len());
        let script = step.script(random, before, &self.kernel.entry)?;
        let apply = |failures| tool.apply(before, &[&script], failures, &[]);
        let strict = apply(Failures::Propagate);
        let has_succeeded = strict.is_ok();
        let (effect, payload) = match strict {
            Ok(after) if after == before => (Effect::None, after),
            Ok(after) => (Effect::Changed, after),
            Err(refusal) => match apply(Failures::Suppress) {
                Ok(after) if after == before => (Effect::Refused(refusal), after),
                Ok(after) => (Effect::Changed, after),
                Err(error) => (Effect::Failed(error), before.into()),
            },
        };
        let forbids_leaks = step.forbids_leaks && has_succeeded
            || self.attempts.last().is_some_and(|last| last.forbids_leaks);
        Some(Attempt { step, script, effect, payload, forbids_leaks })
    }

    /// Stops at the first step that makes a difference, as the next was written for another payload.
    fn first_departure(&self, tool: &Tool) -> Option<AtOnce> {
        let sound = self.attempts.iter().filter(|it| !matches!(it.effect, Effect::Failed(_)));
        let scripts = Vec::from_iter(sound.map(|it| it.script.as_str()));
        let departure = |steps: usize| {
            let Kernel { payload, flags, .. } = &self.kernel;
            let payload = tool.apply(payload, &scripts[..steps], Failures::Suppress, flags);
            (payload.as_deref() != Ok(self.payload_after(steps)))
                .then_some(AtOnce { steps, payload })
        };
        let whole = departure(scripts.len())?;
        (1..scripts.len()).find_map(departure).or(Some(whole))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Kernel { kind, payload, caller, .. } = &self.kernel;
        writeln!(out, "// SEED={} ({kind})\n{caller}{payload}", self.seed)?;
        for Attempt { script, effect, payload, .. } in &self.attempts {
            match effect {
                Effect::Changed => writeln!(out, "{script}\n// gives\n{payload}")?,
                Effect::Refused(why) | Effect::Failed(why) => writeln!(out, "{script}\n{why}")?,
                Effect::None => writeln!(out, "{script}\n// has no effect\n")?,
            }
        }
        Ok(())
    }
}
