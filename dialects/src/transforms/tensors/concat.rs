//! Spelling a concatenation as insertions.
//!
//! ```text
//! concat %a, %b      becomes      insert_slice %b into (insert_slice %a into empty [0]) [size of %a]
//! ```

use transform_ir::prelude::*;

use crate::interfaces::Slice;
use crate::tensor::{self, Concat, Empty, InsertSlice};
use crate::transforms::indexing::{compute, typed_sizes};

/// Spells `tensor.concat` as a series of insertions.
#[pattern_set]
pub struct DecomposeConcat;

/// Inserts each input of `concat` into an empty tensor.
#[pattern(set = DecomposeConcat)]
pub fn decompose_concat(concat: Concat, rw: &mut Rewriter) -> Matched {
    let along = concat.dim(rw) as usize;
    let inputs = concat.inputs(rw).to_vec();
    let element = concat.joined(rw).ty(rw).element_type();
    rw.position_before(concat);

    let mut end = OpFoldResult::index(0);
    let mut slices = Vec::new();
    for &input in &inputs {
        let mut slice = Slice::from_origin(typed_sizes(rw, input));
        slice.offsets[along] = end;
        end = compute(rw, [end, slice.sizes[along]], |[start, size]| start + size);
        slices.push(slice);
    }
    let mut sizes = slices[0].sizes.clone();
    sizes[along] = end;

    let mut joined = Empty::build(rw, &sizes, element).tensor(rw);
    for (input, slice) in inputs.into_iter().zip(slices) {
        // An input without elements adds nothing, and its offset may be past the end.
        if !slice.shape().contains(&0) {
            joined = InsertSlice::build(rw, input, joined, &slice).updated(rw);
        }
    }
    tensor::replace_with_cast(rw, *concat, &[joined]);
    Ok(())
}
