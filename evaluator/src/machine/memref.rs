//! Views of buffers, and reading and writing through them.

use std::sync::Arc;

use transform_ir::{DYNAMIC, Location, Type};

use super::{BufferId, Heap, Lifetime, Machine};
use crate::compile::{IndexOperand, Slot};
use crate::element::{expect_type, regroup};
use crate::number::Int;
use crate::{Array, Datum, Element, Fallible, Fault, Layout, Shape, expect_shape};

/// The value of a memref: a box of elements within a buffer.
#[derive(Clone, Debug)]
pub struct MemRef {
    pub(crate) buffer: BufferId,
    /// The cell of the buffer that position zero is at. This is what the base pointer points to.
    pub(crate) base: i64,
    pub(crate) layout: Layout,
    pub(crate) element: Element,
    /// In a view of a buffer of bytes as another type, how many bytes one scalar takes.
    pub(crate) bytes_per_scalar: Option<u32>,
}

/// The layout of a memref of type `ty`. `choose` gives a dynamic offset for `None`, and a dynamic
/// stride for the least one that keeps the elements apart.
pub(crate) fn layout_of(
    ty: Type,
    sizes: &[i64],
    choose: &mut dyn FnMut(Option<i64>) -> i64,
) -> Layout {
    let mut layout = Layout::row_major(sizes);
    // A map that is not strided still gives each element a place of its own.
    let Some((strides, offset)) = ty.layout().and_then(|_| ty.strides_and_offset()) else {
        return layout;
    };
    layout.offset = if offset == DYNAMIC { choose(None) } else { offset };
    let reach = |dim: usize, stride: i64| stride.saturating_abs().saturating_mul(sizes[dim].max(1));
    let mut used = 1;
    for (dim, &stride) in strides.iter().enumerate().rev() {
        layout.strides[dim] = stride;
        if stride == DYNAMIC {
            // In a column-major layout, an outer dimension has the small stride.
            for outer in (0..dim).rev().filter(|&outer| strides[outer] != DYNAMIC) {
                if strides[outer].saturating_abs() < reach(dim, used) {
                    used = used.max(reach(outer, strides[outer]));
                }
            }
            layout.strides[dim] = choose(Some(used));
        }
        used = used.max(reach(dim, layout.strides[dim]));
    }
    layout
}

/// The layout of a memref of type `ty` that takes the least room.
pub(crate) fn tight_layout(ty: Type, sizes: &[i64]) -> Layout {
    layout_of(ty, sizes, &mut |stride| stride.unwrap_or(0))
}

impl MemRef {
    /// Where the elements are.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Another view of the same buffer, which has to be what its type `ty` says.
    pub fn view(&self, mut layout: Layout, ty: Type) -> Fallible<MemRef> {
        expect_type(&layout.sizes, ty)?;
        if let Some((mut strides, offset)) = ty.strides_and_offset() {
            if ty.layout().is_none() {
                strides = Layout::row_major(&layout.sizes).strides.to_vec();
            }
            let is_empty = layout.is_empty();
            settle(&mut layout.offset, offset, is_empty, "an offset")?;
            for (dim, declared) in strides.into_iter().enumerate() {
                let is_free = is_empty || layout.sizes[dim] == 1;
                settle(&mut layout.strides[dim], declared, is_free, "a stride")?;
            }
        }
        Ok(Self { layout, element: self.element.clone(), ..*self })
    }

    /// Whether both are views of one buffer.
    pub fn shares_buffer_with(&self, other: &MemRef) -> bool {
        self.buffer == other.buffer
    }

    /// How many cells of the buffer one element takes.
    #[inline]
    pub(crate) fn cells_per_element(&self) -> i64 {
        (self.element.lane_count() as i64).wrapping_mul(self.bytes_per_scalar.unwrap_or(1).into())
    }

    /// The first cell of the element at `position`.
    #[inline]
    pub(crate) fn cell(&self, position: i64) -> i64 {
        self.base.wrapping_add(position.wrapping_mul(self.cells_per_element()))
    }

    /// Whether the stretches of memory from the first to the last element of each view meet.
    pub(crate) fn may_overlap(&self, other: &MemRef) -> bool {
        let cells = |memref: &MemRef| {
            let (lowest, highest) = memref.layout.span()?;
            Some(memref.cell(lowest)..memref.cell(highest.saturating_add(1)))
        };
        self.shares_buffer_with(other)
            && cells(self)
                .zip(cells(other))
                .is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
    }

    /// Whether an element is just one cell.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.element.lanes.is_none() && self.bytes_per_scalar.is_none()
    }

    fn cell_range(&self, position: i64) -> std::ops::Range<usize> {
        let first = self.cell(position) as usize;
        first..first.saturating_add(self.cells_per_element() as usize)
    }
}

