//! Integers of any width.

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{CheckedMul, Signed, ToPrimitive};
use transform_ir::{Location, Type};

use super::Slack;
use crate::{Datum, Fallible, Fault, Machine};

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// In two's complement.
    Signed,
    /// As a natural number.
    Unsigned,
}

/// An integer type, which makes and reads the [`Datum`]s of its width.
///
/// ```
/// use transform_evaluator::{Int, Sign};
///
/// let int = Int::new(100);
/// let all_ones = int.wrap(-1);
/// assert_eq!(int.to_i64(&all_ones), Some(-1));
/// assert_eq!(int.value(&all_ones, Sign::Unsigned).unwrap().bits(), 100);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Int {
    width: u32,
}

impl Int {
    /// The type `index`, which has 64 bits here.
    pub const INDEX: Self = Self::new(64);

    /// The type with this many bits.
    pub const fn new(width: u32) -> Self {
        Self { width }
    }

    /// The type of `ty`, or of its elements.
    pub fn of(ty: Type) -> Fallible<Self> {
        let element = ty.element_type();
        if !element.is_integer_or_index() {
            return Err(Fault::unsupported(format_args!("'{element}' is not an integer type")));
        }
        Ok(Self::new(element.storage_width()))
    }

    /// The number of bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The low bits of `value`, or all of them with its sign repeated.
    #[inline]
    pub fn wrap(self, value: i64) -> Datum {
        match self.width {
            ..=64 => Datum::from_bits(value as u64 & self.mask()),
            _ => self.wrap_big(&value.into()),
        }
    }

    /// Like [`wrap`](Self::wrap), for a value of any size.
    pub fn wrap_big(self, value: &BigInt) -> Datum {
        let mask = (BigInt::from(1) << self.width) - 1;
        Datum::from_wide_bits((value & &mask).into_parts().1, self.width, Slack::NONE)
    }

    /// The value of `datum`, unless it is not defined.
    pub fn value(self, datum: &Datum, sign: Sign) -> Option<BigInt> {
        let bits = BigInt::from(datum.wide_bits()?);
        let is_negative =
            sign == Sign::Signed && self.width > 0 && bits.bit((self.width - 1).into());
        Some(if is_negative { bits - (BigInt::from(1) << self.width) } else { bits })
    }

    /// The signed value of `datum`, if it is defined and fits.
    #[inline]
    pub fn to_i64(self, datum: &Datum) -> Option<i64> {
        match *datum {
            Datum::Number { bits, .. } => Some(self.narrow_value(bits, Sign::Signed) as i64),
            _ => self.value(datum, Sign::Signed)?.to_i64(),
        }
    }

    /// The value of an integer that has to be defined, because it serves as `role`. One beyond the
    /// range of the result gives the nearest end of that.
    #[inline]
    pub(crate) fn defined(self, datum: &Datum, sign: Sign, role: &str) -> Fallible<i128> {
        if let Datum::Number { bits, .. } = *datum {
            return Ok(self.narrow_value(bits, sign));
        }
        let value = self.value(datum, sign).ok_or_else(|| datum.misused(role))?;
        Ok(value.to_i128().unwrap_or(if value.is_negative() { i128::MIN } else { i128::MAX }))
    }

