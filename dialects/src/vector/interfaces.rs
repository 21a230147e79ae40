//! What the `vector` ops tell the analyses and the clean-ups.

use transform_ir::prelude::*;

use super::{Load, MaskedLoad, MaskedStore, Store, TransferRead, TransferWrite, TypeCast, VScale};
use crate::analysis::bounds;
use crate::interfaces::{
    AccessedBox, Definition, Formula, MemoryAccess, ValueBounds, ViewLike, Viewed,
};

/// No target has a `vscale` above this. RISC-V's, the largest, ends at 1,024.
const MAX_VSCALE: i64 = 1 << 14;

#[attach]
impl ValueBounds for VScale {
    fn define(&self, _: &Ir, _: Value) -> Option<Definition> {
        Some(Definition::between(1, MAX_VSCALE))
    }
}

#[attach]
impl ViewLike for TypeCast {
    fn viewed(&self, ir: &Ir, _: Value) -> Viewed {
        Viewed::Elements(self.memref(ir))
    }
}

#[for_ops(Load, MaskedLoad)]
#[attach]
impl MemoryAccess for Self {
    fn accessed(&self, ir: &Ir) -> AccessedBox {
        let first = Formula::list(self.indices(ir).iter().copied());
        AccessedBox::holding(ir, self.base(ir), first, self.result(ir).ty(ir))
    }
}

#[for_ops(Store, MaskedStore)]
#[attach]
impl MemoryAccess for Self {
    fn accessed(&self, ir: &Ir) -> AccessedBox {
        let first = Formula::list(self.indices(ir).iter().copied());
        AccessedBox::holding(ir, self.base(ir), first, self.value_to_store(ir).ty(ir))
    }
}

#[for_ops(TransferRead, TransferWrite)]
#[attach]
impl MemoryAccess for Self {
    fn accessed(&self, ir: &Ir) -> AccessedBox {
        let first = Formula::list(self.indices(ir).iter().copied());
        let mut accessed = AccessedBox::element(self.base(ir), first);
        let ty = self.vector_type(ir);
        let lengths = self.permutation_map(ir).results().iter().zip(ty.shape().unwrap_or(&[]));
        for (position, (along, &length)) in lengths.enumerate() {
            let is_scalable = ty.scalable_dims().get(position) == Some(&true);
            if let Some(dim) = along.as_dim() {
                accessed.extents[dim] = if is_scalable { DYNAMIC } else { length };
            }
        }
        accessed
    }
}

/// A transfer checks for the end of a dimension only where the vector runs along it and is not
/// declared `in_bounds`, and for its start nowhere.
#[for_ops(TransferRead, TransferWrite)]
impl Speculate for Self {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        let base = self.base(ir);
        let extents = self.accessed(ir).extents;
        let along = self.permutation_map(ir).results();
        let in_bounds = self.in_bounds(ir);
        let is_safe = |(dim, &index): (usize, &Value)| {
            let position = along.iter().position(|along| along.as_dim() == Some(dim));
            if position.is_some_and(|position| !in_bounds[position].0) {
                return bounds::is_not_negative(ir, index);
            }
            extents[dim] != DYNAMIC && bounds::has_elements(ir, base, dim, index, extents[dim])
        };
        base.ty(ir).is_tensor() && self.indices(ir).iter().enumerate().all(is_safe)
    }
}
