//! Numbers, strings and symbol names.

use std::borrow::Cow;

use crate::builtin::{BigInt, FloatKind, Name, Scalar, Signedness, Type};
use crate::limits::MAX_INTEGER_DIGITS;
use crate::text::{ParseResult, Parser, Pos};

/// A number as it was written. What it means depends on a type that may come much later.
#[derive(Clone, Copy)]
pub(super) struct Number<'s> {
    /// The position of the digits, past any sign.
    pub(super) position: Pos,
    digits: &'s str,
    radix: u32,
    is_negative: bool,
    pub(super) is_float: bool,
}

fn hex_byte(pair: &[u8]) -> Option<u8> {
    let digit = |index: usize| char::from(*pair.get(index)?).to_digit(16);
    Some((digit(0)? << 4 | digit(1)?) as u8)
}

impl<'s> Parser<'s> {
    /// Whether a number, perhaps negative, comes next.
    #[inline]
    pub fn at_number(&self) -> bool {
        self.peek_byte().is_ascii_digit() || self.at("-")
    }

    pub(super) fn parse_number(&mut self) -> ParseResult<Number<'s>> {
        let is_negative = self.eat("-");
        self.parse_digits(is_negative)
    }

    pub(super) fn parse_digits(&mut self, is_negative: bool) -> ParseResult<Number<'s>> {
        let position = self.position();
        let digits_end = |start| self.scan(start, |byte| byte.is_ascii_digit());
        let mut end = digits_end(self.offset);
        if end == self.offset {
            return Err(self.wrong_token("expected a number"));
        }
        if self.at("0x") && self.byte_at(self.offset + 2).is_ascii_hexdigit() {
            let end = self.scan(self.offset + 2, |byte| byte.is_ascii_hexdigit());
            let digits = &self.take_until(end)[2..];
            return Ok(Number { position, digits, radix: 16, is_negative, is_float: false });
        }
        let is_float = self.byte_at(end) == b'.';
        if is_float {
            end = digits_end(end + 1);
            let exponent = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
            if matches!(self.byte_at(end), b'e' | b'E') && self.byte_at(exponent).is_ascii_digit() {
                end = digits_end(exponent);
            }
        }
        Ok(Number { position, digits: self.take_until(end), radix: 10, is_negative, is_float })
    }

    /// The value of `number` as a constant of a scalar type.
    pub(super) fn number_of_type(&self, number: Number, ty: Type) -> ParseResult<Scalar> {
        let value = match ty.float_kind() {
            Some(kind) => float_value(number, kind).map(|bits| Scalar::Float(kind, bits)),
            None if number.is_float => Err("floating point value not valid for specified type"),
            None if ty.is_integer_or_index() => integer_value(number, ty),
            None => Err("integer literal not valid for specified type"),
        };
        value.map_err(|problem| self.error_at(number.position, format_args!("{problem} '{ty}'")))
    }

    pub(super) fn number_to_i64(&self, number: Number) -> ParseResult<i64> {
        if number.is_float {
            return Err(self.error_at(number.position, "expected integer value"));
        }
        let magnitude = u64::from_str_radix(number.digits, number.radix).ok();
        let value = magnitude.and_then(|magnitude| match number.is_negative {
            true => 0i64.checked_sub_unsigned(magnitude),
            false => i64::try_from(magnitude).ok(),
        });
        value.ok_or_else(|| self.error_at(number.position, "integer value too large"))
    }

    /// Reads an integer.
    pub fn parse_i64(&mut self) -> ParseResult<i64> {
        self.parse_optional_i64()?.ok_or_else(|| self.error("expected integer value"))
    }

    /// Reads an integer if a number comes next.
    pub fn parse_optional_i64(&mut self) -> ParseResult<Option<i64>> {
        if !self.at_number() {
            return Ok(None);
        }
        let number = self.parse_number()?;
        self.number_to_i64(number).map(Some)
    }

    /// The offset just past the string literal that opens at `start`.
    pub(super) fn string_end(&self, start: usize) -> ParseResult<usize> {
        let bytes = self.text.as_bytes();
        let mut end = start + 1;
        loop {
            let rest = &bytes[end..];
            end += memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
            match &bytes[end..] {
                [b'"', ..] => return Ok(end + 1),
                [b'\\', b'"' | b'\\' | b'n' | b't', ..] => end += 2,
                [b'\\', pair @ ..] if hex_byte(pair).is_some() => end += 3,
                [b'\\', ..] => {
                    return Err(self.error_at(Pos(end), "unknown escape in string literal"));
                }
                _ => return Err(self.error_at(Pos(end), "expected '\"' to end the string literal")),
            }
        }
    }

    /// Reads a string literal and returns what stands between its quotes, escapes and all.
    fn parse_raw_string(&mut self) -> ParseResult<&'s str> {
        if !self.at("\"") {
            return Err(self.error("expected string"));
        }
        let literal = self.take_until(self.string_end(self.offset)?);
        Ok(&literal[1..literal.len() - 1])
    }

    /// Reads a string literal, whose escapes may stand for any bytes.
    pub fn parse_bytes(&mut self) -> ParseResult<Cow<'s, [u8]>> {
        let raw = self.parse_raw_string()?;
        Ok(if raw.contains('\\') { unescape(raw).into() } else { raw.as_bytes().into() })
    }

    /// Reads a string literal that must be UTF-8.
    pub fn parse_string(&mut self) -> ParseResult<Cow<'s, str>> {
        let start = self.position();
        let raw = self.parse_raw_string()?;
        if !raw.contains('\\') {
            return Ok(raw.into());
        }
        let text = String::from_utf8(unescape(raw));
        text.map(Cow::Owned).map_err(|_| self.error_at(start, "this string must be valid UTF-8"))
    }

    /// Reads a bare identifier or a string literal.
    pub fn parse_keyword_or_string(&mut self) -> ParseResult<Cow<'s, str>> {
        if self.at("\"") { self.parse_string() } else { self.parse_keyword().map(Cow::Borrowed) }
    }

    /// Reads `@name` or `@"name"`.
    pub fn parse_symbol_name(&mut self) -> ParseResult<Name> {
        Ok(Name::new(&self.parse_symbol_text()?))
    }

    pub(crate) fn parse_symbol_text(&mut self) -> ParseResult<Cow<'s, str>> {
        if !self.at("@") {
            return Err(self.error("expected valid '@'-identifier for symbol name"));
        }
        self.offset += 1;
        if !self.at("\"") && self.peek_keyword().is_none() {
            return Err(self.error("a symbol name must start with a letter, '_' or '\"'"));
        }
        self.parse_keyword_or_string()
    }
}

