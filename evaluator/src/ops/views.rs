//! The shapes and slices that the ops of `tensor` and `memref` have in common.

use transform_dialects::slice::Slice;
use transform_ir::prelude::*;

use crate::Shape;
use crate::layout::expect_same_count;
use crate::prelude::*;

/// The offsets, sizes and strides of a slice.
pub(super) struct SliceOperands {
    lists: [Vec<IndexOperand>; 3],
    /// Which dimensions of size one the slice's type leaves out.
    dropped: Vec<bool>,
}

impl SliceOperands {
    pub fn new(c: &Compiler, slice: &Slice, dropped: Vec<bool>) -> Self {
        Self {
            lists: [&slice.offsets, &slice.sizes, &slice.strides].map(|list| c.folded(list)),
            dropped,
        }
    }

    /// The slice of `whole`, which has to be in bounds.
    pub fn within(&self, m: &Machine, whole: &Layout) -> Fallible<Layout> {
        let [offsets, sizes, strides] = &self.lists;
        let part =
            m.slice(whole, &m.indices(offsets)?, &m.indices(sizes)?, &m.indices(strides)?)?;
        if !self.dropped.contains(&true) {
            return Ok(part);
        }
        Ok(part.select((0..sizes.len()).filter(|&dim| !self.dropped[dim])))
    }
}

pub(super) fn dim(c: &Compiler, source: Value, index: Value) -> Fallible<Code> {
    let (source, index) = (c.slot(source), c.slot(index));
    c.compute(move |m| {
        let (shape, index) = (m.get(source).shape()?, m.index(index)?);
        let rank = shape.len() as i64;
        shape.get(index as usize).copied().ok_or_else(|| {
            Fault::undefined(format_args!("asks for dimension {index} of a value of rank {rank}"))
                .wanting(index, 0)
                .wanting(rank, index.saturating_add(1))
        })
    })
}

pub(super) fn rank(c: &Compiler, source: Value) -> Fallible<Code> {
    let source = c.slot(source);
    c.compute(move |m| Ok(m.get(source).shape()?.len() as i64))
}

/// The sizes that the tensor or memref in `slot` lists.
pub(super) fn read_shape(m: &Machine, slot: Slot, int: Int) -> Fallible<Shape> {
    m.contents(slot)?.elements().iter().map(|size| int.to_index(size)).collect()
}

/// The product of the sizes in each group.
pub(super) fn collapsed_sizes(shape: &[i64], groups: &[Vec<usize>]) -> Shape {
    let product = |group: &Vec<usize>| {
        group.iter().fold(1_i64, |product, &dim| product.saturating_mul(shape[dim]))
    };
    groups.iter().map(product).collect()
}

/// Fails unless the sizes in each group of `expanded` multiply to a size of `shape`.
pub(super) fn expect_expansion(shape: &[i64], expanded: &[i64], groups: &[Vec<usize>]) -> Fallible {
    for (&size, group) in shape.iter().zip(groups) {
        let parts: Shape = group.iter().map(|&dim| expanded[dim]).collect();
        expect_same_count(&[size], &parts)?;
    }
    expect_same_count(shape, expanded)
}
