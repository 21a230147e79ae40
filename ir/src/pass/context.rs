//! What the passes of one run share.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

use super::Console;
use crate::{ParseOptions, SourceMap};

/// The settings of a run, and a store in which one pass leaves something for the next.
#[non_exhaustive]
pub struct PassContext {
    /// Where passes print.
    pub console: Console,
    /// The files read so far. A pass that reads one does so here, so diagnostics can quote it.
    pub sources: SourceMap,
    /// How to parse further files.
    pub parse_options: ParseOptions,
    /// Whether to add warnings and notes that `mlir-opt` lacks. Off under `--verify-diagnostics`.
    pub hints: bool,
    /// Whether a pipeline verifies the IR after each pass.
    pub verify_each: bool,
    store: FxHashMap<TypeId, Box<dyn Any>>,
}

impl Default for PassContext {
    fn default() -> Self {
        Self {
            console: Console::default(),
            sources: SourceMap::default(),
            parse_options: ParseOptions::default(),
            hints: true,
            verify_each: true,
            store: FxHashMap::default(),
        }
    }
}

impl PassContext {
    /// Stores `value` under its type, in place of any earlier one.
    pub fn insert<T: Any>(&mut self, value: T) {
        self.store.insert(TypeId::of::<T>(), Box::new(value));
    }

    /// The stored value of type `T`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.store.get(&TypeId::of::<T>())?.downcast_ref()
    }

    /// Removes and returns the stored value of type `T`.
    pub fn remove<T: Any>(&mut self) -> Option<T> {
        self.store.remove(&TypeId::of::<T>())?.downcast().ok().map(|value| *value)
    }
}
