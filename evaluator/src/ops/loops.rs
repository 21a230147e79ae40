//! What the loops of `scf` and `affine` share.

use crate::prelude::*;
use crate::{Shape, for_each_point};

/// A loop body whose first argument counts, and whose others carry values from one iteration to
/// the next.
pub(super) struct CountedLoop {
    body: Body,
    counter: Int,
    /// The greatest value of the counter's type.
    largest: i128,
    inits: Vec<Movable>,
    /// The carried arguments, which hold the results when the loop ends.
    carried: Vec<Movable>,
    results: Vec<Slot>,
}

impl CountedLoop {
    pub fn new(
        c: &Compiler,
        body: Body,
        counter: Int,
        sign: Sign,
        inits: &[transform_ir::Value],
    ) -> Self {
        let carried = body.arguments()[1..].iter().map(|slot| slot.moved()).collect();
        let bits = counter.width().saturating_sub((sign == Sign::Signed).into());
        let largest = i128::MAX >> 127_u32.saturating_sub(bits);
        Self { body, counter, largest, inits: c.operands(inits), carried, results: c.results() }
    }

    /// Runs the body with each value from `lower`, by `step`, that is below `upper`.
    pub fn run(&self, m: &mut Machine, lower: i128, upper: i128, step: i128) -> Fallible {
        check_step(m, lower < upper, step).map_err(|fault| self.body.cut_short(fault))?;
        let (&counter, carried) = self.body.arguments().split_first().expect("it has a counter");
        m.pass(&self.inits, carried);
        let mut value = lower;
        while value < upper {
            let datum = match self.counter.width() {
                ..=64 => self.counter.wrap(value as i64),
                _ => self.counter.wrap_big(&value.into()),
            };
            m.set(counter, datum);
            let yielded = self.body.run(m)?;
            m.pass(yielded, carried);
            value = value.saturating_add(step);
        }
        // Compiled code would have seen the counter wrap around, and gone on.
        if value > self.largest {
            m.note_stretched_rule();
        }
        m.pass(&self.carried, &self.results);
        Ok(())
    }
}

fn check_step(m: &Machine, has_iterations: bool, step: i128) -> Fallible {
    match step {
        1.. => {}
        // Tiling by an operand's own size makes this loop when the operand is empty.
        _ if !has_iterations => m.note_stretched_rule(),
        _ => {
            let fault =
                Fault::undefined(format_args!("has the step {step}, so it would never end"));
            return Err(fault.wanting(step as i64, 1));
        }
    }
    Ok(())
}

/// The bounds and steps of a loop over several dimensions whose iterations may run in any order.
pub(super) struct Grid {
    pub lower: Shape,
    pub upper: Shape,
    pub steps: Shape,
}

impl Grid {
    /// For each point, sets the first arguments of `body` to it, and calls `iteration`.
    pub fn run(
        &self,
        m: &mut Machine,
        body: &Body,
        iteration: &mut dyn FnMut(&mut Machine) -> Fallible,
    ) -> Fallible {
        let has_iterations = self.lower.iter().zip(&self.upper).all(|(lower, upper)| lower < upper);
        let mut counts = Shape::new();
        for (dim, &step) in self.steps.iter().enumerate() {
            check_step(m, has_iterations, step.into()).map_err(|fault| body.cut_short(fault))?;
            let length = self.upper[dim].abs_diff(self.lower[dim]);
            let count = if has_iterations { length.div_ceil(step as u64) } else { 0 };
            if i128::from(self.lower[dim]) + i128::from(count) * i128::from(step) > i64::MAX.into()
            {
                m.note_stretched_rule();
            }
            counts.push(i64::try_from(count).unwrap_or(i64::MAX));
        }
        for_each_point(&counts, &mut |point| {
            for (dim, &index) in point.iter().enumerate() {
                let index = if m.runs_backwards { counts[dim] - 1 - index } else { index };
                let value = self.lower[dim].wrapping_add(index.wrapping_mul(self.steps[dim]));
                m.set(body.arguments()[dim], value.into());
            }
            iteration(m)
        })
    }
}
