//! Affine expressions, maps and sets.

mod expr;
mod flatten;
mod map;
mod operators;
mod set;

pub use expr::{AffineExpr, AffineExprKind, AffineOperator};
pub use map::AffineMap;
pub use set::IntegerSet;
