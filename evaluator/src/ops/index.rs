//! The `index` dialect, on a target whose pointers have 64 bits.

use transform_dialects::arith::CmpIPredicate;
use transform_dialects::index;
use transform_ir::prelude::*;

use super::arith::{compare_integers, constant, integer, resize};
use super::evaluate;
use crate::Sign::{Signed, Unsigned};
use crate::number::IntOp;
use crate::prelude::*;

evaluate! {
    index::Constant => |op, c| constant(c, Attr::index(op.value(c).0)),
    index::BoolConstant => |op, c| constant(c, Attr::bool(op.value(c).0)),
    index::SizeOf => |_, c| constant(c, Attr::index(Int::INDEX.width().into())),
    index::Add => |_, c| integer(c, IntOp::Add),
    index::Sub => |_, c| integer(c, IntOp::Sub),
    index::Mul => |_, c| integer(c, IntOp::Mul),
    index::DivS => |_, c| integer(c, IntOp::Div(Signed)),
    index::DivU => |_, c| integer(c, IntOp::Div(Unsigned)),
    index::CeilDivS => |_, c| integer(c, IntOp::CeilDiv(Signed)),
    index::CeilDivU => |_, c| integer(c, IntOp::CeilDiv(Unsigned)),
    index::FloorDivS => |_, c| integer(c, IntOp::FloorDiv),
    index::RemS => |_, c| integer(c, IntOp::Rem(Signed)),
    index::RemU => |_, c| integer(c, IntOp::Rem(Unsigned)),
    index::MaxS => |_, c| integer(c, IntOp::Max(Signed)),
    index::MaxU => |_, c| integer(c, IntOp::Max(Unsigned)),
    index::MinS => |_, c| integer(c, IntOp::Min(Signed)),
    index::MinU => |_, c| integer(c, IntOp::Min(Unsigned)),
    index::Shl => |_, c| integer(c, IntOp::ShiftLeft),
    index::ShrS => |_, c| integer(c, IntOp::ShiftRight(Signed)),
    index::ShrU => |_, c| integer(c, IntOp::ShiftRight(Unsigned)),
    index::And => |_, c| integer(c, IntOp::And),
    index::Or => |_, c| integer(c, IntOp::Or),
    index::XOr => |_, c| integer(c, IntOp::Xor),
    index::CastS => |_, c| resize(c, Signed),
    index::CastU => |_, c| resize(c, Unsigned),
}

#[attach]
impl Evaluate for index::Cmp {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let predicate = CmpIPredicate::from_bits(self.pred(c).bits());
        compare_integers(
            c,
            predicate.ok_or_else(|| Fault::unsupported("its predicate is not known"))?,
        )
    }
}
