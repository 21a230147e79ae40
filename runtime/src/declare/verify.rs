//! The rules that the macro's arguments add to an op's own.

use transform_ir::{Ir, Op, VerifyResult, ensure};

use crate::{Effects, HandleKind, TransformOpDef};

type Hook = Option<fn(&Ir, Op) -> VerifyResult>;

/// The rules for an op declared `top_level`, then its `own`.
pub fn verify_top_level_step(ir: &Ir, op: Op, own: Hook) -> VerifyResult {
    verify_top_level(ir, op)?;
    own.map_or(Ok(()), |own| own(ir, op))
}

/// The op's `own` rules on its regions, then that its derived effects are known.
pub fn verify_derived_step(ir: &Ir, op: Op, own: Hook) -> VerifyResult {
    own.map_or(Ok(()), |own| own(ir, op))?;
    if op.operands(ir).is_empty() {
        return Ok(());
    }
    let effects = Effects::of(ir, op);
    let Some(number) = op.operands(ir).iter().position(|&operand| !effects.knows(operand)) else {
        return Ok(());
    };
    let note = format!(
        "no effects specified for operand #{number}; mark the callee's argument \
         {{transform.readonly}} or {{transform.consumed}}"
    );
    Err(op
        .error(ir, "TransformOpInterface requires memory effects on operands to be specified")
        .with_note(op.location(ir), note))
}

/// Checks an op that may start a script.
///
/// Its first region is one block, which takes the payload root and then any handles or params. It
/// may leave out its operands only where it is not inside another such op.
fn verify_top_level(ir: &Ir, op: Op) -> VerifyResult {
    let region =
        op.regions(ir).next().ok_or_else(|| op.error(ir, "expects at least one region"))?;
    let body =
        region.single_block(ir).ok_or_else(|| op.error(ir, "expects a single-block region"))?;
    let Some((root, trailing)) = body.arguments(ir).split_first() else {
        return Err(op.error(ir, "expects the entry block to have at least one argument"));
    };
    ensure!(
        HandleKind::of(root.ty(ir)) == Some(HandleKind::Op),
        op,
        ir,
        "expects the first entry block argument to be of type implementing TransformHandleTypeInterface"
    );
    let operands = op.operands(ir);
    ensure!(
        operands.first().is_none_or(|operand| operand.ty(ir) == root.ty(ir)),
        op,
        ir,
        "expects the type of the block argument to match the type of the operand"
    );
    if let Some(index) =
        trailing.iter().position(|argument| HandleKind::of(argument.ty(ir)).is_none())
    {
        let message = "expects trailing entry block arguments to be of type implementing \
                       TransformHandleTypeInterface, TransformValueHandleTypeInterface or \
                       TransformParamTypeInterface";
        let note = format_args!("argument #{} does not", index + 1);
        return Err(op.error(ir, message).with_note(op.location(ir), note));
    }
    let is_top_level = |op: &Op| TransformOpDef::of(op.name(ir)).is_some_and(|def| def.top_level);
    if operands.len() != 1 + trailing.len()
        && let Some(parent) = op.ancestors(ir).find(is_top_level)
    {
        return Err(op
            .error(ir, "expects operands to be provided for a nested op")
            .with_note(parent.location(ir), "nested in another possible top-level op"));
    }
    Ok(())
}
