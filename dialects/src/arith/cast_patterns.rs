//! Canonicalization of the casts.

use num_bigint::BigInt;
use transform_ir::prelude::*;

use super::cast::*;
use super::evaluate::{input_of, uniform};
use super::int::{Int, Sign};
use super::types::element_width;
use super::{ShRSI, ShRUI};

/// After an extension with zeros the sign bit is zero, so extending it adds more zeros.
#[pattern(canonicalizes)]
fn merge_extensions(outer: ExtSI, rw: &mut Rewriter) -> Matched {
    let original = input_of::<ExtUI>(rw, outer.input(rw)).ok_or("its input is no `arith.extui`")?;
    let merged = ExtUI::create(rw, original, outer.result(rw).ty(rw));
    rw.replace_op_with(outer, merged);
    Ok(())
}

/// Cutting off a part of an extension is a shorter extension.
#[pattern(canonicalizes)]
fn shorten_extension(truncation: TruncI, rw: &mut Rewriter) -> Matched {
    let resize = truncation.input(rw).defined_by::<IntegerResize>(rw);
    let extension = resize.ok_or("its input is not extended")?;
    let original = extension.input(rw);
    let ty = truncation.result(rw).ty(rw);
    require!(element_width(original.ty(rw)) < element_width(ty), "it cuts into the original bits");
    let shorter = rw.create_like(extension, &[original], &[ty]);
    rw.replace_op_with(truncation, shorter);
    Ok(())
}

/// A shift may bring in zeros, if all the copies of the sign bit that it brings in are cut off again.
#[pattern(canonicalizes)]
fn shift_in_zeros(truncation: TruncI, rw: &mut Rewriter) -> Matched {
    let input = truncation.input(rw);
    let shift = input.defined_by::<ShRSI>(rw).ok_or("its input is no `arith.shrsi`")?;
    let ty = truncation.result(rw).ty(rw);
    let lost_bits = BigInt::from(element_width(input.ty(rw)) - element_width(ty));
    let amount: Int = uniform(shift.rhs(rw).constant(rw)).ok_or("the shift is not constant")?;
    require!(
        *amount.signed() == lost_bits,
        "the shift is not by the {lost_bits} bits that are cut off"
    );
    let high_bits = ShRUI::create(rw, shift.lhs(rw), shift.rhs(rw)).result(rw);
    let truncated = TruncI::create(rw, high_bits, ty);
    rw.replace_op_with(truncation, truncated);
    Ok(())
}

/// A round trip through a type that is at least as wide changes nothing.
#[pattern(canonicalizes)]
fn drop_index_round_trip(back: IndexConversion, rw: &mut Rewriter) -> Matched {
    let middle = back.input(rw);
    let there = middle.defined_by::<IndexConversion>(rw).filter(|it| it.name(rw) == back.name(rw));
    let original = there.ok_or("its input is no cast of the same kind")?.input(rw);
    let ty = back.result(rw).ty(rw);
    require!(original.ty(rw) == ty, "it does not lead back to the first type");
    require!(element_width(middle.ty(rw)) >= element_width(ty), "the trip loses bits");
    rw.replace_op(back, &[original]);
    Ok(())
}

/// A cast to `index` extends by itself.
#[pattern(canonicalizes)]
fn absorb_extension(cast: IndexConversion, rw: &mut Rewriter) -> Matched {
    let extended = if cast.is::<IndexCast>(rw) { input_of::<ExtSI> } else { input_of::<ExtUI> };
    let original =
        extended(rw, cast.input(rw)).ok_or("its input is not extended in the same way")?;
    cast.set_input(rw, original);
    Ok(())
}

impl IntegerToFloat {
    /// How the op reads its input.
    pub(super) fn sign(self, ir: &Ir) -> Sign {
        if self.is::<SIToFP>(ir) { Sign::Signed } else { Sign::Unsigned }
    }

    /// The most bits that the magnitude of the input has.
    pub(super) fn magnitude_bits(self, ir: &Ir) -> u32 {
        let sign_bits = u32::from(self.sign(ir) == Sign::Signed);
        element_width(self.input(ir).ty(ir)).saturating_sub(sign_bits)
    }
}

/// An integer that goes exactly into a wide float can go straight into the narrow one.
#[pattern(canonicalizes)]
fn convert_integer_once(truncation: TruncF, rw: &mut Rewriter) -> Matched {
    let wide = truncation.input(rw);
    let conversion =
        wide.defined_by::<IntegerToFloat>(rw).ok_or("its input is no converted integer")?;
    require!(truncation.rounding_mode(rw).is_none(), "a conversion has no rounding mode");
    let kind = wide.ty(rw).element_type().float_kind().filter(|kind| kind.bit_width() >= 16);
    let is_exact = kind.is_some_and(|kind| conversion.magnitude_bits(rw) <= kind.precision());
    require!(is_exact, "rounding twice may give another float than rounding once");
    let ty = truncation.result(rw).ty(rw);
    let direct = rw.create_like(conversion, &[conversion.input(rw)], &[ty]);
    rw.replace_op_with(truncation, direct);
    Ok(())
}
