//! The `transform.loop.*` and `transform.scf.*` ops, over the functions of [`transform_dialects::loops`].

pub(crate) mod conversion;
pub(crate) mod lower;
pub(crate) mod patterns;
pub(crate) mod pipeline;
pub(crate) mod restructure;

use transform_runtime::prelude::*;

/// Makes a silenceable failure of the reason why a loop transform changed nothing.
fn refused(action: &str) -> impl Fn(Refusal) -> Failure {
    move |reason| silenceable!("failed to {action}: {}", reason.message())
}
