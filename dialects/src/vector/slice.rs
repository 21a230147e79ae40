//! Reading and writing contiguous parts of a vector.

use transform_ir::prelude::*;

use super::types::{
    Dim, FlatScalableVector, FlatVector, RankedVector, dims, vector_of, verify_same_element,
    verify_type,
};

/// A box within the leading dimensions of a vector.
#[op(
    name = "vector.extract_strided_slice",
    format = "$source attr-dict `:` type($source) `to` type(results)",
    traits(Pure)
)]
pub struct ExtractStridedSlice {
    #[operand]
    source: RankedVector,
    #[attr]
    offsets: Vec<i64>,
    #[attr]
    sizes: Vec<i64>,
    /// All ones.
    #[attr]
    strides: Vec<i64>,
    #[result]
    result: RankedVector,
}

/// A copy of a vector with a box in it replaced.
#[op(
    name = "vector.insert_strided_slice",
    format = "$value_to_store `,` $dest attr-dict `:` type($value_to_store) `into` type($dest)",
    same_type(dest, result),
    traits(Pure)
)]
pub struct InsertStridedSlice {
    #[operand]
    value_to_store: RankedVector,
    #[operand]
    dest: RankedVector,
    #[attr]
    offsets: Vec<i64>,
    /// All ones.
    #[attr]
    strides: Vec<i64>,
    #[result]
    result: RankedVector,
}

/// Checks that a box of the dimensions `part` at `offsets` lies within `whole`.
fn verify_box(
    ir: &Ir,
    op: Op,
    whole: &[Dim],
    part: &[Dim],
    offsets: &[i64],
    strides: &[i64],
) -> VerifyResult {
    ensure!(strides.iter().all(|&stride| stride == 1), op, ir, "expected every stride to be 1");
    for (index, ((whole, part), &offset)) in whole.iter().zip(part).zip(offsets).enumerate() {
        let fits = offset >= 0 && part.size >= 1 && part.size <= whole.size - offset;
        ensure!(
            fits,
            op,
            ir,
            "size {part} at offset {offset} does not fit in dimension {index} of size {whole}"
        );
        let is_whole_if_scalable = part == whole || !(part.is_scalable || whole.is_scalable);
        ensure!(
            is_whole_if_scalable,
            op,
            ir,
            "a scalable dimension must be taken whole ({part} vs. {whole})"
        );
    }
    Ok(())
}

impl Verify for ExtractStridedSlice {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let (offsets, sizes, strides) = (self.offsets(ir), self.sizes(ir), self.strides(ir));
        let are_alike = offsets.len() == sizes.len() && offsets.len() == strides.len();
        ensure!(are_alike, self, ir, "expected offsets, sizes and strides attributes of same size");
        let source = self.source(ir).ty(ir);
        let whole = dims(source);
        ensure!(
            offsets.len() <= whole.len(),
            self,
            ir,
            "expected offsets attribute of rank no greater than vector rank"
        );
        let mut part = whole.clone();
        part.iter_mut().zip(sizes).for_each(|(dim, size)| dim.size = size);
        verify_box(ir, **self, &whole, &part, &offsets, &strides)?;
        verify_type(ir, **self, "result", self.result(ir), vector_of(&part, source.element_type()))
    }
}

impl Verify for InsertStridedSlice {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_same_element(ir, **self, self.value_to_store(ir), self.dest(ir))?;
        let (part, whole) = (dims(self.value_to_store(ir).ty(ir)), dims(self.dest(ir).ty(ir)));
        let (offsets, strides) = (self.offsets(ir), self.strides(ir));
        ensure!(
            offsets.len() == whole.len(),
            self,
            ir,
            "expected offsets of same size as destination vector rank"
        );
        ensure!(
            strides.len() == part.len(),
            self,
            ir,
            "expected strides of same size as source vector rank"
        );
        ensure!(
            part.len() <= whole.len(),
            self,
            ir,
            "expected source rank to be no greater than destination rank"
        );
        let missing = whole.len() - part.len();
        let is_inside =
            offsets.iter().zip(&whole).all(|(offset, dim)| (0..dim.size).contains(offset));
        ensure!(is_inside, self, ir, "offsets {offsets:?} lie outside the destination");
        verify_box(ir, **self, &whole[missing..], &part, &offsets[missing..], &strides)
    }
}

/// An aligned run of elements of a scalable vector.
#[op(
    name = "vector.scalable.extract",
    format = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
    traits(Pure, SameOperandsAndResultElementType)
)]
pub struct ScalableExtract {
    #[operand]
    source: FlatScalableVector,
    #[attr]
    pos: i64,
    #[result]
    result: FlatVector,
}

/// A copy of a scalable vector with an aligned run of elements replaced.
#[op(
    name = "vector.scalable.insert",
    format = "$value_to_store `,` $dest `[` $pos `]` attr-dict `:` type($value_to_store) `into` type($dest)",
    same_type(dest, result),
    traits(Pure, SameOperandsAndResultElementType)
)]
pub struct ScalableInsert {
    #[operand]
    value_to_store: FlatVector,
    #[operand]
    dest: FlatScalableVector,
    #[attr]
    pos: i64,
    #[result]
    result: FlatScalableVector,
}

fn verify_aligned(ir: &Ir, op: Op, position: i64, run: Value) -> VerifyResult {
    let length = run.ty(ir).num_elements().unwrap_or_default();
    ensure!(
        position.checked_rem(length) == Some(0),
        op,
        ir,
        "position {position} is not a multiple of the length {length}"
    );
    Ok(())
}

impl Verify for ScalableExtract {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_aligned(ir, **self, self.pos(ir), self.result(ir))
    }
}

impl Verify for ScalableInsert {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_aligned(ir, **self, self.pos(ir), self.value_to_store(ir))
    }
}
