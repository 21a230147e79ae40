//! Payload ops with one property each. Other `test.*` ops stay unregistered.

use transform_dialects::arith;
use transform_ir::prelude::*;

register_open_dialect!("test");

macro_rules! plain_ops {
    ($($(#[$doc:meta])* $view:ident = $name:literal $(, traits($($property:ident),*))?;)*) => {$(
        $(#[$doc])*
        #[op(name = $name $(, traits($($property),*))?)]
        struct $view {
            #[operand]
            inputs: Vec<AnyType>,
            #[result]
            outputs: Vec<AnyType>,
        }
    )*};
}

plain_ops! {
    /// Reads memory.
    MemoryRead = "test.op_with_memread";
    /// Writes memory.
    MemoryWrite = "test.op_with_memwrite";
    /// May be moved anywhere.
    AlwaysSpeculatable = "test.always_speculatable_op", traits(Pure);
    /// Touches no memory, but must not run where it otherwise would not.
    NeverSpeculatable = "test.never_speculatable_op", traits(NoMemoryEffect);
    /// Is speculatable if its operands are constants.
    ConditionallySpeculatable = "test.conditionally_speculatable_op", traits(NoMemoryEffect);
    /// Ends a block.
    Return = "test.return", traits(Pure, Terminator, ReturnLike);
}

impl MemoryEffects for MemoryRead {
    fn effects(&self, _: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        add(Effect::Read, None);
    }
}

impl MemoryEffects for MemoryWrite {
    fn effects(&self, _: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        add(Effect::Write, None);
    }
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
