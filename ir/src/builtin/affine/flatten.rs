//! Simplifying a whole expression by turning it into a sum of terms and back.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::expr::gcd;
use super::{AffineExpr, AffineExprKind, AffineOperator};
use crate::limits::with_stack;

/// How many times larger simplifying may make an expression. Each nested `mod` can double it.
const MAX_GROWTH: usize = 64;

/// What a coefficient multiplies. Terms are written out in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    Dim(usize),
    Symbol(usize),
    /// A quotient or a semi-affine subexpression.
    Local(usize),
    One,
}

/// A sum of terms with coefficients other than zero.
#[derive(Clone, Default)]
struct Sum(BTreeMap<Variable, i64>);

impl Sum {
    fn term(variable: Variable, coefficient: i64) -> Self {
        Self((coefficient != 0).then_some((variable, coefficient)).into_iter().collect())
    }

    fn add(mut self, other: Sum, factor: i64) -> Option<Self> {
        for (variable, coefficient) in other.0 {
            let old = self.0.remove(&variable).unwrap_or(0);
            let new = old.checked_add(coefficient.checked_mul(factor)?)?;
            if new != 0 {
                self.0.insert(variable, new);
            }
        }
        Some(self)
    }

    /// Cancels the factor common to every coefficient and a positive divisor; returns what is left of it.
    fn cancel(&mut self, divisor: i64) -> i64 {
        let common = self.0.values().fold(divisor, |common, &coefficient| gcd(common, coefficient));
        self.0.values_mut().for_each(|coefficient| *coefficient /= common);
        divisor / common
    }
}

#[derive(Default)]
struct Flattener {
    locals: IndexSet<AffineExpr, FxBuildHasher>,
}

impl Flattener {
    /// Gives `None` on overflow, or for a constant divisor below 1.
    fn flatten(&mut self, expr: AffineExpr) -> Option<Sum> {
        let (operator, lhs, rhs) = match expr.kind() {
            AffineExprKind::Dim(position) => return Some(Sum::term(Variable::Dim(position), 1)),
            AffineExprKind::Symbol(position) => {
                return Some(Sum::term(Variable::Symbol(position), 1));
            }
            AffineExprKind::Constant(value) => return Some(Sum::term(Variable::One, value)),
            _ => expr.as_binary()?,
        };
        let (left, right) = with_stack(|| Some((self.flatten(lhs)?, self.flatten(rhs)?)))?;
        match (operator, rhs.as_constant()) {
            (AffineOperator::Add, _) => left.add(right, 1),
            (AffineOperator::Mul, Some(factor)) => Sum::default().add(left, factor),
            (AffineOperator::Mod, None) if self.is_rounded_down(&left, self.rebuild(&right)) => {
                Some(Sum::default())
            }
            (_, None) => Some(self.local(AffineExpr::binary(
                operator,
                self.rebuild(&left),
                self.rebuild(&right),
            ))),
            (_, Some(..1)) => None,
            (AffineOperator::Mod, Some(modulus)) => {
                let quotient = self.divide(AffineOperator::FloorDiv, left.clone(), modulus);
                left.add(quotient, -modulus)
            }
            (_, Some(divisor)) => Some(self.divide(operator, left, divisor)),
        }
    }

    /// Whether `sum` is `x - x mod modulus` for some `x`.
    fn is_rounded_down(&self, sum: &Sum, modulus: AffineExpr) -> bool {
        sum.0.iter().any(|(&variable, &coefficient)| {
            let (Variable::Local(index), -1) = (variable, coefficient) else { return false };
            let mut rest = sum.clone();
            rest.0.remove(&variable);
            self.locals[index].kind() == AffineExprKind::Mod(self.rebuild(&rest), modulus)
        })
    }

    fn divide(&mut self, operator: AffineOperator, mut dividend: Sum, divisor: i64) -> Sum {
        match dividend.cancel(divisor) {
            1 => dividend,
            divisor => {
                self.local(AffineExpr::binary(operator, self.rebuild(&dividend), divisor.into()))
            }
        }
    }

    fn local(&mut self, expr: AffineExpr) -> Sum {
        Sum::term(Variable::Local(self.locals.insert_full(expr).0), 1)
    }

