//! The ops that give a script its structure.

pub(crate) mod alternatives;
pub(crate) mod foreach;
pub(crate) mod include;
mod matcher;
pub(crate) mod matching;
pub(crate) mod named_sequence;
pub(crate) mod sequence;

pub(crate) use include::Include;
use transform_runtime::prelude::*;

/// Ends a block, and hands handles and params to the op around it.
#[transform_op(
    name = "yield",
    traits(Terminator),
    format = "$operands attr-dict (`:` type($operands)^)?"
)]
pub struct Yield {
    /// What becomes the results of the op around the block.
    #[reads]
    operands: Vec<AnyHandle>,
}

/// The only block of a region that the declaration limits to one.
pub(crate) fn body(ir: &Ir, region: Region) -> Outcome<Block> {
    region.entry(ir).ok_or_else(|| definite!("the region has no block to run"))
}

/// The last op of a region's only block.
pub(crate) fn terminator(ir: &Ir, region: Region) -> Option<Op> {
    region.entry(ir)?.last_op(ir)
}

fn payloads(handles: &[AnyHandle]) -> impl Iterator<Item = Payload> {
    handles.iter().map(|handle| handle.payload().clone())
}

/// Whether two types are both of op handles, both of value handles or both of params.
pub(crate) fn same_kind(a: Type, b: Type) -> bool {
    HandleKind::of(a) == HandleKind::of(b)
}

/// Checks that `region` yields exactly the types of the results of `op`.
fn verify_yielded_types(ir: &Ir, op: Op, region: Region, message: &str) -> VerifyResult {
    match terminator(ir, region).filter(|end| end.operand_types(ir) != op.result_types(ir)) {
        Some(end) => Err(op.error(ir, message).with_note(end.location(ir), "terminator")),
        None => Ok(()),
    }
}

/// What a region yielded, for results that are all op handles.
fn op_lists(yielded: Vec<Payload>) -> Vec<Vec<Op>> {
    yielded.iter().map(|payload| payload.as_ops().unwrap_or_default().to_vec()).collect()
}

/// An empty tracked list for each of `results`, to collect into.
fn collectors(state: &mut TransformState, results: &[AnyHandle]) -> Vec<Tracked> {
    results.iter().map(|result| state.track(Payload::empty(result.kind()))).collect()
}

fn current(state: &TransformState, lists: &[Tracked]) -> Vec<Payload> {
    lists.iter().map(|&list| state.tracked(list)).collect()
}
