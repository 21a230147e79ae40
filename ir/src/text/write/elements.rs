//! The elements of dense attributes and arrays.

use super::aliases::Filling;
use crate::builtin::{Attr, AttrKind, Scalar, Type, TypeKind, storage_size};
use crate::text::Printer;

/// More elements than this are printed as one hexadecimal string.
const MAX_LISTED_ELEMENTS: usize = 100;

impl Printer {
    pub(super) fn print_dense_array(
        &mut self,
        element: Type,
        values: impl Iterator<Item = Scalar>,
    ) {
        self.print_in_angles("array", |p| {
            p.print_type(element);
            for (index, value) in values.enumerate() {
                p.write(if index == 0 { ": " } else { ", " });
                p.print_scalar(element, &value);
            }
        });
    }

    /// Whether the options ask to leave out the elements of `dense`.
    pub(super) fn elides(&self, dense: Attr) -> bool {
        self.options().max_elements.is_some_and(|most| {
            let count = dense.ty().and_then(Type::num_elements).unwrap_or(0);
            count as usize > most && dense.as_splat().is_none()
        })
    }

    /// Prints what stands between the angle brackets of a dense attribute.
    pub(super) fn print_elements(&mut self, dense: Attr) {
        match *dense.kind() {
            AttrKind::DenseStrings { ty, elements } => {
                self.print_nested(ty, elements.iter().copied(), Self::print_attribute_without_type);
            }
            AttrKind::Dense { ty, data } => {
                let element = ty.element_type();
                let elements = data.chunks_exact(storage_size(element).unwrap_or(1));
                if elements.len()
                    > self.options().max_listed_elements.unwrap_or(MAX_LISTED_ELEMENTS).max(1)
                {
                    self.print_hex_elements(element, data);
                } else {
                    self.print_nested(ty, elements, |p, bytes| p.print_element(element, bytes));
                }
            }
            _ => self.print_attribute_without_type(dense),
        }
    }

    /// Prints the indices of a sparse attribute. A splat would be read back as a single index.
    pub(super) fn print_sparse_indices(&mut self, indices: Attr) {
        let (Some(ty), Some(mut coordinates)) = (indices.ty(), indices.dense_elements()) else {
            return;
        };
        if indices.as_splat().is_some() && ty.shape().is_some_and(|shape| shape.starts_with(&[1])) {
            coordinates.truncate(1);
        }
        self.print_nested(ty, coordinates.into_iter(), Self::print_attribute_without_type);
    }

    fn print_element(&mut self, element: Type, bytes: &[u8]) {
        let TypeKind::Complex(part) = *element.kind() else {
            // Here, unlike elsewhere, `si1` and `ui1` are booleans too.
            let element = if element.bit_width() == Some(1) { Type::i1() } else { element };
            return self.print_scalar(element, &Scalar::read(element, bytes));
        };
        let (real, imaginary) = bytes.split_at(bytes.len() / 2);
        self.write("(");
        self.print_element(part, real);
        self.write(",");
        self.print_element(part, imaginary);
        self.write(")");
    }

    fn print_hex_elements(&mut self, element: Type, data: &'static [u8]) {
        self.write("\"0x");
        if element.bit_width() == Some(1) {
            for bits in data.chunks(8) {
                self.write_hex_byte(bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit));
            }
        } else {
            self.leave_hole(Filling::Hex(data));
        }
        self.write("\"");
    }

    /// Prints elements in the nested brackets of their shape. A splat has no brackets.
    fn print_nested<T>(
        &mut self,
        ty: Type,
        elements: impl ExactSizeIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        let shape = if elements.len() > 1 { ty.shape().unwrap_or_default() } else { &[] };
        // The number of lists that start just before this element.
        let boundaries = |index: usize| {
            let spans = shape.iter().rev().scan(1usize, |span, &size| {
                *span = span.saturating_mul(size as usize);
                Some(*span)
            });
            spans.take_while(|&span| index.is_multiple_of(span)).count()
        };
        self.print_list(elements.enumerate(), |p, (index, element)| {
            p.text.extend(std::iter::repeat_n('[', boundaries(index)));
            print(p, element);
            p.text.extend(std::iter::repeat_n(']', boundaries(index + 1)));
        });
    }
}
