//! `dense`, `sparse`, `dense_resource` and `array` attributes.

use std::borrow::Cow;

use super::literals::Number;
use crate::builtin::{Attr, AttrKind, Name, Scalar, Type, TypeKind, storage_size};
use crate::limits::MAX_EXPANSION;
use crate::text::{ParseResult, Parser, Pos};

enum Element<'s> {
    Number(Number<'s>),
    Bool(Pos, bool),
    String(Cow<'s, [u8]>),
}

/// The body of an elements attribute, kept until its type has been read.
#[derive(Default)]
struct Literal<'s> {
    start: Pos,
    /// Empty for a single element without brackets.
    shape: Vec<i64>,
    /// A complex element takes two entries.
    elements: Vec<Element<'s>>,
}

impl<'s> Parser<'s> {
    pub(super) fn parse_dense(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let start = self.position();
        let literal = self.in_angles(Self::parse_literal)?;
        if let Some(kept) = self.keep_if_type_is_unknown("dense", start, known) {
            return Ok(kept);
        }
        let ty = self.parse_elements_type(known)?;
        self.build_dense(&literal, ty)
    }

    pub(super) fn parse_dense_resource(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let key = Name::new(&self.in_angles(Self::parse_keyword_or_string)?);
        let start = self.position();
        let ty = known.map_or_else(|| self.parse_colon_type(), Ok)?;
        if !ty.is_shaped() && !matches!(ty.kind(), TypeKind::Opaque { .. }) {
            return Err(self.error_at(start, "`dense_resource` expected a shaped type"));
        }
        Ok(Attr::new(AttrKind::DenseResource { ty, key }))
    }

    pub(super) fn parse_sparse(&mut self, known: Option<Type>) -> ParseResult<Attr> {
        let start = self.position();
        let (indices, values) = self.in_angles(|p| {
            let indices = p.parse_literal()?;
            if !indices.shape.is_empty() || !indices.elements.is_empty() {
                p.expect(",")?;
            }
            Ok((indices, p.parse_literal()?))
        })?;
        if let Some(kept) = self.keep_if_type_is_unknown("sparse", start, known) {
            return Ok(kept);
        }
        let ty = self.parse_elements_type(known)?;
        let shape = ty.shape().unwrap_or_default();
        let rank = shape.len() as i64;
        let indices_shape = match indices.shape[..] {
            [] => vec![i64::from(!indices.elements.is_empty()), rank],
            _ => indices.shape.clone(),
        };
        let count = indices_shape[0];
        let indices_fit = indices_shape == [count, rank] || (rank == 1 && indices_shape == [count]);
        if !indices_fit || !(values.shape.is_empty() || values.shape == [count]) {
            let message =
                format!("expected one value for each index, and {rank} coordinates in each index");
            return Err(self.error_at(start, message));
        }
        let indices = self.build_dense(&indices, Type::tensor(&indices_shape, Type::i64()))?;
        let values = self.build_dense(&values, Type::tensor(&[count], ty.element_type()))?;
        let coordinates = indices.dense_elements().unwrap_or_default();
        let is_inside = |(coordinate, &size): (&Attr, &i64)| {
            coordinate.as_i64().is_some_and(|coordinate| (0..size).contains(&coordinate))
        };
        if !coordinates.iter().zip(shape.iter().cycle()).all(is_inside) {
            return Err(self.error_at(start, format_args!("a sparse index lies outside '{ty}'")));
        }
        Ok(Attr::new(AttrKind::Sparse { ty, indices, values }))
    }

    /// Reads what stands between the angle brackets of `array<i32: 1, 2>`.
    pub(super) fn parse_dense_array(&mut self) -> ParseResult<Attr> {
        let start = self.position();
        let element = self.parse_type()?;
        let size = match element.bit_width() {
            Some(width) if element == Type::i1() || (width > 0 && width % 8 == 0) => {
                width.div_ceil(8)
            }
            _ => {
                return Err(
                    self.error_at(start, "expected i1, or an integer or float type of whole bytes")
                );
            }
        };
        let mut data = Vec::new();
        let mut separator = ":";
        while self.eat(separator) {
            separator = ",";
            if element == Type::i1() && self.at_number() {
                return Err(self.error("expected 'true' or 'false' values for i1 type"));
            }
            let value = self.parse_element()?;
            self.write_element(start, &value, element, &mut data)?;
            self.check_expansion(start, data.len())?;
        }
        self.expand(start, data.len())?;
        let words = data
            .chunks_exact(size as usize)
            .map(|bytes| bytes.iter().rev().fold(0i64, |word, &byte| word << 8 | i64::from(byte)));
        Ok(match element {
            _ if element == Type::i64() => Attr::i64_array(&words.collect::<Vec<_>>()),
            _ if element == Type::i32() => {
                Attr::i32_array(&words.map(|word| word as i32).collect::<Vec<_>>())
            }
            _ if element == Type::i1() => {
                Attr::bool_array(&words.map(|word| word != 0).collect::<Vec<_>>())
            }
            _ => Attr::new(AttrKind::DenseArray { element, data: &data }),
        })
    }

