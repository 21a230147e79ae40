//! Affine maps on the values of a program.
//!
//! The `affine` dialect assumes that its arithmetic does not overflow. Sums and products give the
//! same bits in any order, so only a result, or an operand of a division, has to fit.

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
    Ok(evaluate(expr, num_dims, input)?.and_then(|value| value.try_into().ok()))
}

fn evaluate(
    expr: AffineExpr,
    num_dims: usize,
    input: &dyn Fn(usize) -> Option<i64>,
) -> Fallible<Option<i128>> {
    use AffineExprKind::*;
    let both = |lhs, rhs| Ok(evaluate(lhs, num_dims, input)?.zip(evaluate(rhs, num_dims, input)?));
    let divide = |lhs, rhs, divide: fn(i64, i64) -> i64| {
        let divisor = match evaluate_affine(rhs, num_dims, input)? {
            Some(divisor @ 1..) => divisor,
            Some(0) => return Err(Fault::undefined("divides by zero").wanting(0, 1)),
            Some(divisor) => {
                let message = format_args!("divides by {divisor}, which is not positive");
                return Err(Fault::undefined(message).wanting(divisor, 1));
            }
            None => return Err(Fault::undefined("uses an undefined value as a divisor")),
        };
        Ok(evaluate_affine(lhs, num_dims, input)?.map(|lhs| divide(lhs, divisor).into()))
    };
    match expr.kind() {
        Dim(position) => Ok(input(position).map(i128::from)),
        Symbol(position) => Ok(input(num_dims + position).map(i128::from)),
        Constant(value) => Ok(Some(value.into())),
        Add(lhs, rhs) => Ok(both(lhs, rhs)?.and_then(|(lhs, rhs)| lhs.checked_add(rhs))),
        Mul(lhs, rhs) => Ok(both(lhs, rhs)?.and_then(|(lhs, rhs)| lhs.checked_mul(rhs))),
        Mod(lhs, rhs) => divide(lhs, rhs, i64::rem_euclid),
        FloorDiv(lhs, rhs) => divide(lhs, rhs, i64::div_euclid),
        CeilDiv(lhs, rhs) => divide(lhs, rhs, num_integer::div_ceil),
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
        let mut results = Shape::new();
        for &expr in self.map.results() {
            let Some(result) = evaluate_affine(expr, self.map.num_dims(), &input)? else {
                let inputs: Vec<&Datum> = self.inputs.iter().map(|&slot| m.get(slot)).collect();
                return Ok(Err(Datum::spoiled(&inputs).unwrap_or(Datum::Poison(self.location))));
            };
            results.push(result);
        }
        Ok(Ok(results))
    }

    /// The results, which have to be defined.
    pub fn results(&self, m: &Machine) -> Fallible<Shape> {
        self.try_results(m)?.map_err(|spoiler| spoiler.misused("an index"))
    }
}
