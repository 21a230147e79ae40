//! Symbol lookup. A table's index is built on first use and then follows every change.

use std::collections::hash_map::Entry;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::{Ir, Op, Region};
use crate::{Attr, Name, Trait};

#[derive(Default)]
pub(super) struct SymbolCache(RwLock<FxHashMap<Op, SymbolIndex>>);

impl SymbolCache {
    #[inline]
    fn tables(&mut self) -> &mut FxHashMap<Op, SymbolIndex> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
struct SymbolIndex {
    ops: FxHashMap<&'static str, Op>,
    /// Which of two namesakes is found depends on their order, so such an index is rebuilt and not patched.
    has_duplicates: bool,
}

impl SymbolIndex {
    fn add(&mut self, name: &'static str, op: Op) {
        match self.ops.entry(name) {
            Entry::Vacant(entry) => drop(entry.insert(op)),
            Entry::Occupied(_) => self.has_duplicates = true,
        }
    }
}

impl Ir {
    /// The op called `name` that stands directly in `table`.
    pub fn lookup_symbol(&self, table: Op, name: Name) -> Option<Op> {
        self.lookup_symbol_text(table, name.as_str())
    }

    pub(crate) fn lookup_symbol_text(&self, table: Op, name: &str) -> Option<Op> {
        if let Some(index) =
            self.symbols.0.read().unwrap_or_else(PoisonError::into_inner).get(&table)
        {
            return index.ops.get(name).copied();
        }
        let mut index = SymbolIndex::default();
        for op in table.regions(self).flat_map(|region| region.ops(self)) {
            if let Some(name) = self.symbol_text(op) {
                index.add(name, op);
            }
        }
        let found = index.ops.get(name).copied();
        self.symbols.0.write().unwrap_or_else(PoisonError::into_inner).insert(table, index);
        found
    }

    /// The symbol table that is `op` or is nearest around it.
    pub fn nearest_symbol_table(&self, op: Op) -> Option<Op> {
        std::iter::once(op)
            .chain(op.ancestors(self))
            .find(|op| op.has_trait(self, Trait::SymbolTable))
    }

    /// The op that a reference such as `@a::@b`, written on `from`, names.
    pub fn resolve_symbol(&self, from: Op, reference: Attr) -> Option<Op> {
        // An unknown op with one region may be a symbol table, as `gpu.module` is.
        let may_be_table =
            |op: Op| !op.name(self).is_registered() && op.region_slice(self).len() == 1;
        let path = reference.as_symbol_path()?;
        let follow = |table: Op| {
            path.iter().try_fold(table, |table, &name| {
                let is_table = table.has_trait(self, Trait::SymbolTable) || may_be_table(table);
                is_table.then(|| self.lookup_symbol(table, name))?
            })
        };
        for op in std::iter::once(from).chain(from.ancestors(self)) {
            if op.has_trait(self, Trait::SymbolTable) {
                return follow(op);
            }
            if may_be_table(op)
                && let Some(found) = follow(op)
            {
                return Some(found);
            }
        }
        None
    }

    /// `base`, or `base_N` for the first `N` that makes it a free name in `table`.
    pub fn unique_symbol_name(&self, table: Op, base: &str) -> Name {
        let is_free = |name: &str| self.lookup_symbol_text(table, name).is_none();
        if is_free(base) {
            return Name::new(base);
        }
        // Suffixes are handed out in order, so bisect rather than try each.
        let numbered = |suffix: u64| format!("{base}_{suffix}");
        let (mut low, mut free) = (0, 0);
        while !is_free(&numbered(free)) {
            (low, free) = (free + 1, 2 * free + 1);
        }
        while low < free {
            let middle = low.midpoint(free);
            if is_free(&numbered(middle)) { free = middle } else { low = middle + 1 }
        }
        Name::new(&numbered(free))
    }

    pub(crate) fn symbol_text(&self, op: Op) -> Option<&'static str> {
        let data = &self.ops[op.index()];
        data.properties.get("sym_name").or_else(|| data.discardable.get("sym_name"))?.as_str()
    }

    /// The indexed table that `op` stands in, and its name there.
    #[inline]
    fn indexed_entry(&mut self, op: Op) -> Option<(Op, &'static str)> {
        if self.symbols.tables().is_empty() {
            return None;
        }
        let block = self.ops[op.index()].block?;
        let table = self.regions[self.blocks[block.index()].region?.index()].parent?;
        self.symbols.tables().contains_key(&table).then(|| Some((table, self.symbol_text(op)?)))?
    }

    #[inline]
    pub(super) fn remember_symbol(&mut self, op: Op) {
        if let Some((table, name)) = self.indexed_entry(op) {
            self.patch_index(table, |index| index.add(name, op));
        }
    }

    #[inline]
    pub(super) fn forget_symbol(&mut self, op: Op) {
        if let Some((table, name)) = self.indexed_entry(op) {
            self.patch_index(table, |index| {
                index.ops.remove(name);
            });
        }
    }

    fn patch_index(&mut self, table: Op, patch: impl FnOnce(&mut SymbolIndex)) {
        if let Entry::Occupied(mut index) = self.symbols.tables().entry(table) {
            patch(index.get_mut());
            if index.get().has_duplicates {
                index.remove();
            }
        }
    }

    /// Drops the index of an op that is gone.
    #[inline]
    pub(super) fn forget_table(&mut self, table: Op) {
        self.symbols.tables().remove(&table);
    }

    pub(super) fn forget_symbols_in(&mut self, region: Region) {
        if let Some(table) = self.regions[region.index()].parent {
            self.forget_table(table);
        }
    }
}
