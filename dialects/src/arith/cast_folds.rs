//! Folds and canonicalization of the casts.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive};
use transform_ir::prelude::*;

use super::cast::*;
use super::evaluate::{
    Element, elementwise, forward_operand, input_of, operands_of, replace, uniform,
};
use super::int::{Int, Sign};
use super::types::element_width;
use super::{FastMath, OverflowFlags, ShRSI, ShRUI};

/// A cast, as its folder sees it.
struct Cast<'a> {
    op: Op,
    input: Value,
    to: Type,
    constants: &'a [Option<Attr>],
}

impl Cast<'_> {
    fn evaluate<In: Element, Out: Element>(
        &self,
        convert: impl Fn(In) -> Option<Out>,
    ) -> FoldResult {
        elementwise(self.constants, self.to, |[value]| convert(value)).into()
    }

    fn resize(&self, sign: Sign) -> FoldResult {
        self.evaluate(|int: Int| Some(int.resize(element_width(self.to), sign)))
    }

    /// Two casts of the kind `T` in a row are one.
    fn extend<T: OpView>(&self, rw: &mut Rewriter, sign: Sign) -> FoldResult {
        match input_of::<T>(rw, self.input) {
            Some(original) => forward_operand(rw, self.op, 0, original),
            None => self.resize(sign),
        }
    }

    fn truncate(&self, rw: &mut Rewriter) -> FoldResult {
        let original = input_of::<ExtUI>(rw, self.input)
            .or_else(|| input_of::<ExtSI>(rw, self.input))
            .or_else(|| input_of::<TruncI>(rw, self.input));
        match original {
            Some(original) if original.ty(rw) == self.to => original.into(),
            Some(original) if element_width(original.ty(rw)) > element_width(self.to) => {
                // The flags made promises about bits that are no longer the input's.
                rw.set_attr(self.op, "overflowFlags", OverflowFlags::default().to_attr());
                forward_operand(rw, self.op, 0, original)
            }
            _ => self.resize(Sign::Signed),
        }
    }

    fn to_float(&self, sign: Sign) -> FoldResult {
        self.evaluate(|int: Int| nearest_float(int.value(sign), element_width(self.to)))
    }

    fn to_integer(&self, sign: Sign) -> FoldResult {
        self.evaluate(|float: f64| {
            Int::exact(BigInt::from_f64(float)?, element_width(self.to), sign)
        })
    }

    /// Converts between float types, if that changes no value.
    fn convert_exactly(&self) -> FoldResult {
        self.evaluate(|float: f64| {
            float.write(self.to.element_type()).filter(|attr| attr.as_f64() == Some(float))
        })
    }

    fn extend_float(&self, ir: &Ir) -> FoldResult {
        let contracts =
            |flags: Option<FastMath>| flags.is_some_and(|flags| flags.contains(FastMath::CONTRACT));
        if let Some(truncation) = self.input.defined_by::<TruncF>(ir)
            && truncation.input(ir).ty(ir) == self.to
            && contracts(truncation.fastmath(ir))
            && contracts(ExtF::from_op_unchecked(self.op).fastmath(ir))
        {
            return truncation.input(ir).into();
        }
        self.convert_exactly()
    }

    fn truncate_float(&self, rw: &mut Rewriter) -> FoldResult {
        if let Some(original) = input_of::<ExtF>(rw, self.input)
            && holds_every_value(self.input.ty(rw), original.ty(rw))
        {
            if original.ty(rw) == self.to {
                return original.into();
            }
            if element_width(original.ty(rw)) > element_width(self.to) {
                return forward_operand(rw, self.op, 0, original);
            }
        }
        self.convert_exactly()
    }

    fn reinterpret(&self, rw: &mut Rewriter) -> FoldResult {
        if self.input.ty(rw) == self.to {
            return self.input.into();
        }
        if let Some(original) = input_of::<Bitcast>(rw, self.input) {
            return forward_operand(rw, self.op, 0, original);
        }
        let element = self.to.element_type();
        self.evaluate(|attr: Attr| {
            let bits = match attr.as_float_bits() {
                Some(bits) => Int::wrapping(bits, element_width(element)),
                None => Int::read(attr)?,
            };
            if element.is_float() {
                Some(Attr::float_from_bits(element, bits.value(Sign::Unsigned).to_u128()?))
            } else {
                bits.write(element)
            }
        })
    }
}

