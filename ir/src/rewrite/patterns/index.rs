//! Finding the patterns for an op, in the order in which to try them.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::OpName;
use crate::def::OpNames;

/// The ops on which a pattern is tried.
#[derive(Clone, Copy)]
pub(crate) enum Reach {
    All,
    One(OpName),
    Those(fn(OpName) -> bool),
}

impl Reach {
    pub fn includes(self, name: OpName) -> bool {
        match self {
            Reach::All => true,
            Reach::One(only) => only == name,
            Reach::Those(accepts) => accepts(name),
        }
    }

    /// Sorts patterns by benefit, and at equal benefit puts those for any op last.
    pub fn rank(self, benefit: u16) -> (Reverse<u16>, bool) {
        (Reverse(benefit), matches!(self, Reach::All))
    }
}

impl From<OpNames> for Reach {
    fn from(names: OpNames) -> Self {
        match names {
            OpNames::All => Reach::All,
            OpNames::One(name) => Reach::One(name()),
            OpNames::Those(accepts) => Reach::Those(accepts),
        }
    }
}

impl From<Option<OpName>> for Reach {
    fn from(root: Option<OpName>) -> Self {
        root.map_or(Reach::All, Reach::One)
    }
}

struct Entry<P> {
    reach: Reach,
    benefit: u16,
    pattern: P,
}

/// Patterns, with a list for each op name that is made when the name is first met. So a pattern on an
/// interface is never tried on an op that lacks it.
pub(crate) struct PatternIndex<P> {
    entries: Vec<Entry<P>>,
    lists: RefCell<Lists>,
}

#[derive(Default)]
struct Lists {
    by_name: FxHashMap<OpName, Range<usize>>,
    /// All the lists end to end, as positions of entries.
    positions: Vec<usize>,
}

impl<P> Default for PatternIndex<P> {
    fn default() -> Self {
        Self { entries: Vec::new(), lists: RefCell::default() }
    }
}

impl<P> PatternIndex<P> {
    pub fn insert(&mut self, reach: Reach, benefit: u16, pattern: P) {
        self.entries.push(Entry { reach, benefit, pattern });
        self.lists.take();
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Gives `benefit` to all but the first `kept` patterns.
    pub fn set_benefit_after(&mut self, kept: usize, benefit: u16) {
        self.entries[kept..].iter_mut().for_each(|entry| entry.benefit = benefit);
        self.lists.take();
    }

    /// All patterns, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &P> {
        self.entries.iter().map(|entry| &entry.pattern)
    }

    #[inline]
    pub fn candidates(&self, name: OpName) -> impl ExactSizeIterator<Item = &P> {
        let list = if self.entries.is_empty() { 0..0 } else { self.list(name) };
        list.map(|index| &self.entries[self.lists.borrow().positions[index]].pattern)
    }

    fn list(&self, name: OpName) -> Range<usize> {
        let Lists { by_name, positions } = &mut *self.lists.borrow_mut();
        let make = || {
            let start = positions.len();
            let all = 0..self.entries.len();
            positions.extend(all.filter(|&position| self.entries[position].reach.includes(name)));
            positions[start..].sort_by_key(|&position| {
                let entry = &self.entries[position];
                entry.reach.rank(entry.benefit)
            });
            start..positions.len()
        };
        by_name.entry(name).or_insert_with(make).clone()
    }
}
