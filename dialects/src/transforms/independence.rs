//! Enlarging a tensor or buffer until its size is the same in all iterations of a loop, so that it can
//! be hoisted. Its users get a slice of the old size.
//!
//! ```text
//! for %i in %lb..%ub { empty(%ub - %i) }
//!   becomes
//! for %i in %lb..%ub { extract_slice (empty(%ub - %lb)) [0] [%ub - %i] }
//! ```
//!
//! ```
//! use transform_dialects::{affine, independence, tensor};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f() {
//!   affine.for %i = 0 to 8 { %e = tensor.empty(%i) : tensor<?xf32> }
//!   return
//! }";
//! let rw = &mut Rewriter::new();
//! let module = parse_source(rw, text, "f.mlir", ParseOptions::default())?;
//! let around = module.walk(rw).find(|op| op.is::<affine::For>(rw)).unwrap();
//! let empty = module.walk(rw).find_map(|op| op.cast::<tensor::Empty>(rw)).unwrap();
//!
//! let slice = independence::enlarge_empty(rw, empty, around)?;
//! assert_eq!(slice.operand(rw, 0).ty(rw).to_string(), "tensor<7xf32>");
//! # Ok::<(), Diagnostic>(())
//! ```

use transform_ir::prelude::*;

use super::buffers::replace_with_view;
use super::indexing::{as_typed, compute};
use crate::analysis::bounds;
use crate::interfaces::{Formula, Slice};
use crate::memref::{Alloca, SubView};
use crate::shapes;
use crate::tensor::{Empty, ExtractSlice, Pad, shape_of};

/// For each of the `sizes` that varies in the loop `outermost`, a bound that does not.
fn find_bounds(
    ir: &Ir,
    sizes: &[OpFoldResult],
    outermost: Op,
) -> Result<Vec<Option<Formula>>, Refusal> {
    let bound = |size: &OpFoldResult| {
        let Some(size) = size.as_value().filter(|&it| !bounds::is_invariant(ir, it, outermost))
        else {
            return Ok(None);
        };
        let bound = bounds::invariant_upper_bound(ir, size, outermost);
        let bound = bound.ok_or("no bound of a size is known that holds in all iterations")?;
        require!(bound.map.as_single_constant().is_none_or(|it| it >= 0), "a size is negative");
        Ok(Some(bound))
    };
    sizes.iter().map(bound).collect()
}

/// Computes each of the `sizes`, or its bound if it has one.
fn enlarged(
    rw: &mut Rewriter,
    sizes: &[OpFoldResult],
    bounds: &[Option<Formula>],
) -> Vec<OpFoldResult> {
    let size = |(&size, bound): (&OpFoldResult, &Option<Formula>)| match bound {
        Some(bound) => shapes::reify_formula(rw, bound),
        None => size,
    };
    sizes.iter().zip(bounds).map(size).collect()
}

/// Replaces `op` with the `slice` of `larger`.
fn replace_with_slice(
    rw: &mut Rewriter,
    op: Op,
    larger: Value,
    slice: &Slice,
) -> Result<Op, Refusal> {
    slice.check_in_bounds(shape_of(rw, larger))?;
    let ty = op.result(rw, 0).ty(rw);
    let part = ExtractSlice::build_as(rw, larger, slice, ty);
    rw.replace_op_with(op, part);
    Ok(*part)
}

/// Makes the sizes of `empty` the same in all iterations of the loop `outermost`, and of the loops in
/// it. Returns the slice that replaces it, or `empty` if its sizes do not vary.
///
/// # Errors
/// If no such bound of a size is known.
pub fn enlarge_empty(rw: &mut Rewriter, empty: Empty, outermost: Op) -> Result<Op, Refusal> {
    let sizes = empty.sizes(rw);
    let bounds = find_bounds(rw, &sizes, outermost)?;
    if bounds.iter().all(Option::is_none) {
        return Ok(*empty);
    }
    rw.position_before(empty);
    rw.try_or_rollback(|rw| {
        let (shape, dynamic) = OpFoldResult::split(&enlarged(rw, &sizes, &bounds));
        let ty = empty.tensor(rw).ty(rw).with_shape(&shape);
        let larger = Empty::create(rw, &dynamic, ty).tensor(rw);
        replace_with_slice(rw, *empty, larger, &Slice::from_origin(sizes))
    })
}

/// As [`enlarge_empty`], for the amounts of padding.
///
/// # Errors
/// Also if the new elements depend on their position, which may change.
pub fn enlarge_pad(rw: &mut Rewriter, pad: Pad, outermost: Op) -> Result<Op, Refusal> {
    require!(pad.uniform_element(rw).is_some(), "the padding is not one value");
    let low = pad.low_padding(rw);
    let high = pad.high_padding(rw);
    let low_bounds = find_bounds(rw, &low, outermost)?;
    let high_bounds = find_bounds(rw, &high, outermost)?;
    if low_bounds.iter().chain(&high_bounds).all(Option::is_none) {
        return Ok(*pad);
    }
    rw.position_before(pad);
    rw.try_or_rollback(|rw| {
        let new_low = enlarged(rw, &low, &low_bounds);
        let new_high = enlarged(rw, &high, &high_bounds);
        let source = pad.source(rw);
        let larger = pad.rebuild(rw, source, &new_low, &new_high, None).padded(rw);

        let sizes = pad.result_sizes(rw).into_iter().zip(shape_of(rw, pad.padded(rw)));
        let sizes = sizes.map(|(size, &typed)| as_typed(rw, size, typed)).collect();
        let added = |(&new, &old)| compute(rw, [new, old], |[new, old]| new - old);
        let offsets = new_low.iter().zip(&low).map(added).collect();
        replace_with_slice(rw, *pad, larger, &Slice::contiguous(offsets, sizes))
    })
}

/// As [`enlarge_empty`], for a buffer on the stack, which is replaced by a subview.
///
/// # Errors
/// Also if a user needs the buffer to have no gaps, which the subview may have.
pub fn enlarge_alloca(rw: &mut Rewriter, alloca: Alloca, outermost: Op) -> Result<Op, Refusal> {
    let buffer = alloca.memref(rw);
    let ty = buffer.ty(rw);
    let sizes = OpFoldResult::join(shape_of(rw, buffer), alloca.dynamic_sizes(rw));
    let bounds = find_bounds(rw, &sizes, outermost)?;
    if bounds.iter().all(Option::is_none) {
        return Ok(*alloca);
    }
    require!(ty.layout().is_none(), "the buffer has a layout of its own");
    rw.position_before(alloca);
    rw.try_or_rollback(|rw| {
        let (shape, dynamic) = OpFoldResult::split(&enlarged(rw, &sizes, &bounds));
        let slice = Slice::from_origin(sizes);
        slice.check_in_bounds(&shape)?;
        let larger = Alloca::create(rw, &dynamic, &[], ty.with_shape(&shape));
        let alignment = alloca.alignment(rw);
        larger.set_alignment(rw, alignment);
        let larger = larger.memref(rw);
        let view = SubView::build(rw, larger, &slice);
        let part = view.result(rw);
        replace_with_view(rw, buffer, part, |_, _| true)?;
        rw.erase_op(alloca);
        Ok(*view)
    })
}
