//! Integer and float attributes.

use std::sync::OnceLock;

use num_traits::ToPrimitive;

use super::{Attr, AttrKind, BigInt, FloatKind, Type};

impl Attr {
    /// `true` or `false`
    pub fn bool(value: bool) -> Self {
        Self::integer(Type::i1(), value.into())
    }

    /// `value : index`
    pub fn index(value: i64) -> Self {
        // Tiling asks for the same few sizes and offsets all the time.
        static SMALL: [OnceLock<Attr>; 257] = [const { OnceLock::new() }; 257];
        let intern = || Self::integer(Type::index(), value);
        let slot = usize::try_from(value).ok().and_then(|value| SMALL.get(value));
        slot.map_or_else(intern, |slot| *slot.get_or_init(intern))
    }

    /// `value : i64`
    pub fn i64(value: i64) -> Self {
        Self::integer(Type::i64(), value)
    }

    /// `value : i32`
    pub fn i32(value: i32) -> Self {
        Self::integer(Type::i32(), value.into())
    }

    /// An integer of an integer type or `index`, wrapped to the type's width.
    pub fn integer(ty: Type, value: i64) -> Self {
        let value = match (ty.storage_width(), ty.is_unsigned_integer()) {
            (0, _) => 0,
            (64.., true) if value < 0 => return Self::big_integer(ty, value.into()),
            (64.., _) => value,
            (width, true) => value & (i64::MAX >> (63 - width)),
            (width, false) => value << (64 - width) >> (64 - width),
        };
        Self::new(AttrKind::Integer { ty, value })
    }

    /// An integer of any size, wrapped to the type's width.
    pub fn big_integer(ty: Type, mut value: BigInt) -> Self {
        let (width, is_unsigned) = (u64::from(ty.storage_width()), ty.is_unsigned_integer());
        if value.bits() >= width || (is_unsigned && value < BigInt::ZERO) {
            let modulus = BigInt::from(1) << width;
            value &= &modulus - 1;
            if !is_unsigned && width > 0 && value.bit(width - 1) {
                value -= modulus;
            }
        }
        Self::new(match value.to_i64() {
            Some(value) => AttrKind::Integer { ty, value },
            None => AttrKind::BigInteger { ty, value: &value },
        })
    }

    /// The value of a float type that is nearest to `value`.
    pub fn float(ty: Type, value: f64) -> Self {
        Self::float_from_bits(ty, ty.float_kind().unwrap_or(FloatKind::F64).bits_from_f64(value))
    }

    /// The value of a float type that has these bits.
    pub fn float_from_bits(ty: Type, bits: u128) -> Self {
        let unused_bits = 128 - ty.storage_width().clamp(1, 128);
        Self::new(AttrKind::Float { ty, bits: bits & (u128::MAX >> unused_bits) })
    }

    /// The value of `true` or `false`.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        match *self.kind() {
            AttrKind::Integer { ty, value } if ty == Type::i1() => Some(value != 0),
            _ => None,
        }
    }

    /// The value of an integer, if it fits. It is sign-extended unless its type is unsigned.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        match *self.kind() {
            AttrKind::Integer { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The value of any integer. It is sign-extended unless its type is unsigned.
    pub fn as_big_integer(self) -> Option<BigInt> {
        match *self.kind() {
            AttrKind::BigInteger { value, .. } => Some(value.clone()),
            _ => self.as_i64().map(BigInt::from),
        }
    }

    /// Whether this is an integer of any size, `true` or `false`.
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), AttrKind::Integer { .. } | AttrKind::BigInteger { .. })
    }

    /// The `f64` nearest to a float.
    pub fn as_f64(self) -> Option<f64> {
        Some(self.ty()?.float_kind()?.bits_to_f64(self.as_float_bits()?))
    }

    /// The bits of a float.
    pub fn as_float_bits(self) -> Option<u128> {
        match *self.kind() {
            AttrKind::Float { bits, .. } => Some(bits),
            _ => None,
        }
    }
}
