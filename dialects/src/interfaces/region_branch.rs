//! How values pass into, around and out of an op's regions.

use transform_ir::prelude::*;

use super::{flow, owner_of, position_of};

/// An op that passes values unchanged to the arguments of its regions, and from there to its results.
#[op_interface]
pub trait RegionBranch {
    /// The operands, of the op or of its regions' terminators, that `value` may get its contents
    /// from. `value` is a result or an argument of an entry block. `None` if the op computes it, as
    /// it does a loop's counter.
    fn incoming(&self, ir: &Ir, value: Value) -> Option<Vec<Use>>;

    /// The one region that runs, if the operands that are `constants` decide that.
    fn taken_region(&self, ir: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        let _ = (ir, constants);
        None
    }
}

/// The operands that `value` may get its contents from, if a [`RegionBranch`] op passes it on.
pub fn incoming(ir: &Ir, value: Value) -> Option<Vec<Use>> {
    if matches!(value.owner(ir), ValueOwner::Argument(block, _) if !block.is_entry(ir)) {
        return None;
    }
    owner_of(ir, value)?.interface::<dyn RegionBranch>(ir)?.incoming(ir, value)
}

/// The answer of an op that runs one of its regions, and gives as `result` what that yields.
pub fn yielded_by_each_region(ir: &Ir, result: Value) -> Option<Vec<Use>> {
    let blocks = result.defining_op(ir)?.regions(ir).flat_map(|region| region.blocks(ir));
    let ends = blocks.filter_map(|block| block.last_op(ir));
    let exits = ends.filter(|end| end.has_trait(ir, Trait::ReturnLike));
    Some(exits.map(|exit| exit.operand_use(ir, position_of(ir, result))).collect())
}

/// The answer of a sequential loop whose last operands and last block arguments are the values that
/// it carries: the initial value, then the yielded one.
pub fn carried_sources(ir: &Ir, value: Value) -> Option<Vec<Use>> {
    let op = owner_of(ir, value)?;
    let body = flow::entry_block(op, ir, 0);
    let num_carried = op.results(ir).len();
    let number = match value.owner(ir) {
        ValueOwner::Result(_, number) => number,
        ValueOwner::Argument(_, position) => {
            position.checked_sub(body.arguments(ir).len() - num_carried)?
        }
    };
    let init = op.operand_use(ir, op.operands(ir).len() - num_carried + number);
    Some(vec![init, flow::terminator(body, ir).operand_use(ir, number)])
}
