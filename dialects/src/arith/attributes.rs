//! The enums and flags of the arithmetic ops.

use std::cmp::Ordering;

use transform_ir::prelude::*;

use super::int::{Int, Sign};

attr_flags! {
    /// The liberties that an optimizer may take with a floating-point op.
    #[attr_enum(dialect = "arith.fastmath", separator = ",")]
    pub struct FastMath {
        /// None.
        const NONE = 0;
        /// Regroup operations.
        const REASSOC = 1;
        /// Assume that no operand or result is NaN.
        const NNAN = 2;
        /// Assume that no operand or result is infinite.
        const NINF = 4;
        /// Ignore the sign of zero.
        const NSZ = 8;
        /// Multiply by a reciprocal in place of dividing.
        const ARCP = 16;
        /// Fuse operations, skipping the rounding between them.
        const CONTRACT = 32;
        /// Approximate functions.
        const AFN = 64;
        /// All of them.
        const FAST = 127;
    }
}

attr_flags! {
    /// The kinds of wrapping that make the result of an integer op poison.
    #[attr_enum(dialect = "arith.overflow", separator = ", ")]
    pub struct OverflowFlags {
        /// None.
        const NONE = 0;
        /// Signed wrapping.
        const NSW = 1;
        /// Unsigned wrapping.
        const NUW = 2;
    }
}

impl OverflowFlags {
    pub(super) fn forbidding(sign: Sign) -> Self {
        match sign {
            Sign::Signed => Self::NSW,
            Sign::Unsigned => Self::NUW,
        }
    }
}

/// The relation that `arith.cmpi` tests.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attr_enum(storage = "i64")]
pub enum CmpIPredicate {
    /// `==`
    Eq,
    /// `!=`
    Ne,
    /// Signed `<`
    Slt,
    /// Signed `<=`
    Sle,
    /// Signed `>`
    Sgt,
    /// Signed `>=`
    Sge,
    /// Unsigned `<`
    Ult,
    /// Unsigned `<=`
    Ule,
    /// Unsigned `>`
    Ugt,
    /// Unsigned `>=`
    Uge,
}

impl CmpIPredicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverted(self) -> Self {
        use CmpIPredicate::*;
        self.partner([(Eq, Ne), (Slt, Sge), (Sle, Sgt), (Ult, Uge), (Ule, Ugt)])
    }

    /// The predicate that says the same of swapped operands.
    pub fn swapped(self) -> Self {
        use CmpIPredicate::*;
        self.partner([(Slt, Sgt), (Sle, Sge), (Ult, Ugt), (Ule, Uge)])
    }

    fn partner<const N: usize>(self, pairs: [(Self, Self); N]) -> Self {
        let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        both_ways.find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }

    /// The predicate that gives these answers for less, equal and greater, unless they are all alike.
    pub(crate) fn accepting(answers: [bool; 3], sign: Sign) -> Option<Self> {
        use CmpIPredicate::*;
        let candidates = match sign {
            Sign::Signed => [Eq, Ne, Slt, Sle, Sgt, Sge],
            Sign::Unsigned => [Eq, Ne, Ult, Ule, Ugt, Uge],
        };
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        candidates.into_iter().find(|it| orders.map(|order| it.accepts(order)) == answers)
    }

    /// How the predicate reads its operands. Equality holds either way.
    pub(crate) fn sign(self) -> Sign {
        let is_signed = matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge);
        if is_signed { Sign::Signed } else { Sign::Unsigned }
    }

    pub(crate) fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    pub(crate) fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        self.accepts(lhs.compare(rhs, self.sign()))
    }
}

/// The relation that `arith.cmpf` tests.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attr_enum(storage = "i64")]
pub enum CmpFPredicate {
    /// Never holds.
    False,
    /// `==`, and neither is NaN
    Oeq,
    /// `>`, and neither is NaN
    Ogt,
    /// `>=`, and neither is NaN
    Oge,
    /// `<`, and neither is NaN
    Olt,
    /// `<=`, and neither is NaN
    Ole,
    /// `!=`, and neither is NaN
    One,
    /// Neither is NaN.
    Ord,
    /// `==`, or either is NaN
    Ueq,
    /// `>`, or either is NaN
    Ugt,
    /// `>=`, or either is NaN
    Uge,
    /// `<`, or either is NaN
    Ult,
    /// `<=`, or either is NaN
    Ule,
    /// `!=`, or either is NaN
    Une,
    /// Either is NaN.
    Uno,
    /// Always holds.
    True,
}

impl CmpFPredicate {
    /// `order` is `None` if an operand is NaN.
    pub(super) fn accepts(self, order: Option<Ordering>) -> bool {
        use CmpFPredicate::*;
        match order {
            None => matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
            Some(Ordering::Less) => matches!(self, Olt | Ole | One | Ord | Ult | Ule | Une | True),
            Some(Ordering::Equal) => matches!(self, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
            Some(Ordering::Greater) => {
                matches!(self, Ogt | Oge | One | Ord | Ugt | Uge | Une | True)
            }
        }
    }
}

/// Where a float goes that its type cannot hold exactly.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attr_enum(storage = "i32")]
#[non_exhaustive]
pub enum RoundingMode {
    /// To the nearest; ties go to the even neighbour.
    ToNearestEven,
    /// Toward negative infinity.
    Downward,
    /// Toward positive infinity.
    Upward,
    /// Toward zero.
    TowardZero,
    /// To the nearest; ties go away from zero.
    ToNearestAway,
}

/// How an atomic update or a reduction combines two values.
#[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attr_enum(storage = "i64")]
#[non_exhaustive]
pub enum AtomicRmwKind {
    /// As `arith.addf`.
    Addf,
    /// As `arith.addi`.
    Addi,
    /// As `arith.andi`.
    Andi,
    /// Keeps the new value.
    Assign,
    /// As `arith.maximumf`.
    Maximumf,
    /// As `arith.maxnumf`.
    Maxnumf,
    /// As `arith.maxsi`.
    Maxs,
    /// As `arith.maxui`.
    Maxu,
    /// As `arith.minimumf`.
    Minimumf,
    /// As `arith.minnumf`.
    Minnumf,
    /// As `arith.minsi`.
    Mins,
    /// As `arith.minui`.
    Minu,
    /// As `arith.mulf`.
    Mulf,
    /// As `arith.muli`.
    Muli,
    /// As `arith.ori`.
    Ori,
    /// As `arith.xori`.
    Xori,
}

impl AtomicRmwKind {
    /// Whether it can combine scalars of type `ty`.
    pub fn accepts(self, ty: Type) -> bool {
        use AtomicRmwKind::*;
        match self {
            Assign => true,
            Addf | Maximumf | Maxnumf | Minimumf | Minnumf | Mulf => ty.is_float(),
            _ => ty.is_integer(),
        }
    }
}
