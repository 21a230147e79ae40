//! The values that attributes stand for.

use std::sync::{Arc, OnceLock};

use transform_ir::{Attr, AttrKind, Ir, Type};

use crate::number::{Int, Slack};
use crate::{Array, Datum, Element, Fallible, Fault, Machine};

/// A constant of the program. A tensor is expanded when a run first needs it, and then shared.
pub(crate) struct Constant {
    attr: Attr,
    /// The bytes of a resource, which live in the IR and not in the attribute.
    blob: Option<Vec<u8>>,
    expanded: OnceLock<Datum>,
}

/// The value of an integer, float or complex attribute.
pub(crate) fn scalar(attr: Attr) -> Fallible<Datum> {
    match *attr.kind() {
        AttrKind::Integer { ty, value } => Ok(Int::of(ty)?.wrap(value)),
        AttrKind::BigInteger { ty, value } => Ok(Int::of(ty)?.wrap_big(value)),
        AttrKind::Float { ty, bits } => {
            Ok(Datum::from_wide_bits(bits.into(), ty.storage_width(), Slack::NONE))
        }
        AttrKind::Array(&[real, imaginary]) => {
            Ok(Datum::complex(scalar(real)?, scalar(imaginary)?))
        }
        _ => Err(Fault::unsupported("its value is not made of numbers")),
    }
}

impl Constant {
    pub fn new(ir: &Ir, attr: Attr) -> Self {
        let blob = match *attr.kind() {
            AttrKind::DenseResource { key, .. } => ir.resources().blob(key),
            _ => None,
        };
        Self { attr, blob, expanded: OnceLock::new() }
    }

    pub fn get(&self, m: &Machine) -> Fallible<Datum> {
        if let Some(datum) = self.expanded.get() {
            return Ok(datum.clone());
        }
        let Some(ty) = self.attr.ty().filter(|_| self.attr.is_elements()) else {
            return scalar(self.attr);
        };
        let datum = Datum::Array(Arc::new(self.expand(m, ty)?));
        // The length of a scalable vector differs from run to run.
        Ok(if ty.is_scalable() { datum } else { self.expanded.get_or_init(|| datum).clone() })
    }

    fn expand(&self, m: &Machine, ty: Type) -> Fallible<Array> {
        let shape = m.shape_of(ty);
        let element = ty.element_type();
        if let Some(splat) = self.attr.as_splat() {
            return m.splat(&shape, scalar(splat)?);
        }
        m.reserve(&shape)?;
        let bytes = match *self.attr.kind() {
            AttrKind::Dense { data, .. } => Some(data),
            AttrKind::Sparse { indices, values, .. } => {
                return expand_sparse(m, &shape, element, indices, values);
            }
            _ => self.blob.as_deref(),
        };
        let array = bytes.and_then(|bytes| Array::from_bytes(&shape, element, bytes).ok());
        array.ok_or_else(|| Fault::unsupported("the file does not have its elements as numbers"))
    }
}

fn expand_sparse(
    m: &Machine,
    shape: &[i64],
    element: Type,
    indices: Attr,
    values: Attr,
) -> Fallible<Array> {
    let element = Element::new(element, 1);
    let mut array = m.splat(shape, element.decode(&vec![0; element.byte_size()?]))?;
    let indices = indices.dense_elements().unwrap_or_default();
    let indices: Vec<i64> = indices.into_iter().filter_map(Attr::as_i64).collect();
    let values = values.dense_elements().unwrap_or_default();
    for (point, value) in indices.chunks(shape.len().max(1)).zip(values) {
        let position = array.position(point)?;
        array.elements_mut()[position] = scalar(value)?;
    }
    Ok(array)
}
