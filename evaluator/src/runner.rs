//! The functions of `mlir-runner`'s libraries that print and compare, and how it prints a result.

use transform_ir::{Signedness, Type, TypeKind};

use crate::machine::Output;
use crate::program::{Definition, Function};
use crate::{Array, Datum, Fallible, Fault, Float, Int, Layout, Machine, Sign, text};

/// Runs a function that the program only declares.
pub(crate) fn call(
    m: &mut Machine,
    function: &Function,
    arguments: &[Datum],
) -> Fallible<Vec<Datum>> {
    let name = match function.definition {
        Definition::External(name) => name.as_str().trim_start_matches("_mlir_ciface_"),
        Definition::Body { .. } => "",
    };
    let is_buffer = |ty: &Type| (ty.is_memref() || ty.is_tensor()) && has_numbers(*ty);
    match (name, function.inputs, function.results) {
        ("printOpen", [], []) => m.print("( ")?,
        ("printClose", [], []) => m.print(" )")?,
        ("printComma", [], []) => m.print(", ")?,
        ("printNewline", [], []) => m.print("\n")?,
        ("printF16" | "printBF16" | "printF32" | "printF64", &[ty], []) if ty.is_float() => {
            m.print_number(&arguments[0], ty)?;
        }
        ("printI64" | "printU64", [ty], [])
            if Int::of(*ty).is_ok_and(|int| int.width() <= 64) && !ty.is_shaped() =>
        {
            let ty = if name == "printU64" { Type::index() } else { Type::integer(64) };
            m.print_number(&arguments[0], ty)?;
        }
        // Times mean nothing here, and a program's output must not change from run to run.
        ("printFlops", [_], []) => {}
        ("rtclock", [], &[ty]) if ty == Type::f64() => return Ok(vec![Datum::ZERO]),
        ("nanoTime", [], &[ty]) if ty == Type::integer(64) => return Ok(vec![Datum::ZERO]),
        (_, [ty], []) if name.starts_with("printMemrefShape") && is_buffer(ty) => {
            print_header(m, &arguments[0], *ty)?;
            m.print("\n")?;
        }
        (_, [ty], []) if name.starts_with("printMemref") && is_buffer(ty) => {
            print_buffer(m, &arguments[0], *ty)?;
        }
        (_, [ty, other], &[result])
            if name.starts_with("verifyMemRef")
                && is_buffer(ty)
                && ty == other
                && result == Type::integer(64) =>
        {
            let (actual, expected) = (m.export(&arguments[0])?, m.export(&arguments[1])?);
            return Ok(vec![count_mismatches(actual.array()?, expected.array()?, *ty)?.into()]);
        }
        _ => return Err(Fault::unsupported(format_args!("@{} is only declared", function.name))),
    }
    Ok(Vec::new())
}

fn has_numbers(ty: Type) -> bool {
    crate::Element::new(ty.element_type(), 1).scalar.is_scalar_number()
}

/// Prints one result of the entry point, on a line of its own.
pub(crate) fn print_result(m: &mut Machine, result: &Datum, ty: Type) -> Fallible {
    if (ty.is_memref() || ty.is_tensor()) && has_numbers(ty) {
        return print_buffer(m, result, ty);
    }
    match Float::of(ty).ok().and_then(|float| float.to_f64(result)) {
        Some(value) => m.print(&text::exponential(value))?,
        // The runner returns an index as a signed number.
        None if ty.is_index() => m.print_number(result, Type::integer(64))?,
        None => print_value(m, result, ty)?,
    }
    m.print("\n")
}

/// Prints a number or a vector, as `vector.print` does.
pub(crate) fn print_value(m: &mut Machine, value: &Datum, ty: Type) -> Fallible {
    match *ty.kind() {
        TypeKind::Vector { element, .. } => {
            let vector = value.array()?;
            let shape = if vector.shape().is_empty() { &[1] } else { vector.shape() };
            print_rows(m, vector.elements(), shape, element)
        }
        TypeKind::Complex(part) => {
            let [real, imaginary] = value.parts()?;
            m.print("(")?;
            m.print_number(real, part)?;
            m.print(",")?;
            m.print_number(imaginary, part)?;
            m.print(")")
        }
        _ if ty.is_scalar_number() => m.print_number(value, ty),
        _ => Err(Fault::unsupported(format_args!("a '{ty}' has no printed form"))),
    }
}

fn print_rows(m: &mut Machine, elements: &[Datum], shape: &[i64], element: Type) -> Fallible {
    let Some((&rows, inner)) = shape.split_first() else {
        return m.print_number(&elements[0], element);
    };
    for (index, row) in elements.chunks(elements.len() / rows as usize).enumerate() {
        m.print(if index == 0 { "( " } else { ", " })?;
        print_rows(m, row, inner, element)?;
    }
    m.print(" )")
}

