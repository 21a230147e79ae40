//! Calling the program's functions, and reaching its globals.

use std::sync::Arc;

use transform_ir::limits::with_stack;

use super::{Footprint, Lifetime, Machine, MemRef, tight_layout};
use crate::program::{Definition, Initial};
use crate::{Datum, Fallible, Fault, FaultKind};

/// How many calls may be in progress at once.
const MAX_CALL_DEPTH: usize = 10_000;

impl Machine<'_> {
    /// Runs the function with this number.
    pub(crate) fn call(&mut self, function: usize, arguments: Vec<Datum>) -> Fallible<Vec<Datum>> {
        let function = &self.program.functions[function];
        let Definition::Body { body, slot_count } = &function.definition else {
            return crate::runner::call(self, function, &arguments);
        };
        if self.call_depth == MAX_CALL_DEPTH {
            let message = format_args!("goes past the limit of {MAX_CALL_DEPTH} nested calls");
            return Err(Fault::new(FaultKind::MemoryLimit, message));
        }
        self.reserve(&[*slot_count as i64])?;
        let _footprint = Footprint::new(slot_count * size_of::<Datum>());
        let caller = std::mem::replace(&mut self.registers, vec![Datum::ZERO; *slot_count]);
        for (&slot, argument) in body.arguments().iter().zip(arguments) {
            self.set(slot, argument);
        }
        self.call_depth += 1;
        let returned = with_stack(|| body.run(self));
        let results = returned.map(|values| values.iter().map(|&value| self.take(value)).collect());
        self.call_depth -= 1;
        self.registers = caller;
        results
    }

    /// The buffer of the global with this number, which is made at its first use.
    pub(crate) fn global(&mut self, number: usize) -> Fallible<Arc<MemRef>> {
        if let Some(memref) = &self.globals[number] {
            return Ok(memref.clone());
        }
        let global = &self.program.globals[number];
        let (ty, at) = (global.ty, global.location);
        let memref = match &global.initial {
            Initial::Value(constant) => {
                let contents = constant.get(self)?;
                self.allocate_copy(contents.array()?, ty, Lifetime::Global, at)?
            }
            Initial::Undefined => {
                let layout = tight_layout(ty, &self.shape_of(ty));
                self.allocate(layout, ty.element_type(), Lifetime::Global, at)?
            }
            Initial::External => {
                let name = &global.name;
                return Err(Fault::unsupported(format_args!("@{name} is defined elsewhere")));
            }
        };
        self.heap.get_mut(memref.buffer)?.is_read_only = global.is_constant;
        Ok(self.globals[number].insert(Arc::new(memref)).clone())
    }
}
