//! Dense elements attributes, which keep numbers as packed bytes.

use num_bigint::Sign;

use super::{Attr, AttrKind, BigInt, FloatKind, Type, TypeKind};
use crate::limits::MAX_SPLAT_ELEMENTS;

/// The bytes that one element takes, if elements of this type are numbers.
pub(crate) fn storage_size(element: Type) -> Option<usize> {
    match *element.kind() {
        TypeKind::Complex(part) => Some(2 * storage_size(part)?),
        _ if element.is_scalar_number() => {
            Some(element.storage_width().div_ceil(8).max(1) as usize)
        }
        _ => None,
    }
}

/// A number that is not interned, so that large literals pass through without filling the interner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// An integer, which is sign-extended unless its type is unsigned.
    Integer(i64),
    /// The same for one that may need more than 64 bits.
    BigInteger(BigInt),
    /// The bits of a float.
    Float(FloatKind, u128),
}

impl Scalar {
    /// Reads the `storage_size(ty)` bytes of one number.
    pub(crate) fn read(ty: Type, bytes: &[u8]) -> Self {
        let word = || bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
        let width = ty.storage_width();
        if let Some(kind) = ty.float_kind() {
            return Self::Float(kind, word() & (u128::MAX >> (128 - width)));
        }
        match (width, ty.is_unsigned_integer()) {
            (0, _) => Self::Integer(0),
            (..64, true) => Self::Integer(word() as i64 & (i64::MAX >> (63 - width))),
            (..=64, false) => Self::Integer((word() as i64) << (64 - width) >> (64 - width)),
            (_, is_unsigned) => {
                let value = BigInt::from_bytes_le(Sign::Plus, bytes);
                let is_negative = !is_unsigned && value.bit(u64::from(width - 1));
                Self::BigInteger(if is_negative {
                    value - (BigInt::from(1) << width)
                } else {
                    value
                })
            }
        }
    }

    /// Appends the `storage_size(ty)` bytes of this number. Bits past the type's width are zero.
    pub(crate) fn write(&self, ty: Type, data: &mut Vec<u8>) {
        let width = ty.storage_width();
        let size = width.div_ceil(8).max(1);
        let end = data.len() + size as usize;
        let is_negative = match self {
            Self::Integer(value) => {
                data.extend(value.to_le_bytes());
                *value < 0
            }
            Self::BigInteger(value) => {
                data.extend(value.to_signed_bytes_le());
                value.sign() == Sign::Minus
            }
            Self::Float(_, bits) => {
                data.extend(bits.to_le_bytes());
                false
            }
        };
        data.resize(end, if is_negative { 0xFF } else { 0 });
        data[end - 1] &= (0xFF_u32 >> (8 * size - width)) as u8;
    }

    /// The number in an integer or float attribute.
    pub fn from_attr(attr: Attr) -> Option<Self> {
        match *attr.kind() {
            AttrKind::Integer { value, .. } => Some(Self::Integer(value)),
            AttrKind::BigInteger { value, .. } => Some(Self::BigInteger(value.clone())),
            AttrKind::Float { ty, bits } => Some(Self::Float(ty.float_kind()?, bits)),
            _ => None,
        }
    }

    /// The attribute of type `ty`, to whose width an integer is wrapped.
    pub fn into_attr(self, ty: Type) -> Attr {
        match self {
            Self::Integer(value) => Attr::integer(ty, value),
            Self::BigInteger(value) => Attr::big_integer(ty, value),
            Self::Float(_, bits) => Attr::float_from_bits(ty, bits),
        }
    }
}

fn read_element(element: Type, bytes: &[u8]) -> Attr {
    let TypeKind::Complex(part) = *element.kind() else {
        return Scalar::read(element, bytes).into_attr(element);
    };
    let (real, imaginary) = bytes.split_at(bytes.len() / 2);
    Attr::array(&[read_element(part, real), read_element(part, imaginary)])
}

fn write_element(element: Type, value: Attr, data: &mut Vec<u8>) {
    if let (&TypeKind::Complex(part), Some(&[real, imaginary])) = (element.kind(), value.as_array())
    {
        write_element(part, real, data);
        return write_element(part, imaginary, data);
    }
    let scalar = Scalar::from_attr(value).filter(|_| !element.is_complex());
    scalar
        .unwrap_or_else(|| panic!("`{value}` cannot be an element of type `{element}`"))
        .write(element, data);
}

