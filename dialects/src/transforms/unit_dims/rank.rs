//! Taking dimensions of size one out of a tensor or buffer, and putting them back.

use transform_ir::prelude::*;

use crate::interfaces::Slice;
use crate::interfaces::reshape::Reassociation;
use crate::memref;
use crate::tensor::{self, shape_of};
use crate::transforms::indexing::{kept, typed_sizes};

/// The kind of op that changes the rank of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// `collapse_shape` and `expand_shape`.
    Reshapes,
    /// `extract_slice`, `insert_slice` and `subview`.
    Slices,
}

/// Joins each `dropped` dimension to the kept one before it, or to the first.
fn groups_without(dropped: &[bool]) -> Reassociation {
    let mut starts: Vec<usize> = (0..dropped.len()).filter(|&dim| !dropped[dim]).collect();
    starts.iter_mut().take(1).for_each(|first| *first = 0);
    let ends = starts.iter().copied().skip(1).chain([dropped.len()]);
    starts.iter().zip(ends).map(|(&start, end)| (start..end).collect()).collect()
}

/// Checks that the rank of a value of type `ty` can be changed.
pub(super) fn check_plain(ty: Type) -> Matched {
    require!(
        ty.layout().is_none() && ty.encoding().is_none(),
        "'{ty}' has a layout or an encoding"
    );
    Ok(())
}

/// The `slice` of a tensor or a strided buffer, without the `dropped` dimensions.
pub(super) fn take_slice(
    rw: &mut Rewriter,
    value: Value,
    slice: &Slice,
    dropped: &[bool],
) -> Value {
    let ty = value.ty(rw);
    match memref::SubView::infer_type(ty, slice, dropped) {
        Some(view) => memref::SubView::build_with_type(rw, value, slice, view).result(rw),
        None => {
            let part = ty.with_shape(&kept(&slice.shape(), dropped));
            tensor::ExtractSlice::build_as(rw, value, slice, part).part(rw)
        }
    }
}

impl Via {
    /// The [plain](check_plain) `value` without the `dropped` dimensions, which have size one.
    pub(super) fn reduce(self, rw: &mut Rewriter, value: Value, dropped: &[bool]) -> Value {
        if !dropped.contains(&true) {
            return value;
        }
        if self == Via::Slices {
            let whole = Slice::from_origin(typed_sizes(rw, value));
            return take_slice(rw, value, &whole, dropped);
        }
        let groups = groups_without(dropped);
        if value.ty(rw).is_tensor() {
            return tensor::CollapseShape::build(rw, value, &groups).collapsed(rw);
        }
        let collapsed = memref::CollapseShape::build(rw, value, &groups);
        collapsed.expect("a buffer without a layout is contiguous").result(rw)
    }

    /// The tensor `reduced` with the `dropped` dimensions put back. If a slice is to do that, it is
    /// inserted into `dest`, or into a new tensor.
    pub(super) fn restore(
        self,
        rw: &mut Rewriter,
        reduced: Value,
        dropped: &[bool],
        dest: Option<Value>,
    ) -> Value {
        if !dropped.contains(&true) {
            return reduced;
        }
        if self == Via::Reshapes {
            let sizes = restored_sizes(rw, reduced, dropped);
            return tensor::ExpandShape::build(rw, reduced, &groups_without(dropped), &sizes)
                .expanded(rw);
        }
        let dest = dest.unwrap_or_else(|| {
            let sizes = restored_sizes(rw, reduced, dropped);
            let element = reduced.ty(rw).element_type();
            tensor::Empty::build(rw, &sizes, element).tensor(rw)
        });
        let whole = Slice::from_origin(typed_sizes(rw, dest));
        tensor::InsertSlice::build(rw, reduced, dest, &whole).updated(rw)
    }
}

/// The sizes of `reduced`, with a 1 for each of the `dropped` dimensions.
pub(super) fn restored_sizes(
    rw: &mut Rewriter,
    reduced: Value,
    dropped: &[bool],
) -> Vec<OpFoldResult> {
    debug_assert_eq!(shape_of(rw, reduced).len(), dropped.iter().filter(|it| !**it).count());
    let mut sizes = typed_sizes(rw, reduced).into_iter();
    let size = |is_dropped: &bool| if *is_dropped { None } else { sizes.next() };
    dropped.iter().map(size).map(|size| size.unwrap_or(OpFoldResult::index(1))).collect()
}
