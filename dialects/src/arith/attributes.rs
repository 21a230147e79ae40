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

/// Declares an enum whose cases are numbered in order, from rows of `Case: "doc"`.
macro_rules! documented_enum {
    ($(#[$meta:meta])* $name:ident { $($case:ident: $doc:literal,)* }) => {
        #[derive(AttrEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$meta])*
        pub enum $name {
            $(#[doc = $doc] $case,)*
        }
    };
}

/// Declares an enum of the ten relations between integers.
macro_rules! integer_predicates {
    ($(#[$meta:meta])* $name:ident) => {
        documented_enum! {
            $(#[$meta])*
            $name {
                Eq: "`==`",
                Ne: "`!=`",
                Slt: "Signed `<`",
                Sle: "Signed `<=`",
                Sgt: "Signed `>`",
                Sge: "Signed `>=`",
                Ult: "Unsigned `<`",
                Ule: "Unsigned `<=`",
                Ugt: "Unsigned `>`",
                Uge: "Unsigned `>=`",
            }
        }
    };
}
pub(crate) use {documented_enum, integer_predicates};

integer_predicates! {
    /// The relation that `arith.cmpi` tests.
    #[attr_enum(storage = "i64")]
    CmpIPredicate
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
        let is_signed = matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge);
        self.accepts(lhs.compare(rhs, if is_signed { Sign::Signed } else { Sign::Unsigned }))
    }
}

documented_enum! {
    /// The relation that `arith.cmpf` tests.
    #[attr_enum(storage = "i64")]
    CmpFPredicate {
        False: "Never holds.",
        Oeq: "`==`, and neither is NaN",
        Ogt: "`>`, and neither is NaN",
        Oge: "`>=`, and neither is NaN",
        Olt: "`<`, and neither is NaN",
        Ole: "`<=`, and neither is NaN",
        One: "`!=`, and neither is NaN",
        Ord: "Neither is NaN.",
        Ueq: "`==`, or either is NaN",
        Ugt: "`>`, or either is NaN",
        Uge: "`>=`, or either is NaN",
        Ult: "`<`, or either is NaN",
        Ule: "`<=`, or either is NaN",
        Une: "`!=`, or either is NaN",
        Uno: "Either is NaN.",
        True: "Always holds.",
    }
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

documented_enum! {
    /// Where a float goes that its type cannot hold exactly.
    #[attr_enum(storage = "i32")]
    #[non_exhaustive]
    RoundingMode {
        ToNearestEven: "To the nearest; ties go to the even neighbour.",
        Downward: "Toward negative infinity.",
        Upward: "Toward positive infinity.",
        TowardZero: "Toward zero.",
        ToNearestAway: "To the nearest; ties go away from zero.",
    }
}

documented_enum! {
    /// How an atomic update or a reduction combines two values.
    #[attr_enum(storage = "i64")]
    #[non_exhaustive]
    AtomicRmwKind {
        Addf: "As `arith.addf`.",
        Addi: "As `arith.addi`.",
        Andi: "As `arith.andi`.",
        Assign: "Keeps the new value.",
        Maximumf: "As `arith.maximumf`.",
        Maxnumf: "As `arith.maxnumf`.",
        Maxs: "As `arith.maxsi`.",
        Maxu: "As `arith.maxui`.",
        Minimumf: "As `arith.minimumf`.",
        Minnumf: "As `arith.minnumf`.",
        Mins: "As `arith.minsi`.",
        Minu: "As `arith.minui`.",
        Mulf: "As `arith.mulf`.",
        Muli: "As `arith.muli`.",
        Ori: "As `arith.ori`.",
        Xori: "As `arith.xori`.",
    }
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