/// Whether the float type `wide` is known to hold every value of the narrower `narrow`.
fn holds_every_value(wide: Type, narrow: Type) -> bool {
    element_width(wide) >= 32 && element_width(narrow) < element_width(wide)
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

macro_rules! cast_folds {
    ($($op:ident => $fold:expr,)*) => {$(
        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
                let fold: fn(&Cast, &mut Rewriter) -> FoldResult = $fold;
                let to = self.result(rw).ty(rw);
                fold(&Cast { op: **self, input: self.input(rw), to, constants }, rw)
            }
        }
    )*};
}

cast_folds! {
    ExtSI => |cast, rw| cast.extend::<ExtSI>(rw, Sign::Signed),
    ExtUI => |cast, rw| cast.extend::<ExtUI>(rw, Sign::Unsigned),
    TruncI => |cast, rw| cast.truncate(rw),
    IndexCast => |cast, _| cast.resize(Sign::Signed),
    IndexCastUI => |cast, _| cast.resize(Sign::Unsigned),
    SIToFP => |cast, _| cast.to_float(Sign::Signed),
    UIToFP => |cast, _| cast.to_float(Sign::Unsigned),
    FPToSI => |cast, _| cast.to_integer(Sign::Signed),
    FPToUI => |cast, _| cast.to_integer(Sign::Unsigned),
    ExtF => |cast, rw| cast.extend_float(rw),
    TruncF => |cast, rw| cast.truncate_float(rw),
    Bitcast => |cast, rw| cast.reinterpret(rw),
}

impl Canonicalize for ExtSI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let ty = self.result(rw).ty(rw);
        input_of::<ExtUI>(rw, self.input(rw))
            .is_some_and(|original| replace(rw, **self, |rw| ExtUI::create(rw, original, ty)))
    }
}

impl Canonicalize for TruncI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (input, ty) = (self.input(rw), self.result(rw).ty(rw));
        let is_narrower = |value: &Value| element_width(value.ty(rw)) < element_width(ty);
        if let Some(original) = input_of::<ExtSI>(rw, input).filter(is_narrower) {
            return replace(rw, **self, |rw| ExtSI::create(rw, original, ty));
        }
        if let Some(original) = input_of::<ExtUI>(rw, input).filter(is_narrower) {
            return replace(rw, **self, |rw| ExtUI::create(rw, original, ty));
        }
        // The copies of the sign bit that this shift brings in are all cut off again.
        let Some((shifted, amount)) = operands_of::<ShRSI>(rw, input) else { return false };
        let lost_bits = BigInt::from(element_width(input.ty(rw)) - element_width(ty));
        uniform::<Int>(amount.constant(rw)).is_some_and(|amount| *amount.signed() == lost_bits)
            && replace(rw, **self, |rw| {
                let high_bits = ShRUI::create(rw, shifted, amount).result(rw);
                TruncI::create(rw, high_bits, ty)
            })
    }
}

/// Drops a round trip through `T` that loses no bits, or an `Extension` that `T` does anyway.
fn simplify_index_cast<T: OpView, Extension: OpView>(rw: &mut Rewriter, op: Op) -> bool {
    let (input, ty) = (op.operand(rw, 0), op.result(rw, 0).ty(rw));
    if let Some(original) = input_of::<T>(rw, input)
        && original.ty(rw) == ty
        && element_width(input.ty(rw)) >= element_width(ty)
    {
        rw.replace_op(op, &[original]);
        return true;
    }
    input_of::<Extension>(rw, input).map(|original| rw.set_operand(op, 0, original)).is_some()
}

impl Canonicalize for IndexCast {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        simplify_index_cast::<Self, ExtSI>(rw, **self)
    }
}

impl Canonicalize for IndexCastUI {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        simplify_index_cast::<Self, ExtUI>(rw, **self)
    }
}
