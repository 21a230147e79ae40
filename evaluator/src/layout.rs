//! Boxes of elements within flat storage. Slices, transposes and broadcasts are all such boxes.

use smallvec::{SmallVec, smallvec};

use crate::fault::out_of_bounds;
use crate::{Fallible, Fault};

/// Sizes, strides or indices: one number for each dimension.
pub type Shape = SmallVec<[i64; 4]>;

/// The element at `indices` is at the position `offset + indices · strides`.
///
/// Positions wrap on overflow, so that a nonsensical layout ends as an access out of bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// The position of the first element.
    pub offset: i64,
    /// The size of each dimension.
    pub sizes: Shape,
    /// The distance between neighbours along each dimension.
    pub strides: Shape,
}

/// The number of elements of a shape, unless a size is negative or the number is beyond reason.
pub(crate) fn count(shape: &[i64]) -> Option<usize> {
    if shape.iter().any(|&size| size <= 0) {
        return shape.iter().all(|&size| size >= 0).then_some(0);
    }
    let product = shape.iter().try_fold(1_i64, |product, &size| product.checked_mul(size));
    usize::try_from(product?).ok()
}

/// Fails if a size is negative.
pub(crate) fn expect_natural(shape: &[i64]) -> Fallible {
    match shape.iter().find(|&&size| size < 0) {
        Some(&size) => {
            Err(Fault::undefined(format_args!("is given the negative size {size}"))
                .wanting(size, 1))
        }
        None => Ok(()),
    }
}

/// Fails unless the shapes have equally many elements.
pub(crate) fn expect_same_count(from: &[i64], to: &[i64]) -> Fallible {
    expect_natural(to)?;
    let (had, has) = (count(from), count(to));
    if had == has {
        return Ok(());
    }
    let mut fault = Fault::undefined(format_args!("cannot reshape {from:?} to {to:?}"));
    for (shape, own, other) in [(from, had, has), (to, has, had)] {
        let (Some(own @ 1..), Some(other)) = (own, other) else { continue };
        for &size in shape {
            let rest = own as i64 / size;
            fault = fault.wanting(size, (other as i64 / rest).max(1));
        }
    }
    Err(fault)
}

#[inline]
pub(crate) fn row_major_position(shape: &[i64], indices: &[i64]) -> Fallible<i64> {
    let mut position = 0_i64;
    for (dim, (&index, &size)) in indices.iter().zip(shape).enumerate() {
        if !(0..size).contains(&index) {
            return Err(out_of_bounds(dim, index, size));
        }
        position = position.wrapping_mul(size).wrapping_add(index);
    }
    Ok(position)
}

/// The indices of the element at a row-major `position` of a shape that has it.
pub(crate) fn row_major_indices(shape: &[i64], mut position: i64) -> Shape {
    let mut indices = Shape::from_slice(shape);
    for index in indices.iter_mut().rev() {
        let size = *index;
        *index = position % size;
        position /= size;
    }
    indices
}

/// Steps `point` to the next one of `shape` in row-major order. After the last it gives `false`.
#[inline]
pub(crate) fn advance(point: &mut [i64], shape: &[i64]) -> bool {
    for (index, &size) in point.iter_mut().zip(shape).rev() {
        *index += 1;
        if *index < size {
            return true;
        }
        *index = 0;
    }
    false
}

/// Calls `visit` with the indices of each element of `shape`, in row-major order.
pub fn for_each_point(shape: &[i64], visit: &mut dyn FnMut(&[i64]) -> Fallible) -> Fallible {
    if shape.iter().any(|&size| size <= 0) {
        return Ok(());
    }
    let mut point: Shape = smallvec![0; shape.len()];
    loop {
        visit(&point)?;
        if !advance(&mut point, shape) {
            return Ok(());
        }
    }
}

impl Layout {
    /// Consecutive elements from position zero, the last dimension varying fastest.
    pub fn row_major(sizes: &[i64]) -> Self {
        let mut strides = Shape::from_slice(sizes);
        let mut distance = 1_i64;
        for stride in strides.iter_mut().rev() {
            let size = std::mem::replace(stride, distance);
            distance = distance.wrapping_mul(size);
        }
        Self { offset: 0, sizes: Shape::from_slice(sizes), strides }
    }

    /// Whether there is no element.
    pub fn is_empty(&self) -> bool {
        self.sizes.contains(&0)
    }