    fn rebuild(&self, sum: &Sum) -> AffineExpr {
        self.add_up(sum.0.iter().map(|(&variable, &coefficient)| (variable, coefficient)))
    }

    fn add_up(&self, terms: impl IntoIterator<Item = (Variable, i64)>) -> AffineExpr {
        terms.into_iter().fold(AffineExpr::constant(0), |total, (variable, coefficient)| {
            let base = match variable {
                Variable::Dim(position) => AffineExpr::dim(position),
                Variable::Symbol(position) => AffineExpr::symbol(position),
                Variable::Local(index) => self.locals[index],
                Variable::One => AffineExpr::constant(1),
            };
            total + base * coefficient
        })
    }

    /// Like `rebuild`, but puts each simple product or quotient beside the variable it starts with.
    fn rebuild_semi_affine(&self, sum: &Sum) -> AffineExpr {
        use AffineExprKind::{Constant, Dim, Symbol};
        const LAST: (usize, u8, i64) = (usize::MAX, 0, 0);
        let place = |variable| match variable {
            Variable::Dim(position) => (position, 0, 0),
            Variable::Symbol(position) => (position, 3, 0),
            Variable::One => LAST,
            Variable::Local(index) => {
                match self.locals[index].as_binary().map(|(_, lhs, rhs)| (lhs.kind(), rhs.kind())) {
                    Some((Dim(position), Constant(_))) => (position, 1, -(index as i64)),
                    Some((Dim(position), Dim(other) | Symbol(other))) => {
                        (position, 2, other as i64)
                    }
                    Some((Symbol(position), Dim(_) | Symbol(_) | Constant(_))) => (position, 4, 0),
                    _ => LAST,
                }
            }
        };
        let mut terms: Vec<_> = sum.0.clone().into_iter().collect();
        terms.sort_by_key(|&(variable, _)| place(variable));
        self.add_up(terms)
    }
}

/// `expr / symbol`, if the division is exact whatever the inputs.
fn divide_by_symbol(expr: AffineExpr, symbol: AffineExpr) -> Option<AffineExpr> {
    let divide = |operand| with_stack(|| divide_by_symbol(operand, symbol));
    match expr.kind() {
        _ if expr == symbol => Some(1.into()),
        AffineExprKind::Constant(0) => Some(expr),
        AffineExprKind::Add(lhs, rhs) => Some(divide(lhs)? + divide(rhs)?),
        AffineExprKind::Mod(lhs, rhs) => Some(divide(lhs)?.modulo(divide(rhs)?)),
        AffineExprKind::Mul(lhs, rhs) => {
            divide(lhs).map(|lhs| lhs * rhs).or_else(|| Some(lhs * divide(rhs)?))
        }
        _ => None,
    }
}

fn cancel_symbols(expr: AffineExpr) -> AffineExpr {
    let Some((operator, lhs, rhs)) = expr.as_binary() else { return expr };
    let (lhs, rhs) = with_stack(|| (cancel_symbols(lhs), cancel_symbols(rhs)));
    let divides = !matches!(operator, AffineOperator::Add | AffineOperator::Mul);
    match rhs.as_symbol().filter(|_| divides).and_then(|_| divide_by_symbol(lhs, rhs)) {
        Some(_) if operator == AffineOperator::Mod => 0.into(),
        Some(quotient) => quotient,
        None => AffineExpr::binary(operator, lhs, rhs),
    }
}

impl AffineExpr {
    /// Collects like terms and cancels common factors. The result does not depend on the counts of
    /// dimensions and symbols, which MLIR's function of the same purpose takes.
    #[must_use]
    pub fn simplify(self, _num_dims: usize, _num_symbols: usize) -> Self {
        if self.as_binary().is_none() {
            return self;
        }
        let expr = if self.is_pure_affine() { self } else { cancel_symbols(self) };
        let mut flattener = Flattener::default();
        let Some(sum) = flattener.flatten(expr) else { return expr };
        let rebuilt = flattener.rebuild(&sum);
        let is_final = expr.is_pure_affine() || rebuilt == expr;
        let simplified = if is_final { rebuilt } else { flattener.rebuild_semi_affine(&sum) };
        if simplified.size() / MAX_GROWTH > expr.size() { expr } else { simplified }
    }
}