    /// A type without a definition may be shaped, but only its dialect knows how. The literal that began
    /// at `start` is then kept as text.
    fn keep_if_type_is_unknown(
        &mut self,
        keyword: &str,
        start: Pos,
        known: Option<Type>,
    ) -> Option<Attr> {
        let end = self.position();
        let may_be_unknown = self.eat(":") && self.at("!");
        let ty = known.or_else(|| may_be_unknown.then(|| self.parse_type().ok())?);
        let Some(ty) = ty.filter(|ty| matches!(ty.kind(), TypeKind::Opaque { .. })) else {
            self.reset(end);
            return None;
        };
        if known.is_some() {
            self.reset(end);
        }
        let written = &self.text[start.0..end.0];
        let text = format!("{keyword}{}", &written[..=written.rfind('>')?]).replace("\r\n", "\n");
        let dialect = Name::new("builtin");
        Some(Attr::new(AttrKind::Opaque { dialect, text: &text, embedded: &[], ty: Some(ty) }))
    }

    fn parse_elements_type(&mut self, known: Option<Type>) -> ParseResult<Type> {
        let start = self.position();
        let ty = known.map_or_else(|| self.parse_colon_type(), Ok)?;
        let problem = match ty {
            _ if !ty.is_shaped() => "must be a shaped type",
            _ if !ty.has_static_shape() => "must have static shape",
            _ if ty.num_elements().is_none() => "has too many elements",
            _ => return Ok(ty),
        };
        Err(self.error_at(start, format_args!("elements literal type {problem}")))
    }

