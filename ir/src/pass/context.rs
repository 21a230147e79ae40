//! What the passes of one run share.

use std::any::{Any, TypeId};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Console, PassDef};
use crate::{Ir, Op, ParseOptions, SourceMap};

/// Watches the registered passes of a pipeline run.
pub trait PassObserver {
    /// `pass` is about to run on `op`.
    fn before_pass(&self, pass: &PassDef, op: Op, ir: &Ir);

    /// `pass` has run on `op`. If it has failed, the IR may be invalid.
    fn after_pass(&self, pass: &PassDef, op: Op, ir: &Ir, has_failed: bool);
}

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
    /// Who is told of each pass.
    pub observer: Option<Rc<dyn PassObserver>>,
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
            observer: None,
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
