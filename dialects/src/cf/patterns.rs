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

impl Canonicalize for Assert {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let always_holds = self.condition(rw).constant(rw) == Some(Attr::bool(true));
        always_holds.then(|| rw.erase_op(**self)).is_some()
    }
}

impl Canonicalize for Branch {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let [mut edge] = self.edges(rw);
        // In unreachable code, an operand can be defined by the very block that it is passed to.
        let is_cyclic = edge.operands.iter().any(|operand| operand.block(rw) == Some(edge.target));
        if let Some(block) = single_predecessor(rw, edge.target).filter(|_| !is_cyclic) {
            rw.erase_op(**self);
            rw.inline_block(edge.target, InsertPoint::End(block), &edge.operands);
            return true;
        }
        edge.shorten(rw) && edge.replace(rw, **self)
    }
}

impl CondBranch {
    /// Which way the branch goes, if a constant, the branch before it or a dead end decides that.
    fn known_outcome(self, ir: &Ir) -> Option<bool> {
        let condition = self.condition(ir);
        let is_dead_end =
            |block: Block| block.first_op(ir).is_some_and(|op| op.is::<ub::Unreachable>(ir));
        (condition.constant(ir).and_then(Attr::as_bool))
            .or_else(|| {
                let earlier = only_way_to::<Self>(ir, *self)
                    .filter(|earlier| earlier.condition(ir) == condition)?;
                Some(self.block(ir) == Some(earlier.true_dest(ir)))
            })
            .or_else(|| is_dead_end(self.true_dest(ir)).then_some(false))
            .or_else(|| is_dead_end(self.false_dest(ir)).then_some(true))
    }

    /// With one target for both outcomes, selects among the operands instead.
    fn merge_edges(self, rw: &mut Rewriter, [on_true, on_false]: &[Edge; 2]) -> bool {
        let target = on_true.target;
        let is_only_source =
            || target.predecessors(rw).all(|source| Some(source) == self.block(rw));
        if target != on_false.target || (on_true != on_false && !is_only_source()) {
            return false;
        }
        let condition = self.condition(rw);
        let choose = |(&a, &b)| {
            if a == b { a } else { arith::Select::create(rw, condition, a, b).result(rw) }
        };
        let operands = on_true.operands.iter().zip(&on_false.operands).map(choose).collect();
        Edge { target, operands }.replace(rw, *self)
    }

    /// In a block that only one outcome leads to, the condition is a constant.
    fn propagate_outcome(self, rw: &mut Rewriter, target: Block, outcome: bool) -> bool {
        let condition = self.condition(rw);
        let is_in_target = |ir: &Ir, user: Use| user.owner(ir).block(ir) == Some(target);
        if single_predecessor(rw, target).is_none()
            || !condition.uses(rw).any(|user| is_in_target(rw, user))
        {
            return false;
        }
        let known = arith::constant(rw, Attr::bool(outcome));
        rw.replace_uses_if(condition, known, is_in_target);
        true
    }
}

impl Canonicalize for CondBranch {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let mut edges = self.edges(rw);
        if let Some(outcome) = self.known_outcome(rw) {
            return edges[usize::from(!outcome)].replace(rw, **self);
        }
        let [on_true, on_false] = &mut edges;
        if on_true.shorten(rw) | on_false.shorten(rw) {
            let (condition, weights) = (self.condition(rw), self.branch_weights(rw));
            Self::create(
                rw,
                condition,
                on_true.target,
                &on_true.operands,
                on_false.target,
                &on_false.operands,
            )
            .set_branch_weights(rw, weights);
            rw.erase_op(**self);
            return true;
        }
        self.merge_edges(rw, &edges)
            || self.propagate_outcome(rw, edges[0].target, true)
                | self.propagate_outcome(rw, edges[1].target, false)
    }
}

impl Switch {
    /// The table of the switch on the same flag that is the only way to this one.
    fn earlier_table(self, ir: &Ir) -> Option<Table> {
        only_way_to::<Self>(ir, *self)
            .filter(|earlier| earlier.flag(ir) == self.flag(ir))?
            .table(ir)
    }
}

impl Canonicalize for Switch {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let Some(mut table) = self.table(rw) else { return false };
        let (flag, block) = (self.flag(rw), self.block(rw));
        let earlier_cases = self.earlier_table(rw).map_or(Vec::new(), |earlier| earlier.cases);
        let entered_by =
            earlier_cases.iter().find(|case| Some(case.1.target) == block).map(|case| case.0);
        if let Some(value) = flag.constant(rw).filter(|value| value.is_integer()).or(entered_by) {
            return table.edge_for(value).replace(rw, **self);
        }

        // A value that an earlier case takes never reaches a later one.
        let mut taken: FxHashSet<_> =
            earlier_cases.iter().map(|case| case.0.as_big_integer()).collect();
        let count = table.cases.len();
        table
            .cases
            .retain(|(value, edge)| taken.insert(value.as_big_integer()) && *edge != table.default);
        if table.cases.is_empty() {
            return table.default.replace(rw, **self);
        }
        let mut changed = table.cases.len() < count;
        for edge in table.cases.iter_mut().map(|case| &mut case.1).chain([&mut table.default]) {
            changed |= edge.shorten(rw);
        }
        if changed {
            Self::from_table(rw, flag, &table);
            rw.erase_op(**self);
        }
        changed
    }
}
