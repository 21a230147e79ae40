//! The sets of tensors that may share a buffer, each with its reads and its writes.
//!
//! No set holds a conflict. So before sets are joined, only pairs from two different ones are checked,
//! and of those only the pairs whose positions overlap, by going through the smaller set.

use smallvec::SmallVec;
use transform_ir::prelude::*;

use super::conflicts::{Conflict, Conflicts};
use super::id_map::IdMap;
use super::intervals::Intervals;
use super::uses::Uses;

/// Why an operand cannot be used in place.
#[derive(Clone, Copy, Debug)]
pub(super) enum Obstacle {
    Conflict(Conflict),
    /// The buffer of this value would be written.
    ReadOnly(Value),
    /// Several threads would make this write to one buffer.
    Race(Use),
    /// The options ask for a copy of whatever is written.
    Unanalysed,
}

#[derive(Default)]
pub(super) struct AliasSet {
    pub(super) members: Vec<Value>,
    reads: Intervals<Use>,
    writes: Intervals<Use>,
    pub(super) read_only: Option<Value>,
    racy_write: Option<Use>,
}

impl AliasSet {
    pub(super) fn is_written(&self) -> bool {
        self.writes.len() > 0
    }

    fn size(&self) -> usize {
        self.members.len() + self.reads.len() + self.writes.len()
    }

    fn conflict_with(&self, larger: &Self, conflicts: &Conflicts) -> Option<Conflict> {
        let own_read = self.reads.iter().find_map(|(span, read)| {
            larger.writes.overlapping(span).find_map(|write| conflicts.between(read, write))
        });
        own_read.or_else(|| {
            self.writes.iter().find_map(|(span, write)| {
                larger.reads.overlapping(span).find_map(|read| conflicts.between(read, write))
            })
        })
    }

    fn absorb(&mut self, other: Self) {
        self.members.extend(other.members);
        other.reads.iter().for_each(|(span, read)| self.reads.insert(span, read));
        other.writes.iter().for_each(|(span, write)| self.writes.insert(span, write));
        self.read_only = self.read_only.or(other.read_only);
        self.racy_write = self.racy_write.or(other.racy_write);
    }
}

#[derive(Default)]
pub(super) struct AliasSets {
    sets: Vec<AliasSet>,
    set_of: IdMap<Value, usize>,
}

/// The sets that using an operand in place would join, largest first, and its own write as one more.
pub(super) struct Join {
    sets: SmallVec<[usize; 2]>,
    write: AliasSet,
}

impl AliasSets {
    /// The set of `value`, unless no operand has touched it yet.
    pub(super) fn get(&self, value: Value) -> Option<&AliasSet> {
        Some(&self.sets[*self.set_of.get(value)?])
    }

    pub(super) fn are_joined(&self, a: Value, b: Value) -> bool {
        a == b || self.set_of.get(a).is_some_and(|set| self.set_of.get(b) == Some(set))
    }

    fn number_of(&mut self, value: Value, uses: &Uses, conflicts: &Conflicts) -> usize {
        *self.set_of.get_or_insert_with(value, || {
            let mut set = AliasSet { members: vec![value], ..AliasSet::default() };
            set.read_only = (!uses.is_writable(value)).then_some(value);
            for read in value.uses(&uses.cx).filter(|&operand| uses.is_reading(operand)) {
                conflicts.exposure(read).into_iter().for_each(|span| set.reads.insert(span, read));
            }
            self.sets.push(set);
            self.sets.len() - 1
        })
    }

    pub(super) fn prepare(&mut self, operand: Use, uses: &Uses, conflicts: &Conflicts) -> Join {
        let usage = uses.usage(operand);
        let aliases = usage.aliases.iter().map(|alias| alias.value);
        let values = std::iter::once(operand.value(&uses.cx)).chain(aliases);
        let mut sets: SmallVec<[usize; 2]> =
            values.map(|it| self.number_of(it, uses, conflicts)).collect();
        sets.sort_unstable_by_key(|&set| (std::cmp::Reverse(self.sets[set].size()), set));
        sets.dedup();
        let mut write = AliasSet::default();
        if usage.writes {
            write.writes.insert(uses.span(operand.owner(&uses.cx)), operand);
            let is_racy = uses.cx.options.check_parallel_regions && conflicts.is_racy(operand);
            write.racy_write = is_racy.then_some(operand);
        }
        Join { sets, write }
    }

    pub(super) fn obstacle(&self, join: &Join, conflicts: &Conflicts) -> Option<Obstacle> {
        let all: SmallVec<[&AliasSet; 3]> =
            join.sets.iter().map(|&set| &self.sets[set]).chain([&join.write]).collect();
        if !all.iter().any(|set| set.is_written()) {
            return None;
        }
        if let Some(value) = all.iter().find_map(|set| set.read_only) {
            return Some(Obstacle::ReadOnly(value));
        }
        if let Some(write) = all.iter().find_map(|set| set.racy_write)
            && all.iter().any(|set| set.reads.len() > 0)
        {
            return Some(Obstacle::Race(write));
        }
        let mut pairs =
            (1..all.len()).flat_map(|smaller| (0..smaller).map(move |it| (smaller, it)));
        let conflict =
            pairs.find_map(|(smaller, larger)| all[smaller].conflict_with(all[larger], conflicts));
        conflict.map(Obstacle::Conflict)
    }

    pub(super) fn join(&mut self, join: Join) {
        let largest = join.sets[0];
        for &other in &join.sets[1..] {
            let other = std::mem::take(&mut self.sets[other]);
            for &member in &other.members {
                self.set_of.insert(member, largest);
            }
            self.sets[largest].absorb(other);
        }
        self.sets[largest].absorb(join.write);
    }
}
