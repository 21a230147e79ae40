//! Folds of the casts.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};
use transform_ir::Scalar;
use transform_ir::prelude::*;

use super::cast::*;
use super::evaluate::{Element, elementwise, input_of};
use super::int::{Int, Sign};
use super::types::element_width;
use super::{FastMath, OverflowFlags};

/// The fold of one cast.
pub(super) type Folder = fn(&Cast, &mut Rewriter) -> FoldResult;

/// A cast, as its folder sees it.
pub(super) struct Cast<'a> {
    /// Where the op uses its input.
    pub slot: Use,
    pub input: Value,
    pub to: Type,
    pub constants: &'a [Option<Attr>],
}

impl Cast<'_> {
    fn evaluate<In: Element, Out: Element>(
        &self,
        convert: impl Fn(In) -> Option<Out>,
    ) -> FoldResult {
        elementwise(self.constants, self.to, |[value]| convert(value)).into()
    }

    /// Makes the op cast `original` instead.
    fn skip_to(&self, rw: &mut Rewriter, original: Value) -> FoldResult {
        rw.set_use(self.slot, original);
        FoldResult::InPlace
    }

    pub fn resize(&self, sign: Sign) -> FoldResult {
        let width = element_width(self.to);
        let from = self.constants[0].and_then(Attr::ty).map_or(0, element_width);
        if !(1..=64).contains(&from) || !(1..=64).contains(&width) {
            return self.evaluate(|int: Int| Some(int.resize(width, sign)));
        }
        let unused = 64 - from;
        self.evaluate(|int: i64| match sign {
            Sign::Signed => Some(int << unused >> unused),
            Sign::Unsigned => Some(int & (u64::MAX >> unused) as i64),
        })
    }

    pub fn to_float(&self, sign: Sign) -> FoldResult {
        self.evaluate(|int: Int| nearest_float(int.value(sign), element_width(self.to)))
    }

    pub fn to_integer(&self, sign: Sign) -> FoldResult {
        self.evaluate(|float: f64| {
            Int::exact(BigInt::from_f64(float)?, element_width(self.to), sign)
        })
    }

    /// Converts between float types if that changes no value, so that the rounding mode cannot matter.
    fn convert_exactly(&self) -> FoldResult {
        let element = self.to.element_type();
        self.evaluate(|float: Scalar| {
            let Scalar::Float(from, bits) = float else { return None };
            let to = element.float_kind()?;
            let converted = from.convert(bits, to);
            (to.convert(converted, from) == bits).then_some(Scalar::Float(to, converted))
        })
    }
}

pub(super) fn extend_signed(cast: &Cast, rw: &mut Rewriter) -> FoldResult {
    match input_of::<ExtSI>(rw, cast.input) {
        Some(original) => cast.skip_to(rw, original),
        None => cast.resize(Sign::Signed),
    }
}

pub(super) fn extend_unsigned(cast: &Cast, rw: &mut Rewriter) -> FoldResult {
    match input_of::<ExtUI>(rw, cast.input) {
        Some(original) => cast.skip_to(rw, original),
        None => cast.resize(Sign::Unsigned),
    }
}

/// No change of width touches the low bits, so a truncation can take them from the source of one.
pub(super) fn truncate(cast: &Cast, rw: &mut Rewriter) -> FoldResult {
    match input_of::<IntegerResize>(rw, cast.input) {
        Some(original) if original.ty(rw) == cast.to => original.into(),
        Some(original) if element_width(original.ty(rw)) > element_width(cast.to) => {
            // The flags made promises about bits that are no longer the input's.
            let op = TruncI::from_op_unchecked(cast.slot.owner(rw));
            op.set_overflow_flags(rw, OverflowFlags::default());
            cast.skip_to(rw, original)
        }
        _ => cast.resize(Sign::Signed),
    }
}

