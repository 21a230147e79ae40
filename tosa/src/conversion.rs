//! The ops that change the type or the scale of elements.

use transform_ir::prelude::*;

use crate::rules::{Rules, Size};
use crate::syntax::WithModes;
use crate::{Array, BlockSize, Blocks, Bytes, Integers, RoundingMode, Scales, Tensor, ZeroPoint};

/// Converts each element to another type.
#[op(
    name = "tosa.cast",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, SameOperandsAndResultShape)
)]
pub struct Cast {
    #[operand]
    input: Tensor,
    #[result]
    output: Tensor,
}

/// `value * multiplier >> shift`, computed in 64 bits and rounded. It is what `tosa.rescale` lowers to.
#[op(
    name = "tosa.apply_scale",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, Elementwise)
)]
pub struct ApplyScale {
    #[operand]
    value: Integers,
    #[operand]
    multiplier: Integers,
    #[operand]
    shift: Bytes,
    /// How the shift rounds.
    #[attr]
    rounding_mode: RoundingMode,
    #[result]
    output: Integers,
}

/// Quantizes integers anew: `((input - input_zp) * multiplier >> shift) + output_zp`, saturated.
#[op(
    name = "tosa.rescale",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Rescale {
    #[operand]
    input: Tensor,
    #[operand]
    multiplier: RankedTensor,
    #[operand]
    shift: RankedTensor,
    #[operand]
    input_zp: ZeroPoint,
    #[operand]
    output_zp: ZeroPoint,
    /// Whether the multipliers have 32 bits, and not 16.
    #[attr]
    scale32: Bool,
    /// How the shift rounds.
    #[attr]
    rounding_mode: RoundingMode,
    /// Whether each position in the last dimension has its own multiplier and shift.
    #[attr]
    per_channel: Bool,
    /// Whether the input has no sign.
    #[attr]
    input_unsigned: Bool,
    /// Whether the output has no sign.
    #[attr]
    output_unsigned: Bool,
    #[result]
    output: Tensor,
}

impl Verify for Rescale {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (input, output) = (self.input(ir), self.output(ir));
        verify_range(rules, input, self.input_zp(ir), *self.input_unsigned(ir))?;
        verify_range(rules, output, self.output_zp(ir), *self.output_unsigned(ir))?;
        rules.same_shape(input, output)?;

        let channels = match rules.sizes(input) {
            None => None,
            Some(_) if !*self.per_channel(ir) => Some(1),
            Some(sizes) => *sizes.last().ok_or_else(|| {
                self.error(ir, "requires input to be at least rank 1 when per_channel is true")
            })?,
        };
        let multiplier_width = if *self.scale32(ir) { 32 } else { 16 };
        for (list, width) in [(self.multiplier(ir), multiplier_width), (self.shift(ir), 8)] {
            let ty = list.ty(ir);
            let fits = ty.element_type() == Type::integer(width);
            ensure!(fits, self, ir, "expects '{ty}' to have elements of type 'i{width}'");
            rules.shape(list, &[channels])?;
        }
        Ok(())
    }
}

/// Checks one side of a `tosa.rescale`. There, unsigned 16-bit numbers may also be centred.
fn verify_range(rules: Rules, tensor: Value, zero_point: Value, is_unsigned: bool) -> VerifyResult {
    let Rules { ir, op } = rules;
    let ty = rules.stored(tensor);
    ensure!(ty.is_integer(), op, ir, "expects integer elements, got '{ty}'");
    let bits = rules.scalar(zero_point).and_then(Attr::as_i64);
    let is_centre = ty.bit_width() == Some(16) && bits.is_some_and(|it| it as u16 == 0x8000);
    match is_unsigned && is_centre {
        true => rules.same_storage(&[tensor, zero_point]),
        false => rules.zero_point(tensor, zero_point),
    }
}

/// Cuts the last dimension into blocks, and gives each narrow elements and a scale that they share.
#[op(
    name = "tosa.cast_to_block_scaled",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct CastToBlockScaled {
    #[operand]
    input: Array,
    /// The length of a block.
    #[attr]
    block_size: BlockSize,
    #[result]
    output_data: Blocks,
    #[result]
    output_scale: Scales,
}

impl Verify for CastToBlockScaled {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let tensors = [self.input(ir), self.output_data(ir), self.output_scale(ir)];
        verify_block_cast(Rules::of(ir, **self), self.block_size(ir), tensors)
    }
}

/// Multiplies each block of narrow elements by its scale.
#[op(
    name = "tosa.cast_from_block_scaled",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct CastFromBlockScaled {
    #[operand]
    data: Blocks,
    #[operand]
    scale: Scales,
    /// The length of a block.
    #[attr]
    block_size: BlockSize,
    #[result]
    output: Array,
}

impl Verify for CastFromBlockScaled {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let tensors = [self.output(ir), self.data(ir), self.scale(ir)];
        verify_block_cast(Rules::of(ir, **self), self.block_size(ir), tensors)
    }
}

fn verify_block_cast(rules: Rules, block: BlockSize, tensors: [Value; 3]) -> VerifyResult {
    let [plain, data, scales] = tensors;
    rules.same_shape(plain, data)?;
    let Some(mut sizes) = rules.sizes(data).or_else(|| rules.sizes(plain)) else { return Ok(()) };
    let length = sizes.pop().flatten();
    let count = rules.size(scales, sizes.len());
    sizes.push(None);
    rules.shape(scales, &sizes)?;
    verify_blocks(rules, block, length, count)
}

/// Checks that a row of `length` elements is `count` whole blocks.
pub(crate) fn verify_blocks(
    rules: Rules,
    block: BlockSize,
    length: Size,
    count: Size,
) -> VerifyResult {
    let Rules { ir, op } = rules;
    let Some(length) = length else { return Ok(()) };
    let block = block as i128;
    ensure!(length % block == 0, op, ir, "cannot cut {length} elements into blocks of {block}");
    let needed = length / block;
    let fits = count.is_none_or(|count| count == needed);
    ensure!(fits, op, ir, "expects {needed} scales for each row of {length} elements");
    Ok(())
}
