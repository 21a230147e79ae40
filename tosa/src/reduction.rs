//! The ops that combine the elements along one dimension.

use transform_ir::prelude::*;

use crate::rules::Rules;
use crate::syntax::WithModes;
use crate::{Array, NanMode, Tensor};

/// Combines the elements along one dimension, which is left with the size 1.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, SameOperandsAndResultElementType)
)]
#[members(
    /// Whether all elements along a dimension are true.
    ReduceAll(name = "tosa.reduce_all"),
    /// Whether some element along a dimension is true.
    ReduceAny(name = "tosa.reduce_any"),
    /// The sum along a dimension.
    ReduceSum(name = "tosa.reduce_sum"),
    /// The product along a dimension.
    ReduceProduct(name = "tosa.reduce_product"),
    /// The greatest element along a dimension.
    ReduceMax(
        name = "tosa.reduce_max",
        format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)"
    ) {
        /// What to do with NaN.
        #[attr(default)]
        nan_mode: NanMode,
    },
    /// The least element along a dimension.
    ReduceMin(
        name = "tosa.reduce_min",
        format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)"
    ) {
        /// What to do with NaN.
        #[attr(default)]
        nan_mode: NanMode,
    },
)]
pub struct Reduction {
    #[operand]
    input: Array,
    /// The dimension.
    #[attr]
    axis: i32,
    #[result]
    output: Array,
}

impl Verify for Reduction {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (input, output) = (self.input(ir), self.output(ir));
        rules.axis(self.axis(ir), input)?;
        let axis = rules.axis(self.axis(ir), output)?;
        let Some(mut sizes) = rules.sizes(input).or_else(|| rules.sizes(output)) else {
            return Ok(());
        };
        sizes[axis] = Some(1);
        rules.shape(output, &sizes)
    }
}

/// Where the greatest element along a dimension is. The result lacks that dimension.
#[op(
    name = "tosa.argmax",
    format = "operands `` custom<WithModes>(attr-dict) `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct ArgMax {
    #[operand]
    input: Array,
    /// The dimension.
    #[attr]
    axis: i32,
    /// What to do with NaN.
    #[attr(default)]
    nan_mode: NanMode,
    #[result]
    output: Tensor,
}

impl Verify for ArgMax {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (input, output) = (self.input(ir), self.output(ir));
        let is_integer = output.ty(ir).element_type().is_integer();
        ensure!(is_integer, self, ir, "result tensor is not of integer type");
        let axis = rules.axis(self.axis(ir), input)?;
        let Some(mut sizes) = rules.sizes(input) else { return Ok(()) };
        sizes.remove(axis);
        rules.shape(output, &sizes)
    }
}
