//! Ranges of integers, and relations between them.
//!
//! The functions here each answer one question. [`Bounds`] answers several, or one with assumptions.
//! [`Symbolic`] compares products of unknowns, which linear facts cannot.
//!
//! `arith` ops wrap, and are modelled so. Overflow in an affine map is undefined, and is taken not to
//! happen in the given program; a transform that writes a new map asks [`fits`] first.
//!
//! ```
//! use transform_dialects::analysis::bounds;
//! use transform_dialects::{affine, arith};
//! use transform_ir::prelude::*;
//!
//! let text = "func.func @f(%n: index) {
//!   affine.for %i = 0 to %n step 8 {
//!     %size = affine.min affine_map<(i)[n] -> (n - i, 8)>(%i)[%n]
//!     %twice = arith.addi %n, %n : index
//!   }
//!   return
//! }";
//! let ir = &mut Rewriter::new();
//! let module = parse_source(ir, text, "f.mlir", ParseOptions::default())?;
//! let size = module.walk(ir).find_map(|op| op.cast::<affine::Min>(ir)).unwrap().output(ir);
//! assert!(bounds::is_positive(ir, size));
//! assert_eq!(bounds::upper_bound(ir, size), Some(8));
//!
//! // The sum may wrap around.
//! let twice = module.walk(ir).find_map(|op| op.cast::<arith::AddI>(ir)).unwrap();
//! assert!(!bounds::is_at_most(ir, twice.lhs(ir), twice.result(ir)));
//! # Ok::<(), Diagnostic>(())
//! ```

mod elimination;
mod facts;
mod invariant;
mod linear;
mod polynomial;
mod prover;
mod sizes;
mod symbolic;

use transform_ir::prelude::*;

pub use invariant::{invariant_upper_bound, is_invariant};
pub use linear::Linear;
pub use polynomial::Polynomial;
pub use prover::{Bounds, Iteration};
pub use sizes::size_origins;
pub use symbolic::Symbolic;

use crate::interfaces::{Formula, Quantity, Slice};

/// No tensor or memref is longer than this along any dimension: it would not fit an address space.
pub const MAX_SIZE: i64 = 1 << 62;

/// Whether `high` is known to exceed `low` by at least `gap`.
pub fn has_gap(ir: &Ir, low: impl Into<Quantity>, high: impl Into<Quantity>, gap: i64) -> bool {
    let mut bounds = Bounds::new(ir);
    let high = bounds.of(high);
    bounds.of(low).offset(gap).is_some_and(|low| bounds.proves_at_most(&low, &high))
}

/// Whether `low <= high` is known.
pub fn is_at_most(ir: &Ir, low: impl Into<Quantity>, high: impl Into<Quantity>) -> bool {
    has_gap(ir, low, high, 0)
}

/// Whether `quantity` is known to be greater than zero.
pub fn is_positive(ir: &Ir, quantity: impl Into<Quantity>) -> bool {
    is_at_most(ir, 1, quantity)
}

/// Whether `quantity` is known to be zero or greater.
pub fn is_not_negative(ir: &Ir, quantity: impl Into<Quantity>) -> bool {
    is_at_most(ir, 0, quantity)
}

/// Whether the two are known to be equal.
pub fn are_equal(ir: &Ir, a: impl Into<Quantity>, b: impl Into<Quantity>) -> bool {
    let a = a.into();
    let b = b.into();
    if a == b {
        return true;
    }
    let mut bounds = Bounds::new(ir);
    let a = bounds.of(a);
    let b = bounds.of(b);
    bounds.proves_equal(&a, &b)
}

/// A number that `quantity` never exceeds.
pub fn upper_bound(ir: &Ir, quantity: impl Into<Quantity>) -> Option<i64> {
    let mut bounds = Bounds::new(ir);
    let sum = bounds.of(quantity);
    bounds.upper_bound(&sum)
}

/// A number that `quantity` is never below.
pub fn lower_bound(ir: &Ir, quantity: impl Into<Quantity>) -> Option<i64> {
    let mut bounds = Bounds::new(ir);
    let sum = bounds.of(quantity);
    bounds.lower_bound(&sum)
}

/// Whether `quantity` is known to be a multiple of the positive `factor`.
pub fn is_multiple_of(ir: &Ir, quantity: impl Into<Quantity>, factor: i64) -> bool {
    factor == 1
        || Bounds::new(ir).of(quantity).known_divisor().is_multiple_of(factor.unsigned_abs().into())
}

/// Whether each result of `formula` is known to be at least `least`.
pub fn are_at_least(ir: &Ir, formula: &Formula, least: i64) -> bool {
    let mut bounds = Bounds::new(ir);
    let least = Linear::constant(least);
    let results = bounds.results(formula);
    results.is_some_and(|all| all.iter().all(|result| bounds.proves_at_most(&least, result)))
}

/// Whether each result of `formula` is known to equal `quantity`.
pub fn equals(ir: &Ir, formula: &Formula, quantity: impl Into<Quantity>) -> bool {
    let mut bounds = Bounds::new(ir);
    let expected = bounds.of(quantity);
    let results = bounds.results(formula);
    results.is_some_and(|all| all.iter().all(|result| bounds.proves_equal(result, &expected)))
}

/// Whether each result of `formula` is known to fit in an `index`.
pub fn fits(ir: &Ir, formula: &Formula) -> bool {
    let mut bounds = Bounds::new(ir);
    let results = bounds.results(formula);
    results.is_some_and(|all| all.iter().all(|result| bounds.proves_fits(result)))
}

