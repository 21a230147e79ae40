//! Binary integer ops.

use transform_ir::prelude::*;

use super::OverflowFlags;
use super::evaluate::{is_int, uniform};
use super::int::Int;
use super::types::IntegerLike;

/// Declares ops that share a format and attributes, from rows of `Op = "name" [traits]`.
macro_rules! integer_ops {
    (format = $format:tt, attributes = $attributes:tt, $($(#[$doc:meta])* $op:ident = $name:tt $traits:tt,)*) => {
        $(integer_ops!(@one $format $attributes $(#[$doc])* $op $name $traits);)*
    };
    (@one $format:tt { $($attributes:tt)* } $(#[$doc:meta])* $op:ident $name:tt [$($traits:ident),*]) => {
        $(#[$doc])*
        #[op(name = $name, format = $format, traits($($traits,)* Elementwise, SameOperandsAndResultType))]
        pub struct $op {
            #[operand] lhs: IntegerLike,
            #[operand] rhs: IntegerLike,
            $($attributes)*
            #[result] result: IntegerLike,
        }
    };
}

integer_ops! {
    format = "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)",
    attributes = {
        /// The kinds of wrapping that give poison.
        #[attr(name = "overflowFlags", default)] overflow_flags: OverflowFlags,
    },
    /// Wrapping addition.
    AddI = "arith.addi" [Pure, Commutative],
    /// Wrapping subtraction.
    SubI = "arith.subi" [Pure],
    /// Wrapping multiplication.
    MulI = "arith.muli" [Pure, Commutative],
    /// Shift to the left.
    ShLI = "arith.shli" [Pure],
}

integer_ops! {
    format = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)",
    attributes = {
        /// Whether losing a set bit gives poison.
        #[attr(name = "isExact")] is_exact: bool,
    },
    /// Signed division, rounded toward zero.
    DivSI = "arith.divsi" [NoMemoryEffect],
    /// Unsigned division, rounded down.
    DivUI = "arith.divui" [NoMemoryEffect],
    /// Shift to the right that copies the sign bit.
    ShRSI = "arith.shrsi" [Pure],
    /// Shift to the right that fills with zeros.
    ShRUI = "arith.shrui" [Pure],
}

integer_ops! {
    format = "$lhs `,` $rhs attr-dict `:` type($result)",
    attributes = {},
    /// Signed division, rounded up.
    CeilDivSI = "arith.ceildivsi" [NoMemoryEffect],
    /// Unsigned division, rounded up.
    CeilDivUI = "arith.ceildivui" [NoMemoryEffect],
    /// Signed division, rounded down.
    FloorDivSI = "arith.floordivsi" [NoMemoryEffect],
    /// The remainder of `arith.divsi`, which has the sign of the dividend.
    RemSI = "arith.remsi" [NoMemoryEffect],
    /// The remainder of `arith.divui`.
    RemUI = "arith.remui" [NoMemoryEffect],
    /// Bitwise and.
    AndI = "arith.andi" [Pure, Commutative],
    /// Bitwise or.
    OrI = "arith.ori" [Pure, Commutative],
    /// Bitwise exclusive or.
    XOrI = "arith.xori" [Pure, Commutative],
    /// The greater of two signed integers.
    MaxSI = "arith.maxsi" [Pure, Commutative],
    /// The greater of two unsigned integers.
    MaxUI = "arith.maxui" [Pure, Commutative],
    /// The lesser of two signed integers.
    MinSI = "arith.minsi" [Pure, Commutative],
    /// The lesser of two unsigned integers.
    MinUI = "arith.minui" [Pure, Commutative],
}

/// A division may run early only if its divisor is a constant that cannot trap.
macro_rules! speculate_divisions {
    ($($op:ident),* => $is_safe:expr) => {$(
        impl Speculate for $op {
            fn is_speculatable(&self, ir: &Ir) -> bool {
                is_int(self.rhs(ir).constant(ir), $is_safe)
            }
        }
    )*};
}

speculate_divisions!(DivUI, CeilDivUI, RemUI => |divisor| !divisor.is_zero());
speculate_divisions!(DivSI, CeilDivSI, FloorDivSI, RemSI => |divisor| !divisor.is_zero() && !divisor.is_all_ones());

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
