//! Joining tensors along a dimension.

use transform_ir::constraints::RankedTensor;
use transform_ir::prelude::*;

use super::{cast_to, refines, replace_with_cast, shape_of};
use crate::slice::compatible_shapes;

/// The inputs one after another along dimension `dim`. Their other sizes must agree.
#[op(
    name = "tensor.concat",
    format = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "concat"
)]
pub struct Concat {
    #[attr]
    dim: i64,
    #[operand]
    inputs: Vec<RankedTensor>,
    #[result]
    joined: RankedTensor,
}

impl Concat {
    /// What the inputs say of the result's shape, or the dimension on which they disagree.
    fn inferred_shape(self, ir: &Ir) -> Result<Vec<i64>, usize> {
        let size_along = |dim: usize| {
            let mut sizes = self.inputs(ir).iter().map(|&input| shape_of(ir, input)[dim]);
            if dim as i64 == self.dim(ir) {
                let add = |sum: i64, size| sum.checked_add(size).filter(|_| size != DYNAMIC);
                return Ok(sizes.try_fold(0, add).unwrap_or(DYNAMIC));
            }
            let mut known = sizes.filter(|&size| size != DYNAMIC);
            let first = known.next().unwrap_or(DYNAMIC);
            if known.all(|size| size == first) { Ok(first) } else { Err(dim) }
        };
        (0..shape_of(ir, self.joined(ir)).len()).map(size_along).collect()
    }
}

impl Verify for Concat {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let result = self.joined(ir).ty(ir);
        let shape = shape_of(ir, self.joined(ir));
        ensure!(!self.inputs(ir).is_empty(), self, ir, "requires at least one input");
        for ty in self.operand_types(ir) {
            let same_element = ty.element_type() == result.element_type();
            ensure!(
                ty.rank() == result.rank(),
                self,
                ir,
                "rank of concatenated inputs must match result rank"
            );
            ensure!(same_element, self, ir, "inputs and result element type must match");
        }
        let exists = (0..shape.len() as i64).contains(&self.dim(ir));
        ensure!(exists, self, ir, "concatenation dim must be less than the tensor rank");
        let inferred = self.inferred_shape(ir).map_err(|dim| {
            self.error(ir, format!("inputs differ in size along non-concatenated dimension {dim}"))
        })?;
        ensure!(
            compatible_shapes(&inferred, shape),
            self,
            ir,
            "result type '{result}' does not match inferred shape '{}'",
            result.with_shape(&inferred)
        );
        Ok(())
    }
}

const CONTRADICTION: &str = "the inputs contradict each other";

/// Joining one tensor gives that tensor.
#[pattern(canonicalizes)]
fn drop_concat_of_one(concat: Concat, rw: &mut Rewriter) -> Matched {
    let &[input] = concat.inputs(rw) else { return Err(refusal!("it has several inputs")) };
    replace_with_cast(rw, concat, &[input]);
    Ok(())
}

/// A size that one input knows, off the joined dimension, holds for all.
#[pattern(canonicalizes)]
fn share_sizes_among_inputs(concat: Concat, rw: &mut Rewriter) -> Matched {
    let dim = concat.dim(rw) as usize;
    let mut shape = concat.inferred_shape(rw).map_err(|_| CONTRADICTION)?;
    let mut inputs = concat.inputs(rw).to_vec();
    for input in &mut inputs {
        shape[dim] = shape_of(rw, *input)[dim];
        *input = cast_to(rw, *input, input.ty(rw).with_shape(&shape));
    }
    require!(inputs != concat.inputs(rw), "all inputs know the same sizes");
    concat.set_inputs(rw, &inputs);
    Ok(())
}

/// The result has the sizes that follow from the inputs.
#[pattern(canonicalizes)]
fn infer_joined_sizes(concat: Concat, rw: &mut Rewriter) -> Matched {
    let declared = concat.joined(rw).ty(rw);
    let precise = declared.with_shape(&concat.inferred_shape(rw).map_err(|_| CONTRADICTION)?);
    require!(
        precise != declared && refines(precise, declared),
        "the inputs say no more than the result"
    );
    let inputs = concat.inputs(rw).to_vec();
    let joined = Concat::create(rw, concat.dim(rw), &inputs, precise).joined(rw);
    replace_with_cast(rw, concat, &[joined]);
    Ok(())
}
