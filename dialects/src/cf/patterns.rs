//! Canonicalization of the branches.

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::edge::Edge;
use super::switch::Table;
use super::{Assert, Branch, CondBranch, Switch};
use crate::{arith, ub};

/// The block that `block` is entered from, if only one edge leads to it.
fn single_predecessor(ir: &Ir, block: Block) -> Option<Block> {
    let mut predecessors = block.predecessors(ir);
    predecessors.next().filter(|&first| first != block && predecessors.next().is_none())
}

/// The terminator whose one edge is the only way to the block of `op`.
fn only_way_to<T: OpView>(ir: &Ir, op: Op) -> Option<T> {
    single_predecessor(ir, op.block(ir)?)?.last_op(ir)?.cast(ir)
}

/// An assertion of `true` does nothing.
#[pattern(canonicalizes)]
fn erase_true_assertion(assert: Assert, rw: &mut Rewriter) -> Matched {
    require!(assert.condition(rw).constant(rw) == Some(Attr::bool(true)), "it may fail");
    rw.erase_op(assert);
    Ok(())
}

/// A block that is entered only by one `cf.br` continues the block of that branch.
#[pattern(canonicalizes)]
fn merge_with_only_successor(branch: Branch, rw: &mut Rewriter) -> Matched {
    let [edge] = branch.edges(rw);
    let block = single_predecessor(rw, edge.target).ok_or("the target has other predecessors")?;
    // That happens in unreachable code.
    let is_cyclic = edge.operands.iter().any(|operand| operand.block(rw) == Some(edge.target));
    require!(!is_cyclic, "the target defines a value that is passed to it");
    rw.erase_op(branch);
    rw.inline_block(edge.target, InsertPoint::End(block), &edge.operands);
    Ok(())
}

const NOTHING_TO_SKIP: &str = "no target merely branches on";

/// A branch to a block that only branches on goes straight there.
#[pattern(canonicalizes)]
fn skip_forwarding_block(branch: Branch, rw: &mut Rewriter) -> Matched {
    let [mut edge] = branch.edges(rw);
    require!(edge.shorten(rw), "{NOTHING_TO_SKIP}");
    edge.replace(rw, branch);
    Ok(())
}

/// Which way `branch` goes, if a constant, the branch before it or a dead end decides that.
fn known_outcome(ir: &Ir, branch: CondBranch) -> Option<bool> {
    let condition = branch.condition(ir);
    if let Some(outcome) = condition.constant(ir).and_then(Attr::as_bool) {
        return Some(outcome);
    }
    if let Some(earlier) = only_way_to::<CondBranch>(ir, *branch)
        && earlier.condition(ir) == condition
    {
        return Some(branch.block(ir) == Some(earlier.true_dest(ir)));
    }
    let is_dead_end =
        |block: Block| block.first_op(ir).is_some_and(|op| op.is::<ub::Unreachable>(ir));
    if is_dead_end(branch.true_dest(ir)) {
        return Some(false);
    }
    is_dead_end(branch.false_dest(ir)).then_some(true)
}

/// A conditional branch whose outcome is known is a plain one.
#[pattern(canonicalizes)]
fn take_known_way(branch: CondBranch, rw: &mut Rewriter) -> Matched {
    let outcome = known_outcome(rw, branch).ok_or("it may go either way")?;
    let [on_true, on_false] = branch.edges(rw);
    let taken = if outcome { on_true } else { on_false };
    taken.replace(rw, branch);
    Ok(())
}

/// Either way of a conditional branch skips the blocks that only branch on.
#[pattern(canonicalizes)]
fn skip_forwarding_blocks(branch: CondBranch, rw: &mut Rewriter) -> Matched {
    let [mut on_true, mut on_false] = branch.edges(rw);
    require!(on_true.shorten(rw) | on_false.shorten(rw), "{NOTHING_TO_SKIP}");
    branch.set_true_dest(rw, on_true.target);
    branch.set_true_dest_operands(rw, &on_true.operands);
    branch.set_false_dest(rw, on_false.target);
    branch.set_false_dest_operands(rw, &on_false.operands);
    Ok(())
}

