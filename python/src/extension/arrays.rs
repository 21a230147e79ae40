//! Converts between NumPy's arrays and the evaluator's values.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyTuple};
use transform_ops_std::evaluator::{Array, Datum};
use transform_runtime::prelude::*;

use super::errors::{Fallible, Kind};

/// The dtype for the elements of `ty`.
fn dtype(py: Python<'_>, ty: Type) -> PyResult<Bound<'_, PyAny>> {
    let element = ty.element_type();
    let float = |ty: Type| [Type::f16(), Type::f32(), Type::f64()].contains(&ty);
    let name = match (element.bit_width(), element.complex_element()) {
        _ if element.is_index() => "int64".to_owned(),
        _ if element == Type::bf16() => "bfloat16".to_owned(),
        (_, Some(part)) if float(part) => format!("complex{}", 2 * part.storage_width()),
        (Some(width), _) if float(element) => format!("float{width}"),
        (Some(1), _) => "bool".to_owned(),
        (Some(width @ (8 | 16 | 32 | 64)), _) if element.is_unsigned_integer() => {
            format!("uint{width}")
        }
        (Some(width @ (8 | 16 | 32 | 64)), _) if element.is_integer() => format!("int{width}"),
        _ => return Err(PyTypeError::new_err(format!("NumPy has no dtype for '{element}'"))),
    };
    py.import("numpy")?.call_method1("dtype", (&name,)).map_err(|_| {
        let advice = "for bfloat16, import ml_dtypes first";
        PyTypeError::new_err(format!("NumPy has no dtype for '{element}'; {advice}"))
    })
}

/// The value of type `ty` that `given` stands for, if it fits in `max_memory` bytes.
///
/// An array has to have the right dtype, since a cast could change its numbers. Python's own numbers and
/// lists are converted.
pub(super) fn from_python(given: &Bound<'_, PyAny>, ty: Type, max_memory: u64) -> Fallible<Datum> {
    let numpy = given.py().import("numpy")?;
    let wanted = dtype(given.py(), ty)?;
    let mut array = numpy.call_method1("asarray", (given,))?;
    let found = array.getattr("dtype")?;
    if !found.eq(&wanted)? {
        let is_empty = array.getattr("size")?.eq(0)?;
        let is_convertible = is_empty || rank_of_kind(&found)? <= rank_of_kind(&wanted)?;
        if given.hasattr("dtype")? || !is_convertible {
            let message = format!("'{ty}' takes the dtype {wanted}, not {found}");
            return Err(PyTypeError::new_err(message).into());
        }
        array = numpy.call_method1("asarray", (given, wanted))?;
    }
    let shape: Vec<i64> = array.getattr("shape")?.extract()?;
    if !has_shape(ty, &shape) {
        let message = format!("'{ty}' does not take the shape {}", array.getattr("shape")?);
        return Err(PyValueError::new_err(message).into());
    }
    let count: u64 = array.getattr("size")?.extract()?;
    if count.saturating_mul(size_of::<Datum>() as u64) > max_memory {
        return Err(PyValueError::new_err("the array needs more than max_run_memory").into());
    }
    let bytes = array.call_method0("tobytes")?;
    let bytes = bytes.extract::<&[u8]>().map_err(PyErr::from)?;
    let array = Array::from_bytes(&shape, ty.element_type(), bytes);
    let array = array.map_err(|fault| Kind::Evaluation.of(fault))?;
    Ok(if ty.is_shaped() { array.into() } else { array.elements()[0].clone() })
}

/// A number of a lower rank is one of a higher rank too: every integer is a float.
fn rank_of_kind(dtype: &Bound<'_, PyAny>) -> PyResult<u8> {
    Ok(match dtype.getattr("kind")?.extract()? {
        'b' => 0,
        'i' | 'u' => 1,
        // That of ml_dtypes' floats is 'V'.
        'f' | 'V' => 2,
        'c' => 3,
        _ => u8::MAX,
    })
}

/// The sizes of scalable vectors are left to the evaluator.
fn has_shape(ty: Type, shape: &[i64]) -> bool {
    let Some(declared) = ty.shape() else { return ty.is_shaped() || shape.is_empty() };
    let fits = |(&declared, &size)| declared == DYNAMIC || declared == size || ty.is_scalable();
    declared.len() == shape.len() && declared.iter().zip(shape).all(fits)
}

/// The array for a value of a shaped type `ty`, or else the NumPy number.
pub(super) fn to_python<'py>(
    py: Python<'py>,
    value: &Datum,
    ty: Type,
) -> Fallible<Bound<'py, PyAny>> {
    let dtype = dtype(py, ty)?;
    let scalar;
    let array: &Array = if ty.is_shaped() {
        value.array().map_err(|fault| Kind::Evaluation.of(fault))?
    } else {
        scalar = Array::new(&[], vec![value.clone()]);
        &scalar
    };
    let bytes = array.to_bytes(ty.element_type()).map_err(|fault| Kind::Evaluation.of(fault))?;
    let flat =
        py.import("numpy")?.call_method1("frombuffer", (PyByteArray::new(py, &bytes), dtype))?;
    let shaped = flat.call_method1("reshape", (PyTuple::new(py, array.shape())?,))?;
    Ok(if ty.is_shaped() { shaped } else { shaped.get_item(())? })
}
