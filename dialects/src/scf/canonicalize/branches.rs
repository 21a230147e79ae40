//! Canonicalizations of `scf.if`, `scf.index_switch` and `scf.execute_region`.

use transform_ir::prelude::*;

use super::{drop_last_operands, drop_results, first_occurrences, is_inside, redirect};
use crate::interfaces::flow;
use crate::scf::{ExecuteRegion, If, IndexSwitch, Yield};
use crate::{arith, cf};

/// The `scf.yield` ops that leave `op`.
fn exits(op: Op, ir: &Ir) -> Vec<Op> {
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    blocks.filter_map(|block| block.last_op(ir)).filter(|end| end.is::<Yield>(ir)).collect()
}

fn constant_bool(value: Value, ir: &Ir) -> Option<bool> {
    value.constant_int(ir).filter(|_| value.ty(ir) == Type::i1()).map(|bit| bit != 0)
}

/// The value that `condition` is the negation of.
fn negated(condition: Value, ir: &Ir) -> Option<Value> {
    let xor = condition.defined_by::<arith::XOrI>(ir)?;
    (constant_bool(xor.rhs(ir), ir) == Some(true)).then(|| xor.lhs(ir))
}

/// `if !c { a } else { b }` is `if c { b } else { a }`.
impl Fold for If {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let Some(condition) = negated(self.condition(rw), rw) else { return FoldResult::Unchanged };
        let Some(else_block) = self.else_block(rw) else { return FoldResult::Unchanged };
        self.set_condition(rw, condition);
        rw.move_block_to_end(self.then_block(rw), self.else_region(rw));
        rw.move_block_to_end(else_block, self.then_region(rw));
        FoldResult::InPlace
    }
}

/// Erases the terminator of a region of at most one block, and returns its operands.
fn take_yielded(rw: &mut Rewriter, region: Region) -> Vec<Value> {
    let Some(end) = region.entry(rw).and_then(|block| block.last_op(rw)) else { return Vec::new() };
    let yielded = end.operands(rw).to_vec();
    rw.erase_op(end);
    yielded
}

/// Gives `to` one block with the ops of `first`, then those of `second`. Only the shorter list is moved
/// op by op, so that joining a long run of branches stays cheap.
fn concatenate(rw: &mut Rewriter, first: Region, second: Region, to: Region) -> Block {
    let shorter = first.ops(rw).zip(second.ops(rw)).count();
    let keeps_first = first.ops(rw).nth(shorter).is_some();
    let (kept, moved) = if keeps_first { (first, second) } else { (second, first) };
    rw.move_blocks(kept, to);
    let block = to.entry(rw).unwrap_or_else(|| rw.append_block(to, &[]));
    if let Some(moved) = moved.entry(rw) {
        let point = if keeps_first { InsertPoint::End(block) } else { InsertPoint::Start(block) };
        rw.inline_block(moved, point, &[]);
    }
    block
}

/// Searches the uses or the region, whichever is smaller: many branches may test one value.
fn uses_inside(ir: &Ir, value: Value, region: Region) -> Vec<Use> {
    let smaller = value.uses(ir).zip(region.walk(ir)).count();
    if value.uses(ir).nth(smaller).is_none() {
        return value.uses(ir).filter(|slot| region.contains(ir, slot.owner(ir))).collect();
    }
    let slots = |op: Op| (0..op.operands(ir).len()).map(move |index| op.operand_use(ir, index));
    region.walk(ir).flat_map(slots).filter(|slot| slot.value(ir) == value).collect()
}

/// A branch on a constant is the region that it chooses.
#[pattern(canonicalizes)]
fn inline_chosen_branch(branch: If, rw: &mut Rewriter) -> Matched {
    let holds = constant_bool(branch.condition(rw), rw).ok_or("its condition is not constant")?;
    flow::replace_with_region(rw, *branch, usize::from(!holds));
    Ok(())
}

