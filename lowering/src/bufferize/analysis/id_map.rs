//! A map from ids that keeps neighbours together.
//!
//! The analysis goes through a function in order. In a hash table each step would then miss the cache once
//! the function is long, and a plain array would cost each small function the size of the whole module.

use std::marker::PhantomData;

use rustc_hash::FxHashMap;
use transform_ir::prelude::*;

/// This many ids in a row share one entry of the hash table.
const PAGE: usize = 16;

pub(super) trait Id: Copy {
    fn number(self) -> usize;
}

impl Id for Op {
    fn number(self) -> usize {
        self.index()
    }
}

impl Id for Value {
    fn number(self) -> usize {
        self.index()
    }
}

impl Id for Use {
    fn number(self) -> usize {
        self.index()
    }
}

pub(super) struct IdMap<K, V> {
    /// For each id, one more than the position of its value, or zero.
    pages: FxHashMap<u32, [u32; PAGE]>,
    values: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { pages: FxHashMap::default(), values: Vec::new(), key: PhantomData }
    }
}

impl<K: Id, V> IdMap<K, V> {
    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    fn position(&self, key: K) -> Option<usize> {
        let page = self.pages.get(&((key.number() / PAGE) as u32))?;
        (page[key.number() % PAGE] as usize).checked_sub(1)
    }

    pub(super) fn get(&self, key: K) -> Option<&V> {
        Some(&self.values[self.position(key)?])
    }

    pub(super) fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let page = self.pages.entry((key.number() / PAGE) as u32).or_default();
        let slot = &mut page[key.number() % PAGE];
        if *slot == 0 {
            self.values.push(make());
            *slot = self.values.len() as u32;
        }
        &mut self.values[*slot as usize - 1]
    }

    /// Returns whether the key is new.
    pub(super) fn insert(&mut self, key: K, value: V) -> bool {
        let mut unused = Some(value);
        let stored = self.get_or_insert_with(key, || unused.take().expect("it is taken once"));
        unused.map(|value| *stored = value).is_none()
    }
}
