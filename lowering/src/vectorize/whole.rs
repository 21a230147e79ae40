//! Moving all of a tensor or buffer to or from a vector that may be larger.

use transform_dialects::vector::types::{Dim, dims, mask_for, vector_of};
use transform_dialects::vector::{CreateMask, Mask, TransferRead, TransferWrite};
use transform_dialects::{arith, memref, tensor};
use transform_ir::prelude::*;

pub(super) use crate::vector::parts::{poison, zero};

use super::VectorizeOptions;
use super::sizes::{is_exactly, shape_of};

/// What keeps a transfer off the lanes that lie past the end of its tensor or buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overhang {
    /// A `vector.mask` around it.
    Masked,
    /// Its own check, along each dimension that is not declared `in_bounds`.
    Clipped,
}

impl Overhang {
    /// Masks if the user chose the sizes.
    pub(super) fn of(options: &VectorizeOptions) -> Self {
        if options.sizes.is_empty() { Self::Clipped } else { Self::Masked }
    }

    fn in_bounds(self, vector: &[Dim], shape: &[i64]) -> Vec<Bool> {
        let fits = |(&dim, &size)| Bool(self == Self::Masked || is_exactly(dim, size));
        vector.iter().zip(shape).map(fits).collect()
    }

    /// Wraps `transfer` in the mask of the elements of `shaped`, if that is needed.
    fn apply(self, rw: &mut Rewriter, transfer: Op, shaped: Value, vector: Type) -> Op {
        let shape = shape_of(rw, shaped);
        let fits = dims(vector).into_iter().zip(shape).all(|(dim, &size)| is_exactly(dim, size));
        if self == Self::Clipped || fits {
            return transfer;
        }
        let sizes = (0..shape.len()).map(|dim| (shaped, dim));
        mask_by_sizes(rw, transfer, vector, sizes)
    }
}

/// Wraps `transfer` in a mask that, along each dimension of `vector`, is as long as the given
/// dimension of a tensor or buffer.
pub(super) fn mask_by_sizes(
    rw: &mut Rewriter,
    transfer: Op,
    vector: Type,
    sizes: impl Iterator<Item = (Value, usize)>,
) -> Op {
    let mask = rw.at(InsertPoint::Before(transfer), |rw| {
        let sizes: Vec<Value> = sizes.map(|(shaped, dim)| size_value(rw, shaped, dim)).collect();
        CreateMask::create(rw, &sizes, mask_for(vector)).result(rw)
    });
    *Mask::wrap(rw, transfer, mask, None)
}

/// The size of a tensor or buffer along `dim`, as a constant or a `dim` op.
pub(super) fn size_value(rw: &mut Rewriter, shaped: Value, dim: usize) -> Value {
    let size = shape_of(rw, shaped)[dim];
    if size != DYNAMIC {
        return arith::constant_index(rw, size);
    }
    let index = arith::constant_index(rw, dim as i64);
    if shaped.ty(rw).is_memref() {
        memref::Dim::create(rw, shaped, index).result(rw)
    } else {
        tensor::Dim::create(rw, shaped, index).size(rw)
    }
}

/// The subscripts of the first element of `shaped`.
pub(super) fn origin(rw: &mut Rewriter, shaped: Value) -> Vec<Value> {
    vec![arith::constant_index(rw, 0); shape_of(rw, shaped).len()]
}

/// Reads all of `source` into a vector with the dimensions `sizes`, one for each of its own. The lanes
/// past its end get `padding`, or else poison.
pub fn read_whole(
    rw: &mut Rewriter,
    source: Value,
    sizes: &[Dim],
    padding: Option<Value>,
    overhang: Overhang,
) -> Value {
    let element = source.ty(rw).element_type();
    let ty = vector_of(sizes, element);
    let indices = origin(rw, source);
    let padding = padding.unwrap_or_else(|| poison(rw, element));
    let in_bounds = overhang.in_bounds(sizes, shape_of(rw, source));
    let map = AffineMap::identity(sizes.len());
    let read = TransferRead::create(rw, source, &indices, map, padding, None, in_bounds, ty);
    overhang.apply(rw, *read, source, ty).result(rw, 0)
}

/// Fills `dest` from a `vector` of its rank that covers it. Returns the new tensor, or nothing for a
/// buffer.
pub fn write_whole(
    rw: &mut Rewriter,
    vector: Value,
    dest: Value,
    overhang: Overhang,
) -> Vec<Value> {
    let ty = vector.ty(rw);
    let indices = origin(rw, dest);
    let in_bounds = overhang.in_bounds(&dims(ty), shape_of(rw, dest));
    let map = AffineMap::identity(indices.len());
    let write = TransferWrite::create(rw, vector, dest, &indices, map, None, in_bounds);
    overhang.apply(rw, *write, dest, ty).results(rw).to_vec()
}