/// Joins two branches in a row that test the same condition, or opposite ones.
///
/// ```text
/// if %c { a } else { b };  if %c { x } else { y }   becomes   if %c { a; x } else { b; y }
/// ```
#[pattern(canonicalizes)]
fn join_neighbours(branch: If, rw: &mut Rewriter) -> Matched {
    let neighbour = |op: Option<Op>| op.and_then(|op| op.cast::<If>(rw));
    let with_previous = neighbour(branch.prev(rw)).map(|previous| (previous, branch));
    let with_next = neighbour(branch.next(rw)).map(|next| (branch, next));
    let are_opposite = |a: Value, b: Value| negated(a, rw) == Some(b) || negated(b, rw) == Some(a);
    let are_related = |&(first, second): &(If, If)| {
        let (a, b) = (first.condition(rw), second.condition(rw));
        a == b || are_opposite(a, b)
    };
    let pair = with_previous.into_iter().chain(with_next).find(are_related);
    let (first, second) = pair.ok_or("no branch beside it tests the same condition")?;
    // Each join of a long run would list all the results so far again.
    const MAX_RESULTS: usize = 256;
    let num_results = first.results(rw).len() + second.results(rw).len();
    require!(num_results <= MAX_RESULTS, "the joint branch would have {num_results} results");
    let is_opposite = first.condition(rw) != second.condition(rw);

    let has_else = is_opposite || first.else_block(rw).or(second.else_block(rw)).is_some();
    let types = [first.result_types(rw), second.result_types(rw)].concat();
    let joined = If::create_unfilled(rw, first.condition(rw), &types);
    for index in 0..=usize::from(has_else) {
        let earlier = first.region(rw, index);
        let later = second.region(rw, index ^ usize::from(is_opposite));
        let mut yielded = take_yielded(rw, earlier);
        // Within one way through both, the first's results are what it yielded on that way.
        for (result, &value) in first.results(rw).zip(&yielded) {
            rw.replace_uses_if(result, value, |ir, slot| later.contains(ir, slot.owner(ir)));
        }
        yielded.extend(take_yielded(rw, later));
        let block = concatenate(rw, earlier, later, joined.region(rw, index));
        rw.at(InsertPoint::End(block), |rw| Yield::create(rw, &yielded));
    }
    let results = joined.results(rw).to_vec();
    let (earlier, later) = results.split_at(first.results(rw).len());
    rw.replace_op_as(first, joined, earlier);
    rw.replace_op_as(second, joined, later);
    Ok(())
}

/// What the `else` block of `branch` yields, if that is all that it does.
fn idle_else(ir: &Ir, branch: If) -> Option<&[Value]> {
    let Some(block) = branch.else_block(ir) else { return Some(&[]) };
    flow::is_only_terminator(block, ir).then(|| flow::terminator(block, ir).operands(ir))
}

/// A branch that holds nothing but another is one on both conditions, if neither does anything otherwise.
#[pattern(canonicalizes)]
fn join_nested_branches(outer: If, rw: &mut Rewriter) -> Matched {
    let block = outer.then_block(rw);
    let end = flow::terminator(block, rw);
    let inner =
        block.first_op(rw).and_then(|op| op.cast::<If>(rw)).filter(|it| it.next(rw) == Some(end));
    let inner = inner.ok_or("its `then` block is not just a branch")?;
    let otherwise = idle_else(rw, outer).zip(idle_else(rw, inner));
    let (outer_otherwise, inner_otherwise) = otherwise.ok_or("an `else` block does something")?;
    // The results that do not come from the inner branch depend on the outer condition alone.
    let mut selected = Vec::new();
    for (index, (&yielded, &other)) in end.operands(rw).iter().zip(outer_otherwise).enumerate() {
        match yielded.owner(rw) {
            ValueOwner::Result(op, number) if op == *inner => {
                require!(
                    inner_otherwise[number] == other,
                    "the `else` blocks yield different values"
                );
            }
            _ => selected.push((outer.result(rw, index), yielded, other)),
        }
    }
    let condition = outer.condition(rw);
    let both = arith::AndI::create(rw, condition, inner.condition(rw)).result(rw);
    for (result, yielded, other) in selected {
        let choice = arith::Select::create(rw, condition, yielded, other).result(rw);
        redirect(rw, result, choice);
    }
    outer.set_condition(rw, both);
    flow::replace_with_region(rw, *inner, 0);
    Ok(())
}

/// Inside each region of a branch, its condition is a constant.
#[pattern(canonicalizes)]
fn propagate_condition(branch: If, rw: &mut Rewriter) -> Matched {
    let condition = branch.condition(rw);
    let mut changed = false;
    for (region, truth) in branch.regions(rw).zip([true, false]) {
        let inside = uses_inside(rw, condition, region);
        if inside.is_empty() {
            continue;
        }
        let constant = arith::constant(rw, Attr::bool(truth));
        for slot in inside {
            rw.set_use(slot, constant);
        }
        changed = true;
    }
    require!(changed, "its regions do not use its condition");
    Ok(())
}

