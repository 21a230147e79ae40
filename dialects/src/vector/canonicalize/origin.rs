//! Following a part of a vector back through the ops that only move elements.
//!
//! ```mlir
//! %w = vector.insert %x, %v[0] : f32 into vector<4xf32>
//! %y = vector.extract %w[2] : f32 from vector<4xf32>
//! ```
//!
//! The insertion leaves element 2 alone, so `%y` is `vector.extract %v[2]`.

use std::iter::successors;

use smallvec::{SmallVec, smallvec};
use transform_ir::prelude::*;

use super::{MAX_CHAIN, flat_index, position_of, sizes};
use crate::vector::types::dims;
use crate::vector::{
    Extract, ExtractStridedSlice, Insert, InsertStridedSlice, ShapeCast, Shuffle, Transpose,
};

/// The element or inner vector of `vector` at a known position.
#[derive(Clone)]
pub(super) struct Part {
    pub vector: Value,
    pub position: SmallVec<[i64; 4]>,
}

/// What a part takes of one dimension of a vector.
#[derive(Clone, Copy, PartialEq)]
enum Taken {
    Index(i64),
    /// All of it, as this dimension of the vector that the search started from.
    Whole(usize),
}

/// Whether a [`Part`] of the result of `op` may have an origin.
pub(super) fn moves_elements(ir: &Ir, op: Op) -> bool {
    op.is::<Insert>(ir)
        || op.is::<Extract>(ir)
        || op.is::<Transpose>(ir)
        || op.is::<ShapeCast>(ir)
        || op.is::<Shuffle>(ir)
        || op.is::<ExtractStridedSlice>(ir)
        || op.is::<InsertStridedSlice>(ir)
}

impl Part {
    /// The same elements in the earliest other vector that is known to hold them.
    pub fn origin(&self, ir: &Ir) -> Option<Part> {
        let earlier = |part: &Part| part.earlier(ir).filter(|it| it.vector != part.vector);
        successors(earlier(self), earlier).take(MAX_CHAIN).last()
    }

    /// The same elements in an operand of the op that defines the vector.
    fn earlier(&self, ir: &Ir) -> Option<Part> {
        let op = self.vector.defining_op(ir).filter(|&op| moves_elements(ir, op))?;
        (op.cast(ir).and_then(|op| self.before_insert(ir, op)))
            .or_else(|| self.before_extract(ir, op.cast(ir)?))
            .or_else(|| self.before_transposes(ir))
            .or_else(|| self.before_shape_cast(ir, op.cast(ir)?))
            .or_else(|| self.before_shuffle(ir, op.cast(ir)?))
            .or_else(|| self.before_slice(ir, op.cast(ir)?))
            .or_else(|| self.before_slice_insertion(ir, op.cast(ir)?))
    }

    fn moved_to(&self, vector: Value) -> Part {
        Part { vector, position: self.position.clone() }
    }

    fn before_insert(&self, ir: &Ir, insert: Insert) -> Option<Part> {
        let written = insert.known_position(ir)?;
        if written.iter().zip(&self.position).any(|(a, b)| a != b) {
            return Some(self.moved_to(insert.dest(ir)));
        }
        let position = self.position.get(written.len()..)?.into();
        Some(Part { vector: insert.value_to_store(ir), position })
    }

    fn before_extract(&self, ir: &Ir, extract: Extract) -> Option<Part> {
        let position = extract.known_position(ir)?.iter().chain(&self.position).copied().collect();
        Some(Part { vector: extract.source(ir), position })
    }

    /// A transposition can scatter the part, and an earlier one gather it again. Between them,
    /// insertions that do not touch it are passed.
    fn before_transposes(&self, ir: &Ir) -> Option<Part> {
        self.vector.defined_by::<Transpose>(ir)?;
        let depth = self.position.len();
        let inner: Vec<Taken> =
            (depth..sizes(self.vector.ty(ir)).len()).map(Taken::Whole).collect();
        let mut taken: Vec<Taken> =
            self.position.iter().map(|&index| Taken::Index(index)).collect();
        taken.extend(&inner);
        let mut vector = self.vector;
        for _ in 0..MAX_CHAIN {
            if let Some(transpose) = vector.defined_by::<Transpose>(ir) {
                for (&dim, after) in transpose.permutation(ir).iter().zip(taken.clone()) {
                    taken[dim as usize] = after;
                }
                vector = transpose.vector(ir);
            } else {
                let insert = vector.defined_by::<Insert>(ir)?;
                let misses = |(&written, &taken): (&i64, &Taken)| matches!(taken, Taken::Index(index) if index != written);
                insert.known_position(ir)?.iter().zip(&taken).find(|&pair| misses(pair))?;
                vector = insert.dest(ir);
            }
            if taken[depth..] == inner {
                let index = |taken: &Taken| match *taken {
                    Taken::Index(index) => Some(index),
                    Taken::Whole(_) => None,
                };
                return Some(Part { vector, position: taken.iter().filter_map(index).collect() });
            }
        }
        None
    }

    fn before_shape_cast(&self, ir: &Ir, cast: ShapeCast) -> Option<Part> {
        let vector = cast.source(ir);
        let depth = self.position.len();
        let from = dims(vector.ty(ir));
        let to = dims(self.vector.ty(ir));
        let outer = from.strip_suffix(&to[depth..])?;
        if outer.iter().chain(&to[..depth]).any(|dim| dim.is_scalable) {
            return None;
        }
        let flat = flat_index(&self.position, &sizes(self.vector.ty(ir))[..depth])?;
        Some(Part {
            vector,
            position: position_of(flat, &sizes(vector.ty(ir))[..outer.len()]).into(),
        })
    }

    fn before_shuffle(&self, ir: &Ir, shuffle: Shuffle) -> Option<Part> {
        let (&[index], &[length]) = (&self.position[..], sizes(shuffle.v1(ir).ty(ir))) else {
            return None;
        };
        match shuffle.mask(ir)[index as usize] {
            ..0 => None,
            index if index < length => {
                Some(Part { vector: shuffle.v1(ir), position: smallvec![index] })
            }
            index => Some(Part { vector: shuffle.v2(ir), position: smallvec![index - length] }),
        }
    }

    fn before_slice(&self, ir: &Ir, slice: ExtractStridedSlice) -> Option<Part> {
        let mut part = self.moved_to(slice.source(ir));
        part.position.iter_mut().zip(slice.offsets(ir)).for_each(|(index, start)| *index += start);
        let inner = |vector: Value| &sizes(vector.ty(ir))[self.position.len()..];
        (inner(part.vector) == inner(self.vector)).then_some(part)
    }

    fn before_slice_insertion(&self, ir: &Ir, insert: InsertStridedSlice) -> Option<Part> {
        let vector = insert.value_to_store(ir);
        let offsets = insert.offsets(ir);
        let missing = offsets.len() - sizes(vector.ty(ir)).len();
        let extents = [&vec![1; missing], sizes(vector.ty(ir))].concat();
        let relative: Vec<i64> = self.position.iter().zip(offsets).map(|(a, b)| a - b).collect();
        if relative.iter().zip(&extents).any(|(index, &extent)| !(0..extent).contains(index)) {
            return Some(self.moved_to(insert.dest(ir)));
        }
        let position = relative.get(missing..)?.into();
        let is_covered = extents[relative.len()..] == sizes(self.vector.ty(ir))[relative.len()..];
        is_covered.then_some(Part { vector, position })
    }
}
