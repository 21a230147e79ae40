//! The ops that rearrange the elements of tensors.

use transform_ir::prelude::*;

use crate::rules::{Rules, Size, length_of};
use crate::{Array, Scalar, ShapeType, Tensor};

/// Makes a tensor of the elements of another, which has at least one dimension.
#[op(
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
#[members(
    /// Puts a border of one number around a tensor.
    Pad(name = "tosa.pad") {
        /// For each dimension, how much goes before and how much after.
        #[operand]
        padding: ShapeType,
        #[operand]
        pad_const: Scalar,
    },
    /// Turns one dimension back to front.
    Reverse(name = "tosa.reverse") {
        /// The dimension.
        #[attr]
        axis: i32,
    },
    /// A box out of a tensor.
    Slice(name = "tosa.slice") {
        #[operand]
        start: ShapeType,
        #[operand]
        size: ShapeType,
    },
    /// Repeats a tensor along each dimension.
    Tile(name = "tosa.tile") {
        /// How often.
        #[operand]
        multiples: ShapeType,
    },
    /// Reorders the dimensions.
    Transpose(name = "tosa.transpose", traits(SameOperandsAndResultElementType)) {
        /// For each dimension of the result, that of the input.
        #[attr]
        perms: DenseI32,
    },
)]
pub struct Rearrangement {
    #[operand]
    input: Array,
    #[result]
    output: Array,
}

/// In a list of sizes, one that is only known at run time.
const UNKNOWN: i128 = -1;

/// Checks that the op keeps the type of the elements and their rank, which it gives if that is known.
fn kept_rank(rules: Rules) -> Result<Option<usize>, Diagnostic> {
    let tensors = [rules.op.operand(rules.ir, 0), rules.op.result(rules.ir, 0)];
    rules.same_storage(&tensors)?;
    rules.same_rank(&tensors)
}

/// The `entries` that are known, none of which may be below `least`.
fn known_entries(rules: Rules, entries: Vec<Size>, least: i128) -> Result<Vec<Size>, Diagnostic> {
    let known: Vec<Size> = entries.iter().map(|entry| entry.filter(|&it| it != UNKNOWN)).collect();
    let are_valid = known.iter().flatten().all(|&entry| entry >= least);
    ensure!(
        are_valid,
        rules.op,
        rules.ir,
        "expects each entry of its shape to be -1 or at least {least}"
    );
    Ok(known)
}

impl Verify for Pad {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let input = self.input(ir);
        rules.same_storage(&[input, self.pad_const(ir)])?;
        let length = kept_rank(rules)?.map(|rank| 2 * rank);
        let padding = known_entries(rules, rules.entries(self.padding(ir), length)?, 0)?;
        let Some(sizes) = rules.sizes(input) else { return Ok(()) };
        let padded = |(size, pair): (Size, &[Size])| Some(pair[0]? + size? + pair[1]?);
        let padded: Vec<Size> = sizes.into_iter().zip(padding.chunks(2)).map(padded).collect();
        rules.shape(self.output(ir), &padded)
    }
}

impl Verify for Reverse {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        kept_rank(rules)?;
        rules.axis(self.axis(ir), self.input(ir))?;
        rules.axis(self.axis(ir), self.output(ir)).map(drop)
    }
}

impl Verify for Slice {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let rank = kept_rank(rules)?;
        rules.entries(self.start(ir), rank)?;
        rules.entries(self.size(ir), rank).map(drop)
    }
}

impl Verify for Tile {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let multiples = rules.entries(self.multiples(ir), kept_rank(rules)?)?;
        known_entries(rules, multiples, 1).map(drop)
    }
}

impl Verify for Transpose {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let order = self.perms(ir);
        let mut sorted = order.to_vec();
        sorted.sort_unstable();
        let rank = kept_rank(rules)?.unwrap_or(order.len());
        let is_permutation = sorted.into_iter().eq(0..rank as i32);
        ensure!(is_permutation, self, ir, "expected valid permutation indices for rank {rank}");
        let Some(sizes) = rules.sizes(self.input(ir)) else { return Ok(()) };
        let reordered: Vec<Size> = order.iter().map(|&dim| sizes[dim as usize]).collect();
        rules.shape(self.output(ir), &reordered)
    }
}

/// The same elements in the same order, with other sizes.
#[op(
    name = "tosa.reshape",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Reshape {
    #[operand]
    input: Tensor,
    /// The new sizes. One may be -1, and is then whatever fits.
    #[operand]
    shape: ShapeType,
    #[result]
    output: Tensor,
}

impl Verify for Reshape {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (input, output) = (self.input(ir), self.output(ir));
        rules.same_elements(&[input, output])?;
        let entries = rules.entries(self.shape(ir), output.ty(ir).rank())?;
        let open = entries.iter().filter(|&&entry| entry == Some(UNKNOWN)).count();
        ensure!(open <= 1, self, ir, "expected at most one target dimension to be -1");
        let sizes = known_entries(rules, entries, 0)?;
        rules.shape(output, &sizes)?;

        let Some(count) = input.ty(ir).num_elements().map(i128::from) else { return Ok(()) };
        let declared = rules.sizes(output).unwrap_or_default();
        let sizes: Vec<Size> = sizes.into_iter().zip(declared).map(|(a, b)| a.or(b)).collect();
        let product = sizes.iter().flatten().fold(1, |all: i128, &size| all.saturating_mul(size));
        let is_complete = sizes.len() == length_of(self.shape(ir).ty(ir)) && !sizes.contains(&None);
        let fits = if is_complete { product == count } else { product <= count };
        ensure!(fits, self, ir, "cannot reshape {count} elements into {product}");
        Ok(())
    }
}

/// Joins tensors along one dimension.
#[op(
    name = "tosa.concat",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached, SameOperandsAndResultElementType)
)]
pub struct Concat {
    #[operand]
    inputs: Vec<Array>,
    /// The dimension.
    #[attr]
    axis: i32,
    #[result]
    output: Array,
}

impl Verify for Concat {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (inputs, output) = (self.inputs(ir), self.output(ir));
        ensure!(!inputs.is_empty(), self, ir, "expects at least one input");
        let Some(&model) = inputs.iter().find(|input| input.ty(ir).rank().is_some()) else {
            return Ok(());
        };
        let axis = rules.axis(self.axis(ir), model)?;
        let mut joint = rules.sizes(model).unwrap_or_default();
        for &input in inputs {
            joint[axis] = None;
            rules.shape(input, &joint)?;
            for (known, size) in joint.iter_mut().zip(rules.sizes(input).unwrap_or_default()) {
                *known = known.or(size);
            }
        }
        joint[axis] = inputs.iter().map(|&input| rules.size(input, axis)).sum();
        rules.shape(output, &joint)
    }
}
