//! One way out of a branch.

use std::ops::Range;

use rustc_hash::FxHashSet;
use transform_ir::prelude::*;

use super::{Branch, CondBranch, Switch};

/// A successor, and the values for its arguments.
#[derive(Clone, PartialEq)]
pub(super) struct Edge {
    pub(super) target: Block,
    pub(super) operands: Vec<Value>,
}

impl Edge {
    pub(super) fn new(target: Block, operands: &[Value]) -> Self {
        Self { target, operands: operands.to_vec() }
    }

    /// Where the edge leads next, if its target does nothing but branch on.
    fn forwarded(&self, ir: &Ir) -> Option<Self> {
        let branch = self.target.first_op(ir)?.cast::<Branch>(ir)?;
        let mut users = self.target.arguments(ir).iter().flat_map(|argument| argument.users(ir));
        let substitute = |&operand: &Value| match operand.owner(ir) {
            ValueOwner::Argument(block, index) if block == self.target => self.operands[index],
            _ => operand,
        };
        users.all(|user| user == *branch).then(|| Self {
            target: branch.dest(ir),
            operands: branch.dest_operands(ir).iter().map(substitute).collect(),
        })
    }

    /// Skips the blocks that only branch on, unless they form a cycle. True if there were any.
    pub(super) fn shorten(&mut self, ir: &Ir) -> bool {
        let Some(mut end) = self.forwarded(ir) else { return false };
        let mut visited = FxHashSet::default();
        while let Some(next) = end.forwarded(ir) {
            if !visited.insert(end.target) {
                return false;
            }
            end = next;
        }
        *self = end;
        true
    }

    /// Replaces the terminator `op` with a branch along this edge.
    pub(super) fn replace(&self, rw: &mut Rewriter, op: impl Into<Op>) {
        Branch::create(rw, self.target, &self.operands);
        rw.erase_op(op);
    }
}

/// Checks that each edge passes what its target takes.
pub(super) fn verify_edges(ir: &Ir, op: Op, edges: &[Edge]) -> VerifyResult {
    for (successor, edge) in edges.iter().enumerate() {
        let arguments = edge.target.arguments(ir);
        let (found, wanted) = (edge.operands.len(), arguments.len());
        ensure!(
            found == wanted,
            op,
            ir,
            "branch has {found} operands for successor #{successor}, but target block has {wanted}"
        );
        for (index, (operand, argument)) in edge.operands.iter().zip(arguments).enumerate() {
            ensure!(
                operand.ty(ir) == argument.ty(ir),
                op,
                ir,
                "type mismatch for bb argument #{index} of successor #{successor}"
            );
        }
    }
    Ok(())
}

#[attach]
impl BranchLike for Branch {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        Vec::from([self.dest_operands_range(ir)])
    }

    fn set_successor_operands(&self, rw: &mut Rewriter, values: &[Vec<Value>]) {
        self.set_dest_operands(rw, &values[0]);
    }
}

#[attach]
impl BranchLike for CondBranch {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        vec![self.true_dest_operands_range(ir), self.false_dest_operands_range(ir)]
    }

    fn taken_successor(&self, _: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        Some(usize::from(!constants[0]?.as_bool()?))
    }

    fn set_successor_operands(&self, rw: &mut Rewriter, values: &[Vec<Value>]) {
        self.set_true_dest_operands(rw, &values[0]);
        self.set_false_dest_operands(rw, &values[1]);
    }
}

#[attach]
impl BranchLike for Switch {
    fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
        let mut ranges = Vec::from([self.default_operands_range(ir)]);
        for &count in self.case_operand_segments(ir) {
            let start = ranges[ranges.len() - 1].end;
            ranges.push(start..start + count as usize);
        }
        ranges
    }

    fn taken_successor(&self, ir: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        let flag = constants[0].filter(|flag| flag.ty() == Some(self.flag(ir).ty(ir)))?;
        let case = self.table(ir)?.cases.iter().position(|case| case.0 == flag);
        Some(case.map_or(0, |case| case + 1))
    }

    fn set_successor_operands(&self, rw: &mut Rewriter, values: &[Vec<Value>]) {
        let counts: Vec<i32> = values[1..].iter().map(|case| case.len() as i32).collect();
        self.set_default_operands(rw, &values[0]);
        self.set_case_operands(rw, &values[1..].concat());
        self.set_case_operand_segments(rw, counts);
    }
}
