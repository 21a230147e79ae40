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

impl Canonicalize for Concat {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (dim, mut inputs) = (self.dim(rw), self.inputs(rw).to_vec());
        if inputs.len() == 1 {
            replace_with_cast(rw, **self, &inputs);
            return true;
        }
        if let Some(filled) = crate::linalg::fill_joined_inits(rw, *self) {
            rw.replace_op(**self, &[filled]);
            return true;
        }
        let Ok(inferred) = self.inferred_shape(rw) else { return false };
        let mut shape = inferred.clone();
        for input in &mut inputs {
            shape[dim as usize] = shape_of(rw, *input)[dim as usize];
            let ty = input.ty(rw).with_shape(&shape);
            *input = cast_to(rw, *input, ty);
        }
        if inputs != self.inputs(rw) {
            rw.set_operands(**self, &inputs);
            return true;
        }
        let declared = self.joined(rw).ty(rw);
        let precise = declared.with_shape(&inferred);
        if precise == declared || !refines(precise, declared) {
            return false;
        }
        let joined = Concat::create(rw, dim, &inputs, precise).joined(rw);
        replace_with_cast(rw, **self, &[joined]);
        true
    }
}