/// Makes an offset or a stride the one that the type declares. They have to agree, unless no
/// element's position depends on it.
fn settle(found: &mut i64, declared: i64, is_free: bool, what: &str) -> Fallible {
    if declared != DYNAMIC && *found != declared {
        if !is_free {
            let message = format_args!("gives {what} of {found} where its type says {declared}");
            return Err(Fault::undefined(message).wanting(*found, declared));
        }
        *found = declared;
    }
    Ok(())
}

#[cold]
fn beyond_buffer(cell: i64, length: usize) -> Fault {
    let message = format_args!("goes out of bounds: position {cell} of a buffer of {length}");
    Fault::undefined(message).wanting(length as i64, cell.saturating_add(1).max(0))
}

impl Heap {
    /// The element at `position`, if it is one cell that can be read.
    #[inline(always)]
    pub fn cell(&self, memref: &MemRef, position: i64) -> Option<&Datum> {
        let buffer = self.live(memref.buffer).filter(|_| memref.is_plain())?;
        buffer.cells.get(memref.base.wrapping_add(position) as usize)
    }

    /// The element at `position`, if it is one cell that can be written.
    #[inline(always)]
    pub fn cell_mut(&mut self, memref: &MemRef, position: i64) -> Option<&mut Datum> {
        let buffer = self
            .live_mut(memref.buffer)
            .filter(|buffer| memref.is_plain() && !buffer.is_read_only)?;
        buffer.cells.get_mut(memref.base.wrapping_add(position) as usize)
    }

    #[inline]
    pub fn read(&self, memref: &MemRef, position: i64) -> Fallible<Datum> {
        match self.cell(memref, position) {
            Some(cell) => Ok(cell.clone()),
            None => read_cells(&self.get(memref.buffer)?.cells, memref, position),
        }
    }

    #[inline]
    pub fn write(&mut self, memref: &MemRef, position: i64, value: Datum) -> Fallible {
        if let Some(cell) = self.cell_mut(memref, position) {
            cell.assign(value);
            return Ok(());
        }
        let buffer = self.get_mut(memref.buffer)?;
        if buffer.is_read_only {
            return Err(Fault::undefined("writes to a buffer that is constant"));
        }
        write_cells(&mut buffer.cells, memref, position, value)
    }
}

fn read_cells(cells: &[Datum], memref: &MemRef, position: i64) -> Fallible<Datum> {
    let found = cells.get(memref.cell_range(position));
    let cells = found.ok_or_else(|| beyond_buffer(memref.cell(position), cells.len()))?;
    let Some(bytes) = memref.bytes_per_scalar else {
        return Ok(memref.element.assemble(cells.iter().cloned()));
    };
    let width = memref.element.scalar_width()?;
    let scalars = regroup(cells, 8, 8 * bytes);
    if width == 8 * bytes {
        return Ok(memref.element.assemble(scalars));
    }
    let narrow =
        |scalar| Int::new(8 * bytes).resize(&scalar, crate::Sign::Unsigned, Int::new(width));
    Ok(memref.element.assemble(scalars.map(narrow)))
}

fn write_cells(cells: &mut [Datum], memref: &MemRef, position: i64, value: Datum) -> Fallible {
    let length = cells.len();
    let found = cells.get_mut(memref.cell_range(position));
    let cells = found.ok_or_else(|| beyond_buffer(memref.cell(position), length))?;
    match memref.bytes_per_scalar {
        _ if !value.is_defined() => cells.fill(value),
        None => cells.iter_mut().zip(value.lanes()).for_each(|(cell, lane)| *cell = lane.clone()),
        Some(bytes) => {
            let parts = regroup(value.lanes(), 8 * bytes, 8);
            cells.iter_mut().zip(parts).for_each(|(cell, byte)| *cell = byte);
        }
    }
    Ok(())
}