    /// The value of an integer that serves as an index.
    pub(crate) fn to_index(self, datum: &Datum) -> Fallible<i64> {
        let value = self.defined(datum, Sign::Signed, "an index")?;
        Ok(value.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    /// The order of two integers, unless one is not defined.
    #[inline]
    pub fn compare(self, lhs: &Datum, rhs: &Datum, sign: Sign) -> Option<Ordering> {
        if let (&Datum::Number { bits: lhs, .. }, &Datum::Number { bits: rhs, .. }) = (lhs, rhs) {
            return Some(self.narrow_value(lhs, sign).cmp(&self.narrow_value(rhs, sign)));
        }
        Some(self.value(lhs, sign)?.cmp(&self.value(rhs, sign)?))
    }

    /// Extends or truncates `datum` to the type `to`.
    #[inline]
    pub fn resize(self, datum: &Datum, sign: Sign, to: Int) -> Datum {
        match *datum {
            Datum::Number { bits, .. } if to.width <= 64 => {
                to.wrap(self.narrow_value(bits, sign) as i64)
            }
            _ => self.value(datum, sign).map_or_else(|| datum.clone(), |value| to.wrap_big(&value)),
        }
    }

    /// The type's bits within 64.
    #[inline(always)]
    pub(crate) fn mask(self) -> u64 {
        u64::MAX.unbounded_shr(64_u32.saturating_sub(self.width))
    }

    #[inline(always)]
    fn narrow_value(self, bits: u64, sign: Sign) -> i128 {
        let unused = 64_u32.saturating_sub(self.width);
        match sign {
            Sign::Signed => (bits.unbounded_shl(unused) as i64).unbounded_shr(unused).into(),
            Sign::Unsigned => bits.into(),
        }
    }

    /// Counts the work of one operation on wide integers, which grows with their width.
    pub(crate) fn charge(self, m: &Machine) -> Fallible {
        let words = u64::from(self.width / 64);
        m.charge(16 + words + words * words / 16)?;
        m.check_memory(0)
    }
}

/// The binary operations on integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight(Sign),
    Div(Sign),
    CeilDiv(Sign),
    FloorDiv,
    Rem(Sign),
    Min(Sign),
    Max(Sign),
}

/// An operation on one type, with the promises that the op makes. A broken one gives poison.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IntOperation {
    pub op: IntOp,
    pub int: Int,
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    /// Nothing is lost in a division or a shift to the right.
    pub is_exact: bool,
    pub location: Location,
}

/// Whole numbers with room for the result of one operation: `i128` up to 64 bits, else `BigInt`.
trait Whole:
    Clone
    + From<u32>
    + Integer
    + Signed
    + CheckedMul
    + ToPrimitive
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn read(int: Int, datum: &Datum, sign: Sign) -> Self;
    fn write(self, int: Int) -> Datum;
}

impl Whole for i128 {
    #[inline]
    fn read(int: Int, datum: &Datum, sign: Sign) -> Self {
        int.defined(datum, sign, "").unwrap_or(0)
    }

    #[inline]
    fn write(self, int: Int) -> Datum {
        int.wrap(self as i64)
    }
}

impl Whole for BigInt {
    fn read(int: Int, datum: &Datum, sign: Sign) -> Self {
        int.value(datum, sign).unwrap_or_default()
    }

    fn write(self, int: Int) -> Datum {
        int.wrap_big(&self)
    }
}

impl IntOp {
    fn sign(self) -> Sign {
        use IntOp::*;
        match self {
            ShiftRight(sign) | Div(sign) | CeilDiv(sign) | Rem(sign) | Min(sign) | Max(sign) => {
                sign
            }
            _ => Sign::Signed,
        }
    }

    fn divides(self) -> bool {
        matches!(self, Self::Div(_) | Self::CeilDiv(_) | Self::FloorDiv | Self::Rem(_))
    }

    /// The result in whole numbers, or `None` if it is beyond `N`.
    fn exactly<N: Whole>(self, lhs: N, rhs: N) -> Option<N> {
        Some(match self {
            Self::Add => lhs + rhs,
            Self::Sub => lhs - rhs,
            Self::Mul => lhs.checked_mul(&rhs)?,
            Self::And => lhs & rhs,
            Self::Or => lhs | rhs,
            Self::Xor => lhs ^ rhs,
            Self::ShiftLeft => lhs << rhs.to_u32()?,
            Self::ShiftRight(_) => lhs >> rhs.to_u32()?,
            Self::Div(_) => lhs / rhs,
            Self::CeilDiv(_) => Integer::div_ceil(&lhs, &rhs),
            Self::FloorDiv => Integer::div_floor(&lhs, &rhs),
            Self::Rem(_) => lhs % rhs,
            Self::Min(_) => lhs.min(rhs),
            Self::Max(_) => lhs.max(rhs),
        })
    }
}

