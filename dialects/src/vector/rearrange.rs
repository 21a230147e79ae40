//! Ops that move the elements or bits of vectors about.

use transform_ir::prelude::*;

use super::types::{Dim, FixedVector, RankedVector, Vector, dims, vector_of, verify_type};

/// The same elements in another shape.
#[op(
    name = "vector.shape_cast",
    format = "$source attr-dict `:` type($source) `to` type($result)",
    traits(Pure, SameOperandsAndResultElementType)
)]
pub struct ShapeCast {
    #[operand]
    source: Vector,
    #[result]
    result: Vector,
}

impl Verify for ShapeCast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        let is_same_size = source.num_elements() == result.num_elements();
        ensure!(
            is_same_size,
            self,
            ir,
            "has different numbers of elements in '{source}' and '{result}'"
        );
        let scalable = |ty: Type| ty.scalable_dims().iter().filter(|&&flag| flag).count();
        let is_same_scale = scalable(source) == scalable(result);
        ensure!(
            is_same_scale,
            self,
            ir,
            "has different numbers of scalable dimensions in '{source}' and '{result}'"
        );
        Ok(())
    }
}

/// The same bits, with those of each innermost row read as another element type.
#[op(
    name = "vector.bitcast",
    format = "$source attr-dict `:` type($source) `to` type($result)",
    traits(Pure)
)]
pub struct BitCast {
    #[operand]
    source: Vector,
    #[result]
    result: Vector,
}

/// The number of bits in the innermost row of a vector.
pub(super) fn row_bits(vector: Type) -> i128 {
    let length = vector.shape().and_then(<[i64]>::last).copied().unwrap_or(1);
    i128::from(length) * i128::from(vector.element_type().storage_width())
}

impl Verify for BitCast {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, result) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        ensure!(
            source.rank() == result.rank(),
            self,
            ir,
            "expected source and result of the same rank"
        );
        let rows = |ty: Type| ty.shape().and_then(<[i64]>::split_last).map(|(_, outer)| outer);
        ensure!(
            rows(source) == rows(result),
            self,
            ir,
            "dimension size mismatch: only the last may differ"
        );
        let is_same_width = row_bits(source) == row_bits(result);
        ensure!(
            is_same_width,
            self,
            ir,
            "source/result bitwidth of the minor 1-D vectors must be equal"
        );
        Ok(())
    }
}

/// A vector with its dimensions reordered: dimension `i` of the result is `permutation[i]`.
#[op(
    name = "vector.transpose",
    format = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
    traits(Pure)
)]
pub struct Transpose {
    #[operand]
    vector: Vector,
    #[attr]
    permutation: DenseI64,
    #[result]
    result: Vector,
}

impl Verify for Transpose {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (source, permutation) = (self.vector(ir).ty(ir), self.permutation(ir));
        let mut unused: Vec<Option<Dim>> = dims(source).into_iter().map(Some).collect();
        let permuted: Option<Vec<Dim>> = permutation
            .iter()
            .map(|&index| unused.get_mut(usize::try_from(index).ok()?)?.take())
            .collect();
        let Some(permuted) = permuted.filter(|permuted| permuted.len() == unused.len()) else {
            return Err(self.error(
                ir,
                format!("{permutation:?} is not a permutation of the dimensions of '{source}'"),
            ));
        };
        verify_type(
            ir,
            **self,
            "result",
            self.result(ir),
            vector_of(&permuted, source.element_type()),
        )
    }
}

/// Picks rows of two vectors, which are numbered as if the vectors were joined. -1 picks poison.
#[op(
    name = "vector.shuffle",
    format = "operands $mask attr-dict `:` type(operands)",
    infer_types,
    traits(Pure, SameOperandsAndResultElementType)
)]
pub struct Shuffle {
    #[operand]
    v1: FixedVector,
    #[operand]
    v2: FixedVector,
    #[attr]
    mask: DenseI64,
    #[result]
    vector: RankedVector,
}

impl InferTypes for Shuffle {
    fn infer_types(ir: &Ir, state: &OpState) -> Result<Vec<Type>, String> {
        let first = state.operands.first().map(|value| value.ty(ir)).filter(|ty| ty.is_vector());
        let first = first.ok_or("expected a vector as the first operand")?;
        let mask = state.get(Self::MASK_ATTR).filter(|mask| !mask.is_empty());
        let mut shape = vec![mask.ok_or("invalid mask length")?.len() as i64];
        shape.extend(first.shape().unwrap_or_default().iter().skip(1));
        Ok(vec![Type::vector(&shape, first.element_type())])
    }
}

impl Verify for Shuffle {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let [first, second] =
            [self.v1(ir), self.v2(ir)].map(|value| value.ty(ir).shape().unwrap_or_default());
        ensure!(first.len() == second.len(), self, ir, "rank mismatch");
        ensure!(first.get(1..) == second.get(1..), self, ir, "dimension mismatch");
        let rows = first.first().unwrap_or(&1).saturating_add(*second.first().unwrap_or(&1));
        for (position, index) in self.mask(ir).iter().enumerate() {
            ensure!(
                (-1..rows).contains(index),
                self,
                ir,
                "mask index #{} out of range",
                position + 1
            );
        }
        Ok(())
    }
}

/// Alternates the elements of two vectors along the last dimension.
#[op(
    name = "vector.interleave",
    format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
    same_type(lhs, rhs),
    derived_type(result = lhs => doubled),
    traits(Pure)
)]
pub struct Interleave {
    #[operand]
    lhs: Vector,
    #[operand]
    rhs: Vector,
    #[result]
    result: RankedVector,
}

/// Separates the even and the odd elements along the last dimension.
#[op(
    name = "vector.deinterleave",
    format = "$source attr-dict `:` type($source) `->` type($res1)",
    same_type(res1, res2),
    derived_type(res1 = source => halved),
    traits(Pure)
)]
pub struct Deinterleave {
    #[operand]
    source: RankedVector,
    #[result]
    res1: RankedVector,
    #[result]
    res2: RankedVector,
}

fn resize_last(vector: Type, resize: fn(i64) -> Option<i64>) -> Option<Type> {
    let mut dims = dims(vector);
    let last = dims.pop().unwrap_or(Dim::ONE);
    dims.push(Dim { size: resize(last.size)?, ..last });
    Some(vector_of(&dims, vector.element_type()))
}

fn doubled(vector: Type) -> Option<Type> {
    resize_last(vector, |size| size.checked_mul(2))
}

fn halved(vector: Type) -> Option<Type> {
    resize_last(vector, |size| (size % 2 == 0).then_some(size / 2))
}
