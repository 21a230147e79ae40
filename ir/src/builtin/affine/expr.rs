//! Affine expressions and the questions they answer.

use crate::builtin::intern::{Interner, interned};
use crate::limits::with_stack;

/// The top node of an [`AffineExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineExprKind {
    /// `d0`
    Dim(usize),
    /// `s0`
    Symbol(usize),
    /// `4`
    Constant(i64),
    /// `lhs + rhs`
    Add(AffineExpr, AffineExpr),
    /// `lhs * rhs`
    Mul(AffineExpr, AffineExpr),
    /// `lhs mod rhs`
    Mod(AffineExpr, AffineExpr),
    /// `lhs floordiv rhs`
    FloorDiv(AffineExpr, AffineExpr),
    /// `lhs ceildiv rhs`
    CeilDiv(AffineExpr, AffineExpr),
}

/// The operator of a binary [`AffineExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOperator {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

impl AffineOperator {
    /// The operator as it is written.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }

    /// Applies the operator. Overflow, a zero divisor and a modulus below 1 give `None`.
    pub fn evaluate(self, lhs: i64, rhs: i64) -> Option<i64> {
        let is_inexact = || lhs.wrapping_rem(rhs) != 0;
        let same_sign = (lhs < 0) == (rhs < 0);
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(is_inexact() && !same_sign)),
            Self::CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(is_inexact() && same_sign)),
        }
    }
}

impl AffineExprKind {
    fn as_binary(self) -> Option<(AffineOperator, AffineExpr, AffineExpr)> {
        match self {
            Self::Dim(_) | Self::Symbol(_) | Self::Constant(_) => None,
            Self::Add(lhs, rhs) => Some((AffineOperator::Add, lhs, rhs)),
            Self::Mul(lhs, rhs) => Some((AffineOperator::Mul, lhs, rhs)),
            Self::Mod(lhs, rhs) => Some((AffineOperator::Mod, lhs, rhs)),
            Self::FloorDiv(lhs, rhs) => Some((AffineOperator::FloorDiv, lhs, rhs)),
            Self::CeilDiv(lhs, rhs) => Some((AffineOperator::CeilDiv, lhs, rhs)),
        }
    }
}

/// A node, with the facts about its subtree that building on it needs in constant time.
struct ExprData {
    kind: AffineExprKind,
    depth: u32,
    size: u32,
    has_dims: bool,
    is_pure: bool,
    divisor: i64,
}

impl ExprData {
    fn new(kind: AffineExprKind) -> Self {
        let Some((operator, lhs, rhs)) = kind.as_binary() else {
            let divisor = match kind {
                AffineExprKind::Constant(value) => value.checked_abs().unwrap_or(1),
                _ => 1,
            };
            let has_dims = matches!(kind, AffineExprKind::Dim(_));
            return Self { kind, depth: 1, size: 1, has_dims, is_pure: true, divisor };
        };
        let (left, right) = (lhs.0, rhs.0);
        let divisor = match operator {
            AffineOperator::Add | AffineOperator::Mod => gcd(left.divisor, right.divisor),
            AffineOperator::Mul => left.divisor.checked_mul(right.divisor).unwrap_or(1),
            _ if rhs.as_constant().is_some_and(|by| left.divisor.checked_rem(by) == Some(0)) => {
                left.divisor / right.divisor
            }
            _ => 1,
        };
        let is_linear = operator == AffineOperator::Add || rhs.as_constant().is_some();
        Self {
            kind,
            depth: left.depth.max(right.depth).saturating_add(1),
            size: left.size.saturating_add(right.size).saturating_add(1),
            has_dims: left.has_dims || right.has_dims,
            is_pure: left.is_pure && right.is_pure && is_linear,
            divisor,
        }
    }
}

