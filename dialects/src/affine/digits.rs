//! Sees that a map joins again the digits that an `affine.delinearize_index` has split an index into.
//!
//! ```text
//! %a, %b = affine.delinearize_index %i into (20)
//! affine.apply (%a * 20 + %b + 7)   becomes   affine.apply (%i + 7)
//! ```

use transform_ir::prelude::*;

use super::linearize::inner_extents;
use super::{DelinearizeIndex, ValueMap};

/// An expression, and what it is multiplied by.
type Term = (AffineExpr, i64);

impl ValueMap {
    /// The map with a split index in place of each weighted sum of all its digits, if there is such a
    /// sum. No value may be the operand of two inputs.
    pub(super) fn rejoin_digits(&self, ir: &Ir) -> Option<ValueMap> {
        let mut rejoined = None;
        for operand in &self.operands {
            // Each split is tried once, at its last digit.
            let split = operand.defined_by::<DelinearizeIndex>(ir);
            let Some(split) = split.filter(|it| it.results(ir).next_back() == Some(*operand))
            else {
                continue;
            };
            let map: &ValueMap = rejoined.as_ref().unwrap_or(self);
            if let Some(shorter) = map.rejoin(ir, split) {
                rejoined = Some(shorter);
            }
        }
        rejoined
    }

    fn rejoin(&self, ir: &Ir, split: DelinearizeIndex) -> Option<ValueMap> {
        let basis = split.basis(ir);
        let mut extents = inner_extents(&basis, split.results(ir).len()).iter().rev();
        // From the least significant digit to the most.
        let mut digits: Vec<Term> = Vec::new();
        for digit in split.results(ir).rev() {
            let weight = match digits.last() {
                Some(&(_, weight)) => weight.checked_mul(extents.next()?.constant_int(ir)?)?,
                None => 1,
            };
            digits.push((self.input_for(digit)?, Some(weight).filter(|&it| it > 0)?));
        }
        let is_dim = digits.iter().any(|(digit, _)| digit.as_dim().is_some());
        let (widened, index) = self.with_input(split.linear_index(ir), is_dim);
        let results = widened.map.results().iter();
        let results: Vec<_> = results.map(|&result| rejoin_in(result, &digits, index)).collect();
        (results != widened.map.results()).then(|| widened.with_results(&results))
    }
}

/// Appends the terms of the sum `expr`, each times `scale`.
fn add_terms(expr: AffineExpr, scale: i64, terms: &mut Vec<Term>) {
    match expr.kind() {
        AffineExprKind::Add(lhs, rhs) => {
            add_terms(lhs, scale, terms);
            add_terms(rhs, scale, terms);
        }
        AffineExprKind::Mul(lhs, rhs)
            if let Some(scale) = rhs.as_constant().and_then(|factor| factor.checked_mul(scale)) =>
        {
            add_terms(lhs, scale, terms);
        }
        _ => terms.push((expr, scale)),
    }
}

/// `expr` with `index` in place of the weighted sum of `digits`, wherever a sum holds a multiple of that.
fn rejoin_in(expr: AffineExpr, digits: &[Term], index: AffineExpr) -> AffineExpr {
    let mut terms = Vec::new();
    add_terms(expr, 1, &mut terms);
    let mut changed = false;
    for (term, _) in &mut terms {
        if let Some((op, lhs, rhs)) = term.as_binary() {
            let inner = rejoin_in(lhs, digits, index);
            changed |= inner != lhs;
            *term = AffineExpr::binary(op, inner, rhs);
        }
    }
    let coefficient = |digit: AffineExpr| {
        let mut own = terms.iter().filter(|term| term.0 == digit);
        own.try_fold(0i64, |sum, term| sum.checked_add(term.1)).unwrap_or(0)
    };
    // The multiple that is taken out is the greatest that leaves each digit's sign as it was.
    let multiples: Vec<i64> =
        digits.iter().map(|&(digit, weight)| coefficient(digit) / weight).collect();
    let nearest_zero = multiples.iter().copied().min_by_key(|it| it.unsigned_abs()).unwrap_or(0);
    if nearest_zero != 0 && multiples.iter().all(|it| it.signum() == nearest_zero.signum()) {
        let rest = |&(digit, weight): &Term| (digit, coefficient(digit) - weight * nearest_zero);
        let remaining: Vec<Term> = digits.iter().map(rest).collect();
        terms.retain(|term| digits.iter().all(|digit| digit.0 != term.0));
        terms.extend(remaining);
        terms.push((index, nearest_zero));
        changed = true;
    }
    let sum =
        || terms.iter().fold(AffineExpr::constant(0), |sum, &(term, scale)| sum + term * scale);
    if changed { sum() } else { expr }
}
