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

/// Removes the results that are unused, repeat another, or are the same outer value on every path.
fn simplify_results(rw: &mut Rewriter, op: Op) -> bool {
    let (exits, results) = (exits(op, rw), op.results(rw).to_vec());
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
    if !unused.contains(&true) {
        return false;
    }
    for exit in exits {
        drop_last_operands(rw, exit, &unused);
    }
    drop_results(rw, op, &unused);
    true
}

fn constant_bool(value: Value, ir: &Ir) -> Option<bool> {
    value.constant_int(ir).filter(|_| value.ty(ir) == Type::i1()).map(|bit| bit != 0)
}

/// The value that `condition` is the negation of.
fn negated(condition: Value, ir: &Ir) -> Option<Value> {
    let xor = condition.defined_by::<arith::XOrI>(ir)?;
    (constant_bool(xor.rhs(ir), ir) == Some(true)).then(|| xor.lhs(ir))
}

impl Fold for If {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (Some(condition), Some(else_block)) =
            (negated(self.condition(rw), rw), self.else_block(rw))
        else {
            return FoldResult::Unchanged;
        };
        let (then_block, then_region, else_region) =
            (self.then_block(rw), self.then_region(rw), self.else_region(rw));
        rw.set_operand(*self, 0, condition);
        rw.move_block_to_end(then_block, else_region);
        rw.move_block_to_end(else_block, then_region);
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

impl If {
    /// Inside each branch the condition is a constant.
    fn propagate_condition(self, rw: &mut Rewriter) -> bool {
        let (condition, mut changed) = (self.condition(rw), false);
        for (region, truth) in self.regions(rw).zip([true, false]) {
            let inside = uses_inside(rw, condition, region);
            if !inside.is_empty() {
                let constant = arith::constant(rw, Attr::bool(truth));
                inside.into_iter().for_each(|slot| rw.set_use(slot, constant));
                changed = true;
            }
        }
        changed
    }

    /// A result that is one of two outer values needs no branch.
    fn select_outer_values(self, rw: &mut Rewriter) -> bool {
        let (condition, mut changed) = (self.condition(rw), false);
        let [then_exit, else_exit] = exits(*self, rw)[..] else { return false };
        for (index, result) in self.results(rw).enumerate() {
            let (yes, no) = (then_exit.operand(rw, index), else_exit.operand(rw, index));
            let replacement = match (constant_bool(yes, rw), constant_bool(no, rw)) {
                _ if result.is_unused(rw) => continue,
                (Some(true), Some(false)) => condition,
                (Some(false), Some(true)) => {
                    let truth = arith::constant(rw, Attr::bool(true));
                    arith::XOrI::create(rw, condition, truth).result(rw)
                }
                _ if is_inside(yes, *self, rw) || is_inside(no, *self, rw) => continue,
                _ => arith::Select::create(rw, condition, yes, no).result(rw),
            };
            changed |= redirect(rw, result, replacement);
        }
        changed
    }

    /// Joins the op with an `scf.if` right before it that tests the same condition or its negation.
    fn join_previous(self, rw: &mut Rewriter) -> bool {
        let Some(previous) = self.prev(rw).and_then(|op| op.cast::<If>(rw)) else { return false };
        let (first, second) = (previous.condition(rw), self.condition(rw));
        let is_opposite = negated(first, rw) == Some(second) || negated(second, rw) == Some(first);
        if first != second && !is_opposite {
            return false;
        }
        let has_else = is_opposite || previous.else_block(rw).or(self.else_block(rw)).is_some();
        let types = [previous.result_types(rw), self.result_types(rw)].concat();
        let joined = If::create_unfilled(rw, first, &types);
        for index in 0..=usize::from(has_else) {
            let (earlier, later) =
                (previous.region(rw, index), self.region(rw, index ^ usize::from(is_opposite)));
            let mut yielded = take_yielded(rw, earlier);
            for (result, &value) in previous.results(rw).zip(&yielded) {
                rw.replace_uses_if(result, value, |ir, slot| later.contains(ir, slot.owner(ir)));
            }
            yielded.extend(take_yielded(rw, later));
            let region = joined.region(rw, index);
            let block = concatenate(rw, earlier, later, region);
            rw.at(InsertPoint::End(block), |rw| Yield::create(rw, &yielded));
        }
        let results = joined.results(rw).to_vec();
        let (earlier, later) = results.split_at(previous.results(rw).len());
        rw.replace_op_as(previous, joined, earlier);
        rw.replace_op_as(self, joined, later);
        true
    }

    /// Joins the op with an `scf.if` that is all of its `then` block, if neither does anything otherwise.
    fn join_nested(self, rw: &mut Rewriter) -> bool {
        let block = self.then_block(rw);
        let Some(nested) = block.first_op(rw).and_then(|op| op.cast::<If>(rw)) else {
            return false;
        };
        let end = flow::terminator(block, rw);
        let otherwise = |op: If| match op.else_block(rw) {
            None => Some(&[][..]),
            Some(block) => flow::is_only_terminator(block, rw)
                .then(|| flow::terminator(block, rw).operands(rw)),
        };
        if nested.next(rw) != Some(end)
            || otherwise(self).is_none()
            || otherwise(self) != otherwise(nested)
            || !nested.results(rw).eq(end.operands(rw).iter().copied())
        {
            return false;
        }
        let (outer, inner) = (self.condition(rw), nested.condition(rw));
        let both = arith::AndI::create(rw, outer, inner).result(rw);
        rw.set_operand(self, 0, both);
        flow::replace_with_region(rw, *nested, 0);
        true
    }
}

impl Canonicalize for If {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        if let Some(holds) = constant_bool(self.condition(rw), rw) {
            flow::replace_with_region(rw, **self, usize::from(!holds));
            return true;
        }
        let next = self.next(rw).and_then(|op| op.cast::<If>(rw));
        self.join_previous(rw)
            || next.is_some_and(|next| next.join_previous(rw))
            || self.join_nested(rw)
            || self.propagate_condition(rw)
            || simplify_results(rw, **self)
            || self.select_outer_values(rw)
            || flow::erase_empty_else(rw, **self)
    }
}

impl Canonicalize for IndexSwitch {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let Some(selector) = self.selector(rw).constant_int(rw) else {
            return simplify_results(rw, **self);
        };
        let case = self.cases(rw).iter().position(|&case| case == selector);
        flow::replace_with_region(rw, **self, case.map_or(0, |case| case + 1));
        true
    }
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

impl Canonicalize for ExecuteRegion {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let is_straight =
            self.body_region(rw).blocks(rw).count() == 1 && exits(**self, rw).len() == 1;
        let allows_blocks =
            |parent: Op| parent.has_trait(rw, Trait::FunctionLike) || parent.is::<Self>(rw);
        match self.block(rw) {
            _ if self.no_inline(rw) => return simplify_results(rw, **self),
            _ if is_straight => flow::replace_with_region(rw, **self, 0),
            Some(block) if self.parent_op(rw).is_some_and(allows_blocks) => {
                self.inline_blocks(rw, block)
            }
            _ => return simplify_results(rw, **self),
        }
        true
    }
}