/// A switch on a constant is the region that it chooses.
#[pattern(canonicalizes)]
fn inline_chosen_case(switch: IndexSwitch, rw: &mut Rewriter) -> Matched {
    let selector = switch.selector(rw).constant_int(rw).ok_or("its selector is not constant")?;
    let case = switch.cases(rw).iter().position(|&case| case == selector);
    flow::replace_with_region(rw, *switch, case.map_or(0, |case| case + 1));
    Ok(())
}

impl ExecuteRegion {
    /// Splices the blocks into the region around the op.
    fn inline_blocks(self, rw: &mut Rewriter, block: Block) {
        let (entry, exits) = (self.body(rw), exits(*self, rw));
        let rest = rw.split_block(self);
        rw.at(InsertPoint::End(block), |rw| cf::Branch::create(rw, entry, &[]));
        for exit in exits {
            let values = exit.operands(rw).to_vec();
            rw.at(InsertPoint::Before(exit), |rw| cf::Branch::create(rw, rest, &values));
            rw.erase_op(exit);
        }
        for block in self.body_region(rw).blocks(rw).collect::<Vec<_>>() {
            rw.move_block_before(block, rest);
        }
        let results: Vec<_> =
            self.result_types(rw).into_iter().map(|ty| rw.add_argument(rest, ty)).collect();
        rw.replace_op(self, &results);
    }
}

/// A region that simply runs can stand in place of its op, if it is one block or the parent allows several.
#[pattern(canonicalizes)]
fn inline_executed_region(op: ExecuteRegion, rw: &mut Rewriter) -> Matched {
    require!(!op.no_inline(rw), "it is marked `no_inline`");
    if op.body_region(rw).blocks(rw).count() == 1 && exits(*op, rw).len() == 1 {
        flow::replace_with_region(rw, *op, 0);
        return Ok(());
    }
    let allows_blocks =
        |parent: Op| parent.has_trait(rw, Trait::FunctionLike) || parent.is::<ExecuteRegion>(rw);
    let block = op.block(rw).filter(|_| op.parent_op(rw).is_some_and(allows_blocks));
    op.inline_blocks(rw, block.ok_or("its parent may allow only one block")?);
    Ok(())
}

/// Removes the results that are unused, repeat another, or are the same outer value on every path.
#[pattern(canonicalizes, on(If, IndexSwitch, ExecuteRegion))]
fn drop_needless_results(op: Op, rw: &mut Rewriter) -> Matched {
    let results = op.results(rw).to_vec();
    require!(!results.is_empty(), "it has no results");
    let exits = exits(op, rw);
    let sources = |index| exits.iter().map(|exit| exit.operand(rw, index)).collect::<Vec<_>>();
    let sources: Vec<_> = (0..results.len()).map(sources).collect();
    for (index, first) in
        first_occurrences(sources.iter().zip(op.result_types(rw))).into_iter().enumerate()
    {
        let all = &sources[index];
        let only = all
            .first()
            .filter(|&&one| all.iter().all(|&other| other == one) && !is_inside(one, op, rw));
        redirect(rw, results[index], only.copied().unwrap_or(results[first]));
    }
    let unused: Vec<bool> = results.iter().map(|result| result.is_unused(rw)).collect();
    require!(unused.contains(&true), "every result is needed");
    for exit in exits {
        drop_last_operands(rw, exit, &unused);
    }
    drop_results(rw, op, &unused);
    Ok(())
}

/// A result that is one of two outer values needs no branch, and neither does one that says which way
/// was taken.
#[pattern(canonicalizes)]
fn select_outer_values(branch: If, rw: &mut Rewriter) -> Matched {
    let [then_exit, else_exit] = exits(*branch, rw)[..] else {
        return Err(refusal!("it has no `else` block"));
    };
    let condition = branch.condition(rw);
    let mut changed = false;
    for (index, result) in branch.results(rw).enumerate() {
        let (yes, no) = (then_exit.operand(rw, index), else_exit.operand(rw, index));
        let replacement = match (constant_bool(yes, rw), constant_bool(no, rw)) {
            _ if result.is_unused(rw) => continue,
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => {
                let truth = arith::constant(rw, Attr::bool(true));
                arith::XOrI::create(rw, condition, truth).result(rw)
            }
            _ if is_inside(yes, *branch, rw) || is_inside(no, *branch, rw) => continue,
            _ => arith::Select::create(rw, condition, yes, no).result(rw),
        };
        changed |= redirect(rw, result, replacement);
    }
    require!(changed, "each result is computed inside it");
    Ok(())
}

/// An `else` block that does nothing need not be there.
#[pattern(canonicalizes)]
fn erase_idle_else_block(branch: If, rw: &mut Rewriter) -> Matched {
    flow::erase_empty_else(rw, *branch, branch.else_region(rw))
}
