//! Which lanes a transfer moves, for the transforms that keep a vector in place of reading it again.
//!
//! A read gives its padding in the lanes that are masked off or out of bounds, whatever was written to
//! them. So a vector that stands for the next read has to get those lanes back:
//!
//! ```text
//! write %v, %t, %mask;  read %t, %pad, %mask      is      select %mask, %v, (any earlier such read)
//! ```

use transform_ir::prelude::*;

use super::types::{dims, mask_for};
use super::{CreateMask, Mask, TransferRead, TransferWrite, Transpose, outside_mask};
use crate::analysis::bounds;
use crate::slice::Slice;
use crate::{arith, memref, tensor, ub};

/// A [`TransferRead`] or [`TransferWrite`], together with any `vector.mask` around it.
///
/// This is a snapshot: it does not follow later changes to the op.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transfer {
    /// The read or write.
    pub op: Op,
    /// The `vector.mask` around it, or else the op itself.
    pub outer: Op,
    /// The operand with the tensor or buffer.
    pub base: Use,
    /// The operand with the vector, if it writes.
    pub stored: Option<Use>,
    /// The subscripts of the first element.
    pub indices: Vec<Value>,
    /// The dimension of the base that each of the vector runs along.
    pub map: AffineMap,
    /// The type of the vector.
    pub vector: Type,
    in_bounds: Vec<Bool>,
    masks: Vec<Value>,
    /// Whether the lanes that it does not read are poison, so that any value will do for them.
    pads_with_poison: bool,
}

#[for_ops(TransferRead, TransferWrite)]
impl Self {
    fn as_transfer(self, ir: &Ir) -> Transfer {
        let outer = outside_mask(ir, *self);
        let outer_mask = outer.cast::<Mask>(ir).map(|wrapper| wrapper.mask(ir));
        Transfer {
            op: *self,
            outer,
            base: self.base_use(ir),
            stored: None,
            indices: self.indices(ir).to_vec(),
            map: self.permutation_map(ir),
            vector: self.vector_type(ir),
            in_bounds: self.in_bounds(ir),
            masks: self.mask(ir).into_iter().chain(outer_mask).collect(),
            pads_with_poison: false,
        }
    }
}

