//! The ops that run patterns, conversions and clean-ups on the payload.

pub(crate) mod cleanups;
pub(crate) mod conversion;
pub(crate) mod coverage;
pub(crate) mod patterns;

use transform_runtime::prelude::*;

pub use conversion::{ConversionPatterns, TypeConverterBuilder};
pub use transform_ir::Patterns;

/// Refuses a `target` that holds the running `step`.
fn ensure_outside_script(ir: &Ir, step: Op, target: Op) -> Outcome {
    if target.is_ancestor_of(ir, step) {
        let failure = definite!("cannot apply transform to itself (or one of its ancestors)");
        return Err(failure.with_note(target.location(ir), "target payload op"));
    }
    Ok(())
}

/// Checks that `region` has at most one block, of ops that describe a `D`.
fn verify_descriptors<D: ?Sized + 'static>(
    ir: &Ir,
    op: Op,
    region: Region,
    interface: &str,
) -> VerifyResult {
    ensure!(
        region.blocks(ir).count() <= 1,
        op,
        ir,
        "expects each region to have at most one block"
    );
    region.ops(ir).find(|&child| !describes::<D>(ir, child)).map_or(Ok(()), |child| {
        let error = op.error(ir, format_args!("expected {interface}"));
        Err(error.with_note(child.location(ir), "op without interface"))
    })
}

/// The descriptors in `region`, each with its op.
fn descriptors<D: ?Sized + 'static>(ir: &Ir, region: Region) -> Outcome<Vec<(Op, Box<D>)>> {
    let resolve = |op: Op| {
        let unsupported =
            || Failure::unsupported(format!("'{}' is not implemented natively", op.name(ir)));
        Ok((op, descriptor::<D>(ir, op).ok_or_else(unsupported)?))
    };
    region.ops(ir).map(resolve).collect()
}
