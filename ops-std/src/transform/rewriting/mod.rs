//! The ops that run patterns, conversions and clean-ups on the payload.

pub(crate) mod cleanups;
pub(crate) mod conversion;
pub(crate) mod coverage;
pub(crate) mod patterns;
pub(crate) mod structural;

use transform_runtime::prelude::*;

pub use conversion::TypeConverterBuilder;
pub use patterns::ScriptPatterns;
pub use transform_ir::Patterns;
pub use transform_ir::conversion::ConversionPatterns;

/// Refuses a `target` that holds the running `step`.
pub(crate) fn ensure_outside_script(ir: &Ir, step: Op, target: Op) -> Outcome {
    if target.is_ancestor_of(ir, step) {
        let failure = definite!("cannot apply transform to itself (or one of its ancestors)");
        return Err(failure.with_note(target.location(ir), "target payload op"));
    }
    Ok(())
}

/// Checks that `region` has at most one block, of ops that `is_descriptor` accepts.
fn verify_descriptors(
    ir: &Ir,
    op: Op,
    region: Region,
    is_descriptor: fn(&Ir, Op) -> bool,
    interface: &str,
) -> VerifyResult {
    ensure!(
        region.blocks(ir).count() <= 1,
        op,
        ir,
        "expects each region to have at most one block"
    );
    region.ops(ir).find(|&child| !is_descriptor(ir, child)).map_or(Ok(()), |child| {
        let error = op.error(ir, format_args!("expected {interface}"));
        Err(error.with_note(child.location(ir), "op without interface"))
    })
}

/// What `op` describes, unless only `mlir-opt` knows.
fn native<D: ?Sized + 'static>(ir: &Ir, op: Op) -> Outcome<Box<D>> {
    let unsupported =
        || Failure::unsupported(format!("'{}' is not implemented natively", op.name(ir)));
    descriptor::<D>(ir, op).ok_or_else(unsupported)
}

/// The descriptors in `region`, each with its op.
pub(crate) fn descriptors<D: ?Sized + 'static>(
    ir: &Ir,
    region: Region,
) -> Outcome<Vec<(Op, Box<D>)>> {
    region.ops(ir).map(|op| Ok((op, native(ir, op)?))).collect()
}