impl Transfer {
    /// The transfer that `op` is, or is the `vector.mask` around.
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let op = op.cast::<Mask>(ir).map_or(Some(op), |wrapper| wrapper.masked_op(ir))?;
        if let Some(write) = op.cast::<TransferWrite>(ir) {
            return Some(Self {
                stored: Some(write.value_to_store_use(ir)),
                ..write.as_transfer(ir)
            });
        }
        let read = op.cast::<TransferRead>(ir)?;
        let transfer = read.as_transfer(ir);
        let passthru = transfer.outer.cast::<Mask>(ir).and_then(|wrapper| wrapper.passthru(ir));
        let pads_with_poison =
            passthru.is_none() && read.padding(ir).constant(ir).is_some_and(ub::is_poison);
        Some(Self { pads_with_poison, ..transfer })
    }

    /// The operands that say which lanes are moved, and what the others hold.
    pub fn controls(&self, ir: &Ir) -> Vec<Value> {
        let slots = (0..self.op.operands(ir).len()).map(|index| self.op.operand_use(ir, index));
        let own = slots.filter(|&slot| slot != self.base && Some(slot) != self.stored);
        let wrapper = if self.outer == self.op { &[] } else { self.outer.operands(ir) };
        own.map(|slot| slot.value(ir)).chain(wrapper.iter().copied()).collect()
    }

    /// The part of the base that holds every element which it may move. There is none to give if the
    /// elements of the base are vectors.
    pub fn reach(&self, ir: &Ir) -> Option<Slice> {
        if self.base.value(ir).ty(ir).element_type() != self.vector.element_type() {
            return None;
        }
        let mut sizes = vec![OpFoldResult::index(1); self.indices.len()];
        for (along, lanes) in self.map.results().iter().zip(dims(self.vector)) {
            // A scalable vector may reach the end of any tensor.
            let size = if lanes.is_scalable { i64::MAX } else { lanes.size };
            if let Some(dim) = along.as_dim() {
                sizes[dim] = OpFoldResult::index(size);
            }
        }
        Some(Slice::contiguous(self.indices.iter().map(|&index| index.into()).collect(), sizes))
    }

    /// Whether the two, from the same subscripts, pair each lane with the same element.
    pub fn has_lanes_of(&self, ir: &Ir, other: &Self) -> bool {
        let holds_scalars = self.base.value(ir).ty(ir).element_type() == self.vector.element_type();
        let is_whole = !self.in_bounds.contains(&Bool(false)) && self.masks.is_empty();
        self.map == other.map
            && self.vector == other.vector
            && self.masks == other.masks
            && (is_whole || holds_scalars && self.map.num_results() > 0)
    }

    /// Whether dimension `position` of the vector is proved to end within the base.
    fn is_proved_inside(&self, ir: &Ir, position: usize, dim: usize) -> bool {
        let lanes = dims(self.vector)[position];
        let base = self.base.value(ir);
        !lanes.is_scalable && bounds::has_elements(ir, base, dim, self.indices[dim], lanes.size)
    }

    /// Whether it is proved to be defined wherever its operands are.
    pub fn is_always_defined(&self, ir: &Ir) -> bool {
        let base = self.base.value(ir);
        let along = self.map.results();
        let is_safe = |(dim, &index): (usize, &Value)| match along
            .iter()
            .position(|along| along.as_dim() == Some(dim))
        {
            Some(position) if self.in_bounds[position].0 => {
                self.is_proved_inside(ir, position, dim)
            }
            Some(_) => bounds::is_not_negative(ir, index),
            None => bounds::has_elements(ir, base, dim, index, 1),
        };
        self.indices.iter().enumerate().all(is_safe)
    }

    /// Computes the mask of the lanes in which this read gives back what `write` wrote. `None` if that
    /// is all of them, or if the others may hold anything. The two [have the same
    /// lanes](Self::has_lanes_of).
    pub fn lanes_read_back(&self, rw: &mut Rewriter, write: &Self) -> Option<Value> {
        if self.pads_with_poison {
            return None;
        }
        let along: Vec<usize> = self.map.results().iter().filter_map(|it| it.as_dim()).collect();
        let is_inside = |(position, &dim): (usize, &usize)| {
            self.in_bounds[position].0
                || write.in_bounds[position].0
                || self.is_proved_inside(rw, position, dim)
        };
        let is_clipped = !along.iter().enumerate().all(is_inside);

        // A mask follows the order of the base's dimensions.
        let rank_of = |&dim: &usize| along.iter().filter(|&&other| other < dim).count() as i64;
        let permutation: Vec<i64> = along.iter().map(rank_of).collect();
        let mut masks = self.masks.clone();
        if !permutation.is_sorted() {
            masks
                .iter_mut()
                .for_each(|it| *it = Transpose::build(rw, *it, &permutation).result(rw));
        }
        if is_clipped {
            let room: Vec<Value> = along.iter().map(|&dim| self.room(rw, dim)).collect();
            masks.push(CreateMask::create(rw, &room, mask_for(self.vector)).result(rw));
        }
        masks.into_iter().reduce(|a, b| arith::AndI::create(rw, a, b).result(rw))
    }

    /// Computes how many elements of the base there are along `dim`, from the first that is moved.
    fn room(&self, rw: &mut Rewriter, dim: usize) -> Value {
        let base = self.base.value(rw);
        let size = match base.ty(rw).is_memref() {
            true => memref::dim(rw, base, dim),
            false => tensor::dim(rw, base, dim),
        };
        let size = arith::index_value(rw, size);
        let room = arith::SubI::create(rw, size, self.indices[dim]);
        rw.fold_new(room)[0]
    }
}
