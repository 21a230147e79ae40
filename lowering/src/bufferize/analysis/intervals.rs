//! A set of intervals that finds those which overlap a given one.
//!
//! Intervals are grouped by the power of two above their length. Within a group, one that overlaps
//! starts at most that far before the query, so a range of starts holds all answers and few others.

use std::collections::BTreeMap;

/// The positions from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) first: usize,
    pub(super) last: usize,
}

impl Span {
    pub(super) fn join(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    fn level(self) -> u32 {
        usize::BITS - (self.last - self.first).leading_zeros()
    }
}

pub(super) struct Intervals<T> {
    /// By level, start and a number that tells equal ones apart.
    items: BTreeMap<(u32, usize, usize), (Span, T)>,
    /// A bit for each level that has an item.
    levels: u64,
}

impl<T> Default for Intervals<T> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), levels: 0 }
    }
}

impl<T: Copy> Intervals<T> {
    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn insert(&mut self, span: Span, item: T) {
        self.levels |= 1 << span.level();
        self.items.insert((span.level(), span.first, self.items.len()), (span, item));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Span, T)> {
        self.items.values().copied()
    }

    pub(super) fn overlapping(&self, query: Span) -> impl Iterator<Item = T> {
        let levels =
            (0..u64::BITS - self.levels.leading_zeros()).filter(|it| self.levels >> it & 1 == 1);
        let near = levels.flat_map(move |level| {
            let earliest = query.first.saturating_sub(1 << level);
            self.items.range((level, earliest, 0)..=(level, query.last, usize::MAX))
        });
        near.filter(move |(_, (span, _))| span.last >= query.first).map(|(_, &(_, item))| item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_exactly_the_overlapping_intervals() {
        let all = || (0..20).flat_map(|first| (first..20).map(move |last| Span { first, last }));
        let mut intervals = Intervals::default();
        all().for_each(|span| intervals.insert(span, span));
        for query in all() {
            let overlaps = |span: &Span| span.first <= query.last && query.first <= span.last;
            assert!(intervals.overlapping(query).all(|span| overlaps(&span)));
            assert_eq!(intervals.overlapping(query).count(), all().filter(overlaps).count());
        }
    }
}
