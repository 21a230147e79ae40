//! A process-wide set that only grows, and is read without locks.

use std::hash::{BuildHasher, Hash};
use std::sync::LazyLock;

use once_cell::race::OnceRef;
use rustc_hash::FxBuildHasher;

const ROOT_BITS: u32 = 13;
const CHILD_BITS: u32 = 2;

/// Half the size of a `OnceLock`. Of two threads that race to fill one, the loser leaks its node.
type Slot<T> = OnceRef<'static, Node<T>>;

struct Node<T: 'static> {
    hash: u64,
    children: [Slot<T>; 1 << CHILD_BITS],
    value: T,
}

/// A trie over the bits of a hash. Each slot is written once, so nothing ever moves.
pub(super) struct Interner<T: 'static> {
    /// On the heap, since each page of a static table would cost a short run two faults.
    roots: LazyLock<Box<[Slot<T>; 1 << ROOT_BITS]>>,
}

impl<T> Interner<T> {
    pub(super) const fn new() -> Self {
        Self { roots: LazyLock::new(|| Box::new([const { OnceRef::new() }; 1 << ROOT_BITS])) }
    }

    /// Finds the value that `matches` the key, or stores the one from `make`, which must not intern.
    #[inline]
    pub(super) fn intern(
        &self,
        key: impl Hash,
        matches: impl Fn(&T) -> bool,
        make: impl Fn() -> T,
    ) -> &'static T {
        let hash = FxBuildHasher.hash_one(key);
        let mut slot = &self.roots[hash as usize % (1 << ROOT_BITS)];
        let mut path = hash.rotate_right(ROOT_BITS);
        loop {
            let node: &'static Node<T> = slot.get_or_init(|| {
                Box::leak(Box::new(Node { hash, children: Default::default(), value: make() }))
            });
            if node.hash == hash && matches(&node.value) {
                return &node.value;
            }
            slot = &node.children[path as usize % (1 << CHILD_BITS)];
            path = path.rotate_right(CHILD_BITS);
        }
    }

    /// Finds the value that `matches` the key, if there is one.
    pub(super) fn find(&self, key: impl Hash, matches: impl Fn(&T) -> bool) -> Option<&'static T> {
        let hash = FxBuildHasher.hash_one(key);
        let mut node = self.roots[hash as usize % (1 << ROOT_BITS)].get()?;
        let mut path = hash.rotate_right(ROOT_BITS);
        while node.hash != hash || !matches(&node.value) {
            node = node.children[path as usize % (1 << CHILD_BITS)].get()?;
            path = path.rotate_right(CHILD_BITS);
        }
        Some(&node.value)
    }
}

pub(super) fn leak<T: Copy>(items: &[T]) -> &'static [T] {
    Box::leak(items.into())
}

pub(super) fn leak_str(text: &str) -> &'static str {
    Box::leak(text.into())
}

/// Gives a wrapper of an interned reference equality by address, and `Debug` through `Display`.
macro_rules! interned {
    ($name:ident) => {
        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_usize(std::ptr::from_ref(self.0).addr());
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(super) use interned;
