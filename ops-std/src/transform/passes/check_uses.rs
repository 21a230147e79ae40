//! The pass `transform-dialect-check-uses`, which finds uses of consumed handles without running
//! the script. It knows nothing of the payload, so it misses handles that only alias.

use rustc_hash::{FxHashMap, FxHashSet};
use transform_runtime::prelude::*;

/// Warns of handles that may be used after they are consumed.
#[pass(name = "transform-dialect-check-uses")]
struct CheckUsesPass;

impl Pass for CheckUsesPass {
    fn run(&self, root: Op, rw: &mut Rewriter, _: &mut PassContext) -> VerifyResult {
        check_uses(rw, root);
        Ok(())
    }
}

fn check_uses(ir: &Ir, root: Op) {
    let mut consumers = FxHashMap::default();
    for op in root.walk(ir).filter(|op| TransformOpDef::of(op.name(ir)).is_some()) {
        for (number, &handle) in op.operands(ir).iter().enumerate() {
            let consumers = consumers.entry(handle).or_insert_with(|| consumers_of(ir, handle));
            // The outermost level at which a consumer comes first explains the use best.
            let earlier = enclosing(ir, op, handle).into_iter().rev().find_map(|user| {
                let before = |consumer: &&Op| may_run_before(ir, **consumer, user, handle);
                Some(consumers.iter().filter(before).copied().collect::<Vec<Op>>())
                    .filter(|ops| !ops.is_empty())
            });
            let Some(earlier) = earlier else { continue };
            let warning = Diagnostic::warning(
                op.location(ir),
                format_args!("operand #{number} may be used after free"),
            )
            .with_note(handle.location(ir), "allocated here");
            ir.emit(
                earlier
                    .iter()
                    .fold(warning, |warning, op| warning.with_note(op.location(ir), "freed here")),
            );
        }
    }
}

/// `op` and the ops around it, out to the region that defines `handle`.
fn enclosing(ir: &Ir, op: Op, handle: Value) -> Vec<Op> {
    let outwards = |op: &Op| op.parent_op(ir).filter(|_| op.parent_region(ir) != handle.region(ir));
    std::iter::successors(Some(op), outwards).collect()
}

/// The ops that consume `handle` or hold an op that does.
fn consumers_of(ir: &Ir, handle: Value) -> Vec<Op> {
    let direct = handle.users(ir).filter(|&user| Effects::of(ir, user).consumes(handle));
    let mut all: Vec<Op> = direct.flat_map(|consumer| enclosing(ir, consumer, handle)).collect();
    all.sort_unstable();
    all.dedup();
    all
}

/// Whether control can go from `first` to `second` within one region, without `handle` being
/// defined anew.
fn may_run_before(ir: &Ir, first: Op, second: Op, handle: Value) -> bool {
    let (Some(from), Some(to)) = (first.block(ir), second.block(ir)) else { return false };
    if from == to && first != second && first.is_before(ir, second) {
        return true;
    }
    let mut seen: FxHashSet<Block> = handle.block(ir).into_iter().collect();
    let mut pending = vec![from];
    while let Some(block) = pending.pop() {
        for &next in block.successors(ir).iter().filter(|&&next| seen.insert(next)) {
            if next == to {
                return true;
            }
            pending.push(next);
        }
    }
    false
}