    /// Whether the elements follow each other in row-major order, with no gaps.
    pub fn is_contiguous(&self) -> bool {
        let dense = Self::row_major(&self.sizes);
        let fits = |dim: usize| self.sizes[dim] == 1 || self.strides[dim] == dense.strides[dim];
        self.is_empty() || (0..self.sizes.len()).all(fits)
    }

    /// The position of the element at `indices`, which have to be in bounds.
    #[inline]
    pub fn position(&self, indices: &[i64]) -> Fallible<i64> {
        for (dim, (&index, &size)) in indices.iter().zip(&self.sizes).enumerate() {
            if !(0..size).contains(&index) {
                return Err(out_of_bounds(dim, index, size));
            }
        }
        Ok(self.unchecked_position(indices))
    }

    #[inline]
    pub(crate) fn unchecked_position(&self, indices: &[i64]) -> i64 {
        let terms = indices.iter().zip(&self.strides);
        terms.fold(self.offset, |sum, (&index, &stride)| {
            sum.wrapping_add(index.wrapping_mul(stride))
        })
    }

    /// The position of each element, in row-major order.
    pub fn positions(&self) -> Positions<'_> {
        let remaining = count(&self.sizes).unwrap_or(usize::MAX);
        Positions {
            layout: self,
            point: smallvec![0; self.sizes.len()],
            next: self.offset,
            remaining,
        }
    }

    /// The lowest and the highest position, if there is an element.
    pub(crate) fn span(&self) -> Option<(i64, i64)> {
        let (mut lowest, mut highest) = (self.offset, self.offset);
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            let reach = (size - 1).saturating_mul(stride);
            lowest = lowest.saturating_add(reach.min(0));
            highest = highest.saturating_add(reach.max(0));
        }
        (!self.is_empty()).then_some((lowest, highest))
    }

    /// Fails unless the slice lies within this box. Of an empty dimension, only the start has to.
    pub(crate) fn check_slice(&self, offsets: &[i64], sizes: &[i64], strides: &[i64]) -> Fallible {
        for (dim, &extent) in self.sizes.iter().enumerate() {
            let (first, size) = (offsets[dim], sizes[dim]);
            if size == 0 && first == extent {
                continue;
            }
            let last = first.saturating_add((size - 1).max(0).saturating_mul(strides[dim]));
            if !(0..extent).contains(&first) {
                return Err(out_of_bounds(dim, first, extent).wanting(first, 0));
            }
            if !(0..extent).contains(&last) {
                let fault = out_of_bounds(dim, last, extent).wanting(size, extent - first);
                return Err(fault.wanting(first, 0).wanting(strides[dim], 1));
            }
        }
        Ok(())
    }

    /// Every `strides`-th element from `offsets`, `sizes` of them, whether in bounds or not.
    pub(crate) fn unchecked_slice(&self, offsets: &[i64], sizes: &[i64], strides: &[i64]) -> Self {
        let strides = self.strides.iter().zip(strides).map(|(own, step)| own.wrapping_mul(*step));
        Self {
            offset: self.unchecked_position(offsets),
            sizes: Shape::from_slice(sizes),
            strides: strides.collect(),
        }
    }

    /// The box with these dimensions, in this order. Those left out stay at index zero.
    pub fn select(&self, dims: impl IntoIterator<Item = usize>) -> Self {
        let pairs = dims.into_iter().map(|dim| (self.sizes[dim], self.strides[dim]));
        let (sizes, strides) = pairs.unzip();
        Self { offset: self.offset, sizes, strides }
    }

    /// The box of the trailing dimensions at these leading `indices`, which have to be in bounds.
    pub fn row(&self, indices: &[i64]) -> Fallible<Self> {
        let offset = self.position(indices)?;
        Ok(Self { offset, ..self.select(indices.len()..self.sizes.len()) })
    }
}

/// The iterator of [`Layout::positions`].
pub struct Positions<'a> {
    layout: &'a Layout,
    point: Shape,
    next: i64,
    remaining: usize,
}

impl Iterator for Positions<'_> {
    type Item = i64;

    #[inline]
    fn next(&mut self) -> Option<i64> {
        self.remaining = self.remaining.checked_sub(1)?;
        let position = self.next;
        let dims = self.point.iter_mut().zip(&self.layout.sizes).zip(&self.layout.strides);
        for ((index, &size), &stride) in dims.rev() {
            *index += 1;
            self.next = self.next.wrapping_add(stride);
            if *index < size {
                break;
            }
            *index = 0;
            self.next = self.next.wrapping_sub(stride.wrapping_mul(size));
        }
        Some(position)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}
