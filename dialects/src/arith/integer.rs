//! Binary integer ops.

use transform_ir::prelude::*;

use super::evaluate::{Binary, Folder};
use super::evaluate::{is_int, uniform};
use super::int::Int;
use super::types::IntegerLike;
use super::{OverflowFlags, integer_folds as folds};

/// An integer op whose result may wrap.
#[op(
    format = "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)",
    traits(Elementwise, SameOperandsAndResultType)
)]
#[members(
    /// Wrapping addition.
    AddI(name = "arith.addi", traits(Pure, Commutative), folder = folds::add),
    /// Wrapping subtraction.
    SubI(name = "arith.subi", traits(Pure), folder = folds::subtract),
    /// Wrapping multiplication.
    MulI(name = "arith.muli", traits(Pure, Commutative), folder = folds::multiply),
    /// Shift to the left.
    ShLI(name = "arith.shli", traits(Pure), folder = folds::shift_left),
)]
pub struct WrappingOp {
    #[operand]
    lhs: IntegerLike,
    #[operand]
    rhs: IntegerLike,
    /// The kinds of wrapping that give poison.
    #[attr(name = "overflowFlags", default)]
    overflow_flags: OverflowFlags,
    #[result]
    result: IntegerLike,
    #[constant]
    folder: Folder,
}

/// An integer op that may drop low bits.
#[op(
    format = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)",
    traits(Elementwise, SameOperandsAndResultType)
)]
#[members(
    /// Signed division, rounded toward zero.
    DivSI(name = "arith.divsi", traits(NoMemoryEffect), folder = folds::divide_signed),
    /// Unsigned division, rounded down.
    DivUI(name = "arith.divui", traits(NoMemoryEffect), folder = folds::divide_unsigned),
    /// Shift to the right that copies the sign bit.
    ShRSI(name = "arith.shrsi", traits(Pure), folder = folds::shift_right_signed),
    /// Shift to the right that fills with zeros.
    ShRUI(name = "arith.shrui", traits(Pure), folder = folds::shift_right_unsigned),
)]
pub struct TruncatingOp {
    #[operand]
    lhs: IntegerLike,
    #[operand]
    rhs: IntegerLike,
    /// Whether losing a set bit gives poison.
    #[attr(name = "isExact")]
    is_exact: bool,
    #[result]
    result: IntegerLike,
    #[constant]
    folder: Folder,
}

/// An integer op that has no flags.
#[op(
    format = "$lhs `,` $rhs attr-dict `:` type($result)",
    traits(Elementwise, SameOperandsAndResultType)
)]
#[members(
    /// Signed division, rounded up.
    CeilDivSI(name = "arith.ceildivsi", traits(NoMemoryEffect), folder = folds::divide_signed_up),
    /// Unsigned division, rounded up.
    CeilDivUI(name = "arith.ceildivui", traits(NoMemoryEffect), folder = folds::divide_unsigned_up),
    /// Signed division, rounded down.
    FloorDivSI(name = "arith.floordivsi", traits(NoMemoryEffect), folder = folds::divide_signed_down),
    /// The remainder of `arith.divsi`, which has the sign of the dividend.
    RemSI(name = "arith.remsi", traits(NoMemoryEffect), folder = folds::remainder_signed),
    /// The remainder of `arith.divui`.
    RemUI(name = "arith.remui", traits(NoMemoryEffect), folder = folds::remainder_unsigned),
    /// Bitwise and.
    AndI(name = "arith.andi", traits(Pure, Commutative), folder = folds::and),
    /// Bitwise or.
    OrI(name = "arith.ori", traits(Pure, Commutative), folder = folds::or),
    /// Bitwise exclusive or.
    XOrI(name = "arith.xori", traits(Pure, Commutative), folder = folds::exclusive_or),
    /// The greater of two signed integers.
    MaxSI(name = "arith.maxsi", traits(Pure, Commutative), folder = folds::max_signed),
    /// The greater of two unsigned integers.
    MaxUI(name = "arith.maxui", traits(Pure, Commutative), folder = folds::max_unsigned),
    /// The lesser of two signed integers.
    MinSI(name = "arith.minsi", traits(Pure, Commutative), folder = folds::min_signed),
    /// The lesser of two unsigned integers.
    MinUI(name = "arith.minui", traits(Pure, Commutative), folder = folds::min_unsigned),
)]
pub struct PlainIntegerOp {
    #[operand]
    lhs: IntegerLike,
    #[operand]
    rhs: IntegerLike,
    #[result]
    result: IntegerLike,
    #[constant]
    folder: Folder,
}

#[for_ops(WrappingOp, TruncatingOp, PlainIntegerOp)]
impl Fold for Self {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        self.folder()(&Binary::new(rw, self.lhs(rw), self.rhs(rw), self.result(rw), constants))
            .into()
    }
}

/// A division may run early only if its divisor is a constant that cannot trap.
#[for_ops(DivUI, CeilDivUI, RemUI)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        is_int(self.rhs(ir).constant(ir), |divisor| !divisor.is_zero())
    }
}

/// A signed division also traps on the smallest integer divided by -1.
#[for_ops(DivSI, CeilDivSI, FloorDivSI, RemSI)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        is_int(self.rhs(ir).constant(ir), |divisor| !divisor.is_zero() && !divisor.is_all_ones())
    }
}

impl AsmNames for MulI {
    fn name_results(&self, ir: &Ir, name: &mut dyn FnMut(Value, &str)) {
        let (lhs, rhs, result) = (self.lhs(ir), self.rhs(ir), self.result(ir));
        if !result.ty(ir).is_index() {
            return;
        }
        for (scale, factor) in [(lhs, rhs), (rhs, lhs)] {
            if scale.defining_op(ir).is_some_and(|op| op.name(ir).as_str() == "vector.vscale")
                && let Some(factor) = uniform::<Int>(factor.constant(ir))
            {
                name(result, &format!("c{}_vscale", factor.signed()));
            }
        }
    }
}
