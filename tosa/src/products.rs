//! Products of matrices, and Fourier transforms.

use transform_ir::prelude::*;

use crate::conversion::verify_blocks;
use crate::rules::Rules;
use crate::syntax::WithModes;
use crate::types::quantized_storage;
use crate::{BlockSize, Blocks, Scales, Tensor, ZeroPoint};

/// Multiplies two matrices in each batch, after taking a zero point from the elements of each.
#[op(
    name = "tosa.matmul",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct MatMul {
    #[operand]
    a: Tensor,
    #[operand]
    b: Tensor,
    #[operand]
    a_zp: ZeroPoint,
    #[operand]
    b_zp: ZeroPoint,
    #[result]
    output: Tensor,
}

impl Verify for MatMul {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (a, b) = (self.a(ir), self.b(ir));
        rules.layouts(&[(a, "___"), (b, "___"), (self.output(ir), "___")])?;
        let width = |it: Value| quantized_storage(it.ty(ir).element_type()).map(Type::bit_width);
        ensure!(
            width(a) == width(b),
            self,
            ir,
            "expects both factors to be quantized alike, or neither"
        );
        rules.zero_point(a, self.a_zp(ir))?;
        rules.zero_point(b, self.b_zp(ir))
    }
}

/// Multiplies `a` by the transpose of `b` in each batch. Their rows are in blocks that share a scale.
#[op(
    name = "tosa.matmul_t_block_scaled",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct MatMulTBlockScaled {
    #[operand]
    a: Blocks,
    #[operand]
    a_scale: Scales,
    /// It may have one matrix for all batches.
    #[operand]
    b: Blocks,
    #[operand]
    b_scale: Scales,
    /// The length of a block.
    #[attr]
    block_size: BlockSize,
    #[result]
    output: Tensor,
}

impl Verify for MatMulTBlockScaled {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (a, b) = (self.a(ir), self.b(ir));
        let (a_scale, b_scale) = (self.a_scale(ir), self.b_scale(ir));
        rules.same_elements(&[a, b])?;
        let factors = [(a, "NHC"), (a_scale, "NHS"), (b, "DWC"), (b_scale, "DWS")];
        let sizes = rules.layouts(&[&factors[..], &[(self.output(ir), "NHW")]].concat())?;
        if let (Some(batches), Some(found)) = (sizes.get('N'), sizes.get('D')) {
            let fits = found == batches || found == 1;
            ensure!(fits, self, ir, "expects 1 or {batches} matrices in 'b', got {found}");
        }
        verify_blocks(rules, self.block_size(ir), sizes.get('C'), sizes.get('S'))
    }
}

/// The discrete Fourier transform of each image in a batch. Its sides are powers of two.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, SameOperandsAndResultElementType)
)]
#[members(
    /// The discrete Fourier transform of each complex image in a batch, or its inverse.
    Fft2D(name = "tosa.fft2d", traits(SameOperandsAndResultShape)) {
        #[operand]
        input_imag: Tensor,
        /// Whether it is the inverse, which is not normalized.
        #[attr]
        inverse: Bool,
    },
    /// The discrete Fourier transform of each real image in a batch, less the columns that mirror others.
    RFft2D(name = "tosa.rfft2d"),
)]
pub struct Fourier {
    #[operand]
    input_real: Tensor,
    /// Whether the rounding error of an element has to be small next to its own terms.
    #[attr(default = Bool(false), optional)]
    local_bound: Bool,
    #[result]
    output_real: Tensor,
    #[result]
    output_imag: Tensor,
}

impl Verify for Fourier {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let is_float = rules.stored(self.input_real(ir)).is_float();
        ensure!(is_float, self, ir, "requires a floating point type");
        let inputs = self.operands(ir).iter().map(|&input| (input, "NHW"));
        let outputs = self.results(ir).map(|output| (output, "NHV"));
        let sizes = rules.layouts(&inputs.chain(outputs).collect::<Vec<_>>())?;
        for side in [sizes.get('H'), sizes.get('W')].into_iter().flatten() {
            ensure!(
                side.count_ones() == 1,
                self,
                ir,
                "expects a side of {side} to be a power of two"
            );
        }
        let Some(width) = sizes.get('W').filter(|_| self.is::<RFft2D>(ir)) else { return Ok(()) };
        let kept = [None, None, Some(width / 2 + 1)];
        self.results(ir).try_for_each(|output| rules.shape(output, &kept))
    }
}
