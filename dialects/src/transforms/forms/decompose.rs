//! Expanding a compound op into the simpler ones that define it.
//!
//! ```text
//! softmax(x)      is      e = exp(x - max(x));  e / sum(e)
//! ```

use transform_ir::prelude::*;

use crate::linalg::{Generic, IteratorType, Softmax};
use crate::transforms::{assemble, indexing};
use crate::{arith, math};

/// An op that stands for several simpler ones.
#[op_interface]
pub trait Decomposable {
    /// Creates those ops at the insertion point, and returns a value for each result. It must leave
    /// the op itself alone, and may refuse at any time: the caller undoes what was created.
    fn decompose(&self, rw: &mut Rewriter) -> Result<Vec<Value>, Refusal>;
}

/// Replaces `op` with the ops that it stands for, and returns the values that replace its results.
///
/// # Errors
/// If the op is not [`Decomposable`], or refuses.
pub fn decompose(rw: &mut Rewriter, op: Op) -> Result<Vec<Value>, Refusal> {
    let compound = op.interface::<dyn Decomposable>(rw).ok_or("the op has no decomposition")?;
    assemble::rewrite_at(rw, op, |rw| {
        let values = compound.decompose(rw)?;
        let types: Vec<Type> = values.iter().map(|value| value.ty(rw)).collect();
        require!(types == op.result_types(rw), "the decomposition has other types than the op");
        rw.replace_op(op, &values);
        Ok(values)
    })
}

#[attach]
impl Decomposable for Softmax {
    fn decompose(&self, rw: &mut Rewriter) -> Result<Vec<Value>, Refusal> {
        let input = self.input(rw);
        let output = self.output(rw);
        let element = input.ty(rw).element_type();
        require!(
            input.ty(rw).is_tensor() && output.ty(rw).is_tensor(),
            "expected an op on tensors"
        );
        require!(element.is_float(), "expected float elements");

        let dimension = self.dimension(rw) as usize;
        let mut sizes = indexing::typed_sizes(rw, input);
        let rank = sizes.len();
        sizes.remove(dimension);
        let each = AffineMap::identity(rank);
        let row = AffineMap::projection(rank, (0..rank).filter(|&dim| dim != dimension));
        let parallel = vec![IteratorType::Parallel; rank];
        let mut reducing = parallel.clone();
        reducing[dimension] = IteratorType::Reduction;

        type Binary = fn(&mut Rewriter, Value, Value) -> Value;
        let per_row = assemble::empty(rw, &sizes, element);
        let reduce = |rw: &mut Rewriter, source: Value, start: f64, combine: Binary| {
            let start = arith::constant(rw, Attr::float(element, start));
            let init = assemble::fill(rw, start, per_row).result(rw, 0);
            let body = |rw: &mut Rewriter, pair: &[Value]| vec![combine(rw, pair[0], pair[1])];
            Generic::create(rw, &[source], &[init], [each, row], &reducing, body).result(rw, 0)
        };
        let scale = |rw: &mut Rewriter, inputs: [Value; 2], compute: Binary| {
            let body = |rw: &mut Rewriter, pair: &[Value]| vec![compute(rw, pair[0], pair[1])];
            Generic::create(rw, &inputs, &[output], [each, row, each], &parallel, body)
                .result(rw, 0)
        };
        let largest =
            reduce(rw, input, -f64::NAN, |rw, a, b| arith::MaxNumF::create(rw, a, b).result(rw));
        let powers = scale(rw, [input, largest], |rw, x, largest| {
            let shifted = arith::SubF::create(rw, x, largest).result(rw);
            math::Exp::create(rw, shifted).result(rw)
        });
        let sum = reduce(rw, powers, 0.0, |rw, a, b| arith::AddF::create(rw, a, b).result(rw));
        Ok(vec![scale(rw, [powers, sum], |rw, a, b| arith::DivF::create(rw, a, b).result(rw))])
    }
}
