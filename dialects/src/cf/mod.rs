//! The `cf` dialect: branches between blocks.

mod edge;
mod patterns;
mod switch;

use transform_ir::prelude::*;

use edge::{Edge, verify_edges};
pub use switch::Switch;

/// Aborts the program unless a condition holds.
#[op(name = "cf.assert", format = "$condition `,` $msg attr-dict")]
pub struct Assert {
    #[operand]
    condition: I1,
    /// What to report.
    #[attr]
    msg: Name,
}

impl MemoryEffects for Assert {
    fn effects(&self, _: &Ir, add: &mut dyn FnMut(Effect, Option<Value>)) {
        add(Effect::Write, None);
    }
}

/// Continues in another block.
#[op(
    name = "cf.br",
    format = "$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict",
    traits(Pure, Terminator)
)]
pub struct Branch {
    #[successor]
    dest: Block,
    #[operand]
    dest_operands: Vec<AnyType>,
}

impl Branch {
    fn edges(self, ir: &Ir) -> [Edge; 1] {
        [Edge::new(self.dest(ir), self.dest_operands(ir))]
    }
}

impl Verify for Branch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        verify_edges(ir, **self, &self.edges(ir))
    }
}

/// Continues in one of two blocks.
#[op(
    name = "cf.cond_br",
    format = "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
              $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,` \
              $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict",
    traits(Pure, Terminator)
)]
pub struct CondBranch {
    #[operand]
    condition: I1,
    #[successor]
    true_dest: Block,
    #[operand]
    true_dest_operands: Vec<AnyType>,
    #[successor]
    false_dest: Block,
    #[operand]
    false_dest_operands: Vec<AnyType>,
    /// How likely each way is, relative to the other.
    #[attr]
    branch_weights: Option<DenseI32>,
}

impl CondBranch {
    fn edges(self, ir: &Ir) -> [Edge; 2] {
        [
            Edge::new(self.true_dest(ir), self.true_dest_operands(ir)),
            Edge::new(self.false_dest(ir), self.false_dest_operands(ir)),
        ]
    }
}

impl Verify for CondBranch {
    fn verify(&self, ir: &Ir) -> VerifyResult {
        if let Some(weights) = self.branch_weights(ir).filter(|weights| !weights.is_empty()) {
            let count = weights.len();
            ensure!(
                count == 2,
                self,
                ir,
                "expects number of branch weights to match number of successors: {count} vs 2"
            );
            ensure!(weights != [0, 0], self, ir, "branch weights cannot all be zero");
        }
        verify_edges(ir, **self, &self.edges(ir))
    }
}
