//! Legalizing ops one by one, undoing each attempt that leads nowhere.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::casts::Casts;
use super::pattern::Entry;
use super::{ConversionPatternSet, ConversionRewriter, ConversionTarget};
use crate::panics::Site;
use crate::refusal::with_reasons;
use crate::{
    Diagnostic, Folded, Ir, Listener, Matched, Op, PatternAttempt, Region, Rewriter, require,
};

/// The longest chain of patterns and folds that may lead from an op to legal ones.
const MAX_DEPTH: usize = 128;

/// Converts `root` and the ops in it as far as `patterns` can, and returns those that are left without
/// being legal. Fails, having changed nothing, if one of them is illegal.
pub fn apply_partial_conversion(
    rw: &mut Rewriter,
    root: impl Into<Op>,
    target: &ConversionTarget,
    patterns: &ConversionPatternSet,
) -> Result<Vec<Op>, Diagnostic> {
    convert(rw, root.into(), target, patterns, false)
}

/// Makes `root` and all ops in it legal, or fails having changed nothing.
pub fn apply_full_conversion(
    rw: &mut Rewriter,
    root: impl Into<Op>,
    target: &ConversionTarget,
    patterns: &ConversionPatternSet,
) -> Result<(), Diagnostic> {
    convert(rw, root.into(), target, patterns, true).map(drop)
}

/// The ops, of `root` and those in it, that are legal or that a conversion would make so. Changes nothing.
pub fn analyze_conversion(
    rw: &mut Rewriter,
    root: impl Into<Op>,
    target: &ConversionTarget,
    patterns: &ConversionPatternSet,
) -> Vec<Op> {
    let checkpoint = rw.checkpoint();
    let (legalizable, _) = Legalizer::run(rw, target, patterns, false, |legalizer, rw| {
        let mut ops: Vec<Op> = legalizer.ops_under(rw, root.into()).collect();
        ops.retain(|&op| legalizer.legalize(rw, op));
        ops
    });
    rw.rollback(checkpoint);
    legalizable
}

fn convert(
    rw: &mut Rewriter,
    root: Op,
    target: &ConversionTarget,
    patterns: &ConversionPatternSet,
    is_full: bool,
) -> Result<Vec<Op>, Diagnostic> {
    rw.try_or_rollback(|rw| {
        let (left, casts) = Legalizer::run(rw, target, patterns, is_full, |legalizer, rw| {
            let ops = legalizer.ops_under(rw, root).collect();
            legalizer.legalize_each(rw, ops).map_err(|op| legalizer.failure(rw, op))
        });
        let mut left = left?;
        casts.resolve(rw)?;
        left.retain(|op| !op.is_erased(rw));
        Ok(left)
    })
}

/// The ops that the attempts under way have inserted or modified, innermost last.
#[derive(Default)]
struct Changes(RefCell<Vec<Op>>);

impl Listener for Changes {
    fn op_inserted(&self, _: &Ir, op: Op) {
        self.0.borrow_mut().push(op);
    }

    fn op_modified(&self, _: &Ir, op: Op) {
        self.0.borrow_mut().push(op);
    }
}

pub(super) struct Legalizer<'a> {
    target: &'a ConversionTarget,
    patterns: &'a ConversionPatternSet,
    is_full: bool,
    /// The patterns under way. One that met its own output again would never end.
    active: Vec<&'a Entry>,
    depth: usize,
    changes: Rc<Changes>,
    /// The ops that were found legal, and so will not be looked at again unless they change.
    accepted: FxHashSet<Op>,
}

impl<'a> Legalizer<'a> {
    fn run<T>(
        rw: &mut Rewriter,
        target: &'a ConversionTarget,
        patterns: &'a ConversionPatternSet,
        is_full: bool,
        body: impl FnOnce(&mut Self, &mut Rewriter) -> T,
    ) -> (T, Casts) {
        let mut legalizer = Legalizer {
            target,
            patterns,
            is_full,
            active: Vec::new(),
            depth: 0,
            changes: Rc::default(),
            accepted: FxHashSet::default(),
        };
        rw.with_listener(legalizer.changes.clone(), |rw| {
            with_reasons(rw.reads_refusals(), || rw.gathering_casts(|rw| body(&mut legalizer, rw)))
        })
    }

