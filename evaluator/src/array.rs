//! The value of a vector or tensor.

use transform_ir::Type;

use crate::machine::Footprint;
use crate::{Datum, Element, Fallible, Fault, FaultKind, Layout, Shape, layout};

/// The elements of a vector or tensor, in row-major order.
///
/// ```
/// use transform_evaluator::Array;
/// use transform_ir::Type;
///
/// let array = Array::from_bytes(&[2], Type::integer(16), &[1, 0, 0, 1])?;
/// assert_eq!(array.elements()[1].bits("an example")?, 256);
/// assert_eq!(array.to_bytes(Type::integer(16))?, [1, 0, 0, 1]);
/// # Ok::<(), transform_evaluator::Fault>(())
/// ```
#[derive(Clone, Debug)]
pub struct Array {
    shape: Shape,
    elements: Vec<Datum>,
    _footprint: Footprint,
}

impl Array {
    /// An array of these elements. An op calls [`Machine::reserve`](crate::Machine::reserve)
    /// before it makes them.
    ///
    /// # Panics
    /// If the shape has another number of elements.
    pub fn new(shape: &[i64], elements: Vec<Datum>) -> Self {
        assert_eq!(layout::count(shape), Some(elements.len()), "the shape is {shape:?}");
        let _footprint = Footprint::new(size_of::<Self>() + size_of_val(&elements[..]));
        Self { shape: Shape::from_slice(shape), elements, _footprint }
    }

    /// Reads little-endian numbers of type `element`, each in a whole number of bytes.
    pub fn from_bytes(shape: &[i64], element: Type, bytes: &[u8]) -> Fallible<Self> {
        let element = Element::new(element, 1);
        let size = element.byte_size()?;
        if layout::count(shape).and_then(|count| count.checked_mul(size)) != Some(bytes.len()) {
            let message = format_args!("{} bytes do not fill the shape {shape:?}", bytes.len());
            return Err(Fault::new(FaultKind::BadCall, message));
        }
        Ok(Self::new(shape, bytes.chunks(size).map(|bytes| element.decode(bytes)).collect()))
    }

    /// The opposite of [`from_bytes`](Self::from_bytes). Every element has to be defined.
    pub fn to_bytes(&self, element: Type) -> Fallible<Vec<u8>> {
        let element = Element::new(element, 1);
        let mut bytes = Vec::with_capacity(element.byte_size()? * self.elements.len());
        for datum in &self.elements {
            element.encode(datum, &mut bytes)?;
        }
        Ok(bytes)
    }

    /// The size of each dimension.
    #[inline]
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// The elements.
    #[inline]
    pub fn elements(&self) -> &[Datum] {
        &self.elements
    }

    /// The elements, to change.
    #[inline]
    pub fn elements_mut(&mut self) -> &mut [Datum] {
        &mut self.elements
    }

    /// Where each element is in [`elements`](Self::elements).
    pub fn layout(&self) -> Layout {
        Layout::row_major(&self.shape)
    }

    /// The position of the element at `indices`, which have to be in bounds.
    #[inline]
    pub fn position(&self, indices: &[i64]) -> Fallible<usize> {
        layout::row_major_position(&self.shape, indices).map(|position| position as usize)
    }

    /// The same elements in another shape, which has to hold as many.
    pub fn reshaped(mut self, shape: &[i64]) -> Fallible<Self> {
        layout::expect_same_count(&self.shape, shape)?;
        self.shape = Shape::from_slice(shape);
        Ok(self)
    }

    /// Overwrites `part`, which lies within this array, with as many `elements`.
    pub fn scatter(&mut self, part: &Layout, elements: &[Datum]) {
        for (position, element) in part.positions().zip(elements) {
            self.elements[position as usize].assign(element.clone());
        }
    }
}
