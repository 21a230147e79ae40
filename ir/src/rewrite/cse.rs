//! Common subexpression elimination.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::equivalence::{are_equivalent, hash};
use crate::dominance::is_graph;
use crate::{Block, Dominance, Effect, Ir, Op, Region, Rewriter, Trait};

/// Replaces each op inside `root` by an equivalent one that dominates it, and erases the dead ops that it meets.
/// An op that reads memory is replaced only from its own block, with no write in between.
/// Returns whether anything changed.
pub fn cse(rw: &mut Rewriter, root: impl Into<Op>) -> bool {
    cse_round(rw, root.into()).changed
}

/// What one round of [`cse`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CseOutcome {
    /// Whether an op was replaced or erased.
    pub changed: bool,
    /// Whether another round is certain to find no further duplicates.
    pub is_complete: bool,
}

/// Like [`cse`], for a caller that goes on until nothing changes, and wants to spare the last round.
pub fn cse_round(rw: &mut Rewriter, root: Op) -> CseOutcome {
    let mut eliminator = Eliminator::default();
    eliminator.enter_regions(rw, root);
    while let Some(task) = eliminator.tasks.pop() {
        eliminator.run(rw, task);
    }
    // In a graph region, an op that was passed may use one that has been replaced since.
    let is_in_graph = |&(op, _): &(Op, _)| op.parent_region(rw).is_some_and(|it| is_graph(rw, it));
    let is_complete =
        !eliminator.has_similar_bodies && !eliminator.redundant.iter().any(is_in_graph);
    for &(op, replacement) in &eliminator.redundant {
        match replacement {
            Some(replacement) => rw.replace_op_with(op, replacement),
            None => rw.erase_op(op),
        }
    }
    CseOutcome { changed: !eliminator.redundant.is_empty(), is_complete }
}

enum Task {
    /// Visit a block, then those that it dominates.
    Block(Block),
    /// Go on with `op`, whose regions are done. Its block has had `writes` writes so far.
    Resume { op: Op, writes: usize },
    /// Forget all but the first `length` entries, and hide the first `hidden`.
    Restore { length: usize, hidden: usize },
}

struct Entry {
    op: Op,
    hash: u32,
    /// The writes that came before it in its block.
    writes: usize,
    /// The previous entry with this hash.
    shadowed: Option<u32>,
}

#[derive(Default)]
struct Eliminator {
    tasks: Vec<Task>,
    /// The ops that dominate the current one, outermost first.
    entries: Vec<Entry>,
    latest: FxHashMap<u32, u32>,
    /// How many entries lie beyond an isolated op.
    hidden: usize,
    dominated: FxHashMap<Block, Vec<Block>>,
    redundant: Vec<(Op, Option<Op>)>,
    /// The names and operands of the ops with regions, hashed.
    heads: FxHashSet<u64>,
    /// Whether two of those agree. They may become duplicates once their bodies lose the redundant ops.
    has_similar_bodies: bool,
}

impl Eliminator {
    fn run(&mut self, rw: &mut Rewriter, task: Task) {
        match task {
            Task::Block(block) => {
                self.schedule_restore();
                self.tasks.extend(
                    self.dominated.remove(&block).into_iter().flatten().rev().map(Task::Block),
                );
                self.visit_from(rw, block.first_op(rw), 0);
            }
            Task::Resume { op, mut writes } => {
                self.simplify(rw, op, &mut writes);
                self.visit_from(rw, op.next(rw), writes);
            }
            Task::Restore { length: 0, hidden }
                if self.entries.len() > self.latest.capacity() / 4 =>
            {
                self.entries.clear();
                self.latest.clear();
                self.hidden = hidden;
            }
            Task::Restore { length, hidden } => {
                for entry in self.entries.drain(length..).rev() {
                    match entry.shadowed {
                        Some(index) => self.latest.insert(entry.hash, index),
                        None => self.latest.remove(&entry.hash),
                    };
                }
                self.hidden = hidden;
            }
        }
    }

    fn schedule_restore(&mut self) {
        self.tasks.push(Task::Restore { length: self.entries.len(), hidden: self.hidden });
    }

    fn enter_regions(&mut self, ir: &Ir, op: Op) {
        if op.may_be_isolated(ir) {
            self.schedule_restore();
            self.hidden = self.entries.len();
        }
        for region in op.regions(ir).rev() {
            self.record_dominator_tree(ir, region);
            self.tasks.extend(region.entry(ir).map(Task::Block));
        }
    }

    fn record_dominator_tree(&mut self, ir: &Ir, region: Region) {
        let mut dominance = None;
        for block in region.blocks(ir).skip(1) {
            if let Some(dominator) =
                dominance.get_or_insert_with(Dominance::new).immediate_dominator(ir, block)
            {
                self.dominated.entry(dominator).or_default().push(block);
            }
        }
    }

    fn visit_from(&mut self, rw: &mut Rewriter, mut next: Option<Op>, mut writes: usize) {
        while let Some(op) = next {
            if !op.region_slice(rw).is_empty() && !op.is_frozen(rw) {
                self.tasks.push(Task::Resume { op, writes });
                return self.enter_regions(rw, op);
            }
            self.simplify(rw, op, &mut writes);
            next = op.next(rw);
        }
    }

    fn simplify(&mut self, rw: &mut Rewriter, op: Op, writes: &mut usize) {
        if op.has_trait(rw, Trait::Terminator) || op.is_frozen(rw) {
            return;
        }
        if op.is_trivially_dead(rw) {
            return self.redundant.push((op, None));
        }
        let mut reads = false;
        let only_reads = op.all_effects(rw, |effect, _| {
            reads = true;
            effect == Effect::Read
        });
        if !only_reads {
            *writes += usize::from(op.may_write(rw));
            return;
        }
        if op.results(rw).is_empty() || reads && op.has_trait(rw, Trait::RecursiveMemoryEffects) {
            return;
        }
        if !op.region_slice(rw).is_empty() {
            let head = FxBuildHasher.hash_one((op.name(rw), op.operands(rw)));
            self.has_similar_bodies |=
                !self.heads.insert(head) || op.has_trait(rw, Trait::Commutative);
        }
        // A small table misses the cache less often, and a collision only costs a comparison.
        let hash = hash(rw, op) as u32;
        let shadowed = self.latest.get(&hash).copied();
        let same = std::iter::successors(shadowed, |&index| self.entries[index as usize].shadowed)
            .map(|index| index as usize)
            .take_while(|&index| index >= self.hidden)
            .map(|index| &self.entries[index])
            .find(|entry| are_equivalent(rw, entry.op, op))
            .filter(|entry| {
                entry.op.block(rw) == op.block(rw) || !op.has_trait(rw, Trait::ReadsEnclosingOp)
            })
            .filter(|entry| {
                !reads || entry.op.block(rw) == op.block(rw) && entry.writes == *writes
            });
        if let Some(&Entry { op: earlier, .. }) = same {
            op.results(rw)
                .zip(earlier.results(rw))
                .for_each(|(from, to)| rw.replace_all_uses(from, to));
            self.redundant.push((op, Some(earlier)));
        } else {
            self.latest.insert(hash, self.entries.len() as u32);
            self.entries.push(Entry { op, hash, writes: *writes, shadowed });
        }
    }
}
