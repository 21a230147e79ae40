//! Which memory a buffer stands for, and which of its elements an op touches.

use transform_ir::prelude::*;

use super::Formula;

/// The memory that a view shows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Viewed {
    /// That of this buffer, under the same subscripts.
    Same(Value),
    /// The same, with the promise that the op's other results do not overlap it.
    Distinct(Value),
    /// Elements of this buffer, each at most once. If the op is a
    /// [`SubsetExtraction`](super::SubsetExtraction), that says which.
    Elements(Value),
    /// Any part of the allocation that this buffer lies in, in any arrangement.
    Storage(Value),
    /// That of one of these buffers.
    OneOf(Vec<Value>),
    /// That of the global with this name.
    Global(Name),
}

/// An op whose memref results show memory that exists already.
#[op_interface]
pub trait ViewLike {
    /// The memory that the memref `result` shows.
    fn viewed(&self, ir: &Ir, result: Value) -> Viewed;
}

/// A box of elements of a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AccessedBox {
    /// The buffer.
    pub buffer: Value,
    /// The subscripts of the first element, one result for each dimension.
    pub first: Formula,
    /// The length of the box along each dimension, or [`DYNAMIC`] if it may go on to the end.
    pub extents: Vec<i64>,
}

impl AccessedBox {
    /// The one element of `buffer` at `subscripts`.
    pub fn element(buffer: Value, subscripts: Formula) -> Self {
        Self { buffer, extents: vec![1; subscripts.map.num_results()], first: subscripts }
    }

    /// The elements from `first` on that a value of type `moved` holds: one, or a vector that runs
    /// along the last dimensions.
    pub fn holding(ir: &Ir, buffer: Value, first: Formula, moved: Type) -> Self {
        let mut accessed = Self::element(buffer, first);
        if moved != buffer.ty(ir).element_type() {
            let lengths = moved.shape().unwrap_or(&[]).iter().enumerate().rev();
            for (extent, (dim, &length)) in accessed.extents.iter_mut().rev().zip(lengths) {
                let is_scalable = moved.scalable_dims().get(dim) == Some(&true);
                *extent = if is_scalable { DYNAMIC } else { length };
            }
        }
        accessed
    }
}

/// An op that touches only a box of one buffer. Without this, an effect on a buffer is taken to
/// touch all of it.
#[op_interface]
pub trait MemoryAccess {
    /// The box outside which the op touches nothing of that buffer.
    fn accessed(&self, ir: &Ir) -> AccessedBox;
}
