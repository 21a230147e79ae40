//! What the evaluator needs to know of an element type: how many scalars it has, and their bytes.

use num_bigint::BigUint;
use transform_ir::{DYNAMIC, Type, TypeKind};

use crate::number::{Int, Slack};
use crate::{Array, Datum, Fallible, Fault, Shape, expect_shape, layout};

/// The element type of a tensor or memref. A vector or complex element has several scalars.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    /// The shape of the array that one element is, if it is one.
    pub(crate) lanes: Option<Shape>,
    pub(crate) scalar: Type,
}

/// The shape of a vector type, with its scalable sizes multiplied out.
pub(crate) fn vector_shape(ty: Type, vscale: i64) -> Shape {
    let mut shape = Shape::from_slice(ty.shape().unwrap_or_default());
    for (size, &is_scalable) in shape.iter_mut().zip(ty.scalable_dims()) {
        if is_scalable {
            *size = size.saturating_mul(vscale);
        }
    }
    shape
}

/// Fails unless `shape` has the rank and the static sizes of a tensor or memref type.
pub(crate) fn expect_type(shape: &[i64], ty: Type) -> Fallible {
    let Some(declared) = ty.shape() else { return Ok(()) };
    if declared.len() != shape.len() {
        return expect_shape(shape, declared);
    }
    let sizes = declared.iter().zip(shape);
    let wanted: Shape = sizes
        .map(|(&declared, &found)| if declared == DYNAMIC { found } else { declared })
        .collect();
    expect_shape(shape, &wanted)
}

impl Element {
    /// Describes `ty`, whose scalable sizes are multiples of `vscale`.
    pub fn new(ty: Type, vscale: i64) -> Self {
        match *ty.kind() {
            TypeKind::Vector { element, .. } => {
                Self { lanes: Some(vector_shape(ty, vscale)), scalar: element }
            }
            TypeKind::Complex(part) => Self { lanes: Some(Shape::from_slice(&[2])), scalar: part },
            _ => Self { lanes: None, scalar: ty },
        }
    }

    /// How many scalars one element has.
    pub(crate) fn lane_count(&self) -> usize {
        self.lanes.as_ref().map_or(1, |lanes| layout::count(lanes).unwrap_or(usize::MAX))
    }

    /// The element that these scalars make up.
    pub(crate) fn assemble(&self, mut scalars: impl Iterator<Item = Datum>) -> Datum {
        match &self.lanes {
            Some(lanes) => Array::new(lanes, scalars.collect()).into(),
            None => scalars.next().unwrap_or_default(),
        }
    }

    /// The bits of one scalar.
    pub(crate) fn scalar_width(&self) -> Fallible<u32> {
        if !self.scalar.is_scalar_number() {
            return Err(Fault::unsupported(format_args!("'{}' has no known size", self.scalar)));
        }
        Ok(self.scalar.storage_width())
    }

    /// The bytes of one element in a dense attribute.
    pub(crate) fn byte_size(&self) -> Fallible<usize> {
        let scalar_size = self.scalar_width()?.div_ceil(8).max(1) as usize;
        Ok(scalar_size.saturating_mul(self.lane_count()))
    }

    /// Reads one element from its [`byte_size`](Self::byte_size) bytes.
    pub(crate) fn decode(&self, bytes: &[u8]) -> Datum {
        let int = Int::new(self.scalar.storage_width());
        let scalar = |bytes: &[u8]| match bytes.len() {
            ..=8 => int.wrap(bytes.iter().rev().fold(0, |word, &byte| word << 8 | i64::from(byte))),
            _ => int.wrap_big(&BigUint::from_bytes_le(bytes).into()),
        };
        self.assemble(bytes.chunks(bytes.len() / self.lane_count()).map(scalar))
    }

    /// Appends the bytes of one element.
    pub(crate) fn encode(&self, element: &Datum, bytes: &mut Vec<u8>) -> Fallible {
        let size = self.byte_size()? / self.lane_count();
        for scalar in element.lanes() {
            let end = bytes.len() + size;
            match scalar {
                Datum::Number { bits, .. } => bytes.extend(bits.to_le_bytes()),
                _ => {
                    let bits = scalar.wide_bits().ok_or_else(|| scalar.misused("a number"))?;
                    bytes.extend(bits.to_bytes_le());
                }
            }
            bytes.resize(end, 0);
        }
        Ok(())
    }
}

/// Reads the bits of `scalars`, `from` bits each and the first lowest, as scalars of `to` bits.
/// One that takes any bit from an undefined scalar is undefined.
pub(crate) fn regroup(scalars: &[Datum], from: u32, to: u32) -> impl Iterator<Item = Datum> {
    let (from, to) = (from as usize, to as usize);
    let count = (scalars.len() * from).checked_div(to).unwrap_or(0);
    (0..count).map(move |index| {
        let start = index * to;
        let sources = &scalars[start / from..(start + to).div_ceil(from)];
        if let Some(spoiler) = sources.iter().find(|source| !source.is_defined()) {
            return spoiler.clone();
        }
        // A float that is stored as bytes and read back keeps its slack.
        let slack = sources.iter().map(Datum::slack).max().unwrap_or(Slack::NONE);
        if from <= 64 && sources.len() * from <= 64 {
            let bits = |source: &Datum| u128::from(source.bits("").unwrap_or(0));
            let joined =
                sources.iter().rev().fold(0, |joined, source| joined << from | bits(source));
            let bits = (joined >> (start % from)) as u64 & Int::new(to as u32).mask();
            return Datum::Number { bits, slack };
        }
        let bits = |source: &Datum| source.wide_bits().unwrap_or_default();
        let joined = sources
            .iter()
            .rev()
            .fold(BigUint::ZERO, |joined, source| joined << from | bits(source));
        let mask = (BigUint::from(1_u8) << to) - 1_u8;
        Datum::from_wide_bits(joined >> (start % from) & mask, to as u32, slack)
    })
}
