//! A list that can give back the memory of its last entries without ever reusing their indices.
//!
//! ```text
//! index   0 1 2 3 4 5 6 7 8 9
//!         a b c - - d e - - f      "-" was freed
//! head    a b c                    found by its index, as in a plain vector
//! tail    d e f                    found through the runs that start at 5 and 9
//! ```
//!
//! Until something is freed, all is in the head, and an access costs the bounds check that a vector makes too.
//! Each access reaches the tail through one call that is never inlined. With more code than that in
//! line, the compiler stops inlining the IR's accessors.

use std::ops::{Index, IndexMut, Range};

pub(crate) struct Arena<T> {
    head: Vec<T>,
    tail: Vec<T>,
    /// In order. Only the last may be empty.
    runs: Vec<Run>,
    freed: usize,
}

/// Entries of the tail whose indices are consecutive. It ends where the next one starts.
#[derive(Clone, Copy)]
struct Run {
    first_index: usize,
    first_position: usize,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Arena { head: Vec::new(), tail: Vec::new(), runs: Vec::new(), freed: 0 }
    }
}

impl<T> Arena<T> {
    /// The index that the next entry gets.
    #[inline]
    pub fn next_index(&self) -> usize {
        self.stored() + self.freed
    }

    /// How many entries are in memory.
    #[inline]
    pub fn stored(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    #[inline]
    fn open_end(&mut self) -> &mut Vec<T> {
        if self.freed == 0 { &mut self.head } else { &mut self.tail }
    }

    #[inline]
    pub fn push(&mut self, entry: T) {
        let entries = self.open_end();
        if entries.len() == entries.capacity() {
            grow(entries);
        }
        entries.push(entry);
    }

    pub fn reserve(&mut self, more: usize) {
        self.open_end().reserve(more);
    }

    /// Moves the entries of `other`, which has freed none, to the end.
    pub fn append(&mut self, other: Arena<T>, change: impl Fn(T) -> T) {
        assert!(other.freed == 0, "IR was absorbed after a rollback had freed some of it");
        self.open_end().extend(other.head.into_iter().map(change));
    }

    /// The entry at `index`, unless it was freed.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&T> {
        match self.head.get(index) {
            None => self.get_in_tail(index),
            found => found,
        }
    }

    /// The entry at `index`, if it is one of those that are quick to reach.
    #[inline(always)]
    pub fn get_in_head(&self, index: usize) -> Option<&T> {
        self.head.get(index)
    }

    /// How many stored entries are before the one at `index`, which must not have been freed.
    #[inline]
    pub fn slot(&self, index: usize) -> usize {
        if index < self.head.len() { index } else { self.slot_in_tail(index) }
    }

    /// Frees the entries after the first `kept` that are stored.
    pub fn free_after(&mut self, kept: usize) {
        if kept >= self.stored() {
            return;
        }
        let first_index = self.next_index();
        self.head.truncate(kept);
        self.tail.truncate(kept - self.head.len());
        let first_position = self.tail.len();
        while self.runs.pop_if(|run| run.first_position >= first_position).is_some() {}
        self.runs.push(Run { first_index, first_position });
        self.freed = first_index - kept;
    }

    fn position_in_tail(&self, index: usize) -> Option<usize> {
        // A search mostly reads what its current trial has made.
        let following = match self.runs.last()? {
            last if last.first_index <= index => self.runs.len(),
            _ => self.runs.partition_point(|run| run.first_index <= index),
        };
        let run = self.runs[following.checked_sub(1)?];
        let end = self.runs.get(following).map_or(self.tail.len(), |next| next.first_position);
        Some(run.first_position + (index - run.first_index)).filter(|&position| position < end)
    }

    /// Where `indices` are in the tail. They were pushed together, so they are in one run.
    fn range_in_tail(&self, indices: Range<usize>) -> Range<usize> {
        if indices.is_empty() {
            return 0..0;
        }
        let Some(start) = self.position_in_tail(indices.start) else {
            super::stale(format_args!("a part of the IR"))
        };
        start..start + indices.len()
    }

    #[cold]
    #[inline(never)]
    fn get_in_tail(&self, index: usize) -> Option<&T> {
        self.tail.get(self.position_in_tail(index)?)
    }

    #[cold]
    #[inline(never)]
    fn slot_in_tail(&self, index: usize) -> usize {
        self.head.len() + self.range_in_tail(index..index + 1).start
    }

    #[cold]
    #[inline(never)]
    fn slice_of_tail(&self, indices: Range<usize>) -> &[T] {
        &self.tail[self.range_in_tail(indices)]
    }

    #[cold]
    #[inline(never)]
    fn slice_of_tail_mut(&mut self, indices: Range<usize>) -> &mut [T] {
        let positions = self.range_in_tail(indices);
        &mut self.tail[positions]
    }

    #[cold]
    #[inline(never)]
    fn entry_of_tail(&self, index: usize) -> &T {
        &self.tail[self.range_in_tail(index..index + 1).start]
    }

    #[cold]
    #[inline(never)]
    fn entry_of_tail_mut(&mut self, index: usize) -> &mut T {
        let position = self.range_in_tail(index..index + 1).start;
        &mut self.tail[position]
    }
}

/// Each move of a list fills fresh pages, while room that is never used costs none. So a list grows
/// fourfold, until it is large enough for address space to matter.
#[cold]
fn grow<T>(entries: &mut Vec<T>) {
    const LARGE: usize = 1 << 20;
    entries.reserve(if entries.len() < LARGE { 3 * entries.len() } else { 1 });
}

impl<T> Index<usize> for Arena<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        match self.head.get(index) {
            Some(entry) => entry,
            None => self.entry_of_tail(index),
        }
    }
}

impl<T> IndexMut<usize> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        if index < self.head.len() {
            return &mut self.head[index];
        }
        self.entry_of_tail_mut(index)
    }
}

impl<T> Index<Range<usize>> for Arena<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, indices: Range<usize>) -> &[T] {
        if indices.end <= self.head.len() {
            return &self.head[indices];
        }
        self.slice_of_tail(indices)
    }
}

impl<T> IndexMut<Range<usize>> for Arena<T> {
    #[inline(always)]
    fn index_mut(&mut self, indices: Range<usize>) -> &mut [T] {
        if indices.end <= self.head.len() {
            return &mut self.head[indices];
        }
        self.slice_of_tail_mut(indices)
    }
}
