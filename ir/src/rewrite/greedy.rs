//! Folding and applying patterns until nothing changes.

use std::rc::Rc;

use super::constants::ConstantPool;
use super::regions::{self, RegionSimplification};
use super::revisits::Revisits;
use super::worklist::Worklist;
use super::{Folded, PatternSet};
use crate::panics::Site;
use crate::{Ir, Op, Region, Rewriter, Trait};

/// Patterns that undo each other would run for ever, so a run stops after the rewriter's limit
/// of changes, plus this many for each op that it started with.
const CHANGES_PER_OP: usize = 200;

/// One pattern may make thousands of ops, so this many folds and erasures for each are not counted.
const CLEANUPS_PER_NEW_OP: usize = 4;

/// Settings of the greedy driver.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GreedyConfig {
    /// Whether a sweep starts with the first op instead of the last. Without it, the driver turns to that
    /// order only where the other would take quadratic time.
    pub top_down: bool,
    /// What is done to blocks after each sweep.
    pub region_simplification: RegionSimplification,
    /// The most sweeps, the one that finds nothing to do included.
    pub max_iterations: Option<usize>,
    /// The most pattern applications in one sweep.
    pub max_rewrites: Option<usize>,
    /// Whether ops are folded.
    pub fold: bool,
    /// Whether constants are merged and hoisted to the start of the nearest isolated region.
    pub merge_constants: bool,
}

impl Default for GreedyConfig {
    fn default() -> Self {
        GreedyConfig {
            top_down: false,
            region_simplification: RegionSimplification::Aggressive,
            max_iterations: Some(10),
            max_rewrites: None,
            fold: true,
            merge_constants: true,
        }
    }
}

impl GreedyConfig {
    /// The settings of the `canonicalize` pass.
    pub fn canonicalizer() -> Self {
        GreedyConfig {
            top_down: true,
            region_simplification: RegionSimplification::Normal,
            ..Self::default()
        }
    }
}

/// How a run of the greedy driver ended. The IR is valid either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GreedyOutcome {
    /// Whether an op was folded, rewritten or erased.
    pub changed: bool,
    /// Whether there was nothing left to do, as opposed to a limit being reached.
    pub converged: bool,
}

/// Erases dead ops, folds, and applies `patterns` in the regions of `root`, sweep after sweep.
/// `root` itself stays, and so does a running script in it.
pub fn apply_patterns_greedily(
    rw: &mut Rewriter,
    root: impl Into<Op>,
    patterns: &PatternSet,
    config: GreedyConfig,
) -> GreedyOutcome {
    let mut outcome = GreedyOutcome { changed: false, converged: true };
    for region in root.into().regions(rw) {
        let GreedyOutcome { changed, converged } =
            Driver::run(rw, region, patterns, config, Driver::sweep_until_stable);
        outcome.changed |= changed;
        outcome.converged &= converged;
    }
    outcome
}

/// Like [`apply_patterns_greedily`], but in one sweep that starts from `ops`, last first, and spreads to
/// what their rewrites touch within the innermost region that holds them all. Constants and blocks stay put.
pub fn apply_patterns_to_ops(
    rw: &mut Rewriter,
    ops: &[Op],
    patterns: &PatternSet,
    config: GreedyConfig,
) -> GreedyOutcome {
    let Some(scope) = common_region(rw, ops) else {
        return GreedyOutcome { changed: false, converged: true };
    };
    Driver::run(rw, scope, patterns, config, |driver, rw| {
        ops.iter().for_each(|&op| driver.worklist.add(rw, op));
        let changed = driver.drain(rw, None);
        GreedyOutcome { changed, converged: driver.worklist.pop(rw).is_none() }
    })
}

/// Does to the regions of `root` what the `canonicalize` pass does.
pub fn canonicalize(rw: &mut Rewriter, root: impl Into<Op>) -> GreedyOutcome {
    apply_patterns_greedily(
        rw,
        root,
        PatternSet::new().add_all_canonicalizations(),
        GreedyConfig::canonicalizer(),
    )
}

fn common_region(ir: &Ir, ops: &[Op]) -> Option<Region> {
    let mut region = ops.first()?.parent_region(ir)?;
    for &op in ops {
        while !region.contains(ir, op) {
            region = region.parent_region(ir)?;
        }
    }
    Some(region)
}

struct Driver<'a> {
    scope: Region,
    patterns: &'a PatternSet,
    config: GreedyConfig,
    worklist: Rc<Worklist>,
    /// Set when the first sweep starts.
    changes_left: Option<usize>,
    /// How many more folds and erasures are not counted as changes.
    free_cleanups: usize,
}

