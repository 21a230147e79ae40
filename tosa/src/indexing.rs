//! The ops that take the positions of elements from a tensor.

use transform_ir::prelude::*;

use crate::rules::Rules;
use crate::{Indices, Tensor};

/// Picks rows in each batch: `output[n, w, c] = values[n, indices[n, w], c]`.
#[op(
    name = "tosa.gather",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Gather {
    #[operand]
    values: Tensor,
    #[operand]
    indices: Indices,
    #[result]
    output: Tensor,
}

impl Verify for Gather {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (values, output) = (self.values(ir), self.output(ir));
        rules.same_storage(&[values, output])?;
        rules.layouts(&[(values, "NKC"), (self.indices(ir), "NW"), (output, "NWC")]).map(drop)
    }
}

/// A copy of `values` in which `output[n, indices[n, w], c] = rows[n, w, c]`. No index may repeat.
#[op(
    name = "tosa.scatter",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Scatter {
    #[operand]
    values: Tensor,
    #[operand]
    indices: Indices,
    #[operand]
    rows: Tensor,
    #[result]
    output: Tensor,
}

impl Verify for Scatter {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        let (values, rows, output) = (self.values(ir), self.rows(ir), self.output(ir));
        rules.same_storage(&[values, rows, output])?;
        let layouts = [(values, "NKC"), (self.indices(ir), "NW"), (rows, "NWC"), (output, "NKC")];
        let sizes = rules.layouts(&layouts)?;
        if let (Some(places), Some(given)) = (sizes.get('K'), sizes.get('W')) {
            ensure!(given <= places, self, ir, "cannot put {given} rows in {places} places");
        }
        Ok(())
    }
}

/// Looks each element up in a table. 16-bit elements interpolate between two entries.
#[op(
    name = "tosa.table",
    format = "operands attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached)
)]
pub struct Table {
    #[operand]
    input: Tensor,
    #[operand]
    table: Tensor,
    #[result]
    output: Tensor,
}

impl Verify for Table {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rules = Rules::of(ir, **self);
        rules.layouts(&[(self.table(ir), "_")])?;
        rules.same_shape(self.input(ir), self.output(ir))
    }
}
