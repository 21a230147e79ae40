//! Simplifying what tiling leaves behind, and clearing the way for fusion.

use transform_ir::prelude::*;

use crate::tensor::{self, ExtractSlice};
use crate::transforms::indexing::kept;
use crate::{affine, memref, scf, slices};

/// The canonicalizations of structured ops, and of the ops that tiling puts around them.
#[pattern_set(includes(
    canonicalizations_of::<affine::Apply>(),
    canonicalizations_of::<affine::For>(),
    canonicalizations_of::<affine::Min>(),
    canonicalizations_of::<affine::Max>(),
    canonicalizations_of::<memref::SubView>(),
    canonicalizations_of::<memref::View>(),
    canonicalizations_of::<scf::For>(),
    canonicalizations_of::<scf::Parallel>(),
    canonicalizations_of::<tensor::Cast>(),
    canonicalizations_of::<tensor::Empty>(),
    canonicalizations_of::<tensor::ExtractSlice>(),
    canonicalizations_of::<tensor::InsertSlice>(),
    canonicalizations_of::<tensor::Pad>(),
))]
pub struct TilingCanonicalization;

/// Applies the canonicalizations of any `linalg` op.
#[pattern(set = TilingCanonicalization)]
fn canonicalize_linalg(op: Op, rw: &mut Rewriter) -> Matched {
    let name = op.name(rw);
    require!(name.dialect() == "linalg" && name.canonicalize(rw, op), "none applies");
    Ok(())
}

/// Adds [`TilingCanonicalization`] to `patterns`.
pub fn add_tiling_canonicalizations(patterns: &mut PatternSet) {
    patterns.include(TilingCanonicalization);
}

/// Moves `extract` above the op that makes its source, and returns the slice that replaces it.
pub(super) fn hoist_slice(rw: &mut Rewriter, extract: ExtractSlice) -> Option<ExtractSlice> {
    if let Ok(earlier) = slices::slice_before_reshape(rw, extract) {
        return Some(earlier);
    }
    let source = extract.source(rw);
    let part = slices::extracted(rw, extract);
    if part.dropped.contains(&true) || !part.slice.has_unit_strides(rw) {
        return None;
    }
    rw.position_before(*extract);
    let (whole, part) = match source.defined_by::<ExtractSlice>(rw) {
        Some(outer) => (outer.source(rw), slices::extracted(rw, outer).narrow(rw, &part)),
        None => (tensor::more_static_source(rw, source)?, part),
    };
    part.check_within(rw, whole).ok()?;
    let ty = whole.ty(rw).with_shape(&kept(&part.slice.shape(), &part.dropped));
    let earlier = ExtractSlice::build_as(rw, whole, &part.slice, ty);
    let value = earlier.part(rw);
    tensor::replace_with_cast(rw, *extract, &[value]);
    Some(earlier)
}
