//! Builders that work out the result types and attributes that `create` has to be told.

use smallvec::SmallVec;
use transform_ir::prelude::*;

use super::transfer::default_map;
use super::types::{Dim, dims, part_type, vector_of};
use super::{
    CombiningKind, Extract, ExtractStridedSlice, Insert, InsertStridedSlice, Mask, OuterProduct,
    Reduction, TransferRead, TransferWrite, Transpose,
};

fn constant_position(position: &[i64]) -> SmallVec<[OpFoldResult; 4]> {
    position.iter().copied().map(OpFoldResult::index).collect()
}

impl Extract {
    /// The element or inner vector of `source` at a constant position.
    pub fn build(rw: &mut Rewriter, source: Value, position: &[i64]) -> Self {
        Self::build_at(rw, source, &constant_position(position))
    }

    /// The element or inner vector of `source` at any position.
    pub fn build_at(rw: &mut Rewriter, source: Value, position: &[OpFoldResult]) -> Self {
        let part = part_type(source.ty(rw), position.len());
        Self::create(rw, source, position, part)
    }
}

impl Insert {
    /// A copy of `dest` with `value` at a constant position.
    pub fn build(rw: &mut Rewriter, value: Value, dest: Value, position: &[i64]) -> Self {
        Self::create(rw, value, dest, &constant_position(position))
    }
}

impl ExtractStridedSlice {
    /// The box of `sizes` at `offsets` in the leading dimensions of `source`.
    pub fn build(rw: &mut Rewriter, source: Value, offsets: &[i64], sizes: &[i64]) -> Self {
        let whole = source.ty(rw);
        let mut part = dims(whole);
        for (dim, &size) in part.iter_mut().zip(sizes) {
            dim.size = size;
        }
        let ty = vector_of(&part, whole.element_type());
        Self::create(rw, source, offsets, sizes, vec![1; sizes.len()], ty)
    }
}

impl InsertStridedSlice {
    /// A copy of `dest` with `value` at `offsets`, of which there is one for each dimension of `dest`.
    pub fn build(rw: &mut Rewriter, value: Value, dest: Value, offsets: &[i64]) -> Self {
        let strides = vec![1; dims(value.ty(rw)).len()];
        Self::create(rw, value, dest, offsets, strides)
    }
}

impl Transpose {
    /// The vector whose dimension `i` is dimension `permutation[i]` of `source`.
    pub fn build(rw: &mut Rewriter, source: Value, permutation: &[i64]) -> Self {
        let ty = source.ty(rw);
        let old = dims(ty);
        let new: Vec<Dim> = permutation.iter().map(|&dim| old[dim as usize]).collect();
        Self::create(rw, source, permutation, vector_of(&new, ty.element_type()))
    }
}

impl Reduction {
    /// Combines the elements of `vector`, and `acc` if it is given.
    pub fn build(
        rw: &mut Rewriter,
        kind: CombiningKind,
        vector: Value,
        acc: Option<Value>,
    ) -> Self {
        Self::create(rw, kind, vector, acc, vector.ty(rw).element_type())
    }
}

impl OuterProduct {
    /// Each element of `lhs` times each of `rhs`, added to `acc`. `set_kind` chooses another way to
    /// combine them.
    pub fn build(rw: &mut Rewriter, lhs: Value, rhs: Value, acc: Option<Value>) -> Self {
        Self::create(rw, lhs, rhs, acc, Self::result_type(lhs.ty(rw), rhs.ty(rw)))
    }
}

/// The map and the `in_bounds` of a transfer that states neither.
fn default_window(base: Type, vector: Type) -> (AffineMap, Vec<Bool>) {
    let map = default_map(base, vector).expect("the vector has no more dimensions than the base");
    (map, vec![Bool(false); map.num_results()])
}

impl TransferRead {
    /// Reads a vector of type `ty` along the innermost dimensions of `base`, with no mask, and with
    /// no dimension known to be in bounds. `create` takes any map, mask and `in_bounds`.
    pub fn build(
        rw: &mut Rewriter,
        base: Value,
        indices: &[Value],
        padding: Value,
        ty: Type,
    ) -> Self {
        let (map, in_bounds) = default_window(base.ty(rw), ty);
        Self::create(rw, base, indices, map, padding, None, in_bounds, ty)
    }
}

impl TransferWrite {
    /// Writes `vector` along the innermost dimensions of `base`, with no mask, and with no dimension
    /// known to be in bounds. `create` takes any map, mask and `in_bounds`.
    pub fn build(rw: &mut Rewriter, vector: Value, base: Value, indices: &[Value]) -> Self {
        let (map, in_bounds) = default_window(base.ty(rw), vector.ty(rw));
        Self::create(rw, vector, base, indices, map, None, in_bounds)
    }
}

impl Mask {
    /// Moves `op`, which is [`Maskable`](super::Maskable), into a new `vector.mask` in its place.
    /// The users of its results then use those of the mask.
    pub fn wrap(
        rw: &mut Rewriter,
        op: impl Into<Op>,
        mask: Value,
        passthru: Option<Value>,
    ) -> Self {
        let op = op.into();
        let types = op.result_types(rw);
        let wrapper = rw.at(InsertPoint::Before(op), |rw| {
            rw.set_location(op.location(rw));
            Self::create_unfilled(rw, mask, passthru, &types)
        });
        rw.replace_result_uses(op, wrapper);
        wrapper.fill_mask_region(rw, |rw, _| {
            let body = wrapper.mask_region(rw).entry(rw).expect("the block was just made");
            rw.move_op(op, InsertPoint::End(body));
            op.results(rw).to_vec()
        });
        wrapper
    }
}
