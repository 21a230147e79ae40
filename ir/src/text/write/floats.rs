//! Floats, digit for digit as MLIR prints them.
//!
//! The first of three forms that keeps the value is used: six digits, all the digits that the format
//! can need, or the bits in hexadecimal.

use num_bigint::BigUint;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use crate::builtin::{FloatKind, FloatValue};
use crate::text::Printer;

const SHORT_DIGITS: usize = 6;

/// The most zeros that are written out before an exponent takes their place.
const MAX_PADDING: i64 = 3;

/// `digits * 10^exponent`, with no trailing zeros.
struct Decimal {
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Rounds `significand * 2^binary_exponent` to `precision` digits.
    ///
    /// LLVM drops most of the excess digits by an estimate before it rounds, which shows in the
    /// last digit, so this does too. 196/59 is just above log2(10).
    fn new(significand: u128, binary_exponent: i32, precision: usize) -> Self {
        if significand == 0 {
            return Self { digits: "0".to_owned(), exponent: 0 };
        }
        let binary_exponent = binary_exponent + significand.trailing_zeros() as i32;
        let mut value = BigUint::from(significand >> significand.trailing_zeros());
        let mut exponent = i64::from(binary_exponent.min(0));
        match binary_exponent {
            0.. => value <<= binary_exponent,
            _ => value *= BigUint::from(5u8).pow(binary_exponent.unsigned_abs()),
        }
        let needed_bits = (precision as u64 * 196).div_ceil(59);
        let excess_digits = value.bits().saturating_sub(needed_bits) * 59 / 196;
        value /= BigUint::from(10u8).pow(excess_digits as u32);
        exponent += excess_digits as i64;

        let mut digits = value.to_string();
        if let Some(&first_dropped) = digits.as_bytes().get(precision) {
            let dropped = digits.len() - precision;
            digits = (value / BigUint::from(10u8).pow(dropped as u32)
                + u8::from(first_dropped >= b'5'))
            .to_string();
            exponent += dropped as i64;
        }
        let length = digits.trim_end_matches('0').len();
        exponent += (digits.len() - length) as i64;
        digits.truncate(length);
        Self { digits, exponent }
    }

    /// The power of ten of the first digit.
    fn magnitude(&self) -> i64 {
        self.exponent + self.digits.len() as i64 - 1
    }

    /// `1.500000e+00`
    fn short_form(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{first}.{rest:0<SHORT_DIGITS$}e{:+03}", self.magnitude())
    }

    /// `3.14159274` or `1.17549435E-38`. A whole number that would have no `.` gives `None`.
    fn long_form(&self, precision: usize) -> Option<String> {
        let magnitude = self.magnitude();
        let is_whole = self.exponent >= 0;
        if is_whole && self.exponent <= MAX_PADDING && magnitude < precision as i64 {
            return None;
        }
        Some(if is_whole || magnitude < -MAX_PADDING {
            let (first, rest) = self.digits.split_at(1);
            format!("{first}.{rest:0<1}E{magnitude:+}")
        } else if magnitude >= 0 {
            let (whole, fraction) = self.digits.split_at(magnitude as usize + 1);
            format!("{whole}.{fraction}")
        } else {
            format!("0.{}{}", "0".repeat((-magnitude - 1) as usize), self.digits)
        })
    }
}

fn bits_of_text(kind: FloatKind, text: &str) -> Option<u128> {
    match kind {
        FloatKind::F128 => text.parse().ok().map(Quad::to_bits),
        FloatKind::F80 => text.parse().ok().map(X87DoubleExtended::to_bits),
        _ => text.parse().ok().map(|value| kind.bits_from_f64(value)),
    }
}

fn decimal_text(kind: FloatKind, bits: u128) -> Option<String> {
    let (is_negative, FloatValue::Finite { significand, exponent }) = kind.decode(bits) else {
        return None;
    };
    let sign = if is_negative { "-" } else { "" };
    let short = format!("{sign}{}", Decimal::new(significand, exponent, SHORT_DIGITS).short_form());
    let text = if bits_of_text(kind, &short) == Some(bits) {
        short
    } else {
        let precision = 2 + kind.precision() as usize * 59 / 196;
        format!("{sign}{}", Decimal::new(significand, exponent, precision).long_form(precision)?)
    };
    // Literals are read through an `f64`, so a wider value may only survive as bits.
    (kind.bit_width() <= 64 || kind.bits_from_f64(text.parse().ok()?) == bits).then_some(text)
}

impl Printer {
    pub(super) fn print_float(&mut self, kind: FloatKind, bits: u128) {
        match decimal_text(kind, bits) {
            Some(text) => self.write(&text),
            None => write!(self, "0x{bits:X}"),
        }
    }
}
