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

macro_rules! insertion {
    ($(#[$doc:meta])* $view:ident($($arguments:tt)*) { $($result:tt)* }) => {
        $(#[$doc])*
        #[op(
            format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets) \
                      custom<DynamicIndexList>($sizes, $static_sizes) \
                      custom<DynamicIndexList>($strides, $static_strides) \
                      attr-dict `:` type($source) `into` type($dest)",
            $($arguments)*
        )]
        pub struct $view {
            #[operand] source: RankedTensor,
            #[operand] dest: RankedTensor,
            /// The first index along each dimension.
    #[mixed(operands = "offsets", constants = "static_offsets")]
    mixed_offsets: Vec<OpFoldResult>,
            /// The number of elements along each dimension.
    #[mixed(operands = "sizes", constants = "static_sizes")]
    mixed_sizes: Vec<OpFoldResult>,
            /// The distance between neighbours along each dimension.
    #[mixed(operands = "strides", constants = "static_strides")]
    mixed_strides: Vec<OpFoldResult>,
            $($result)*
        }

        impl $view {
            /// Writes `source` over the `slice` of `dest`.
            pub fn build(rw: &mut Rewriter, source: Value, dest: Value, slice: &Slice) -> Self {
                Self::from_op_unchecked(build_insertion(rw, Self::op_name(), source, dest, slice))
            }

            /// The part of the destination that is written.
            pub fn slice(self, ir: &Ir) -> Slice {
                Slice::of(ir, *self)
            }
        }

        #[attach]
        impl SubsetInsertion for $view {
            fn inserted(&self, ir: &Ir) -> Use {
                self.operand_use(ir, 0)
            }

            fn container(&self, ir: &Ir) -> Use {
                self.operand_use(ir, 1)
            }

            fn subset(&self, ir: &Ir) -> Slice {
                self.slice(ir)
            }
        }
    };
}

insertion! {
    /// A copy of `dest` with a rectangular part replaced by `source`, which may leave out
    /// dimensions of size one.
    InsertSlice(
        name = "tensor.insert_slice",
        same_type(dest, updated),
        traits(NoMemoryEffect, SpeculatableIfReached),
        result_name = "inserted_slice"
    ) { #[result] updated: RankedTensor, }
}

insertion! {
    /// One iteration's contribution to a shared output of a parallel loop.
    ParallelInsertSlice(name = "tensor.parallel_insert_slice", parent("scf.forall.in_parallel")) {}
}

pub(super) fn build_insertion(
    rw: &mut Rewriter,
    name: OpName,
    source: Value,
    dest: Value,
    slice: &Slice,
) -> Op {
    let result = (name == InsertSlice::op_name()).then(|| dest.ty(rw));
    let state = OpState::new(name, rw.location()).operands([source, dest]).results(result);
    rw.create(slice.add_to(state))
}

impl ExtractSlice {
    /// The `slice` of `source`, with all its dimensions.
    pub fn build(rw: &mut Rewriter, source: Value, slice: &Slice) -> Self {
        let ty = source.ty(rw).with_shape(&slice.shape());
        Self::build_as(rw, source, slice, ty)
    }

    /// The `slice` of `source` as a tensor of type `ty`, which may leave out unit dimensions.
    pub fn build_as(rw: &mut Rewriter, source: Value, slice: &Slice, ty: Type) -> Self {
        let state = OpState::new(Self::op_name(), rw.location()).operands([source]).results([ty]);
        Self::from_op_unchecked(rw.create(slice.add_to(state)))
    }

    /// The part of the source that is read.
    pub fn slice(self, ir: &Ir) -> Slice {
        Slice::of(ir, *self)
    }

    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dropped_unit_dims(self.static_sizes(ir), shape_of(ir, self.part(ir))).unwrap_or_default()
    }
}

/// Checks that the slice of `op` lies in `whole` and has the type of `part`.
fn verify_slice(ir: &Ir, op: Op, whole: Value, part: Value) -> VerifyResult {
    let (whole_shape, part_shape) = (shape_of(ir, whole), shape_of(ir, part));
    Slice::verify_lists(ir, op, [whole_shape.len(); 3])?;
    let (slice, element) = (Slice::of(ir, op), whole.ty(ir).element_type());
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
        verify_slice(ir, **self, self.source(ir), self.part(ir))
    }
}

impl Verify for InsertSlice {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_slice(ir, **self, self.dest(ir), self.source(ir))
    }
}

impl Verify for ParallelInsertSlice {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_slice(ir, **self, self.dest(ir), self.source(ir))
    }
}

#[attach]
impl SubsetExtraction for ExtractSlice {
    fn container(&self, ir: &Ir) -> Use {
        self.operand_use(ir, 0)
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
