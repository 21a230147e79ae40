//! Payload ops with one property each. Other `test.*` ops stay unregistered.

use transform_dialects::arith;
use transform_ir::prelude::*;

register_open_dialect!("test");

/// An op with any operands and results, whose traits and effects are what matters.
#[op]
#[members(
    /// Reads memory.
    MemoryRead(name = "test.op_with_memread", effects(Read)),
    /// Writes memory.
    MemoryWrite(name = "test.op_with_memwrite", effects(Write)),
    /// May be moved anywhere.
    AlwaysSpeculatable(name = "test.always_speculatable_op", traits(Pure)),
    /// Touches no memory, but must not run where it otherwise would not.
    NeverSpeculatable(name = "test.never_speculatable_op", traits(NoMemoryEffect)),
    /// Is speculatable if its operands are constants.
    ConditionallySpeculatable(name = "test.conditionally_speculatable_op", traits(NoMemoryEffect)),
    /// Ends a block.
    Return(name = "test.return", traits(Pure, Terminator, ReturnLike)),
)]
struct PlainOp {
    #[operand]
    inputs: Vec<AnyType>,
    #[result]
    outputs: Vec<AnyType>,
}

impl Speculate for ConditionallySpeculatable {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.inputs(ir).iter().all(|input| input.defined_by::<arith::Constant>(ir).is_some())
    }
}

/// Has the effects of its body, and is speculatable if that is.
#[op(
    name = "test.recursively_speculatable_op",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable)
)]
struct RecursivelySpeculatable {
    #[result]
    outputs: Vec<AnyType>,
    #[region]
    body: Region,
}
