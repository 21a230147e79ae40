//! Turning masked and indexed accesses into simpler ones.

use transform_ir::prelude::*;

use super::masks::uniform_flag;
use super::{enclosing_mask, replace, sizes};
use crate::memref;
use crate::vector::{
    CompressStore, ExpandLoad, Gather, Load, MaskedLoad, MaskedStore, Scatter, Step, Store,
};

/// Whether a `vector.load` or `vector.store` may access `base`.
fn has_contiguous_rows(ir: &Ir, base: Value) -> bool {
    base.ty(ir).strides_and_offset().is_some_and(|(strides, _)| strides.last() == Some(&1))
}

macro_rules! masked_accesses {
    ($($load:ident, $store:ident;)*) => {$(
        impl Canonicalize for $load {
            fn canonicalize(&self, rw: &mut Rewriter) -> bool {
                let (base, ty) = (self.base(rw), self.result(rw).ty(rw));
                let loaded = match uniform_flag(rw, self.mask(rw)) {
                    Some(false) => Some(self.pass_thru(rw)),
                    Some(true) if has_contiguous_rows(rw, base) => {
                        let indices = self.indices(rw).to_vec();
                        Some(Load::create(rw, base, &indices, ty).result(rw))
                    }
                    _ => None,
                };
                replace(rw, **self, loaded)
            }
        }

        impl Canonicalize for $store {
            fn canonicalize(&self, rw: &mut Rewriter) -> bool {
                let (value, base) = (self.value_to_store(rw), self.base(rw));
                match uniform_flag(rw, self.mask(rw)) {
                    Some(false) => {}
                    Some(true) if has_contiguous_rows(rw, base) => {
                        let indices = self.indices(rw).to_vec();
                        Store::create(rw, value, base, &indices);
                    }
                    _ => return false,
                }
                rw.erase_op(**self);
                true
            }
        }
    )*};
}

masked_accesses! {
    MaskedLoad, MaskedStore;
    ExpandLoad, CompressStore;
}

/// Lets each op skip a cast of its base, which is the operand at the given index.
macro_rules! fold_base_casts {
    ($($op:ident: $index:literal),*) => {$(
        impl Fold for $op {
            fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
                let source = self.base(rw).defined_by::<memref::Cast>(rw).map(|it| it.source(rw));
                match source.is_some_and(|source| has_contiguous_rows(rw, source)) {
                    true => memref::fold_casts(rw, **self, [$index]),
                    false => FoldResult::Unchanged,
                }
            }
        }
    )*};
}

fold_base_casts!(Load: 0, Store: 1, MaskedLoad: 0, MaskedStore: 0);

/// Whether `indices` is `[0, 1, 2, ..]`, and so picks a run of elements of the memref `base`.
fn picks_run(ir: &Ir, base: Value, indices: Value) -> bool {
    let counts_up = |constant: Attr| {
        let (&[length], None) = (sizes(indices.ty(ir)), constant.as_splat()) else { return false };
        (0..length).all(|it| constant.dense_element(it as usize).and_then(Attr::as_i64) == Some(it))
    };
    has_contiguous_rows(ir, base)
        && !indices.ty(ir).is_scalable()
        && (indices.defined_by::<Step>(ir).is_some() || indices.constant(ir).is_some_and(counts_up))
}

impl Canonicalize for Gather {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (base, mask, pass_thru) = (self.base(rw), self.mask(rw), self.pass_thru(rw));
        if enclosing_mask(rw, **self).is_some() {
            return false;
        }
        let gathered = match uniform_flag(rw, mask) {
            Some(false) => Some(pass_thru),
            _ => picks_run(rw, base, self.indices(rw)).then(|| {
                let offsets = self.offsets(rw).to_vec();
                MaskedLoad::create(rw, base, &offsets, mask, pass_thru).result(rw)
            }),
        };
        replace(rw, **self, gathered)
    }
}

impl Canonicalize for Scatter {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (base, mask, value) = (self.base(rw), self.mask(rw), self.value_to_store(rw));
        if uniform_flag(rw, mask) == Some(false) {
            let unchanged = vec![base; self.results(rw).len()];
            rw.replace_op(**self, &unchanged);
            return true;
        }
        if !picks_run(rw, base, self.indices(rw)) || !self.results(rw).is_empty() {
            return false;
        }
        let offsets = self.offsets(rw).to_vec();
        MaskedStore::create(rw, base, &offsets, mask, value);
        rw.erase_op(**self);
        true
    }
}
