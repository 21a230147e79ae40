//! Bounds that hold in all iterations of some loops, as formulas of what does not vary in them.
//!
//! ```text
//! for i in lb..ub { size = min(n - i, m) + 1 }      size <= n - lb + 1
//! ```
//!
//! The bound of a sum is the sum of the bounds, with the sides swapped under a negative factor.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use transform_ir::limits::with_stack;
use transform_ir::prelude::*;

use super::sizes;
use crate::interfaces::{self, Definition, Formula, Quantity};

/// How far a chain of definitions is followed.
const MAX_DEPTH: usize = 64;

/// A bound with more nodes than this is given up.
const MAX_NODES: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Lower,
    Upper,
}

impl Side {
    fn opposite(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }
}

struct Search<'a> {
    ir: &'a Ir,
    outermost: Op,
    /// What the symbols of the bounds stand for.
    inputs: IndexSet<Quantity>,
    known: FxHashMap<(Quantity, Side), Option<AffineExpr>>,
    invariant: FxHashMap<Value, bool>,
    depth: usize,
}

/// Whether `value` is the same in all iterations of `outermost` and of the loops in it.
pub fn is_invariant(ir: &Ir, value: Value, outermost: Op) -> bool {
    Search::new(ir, outermost).is_invariant(value)
}

/// A formula that `quantity` never exceeds, and whose inputs are [invariant](is_invariant) in the loop
/// `outermost`. Sums and products that may wrap are taken at their mathematical value, as suits a size.
pub fn invariant_upper_bound(
    ir: &Ir,
    quantity: impl Into<Quantity>,
    outermost: Op,
) -> Option<Formula> {
    let mut search = Search::new(ir, outermost);
    let bound = search.quantity(quantity.into(), Side::Upper)?;
    Some(Formula::new(AffineMap::new(0, search.inputs.len(), &[bound]), search.inputs))
}

impl<'a> Search<'a> {
    fn new(ir: &'a Ir, outermost: Op) -> Self {
        let (inputs, known, invariant) = Default::default();
        Self { ir, outermost, inputs, known, invariant, depth: 0 }
    }

    fn deeper<T: Default>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            return T::default();
        }
        self.depth += 1;
        let found = with_stack(|| look(self));
        self.depth -= 1;
        found
    }

    fn is_invariant(&mut self, value: Value) -> bool {
        let ir = self.ir;
        if !sizes::is_defined_in(ir, value, self.outermost) {
            return true;
        }
        if let Some(&known) = self.invariant.get(&value) {
            return known;
        }
        let op = value
            .defining_op(ir)
            .filter(|op| op.regions(ir).is_empty() && op.is_memory_effect_free(ir));
        let holds = op.is_some_and(|op| {
            self.deeper(|search| {
                op.operands(ir).iter().all(|&operand| search.is_invariant(operand))
            })
        });
        self.invariant.insert(value, holds);
        holds
    }

    /// `quantity` itself, if it is invariant.
    fn exactly(&mut self, quantity: Quantity) -> Option<AffineExpr> {
        if let Some(constant) = quantity.constant_int(self.ir) {
            return Some(AffineExpr::constant(constant));
        }
        let (Quantity::Value(value) | Quantity::Size(value, _)) = quantity else { return None };
        let is_index = matches!(quantity, Quantity::Size(..)) || value.ty(self.ir).is_index();
        (is_index && self.is_invariant(value))
            .then(|| AffineExpr::symbol(self.inputs.insert_full(quantity).0))
    }

    fn quantity(&mut self, quantity: Quantity, side: Side) -> Option<AffineExpr> {
        if let Some(&known) = self.known.get(&(quantity, side)) {
            return known;
        }
        let bound =
            self.exactly(quantity).or_else(|| self.deeper(|it| it.by_definition(quantity, side)));
        let bound = bound.filter(|bound| bound.size() <= MAX_NODES);
        self.known.insert((quantity, side), bound);
        bound
    }

    fn by_definition(&mut self, quantity: Quantity, side: Side) -> Option<AffineExpr> {
        let ir = self.ir;
        let definition = match quantity {
            Quantity::Size(shaped, dim) => Definition::Exact(sizes::definition(ir, shaped, dim)?),
            Quantity::Value(value) if value.ty(ir).is_index() => interfaces::definition(ir, value)?,
            _ => return None,
        };
        match (definition, side) {
            (Definition::Exact(formula) | Definition::Wrapping(formula), _)
            | (Definition::Least(formula), Side::Upper)
            | (Definition::Greatest(formula), Side::Lower)
            | (Definition::Between { upper: formula, .. }, Side::Upper)
            | (Definition::Between { lower: formula, .. }, Side::Lower)
            | (Definition::Counter { lower: formula, .. }, Side::Lower) => {
                self.any_result(&formula, side)
            }
            (Definition::Counter { upper, .. }, Side::Upper) => {
                Some(self.any_result(&upper, side)? - 1)
            }
            _ => None,
        }
    }

    /// The bound of one result of `formula`, each of which will do. A constant is preferred.
    fn any_result(&mut self, formula: &Formula, side: Side) -> Option<AffineExpr> {
        let bounds = formula.map.results().iter().filter_map(|&it| self.expr(it, formula, side));
        let looseness = |bound: &AffineExpr| match bound.as_constant() {
            Some(constant) if side == Side::Upper => (false, i128::from(constant)),
            Some(constant) => (false, -i128::from(constant)),
            None => (true, 0),
        };
        bounds.min_by_key(looseness)
    }

    /// `expr` itself, if all that it uses is invariant.
    fn exact_expr(&mut self, expr: AffineExpr, formula: &Formula) -> Option<AffineExpr> {
        let Some((operator, lhs, rhs)) = expr.as_binary() else {
            return formula.input(expr).map_or(Some(expr), |input| self.exactly(input));
        };
        let [lhs, rhs] = with_stack(|| [lhs, rhs].map(|part| self.exact_expr(part, formula)));
        Some(AffineExpr::binary(operator, lhs?, rhs?))
    }

    fn expr(&mut self, expr: AffineExpr, formula: &Formula, side: Side) -> Option<AffineExpr> {
        let Some((operator, lhs, rhs)) = expr.as_binary() else {
            return formula.input(expr).map_or(Some(expr), |input| self.quantity(input, side));
        };
        if let Some(exact) = self.exact_expr(expr, formula) {
            return Some(exact);
        }
        let [left, right] = [lhs, rhs].map(|part| self.exact_expr(part, formula)?.as_constant());
        let mut bound = |part, side| with_stack(|| self.expr(part, formula, side));
        let scaled = |factor: i64| if factor < 0 { side.opposite() } else { side };
        match (operator, left, right) {
            (AffineOperator::Add, ..) => Some(bound(lhs, side)? + bound(rhs, side)?),
            (AffineOperator::Mul, _, Some(factor)) => Some(bound(lhs, scaled(factor))? * factor),
            (AffineOperator::Mul, Some(factor), _) => Some(bound(rhs, scaled(factor))? * factor),
            (AffineOperator::FloorDiv, _, Some(by @ 1..)) => Some(bound(lhs, side)?.floor_div(by)),
            (AffineOperator::CeilDiv, _, Some(by @ 1..)) => Some(bound(lhs, side)?.ceil_div(by)),
            (AffineOperator::Mod, _, Some(by @ 1..)) => {
                Some(AffineExpr::constant(if side == Side::Upper { by - 1 } else { 0 }))
            }
            _ => None,
        }
    }
}
