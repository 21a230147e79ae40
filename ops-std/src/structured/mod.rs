//! The `transform.structured` ops that tile, fuse, split and lower payload ops.
//!
//! The algorithms are in [`transform_dialects::tiling`].

pub(crate) mod fuse;
pub(crate) mod rewrite;
pub(crate) mod split;
pub(crate) mod tile;

use transform_dialects::tiling::{self, Refusal};
use transform_runtime::prelude::*;

use crate::Patterns;

/// Canonicalizes structured ops, and the slices, index arithmetic and loops around their tiles.
#[transform_op(name = "apply_patterns.linalg.tiling_canonicalization", describes = Patterns)]
pub struct TilingCanonicalization;

impl Patterns for TilingCanonicalization {
    fn populate(&self, patterns: &mut PatternSet) {
        tiling::add_tiling_canonicalizations(patterns);
    }
}

/// Turns a refusal into a silenceable failure that points at `target`.
fn refused(ir: &Ir, target: Op) -> impl FnOnce(Refusal) -> Failure + use<> {
    let location = target.location(ir);
    move |reason| Failure::silenceable(reason).with_note(location, "target op")
}
