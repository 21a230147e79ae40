//! The ops that act on `linalg` and other structured ops, most of them named `transform.structured.*`.

pub(crate) mod bufferize;
pub(crate) mod continuous;
pub(crate) mod convolution;
pub(crate) mod copy;
mod failures;
pub(crate) mod forms;
pub(crate) mod fuse;
pub(crate) mod matchers;
pub(crate) mod pack;
pub(crate) mod pad;
pub(crate) mod patterns;
pub(crate) mod promote;
pub(crate) mod reduction;
pub(crate) mod rewrite;
pub(crate) mod split;
pub(crate) mod tile;
pub(crate) mod vectorize;

use transform_runtime::prelude::*;

/// Turns a refusal into a silenceable failure that points at `target`.
fn refused(ir: &Ir, target: Op) -> impl FnOnce(Refusal) -> Failure + use<> {
    let location = target.location(ir);
    move |reason| Failure::silenceable(reason).with_note(location, "target op")
}
