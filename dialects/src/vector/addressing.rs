//! How the loads, stores and transfers of vectors address their memory.

use transform_ir::prelude::*;

use super::{Load, Mask, MaskedLoad, MaskedStore, Store, TransferRead, TransferWrite};
use crate::interfaces::{IndexedAccess, MemoryAccess, Span};

/// The op before which the operands of `op` have to be computed: the `vector.mask` that holds it,
/// which may hold nothing else, or `op` itself.
pub fn outside_mask(ir: &Ir, op: Op) -> Op {
    op.parent_op(ir).filter(|parent| parent.is::<Mask>(ir)).unwrap_or(op)
}

#[for_ops(Load, Store, MaskedLoad, MaskedStore)]
#[attach]
impl IndexedAccess for Self {
    fn addressed(&self, ir: &Ir) -> Value {
        self.base(ir)
    }

    fn subscripts(&self, ir: &Ir) -> Vec<Value> {
        self.indices(ir).to_vec()
    }

    fn spans(&self, ir: &Ir) -> Vec<Span> {
        let extents = self.accessed(ir).extents.into_iter().enumerate();
        let spans = extents.map(|(dim, length)| Span { dim, length, is_clipped: false });
        spans.filter(|span| span.length != 1).collect()
    }

    /// The vector always runs along the last dimensions, of which the very last is contiguous.
    fn can_address(&self, ir: &Ir, ty: Type, moved: &[usize]) -> bool {
        let rank = ty.rank().unwrap_or(0);
        let spans = self.spans(ir);
        let stays_in_place = |span: &Span| rank - moved[span.dim] == moved.len() - span.dim;
        let types = self.operand_types(ir).into_iter().chain(self.result_types(ir));
        let mut vectors = types.filter(|ty| ty.is_vector());
        let is_contiguous =
            ty.strides_and_offset().is_some_and(|(strides, _)| matches!(strides[..], [] | [.., 1]));
        let fits = |vector: Type| {
            let is_one_element = !vector.is_scalable() && vector.num_elements() == Some(1);
            (is_contiguous || is_one_element) && vector.rank() <= Some(rank)
        };
        spans.iter().all(stays_in_place) && vectors.all(fits)
    }

    fn readdress(&self, rw: &mut Rewriter, base: Value, subscripts: &[Value], _: &[usize]) {
        self.set_base(rw, base);
        self.set_indices(rw, subscripts);
    }
}

#[for_ops(TransferRead, TransferWrite)]
#[attach]
impl IndexedAccess for Self {
    fn addressed(&self, ir: &Ir) -> Value {
        self.base(ir)
    }

    fn subscripts(&self, ir: &Ir) -> Vec<Value> {
        self.indices(ir).to_vec()
    }

    fn spans(&self, ir: &Ir) -> Vec<Span> {
        let extents = self.accessed(ir).extents;
        let along = self.permutation_map(ir).results().iter().zip(self.in_bounds(ir));
        let span = |(along, in_bounds): (&AffineExpr, Bool)| {
            let dim = along.as_dim()?;
            Some(Span { dim, length: extents[dim], is_clipped: !in_bounds.0 })
        };
        along.filter_map(span).collect()
    }

    /// Two dimensions of the vector cannot run along the same one.
    fn can_address(&self, ir: &Ir, _: Type, moved: &[usize]) -> bool {
        let mut dims: Vec<usize> = self.spans(ir).iter().map(|span| moved[span.dim]).collect();
        dims.sort_unstable();
        dims.is_sorted_by(|a, b| a < b)
    }

    fn readdress(&self, rw: &mut Rewriter, base: Value, subscripts: &[Value], moved: &[usize]) {
        let renaming = AffineMap::projection(subscripts.len(), moved.iter().copied());
        let map = self.permutation_map(rw).compose(renaming);
        self.set_permutation_map(rw, map);
        self.set_base(rw, base);
        self.set_indices(rw, subscripts);
    }
}