impl<'a> Driver<'a> {
    fn run(
        rw: &mut Rewriter,
        scope: Region,
        patterns: &'a PatternSet,
        config: GreedyConfig,
        body: impl FnOnce(&mut Self, &mut Rewriter) -> GreedyOutcome,
    ) -> GreedyOutcome {
        let worklist = Rc::new(Worklist::new(scope));
        let mut driver = Driver {
            scope,
            patterns,
            config,
            worklist: worklist.clone(),
            changes_left: None,
            free_cleanups: 0,
        };
        rw.with_listener(worklist, |rw| body(&mut driver, rw))
    }

    fn sweep_until_stable(&mut self, rw: &mut Rewriter) -> GreedyOutcome {
        let (mut pool, mut ops) = (ConstantPool::default(), Vec::new());
        let mut sweeps = 0;
        while self.config.max_iterations.is_none_or(|limit| sweeps < limit)
            && self.changes_left != Some(0)
        {
            self.fill_worklist(rw, &mut pool, &mut ops);
            // Unreachable code may hold cycles of values, on which folds would never end.
            let branching = regions::with_branches(rw, self.scope, &ops);
            let mut changed = regions::erase_unreachable_blocks(rw, &branching);
            let was_top_down = self.config.top_down;
            let revisits = (!was_top_down).then(|| Revisits::new(ops.len()));
            changed |= self.drain(rw, revisits);
            if self.config.top_down != was_top_down {
                self.fill_worklist(rw, &mut pool, &mut ops);
                changed |= self.drain(rw, None);
            }
            // A sweep that has seen each op and changed none has left nothing dead.
            if changed || !branching.is_empty() || self.worklist.len() > 0 {
                let level = self.config.region_simplification;
                changed |= regions::simplify(rw, self.scope, level, &mut ops);
            }
            if !changed {
                return GreedyOutcome { changed: sweeps > 0, converged: true };
            }
            sweeps += 1;
        }
        GreedyOutcome { changed: sweeps > 0, converged: false }
    }

    fn fill_worklist(&self, rw: &mut Rewriter, pool: &mut ConstantPool, ops: &mut Vec<Op>) {
        self.worklist.clear();
        pool.clear();
        ops.clear();
        for op in self.scope.ops(rw) {
            if self.config.top_down {
                ops.extend(op.walk(rw))
            } else {
                ops.extend(op.walk_post(rw))
            }
        }
        ops.retain(|&op| {
            let is_merged = self.config.merge_constants && op.has_trait(rw, Trait::ConstantLike);
            let is_kept = !(op.is_frozen(rw) || is_merged && pool.absorb(rw, op));
            if is_kept {
                self.worklist.seed(rw, op);
            }
            is_kept
        });
        if self.config.top_down {
            self.worklist.reverse();
        }
    }

    /// Empties the worklist, or turns to the top-down order and stops if `revisits` finds too many.
    fn drain(&mut self, rw: &mut Rewriter, mut revisits: Option<Revisits>) -> bool {
        let allowed = rw.limits().rewrites.saturating_add(CHANGES_PER_OP * self.worklist.len());
        let budget = self.changes_left.unwrap_or(allowed);
        let (mut changes, mut rewrites) = (0, 0);
        let mut has_changed = false;
        while changes < budget
            && self.config.max_rewrites.is_none_or(|limit| rewrites < limit)
            && let Some(op) = self.worklist.pop(rw)
        {
            if revisits.as_mut().is_some_and(|revisits| revisits.are_excessive_after(rw, op)) {
                self.config.top_down = true;
                break;
            }
            let waiting = self.worklist.len();
            let known_ops = rw.op_capacity();
            if self.erase_or_fold(rw, op) {
                has_changed = true;
                match self.free_cleanups.checked_sub(1) {
                    Some(left) => self.free_cleanups = left,
                    None => changes += 1,
                }
            } else if Site::of("a pattern on", rw, op).run(|| self.patterns.apply_once(op, rw)) {
                changes += 1;
                rewrites += 1;
                self.free_cleanups +=
                    CLEANUPS_PER_NEW_OP * rw.op_capacity().saturating_sub(known_ops);
            } else if self.worklist.len() > waiting {
                // A faulty pattern has changed something and refused, which it may go on doing.
                changes += 1;
            }
        }
        self.changes_left = Some(budget - changes);
        has_changed || changes > 0
    }

    fn erase_or_fold(&self, rw: &mut Rewriter, op: Op) -> bool {
        if op.is_trivially_dead(rw) {
            rw.erase_op(op);
            return true;
        }
        self.config.fold && rw.try_fold(op) != Folded::Unchanged
    }
}
