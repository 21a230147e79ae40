//! The loops of a structured op, as the dimensions of a vector.

use rustc_hash::FxHashMap;
use transform_dialects::interfaces::Quantity;
use transform_dialects::linalg::Structured;
use transform_dialects::vector::types::{Dim, vector_of};
use transform_dialects::vector::{CreateMask, Mask};
use transform_ir::prelude::*;

use super::VectorizeOptions;
use super::sizes::{check_scalable, covering, is_exactly};
use super::whole::size_value;

/// One vector lane for each iteration of a structured op, and perhaps some more that are masked off.
pub(super) struct Space {
    /// The lanes along each loop.
    pub dims: Vec<Dim>,
    /// The length of each loop, or [`DYNAMIC`].
    pub extents: Vec<i64>,
    lengths: Vec<Value>,
    dynamic_sizes_match: bool,
    masks: FxHashMap<Vec<usize>, Value>,
}

/// The operand and dimension that give the length of each loop.
fn extent_sources(ir: &Ir, op: &Structured) -> Result<Vec<(Value, usize)>, Refusal> {
    let source = |dim| {
        let in_plain_operand = |(position, map): (usize, &AffineMap)| {
            let place = loops_of(*map).iter().position(|&it| it == dim)?;
            map.is_projected_permutation().then_some((position, place))
        };
        let plain = op.indexing_maps().iter().enumerate().find_map(in_plain_operand);
        let found = plain.or_else(|| op.extent_source(dim));
        let (position, dim) = found.ok_or("no operand gives a loop's length")?;
        Ok((op.operand(ir, position), dim))
    };
    (0..op.num_loops()).map(source).collect()
}

/// The size of the vectors along each loop of `op`.
pub(super) fn loop_sizes(
    ir: &Ir,
    op: &Structured,
    options: &VectorizeOptions,
) -> Result<Vec<Dim>, Refusal> {
    let sources = extent_sources(ir, op)?.into_iter();
    let lengths: Vec<Quantity> = sources.map(|(shaped, dim)| Quantity::Size(shaped, dim)).collect();
    let dims = covering(ir, &lengths, options)?;
    check_scalable(ir, op, &dims)?;
    Ok(dims)
}

/// The loops that are subscripts of `map`, in its order.
pub(super) fn loops_of(map: AffineMap) -> Vec<usize> {
    map.results().iter().filter_map(|subscript| subscript.as_dim()).collect()
}

impl Space {
    /// Chooses the sizes, and computes the lengths of the loops.
    pub fn new(
        rw: &mut Rewriter,
        op: &Structured,
        options: &VectorizeOptions,
    ) -> Result<Self, Refusal> {
        let dims = loop_sizes(rw, op, options)?;
        let sources = extent_sources(rw, op)?.into_iter();
        Ok(Self {
            dims,
            extents: op.static_extents(rw),
            lengths: sources.map(|(shaped, dim)| size_value(rw, shaped, dim)).collect(),
            dynamic_sizes_match: options.dynamic_sizes_match && !options.sizes.is_empty(),
            masks: FxHashMap::default(),
        })
    }

    pub fn all_loops(&self) -> Vec<usize> {
        (0..self.dims.len()).collect()
    }

    pub fn dims_along(&self, loops: &[usize]) -> Vec<Dim> {
        loops.iter().map(|&dim| self.dims[dim]).collect()
    }

    /// Whether each lane along the loop is an iteration.
    pub fn is_filled(&self, dim: usize) -> bool {
        self.is_promised(dim) || is_exactly(self.dims[dim], self.extents[dim])
    }

    /// Whether it is the user who says that the loop is as long as its vectors.
    pub fn is_promised(&self, dim: usize) -> bool {
        self.dynamic_sizes_match && self.extents[dim] == DYNAMIC
    }

    /// The mask of the lanes along `loops` that are iterations; `None` if all are.
    pub fn mask(&mut self, rw: &mut Rewriter, loops: &[usize]) -> Option<Value> {
        if loops.iter().all(|&dim| self.is_filled(dim)) {
            return None;
        }
        let ty = vector_of(&self.dims_along(loops), Type::i1());
        let lengths: Vec<Value> = loops.iter().map(|&dim| self.lengths[dim]).collect();
        let entry = self.masks.entry(loops.to_vec());
        Some(*entry.or_insert_with(|| CreateMask::create(rw, &lengths, ty).result(rw)))
    }

    /// Puts the new `op` under the [mask](Self::mask) along `loops`. Returns what stands for it.
    pub fn masked(&mut self, rw: &mut Rewriter, op: Op, loops: &[usize]) -> Op {
        match rw.at(InsertPoint::Before(op), |rw| self.mask(rw, loops)) {
            Some(mask) => *Mask::wrap(rw, op, mask, None),
            None => op,
        }
    }
}
