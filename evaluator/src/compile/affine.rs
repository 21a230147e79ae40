//! Affine maps on the values of a program.
//!
//! The `affine` dialect assumes that its arithmetic does not overflow. Sums and products give the
//! same bits in any order, so only a result, or an operand of a division, has to fit.

use std::cell::Cell;

use transform_ir::prelude::*;

use super::{Compiler, Slot};
use crate::{Datum, Fallible, Fault, Machine, Shape};

/// An affine map with the values that it is applied to.
pub struct AffineOperands {
    map: AffineMap,
    inputs: Vec<Slot>,
    location: Location,
    cost: u64,
}

/// The value of `expr`, or `None` if it overflows or an input that it needs is `None`. `input`
/// takes the position among the dimensions and then the symbols.
pub(crate) fn evaluate_affine(
    expr: AffineExpr,
    num_dims: usize,
    input: &dyn Fn(usize) -> Option<i64>,
) -> Fallible<Option<i64>> {
    Arithmetic { num_dims, input, has_overflowed: Cell::new(false) }.narrow(expr)
}

struct Arithmetic<'a> {
    num_dims: usize,
    input: &'a dyn Fn(usize) -> Option<i64>,
    /// Whether a sum or product on the way has needed more than 64 bits.
    has_overflowed: Cell<bool>,
}

impl Arithmetic<'_> {
    fn narrow(&self, expr: AffineExpr) -> Fallible<Option<i64>> {
        Ok(self.wide(expr)?.and_then(|value| value.try_into().ok()))
    }

    fn wide(&self, expr: AffineExpr) -> Fallible<Option<i128>> {
        use AffineExprKind::*;
        let both = |lhs, rhs| Ok(self.wide(lhs)?.zip(self.wide(rhs)?));
        let value = match expr.kind() {
            Dim(position) => (self.input)(position).map(i128::from),
            Symbol(position) => (self.input)(self.num_dims + position).map(i128::from),
            Constant(value) => Some(value.into()),
            Add(lhs, rhs) => both(lhs, rhs)?.and_then(|(lhs, rhs)| lhs.checked_add(rhs)),
            Mul(lhs, rhs) => both(lhs, rhs)?.and_then(|(lhs, rhs)| lhs.checked_mul(rhs)),
            Mod(lhs, rhs) => self.divide(lhs, rhs, i64::rem_euclid)?,
            FloorDiv(lhs, rhs) => self.divide(lhs, rhs, i64::div_euclid)?,
            CeilDiv(lhs, rhs) => self.divide(lhs, rhs, num_integer::div_ceil)?,
        };
        if value.is_some_and(|value| i64::try_from(value).is_err()) {
            self.has_overflowed.set(true);
        }
        Ok(value)
    }

    fn divide(
        &self,
        lhs: AffineExpr,
        rhs: AffineExpr,
        divide: fn(i64, i64) -> i64,
    ) -> Fallible<Option<i128>> {
        match self.narrow(rhs)? {
            Some(divisor @ 1..) => Ok(self.narrow(lhs)?.map(|lhs| divide(lhs, divisor).into())),
            Some(0) => Err(Fault::undefined("divides by zero").wanting(0, 1)),
            Some(divisor) => {
                let message = format_args!("divides by {divisor}, which is not positive");
                Err(Fault::undefined(message).wanting(divisor, 1))
            }
            None => Err(Fault::undefined("uses an undefined value as a divisor")),
        }
    }
}

impl Compiler<'_> {
    /// `map` applied to `inputs`: its dimensions, and then its symbols.
    pub fn affine(&self, map: AffineMap, inputs: &[Value]) -> AffineOperands {
        let size = map.results().iter().fold(0_usize, |sum, expr| sum.saturating_add(expr.size()));
        let (inputs, location) = (self.slots(inputs), self.location());
        AffineOperands { map, inputs, location, cost: size as u64 / 4 }
    }
}

impl AffineOperands {
    /// The results, or else the undefined value or poison that spoils them.
    pub fn try_results(&self, m: &Machine) -> Fallible<Result<Shape, Datum>> {
        m.charge(self.cost)?;
        let input = |position: usize| match *m.get(self.inputs[position]) {
            Datum::Number { bits, .. } => Some(bits as i64),
            _ => None,
        };
        let num_dims = self.map.num_dims();
        let arithmetic = Arithmetic { num_dims, input: &input, has_overflowed: Cell::new(false) };
        let mut results = Shape::new();
        for &expr in self.map.results() {
            let Some(result) = arithmetic.narrow(expr)? else {
                let inputs: Vec<&Datum> = self.inputs.iter().map(|&slot| m.get(slot)).collect();
                return Ok(Err(Datum::spoiled(&inputs).unwrap_or(Datum::Poison(self.location))));
            };
            results.push(result);
        }
        if arithmetic.has_overflowed.get() {
            m.note_stretched_rule();
        }
        Ok(Ok(results))
    }

    /// The results, which have to be defined.
    pub fn results(&self, m: &Machine) -> Fallible<Shape> {
        self.try_results(m)?.map_err(|spoiler| spoiler.misused("an index"))
    }
}
