//! Spelling a `tensor.pad` with simpler ops.
//!
//! ```text
//! pad(x) low[1] high[2]      becomes      insert x into fill(empty) at [1]
//! ```

use transform_ir::prelude::*;

use crate::arith;
use crate::interfaces::slice::Slice;
use crate::tensor::{self, Pad, shape_of};
use crate::transforms::{assemble, indexing};

/// Spells each `tensor.pad` as a fill, or a `tensor.generate`, and an insertion.
#[pattern_set]
pub struct DecomposePad;

/// Checks that `pad` is the same as filling all of its result, and then inserting its source.
pub(crate) fn require_fillable(ir: &Ir, pad: Pad) -> Result<(), Refusal> {
    let mut amounts = pad.low_padding(ir).into_iter().chain(pad.high_padding(ir));
    let crops = amounts.any(|amount| amount.constant_int(ir).is_some_and(|it| it < 0));
    require!(!crops, "the pad cuts elements off");
    let is_total = pad.body(ir).ops(ir).all(|step| step.is_pure(ir));
    require!(is_total, "the body may be undefined for the indices of the source's elements");
    Ok(())
}

/// A pad is its source, inserted into a tensor that is all padding.
#[pattern(set = DecomposePad)]
fn pad_to_insertion(pad: Pad, rw: &mut Rewriter) -> Matched {
    require_fillable(rw, pad)?;
    let source = pad.source(rw);
    let ty = pad.padded(rw).ty(rw);
    let low = pad.low_padding(rw);
    let high = pad.high_padding(rw);

    let mut sizes = Vec::new();
    for (dim, _) in shape_of(rw, pad.padded(rw)).iter().enumerate().filter(|it| *it.1 == DYNAMIC) {
        let size = tensor::dim(rw, source, dim);
        let mut size = arith::index_value(rw, size);
        for amount in [low[dim], high[dim]] {
            let amount = arith::index_value(rw, amount);
            let sum = arith::AddI::create(rw, size, amount);
            size = rw.fold_new(*sum)[0];
        }
        sizes.push(size);
    }
    let padding = match pad.materialize_element(rw) {
        Some(element) => {
            let init = tensor::Empty::create(rw, &sizes, ty).tensor(rw);
            assemble::fill(rw, element, init).result(rw, 0)
        }
        None => {
            let generate = tensor::Generate::create_unfilled(rw, &sizes, ty);
            rw.move_blocks(pad.body(rw), generate.body(rw));
            generate.tensor(rw)
        }
    };
    let place = Slice::contiguous(low, indexing::typed_sizes(rw, source));
    let insert = tensor::InsertSlice::build(rw, source, padding, &place);
    rw.replace_op_with(*pad, *insert);
    Ok(())
}