    fn ops_under(&self, ir: &Ir, root: Op) -> impl Iterator<Item = Op> {
        root.walk_pruned(ir, |op| !self.target.is_recursively_legal(ir, op))
            .filter(|op| !op.is_frozen(ir))
    }

    pub fn legalize_region(&mut self, rw: &mut Rewriter, region: Region) -> bool {
        let ops = region.ops(rw).flat_map(|op| self.ops_under(rw, op)).collect();
        self.legalize_each(rw, ops).is_ok()
    }

    /// Returns the ops that stay without being legal, or the first that may not.
    fn legalize_each(&mut self, rw: &mut Rewriter, ops: Vec<Op>) -> Result<Vec<Op>, Op> {
        let mut left = Vec::new();
        for op in ops {
            if !self.legalize(rw, op) {
                if self.is_full || self.target.is_legal(rw, op) == Some(false) {
                    return Err(op);
                }
                left.push(op);
            }
        }
        Ok(left)
    }

    fn failure(&self, ir: &Ir, op: Op) -> Diagnostic {
        let reason = if self.is_full { "" } else { " that was explicitly marked illegal" };
        Diagnostic::error(
            op.location(ir),
            format!("failed to legalize operation '{}'{reason}", op.name(ir)),
        )
    }

    fn legalize(&mut self, rw: &mut Rewriter, op: Op) -> bool {
        if op.is_erased(rw) || rw.casts().contains(op) {
            return true;
        }
        if self.target.is_legal(rw, op) == Some(true) {
            self.accepted.insert(op);
            return true;
        }
        if self.depth == MAX_DEPTH {
            return false;
        }
        let patterns = self.patterns;
        self.depth += 1;
        let is_legal = self.try_fold(rw, op)
            || patterns.0.candidates(op.name(rw)).any(|pattern| self.try_pattern(rw, op, pattern));
        self.depth -= 1;
        is_legal
    }

    fn try_fold(&mut self, rw: &mut Rewriter, op: Op) -> bool {
        let fold = |_: &mut Self, rw: &mut Rewriter| {
            require!(rw.try_fold(op) != Folded::Unchanged, "it does not fold");
            Ok(())
        };
        self.attempt(rw, op, fold).is_ok()
    }

    fn try_pattern(&mut self, rw: &mut Rewriter, op: Op, pattern: &'a Entry) -> bool {
        if self.active.iter().any(|&active| std::ptr::eq(active, pattern)) {
            return false;
        }
        let op_name = op.name(rw);
        let location = op.location(rw);
        self.active.push(pattern);
        let outcome = self.attempt(rw, op, |legalizer, rw| {
            rw.position_before(op);
            let outer = std::mem::replace(&mut rw.casts_mut().converter, pattern.type_converter());
            let outcome = Site::of("a pattern on", rw, op)
                .run(|| pattern.rewrite(op, &mut ConversionRewriter { rw, legalizer }));
            rw.casts_mut().converter = outer;
            outcome
        });
        self.active.pop();
        let refusal = outcome.as_ref().err();
        rw.report_attempt(|| PatternAttempt {
            pattern: pattern.name(),
            op_name,
            location,
            refusal,
        });
        outcome.is_ok()
    }

    /// Keeps what `step` does only if `op` and the ops that it made end up legal, and those that were legal stay so.
    /// Other ops that it changed wait for their turn.
    fn attempt(
        &mut self,
        rw: &mut Rewriter,
        op: Op,
        step: impl FnOnce(&mut Self, &mut Rewriter) -> Matched,
    ) -> Matched {
        rw.try_or_rollback(|rw| {
            let start = self.changes.0.borrow().len();
            // Ids are handed out in order, which tells a created op from a moved one.
            let first_new = rw.op_capacity();
            let outcome = step(self, rw);
            let mut changed = self.changes.0.borrow_mut().split_off(start);
            outcome?;
            changed.retain(|op| op.index() >= first_new || self.accepted.contains(op));
            let mut seen = FxHashSet::default();
            for due in std::iter::once(op).chain(changed).filter(|&op| seen.insert(op)) {
                require!(
                    self.legalize(rw, due),
                    "it leaves a '{}' that cannot be made legal",
                    due.name(rw)
                );
            }
            Ok(())
        })
    }
}
