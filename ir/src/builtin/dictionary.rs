//! Sorted sets of named attributes.

use smallvec::SmallVec;

use super::intern::{Interner, interned, leak};
use super::{Attr, Name};

type Entry = (Name, Attr);

/// Up to this size, scanning beats a binary search.
const SMALL: usize = 16;

/// Named attributes, sorted by name.
///
/// ```
/// use transform_ir::{Attr, Dictionary, Name};
///
/// let hints = Dictionary::empty().with(Name::new("unroll"), Attr::i64(4));
/// assert_eq!(hints.get("unroll"), Some(Attr::i64(4)));
/// assert_eq!(hints.without("unroll"), Dictionary::empty());
/// ```
#[derive(Clone, Copy)]
pub struct Dictionary(&'static &'static [Entry]);
interned!(Dictionary);

impl Dictionary {
    /// `{}`
    #[inline]
    pub fn empty() -> Self {
        static EMPTY: &[Entry] = &[];
        Self(&EMPTY)
    }

    /// Interns these entries. Of two with the same name, the later one stays.
    pub fn new(entries: impl IntoIterator<Item = (Name, Attr)>) -> Self {
        Self::from_slice(&entries.into_iter().collect::<SmallVec<[Entry; 8]>>())
    }

    /// Like [`new`](Self::new), but copies nothing if the entries are sorted and already interned.
    pub fn from_slice(entries: &[(Name, Attr)]) -> Self {
        if entries.is_sorted_by(|a, b| a.0 < b.0) {
            return Self::from_sorted(entries);
        }
        let mut sorted: SmallVec<[Entry; 8]> = entries.iter().rev().copied().collect();
        sorted.sort_by_key(|entry| entry.0);
        sorted.dedup_by_key(|entry| entry.0);
        Self::from_sorted(&sorted)
    }

    /// The names of `entries` have to be in ascending order.
    pub(crate) fn from_sorted(entries: &[Entry]) -> Self {
        static DICTIONARIES: Interner<&[Entry]> = Interner::new();
        if entries.is_empty() {
            return Self::empty();
        }
        Self(DICTIONARIES.intern(entries, |known| *known == entries, || leak(entries)))
    }

    /// The entries, sorted by name.
    #[inline]
    pub fn entries(self) -> &'static [(Name, Attr)] {
        self.0
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// The attribute with this name.
    #[inline]
    pub fn get(self, name: &str) -> Option<Attr> {
        let entries = self.entries();
        if entries.len() <= SMALL {
            return entries.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        }
        let index = entries.binary_search_by_key(&name, |entry| entry.0.as_str()).ok()?;
        Some(entries[index].1)
    }

    /// This dictionary with `name` set to `value`.
    #[must_use]
    pub fn with(self, name: Name, value: Attr) -> Self {
        Self::new(self.into_iter().chain([(name, value)]))
    }

    /// This dictionary without `name`.
    #[must_use]
    pub fn without(self, name: &str) -> Self {
        Self::new(self.into_iter().filter(|entry| entry.0 != name))
    }
}

impl Default for Dictionary {
    fn default() -> Self {
        Self::empty()
    }
}

impl IntoIterator for Dictionary {
    type Item = Entry;
    type IntoIter = std::iter::Copied<std::slice::Iter<'static, Entry>>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries().iter().copied()
    }
}
