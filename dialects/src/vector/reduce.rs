//! Reductions and scans.

use transform_ir::prelude::*;

use super::types::{RankedVector, Vector, dims, mask_for, vector_or_scalar, verify_type};
use super::{CombiningKind, Maskable};
use crate::arith::FastMath;

/// Combines all elements of a vector of rank 0 or 1, and `acc` if it is given.
#[op(
    name = "vector.reduction",
    format = "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` type($dest)",
    same_type(dest, acc),
    traits(Pure)
)]
pub struct Reduction {
    #[attr]
    kind: CombiningKind,
    #[operand]
    vector: Vector,
    #[operand]
    acc: Option<AnyType>,
    #[attr(default)]
    fastmath: FastMath,
    #[result]
    dest: AnyType,
}

impl Verify for Reduction {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let source = self.vector(ir).ty(ir);
        let rank = source.rank().unwrap_or_default();
        ensure!(rank <= 1, self, ir, "unsupported reduction rank: {rank}");
        verify_type(ir, **self, "result", self.dest(ir), source.element_type())?;
        self.kind(ir).verify_element(ir, **self, source.element_type())
    }
}

#[attach]
impl Maskable for Reduction {
    fn mask_type(&self, ir: &Ir) -> Type {
        mask_for(self.vector(ir).ty(ir))
    }
}

/// Combines the elements of a vector along some of its dimensions, and then with `acc`.
#[op(
    name = "vector.multi_reduction",
    format = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)",
    same_type(dest, acc),
    traits(Pure)
)]
pub struct MultiReduction {
    #[attr]
    kind: CombiningKind,
    #[operand]
    source: RankedVector,
    #[operand]
    acc: AnyType,
    #[attr]
    reduction_dims: DenseI64,
    #[result]
    dest: AnyType,
}

impl Verify for MultiReduction {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let source = self.source(ir).ty(ir);
        let mut kept: Vec<_> = dims(source).into_iter().map(Some).collect();
        for &dim in self.reduction_dims(ir) {
            match usize::try_from(dim).ok().and_then(|dim| kept.get_mut(dim)) {
                Some(reduced) => *reduced = None,
                None => {
                    return Err(
                        self.error(ir, format!("'{source}' has no dimension {dim} to reduce"))
                    );
                }
            }
        }
        let kept: Vec<_> = kept.into_iter().flatten().collect();
        verify_type(
            ir,
            **self,
            "destination",
            self.dest(ir),
            vector_or_scalar(&kept, source.element_type()),
        )
    }
}

#[attach]
impl Maskable for MultiReduction {
    fn mask_type(&self, ir: &Ir) -> Type {
        mask_for(self.source(ir).ty(ir))
    }
}

/// The running combination of elements along one dimension, and its last value.
#[op(
    name = "vector.scan",
    format = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
    same_type(source, dest),
    same_type(initial_value, accumulated_value),
    traits(Pure)
)]
pub struct Scan {
    #[attr]
    kind: CombiningKind,
    #[operand]
    source: RankedVector,
    #[operand]
    initial_value: Vector,
    #[attr]
    reduction_dim: i64,
    /// Whether each element counts toward its own position.
    #[attr]
    inclusive: Bool,
    #[result]
    dest: RankedVector,
    #[result]
    accumulated_value: Vector,
}

impl Verify for Scan {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, dim) = (self.source(ir).ty(ir), self.reduction_dim(ir));
        let mut shape = source.shape().unwrap_or_default().to_vec();
        let rank = shape.len() as i64;
        ensure!(
            (0..rank).contains(&dim),
            self,
            ir,
            "reduction dimension {dim} has to be in [0, {rank})"
        );
        shape.remove(dim as usize);
        let is_compatible = self.initial_value(ir).ty(ir).shape() == Some(&shape);
        ensure!(is_compatible, self, ir, "expected an initial value of shape {shape:?}");
        self.kind(ir).verify_element(ir, **self, source.element_type())
    }
}
