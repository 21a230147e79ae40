//! The bit layouts of MLIR's float types.

/// Which bit patterns of a format are not numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    /// The top exponent holds infinities and NaNs.
    Ieee,
    /// No infinity. NaN has every exponent and fraction bit set.
    NanIsAllOnes,
    /// No infinity. NaN takes the place of negative zero.
    NanIsNegativeZero,
    /// Every pattern is a number.
    Absent,
}

struct Layout {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $width:literal, $exponent:literal, $fraction:literal, $bias:literal, $specials:ident;)+) => {
        /// The format of a float type.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)+
        }

        impl FloatKind {
            /// Every format.
            pub const ALL: &[FloatKind] = &[$(Self::$kind),+];

            /// The type's keyword.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)+ }
            }

            /// The format with this keyword.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$kind),)+ _ => None }
            }

            /// The number of bits in a value.
            pub fn bit_width(self) -> u32 {
                match self { $(Self::$kind => $width,)+ }
            }

            fn layout(self) -> Layout {
                match self {
                    $(Self::$kind => Layout {
                        exponent_bits: $exponent,
                        fraction_bits: $fraction,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)+
                }
            }
        }
    };
}

// Width, exponent bits, fraction bits, bias.
float_kinds! {
    F32 "f32" 32, 8, 23, 127, Ieee;
    F64 "f64" 64, 11, 52, 1023, Ieee;
    F16 "f16" 16, 5, 10, 15, Ieee;
    BF16 "bf16" 16, 8, 7, 127, Ieee;
    TF32 "tf32" 19, 8, 10, 127, Ieee;
    F80 "f80" 80, 15, 63, 16383, Ieee;
    F128 "f128" 128, 15, 112, 16383, Ieee;
    F8E5M2 "f8E5M2" 8, 5, 2, 15, Ieee;
    F8E4M3 "f8E4M3" 8, 4, 3, 7, Ieee;
    F8E3M4 "f8E3M4" 8, 3, 4, 3, Ieee;
    F8E4M3FN "f8E4M3FN" 8, 4, 3, 7, NanIsAllOnes;
    F8E5M2FNUZ "f8E5M2FNUZ" 8, 5, 2, 16, NanIsNegativeZero;
    F8E4M3FNUZ "f8E4M3FNUZ" 8, 4, 3, 8, NanIsNegativeZero;
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8, 4, 3, 11, NanIsNegativeZero;
    F8E8M0FNU "f8E8M0FNU" 8, 8, 0, 127, NanIsAllOnes;
    F6E2M3FN "f6E2M3FN" 6, 2, 3, 1, Absent;
    F6E3M2FN "f6E3M2FN" 6, 3, 2, 3, Absent;
    F4E2M1FN "f4E2M1FN" 4, 2, 1, 1, Absent;
}

/// The magnitude of a float, free of any format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FloatValue {
    /// `significand * 2^exponent`
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinity,
    Nan,
}

fn ones(count: u32) -> u128 {
    (1 << count) - 1
}

/// Divides by `2^shift`, rounding to nearest with ties to even.
fn shift_right_rounded(value: u128, shift: u32) -> u128 {
    if shift >= 127 {
        return 0;
    }
    let (kept, dropped, half) = (value >> shift, value & ones(shift), 1 << (shift - 1));
    kept + u128::from(dropped > half || (dropped == half && kept & 1 == 1))
}

impl FloatKind {
    /// The number of significant bits, the leading one included.
    pub fn precision(self) -> u32 {
        self.layout().fraction_bits + 1
    }

    /// The bits of the value nearest to `value`.
    pub fn bits_from_f64(self, value: f64) -> u128 {
        match self {
            Self::F64 => value.to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            _ => Self::F64.convert(value.to_bits().into(), self),
        }
    }