/// With one target for both outcomes, the condition selects among the operands instead.
#[pattern(canonicalizes)]
fn merge_ways_to_one_target(branch: CondBranch, rw: &mut Rewriter) -> Matched {
    let [on_true, on_false] = branch.edges(rw);
    let target = on_true.target;
    require!(target == on_false.target, "the targets differ");
    // The selects pay only if the target can then be merged into this block.
    let is_only_source = || target.predecessors(rw).all(|source| Some(source) == branch.block(rw));
    require!(on_true == on_false || is_only_source(), "the target has other predecessors");
    let condition = branch.condition(rw);
    let choose = |(&a, &b)| {
        if a == b { a } else { arith::Select::create(rw, condition, a, b).result(rw) }
    };
    let operands = on_true.operands.iter().zip(&on_false.operands).map(choose).collect();
    Edge { target, operands }.replace(rw, branch);
    Ok(())
}

/// In a block that only one outcome leads to, the condition is a constant.
#[pattern(canonicalizes)]
fn propagate_outcome(branch: CondBranch, rw: &mut Rewriter) -> Matched {
    let condition = branch.condition(rw);
    let mut changed = false;
    for (target, outcome) in [(branch.true_dest(rw), true), (branch.false_dest(rw), false)] {
        let is_in_target = |ir: &Ir, user: Use| user.owner(ir).block(ir) == Some(target);
        if single_predecessor(rw, target).is_some()
            && condition.uses(rw).any(|user| is_in_target(rw, user))
        {
            let known = arith::constant(rw, Attr::bool(outcome));
            rw.replace_uses_if(condition, known, is_in_target);
            changed = true;
        }
    }
    require!(changed, "no block that only one outcome leads to uses the condition");
    Ok(())
}

const MALFORMED: &str = "its cases do not fit its successors";

/// The cases of the switch on the same flag that is the only way to `switch`.
fn earlier_cases(ir: &Ir, switch: Switch) -> Vec<(Attr, Edge)> {
    let earlier = only_way_to::<Switch>(ir, *switch).filter(|it| it.flag(ir) == switch.flag(ir));
    earlier.and_then(|earlier| earlier.table(ir)).map_or(Vec::new(), |table| table.cases)
}

/// Replaces `switch` with one that has `table`, or with a branch if that has no cases.
fn replace_table(rw: &mut Rewriter, switch: Switch, table: &Table) {
    if table.cases.is_empty() {
        return table.default.replace(rw, switch);
    }
    Switch::from_table(rw, switch.flag(rw), table);
    rw.erase_op(switch);
}

/// A switch on a constant, or on the value whose case led to it, is a branch.
#[pattern(canonicalizes)]
fn take_known_case(switch: Switch, rw: &mut Rewriter) -> Matched {
    let entered_by = || {
        let mut cases = earlier_cases(rw, switch).into_iter();
        cases.find(|(_, edge)| Some(edge.target) == switch.block(rw)).map(|(value, _)| value)
    };
    let constant = switch.flag(rw).constant(rw).filter(|value| value.is_integer());
    let value = constant.or_else(entered_by).ok_or("the flag is not known")?;
    switch.table(rw).ok_or(MALFORMED)?.edge_for(value).replace(rw, switch);
    Ok(())
}

/// Drops the cases that do what the default does, or whose value an earlier case or switch has taken.
#[pattern(canonicalizes)]
fn drop_needless_cases(switch: Switch, rw: &mut Rewriter) -> Matched {
    let mut table = switch.table(rw).ok_or(MALFORMED)?;
    let count = table.cases.len();
    let mut taken: FxHashSet<_> =
        earlier_cases(rw, switch).iter().map(|(value, _)| value.as_big_integer()).collect();
    table
        .cases
        .retain(|(value, edge)| taken.insert(value.as_big_integer()) && *edge != table.default);
    require!(table.cases.len() < count || count == 0, "every case is needed");
    replace_table(rw, switch, &table);
    Ok(())
}

/// Each way out of a switch skips the blocks that only branch on.
#[pattern(canonicalizes)]
fn skip_forwarding_cases(switch: Switch, rw: &mut Rewriter) -> Matched {
    let mut table = switch.table(rw).ok_or(MALFORMED)?;
    let mut changed = table.default.shorten(rw);
    for (_, edge) in &mut table.cases {
        changed |= edge.shorten(rw);
    }
    require!(changed, "{NOTHING_TO_SKIP}");
    replace_table(rw, switch, &table);
    Ok(())
}