    fn parse_literal(&mut self) -> ParseResult<Literal<'s>> {
        let mut literal = Literal { start: self.position(), ..Literal::default() };
        if !self.at(">") {
            literal.shape = self.parse_nested_elements(&mut literal.elements)?;
            literal.shape.reverse();
        }
        Ok(literal)
    }

    /// Reads an element or a bracketed list, and returns its shape, innermost dimension first.
    fn parse_nested_elements(&mut self, elements: &mut Vec<Element<'s>>) -> ParseResult<Vec<i64>> {
        if !self.at("[") {
            self.parse_paired_elements(elements)?;
            return Ok(Vec::new());
        }
        let (mut count, mut shape) = (0, Vec::new());
        self.nested(|p| {
            p.parse_delimited("[", "]", |p| {
                let inner = p.parse_nested_elements(elements)?;
                if count > 0 && inner != shape {
                    return Err(
                        p.error("the lists of an elements literal must all have the same shape")
                    );
                }
                (count, shape) = (count + 1, inner);
                Ok(())
            })
        })?;
        shape.push(count);
        Ok(shape)
    }

    /// Reads an element or a pair in parentheses. Pairs are meant for complex numbers, but MLIR also
    /// lets them nest, and takes them as a flat list.
    fn parse_paired_elements(&mut self, elements: &mut Vec<Element<'s>>) -> ParseResult {
        if !self.eat("(") {
            elements.push(self.parse_element()?);
            return Ok(());
        }
        self.nested(|p| {
            p.parse_paired_elements(elements)?;
            p.expect(",")?;
            p.parse_paired_elements(elements)?;
            p.expect(")")
        })
    }

    fn parse_element(&mut self) -> ParseResult<Element<'s>> {
        let start = self.position();
        if self.at_number() {
            self.parse_number().map(Element::Number)
        } else if self.at("\"") {
            self.parse_bytes().map(Element::String)
        } else if self.eat_keyword("true") {
            Ok(Element::Bool(start, true))
        } else if self.eat_keyword("false") {
            Ok(Element::Bool(start, false))
        } else {
            Err(self.error("expected a number, a string, 'true' or 'false'"))
        }
    }

    fn write_element(
        &self,
        start: Pos,
        element: &Element,
        ty: Type,
        data: &mut Vec<u8>,
    ) -> ParseResult {
        let scalar = match *element {
            Element::Number(number) => self.number_of_type(number, ty)?,
            Element::Bool(_, value) if ty.bit_width() == Some(1) => Scalar::Integer(value.into()),
            Element::Bool(at, _) => {
                return Err(self.error_at(at, "expected i1 type for 'true' or 'false' values"));
            }
            Element::String(_) => {
                return Err(self.error_at(
                    start,
                    format_args!("a string cannot be an element of type '{ty}'"),
                ));
            }
        };
        scalar.write(ty, data);
        Ok(())
    }

    /// Refuses a literal whose few digits would fill many bytes of a very wide type.
    fn check_expansion(&self, start: Pos, size: usize) -> ParseResult {
        if size.saturating_sub(16 * (self.offset - start.0)) <= MAX_EXPANSION {
            return Ok(());
        }
        Err(self.error_at(
            start,
            format_args!("this literal expands past the limit of {MAX_EXPANSION} bytes"),
        ))
    }

    fn build_dense(&mut self, literal: &Literal, ty: Type) -> ParseResult<Attr> {
        let Literal { start, ref shape, ref elements } = *literal;
        let element_type = ty.element_type();
        let size = storage_size(element_type);
        if let ([], [Element::String(text)], Some(size)) = (&shape[..], &elements[..], size) {
            return decode_hex_elements(text, ty, size)
                .map_err(|problem| self.error_at(start, problem));
        }
        if !shape.is_empty() && Some(&shape[..]) != ty.shape() {
            let message = format!(
                "inferred shape of elements literal ({shape:?}) does not match type '{ty}'"
            );
            return Err(self.error_at(start, message));
        }
        let (scalar_type, parts) = match *element_type.kind() {
            TypeKind::Complex(part) => (part, 2),
            _ => (element_type, 1),
        };
        let count = ty.num_elements().unwrap_or_default() as usize;
        let is_flat_list = parts == 1 && elements.len() > 1;
        let is_splat = shape.is_empty() && !elements.is_empty() && !is_flat_list;
        let expected = if is_splat { parts } else { count.saturating_mul(parts) };
        if elements.len() != expected {
            let message =
                format!("expected {expected} values for type '{ty}', but found {}", elements.len());
            return Err(self.error_at(start, message));
        }
        let Some(size) = size else {
            let strings = elements.iter().map(|element| match element {
                Element::String(bytes) => Ok(Attr::bytes(bytes, None)),
                _ => Err(self.error_at(
                    start,
                    format_args!("elements of type '{element_type}' must be strings"),
                )),
            });
            return Ok(Attr::dense(ty, &strings.collect::<ParseResult<Vec<_>>>()?));
        };
        let total = (size / parts).saturating_mul(elements.len());
        self.check_expansion(start, total)?;
        self.expand(start, total)?;
        let mut data = Vec::with_capacity(total + 16);
        for element in elements {
            self.write_element(start, element, scalar_type, &mut data)?;
        }
        Ok(Attr::dense_from_vec(ty, data))
    }
}

/// The bytes of a string such as `0x01FF`.
fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    text.starts_with(b"0x").then(|| const_hex::decode(text).ok())?
}

fn decode_hex_elements(text: &[u8], ty: Type, size: usize) -> Result<Attr, String> {
    let mut data =
        decode_hex(text).ok_or("expected string containing hex digits starting with `0x`")?;
    let count = ty.num_elements().unwrap_or_default() as usize;
    let wrong_size = || Err(format!("elements hex data size is invalid for provided type: '{ty}'"));
    let element = ty.element_type();
    if element.bit_width() == Some(1) {
        // Booleans are packed eight to a byte.
        data = match data[..] {
            [byte @ (0 | 0xFF)] => vec![byte & 1],
            _ if data.len() == count.div_ceil(8) => {
                (0..count).map(|at| data[at / 8] >> (at % 8) & 1).collect()
            }
            _ => return wrong_size(),
        };
    } else if data.len() != size && Some(data.len()) != size.checked_mul(count) {
        return wrong_size();
    }
    let (scalar, stride) = match *element.kind() {
        TypeKind::Complex(part) => (part, size / 2),
        _ => (element, size),
    };
    let used_bits = (0xFF_u32 >> (8 * stride as u32 - scalar.storage_width())) as u8;
    if used_bits != u8::MAX {
        data.iter_mut().skip(stride - 1).step_by(stride).for_each(|last| *last &= used_bits);
    }
    Ok(Attr::dense_from_vec(ty, data))
}