/// The greatest common divisor of the magnitudes, or 1 if it does not fit.
pub(super) fn gcd(a: i64, b: i64) -> i64 {
    let (mut a, mut b) = (a.unsigned_abs(), b.unsigned_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    i64::try_from(a).unwrap_or(1)
}

/// An affine or semi-affine expression of dimensions and symbols.
///
/// The operators simplify as MLIR's do, so the same steps give the same printed expression.
///
/// ```
/// use transform_ir::AffineExpr;
///
/// let i = AffineExpr::dim(0);
/// assert_eq!((i * 8 + 4).floor_div(4).to_string(), "d0 * 2 + 1");
/// assert_eq!(i - i.floor_div(4) * 4, i.modulo(4));
/// ```
#[derive(Clone, Copy)]
pub struct AffineExpr(&'static ExprData);
interned!(AffineExpr);

impl AffineExpr {
    /// Interns a node without simplifying it.
    pub(super) fn new(kind: AffineExprKind) -> Self {
        static EXPRESSIONS: Interner<ExprData> = Interner::new();
        Self(EXPRESSIONS.intern(kind, |known| known.kind == kind, || ExprData::new(kind)))
    }

    /// The dimension at this position.
    pub fn dim(position: usize) -> Self {
        Self::new(AffineExprKind::Dim(position))
    }

    /// The symbol at this position.
    pub fn symbol(position: usize) -> Self {
        Self::new(AffineExprKind::Symbol(position))
    }

    /// A constant.
    pub fn constant(value: i64) -> Self {
        Self::new(AffineExprKind::Constant(value))
    }

    /// The top node.
    #[inline]
    pub fn kind(self) -> AffineExprKind {
        self.0.kind
    }

    /// The operator and operands of a binary expression.
    #[inline]
    pub fn as_binary(self) -> Option<(AffineOperator, AffineExpr, AffineExpr)> {
        self.kind().as_binary()
    }

    /// The value of a constant.
    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        match self.kind() {
            AffineExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The position of a dimension.
    #[inline]
    pub fn as_dim(self) -> Option<usize> {
        match self.kind() {
            AffineExprKind::Dim(position) => Some(position),
            _ => None,
        }
    }

    /// The position of a symbol.
    #[inline]
    pub fn as_symbol(self) -> Option<usize> {
        match self.kind() {
            AffineExprKind::Symbol(position) => Some(position),
            _ => None,
        }
    }

    /// The height of the tree, which is 1 for a leaf.
    pub fn depth(self) -> usize {
        self.0.depth as usize
    }

    /// The number of nodes in the tree, with a repeated subexpression counted each time.
    pub fn size(self) -> usize {
        self.0.size as usize
    }

    /// Whether no dimension appears.
    pub fn is_symbolic_or_constant(self) -> bool {
        !self.0.has_dims
    }

    /// Whether it multiplies and divides only by constants.
    pub fn is_pure_affine(self) -> bool {
        self.0.is_pure
    }

    /// The largest number known to divide every value. It is 0 for the constant 0.
    pub fn largest_known_divisor(self) -> i64 {
        self.0.divisor
    }

    /// Whether every value is known to be a multiple of `factor`.
    pub fn is_multiple_of(self, factor: i64) -> bool {
        self.0.divisor.checked_rem(factor) == Some(0)
    }

    /// Visits every node, operands first.
    pub fn walk(self, visit: &mut dyn FnMut(AffineExpr)) {
        if let Some((_, lhs, rhs)) = self.as_binary() {
            with_stack(|| {
                lhs.walk(visit);
                rhs.walk(visit);
            });
        }
        visit(self);
    }

    fn contains(self, leaf: AffineExprKind) -> bool {
        let mut found = false;
        self.walk(&mut |node| found |= node.kind() == leaf);
        found
    }

    /// Whether this dimension appears.
    pub fn uses_dim(self, position: usize) -> bool {
        self.contains(AffineExprKind::Dim(position))
    }

    /// Whether this symbol appears.
    pub fn uses_symbol(self, position: usize) -> bool {
        self.contains(AffineExprKind::Symbol(position))
    }

    /// Replaces each outermost subexpression for which `replacement` gives a new one.
    #[must_use]
    pub fn replace_with(
        self,
        replacement: &mut dyn FnMut(AffineExpr) -> Option<AffineExpr>,
    ) -> Self {
        if let Some(replaced) = replacement(self) {
            return replaced;
        }
        let Some((operator, lhs, rhs)) = self.as_binary() else { return self };
        let new = with_stack(|| (lhs.replace_with(replacement), rhs.replace_with(replacement)));
        if new == (lhs, rhs) { self } else { Self::binary(operator, new.0, new.1) }
    }

    /// Replaces dimensions and symbols by position. Those past the end of a slice stay.
    #[must_use]
    pub fn replace(self, dims: &[AffineExpr], symbols: &[AffineExpr]) -> Self {
        self.replace_with(&mut |node| match node.kind() {
            AffineExprKind::Dim(position) => dims.get(position).copied(),
            AffineExprKind::Symbol(position) => symbols.get(position).copied(),
            _ => None,
        })
    }

    /// Adds to the position of every dimension and of every symbol.
    #[must_use]
    pub fn shift(self, dims: usize, symbols: usize) -> Self {
        self.replace_with(&mut |node| match node.kind() {
            AffineExprKind::Dim(position) => Some(Self::dim(position + dims)),
            AffineExprKind::Symbol(position) => Some(Self::symbol(position + symbols)),
            _ => None,
        })
    }

    /// The value at a point, unless an input is missing or an operator has no result.
    pub fn evaluate(self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind() {
            AffineExprKind::Dim(position) => dims.get(position).copied(),
            AffineExprKind::Symbol(position) => symbols.get(position).copied(),
            AffineExprKind::Constant(value) => Some(value),
            _ => with_stack(|| {
                let (operator, lhs, rhs) = self.as_binary()?;
                operator.evaluate(lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?)
            }),
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}