impl Attr {
    /// `dense<element> : ty`
    ///
    /// # Panics
    /// If the elements of `ty` are numbers and `element` is not.
    pub fn splat(ty: Type, element: Attr) -> Self {
        Self::dense(ty, &[element])
    }

    /// `dense<[elements]> : ty`, from all the elements in row-major order.
    /// A complex element is an array of its two parts.
    ///
    /// # Panics
    /// If the elements of `ty` are numbers and one of `elements` is not.
    pub fn dense(ty: Type, elements: &[Attr]) -> Self {
        if storage_size(ty.element_type()).is_none() {
            let is_splat = elements.len() > 1 && elements.iter().all(|&each| each == elements[0]);
            let elements = if is_splat { &elements[..1] } else { elements };
            return Self::new(AttrKind::DenseStrings { ty, elements });
        }
        let mut data = Vec::new();
        for &element in elements {
            write_element(ty.element_type(), element, &mut data);
        }
        Self::dense_from_vec(ty, data)
    }

    pub(crate) fn dense_from_vec(ty: Type, data: Vec<u8>) -> Self {
        /// Up to this many bytes, a copy is cheaper than looking twice for the attribute.
        const MAX_COPIED: usize = 4096;
        let size = storage_size(ty.element_type()).unwrap_or(1).min(data.len());
        // Data that equals itself shifted by one element repeats that element.
        let is_splat = data[size..] == data[..data.len() - size];
        if is_splat || data.len() <= MAX_COPIED {
            let data = if is_splat { &data[..size] } else { &data };
            return Self::new(AttrKind::Dense { ty, data });
        }
        let known = Self::find(AttrKind::Dense { ty, data: &data });
        known.unwrap_or_else(|| Self::sharing(AttrKind::Dense { ty, data: data.leak() }))
    }

    /// Whether this is a dense, sparse or resource elements attribute.
    pub fn is_elements(self) -> bool {
        use AttrKind::{Dense, DenseResource, DenseStrings, Sparse};
        matches!(
            self.kind(),
            Dense { .. } | DenseStrings { .. } | Sparse { .. } | DenseResource { .. }
        )
    }

    /// The element of a dense attribute whose elements are all the same.
    pub fn as_splat(self) -> Option<Attr> {
        match *self.kind() {
            AttrKind::Dense { ty, data } if Some(data.len()) == storage_size(ty.element_type()) => {
                Some(read_element(ty.element_type(), data))
            }
            AttrKind::DenseStrings { elements: &[element], .. } => Some(element),
            _ => None,
        }
    }

    /// The element at a row-major `position` of a dense attribute of numbers that is no splat.
    pub fn dense_element(self, position: usize) -> Option<Attr> {
        let AttrKind::Dense { ty, data } = *self.kind() else { return None };
        let bytes = data.chunks_exact(storage_size(ty.element_type())?).nth(position)?;
        Some(read_element(ty.element_type(), bytes))
    }

    /// The elements of a `dense<..>` or `array<..>` attribute, in row-major order.
    ///
    /// A splat of more than [`MAX_SPLAT_ELEMENTS`] elements gives `None`.
    pub fn dense_elements(self) -> Option<Vec<Attr>> {
        if let Some(element) = self.as_splat() {
            let count = usize::try_from(self.ty()?.num_elements()?).ok()?;
            return (count <= MAX_SPLAT_ELEMENTS).then(|| vec![element; count]);
        }
        let (element, data) = match *self.kind() {
            AttrKind::Dense { ty, data } => (ty.element_type(), data),
            AttrKind::DenseArray { element, data } => (element, data),
            AttrKind::DenseStrings { elements, .. } => return Some(elements.to_vec()),
            AttrKind::I64Array(values) => {
                return Some(values.iter().copied().map(Attr::i64).collect());
            }
            AttrKind::I32Array(values) => {
                return Some(values.iter().copied().map(Attr::i32).collect());
            }
            AttrKind::BoolArray(values) => {
                return Some(values.iter().copied().map(Attr::bool).collect());
            }
            _ => return None,
        };
        Some(
            data.chunks_exact(storage_size(element)?)
                .map(|bytes| read_element(element, bytes))
                .collect(),
        )
    }
}
