//! Replacing one call with a copy of its callee's body.
//!
//! A body of one block takes the call's place. One of several blocks cuts the caller's block in two,
//! and each of its returns becomes a branch to the second half.

use transform_dialects::cf;
use transform_dialects::interfaces::flow;
use transform_ir::prelude::*;

use super::callee;

/// Checks that the body of `function` may stand where `call` does.
fn check(rw: &Rewriter, call: Op, function: Op) -> Result<(), Refusal> {
    require!(!call.is_frozen(rw), "the call is part of the running script");
    require!(!function.is_ancestor_of(rw, call), "the call is recursive");
    let forbids = |op: Op| op.attr(rw, "no_inline").is_some();
    require!(!forbids(call) && !forbids(function), "the call or its callee is marked 'no_inline'");
    let body = function.region(rw, 0);
    let same_table = rw.nearest_symbol_table(call) == function.parent_op(rw);
    for op in body.walk(rw) {
        let name = op.name(rw);
        require!(name.is_registered(), "nothing says that '{name}' may move to another function");
        require!(
            same_table || op.referenced_symbols(rw).is_empty(),
            "the symbols that '{name}' names are not visible from the call"
        );
    }
    let exits = body.blocks(rw).filter_map(|block| block.last_op(rw));
    let has_one_block = body.single_block(rw).is_some();
    if has_one_block {
        require!(
            exits.clone().all(|it| it.has_trait(rw, Trait::ReturnLike)),
            "the callee never returns"
        );
    } else {
        // Only a function's body is known to take any number of blocks, and any branch between them.
        let parent = call.parent_op(rw).filter(|parent| {
            parent.has_trait(rw, Trait::FunctionLike)
                || parent.is::<transform_dialects::scf::ExecuteRegion>(rw)
        });
        require!(
            parent.is_some(),
            "the callee has several blocks, and the call's region takes one"
        );
    }
    require!(
        rw.may_create(body.walk(rw).count()),
        "that would create more than {} ops in one step; --max-created-ops raises the limit",
        rw.limits().created_ops
    );
    Ok(())
}

/// Replaces `call` with a copy of the body of the function that it calls, and returns the new ops that
/// stand directly in the call's region.
///
/// # Errors
/// If the callee is unknown, recursive or marked `no_inline`, or its body would not be valid there.
pub fn inline_call(rw: &mut Rewriter, call: Op) -> Result<Vec<Op>, Refusal> {
    let function = callee(rw, call).ok_or("the callee has no known body")?;
    check(rw, call, function)?;
    let interface = call.interface::<dyn CallLike>(rw).ok_or("the op is no call")?;
    let arguments = interface.call_arguments(rw);
    let body = function.region(rw, 0);
    let types_match =
        body.entry(rw).map(|it| it.argument_types(rw)) == Some(flow::types_of(&arguments, rw));
    require!(types_match, "the arguments do not have the callee's types");

    rw.try_or_rollback(|rw| {
        let copy = rw.create_region();
        rw.clone_region_into(body, copy, &mut Mapping::new());
        let caller = call.location(rw);
        for op in copy.walk(rw).collect::<Vec<_>>() {
            let callee = op.location(rw);
            rw.set_op_location(op, Location::new(LocationKind::CallSite { callee, caller }));
        }
        let mut inlined: Vec<Op> = copy.ops(rw).collect();
        match copy.single_block(rw) {
            Some(block) => flow::replace_with_body(rw, call, block, &arguments),
            None => splice_blocks(rw, call, copy, &arguments),
        }
        inlined.retain(|op| !op.is_erased(rw));
        // An argument was a valid affine symbol in the callee, and may be none here.
        let is_in_scope =
            |op: &Op| op.parent_op(rw).is_some_and(|it| it.has_trait(rw, Trait::AffineScope));
        let nested = inlined.iter().filter(|op| !is_in_scope(op)).flat_map(|op| op.walk(rw));
        for op in nested {
            op.name(rw).verify(rw, op)?;
            op.name(rw).verify_regions(rw, op)?;
        }
        Ok(inlined)
    })
}

fn splice_blocks(rw: &mut Rewriter, call: Op, copy: Region, arguments: &[Value]) {
    let before = call.block(rw).expect("a call stands in a block");
    let after = rw.split_block(call);
    let results: Vec<Value> =
        call.result_types(rw).into_iter().map(|ty| rw.add_argument(after, ty)).collect();
    rw.replace_op(call, &results);
    let blocks: Vec<Block> = copy.blocks(rw).collect();
    for &block in &blocks {
        rw.move_block_before(block, after);
        let end = flow::terminator(block, rw);
        if end.has_trait(rw, Trait::ReturnLike) {
            let returned = end.operands(rw).to_vec();
            rw.position_before(end);
            cf::Branch::create(rw, after, &returned);
            rw.erase_op(end);
        }
    }
    rw.inline_block(blocks[0], InsertPoint::End(before), arguments);
}
