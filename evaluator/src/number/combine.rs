//! The operations that reductions and atomic updates name by a keyword.

use std::cmp::Ordering;

use transform_dialects::arith::AtomicRmwKind;
use transform_dialects::vector::CombiningKind;
use transform_ir::{Location, Type};

use super::Sign::{Signed, Unsigned};
use super::{Float, Int, IntOp, IntOperation};
use crate::{Datum, Fallible, Fault, Machine};

/// A way to combine two scalars of one type.
#[derive(Clone, Copy)]
pub(crate) enum Combiner {
    Int(IntOperation),
    AddFloats(Float),
    MultiplyFloats(Float),
    Extremum { float: Float, end: Ordering, skips_nan: bool },
}

impl Combiner {
    /// `kind` on the elements of `ty`.
    pub fn new(kind: CombiningKind, ty: Type) -> Fallible<Self> {
        use CombiningKind::*;
        let int = |op| Ok(Self::Int(IntOperation::new(op, Int::of(ty)?, Location::UNKNOWN)));
        let extremum =
            |end, skips_nan| Ok(Self::Extremum { float: Float::of(ty)?, end, skips_nan });
        match kind {
            Add => Float::of(ty).map(Self::AddFloats).or_else(|_| int(IntOp::Add)),
            Mul => Float::of(ty).map(Self::MultiplyFloats).or_else(|_| int(IntOp::Mul)),
            Minui => int(IntOp::Min(Unsigned)),
            Minsi => int(IntOp::Min(Signed)),
            Maxui => int(IntOp::Max(Unsigned)),
            Maxsi => int(IntOp::Max(Signed)),
            And => int(IntOp::And),
            Or => int(IntOp::Or),
            Xor => int(IntOp::Xor),
            Minnumf => extremum(Ordering::Less, true),
            Maxnumf => extremum(Ordering::Greater, true),
            Minimumf => extremum(Ordering::Less, false),
            Maximumf => extremum(Ordering::Greater, false),
            _ => Err(Fault::unsupported("its way of combining is not known")),
        }
    }

    /// `kind` on the elements of `ty`; `None` for the kind that only assigns.
    pub fn atomic(kind: AtomicRmwKind, ty: Type) -> Fallible<Option<Self>> {
        use AtomicRmwKind::*;
        let kind = match kind {
            Assign => return Ok(None),
            Addf | Addi => CombiningKind::Add,
            Mulf | Muli => CombiningKind::Mul,
            Andi => CombiningKind::And,
            Ori => CombiningKind::Or,
            Xori => CombiningKind::Xor,
            Maximumf => CombiningKind::Maximumf,
            Maxnumf => CombiningKind::Maxnumf,
            Maxs => CombiningKind::Maxsi,
            Maxu => CombiningKind::Maxui,
            Minimumf => CombiningKind::Minimumf,
            Minnumf => CombiningKind::Minnumf,
            Mins => CombiningKind::Minsi,
            Minu => CombiningKind::Minui,
            _ => return Err(Fault::unsupported("its kind of update is not known")),
        };
        Self::new(kind, ty).map(Some)
    }

    #[inline]
    pub fn apply(&self, m: &Machine, lhs: &Datum, rhs: &Datum) -> Fallible<Datum> {
        Ok(match *self {
            Self::Int(ref operation) => return operation.apply(m, lhs, rhs),
            Self::AddFloats(float) => float.add(lhs, rhs),
            Self::MultiplyFloats(float) => float.mul(lhs, rhs),
            Self::Extremum { float, end, skips_nan } => float.extremum(lhs, rhs, end, skips_nan),
        })
    }

    /// The result of combining nothing.
    pub fn neutral(&self) -> Datum {
        match *self {
            Self::AddFloats(float) => float.round(0.0),
            Self::MultiplyFloats(float) => float.round(1.0),
            Self::Extremum { float, skips_nan: true, .. } => float.round(f64::NAN),
            Self::Extremum { float, end, .. } => float.round(f64::from(end as i8) * -f64::INFINITY),
            Self::Int(IntOperation { op, int, .. }) => {
                let least = || num_bigint::BigInt::from(1) << int.width().saturating_sub(1);
                match op {
                    IntOp::Mul => int.wrap(1),
                    IntOp::And | IntOp::Min(Unsigned) => int.wrap(-1),
                    IntOp::Max(Signed) => int.wrap_big(&least()),
                    IntOp::Min(Signed) => int.wrap_big(&(least() - 1)),
                    _ => int.wrap(0),
                }
            }
        }
    }
}
