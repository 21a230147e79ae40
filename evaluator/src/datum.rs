//! The values that a running program holds.
//!
//! A datum does not know its type; the op that uses it does. So one representation, and one copy
//! of the code that moves elements around, serves every element type.

use std::any::Any;
use std::sync::Arc;

use num_bigint::BigUint;
use transform_ir::Location;

use crate::machine::Footprint;
use crate::number::Slack;
use crate::{Array, Fallible, Fault, MemRef};

/// A value at run time: a scalar, a vector, a tensor or a memref, or one element of those.
///
/// ```
/// use transform_evaluator::{Datum, Float, Int};
///
/// assert_eq!(Int::new(8).to_i64(&Datum::from(-3_i8)), Some(-3));
/// assert_eq!(Float::F32.to_f64(&Datum::from(0.5_f32)), Some(0.5));
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub enum Datum {
    /// An integer or float of up to 64 bits.
    Number {
        /// Its bits. Those past the type's width are zero.
        bits: u64,
        /// How far rounding may have moved a float.
        slack: Slack,
    },
    /// What memory holds before it is written, or something computed from that. The location is
    /// where it came from.
    Undefined(Location),
    /// The result of an op whose promise, such as `overflow<nsw>`, was broken at this location.
    Poison(Location),
    /// An integer or float of more than 64 bits.
    Wide(Arc<Wide>),
    /// A vector or a tensor. A complex number is an array of its two parts.
    Array(Arc<Array>),
    /// A view of a buffer.
    MemRef(Arc<MemRef>),
    /// A value of a type that only a downstream dialect knows.
    Opaque(Arc<Box<dyn Any + Send + Sync>>),
}

/// The bits of a number whose type has more than 64.
#[derive(Debug)]
pub struct Wide {
    bits: BigUint,
    slack: Slack,
    _footprint: Footprint,
}

impl Clone for Datum {
    // Nearly every copy is of a number, and then it is two moves in line.
    #[inline(always)]
    fn clone(&self) -> Self {
        match *self {
            Self::Number { bits, slack } => Self::Number { bits, slack },
            _ => self.clone_any(),
        }
    }
}

impl Default for Datum {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Datum {
    /// Zero, in any integer or float type of up to 64 bits that has one.
    pub const ZERO: Self = Self::from_bits(0);

    /// The number with these bits, in a type of up to 64.
    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Self {
        Self::Number { bits, slack: Slack::NONE }
    }

    /// A complex number.
    pub fn complex(real: Datum, imaginary: Datum) -> Self {
        Array::new(&[2], vec![real, imaginary]).into()
    }

    /// The real and imaginary parts of a complex number.
    pub fn parts(&self) -> Fallible<[&Datum; 2]> {
        match self.array()?.elements() {
            [real, imaginary] => Ok([real, imaginary]),
            _ => Err(self.misused("a complex number")),
        }
    }

    /// Wraps a value of a downstream dialect's type.
    pub fn opaque(value: impl Any + Send + Sync) -> Self {
        Self::Opaque(Arc::new(Box::new(value)))
    }

    /// What [`opaque`](Self::opaque) wrapped.
    pub fn downcast<T: Any>(&self) -> Fallible<&T> {
        let found = match self {
            Self::Opaque(value) => value.downcast_ref(),
            _ => None,
        };
        found.ok_or_else(|| self.misused("an operand"))
    }

    /// Whether this is neither undefined nor poison. An array is, whatever its elements are.
    #[inline]
    pub fn is_defined(&self) -> bool {
        !matches!(self, Self::Undefined(_) | Self::Poison(_))
    }

    /// What a computation on `operands` gives if one of them is not defined. Poison wins.
    pub fn spoiled(operands: &[&Datum]) -> Option<Datum> {
        let poison = operands.iter().find(|operand| matches!(operand, Self::Poison(_)));
        let spoiler = poison.or_else(|| operands.iter().find(|operand| !operand.is_defined()));
        spoiler.map(|&operand| operand.clone())
    }

    /// The bits of a number of up to 64 that has to be defined, because it serves as `role`.
    #[inline(always)]
    pub fn bits(&self, role: &str) -> Fallible<u64> {
        match *self {
            Self::Number { bits, .. } => Ok(bits),
            _ => Err(self.misused(role)),
        }
    }

    /// The vector or tensor that this is.
    #[inline]
    pub fn array(&self) -> Fallible<&Arc<Array>> {
        match self {
            Self::Array(array) => Ok(array),
            _ => Err(self.misused("a tensor or vector")),
        }
    }

