//! `linalg.softmax`.

use std::cmp::Ordering::Greater;

use transform_dialects::linalg;
use transform_ir::prelude::*;

use crate::ops::math::exp;
use crate::prelude::*;

#[attach]
impl Evaluate for linalg::Softmax {
    fn compile(&self, c: &mut Compiler) -> Fallible<Code> {
        let (input, output) = (c.slot(self.input(c)), c.slot(self.output(c)));
        let (float, dim) = (Float::of(self.input(c).ty(c))?, self.dimension(c) as usize);
        let results = c.results();
        Code::new(move |m| {
            let input = m.contents(input)?;
            expect_shape(m.get(output).shape()?, input.shape())?;
            let normalized = softmax(m, float, &input, dim)?;
            match results[..] {
                [result] => m.set(result, normalized.into()),
                _ => m.write_all(&m.memref(output)?.clone(), &normalized)?,
            }
            Ok(())
        })
    }
}

fn softmax(m: &Machine, float: Float, input: &Array, dim: usize) -> Fallible<Array> {
    let mut result = m.splat(input.shape(), Datum::ZERO)?;
    if result.elements().is_empty() {
        return Ok(result);
    }
    let whole = input.layout();
    let mut row = whole.select([dim]);
    for start in whole.select((0..whole.sizes.len()).filter(|&other| other != dim)).positions() {
        row.offset = start;
        let elements = m.gather(input.elements(), &row)?;
        let elements = elements.elements();
        // Subtracting the maximum keeps the powers finite.
        let maximum = elements
            .iter()
            .fold(elements[0].clone(), |most, x| float.extremum(&most, x, Greater, true));
        let powers: Vec<Datum> =
            elements.iter().map(|x| float.function(&[&float.sub(x, &maximum)], exp)).collect();
        let sum = powers.iter().fold(float.round(0.0), |sum, power| float.add(&sum, power));
        let quotients: Vec<Datum> = powers.iter().map(|power| float.div(power, &sum)).collect();
        result.scatter(&row, &quotients);
    }
    Ok(result)
}