fn print_header(m: &mut Machine, value: &Datum, ty: Type) -> Fallible {
    let (address, Layout { offset, sizes, strides }) = match value {
        Datum::MemRef(memref) => (memref.buffer.address(), memref.layout().clone()),
        _ => (0x1000, value.array()?.layout()),
    };
    let kind = if ty.rank().is_some() { "Memref" } else { "Unranked Memref" };
    let rank = sizes.len();
    m.print_incidental(&format!("{kind} base@ = {address:#x} rank = {rank} offset = {offset} "))?;
    m.print(&format!("sizes = {sizes:?}"))?;
    m.print_incidental(&format!(" strides = {strides:?}"))
}

fn print_buffer(m: &mut Machine, value: &Datum, ty: Type) -> Fallible {
    let contents = m.export(value)?;
    let contents = contents.array()?;
    print_header(m, value, ty)?;
    m.print(" data = \n")?;
    let shape = if contents.shape().is_empty() { &[1] } else { contents.shape() };
    print_block(m, contents.elements(), shape, ty.element_type(), 1)?;
    m.print("\n")
}

/// Prints the part of a buffer that is within `depth` brackets.
fn print_block(
    m: &mut Machine,
    elements: &[Datum],
    shape: &[i64],
    ty: Type,
    depth: usize,
) -> Fallible {
    let Some((&rows, inner)) = shape.split_first() else {
        return print_element(m, &elements[0], ty);
    };
    m.print("[")?;
    for (index, row) in elements.chunks((elements.len() / rows.max(1) as usize).max(1)).enumerate()
    {
        if index > 0 {
            let line_break = if inner.is_empty() { "" } else { "\n" };
            m.print(&format!(", {line_break}{:depth$}", ""))?;
        }
        print_block(m, row, inner, ty, depth + 1)?;
    }
    m.print("]")
}

fn print_element(m: &mut Machine, element: &Datum, ty: Type) -> Fallible {
    match *ty.kind() {
        TypeKind::Vector { element: scalar, .. } => {
            let vector = element.array()?;
            print_vector_element(m, vector.elements(), vector.shape(), scalar)
        }
        // The library writes a byte as the character that it is.
        TypeKind::Integer { width: 8, signedness } if matches!(m.output, Output::Stream(_)) => {
            let byte = element.bits("something to print")? as u8;
            if byte.is_ascii() {
                return m.print(char::from(byte).encode_utf8(&mut [0; 4]));
            }
            let sign =
                if signedness == Signedness::Unsigned { Sign::Unsigned } else { Sign::Signed };
            m.print(&Int::new(8).defined(element, sign, "")?.to_string())
        }
        _ => print_value(m, element, ty),
    }
}

fn print_vector_element(m: &mut Machine, elements: &[Datum], shape: &[i64], ty: Type) -> Fallible {
    let Some((&rows, inner)) = shape.split_first() else {
        return m.print_number(&elements[0], ty);
    };
    m.print("(")?;
    for (index, row) in elements.chunks(elements.len() / rows as usize).enumerate() {
        if index > 0 {
            let indent = if index + 1 == rows as usize { inner.len() } else { 2 * inner.len() };
            let line_break = if inner.len() > 1 { "\n" } else { "" };
            m.print(&format!(", {line_break}{:indent$}", ""))?;
        }
        print_vector_element(m, row, inner, ty)?;
    }
    m.print(")")
}

/// How many elements are not close to those expected, or -1 if the shapes differ.
fn count_mismatches(actual: &Array, expected: &Array, ty: Type) -> Fallible<i64> {
    if actual.shape() != expected.shape() {
        return Ok(-1);
    }
    let scalar = crate::Element::new(ty.element_type(), 1).scalar;
    let tolerance = match ty.element_type().float_kind().map(Float::new) {
        Some(Float::F32) => Some(1e-6),
        Some(Float::F64) => Some(1e-12),
        _ => None,
    };
    let mut count = 0;
    for (actual, expected) in actual.elements().iter().zip(expected.elements()) {
        let mut is_close = true;
        for (actual, expected) in actual.lanes().iter().zip(expected.lanes()) {
            if let Some(spoiled) = Datum::spoiled(&[actual, expected]) {
                return Err(spoiled.misused("something to verify"));
            }
            let floats = Float::of(scalar)
                .ok()
                .and_then(|float| float.to_f64(actual).zip(float.to_f64(expected)));
            is_close &= match (floats, tolerance) {
                (Some((x, y)), Some(tolerance)) => {
                    y.is_finite() && (x - y).abs() <= tolerance * y.abs()
                }
                (Some((x, y)), None) => x == y,
                (None, _) => actual.wide_bits() == expected.wide_bits(),
            };
        }
        count += i64::from(!is_close);
    }
    Ok(count)
}
