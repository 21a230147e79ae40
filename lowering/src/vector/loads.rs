//! Transfers as plain loads and stores, and those as loads and stores of less.
//!
//! ```text
//! transfer_read %m[%i], %pad {in_bounds = [true]}      becomes      vector.load %m[%i]
//! extract (vector.load %m[%i]) [2]                     becomes      memref.load %m[%i + 2]
//! ```

use transform_dialects::analysis::bounds;
use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{
    Broadcast, Extract, Load, MaskedLoad, MaskedStore, Store, TransferRead, TransferWrite,
    outside_mask,
};
use transform_dialects::{arith, memref};
use transform_ir::prelude::*;

use super::parts::{broadcast, dims_of};
use super::transfer::{Access, Direction};

/// Turns transfers that stay within a buffer into loads and stores.
#[pattern_set]
pub struct LowerTransfer {
    /// Transfers of a higher rank stay.
    pub max_rank: usize,
}

/// Loads or stores a single element or row where no more of a vector is needed.
#[pattern_set]
pub struct SinkMemoryOps;

/// A transfer of contiguous elements that are all there is a load or a store.
#[pattern(set = LowerTransfer, on(TransferRead, TransferWrite))]
fn load_or_store(access: Access, rw: &mut Rewriter, set: &LowerTransfer) -> Matched {
    let shape = access.dims();
    require!(shape.len() <= set.max_rank, "the rank is above {}", set.max_rank);
    require!(outside_mask(rw, access.op) == access.op, "the transfer is under a mask");
    require!(access.is_on_buffer(rw), "the base is a tensor");
    require!(access.is_innermost_or_repeated(), "the transfer permutes dimensions");
    require!(access.has_unit_stride(rw), "the elements are not next to each other");
    require!(!access.in_bounds.contains(&false), "the transfer may be out of bounds");
    require!(access.mask.is_none() || shape.len() == 1, "only 1-D loads and stores take a mask");
    let is_one_element =
        access.base.ty(rw).element_type() == access.vector && access.mask.is_none();
    require!(access.holds_scalars(rw) || is_one_element, "the elements are other vectors");

    let Access { base, mask, ref indices, .. } = access;
    let padding = match (access.direction, mask) {
        (Direction::Read { padding }, _) => padding,
        (Direction::Write { stored }, Some(mask)) => {
            let store = MaskedStore::create(rw, base, indices, mask, stored);
            rw.replace_op_with(access.op, store);
            return Ok(());
        }
        (Direction::Write { stored }, None) => {
            let store = Store::create(rw, stored, base, indices);
            rw.replace_op_with(access.op, store);
            return Ok(());
        }
    };
    let mut distinct = shape;
    for (dim, along) in distinct.iter_mut().zip(&access.along) {
        if along.is_none() {
            *dim = Dim::ONE;
        }
    }
    let ty = vector_of(&distinct, access.vector.element_type());
    let loaded = match mask {
        Some(mask) => {
            let passthru = broadcast(rw, padding, ty);
            MaskedLoad::create(rw, base, indices, mask, passthru).result(rw)
        }
        None => Load::create(rw, base, indices, ty).result(rw),
    };
    let result = broadcast(rw, loaded, access.vector);
    rw.replace_op(access.op, &[result]);
    Ok(())
}

/// Whether each element of `buffer` is a scalar with an address of its own.
fn is_addressable(buffer: Type) -> bool {
    let element = buffer.element_type();
    element.is_index()
        || !element.is_vector() && element.bit_width().is_some_and(|bits| bits % 8 == 0)
}

/// Where only one part of a loaded vector is used, only that part is loaded.
#[pattern(set = SinkMemoryOps)]
fn load_part(extract: Extract, rw: &mut Rewriter) -> Matched {
    let whole = extract.source(rw);
    let load = whole.defined_by::<Load>(rw).ok_or("the vector is not loaded")?;
    let base = load.base(rw);
    require!(whole.has_one_use(rw), "the whole vector is needed anyway");
    require!(!whole.ty(rw).is_scalable(), "the vector is scalable");
    require!(is_addressable(base.ty(rw)), "an element has no address of its own");
    let shape = dims_of(rw, whole);
    let mut indices = load.indices(rw).to_vec();
    let first = indices.len().checked_sub(shape.len()).ok_or("the buffer has a lower rank")?;
    let position = extract.position(rw);
    for (&index, dim) in position.iter().zip(&shape) {
        // Extracting outside a vector gives poison, but loading outside a buffer is undefined.
        let is_inside =
            bounds::is_not_negative(rw, index) && bounds::has_gap(rw, index, dim.size, 1);
        require!(is_inside, "the position may be outside the vector");
        let is_known_earlier = match index {
            OpFoldResult::Value(index) => Dominance::new().value_dominates(rw, index, *load),
            _ => true,
        };
        require!(is_known_earlier, "the position is computed after the load");
    }

    // Something may write to the buffer between the two ops.
    rw.position_before(load);
    for (subscript, &index) in indices[first..].iter_mut().zip(&position) {
        if index != OpFoldResult::index(0) {
            let offset = arith::index_value(rw, index);
            let sum = arith::AddI::create(rw, *subscript, offset);
            sum.set_overflow_flags(rw, arith::OverflowFlags::NSW);
            *subscript = sum.result(rw);
        }
    }
    let ty = extract.result(rw).ty(rw);
    let part = match ty.is_vector() {
        true => *Load::create(rw, base, &indices, ty),
        false => *memref::Load::create(rw, base, &indices),
    };
    rw.replace_op_with(extract, part);
    rw.erase_op(load);
    Ok(())
}

/// A store of a broadcast to one element is a store of its source.
#[pattern(set = SinkMemoryOps)]
fn store_source(store: Store, rw: &mut Rewriter) -> Matched {
    let stored = store.value_to_store(rw);
    let base = store.base(rw);
    let source = stored.defined_by::<Broadcast>(rw).ok_or("no broadcast is stored")?.source(rw);
    require!(dims(stored.ty(rw)).iter().all(|dim| dim.is_one()), "there are several elements");
    require!(!base.ty(rw).element_type().is_vector(), "the elements are vectors");
    require!(stored.has_one_use(rw), "the broadcast is needed anyway");
    let indices = store.indices(rw).to_vec();
    let new = match source.ty(rw).is_vector() {
        true => *Store::create(rw, source, base, &indices),
        false => *memref::Store::create(rw, source, base, &indices),
    };
    rw.replace_op_with(store, new);
    Ok(())
}
