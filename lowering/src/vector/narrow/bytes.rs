//! Integers of 2 or 4 bits, of which a whole number fill each byte.

use transform_dialects::arith;
use transform_dialects::vector::types::{dims, vector_of};
use transform_dialects::vector::{BitCast, Deinterleave, Interleave, Transpose};
use transform_ir::prelude::*;

use super::{RewriteNarrowTypes, check_whole_bytes, width};
use crate::vector::parts::splat;

/// The bytes that hold a vector of type `ty`.
fn packed_type(ty: Type) -> Result<Type, Refusal> {
    require!(matches!(width(ty), 2 | 4), "the elements have neither 2 nor 4 bits");
    let per_byte = 8 / width(ty);
    let mut shape = dims(ty);
    let row = shape.last_mut().filter(|row| row.size % per_byte == 0);
    row.ok_or("a row is not a whole number of bytes")?.size /= per_byte;
    Ok(vector_of(&shape, Type::i8()))
}

/// The `bits` bits of each byte from bit `first` on, extended to a byte.
fn field(rw: &mut Rewriter, bytes: Value, first: i64, bits: i64, is_signed: bool) -> Value {
    let ty = bytes.ty(rw);
    let above = 8 - first - bits;
    let mut field = bytes;
    if is_signed {
        if above > 0 {
            let distance = splat(rw, ty, above);
            field = arith::ShLI::create(rw, field, distance).result(rw);
        }
        let distance = splat(rw, ty, 8 - bits);
        return arith::ShRSI::create(rw, field, distance).result(rw);
    }
    if first > 0 {
        let distance = splat(rw, ty, first);
        field = arith::ShRUI::create(rw, field, distance).result(rw);
    }
    if above > 0 {
        let mask = splat(rw, ty, (1 << bits) - 1);
        field = arith::AndI::create(rw, field, mask).result(rw);
    }
    field
}

/// A conversion from narrow integers is one from bytes, each of which is a field of the packed ones.
#[pattern(
    set = RewriteNarrowTypes,
    benefit = 2,
    on(arith::ExtSI, arith::ExtUI, arith::SIToFP, arith::UIToFP)
)]
fn unpack_bytes(conversion: Op, rw: &mut Rewriter) -> Matched {
    let source = conversion.operand(rw, 0);
    let ty = conversion.result(rw, 0).ty(rw);
    check_whole_bytes(ty)?;
    let packed = packed_type(source.ty(rw))?;
    let bits = width(source.ty(rw));
    let is_signed = conversion.is::<arith::ExtSI>(rw) || conversion.is::<arith::SIToFP>(rw);

    let bytes = BitCast::create(rw, source, packed).result(rw);
    let mut fields: Vec<Value> =
        (0..8 / bits).map(|number| field(rw, bytes, number * bits, bits, is_signed)).collect();
    while fields.len() > 1 {
        let (low, high) = fields.split_at(fields.len() / 2);
        fields = low
            .iter()
            .zip(high)
            .map(|(&even, &odd)| Interleave::create(rw, even, odd).result(rw))
            .collect();
    }
    let result = match fields[0] {
        unpacked if unpacked.ty(rw) == ty => unpacked,
        unpacked => rw.create_like(conversion, &[unpacked], &[ty]).result(rw, 0),
    };
    rw.replace_op(conversion, &[result]);
    Ok(())
}

/// A truncation to 4 bits puts each odd lane above the even one before it.
#[pattern(set = RewriteNarrowTypes, benefit = 2)]
fn pack_nibbles(truncation: arith::TruncI, rw: &mut Rewriter) -> Matched {
    let mut source = truncation.input(rw);
    let ty = truncation.result(rw).ty(rw);
    check_whole_bytes(source.ty(rw))?;
    require!(width(ty) == 4, "the elements do not have 4 bits");
    let packed = packed_type(ty)?;

    if width(source.ty(rw)) > 8 {
        source = arith::TruncI::create(rw, source, ty.with_element_type(Type::i8())).result(rw);
    }
    let halves = Deinterleave::create(rw, source);
    let mask = splat(rw, packed, 0xF);
    let low = arith::AndI::create(rw, halves.res1(rw), mask).result(rw);
    let distance = splat(rw, packed, 4);
    let high = arith::ShLI::create(rw, halves.res2(rw), distance).result(rw);
    let bytes = arith::OrI::create(rw, low, high).result(rw);
    let result = BitCast::create(rw, bytes, ty);
    rw.replace_op_with(truncation, result);
    Ok(())
}

/// A transpose of narrow integers moves them as bytes.
#[pattern(set = RewriteNarrowTypes)]
fn transpose_bytes(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    let source = transpose.vector(rw);
    let narrow = source.ty(rw);
    let is_narrow = narrow.element_type().is_signless_integer() && width(narrow) < 8;
    require!(is_narrow, "the elements are no signless integers below 8 bits");
    let bytes = arith::ExtSI::create(rw, source, narrow.with_element_type(Type::i8())).result(rw);
    let moved = Transpose::build(rw, bytes, transpose.permutation(rw)).result(rw);
    let result = arith::TruncI::create(rw, moved, transpose.result(rw).ty(rw));
    rw.replace_op_with(transpose, result);
    Ok(())
}
