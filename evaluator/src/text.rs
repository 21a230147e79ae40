//! Values as text: as MLIR's runner prints them, and as a message shows them.

use std::fmt::Write;

use transform_ir::{FloatKind, Signedness, Type};

use crate::{Datum, Float, Int, Sign};

/// The most elements of one value that a message shows.
const MAX_SHOWN: usize = 32;

/// A number as `vector.print` writes it.
pub(crate) fn printed(number: &Datum, ty: Type) -> String {
    if let Some(value) = Float::of(ty).ok().and_then(|float| float.to_f64(number)) {
        return general(value);
    }
    let is_unsigned =
        ty.is_index() || ty.signedness() == Some(Signedness::Unsigned) || ty == Type::i1();
    integer(number, ty, if is_unsigned { Sign::Unsigned } else { Sign::Signed })
}

fn integer(number: &Datum, ty: Type, sign: Sign) -> String {
    let value = Int::of(ty).ok().and_then(|int| int.value(number, sign));
    value.map_or_else(|| "?".to_owned(), |value| value.to_string())
}

/// `value` with `digits` after the point, and its exponent.
fn scientific(value: f64, digits: usize) -> (String, i32) {
    let text = format!("{value:.digits$e}");
    let (significand, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (significand.to_owned(), exponent.parse().unwrap_or(0))
}

/// C's `%g`.
pub(crate) fn general(value: f64) -> String {
    if !value.is_finite() {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if value.is_nan() { "nan" } else { "inf" });
    }
    let trim = |text: &str| {
        let trimmed = text.trim_end_matches('0').trim_end_matches('.');
        if text.contains('.') { trimmed } else { text }.to_owned()
    };
    match scientific(value, 5) {
        (_, exponent @ -4..6) => trim(&format!("{value:.*}", (5 - exponent) as usize)),
        (significand, exponent) => format!("{}e{exponent:+03}", trim(&significand)),
    }
}

/// A float as `mlir-runner` writes the result of its entry point.
pub(crate) fn exponential(value: f64) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan".to_owned() } else { general(value).to_uppercase() };
    }
    let (significand, exponent) = scientific(value, 6);
    format!("{significand}e{exponent:+03}")
}

impl Datum {
    /// This value of type `ty` as text for a message. Floats have the digits that tell them apart,
    /// and a long array is cut short.
    ///
    /// ```
    /// use transform_evaluator::{Array, Datum};
    /// use transform_ir::Type;
    ///
    /// let array = Array::new(&[1, 2], vec![(-1_i32).into(), 2_i32.into()]);
    /// let ty = Type::vector(&[1, 2], Type::integer(32));
    /// assert_eq!(Datum::from(array).describe(ty), "[[-1, 2]]");
    /// ```
    pub fn describe(&self, ty: Type) -> String {
        let mut text = String::new();
        describe(self, ty, &mut text, &mut 0);
        text
    }
}

fn describe(datum: &Datum, ty: Type, text: &mut String, shown: &mut usize) {
    match datum {
        Datum::Array(array) => {
            let element =
                if ty.is_shaped() { ty.element_type() } else { crate::Element::new(ty, 1).scalar };
            return describe_rows(array.elements(), array.shape(), element, text, shown);
        }
        Datum::Undefined(_) => text.push_str("undefined"),
        Datum::Poison(_) => text.push_str("poison"),
        Datum::MemRef(_) | Datum::Opaque(_) => _ = write!(text, "a '{ty}'"),
        Datum::Number { .. } | Datum::Wide(_) => text.push_str(&describe_number(datum, ty)),
    }
    *shown += 1;
}

fn describe_rows(
    elements: &[Datum],
    shape: &[i64],
    ty: Type,
    text: &mut String,
    shown: &mut usize,
) {
    let Some((&rows, inner)) = shape.split_first() else {
        return describe(&elements[0], ty, text, shown);
    };
    text.push('[');
    for (index, row) in elements.chunks((elements.len() / rows.max(1) as usize).max(1)).enumerate()
    {
        text.push_str(if index > 0 { ", " } else { "" });
        if *shown >= MAX_SHOWN {
            text.push_str("...");
            break;
        }
        describe_rows(row, inner, ty, text, shown);
    }
    text.push(']');
}

fn describe_number(number: &Datum, ty: Type) -> String {
    let Ok(float) = Float::of(ty) else {
        let is_unsigned = ty.is_unsigned_integer() || ty == Type::i1();
        return integer(number, ty, if is_unsigned { Sign::Unsigned } else { Sign::Signed });
    };
    let value = float.to_f64(number).unwrap_or(f64::NAN);
    match float.kind() {
        FloatKind::F64 => format!("{value:?}"),
        FloatKind::F80 | FloatKind::F128
            if float.bits(&float.round(value)) != float.bits(number) =>
        {
            format!("{:#X} (about {value:?})", float.bits(number).unwrap_or(0))
        }
        FloatKind::F80 | FloatKind::F128 => format!("{value:?}"),
        _ => format!("{:?}", value as f32),
    }
}
