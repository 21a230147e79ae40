//! The names that values have in print, for messages and annotations.

use super::names::{Namer, Names};
use crate::text::{PrintOptions, Printer};
use crate::{Ir, Op, Value};

/// The printed names of the values under one op.
pub struct ValueNames(Names);

impl ValueNames {
    /// Names the values under `root`, as printing it in custom syntax would.
    pub fn of(ir: &Ir, root: Op) -> Self {
        Self(Namer::for_all(ir, root, false).names)
    }

    /// The name of `value`, such as `%arg0` or `%3#1`.
    pub fn name(&self, value: Value) -> String {
        let mut printer = Printer::new(PrintOptions::default());
        self.0.print(value, true, &mut printer);
        printer.finish_inline()
    }
}
