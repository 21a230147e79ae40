//! Canonicalizations of `scf.while`.

use indexmap::IndexSet;
use transform_ir::prelude::*;

use super::{
    drop_last_arguments, drop_last_operands, drop_results, first_occurrences, is_inside, redirect,
    unused_pairs,
};
use crate::arith;
use crate::interfaces::flow;
use crate::scf::{If, While};

/// Uses the initial value for each argument of the first region that never changes, and drops the unused.
#[pattern(canonicalizes)]
fn drop_needless_inits(op: While, rw: &mut Rewriter) -> Matched {
    let (before, after) = (op.before(rw), op.after(rw));
    let end = flow::terminator(after, rw);
    let arguments = before.arguments(rw).to_vec();
    for (index, &argument) in arguments.iter().enumerate() {
        let init = op.inits(rw)[index];
        let yielded = end.operand(rw, index);
        let source = match yielded.owner(rw) {
            ValueOwner::Argument(block, number) if block == after => {
                op.condition(rw).forwarded(rw)[number]
            }
            _ => yielded,
        };
        if source == init || source == argument {
            redirect(rw, argument, init);
        }
    }
    let unused: Vec<bool> = arguments.iter().map(|argument| argument.is_unused(rw)).collect();
    require!(unused.contains(&true), "every initial value is needed");
    drop_last_arguments(rw, before, &unused);
    drop_last_operands(rw, end, &unused);
    drop_last_operands(rw, *op, &unused);
    Ok(())
}

/// Drops the forwarded values that come from outside, repeat another, or are unused.
#[pattern(canonicalizes)]
fn drop_needless_forwarded_values(op: While, rw: &mut Rewriter) -> Matched {
    let condition = op.condition(rw);
    let forwarded = condition.forwarded(rw).to_vec();
    let arguments = op.after(rw).arguments(rw).to_vec();
    let results = op.results(rw).to_vec();
    for (index, first) in first_occurrences(forwarded.iter()).into_iter().enumerate() {
        let outer = Some(forwarded[index]).filter(|&value| !is_inside(value, *op, rw));
        redirect(rw, arguments[index], outer.unwrap_or(arguments[first]));
        redirect(rw, results[index], outer.unwrap_or(results[first]));
    }
    let unused = unused_pairs(rw, &arguments, &results);
    require!(unused.contains(&true), "every forwarded value is needed");
    drop_last_arguments(rw, op.after(rw), &unused);
    drop_last_operands(rw, *condition, &unused);
    drop_results(rw, *op, &unused);
    Ok(())
}

/// The body runs only if the condition holds, so a forwarded condition is true there.
#[pattern(canonicalizes)]
fn assume_condition(op: While, rw: &mut Rewriter) -> Matched {
    let end = op.condition(rw);
    let mut pairs = end.forwarded(rw).iter().zip(op.after(rw).arguments(rw));
    let found =
        pairs.find(|(value, argument)| **value == end.condition(rw) && !argument.is_unused(rw));
    let (_, &argument) = found.ok_or("its body does not use its condition")?;
    let truth = arith::constant(rw, Attr::bool(true));
    rw.replace_all_uses(argument, truth);
    Ok(())
}

/// Replaces each comparison in the body that repeats or negates the one which let the loop go on.
#[pattern(canonicalizes)]
fn reuse_comparison(op: While, rw: &mut Rewriter) -> Matched {
    let end = op.condition(rw);
    let test =
        end.condition(rw).defined_by::<arith::CmpI>(rw).ok_or("its condition is no comparison")?;
    let mut known = IndexSet::new();
    for (&forwarded, &argument) in end.forwarded(rw).iter().zip(op.after(rw).arguments(rw)) {
        let in_body = |value: Value| if value == forwarded { argument } else { value };
        let operands = [test.lhs(rw), test.rhs(rw)].map(in_body);
        for other in argument.users(rw).filter_map(|user| user.cast::<arith::CmpI>(rw)) {
            let holds = other.predicate(rw) == test.predicate(rw);
            let is_decided = holds || other.predicate(rw) == test.predicate(rw).inverted();
            if is_decided && other.operands(rw) == operands {
                known.insert((other, holds));
            }
        }
    }
    require!(!known.is_empty(), "its body does not repeat the comparison");
    for (comparison, holds) in known {
        let value = arith::constant(rw, Attr::bool(holds));
        rw.replace_op(comparison, &[value]);
    }
    Ok(())
}