/// With `contract` on both, a float may keep the precision that a round trip would lose.
pub(super) fn extend_float(cast: &Cast, rw: &mut Rewriter) -> FoldResult {
    let contracts =
        |flags: Option<FastMath>| flags.is_some_and(|flags| flags.contains(FastMath::CONTRACT));
    if let Some(truncation) = cast.input.defined_by::<TruncF>(rw)
        && truncation.input(rw).ty(rw) == cast.to
        && contracts(truncation.fastmath(rw))
        && contracts(ExtF::from_op_unchecked(cast.slot.owner(rw)).fastmath(rw))
    {
        return truncation.input(rw).into();
    }
    cast.convert_exactly()
}

pub(super) fn truncate_float(cast: &Cast, rw: &mut Rewriter) -> FoldResult {
    if let Some(original) = input_of::<ExtF>(rw, cast.input)
        && holds_every_value(cast.input.ty(rw), original.ty(rw))
    {
        if original.ty(rw) == cast.to {
            return original.into();
        }
        if element_width(original.ty(rw)) > element_width(cast.to) {
            return cast.skip_to(rw, original);
        }
    }
    cast.convert_exactly()
}

pub(super) fn reinterpret(cast: &Cast, rw: &mut Rewriter) -> FoldResult {
    if cast.input.ty(rw) == cast.to {
        return cast.input.into();
    }
    if let Some(original) = input_of::<Bitcast>(rw, cast.input) {
        return cast.skip_to(rw, original);
    }
    if let Some(shared) = cast.constants[0].and_then(|dense| dense.reinterpreted(cast.to)) {
        return Some(shared).into();
    }
    cast.evaluate(|number| reinterpret_bits(number, cast.to.element_type()))
}

/// The integer or float of type `ty` that has the bits of `number`.
fn reinterpret_bits(number: Scalar, ty: Type) -> Option<Scalar> {
    let bits = match number {
        Scalar::Float(_, bits) => Int::wrapping(bits, element_width(ty)),
        _ => Int::from_scalar(number, ty)?,
    };
    match ty.float_kind() {
        Some(kind) => Some(Scalar::Float(kind, bits.value(Sign::Unsigned).to_u128()?)),
        None => bits.into_scalar(ty),
    }
}

/// The number of the wider type `wide` whose bits are those of `number`, of type `narrow`, over and
/// over. Both types are integers, or both floats.
pub(crate) fn repeat_bits(number: Attr, narrow: Type, wide: Type) -> Option<Attr> {
    let step = narrow.bit_width().filter(|&width| width > 0)?;
    let width =
        wide.bit_width().filter(|&width| width > step && width % step == 0 && width <= 128)?;
    if narrow.is_float() != wide.is_float() {
        return None;
    }
    let bits = match number.as_float_bits() {
        Some(bits) => bits,
        None => Int::read(number)?.value(Sign::Unsigned).to_u128()?,
    };
    let repeated = (0..width / step).fold(0, |all, _| all << step | bits);
    if wide.is_float() {
        return Some(Attr::float_from_bits(wide, repeated));
    }
    Int::wrapping(repeated, width).write(wide)
}

/// Whether the float type `wide` holds every value of the narrower `narrow`.
fn holds_every_value(wide: Type, narrow: Type) -> bool {
    let kinds = wide.element_type().float_kind().zip(narrow.element_type().float_kind());
    kinds.is_some_and(|(wide, narrow)| match (wide.bit_width(), narrow.bit_width()) {
        (32.., _) => true,
        // The small types are so many, and their values so few, that trying each is the plain way.
        (_, width @ ..=8) => (0..1 << width).all(|bits| {
            let before = narrow.bits_to_f64(bits);
            let after = wide.bits_to_f64(narrow.convert(bits, wide));
            before.total_cmp(&after).is_eq() || (before.is_nan() && after.is_nan())
        }),
        _ => false,
    })
}

/// An `f64` that rounds to the same float of `width` bits as `value` does.
fn nearest_float(value: BigInt, width: u32) -> Option<f64> {
    let excess = value.bits().saturating_sub(f64::MANTISSA_DIGITS.into());
    if width >= 64 || excess == 0 {
        return value.to_f64();
    }
    // Rounding to odd keeps the second rounding from seeing a tie that is not there.
    let mut magnitude = value.abs() >> excess;
    if value.trailing_zeros()? < excess {
        magnitude.set_bit(0, true);
    }
    ((magnitude << excess) * value.signum()).to_f64()
}
