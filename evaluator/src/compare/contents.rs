//! The numbers that fill a generated input.

use fastrand::Rng;
use num_bigint::BigInt;
use transform_ir::Type;

use crate::{Array, Datum, Fallible, Float, Int, Machine, Slack};

/// A kind of numbers. Floats are small whole numbers unless it says otherwise, so that their sums
/// are exact in any order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Style {
    /// Of either sign.
    Small,
    /// From 0 to 3, which suit as indices.
    Natural,
    /// Above zero, which suit as divisors and for logarithms.
    Positive,
    /// Below zero, so that a maximum notices a padding of zero.
    Negative,
    /// Zeros and ones, so that there are ties.
    Binary,
    Zero,
    /// Integers at the ends of their range, and floats that use all their bits.
    Extreme,
    /// Integers from their whole range, and floats among which some are NaN or infinite.
    Special,
}

/// A recipe for the elements of one argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Contents {
    pub style: Style,
    pub seed: u64,
    /// A bit for each of the first scalars, which makes it zero.
    pub zeroed: u64,
}

impl Style {
    /// A whole number of this style. `width` is that of an integer type.
    pub fn number(self, width: u32, rng: &mut Rng) -> i64 {
        let largest = i64::MAX >> (64 - width.clamp(1, 64));
        match self {
            Self::Small => rng.i64(-8..=8),
            Self::Natural => rng.i64(0..=3),
            Self::Positive => rng.i64(1..=9),
            Self::Negative => rng.i64(-9..=-1),
            Self::Binary => rng.i64(0..=1),
            Self::Zero => 0,
            Self::Extreme => {
                let ends = [
                    !largest,
                    !largest + 1,
                    -2,
                    -1,
                    0,
                    1,
                    2,
                    largest / 2 + 1,
                    largest - 1,
                    largest,
                ];
                ends[rng.usize(..ends.len())]
            }
            // Every magnitude is as likely as the next.
            Self::Special => rng.i64(!largest..=largest) >> rng.u32(..width.clamp(1, 64)),
        }
    }

    fn integer(self, int: Int, rng: &mut Rng) -> Datum {
        let number = self.number(int.width(), rng);
        match self {
            Self::Extreme | Self::Special if int.width() > 64 && rng.bool() => {
                let low = BigInt::from(self.number(64, rng));
                int.wrap_big(&((BigInt::from(number) << (int.width() - 64)) + low))
            }
            _ => int.wrap(number),
        }
    }

    fn float(self, float: Float, rng: &mut Rng) -> Datum {
        match self {
            Self::Extreme => float.round(4.0 * rng.f64() - 2.0),
            Self::Special if rng.u8(..6) == 0 => {
                let special = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY][rng.usize(..3)];
                // Where such a value spreads depends on the order of a sum. With a trace of slack
                // a sum of it agrees with anything, while a maximum or a copy has to be right.
                float.with_bits(float.kind().bits_from_f64(special), Slack::TRACE)
            }
            Self::Special => Self::Small.float(float, rng),
            _ => float.round(self.number(64, rng) as f64),
        }
    }
}

impl Contents {
    /// An array of this shape, with elements of type `ty`.
    pub fn array(self, m: &Machine, shape: &[i64], ty: Type) -> Fallible<Array> {
        let element = m.element(ty);
        let (int, float) = (Int::of(element.scalar).ok(), Float::of(element.scalar).ok());
        let (mut rng, mut zeroed) = (Rng::with_seed(self.seed), self.zeroed);
        let mut scalar = || {
            let (style, is_zeroed) = (self.style, zeroed & 1 == 1);
            zeroed >>= 1;
            let mut make = |style: Style| match (int, float) {
                (Some(int), _) => style.integer(int, &mut rng),
                (_, Some(float)) => style.float(float, &mut rng),
                (None, None) => Datum::ZERO,
            };
            // It is drawn in any case, so that the others stay as they are.
            let drawn = make(style);
            if is_zeroed { make(Style::Zero) } else { drawn }
        };
        let words = 1 + i64::from(element.scalar.bit_width().unwrap_or(0) / 128);
        let lanes = i64::try_from(element.lane_count()).unwrap_or(i64::MAX);
        let count = m.reserve(shape)?;
        if lanes > 1 || words > 1 {
            m.reserve(&[count as i64, lanes, words])?;
        }
        let elements = (0..count).map(|_| element.assemble((0..lanes).map(|_| scalar())));
        Ok(Array::new(shape, elements.collect()))
    }
}
