//! Tells the clean-ups which ops are loops.

use transform_ir::prelude::*;

use crate::{affine, scf};

macro_rules! loops {
    ($($op:ty => |$this:ident, $ir:ident| $counters:expr,)*) => {$(
        #[attach]
        impl LoopLike for $op {
            fn induction_variables(&self, $ir: &Ir) -> Vec<Value> {
                let $this = *self;
                $counters.to_vec()
            }
        }
    )*};
}

loops! {
    scf::For => |op, ir| [op.induction_variable(ir)],
    scf::Forall => |op, ir| op.induction_variables(ir),
    scf::Parallel => |op, ir| op.induction_variables(ir),
    scf::While => |_op, _ir| [],
    affine::For => |op, ir| [op.induction_variable(ir)],
    affine::Parallel => |op, ir| op.body(ir).arguments(ir),
}