/// Whether all that `formula` divides by is known to be positive, so that it is safe to compute.
pub fn has_positive_divisors(ir: &Ir, formula: &Formula) -> bool {
    let mut divisors = Vec::new();
    for result in formula.map.results() {
        result.walk(&mut |expr| match expr.as_binary() {
            None | Some((AffineOperator::Add | AffineOperator::Mul, ..)) => {}
            Some((_, _, divisor)) if divisor.as_constant() > Some(0) => {}
            Some((_, _, divisor)) => divisors.push(divisor),
        });
    }
    let is_positive = |&divisor: &AffineExpr| {
        // Each has a prover of its own, since the facts about a remainder presume its divisor.
        let divisor = Formula { map: formula.map.with_results(&[divisor]), ..formula.clone() };
        are_at_least(ir, &divisor, 1)
    };
    divisors.iter().all(is_positive)
}

/// Whether the two ranked values are known to have one shape.
pub fn have_same_shape(ir: &Ir, a: Value, b: Value) -> bool {
    let Some(rank) = a.ty(ir).rank().filter(|&rank| b.ty(ir).rank() == Some(rank)) else {
        return false;
    };
    (0..rank).all(|dim| are_equal(ir, Quantity::Size(a, dim), Quantity::Size(b, dim)))
}

/// Whether `shaped` is known to have the rank and each static size of `ty`.
pub fn has_static_sizes_of(ir: &Ir, shaped: Value, ty: Type) -> bool {
    let Some(shape) = ty.shape() else { return true };
    let agrees = |(dim, &size)| size == DYNAMIC || are_equal(ir, Quantity::Size(shaped, dim), size);
    shaped.ty(ir).rank() == Some(shape.len()) && shape.iter().enumerate().all(agrees)
}

/// Whether each size of `source` is known to be the product of one of the `groups` of `sizes`.
pub fn is_expansion(ir: &Ir, source: Value, groups: &[Vec<usize>], sizes: &[OpFoldResult]) -> bool {
    let is_product = |(dim, group): (usize, &Vec<usize>)| {
        let factors = group.iter().map(|&part| sizes[part].into());
        equals(ir, &Formula::fold(AffineOperator::Mul, factors), Quantity::Size(source, dim))
    };
    sizes.iter().all(|&size| is_not_negative(ir, size)) && groups.iter().enumerate().all(is_product)
}

/// Whether `shaped` is known to have `length` elements along `dim` from index `first` on.
pub fn has_elements(
    ir: &Ir,
    shaped: Value,
    dim: usize,
    first: impl Into<Quantity>,
    length: impl Into<Quantity>,
) -> bool {
    has_strided_elements(ir, Quantity::Size(shaped, dim), [first.into(), length.into()], 1)
}

fn has_strided_elements(
    ir: &Ir,
    extent: Quantity,
    [first, length]: [Quantity; 2],
    stride: i64,
) -> bool {
    let mut bounds = Bounds::new(ir);
    let [extent, first, length] = [extent, first, length].map(|quantity| bounds.of(quantity));
    let zero = Linear::constant(0);
    let end = || first.plus(stride, &length.offset(-1)?)?.offset(1);
    bounds.proves_at_most(&zero, &first)
        && bounds.proves_at_most(&zero, &length)
        && end().is_some_and(|end| bounds.proves_at_most(&end, &extent))
}

/// Whether the element of `shaped` at `indices` is known to exist.
pub fn has_element(ir: &Ir, shaped: Value, indices: &[Value]) -> bool {
    indices.iter().enumerate().all(|(dim, &index)| has_elements(ir, shaped, dim, index, 1))
}

/// Whether `slice` is known to lie within `shaped`.
pub fn has_slice(ir: &Ir, shaped: Value, slice: &Slice) -> bool {
    (0..slice.rank()).all(|dim| {
        let range = [slice.offsets[dim], slice.sizes[dim]].map(Quantity::from);
        let stride = slice.strides[dim].constant_int(ir).filter(|&stride| stride > 0);
        stride.is_some_and(|it| has_strided_elements(ir, Quantity::Size(shaped, dim), range, it))
    })
}

/// Whether the two slices of one tensor or buffer are known to have no element in common.
pub fn are_disjoint(ir: &Ir, a: &Slice, b: &Slice) -> bool {
    let is_apart = |dim: usize| {
        let mut bounds = Bounds::new(ir);
        let mut any_index = |slice: &Slice| {
            let size = bounds.of(slice.sizes[dim]);
            let position = bounds.below(&size);
            bounds.of(slice.offsets[dim]).plus(slice.strides[dim].constant_int(ir)?, &position)
        };
        let (Some(in_a), Some(in_b)) = (any_index(a), any_index(b)) else { return false };
        bounds.assume_equal(&in_a, &in_b);
        bounds.is_contradictory()
    };
    a.is_disjoint_from(ir, b) || (0..a.rank().min(b.rank())).any(is_apart)
}

/// Whether the two are known to select the same elements, even if other ops compute their numbers.
pub fn are_same_slice(ir: &Ir, a: &Slice, b: &Slice) -> bool {
    let lists = [(&a.offsets, &b.offsets), (&a.sizes, &b.sizes), (&a.strides, &b.strides)];
    let mut pairs = lists.into_iter().flat_map(|(a, b)| a.iter().zip(b));
    a.rank() == b.rank() && pairs.all(|(&a, &b)| a == b || Symbolic::are_equal(ir, a, b))
}