    /// The memref that this is.
    #[inline]
    pub fn memref(&self) -> Fallible<&Arc<MemRef>> {
        match self {
            Self::MemRef(memref) => Ok(memref),
            _ => Err(self.misused("a memref")),
        }
    }

    /// The elements of an array, or else this datum alone.
    pub fn lanes(&self) -> &[Datum] {
        match self {
            Self::Array(array) => array.elements(),
            _ => std::slice::from_ref(self),
        }
    }

    /// The shape of a vector, tensor or memref.
    pub fn shape(&self) -> Fallible<&[i64]> {
        match self {
            Self::MemRef(memref) => Ok(&memref.layout().sizes),
            _ => Ok(self.array()?.shape()),
        }
    }

    /// The fault of using this datum as `role` when it cannot serve as that.
    #[cold]
    pub fn misused(&self, role: &str) -> Fault {
        let (what, origin) = match *self {
            Self::Undefined(origin) => ("an undefined value", origin),
            Self::Poison(origin) => ("poison", origin),
            _ => return Fault::unsupported(format_args!("a value of this type as {role}")),
        };
        let fault = Fault::undefined(format_args!("uses {what} as {role}"));
        if origin == Location::UNKNOWN {
            return fault;
        }
        fault.with_note(origin, "the value comes from here")
    }

    /// The number with these bits, in a type of `width` bits.
    pub(crate) fn from_wide_bits(bits: BigUint, width: u32, slack: Slack) -> Self {
        if width <= 64 {
            return Self::Number { bits: bits.iter_u64_digits().next().unwrap_or(0), slack };
        }
        let _footprint = Footprint::new(size_of::<Wide>() + bits.bits() as usize / 8);
        Self::Wide(Arc::new(Wide { bits, slack, _footprint }))
    }

    /// The bits of a number of any width.
    pub(crate) fn wide_bits(&self) -> Option<BigUint> {
        match self {
            Self::Number { bits, .. } => Some((*bits).into()),
            Self::Wide(wide) => Some(wide.bits.clone()),
            _ => None,
        }
    }

    pub(crate) fn slack(&self) -> Slack {
        match self {
            Self::Number { slack, .. } => *slack,
            Self::Wide(wide) => wide.slack,
            _ => Slack::NONE,
        }
    }

    /// Like `*self = value`. A number that replaces a number moves field by field: it was written
    /// so just before, and reading it back whole would stall the processor.
    #[inline(always)]
    pub(crate) fn assign(&mut self, value: Datum) {
        if self.copy_number(&value) {
            std::mem::forget(value);
        } else {
            *self = value;
        }
    }

    /// Makes this a copy of `other` if both are numbers, and says whether they are.
    #[inline(always)]
    pub(crate) fn copy_number(&mut self, other: &Datum) -> bool {
        let (Self::Number { bits, slack }, &Self::Number { bits: new_bits, slack: new_slack }) =
            (self, other)
        else {
            return false;
        };
        *bits = new_bits;
        *slack = new_slack;
        true
    }

    fn clone_any(&self) -> Self {
        match self {
            &Self::Number { bits, slack } => Self::Number { bits, slack },
            &Self::Undefined(origin) => Self::Undefined(origin),
            &Self::Poison(origin) => Self::Poison(origin),
            Self::Wide(wide) => Self::Wide(wide.clone()),
            Self::Array(array) => Self::Array(array.clone()),
            Self::MemRef(memref) => Self::MemRef(memref.clone()),
            Self::Opaque(value) => Self::Opaque(value.clone()),
        }
    }
}

impl From<Array> for Datum {
    fn from(array: Array) -> Self {
        Self::Array(Arc::new(array))
    }
}

impl From<MemRef> for Datum {
    fn from(memref: MemRef) -> Self {
        Self::MemRef(Arc::new(memref))
    }
}

macro_rules! from_numbers {
    ($($number:ty => $to_bits:expr,)*) => {$(
        impl From<$number> for Datum {
            #[inline(always)]
            fn from(number: $number) -> Self {
                Self::from_bits($to_bits(number).into())
            }
        }
    )*};
}

from_numbers! {
    bool => u8::from,
    i8 => i8::cast_unsigned,
    i16 => i16::cast_unsigned,
    i32 => i32::cast_unsigned,
    i64 => i64::cast_unsigned,
    f32 => f32::to_bits,
    f64 => f64::to_bits,
}
