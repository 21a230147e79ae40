//! Reading and writing at coordinates that another tensor lists.

use transform_ir::constraints::RankedTensor;
use transform_ir::prelude::*;

use super::{resized_splat, shape_of};

type_constraint!(pub Coordinates, "ranked tensor of signless integer or index values", |ty| {
    let element = ty.element_type();
    ty.is_ranked_tensor() && (element.is_signless_integer() || element.is_index())
});

/// The slices of `source` at the coordinates, along `gather_dims`, that `indices` lists.
#[op(
    name = "tensor.gather",
    format = "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? \
              attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "gather"
)]
pub struct Gather {
    #[operand]
    source: RankedTensor,
    #[operand]
    indices: Coordinates,
    #[attr]
    gather_dims: DenseI64,
    #[attr]
    unique: bool,
    #[result]
    gathered: RankedTensor,
}

/// A copy of `dest` with the slices of `source` written at the coordinates, along
/// `scatter_dims`, that `indices` lists.
#[op(
    name = "tensor.scatter",
    format = "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` \
              (`unique` $unique^)? attr-dict `:` functional-type(operands, results)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    no_create,
    result_name = "scatter"
)]
pub struct Scatter {
    #[operand]
    source: RankedTensor,
    #[operand]
    dest: RankedTensor,
    #[operand]
    indices: Coordinates,
    #[attr]
    scatter_dims: DenseI64,
    #[attr]
    unique: bool,
    #[result]
    updated: RankedTensor,
}

impl Scatter {
    /// Creates the op, with the promise that it requires: no two coordinates are equal.
    pub fn build(
        rw: &mut Rewriter,
        source: Value,
        dest: Value,
        indices: Value,
        dims: &[i64],
    ) -> Self {
        let mut state = OpState::new(Self::op_name(), rw.location()).results([dest.ty(rw)]);
        state.set_operand_fields(&[&[source], &[dest], &[indices]]);
        state.set(Self::SCATTER_DIMS_ATTR, dims);
        state.set(Self::UNIQUE_ATTR, true);
        Self::from_op_unchecked(rw.create(state))
    }
}

/// Checks that `slices` holds one slice of `whole` for each coordinate in `indices`.
fn verify_slices(
    ir: &Ir,
    op: Op,
    name: &str,
    dims: &[i64],
    [whole, indices, slices]: [Value; 3],
) -> VerifyResult {
    let shape = shape_of(ir, whole);
    let rank = shape.len() as i64;
    ensure!(!dims.is_empty(), op, ir, "{name} must be non-empty");
    let inside = dims.iter().all(|dim| (0..rank).contains(dim));
    ensure!(inside, op, ir, "{name} values must be non-negative and below the rank, {rank}");
    ensure!(dims.is_sorted_by(|a, b| a < b), op, ir, "{name} values must be strictly increasing");
    let Some(batch) = shape_of(ir, indices).strip_suffix(&[dims.len() as i64]) else {
        return Err(
            op.error(ir, format!("{name} length must match the size of last dimension of indices"))
        );
    };
    let expected = |indexed_size: Option<i64>| {
        let size = |(dim, &size)| if dims.contains(&dim) { indexed_size } else { Some(size) };
        let sizes = batch.iter().copied().chain((0..).zip(shape).filter_map(size));
        whole.ty(ir).with_shape(&sizes.collect::<Vec<_>>())
    };
    let (full, reduced, found) = (expected(Some(1)), expected(None), slices.ty(ir));
    ensure!(
        found == full || found == reduced,
        op,
        ir,
        "type mismatch: expected '{full}' or its rank-reduced variant '{reduced}' (got: '{found}')"
    );
    Ok(())
}

impl Verify for Gather {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let tensors = [self.source(ir), self.indices(ir), self.gathered(ir)];
        verify_slices(ir, **self, "gather_dims", self.gather_dims(ir), tensors)
    }
}

impl Verify for Scatter {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let tensors = [self.dest(ir), self.indices(ir), self.source(ir)];
        verify_slices(ir, **self, "scatter_dims", self.scatter_dims(ir), tensors)?;
        ensure!(self.unique(ir), self, ir, "requires 'unique' attribute to be set");
        Ok(())
    }
}

impl Fold for Gather {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        resized_splat(constants[0], self.gathered(rw).ty(rw)).into()
    }
}