impl IntOperation {
    /// The operation with no promises.
    pub fn new(op: IntOp, int: Int, location: Location) -> Self {
        Self { op, int, no_signed_wrap: false, no_unsigned_wrap: false, is_exact: false, location }
    }

    #[inline(always)]
    pub fn apply(&self, m: &Machine, lhs: &Datum, rhs: &Datum) -> Fallible<Datum> {
        if let (&Datum::Number { bits: lhs, .. }, &Datum::Number { bits: rhs, .. }) = (lhs, rhs)
            && !(self.no_signed_wrap || self.no_unsigned_wrap)
        {
            match self.op {
                IntOp::Add => return Ok(Datum::from_bits(lhs.wrapping_add(rhs) & self.int.mask())),
                IntOp::Sub => return Ok(Datum::from_bits(lhs.wrapping_sub(rhs) & self.int.mask())),
                IntOp::Mul => return Ok(Datum::from_bits(lhs.wrapping_mul(rhs) & self.int.mask())),
                _ => {}
            }
        }
        self.apply_any(m, lhs, rhs)
    }

    fn apply_any(&self, m: &Machine, lhs: &Datum, rhs: &Datum) -> Fallible<Datum> {
        if self.op.divides() && self.int.defined(rhs, Sign::Unsigned, "a divisor")? == 0 {
            return Err(Fault::undefined("divides by zero").wanting(0, 1));
        }
        if !(lhs.is_defined() && rhs.is_defined()) {
            return Ok(self.apply_to_undefined(lhs, rhs));
        }
        if self.int.width <= 64 {
            return self.compute::<i128>(lhs, rhs);
        }
        self.int.charge(m)?;
        self.compute::<BigInt>(lhs, rhs)
    }

    /// An undefined integer is some integer, so a few results do not depend on it. Poison spreads
    /// through those as well.
    fn apply_to_undefined(&self, lhs: &Datum, rhs: &Datum) -> Datum {
        let spoiled = Datum::spoiled(&[lhs, rhs]).unwrap_or_default();
        let absorbing = match (self.op, &spoiled) {
            (IntOp::And | IntOp::Mul, Datum::Undefined(_)) => 0,
            (IntOp::Or, Datum::Undefined(_)) => -1,
            _ => return spoiled,
        };
        let decides = [lhs, rhs].iter().any(|operand| self.int.to_i64(operand) == Some(absorbing));
        if decides { self.int.wrap(absorbing) } else { spoiled }
    }

    fn compute<N: Whole>(&self, lhs: &Datum, rhs: &Datum) -> Fallible<Datum> {
        let Self { op, int, .. } = *self;
        let is_shift = matches!(op, IntOp::ShiftLeft | IntOp::ShiftRight(_));
        let operands = |sign| {
            (
                N::read(int, lhs, sign),
                N::read(int, rhs, if is_shift { Sign::Unsigned } else { sign }),
            )
        };
        let fits = |value: &N, sign| N::read(int, &value.clone().write(int), sign) == *value;
        let wraps = |sign| {
            let (lhs, rhs) = operands(sign);
            !op.exactly(lhs, rhs).is_some_and(|result| fits(&result, sign))
        };

        let (left, right) = operands(op.sign());
        if op.divides() && right == -N::one() && !fits(&-left.clone(), Sign::Signed) {
            return Err(Fault::undefined("divides the least signed integer by -1"));
        }
        let is_inexact = || match op {
            IntOp::ShiftRight(_) => {
                !left.is_multiple_of(&(N::one() << right.to_u32().unwrap_or(0)))
            }
            _ => !left.is_multiple_of(&right),
        };
        let is_poison = (is_shift && right >= N::from(int.width))
            || (self.no_signed_wrap && wraps(Sign::Signed))
            || (self.no_unsigned_wrap && wraps(Sign::Unsigned))
            || (self.is_exact && is_inexact());
        let result = if is_poison { None } else { op.exactly(left, right) };
        Ok(result.map_or(Datum::Poison(self.location), |result| result.write(int)))
    }
}
