//! Ops that are handed the tensors or buffers that they write to.

use std::ops::Range;

use transform_ir::prelude::*;

/// An op with *init* operands. A memref init is written in place; a tensor init gives the
/// starting contents and the shape of the result in the same position.
#[op_interface]
pub trait DestinationStyle {
    /// The positions of the inits among the operands.
    fn init_range(&self, ir: &Ir) -> Range<usize>;
}

/// The positions of the inits of `op`, if it is in destination style.
pub fn init_range(ir: &Ir, op: Op) -> Option<Range<usize>> {
    Some(op.interface::<dyn DestinationStyle>(ir)?.init_range(ir))
}

/// The inits of `op`, if it is in destination style.
pub fn inits(ir: &Ir, op: Op) -> Option<&[Value]> {
    op.operands(ir).get(init_range(ir, op)?)
}

/// The init operand that `result` starts from.
pub fn tied_init(ir: &Ir, result: Value) -> Option<Use> {
    let ValueOwner::Result(op, number) = result.owner(ir) else { return None };
    init_range(ir, op)?.nth(number).map(|position| op.operand_use(ir, position))
}

/// Checks that the inits are tensors or memrefs, and that each tensor has a result of its type.
pub(crate) fn verify_destinations(ir: &Ir, op: Op, inits: Range<usize>) -> VerifyResult {
    let mut tensors = Vec::new();
    for position in inits {
        let ty = op.operand(ir, position).ty(ir);
        let is_storage = ty.is_tensor() || ty.is_memref();
        ensure!(is_storage, op, ir, "expected that operand #{position} is a tensor or a memref");
        if ty.is_tensor() {
            tensors.push((position, ty));
        }
    }
    let (results, outputs) = (op.results(ir).len(), tensors.len());
    ensure!(
        results == outputs,
        op,
        ir,
        "expected the number of tensor results ({results}) to be equal to the number of output \
         tensors ({outputs})"
    );
    for ((position, init), result) in tensors.into_iter().zip(op.result_types(ir)) {
        ensure!(
            init == result,
            op,
            ir,
            "expected type of operand #{position} ('{init}') to match type of corresponding \
             result ('{result}')"
        );
    }
    Ok(())
}