/// Replaces `op` with a loop that forwards `values`. The old body's argument and the old result number
/// `i` become those at `positions[i]`.
fn forward_instead(rw: &mut Rewriter, op: While, values: &[Value], positions: &[usize]) -> While {
    let types = flow::types_of(values, rw);
    let inits = op.inits(rw).to_vec();
    op.condition(rw).set_forwarded(rw, values);
    let new = While::create_unfilled(rw, &inits, &types);
    rw.move_blocks(op.before_region(rw), new.before_region(rw));
    let body = rw.append_block(new.after_region(rw), &types);
    let arguments: Vec<Value> = positions.iter().map(|&it| body.argument(rw, it)).collect();
    rw.inline_block(op.after(rw), InsertPoint::End(body), &arguments);
    let results: Vec<Value> = positions.iter().map(|&it| new.result(rw, it)).collect();
    rw.replace_op_as(op, new, &results);
    new
}

/// A loop that forwards just the arguments of its first region does so in their order.
#[pattern(canonicalizes)]
fn forward_arguments_in_order(op: While, rw: &mut Rewriter) -> Matched {
    let arguments = op.before(rw).arguments(rw).to_vec();
    let forwarded = op.condition(rw).forwarded(rw);
    require!(forwarded != arguments, "they are in order");
    let position = |value: &Value| match value.owner(rw) {
        ValueOwner::Argument(block, number) if block == op.before(rw) => Some(number),
        _ => None,
    };
    let positions: IndexSet<usize> = forwarded.iter().filter_map(position).collect();
    let is_permutation = positions.len() == arguments.len() && forwarded.len() == arguments.len();
    require!(is_permutation, "it does not forward each argument once");
    forward_instead(rw, op, &arguments, &Vec::from_iter(positions));
    Ok(())
}

/// A branch on the loop's condition, right before that is tested, is the start of the body.
///
/// ```text
/// while { a; %r = if %c { b; yield %x } else { yield %y }; condition(%c) %r } do(%v) { use(%v) }
///   becomes
/// while { a; condition(%c) %y } do { b; use(%x) }
/// ```
#[pattern(canonicalizes)]
fn move_branch_into_body(op: While, rw: &mut Rewriter) -> Matched {
    let end = op.condition(rw);
    let branch = end.prev(rw).and_then(|it| it.cast::<If>(rw));
    let branch = branch.filter(|it| it.condition(rw) == end.condition(rw));
    let branch = branch.ok_or("no branch on its condition comes last in its first region")?;
    let else_block = branch.else_block(rw);
    require!(
        else_block.is_none_or(|it| flow::is_only_terminator(it, rw)),
        "the `else` block does something"
    );

    // The body sees a value of the first region only if it is forwarded.
    let before = op.before(rw);
    let used = branch.then_region(rw).walk(rw).flat_map(|it| it.operands(rw)).copied();
    let needed: IndexSet<Value> = used.filter(|value| value.block(rw) == Some(before)).collect();
    let old = end.forwarded(rw).to_vec();
    let from_branch = |ir: &Ir, value: Value| match value.owner(ir) {
        ValueOwner::Result(owner, number) if owner == *branch => Some(number),
        _ => None,
    };
    let on_exit = |&value: &Value| match from_branch(rw, value).zip(else_block) {
        Some((number, block)) => flow::terminator(block, rw).operand(rw, number),
        None => value,
    };
    let values: Vec<Value> = old.iter().map(on_exit).chain(needed.iter().copied()).collect();
    let new = forward_instead(rw, op, &values, &Vec::from_iter(0..old.len()));

    let body = new.after(rw);
    let arguments = body.arguments(rw).to_vec();
    let then_region = branch.then_region(rw);
    for (&value, &argument) in needed.iter().zip(&arguments[old.len()..]) {
        rw.replace_uses_if(value, argument, |ir, slot| then_region.contains(ir, slot.owner(ir)));
    }
    let start = body.first_op(rw).expect("a verified block has a terminator");
    let yielded = flow::inline_body(rw, branch.then_block(rw), start, &[]);
    for (&value, &argument) in old.iter().zip(&arguments) {
        if let Some(number) = from_branch(rw, value) {
            rw.replace_all_uses(argument, yielded[number]);
        }
    }
    rw.erase_op(branch);
    Ok(())
}