    /// The `f64` nearest to the value with these bits.
    pub fn bits_to_f64(self, bits: u128) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits as u64),
            Self::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(self.convert(bits, Self::F64) as u64),
        }
    }

    /// Rounds the value with these bits to the nearest one of `target`.
    pub fn convert(self, bits: u128, target: FloatKind) -> u128 {
        let (negative, value) = self.decode(bits);
        target.encode(negative, value)
    }

    /// `f8E8M0FNU` is a bare exponent: it has no sign, no zero and no subnormals.
    fn is_bare_exponent(self) -> bool {
        self == Self::F8E8M0FNU
    }

    /// The sign and magnitude of the value with these bits.
    pub(crate) fn decode(self, mut bits: u128) -> (bool, FloatValue) {
        let Layout { exponent_bits, fraction_bits, bias, specials } = self.layout();
        if self == Self::F80 {
            // It stores the leading bit, and a normal number without one is invalid.
            let has_exponent = bits >> 64 & ones(15) != 0;
            if has_exponent != (bits >> 63 & 1 == 1) {
                return (false, FloatValue::Nan);
            }
            bits = bits >> 64 << 63 | bits & ones(63);
        }
        let negative = bits >> (exponent_bits + fraction_bits) & 1 == 1;
        let magnitude = bits & ones(exponent_bits + fraction_bits);
        let (biased, fraction) = (magnitude >> fraction_bits, magnitude & ones(fraction_bits));
        let unit = -bias - fraction_bits as i32;
        let value = match specials {
            Specials::Ieee if biased == ones(exponent_bits) && fraction == 0 => {
                FloatValue::Infinity
            }
            Specials::Ieee if biased == ones(exponent_bits) => FloatValue::Nan,
            Specials::NanIsAllOnes if magnitude == ones(exponent_bits + fraction_bits) => {
                FloatValue::Nan
            }
            Specials::NanIsNegativeZero if negative && magnitude == 0 => FloatValue::Nan,
            _ if biased == 0 && !self.is_bare_exponent() => {
                FloatValue::Finite { significand: fraction, exponent: unit + 1 }
            }
            _ => FloatValue::Finite {
                significand: fraction | 1 << fraction_bits,
                exponent: unit + biased as i32,
            },
        };
        (negative, value)
    }

    fn encode(self, negative: bool, value: FloatValue) -> u128 {
        let Layout { exponent_bits, fraction_bits, specials, .. } = self.layout();
        let all_ones = ones(exponent_bits + fraction_bits);
        let infinity = ones(exponent_bits) << fraction_bits;
        let sign_bit = all_ones + 1;
        let (overflow, nan) = match specials {
            Specials::Ieee => (infinity, infinity | 1 << (fraction_bits - 1)),
            Specials::NanIsAllOnes | Specials::Absent => (all_ones, all_ones),
            Specials::NanIsNegativeZero => (sign_bit, sign_bit),
        };
        let magnitude = match value {
            FloatValue::Nan => nan,
            FloatValue::Infinity => overflow,
            FloatValue::Finite { significand, exponent } => {
                self.round(significand, exponent).map_or(overflow, |bits| bits.min(overflow))
            }
        };
        let drops_sign =
            self.is_bare_exponent() || (specials == Specials::NanIsNegativeZero && magnitude == 0);
        let bits = if negative && !drops_sign { magnitude | sign_bit } else { magnitude };
        if self == Self::F80 {
            let leading = u128::from(magnitude >> 63 != 0);
            return bits >> 63 << 64 | leading << 63 | bits & ones(63);
        }
        bits
    }

    /// The exponent and fraction bits nearest to `significand * 2^exponent`, or `None` on overflow.
    fn round(self, significand: u128, exponent: i32) -> Option<u128> {
        let Layout { exponent_bits, fraction_bits, bias, .. } = self.layout();
        let Some(top_bit) = significand.checked_ilog2() else { return Some(0) };
        let smallest = i32::from(!self.is_bare_exponent());
        let biased = (exponent + top_bit as i32 + bias).max(smallest);
        if biased >= 1 << exponent_bits {
            return None;
        }
        let shift = biased - bias - fraction_bits as i32 - exponent;
        let rounded = match shift {
            1.. => shift_right_rounded(significand, shift as u32),
            _ => significand << -shift,
        };
        // Adding lets a carry out of the fraction raise the exponent.
        Some((((biased as u128) << fraction_bits) + rounded).saturating_sub(1 << fraction_bits))
    }
}
