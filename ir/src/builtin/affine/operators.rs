//! Building affine expressions. Printed maps depend on these local rules and on their order.

use std::ops;

use super::AffineExprKind::{Add, CeilDiv, Constant, Dim, FloorDiv, Mod, Mul, Symbol};
use super::{AffineExpr, AffineOperator};
use crate::limits::with_stack;

impl AffineExpr {
    /// `lhs operator rhs`, simplified.
    pub fn binary(operator: AffineOperator, lhs: AffineExpr, rhs: AffineExpr) -> Self {
        let simplified = with_stack(|| match operator {
            _ if lhs.as_constant().is_some() && rhs.as_constant().is_some() => {
                operator.evaluate(lhs.as_constant()?, rhs.as_constant()?).map(Self::constant)
            }
            AffineOperator::Add => simplify_sum(lhs, rhs),
            AffineOperator::Mul => simplify_product(lhs, rhs),
            AffineOperator::Mod => simplify_remainder(lhs, rhs.as_constant()?),
            _ => simplify_quotient(operator, lhs, rhs.as_constant()?),
        });
        simplified.unwrap_or_else(|| {
            let (first, second) = if sorts_before(rhs, lhs) { (rhs, lhs) } else { (lhs, rhs) };
            Self::new(match operator {
                AffineOperator::Add => Add(first, second),
                AffineOperator::Mul => Mul(first, second),
                AffineOperator::Mod => Mod(lhs, rhs),
                AffineOperator::FloorDiv => FloorDiv(lhs, rhs),
                AffineOperator::CeilDiv => CeilDiv(lhs, rhs),
            })
        })
    }

    /// `self floordiv divisor`
    #[must_use]
    pub fn floor_div(self, divisor: impl Into<AffineExpr>) -> Self {
        Self::binary(AffineOperator::FloorDiv, self, divisor.into())
    }

    /// `self ceildiv divisor`
    #[must_use]
    pub fn ceil_div(self, divisor: impl Into<AffineExpr>) -> Self {
        Self::binary(AffineOperator::CeilDiv, self, divisor.into())
    }

    /// `self mod modulus`
    #[must_use]
    pub fn modulo(self, modulus: impl Into<AffineExpr>) -> Self {
        Self::binary(AffineOperator::Mod, self, modulus.into())
    }

    /// The parts of `operand operator constant`.
    pub(crate) fn split_constant(self, wanted: AffineOperator) -> Option<(AffineExpr, i64)> {
        let (operator, operand, rhs) = self.as_binary()?;
        Some((operand, rhs.as_constant().filter(|_| operator == wanted)?))
    }
}

/// Commutative operands that are both variables go by position, dimensions first.
fn sorts_before(a: AffineExpr, b: AffineExpr) -> bool {
    match (a.kind(), b.kind()) {
        (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a < b,
        (Dim(_), Symbol(_)) => true,
        _ => false,
    }
}

/// Constants, and after them symbolic expressions, go on the right.
fn belongs_on_right(lhs: AffineExpr, rhs: AffineExpr) -> bool {
    match lhs.kind() {
        Constant(_) => rhs.as_constant().is_none(),
        _ => lhs.is_symbolic_or_constant() && !rhs.is_symbolic_or_constant(),
    }
}

/// Keeps one constant outermost in a chain of `operator`.
fn hoist_constant(
    operator: AffineOperator,
    lhs: AffineExpr,
    rhs: AffineExpr,
) -> Option<AffineExpr> {
    let (operand, inner) = lhs.split_constant(operator)?;
    // Two constants side by side have overflowed, and regrouping them would never end.
    if operand.as_constant().is_some() {
        return None;
    }
    Some(match rhs.as_constant() {
        Some(outer) => {
            AffineExpr::binary(operator, operand, operator.evaluate(inner, outer)?.into())
        }
        None => {
            AffineExpr::binary(operator, AffineExpr::binary(operator, operand, rhs), inner.into())
        }
    })
}

fn simplify_sum(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if belongs_on_right(lhs, rhs) {
        return Some(rhs + lhs);
    }
    if rhs.as_constant() == Some(0) {
        return Some(lhs);
    }
    let scaled = |term: AffineExpr| term.split_constant(AffineOperator::Mul).unwrap_or((term, 1));
    let ((left, left_factor), (right, right_factor)) = (scaled(lhs), scaled(rhs));
    if left == right {
        return Some(left * left_factor.checked_add(right_factor)?);
    }
    hoist_constant(AffineOperator::Add, lhs, rhs).or_else(|| recognize_remainder(lhs, rhs))
}

/// Turns `e - (e floordiv q) * q` into `e mod q`.
fn recognize_remainder(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    let Mul(multiplied, factor) = rhs.kind() else { return None };
    match multiplied.kind() {
        Mul(quotient, divisor) if factor.as_constant() == Some(-1) => {
            (quotient.kind() == FloorDiv(lhs, divisor)).then(|| lhs.modulo(divisor))
        }
        FloorDiv(dividend, divisor) => {
            let cancels = |divisor: i64| divisor > 0 && factor.as_constant() == Some(-divisor);
            if dividend == lhs && divisor.as_constant().is_some_and(cancels) {
                return Some(lhs.modulo(divisor));
            }
            let Add(rest, last) = lhs.kind() else { return None };
            Some(rest + simplify_sum(last, rhs)?)
        }
        _ => None,
    }
}

fn simplify_product(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if belongs_on_right(lhs, rhs) {
        return Some(rhs * lhs);
    }
    match rhs.as_constant() {
        Some(1) => Some(lhs),
        Some(0) => Some(rhs),
        _ if rhs.is_symbolic_or_constant() => hoist_constant(AffineOperator::Mul, lhs, rhs),
        _ => None,
    }
}

fn simplify_quotient(
    operator: AffineOperator,
    lhs: AffineExpr,
    divisor: i64,
) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs);
    }
    if let Some((operand, factor)) = lhs.split_constant(AffineOperator::Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| operand * (factor / divisor));
    }
    let (AffineOperator::FloorDiv, Add(left, right)) = (operator, lhs.kind()) else { return None };
    (left.is_multiple_of(divisor) || right.is_multiple_of(divisor))
        .then(|| left.floor_div(divisor) + right.floor_div(divisor))
}

fn simplify_remainder(lhs: AffineExpr, modulus: i64) -> Option<AffineExpr> {
    match lhs.kind() {
        _ if modulus < 1 => None,
        _ if lhs.is_multiple_of(modulus) => Some(0.into()),
        Add(left, right) if left.is_multiple_of(modulus) => Some(right.modulo(modulus)),
        Add(left, right) if right.is_multiple_of(modulus) => Some(left.modulo(modulus)),
        _ => {
            let (operand, inner) = lhs.split_constant(AffineOperator::Mod)?;
            (inner >= 1 && inner % modulus == 0).then(|| operand.modulo(modulus))
        }
    }
}

impl<T: Into<AffineExpr>> ops::Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        Self::binary(AffineOperator::Add, self, rhs.into())
    }
}

impl<T: Into<AffineExpr>> ops::Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        Self::binary(AffineOperator::Mul, self, rhs.into())
    }
}

impl<T: Into<AffineExpr>> ops::Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        Self::binary(AffineOperator::Add, self, -rhs.into())
    }
}

impl ops::Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}
