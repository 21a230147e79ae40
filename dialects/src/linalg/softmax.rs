//! The softmax function as one op.

use std::ops::Range;

use transform_ir::constraints::{AnyShaped, RankedTensor};
use transform_ir::prelude::*;

use crate::destination_style::{DestinationStyle, verify_destinations};
use crate::slice::compatible_shapes;

/// Exponentiates the input, and scales it so that it sums to one along `dimension`.
#[op(
    name = "linalg.softmax",
    format = "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` \
              `outs` `(` $output `:` type($output) `)` (`->` type($normalized)^)?"
)]
pub struct Softmax {
    #[operand]
    input: AnyShaped,
    #[operand]
    output: AnyShaped,
    #[attr]
    dimension: i64,
    #[result]
    normalized: Vec<RankedTensor>,
}

#[attach]
impl DestinationStyle for Softmax {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Verify for Softmax {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_destinations(ir, **self, 1..2)?;
        let (input, output) = (self.input(ir).ty(ir), self.output(ir).ty(ir));
        let same_element = input.element_type() == output.element_type();
        ensure!(same_element, self, ir, "expects input and output to have the same element type");
        let fits = input.shape().zip(output.shape()).is_some_and(|(a, b)| compatible_shapes(a, b));
        ensure!(fits, self, ir, "incompatible output shape");
        let exists = (0..input.rank().unwrap_or(0) as i64).contains(&self.dimension(ir));
        ensure!(exists, self, ir, "incorrect dimension specified");
        Ok(())
    }
}

impl MemoryEffects for Softmax {
    fn effects(&self, ir: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        let (input, output) = (self.input(ir), self.output(ir));
        for (effect, operand) in
            [(Effect::Read, input), (Effect::Read, output), (Effect::Write, output)]
        {
            if operand.ty(ir).is_memref() {
                add(effect, Some(operand));
            }
        }
    }
}