impl Machine<'_> {
    /// A new buffer with room for `layout`, whose contents are undefined.
    pub fn allocate(
        &mut self,
        layout: Layout,
        element: Type,
        lifetime: Lifetime,
        at: Location,
    ) -> Fallible<MemRef> {
        crate::layout::expect_natural(&layout.sizes)?;
        // With a size of zero there is nothing to allocate, but the strides may still overflow.
        let mut nonzero = layout.sizes.iter().filter(|&&size| size > 0);
        if nonzero.try_fold(1_i64, |product, &size| product.checked_mul(size)).is_none() {
            self.note_stretched_rule();
        }
        let element = self.element(element);
        let lanes = i64::try_from(element.lane_count()).unwrap_or(i64::MAX);
        let (lowest, highest) = layout.span().unwrap_or((0, -1));
        // Negative strides reach below the base pointer.
        let below = lowest.min(0).saturating_neg();
        let length = self.reserve(&[highest.saturating_add(below).saturating_add(1), lanes])?;
        let buffer = self.heap.allocate(vec![Datum::Undefined(at); length], lifetime, at);
        Ok(MemRef { buffer, base: below * lanes, layout, element, bytes_per_scalar: None })
    }

    /// A new buffer for a memref of type `ty` that holds `contents`.
    pub fn allocate_copy(
        &mut self,
        contents: &Array,
        ty: Type,
        lifetime: Lifetime,
        at: Location,
    ) -> Fallible<MemRef> {
        expect_type(contents.shape(), ty)?;
        let layout = tight_layout(ty, contents.shape());
        let memref = self.allocate(layout, ty.element_type(), lifetime, at)?;
        self.write_all(&memref, contents)?;
        Ok(memref)
    }

    /// Frees the buffer of `memref`.
    pub fn free(&mut self, memref: &MemRef, at: Location) -> Fallible {
        self.heap.free(memref.buffer, at)
    }

    /// The element at `indices`.
    pub fn load(&self, memref: &MemRef, indices: &[i64]) -> Fallible<Datum> {
        self.heap.read(memref, memref.layout.position(indices)?)
    }

    /// Writes the element at `indices` of the memref in `slot`.
    pub fn store(&mut self, slot: Slot, indices: &[i64], value: Datum) -> Fallible {
        let memref = self.registers[slot.index()].memref()?;
        self.heap.write(memref, memref.layout.position(indices)?, value)
    }

    /// The position of an element of the memref in `slot`, if its indices are defined and in bounds.
    #[inline(always)]
    fn locate(&self, slot: Slot, indices: &[IndexOperand]) -> Option<i64> {
        let Datum::MemRef(memref) = self.get(slot) else { return None };
        let Layout { offset, sizes, strides } = &memref.layout;
        let mut position = *offset;
        for ((&index, &size), &stride) in indices.iter().zip(sizes).zip(strides) {
            let IndexOperand::In(index) = index else { return None };
            let Datum::Number { bits: index, .. } = *self.get(index) else { return None };
            if index >= size as u64 {
                return None;
            }
            position = position.wrapping_add((index as i64).wrapping_mul(stride));
        }
        Some(position)
    }

    /// [Loads](Self::load) an element of the memref in `slot` into `result`. The usual case, a
    /// number within bounds, takes no list of the indices and no copy of the number.
    #[inline]
    pub(crate) fn load_into(
        &mut self,
        slot: Slot,
        indices: &[IndexOperand],
        result: Slot,
    ) -> Fallible {
        if let (Some(position), Datum::MemRef(memref)) =
            (self.locate(slot, indices), self.get(slot))
            && let Some(&Datum::Number { bits, slack }) = self.heap.cell(memref, position)
        {
            self.set(result, Datum::Number { bits, slack });
            return Ok(());
        }
        self.load(self.memref(slot)?, &self.indices(indices)?)
            .map(|element| self.set(result, element))
    }

    /// [Stores](Self::store) the value in `value`, likewise.
    #[inline]
    pub(crate) fn store_from(
        &mut self,
        slot: Slot,
        indices: &[IndexOperand],
        value: Slot,
    ) -> Fallible {
        if let (Some(position), Datum::MemRef(memref)) =
            (self.locate(slot, indices), &self.registers[slot.index()])
            && let Some(cell) = self.heap.cell_mut(memref, position)
            && cell.copy_number(&self.registers[value.index()])
        {
            return Ok(());
        }
        self.store(slot, &self.indices(indices)?, self.get(value).clone())
    }

    /// A copy of all the elements of `memref`.
    pub fn read_all(&self, memref: &MemRef) -> Fallible<Array> {
        self.heap.get(memref.buffer)?;
        let mut all = Shape::from_slice(&memref.layout.sizes);
        all.push(memref.element.lane_count() as i64);
        let mut elements = Vec::with_capacity(self.reserve(&all)? / memref.element.lane_count());
        for position in memref.layout.positions() {
            elements.push(self.heap.read(memref, position)?);
        }
        Ok(Array::new(&memref.layout.sizes, elements))
    }

    /// Overwrites all the elements of `memref` with `contents`, which has the same shape.
    pub fn write_all(&mut self, memref: &MemRef, contents: &Array) -> Fallible {
        expect_shape(contents.shape(), &memref.layout.sizes)?;
        self.heap.get(memref.buffer)?;
        self.charge_points(contents.shape())?;
        for (position, element) in memref.layout.positions().zip(contents.elements()) {
            self.heap.write(memref, position, element.clone())?;
        }
        Ok(())
    }

    /// The elements of the tensor or memref in `slot`.
    pub fn contents(&self, slot: Slot) -> Fallible<Arc<Array>> {
        match self.get(slot) {
            Datum::MemRef(memref) => Ok(Arc::new(self.read_all(memref)?)),
            other => other.array().cloned(),
        }
    }
}
