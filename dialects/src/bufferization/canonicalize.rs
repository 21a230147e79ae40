//! Seeing through the boundary between tensors and buffers.

use transform_ir::prelude::*;

use super::{AllocTensor, Dealloc, ToBuffer, ToTensor};
use crate::slice::{fold_mixed_list, mixed_list, split_mixed_list};
use crate::{arith, memref, tensor};

impl Fold for ToBuffer {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let original = self.tensor(rw).defined_by::<ToTensor>(rw).map(|op| op.buffer(rw));
        original.filter(|buffer| buffer.ty(rw) == self.buffer(rw).ty(rw)).into()
    }
}

impl Fold for ToTensor {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        // Any op between the two might write to the buffer.
        let adjacent =
            self.buffer(rw).defined_by::<ToBuffer>(rw).filter(|op| op.next(rw) == Some(**self));
        adjacent
            .map(|op| op.tensor(rw))
            .filter(|tensor| tensor.ty(rw) == self.result(rw).ty(rw))
            .into()
    }
}

/// Whether a `memref.cast` between the types holds whatever the strides and offset turn out to be.
fn is_cast_certain(from: Type, to: Type) -> bool {
    let layout = |ty: Type| {
        ty.strides_and_offset().map(|(strides, offset)| [strides, vec![offset]].concat())
    };
    let (Some(known), Some(claimed)) = (layout(from), layout(to)) else { return false };
    memref::Cast::are_compatible(from, to)
        && known.iter().zip(claimed).all(|(&known, claimed)| known == claimed || claimed == DYNAMIC)
}

impl ToBuffer {
    /// The buffer of the tensor before a cast.
    fn buffer_before_cast(self, rw: &mut Rewriter) -> Option<Value> {
        let (source, ty) =
            (self.tensor(rw).defined_by::<tensor::Cast>(rw)?.source(rw), self.buffer(rw).ty(rw));
        let shape = source.ty(rw).shape().filter(|shape| Some(shape.len()) == ty.rank())?;
        let precise =
            Some(ty.with_shape(shape)).filter(|&it| memref::Cast::are_compatible(it, ty))?;
        let (buffer, read_only) = (Self::create(rw, source, precise), self.read_only(rw));
        buffer.set_read_only(rw, read_only);
        Some(buffer.buffer(rw))
    }
}

impl Canonicalize for ToBuffer {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let ty = self.buffer(rw).ty(rw);
        let original = self.tensor(rw).defined_by::<ToTensor>(rw).map(|op| op.buffer(rw));
        let original = original.filter(|buffer| is_cast_certain(buffer.ty(rw), ty));
        let Some(buffer) = original.or_else(|| self.buffer_before_cast(rw)) else { return false };
        let cast = memref::cast_to(rw, buffer, ty);
        rw.replace_op(**self, &[cast]);
        true
    }
}

impl Canonicalize for AllocTensor {
    /// Moves constant sizes into the type.
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let ty = self.result(rw).ty(rw);
        let Some(shape) = ty.shape().filter(|_| self.copy(rw).is_none()) else { return false };
        let mut sizes = mixed_list(shape, self.dynamic_sizes(rw));
        if !fold_mixed_list(rw, &mut sizes, |size| size >= 0) {
            return false;
        }
        let ((shape, sizes), hint) = (split_mixed_list(&sizes), self.size_hint(rw));
        let segments = Attr::i32_array(&[sizes.len() as i32, 0, hint.is_some().into()]);
        let mut state = OpState::like(rw, **self).attr("operandSegmentSizes", segments);
        state.operands = sizes.into_iter().chain(hint).collect();
        state.result_types[0] = ty.with_shape(&shape);
        let allocated = rw.create(state).result(rw, 0);
        tensor::replace_with_cast(rw, **self, &[allocated]);
        true
    }
}

impl Canonicalize for Dealloc {
    /// Drops the buffers that are never freed, and the op if none is left.
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let never = Attr::bool(false);
        let pairs = self.memrefs(rw).iter().copied().zip(self.conditions(rw).iter().copied());
        let (buffers, conditions): (Vec<_>, Vec<_>) =
            pairs.filter(|(_, condition)| condition.constant(rw) != Some(never)).unzip();
        let retained = self.retained(rw).to_vec();
        if buffers.is_empty() {
            let results: Vec<Value> = retained.iter().map(|_| arith::constant(rw, never)).collect();
            rw.replace_op(**self, &results);
            return true;
        }
        if buffers.len() == self.memrefs(rw).len() {
            return false;
        }
        let simpler = Self::create(rw, &buffers, &conditions, &retained);
        rw.replace_op_with(**self, simpler);
        true
    }
}
