//! One way to read and write tensors and memrefs, for the ops that take either.

use std::sync::Arc;

use super::{Machine, MemRef};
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
    #[inline(always)]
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

    /// Writes the element at a `position` of the storage's layout.
    #[inline(always)]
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