/// Replaces the escapes, which `string_end` has checked.
fn unescape(raw: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(raw.len());
    let mut rest = raw.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', escaped, ..] => hex_byte(&rest[1..]).map_or((escaped, 2), |byte| (byte, 3)),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

fn float_value(number: Number, kind: FloatKind) -> Result<u128, &'static str> {
    if number.is_float {
        // MLIR reads every literal as an `f64` first, even for wider types.
        let value: f64 = number.digits.parse().map_err(|_| "invalid literal for type")?;
        return Ok(kind.bits_from_f64(if number.is_negative { -value } else { value }));
    }
    if number.radix == 10 {
        return Err("a decimal integer needs a trailing '.' to be a value of type");
    }
    if number.is_negative {
        return Err("a hexadecimal literal holds the sign bit itself, and takes no '-', for type");
    }
    let bits = u128::from_str_radix(number.digits, 16).ok();
    bits.filter(|bits| 128 - bits.leading_zeros() <= kind.bit_width())
        .ok_or("hexadecimal float constant out of range for type")
}

fn integer_value(number: Number, ty: Type) -> Result<Scalar, &'static str> {
    const OUT_OF_RANGE: &str = "integer constant out of range for type";
    if number.is_negative && ty.is_unsigned_integer() {
        return Err("negative integer literal not valid for unsigned integer type");
    }
    let width = u64::from(ty.storage_width());
    // A signless literal may be given in either reading of the top bit.
    let needs_sign_bit =
        number.is_negative || ty.is_index() || ty.signedness() == Some(Signedness::Signed);
    let fits =
        |bits: u64| bits + u64::from(needs_sign_bit) <= width || (bits == 0 && !number.is_negative);
    if let Ok(magnitude) = i64::from_str_radix(number.digits, number.radix) {
        let (value, significant) =
            if number.is_negative { (-magnitude, magnitude - 1) } else { (magnitude, magnitude) };
        let is_in_range = significant >= 0 && fits((64 - significant.leading_zeros()).into());
        return if is_in_range { Ok(Scalar::Integer(value)) } else { Err(OUT_OF_RANGE) };
    }
    if number.digits.len() > MAX_INTEGER_DIGITS {
        return Err("integer literal has more digits than the limit allows, for type");
    }
    let magnitude =
        BigInt::parse_bytes(number.digits.as_bytes(), number.radix).ok_or(OUT_OF_RANGE)?;
    if !fits((&magnitude - u8::from(number.is_negative)).bits()) {
        return Err(OUT_OF_RANGE);
    }
    Ok(Scalar::BigInteger(if number.is_negative { -magnitude } else { magnitude }))
}
