//! Rewriting an op that makes a tensor out of nothing as ops that write into a destination.
//!
//! ```text
//! from_elements(a, b)      becomes      insert b into (insert a into empty at 0) at 1
//! generate { f(i) }        becomes      generic outs(empty) { f(index 0) }
//! pad(x)                   becomes      insert x into fill(empty)
//! ```

use transform_ir::prelude::*;

use crate::bufferization::AllocTensor;
use crate::interfaces::slice::{Slice, all_equal_to};
use crate::linalg::{self, Generic, IteratorType};
use crate::tensor::{self, FromElements, Generate, Pad, shape_of};
use crate::transforms::{assemble, indexing};
use crate::{arith, padding};

/// Replaces a `tensor.from_elements`, `tensor.generate` or `tensor.pad` with ops in destination style,
/// and returns the last of them.
///
/// # Errors
/// If it is another op, or a pad whose body cannot run for the elements of its source.
pub fn give_destination(rw: &mut Rewriter, op: Op) -> Result<Op, Refusal> {
    rw.position_before(op);
    let new = if let Some(elements) = op.cast::<FromElements>(rw) {
        insert_each(rw, elements)
    } else if let Some(generate) = op.cast::<Generate>(rw) {
        let sizes = generate.dynamic_extents(rw).to_vec();
        let init = tensor::Empty::create(rw, &sizes, generate.tensor(rw).ty(rw)).tensor(rw);
        compute_each(rw, generate.body(rw), init)
    } else {
        insert_into_padding(rw, op.cast(rw).ok_or("expected a pad, generate or from_elements op")?)?
    };
    rw.replace_op_with(op, new);
    Ok(new)
}

fn insert_each(rw: &mut Rewriter, op: FromElements) -> Op {
    let shape = shape_of(rw, op.tensor(rw));
    let elements = op.elements(rw).to_vec();
    let mut last = *tensor::Empty::create(rw, &[], op.tensor(rw).ty(rw));
    let longest = shape.iter().copied().max().filter(|_| !elements.is_empty()).unwrap_or(0);
    let constants: Vec<Value> =
        (0..longest).map(|index| arith::constant_index(rw, index)).collect();
    for (mut position, element) in elements.into_iter().enumerate() {
        let mut indices = Vec::new();
        for &size in shape.iter().rev() {
            indices.insert(0, constants[position % size as usize]);
            position /= size as usize;
        }
        last = *tensor::Insert::create(rw, element, last.result(rw, 0), &indices);
    }
    last
}

/// A `linalg.generic` that sets each element of `init` to what `body` yields for its indices.
fn compute_each(rw: &mut Rewriter, body: Region, init: Value) -> Op {
    let rank = shape_of(rw, init).len();
    let iterators = vec![IteratorType::Parallel; rank];
    *Generic::create(rw, &[], &[init], [AffineMap::identity(rank)], &iterators, |rw, _| {
        let mut mapping = Mapping::new();
        for (dim, index) in body.arguments(rw).to_vec().into_iter().enumerate() {
            mapping.map(index, linalg::Index::create(rw, dim as i64).counter(rw));
        }
        let mut steps: Vec<Op> = body.ops(rw).collect();
        let terminator = steps.pop().expect("the body yields an element");
        for step in steps {
            rw.clone_op(step, &mut mapping);
        }
        vec![mapping.get(terminator.operand(rw, 0))]
    })
}

fn insert_into_padding(rw: &mut Rewriter, pad: Pad) -> Result<Op, Refusal> {
    padding::require_fillable(rw, pad)?;
    let source = pad.source(rw);
    let low = pad.low_padding(rw);
    let ty = pad.padded(rw).ty(rw);
    let mut dynamic = Vec::new();
    for (size, &stated) in pad.result_sizes(rw).into_iter().zip(shape_of(rw, pad.padded(rw))) {
        if stated == DYNAMIC {
            dynamic.push(arith::index_value(rw, size));
        }
    }
    // Such a pad asks for a copy, which an insertion into all of an empty tensor would not keep.
    if pad.nofold(rw) && all_equal_to(rw, &low, 0) && all_equal_to(rw, &pad.high_padding(rw), 0) {
        let allocation = AllocTensor::create(rw, &dynamic, None, None, ty).result(rw);
        return Ok(assemble::copy(rw, source, allocation));
    }
    let init = tensor::Empty::create(rw, &dynamic, ty).tensor(rw);
    let padding = match pad.materialize_element(rw) {
        Some(element) => assemble::fill(rw, element, init),
        None => compute_each(rw, pad.body(rw), init),
    };
    let place = Slice::contiguous(low, indexing::typed_sizes(rw, source));
    Ok(*tensor::InsertSlice::build(rw, source, padding.result(rw, 0), &place))
}
