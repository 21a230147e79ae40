//! One way to read and write tensors and memrefs, for the ops that take either.

use std::sync::Arc;

use super::{Heap, Machine, MemRef};
use crate::compile::{Movable, Slot};
use crate::{Array, Datum, Fallible, Fault, Layout};

/// A tensor or a memref that an op is working on.
pub struct Storage(Place);

enum Place {
    Shared(Arc<Array>),
    Owned(Array),
    Buffer(Arc<MemRef>),
}

impl Storage {
    /// Where the elements are.
    pub fn layout(&self) -> Layout {
        match &self.0 {
            Place::Shared(array) => array.layout(),
            Place::Owned(array) => array.layout(),
            Place::Buffer(memref) => memref.layout.clone(),
        }
    }

    /// The memref, if this is one.
    pub fn memref(&self) -> Option<&MemRef> {
        match &self.0 {
            Place::Buffer(memref) => Some(memref),
            _ => None,
        }
    }

    /// The element at `position`, if it is one cell that can be read.
    #[inline(always)]
    fn cell<'a>(&'a self, heap: &'a Heap, position: i64) -> Option<&'a Datum> {
        match &self.0 {
            Place::Shared(array) => array.elements().get(position as usize),
            Place::Owned(array) => array.elements().get(position as usize),
            Place::Buffer(memref) => heap.cell(memref, position),
        }
    }

    /// The element at `position`, if it is one cell that can be written.
    #[inline(always)]
    fn cell_mut<'a>(&'a mut self, heap: &'a mut Heap, position: i64) -> Option<&'a mut Datum> {
        match &mut self.0 {
            Place::Shared(_) => None,
            Place::Owned(array) => array.elements_mut().get_mut(position as usize),
            Place::Buffer(memref) => heap.cell_mut(memref, position),
        }
    }

    /// The tensor after the writes, if this is one.
    pub fn into_tensor(self) -> Option<Datum> {
        match self.0 {
            Place::Shared(array) => Some(Datum::Array(array)),
            Place::Owned(array) => Some(array.into()),
            Place::Buffer(_) => None,
        }
    }
}

#[cold]
fn beyond_tensor(position: i64) -> Fault {
    Fault::undefined(format_args!("goes out of bounds: position {position} of a tensor"))
}

impl Machine<'_> {
    /// The tensor or memref in `slot`, to read.
    pub fn source(&self, slot: Slot) -> Fallible<Storage> {
        Ok(Storage(match self.get(slot) {
            Datum::MemRef(memref) => Place::Buffer(memref.clone()),
            other => Place::Shared(other.array()?.clone()),
        }))
    }

    /// The tensor or memref of `operand`, to read and write.
    pub fn destination(&mut self, operand: Movable) -> Fallible<Storage> {
        match self.get(operand.slot) {
            Datum::MemRef(_) => self.source(operand.slot),
            _ => Ok(Storage(Place::Owned(self.own(operand)?))),
        }
    }

    /// The element at a `position` of the storage's layout.
    pub fn read(&self, storage: &Storage, position: i64) -> Fallible<Datum> {
        let elements = match &storage.0 {
            Place::Shared(array) => array.elements(),
            Place::Owned(array) => array.elements(),
            Place::Buffer(memref) => return self.heap.read(memref, position),
        };
        match elements.get(position as usize) {
            Some(element) => Ok(element.clone()),
            None => Err(beyond_tensor(position)),
        }
    }

    #[inline(always)]
    pub(crate) fn cell<'a>(&'a self, storage: &'a Storage, position: i64) -> Option<&'a Datum> {
        storage.cell(&self.heap, position)
    }

    #[inline(always)]
    pub(crate) fn cell_mut<'a>(
        &'a mut self,
        storage: &'a mut Storage,
        position: i64,
    ) -> Option<&'a mut Datum> {
        storage.cell_mut(&mut self.heap, position)
    }

    /// [Reads](Self::read) an element into `slot`.
    #[inline(always)]
    pub(crate) fn read_into(&mut self, storage: &Storage, position: i64, slot: Slot) -> Fallible {
        let element = storage.cell(&self.heap, position);
        if element.is_some_and(|element| self.registers[slot.index()].copy_number(element)) {
            return Ok(());
        }
        self.read_any_into(storage, position, slot)
    }

    #[inline(never)]
    fn read_any_into(&mut self, storage: &Storage, position: i64, slot: Slot) -> Fallible {
        self.read(storage, position).map(|element| self.set(slot, element))
    }

    /// [Writes](Self::write) the value in `slot` to an element.
    #[inline(always)]
    pub(crate) fn write_from(
        &mut self,
        storage: &mut Storage,
        position: i64,
        slot: Slot,
    ) -> Fallible {
        let element = storage.cell_mut(&mut self.heap, position);
        if element.is_some_and(|element| element.copy_number(&self.registers[slot.index()])) {
            return Ok(());
        }
        self.write_any_from(storage, position, slot)
    }

    #[inline(never)]
    fn write_any_from(&mut self, storage: &mut Storage, position: i64, slot: Slot) -> Fallible {
        self.write(storage, position, self.get(slot).clone())
    }

    /// Writes the element at a `position` of the storage's layout.
    pub fn write(&mut self, storage: &mut Storage, position: i64, value: Datum) -> Fallible {
        let elements = match &mut storage.0 {
            Place::Shared(array) => Arc::make_mut(array).elements_mut(),
            Place::Owned(array) => array.elements_mut(),
            Place::Buffer(memref) => return self.heap.write(memref, position, value),
        };
        elements.get_mut(position as usize).ok_or_else(|| beyond_tensor(position))?.assign(value);
        Ok(())
    }
}
