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
    pub(super) fn replace(&self, rw: &mut Rewriter, op: Op) -> bool {
        Branch::create(rw, self.target, &self.operands);
        rw.erase_op(op);
        true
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

/// Implements `BranchLike` from the number of operands before those of the edges, each edge's
/// number of operands, and the attributes that record these numbers.
macro_rules! branch_like {
    ($($op:ident: $leading:literal, $count:expr, |$counts:pat_param| $attributes:expr;)*) => {$(
        #[attach]
        impl BranchLike for $op {
            fn successor_operands(&self, ir: &Ir) -> Vec<Range<usize>> {
                let count: fn(Self, &Ir) -> Vec<i32> = $count;
                let mut end = $leading;
                let next_range = |count: i32| {
                    end += count as usize;
                    end - count as usize..end
                };
                count(*self, ir).into_iter().map(next_range).collect()
            }

            fn set_successor_operands(&self, rw: &mut Rewriter, values: &[Vec<Value>]) {
                let operands = [&self.operands(rw)[..$leading], &values.concat()].concat();
                rw.set_operands(**self, &operands);
                let $counts = values.iter().map(|values| values.len() as i32).collect::<Vec<_>>();
                let attributes: &[(&str, &[i32])] = &$attributes;
                for &(name, sizes) in attributes {
                    rw.set_attr(**self, name, Attr::i32_array(sizes));
                }
            }
        }
    )*};
}

branch_like! {
    Branch: 0,
        |op, ir| vec![op.dest_operands(ir).len() as i32],
        |_| [];
    CondBranch: 1,
        |op, ir| vec![op.true_dest_operands(ir).len() as i32, op.false_dest_operands(ir).len() as i32],
        |counts| [("operandSegmentSizes", &[1, counts[0], counts[1]])];
    Switch: 1,
        |op, ir| [&[op.default_operands(ir).len() as i32], op.case_operand_segments(ir)].concat(),
        |counts| [
            ("operandSegmentSizes", &[1, counts[0], counts[1..].iter().sum()]),
            ("case_operand_segments", &counts[1..]),
        ];
}
