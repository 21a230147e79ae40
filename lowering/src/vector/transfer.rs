//! One editable description of reads and writes, so that a pattern is written once for both.

use transform_dialects::vector::types::{Dim, dims, vector_of};
use transform_dialects::vector::{TransferRead, TransferWrite, outside_mask};
use transform_dialects::{affine, arith, linalg};
use transform_ir::prelude::*;

/// What a transfer has beside its address.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Read { padding: Value },
    Write { stored: Value },
}

/// The parts of a transfer. A pattern changes some, and [creates](Self::create) the new op.
#[derive(Clone)]
pub(super) struct Access {
    /// The op that it was read from.
    pub op: Op,
    pub direction: Direction,
    pub base: Value,
    pub indices: Vec<Value>,
    pub vector: Type,
    /// The dimension of the base that each of the vector runs along. `None` repeats.
    pub along: Vec<Option<usize>>,
    pub in_bounds: Vec<bool>,
    /// The operand, whose dimensions are in the order of the base's.
    pub mask: Option<Value>,
}

#[for_ops(TransferRead, TransferWrite)]
impl Describe for Self {
    fn describe(self, ir: &Ir, direction: Direction) -> Access {
        Access {
            op: *self,
            direction,
            base: self.base(ir),
            indices: self.indices(ir).to_vec(),
            vector: self.vector_type(ir),
            along: self.permutation_map(ir).results().iter().map(|it| it.as_dim()).collect(),
            in_bounds: self.in_bounds(ir).into_iter().map(|flag| flag.0).collect(),
            mask: self.mask(ir),
        }
    }
}

trait Describe {
    fn describe(self, ir: &Ir, direction: Direction) -> Access;
}

impl OpClass for Access {
    const DESCRIPTION: &'static str = "vector transfer";

    fn classify(ir: &Ir, op: Op) -> Option<Self> {
        if let Some(read) = op.cast::<TransferRead>(ir) {
            return Some(read.describe(ir, Direction::Read { padding: read.padding(ir) }));
        }
        let write = op.cast::<TransferWrite>(ir)?;
        Some(write.describe(ir, Direction::Write { stored: write.value_to_store(ir) }))
    }

    fn unclassified(&self) -> Op {
        self.op
    }
}

impl Access {
    pub fn dims(&self) -> Vec<Dim> {
        dims(self.vector)
    }

    pub fn is_on_buffer(&self, ir: &Ir) -> bool {
        self.base.ty(ir).is_memref()
    }

    pub fn holds_scalars(&self, ir: &Ir) -> bool {
        self.base.ty(ir).element_type() == self.vector.element_type()
    }

    /// Checks that the base holds scalars, and that new ops may stand beside the transfer.
    pub fn check_plain(&self, ir: &Ir) -> Matched {
        require!(outside_mask(ir, self.op) == self.op, "the transfer is under a mask");
        require!(self.holds_scalars(ir), "the elements are vectors");
        Ok(())
    }

    /// Whether the vector runs along the innermost dimensions, in their order.
    pub fn is_innermost(&self) -> bool {
        self.is_innermost_or_repeated() && !self.along.contains(&None)
    }

    /// The same, but a dimension may repeat one element in place of running along its own.
    pub fn is_innermost_or_repeated(&self) -> bool {
        let Some(first) = self.indices.len().checked_sub(self.along.len()) else { return false };
        self.along.iter().zip(first..).all(|(along, dim)| along.is_none_or(|it| it == dim))
    }

    /// Whether the elements of the buffer's last dimension are next to each other.
    pub fn has_unit_stride(&self, ir: &Ir) -> bool {
        let layout = self.base.ty(ir).strides_and_offset();
        layout.is_some_and(|(strides, _)| matches!(strides[..], [] | [.., 1]))
    }

    /// Computes the size of dimension `dim` of the base.
    pub fn size(&self, rw: &mut Rewriter, dim: usize) -> Value {
        let size = linalg::dim(rw, self.base, dim);
        arith::index_value(rw, size)
    }

    /// Computes the subscript that is `offset` past the first in dimension `dim` of the base.
    pub fn subscript(&self, rw: &mut Rewriter, dim: usize, offset: OpFoldResult) -> Value {
        let sum = AffineMap::new(2, 0, &[AffineExpr::dim(0) + AffineExpr::dim(1)]);
        let subscript = affine::apply_folded(rw, sum, &[self.indices[dim].into(), offset]);
        arith::index_value(rw, subscript)
    }

    /// Leaves out each dimension of the vector for which `is_kept` is false. The caller sees to the
    /// mask and the stored vector.
    pub fn retain_dims(&mut self, is_kept: impl Fn(usize) -> bool) {
        let kept: Vec<usize> = (0..self.along.len()).filter(|&dim| is_kept(dim)).collect();
        let old = self.dims();
        let shape: Vec<Dim> = kept.iter().map(|&dim| old[dim]).collect();
        self.vector = vector_of(&shape, self.vector.element_type());
        self.along = kept.iter().map(|&dim| self.along[dim]).collect();
        self.in_bounds = kept.iter().map(|&dim| self.in_bounds[dim]).collect();
    }

    /// The dimensions of the vector that its mask has, in the mask's order.
    pub fn masked_dims(&self) -> Vec<usize> {
        let mut masked: Vec<usize> =
            (0..self.along.len()).filter(|&dim| self.along[dim].is_some()).collect();
        masked.sort_by_key(|&dim| self.along[dim]);
        masked
    }

    /// The dimensions that a mask of this transfer has.
    pub fn mask_shape(&self) -> Vec<Dim> {
        let shape = self.dims();
        let masked: Vec<Dim> = self.masked_dims().into_iter().map(|dim| shape[dim]).collect();
        if masked.is_empty() { vec![Dim::ONE] } else { masked }
    }

    /// Replaces the vector of a write by what `change` makes of it.
    pub fn change_stored(&mut self, change: impl FnOnce(Value) -> Value) {
        if let Direction::Write { stored } = &mut self.direction {
            *stored = change(*stored);
        }
    }

    pub fn create(&self, rw: &mut Rewriter) -> Op {
        let along =
            self.along.iter().map(|dim| dim.map_or(AffineExpr::constant(0), AffineExpr::dim));
        let map = AffineMap::new(self.indices.len(), 0, &along.collect::<Vec<_>>());
        let in_bounds: Vec<Bool> = self.in_bounds.iter().copied().map(Bool).collect();
        let Self { base, mask, vector, .. } = *self;
        match self.direction {
            Direction::Read { padding } => *TransferRead::create(
                rw,
                base,
                &self.indices,
                map,
                padding,
                mask,
                in_bounds,
                vector,
            ),
            Direction::Write { stored } => {
                *TransferWrite::create(rw, stored, base, &self.indices, map, mask, in_bounds)
            }
        }
    }

    /// The values that stand for the results of `new`, after `restore` has seen any vector read.
    pub fn results(
        &self,
        rw: &mut Rewriter,
        new: Op,
        restore: impl FnOnce(&mut Rewriter, Value) -> Value,
    ) -> Vec<Value> {
        match self.direction {
            Direction::Read { .. } => vec![restore(rw, new.result(rw, 0))],
            Direction::Write { .. } => new.results(rw).to_vec(),
        }
    }
}
