//! The names that values have in print, for messages and annotations.

use rustc_hash::FxHashMap;

use super::names::{Namer, UNKNOWN_VALUE};
use crate::text::{PrintOptions, Printer};
use crate::{Ir, Op, Value};

/// The printed names of the values under one op.
pub struct ValueNames(FxHashMap<Value, String>);

impl ValueNames {
    /// Names the values under `root`, as printing it in custom syntax would.
    pub fn of(ir: &Ir, root: Op) -> Self {
        let names = Namer::for_all(ir, root, false).names;
        let named = |value| {
            let mut printer = Printer::new(PrintOptions::default());
            names.print(value, true, &mut printer);
            (value, printer.finish_inline())
        };
        let regions = root.walk(ir).flat_map(|op| op.regions(ir));
        let blocks = regions.flat_map(|region| region.blocks(ir));
        let arguments = blocks.flat_map(|block| block.arguments(ir).iter().copied());
        Self(root.walk(ir).flat_map(|op| op.results(ir)).chain(arguments).map(named).collect())
    }

    /// The name of `value`, such as `%arg0` or `%3#1`.
    pub fn name(&self, value: Value) -> String {
        self.0.get(&value).map_or(UNKNOWN_VALUE, String::as_str).to_owned()
    }
}
