//! Reading and writing a rectangular part of a tensor.

use std::ops::Range;

use transform_ir::constraints::RankedTensor;
use transform_ir::prelude::*;

use super::shape_of;
use crate::destination_style::DestinationStyle;
use crate::slice::{Slice, SubsetExtraction, SubsetInsertion, dropped_unit_dims};

/// A rectangular part of a tensor. The result may leave out dimensions of size one.
#[op(
    name = "tensor.extract_slice",
    format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets) \
              custom<DynamicIndexList>($sizes, $static_sizes) \
              custom<DynamicIndexList>($strides, $static_strides) \
              attr-dict `:` type($source) `to` type($part)",
    traits(NoMemoryEffect, SpeculatableIfReached),
    result_name = "extracted_slice"
)]
pub struct ExtractSlice {
    #[operand]
    source: RankedTensor,
    /// The first index along each dimension.
    #[mixed(operands = "offsets", constants = "static_offsets")]
    mixed_offsets: Vec<OpFoldResult>,
    /// The number of elements along each dimension.
    #[mixed(operands = "sizes", constants = "static_sizes")]
    mixed_sizes: Vec<OpFoldResult>,
    /// The distance between neighbours along each dimension.
    #[mixed(operands = "strides", constants = "static_strides")]
    mixed_strides: Vec<OpFoldResult>,
    #[result]
    part: RankedTensor,
}

/// Writes `source`, which may leave out dimensions of size one, over a rectangular part of `dest`.
#[op(format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets) \
               custom<DynamicIndexList>($sizes, $static_sizes) \
               custom<DynamicIndexList>($strides, $static_strides) \
               attr-dict `:` type($source) `into` type($dest)")]
#[members(
    /// A copy of `dest` with a rectangular part replaced by `source`, which may leave out
    /// dimensions of size one.
    InsertSlice(
        name = "tensor.insert_slice",
        same_type(dest, updated),
        traits(NoMemoryEffect, SpeculatableIfReached),
        result_name = "inserted_slice"
    ) {
        #[result]
        updated: RankedTensor,
    },
    /// One iteration's contribution to a shared output of a parallel loop.
    ParallelInsertSlice(name = "tensor.parallel_insert_slice", parent("scf.forall.in_parallel")),
)]
pub struct SliceInsertion {
    #[operand]
    source: RankedTensor,
    #[operand]
    dest: RankedTensor,
    /// The first index along each dimension.
    #[mixed(operands = "offsets", constants = "static_offsets")]
    mixed_offsets: Vec<OpFoldResult>,
    /// The number of elements along each dimension.
    #[mixed(operands = "sizes", constants = "static_sizes")]
    mixed_sizes: Vec<OpFoldResult>,
    /// The distance between neighbours along each dimension.
    #[mixed(operands = "strides", constants = "static_strides")]
    mixed_strides: Vec<OpFoldResult>,
}

#[for_ops(SliceInsertion::*)]
impl Self {
    /// Writes `source` over the `slice` of `dest`.
    pub fn build(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Self {
        Self::create(rw, source, dest, &slice.offsets, &slice.sizes, &slice.strides)
    }
}

#[for_ops(ExtractSlice, SliceInsertion, SliceInsertion::*)]
impl Self {
    /// The part that is read or written.
    pub fn slice(self, ir: &Ir) -> Slice {
        Slice {
            offsets: self.mixed_offsets(ir),
            sizes: self.mixed_sizes(ir),
            strides: self.mixed_strides(ir),
        }
    }
}

#[for_ops(ExtractSlice, SliceInsertion)]
impl Self {
    fn static_lists(self, ir: &Ir) -> [&'static [i64]; 3] {
        [self.static_offsets(ir), self.static_sizes(ir), self.static_strides(ir)]
    }
}

#[for_ops(SliceInsertion::*)]
#[attach]
impl SubsetInsertion for Self {
    fn inserted(&self, ir: &Ir) -> Use {
        self.source_use(ir)
    }

    fn container(&self, ir: &Ir) -> Use {
        self.dest_use(ir)
    }

    fn subset(&self, ir: &Ir) -> Slice {
        self.slice(ir)
    }
}

impl ExtractSlice {
    /// The `slice` of `source`, with all its dimensions.
    pub fn build(rw: &mut Rewriter, source: Value, slice: &Slice) -> Self {
        let ty = source.ty(rw).with_shape(&slice.shape());
        Self::build_as(rw, source, slice, ty)
    }

    /// The `slice` of `source` as a tensor of type `ty`, which may leave out unit dimensions.
    pub fn build_as(rw: &mut Rewriter, source: Value, slice: &Slice, ty: Type) -> Self {
        Self::create(rw, source, &slice.offsets, &slice.sizes, &slice.strides, ty)
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dropped_unit_dims(self.static_sizes(ir), shape_of(ir, self.part(ir))).unwrap_or_default()
    }
}

/// Checks that the slice of `op` lies in `whole` and has the type of `part`.
fn verify_slice(ir: &Ir, op: Op, slice: &Slice, whole: Value, part: Value) -> VerifyResult {
    let (whole_shape, part_shape) = (shape_of(ir, whole), shape_of(ir, part));
    let element = whole.ty(ir).element_type();
    let sizes = slice.shape();
    ensure!(
        part_shape.len() <= sizes.len(),
        op,
        ir,
        "expected rank to be smaller or equal to the other rank."
    );
    ensure!(
        dropped_unit_dims(&sizes, part_shape).is_some(),
        op,
        ir,
        "expected type to be '{}' or a rank-reduced version. (size mismatch)",
        whole.ty(ir).with_shape(&sizes)
    );
    ensure!(
        part.ty(ir).element_type() == element,
        op,
        ir,
        "expected element type to be '{element}'"
    );
    slice.check_in_bounds(whole_shape).map_err(|problem| op.error(ir, problem))
}

impl Verify for ExtractSlice {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rank = shape_of(ir, self.source(ir)).len();
        Slice::verify_lists(ir, **self, self.static_lists(ir), [rank; 3])?;
        verify_slice(ir, **self, &self.slice(ir), self.source(ir), self.part(ir))
    }
}

impl Verify for SliceInsertion {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        let rank = shape_of(ir, self.dest(ir)).len();
        Slice::verify_lists(ir, **self, self.static_lists(ir), [rank; 3])?;
        verify_slice(ir, **self, &self.slice(ir), self.dest(ir), self.source(ir))
    }
}

#[attach]
impl SubsetExtraction for ExtractSlice {
    fn container(&self, ir: &Ir) -> Use {
        self.source_use(ir)
    }

    fn subset(&self, ir: &Ir) -> Slice {
        self.slice(ir)
    }
}

#[attach]
impl DestinationStyle for InsertSlice {
    fn init_range(&self, _: &Ir) -> Range<usize> {
        1..2
    }
}
