//! Moving the subscripts of an access into a subview, where they can be hoisted and shared.
//!
//! ```text
//! load %m[%i, %j]      becomes      load (subview %m[%i, %j] [1, 1] [1, 1]) [0, 0]
//! ```
//!
//! The subview of a transfer reaches to the end of the buffer, so that the transfer stops where it did.

use transform_ir::prelude::*;

use super::layout::Layout;
use crate::analysis::bounds;
use crate::interfaces::{IndexedAccess, Quantity, Slice};
use crate::memref::{Load, Store, SubView};
use crate::transforms::indexing::{Part, compute};
use crate::vector::{self, TransferRead, TransferWrite};
use crate::{affine, arith};

/// Moves the subscripts of each load, store and transfer into a subview, so that the access is at zero.
#[pattern_set]
pub struct ExtractAddresses;

/// The slice of `base` from the first element of `access` to the end.
fn rest_of_buffer(
    rw: &mut Rewriter,
    access: &dyn IndexedAccess,
    mut offsets: Vec<OpFoldResult>,
) -> Slice {
    let base = access.addressed(rw);
    let extents = Layout::of(rw, base).sizes;
    // A clipped transfer may start past the end, and a subview may not.
    for span in access.spans(rw).into_iter().filter(|span| span.is_clipped) {
        let (offset, extent) = (offsets[span.dim], extents[span.dim]);
        if !bounds::is_at_most(rw, offset, Quantity::Size(base, span.dim)) {
            offsets[span.dim] = affine::min_folded(rw, AffineMap::identity(2), &[offset, extent]);
        }
    }
    let rest =
        |(&extent, &offset)| compute(rw, [extent, offset], |[extent, offset]| extent - offset);
    let sizes = extents.iter().zip(&offsets).map(rest).collect();
    Slice::contiguous(offsets, sizes)
}

/// An access at some subscripts is one at zero in a view that starts there.
#[pattern(on(Load, Store, TransferRead, TransferWrite), set = ExtractAddresses)]
fn extract_address(access: Implementing<dyn IndexedAccess>, rw: &mut Rewriter) -> Matched {
    let op = access.op();
    let base = access.addressed(rw);
    require!(base.ty(rw).strides_and_offset().is_some(), "the access is not to a strided memref");
    let subscripts = access.subscripts(rw);
    let offsets: Vec<_> = subscripts.iter().map(|&it| OpFoldResult::from_value(rw, it)).collect();
    let is_at_origin = offsets.iter().all(|offset| offset.constant_int(rw) == Some(0));
    require!(!is_at_origin, "the subscripts are all zero");

    let rank = offsets.len();
    rw.position_before(vector::outside_mask(rw, op));
    rw.try_or_rollback(|rw| {
        let slice = match op.is::<Load>(rw) || op.is::<Store>(rw) {
            true => Slice::contiguous(offsets, vec![OpFoldResult::index(1); rank]),
            false => rest_of_buffer(rw, &*access, offsets),
        };
        let part = Part { slice, dropped: vec![false; rank] };
        part.check_within(rw, base)?;
        let view = SubView::build(rw, base, &part.slice).result(rw);
        let zero = arith::constant_index(rw, 0);
        access.readdress(rw, view, &vec![zero; rank], &part.kept_dims());
        Ok(())
    })
}
