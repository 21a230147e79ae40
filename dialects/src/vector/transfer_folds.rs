//! Simplifying transfers: proving them in bounds, and seeing through the tensors between them.

use transform_ir::prelude::*;

use super::{Mask, TransferRead, TransferWrite};
use crate::{memref, tensor};

/// The elements that a transfer touches, apart from its base.
#[derive(PartialEq)]
struct Access {
    indices: Vec<Value>,
    map: AffineMap,
    vector: Type,
    in_bounds: Vec<Bool>,
    is_masked: bool,
}

impl Access {
    /// Whether both touch the same elements, none of them masked off or out of bounds.
    fn is_exactly(&self, other: &Access) -> bool {
        self == other && !self.is_masked && self.in_bounds.iter().all(|flag| flag.0)
    }

    /// The `in_bounds` flags, with those set that constant indices into `base` prove.
    fn proven_in_bounds(&self, ir: &Ir, base: Type) -> Option<Vec<Bool>> {
        let (shape, lengths) = (base.shape()?, self.vector.shape()?);
        let fits = |position: usize, dim: usize| {
            let start = self.indices[dim].constant_int(ir).filter(|&start| start >= 0);
            let end = start.and_then(|start| start.checked_add(lengths[position]));
            self.vector.scalable_dims().get(position) != Some(&true)
                && end.is_some_and(|end| end <= shape[dim])
        };
        let known = self.map.results().iter().zip(&self.in_bounds).enumerate();
        let known: Vec<Option<bool>> = known
            .map(|(position, (index, flag))| Some(flag.0 || fits(position, index.as_dim()?)))
            .collect();
        // A broadcast dimension is in bounds once the others are.
        let all_fit = !known.contains(&Some(false));
        Some(
            known
                .iter()
                .zip(&self.in_bounds)
                .map(|(fits, flag)| Bool(fits.unwrap_or(flag.0 || all_fit)))
                .collect(),
        )
    }
}

macro_rules! shared_folds {
    ($name:ident, $vector:ident, $base_index:literal) => {
        impl $name {
            fn access(self, ir: &Ir) -> Access {
                Access {
                    indices: self.indices(ir).to_vec(),
                    map: self.permutation_map(ir),
                    vector: self.$vector(ir).ty(ir),
                    in_bounds: self.in_bounds(ir),
                    is_masked: self.mask(ir).is_some()
                        || self.parent_op(ir).is_some_and(|parent| parent.is::<Mask>(ir)),
                }
            }

            fn fold_bounds_and_casts(self, rw: &mut Rewriter) -> FoldResult {
                let (access, base) = (self.access(rw), self.base(rw).ty(rw));
                match access.proven_in_bounds(rw, base).filter(|flags| *flags != access.in_bounds) {
                    Some(flags) => {
                        self.set_in_bounds(rw, flags);
                        FoldResult::InPlace
                    }
                    None => memref::fold_casts(rw, *self, [$base_index]),
                }
            }
        }
    };
}

shared_folds!(TransferRead, vector, 0);
shared_folds!(TransferWrite, value_to_store, 1);

impl Fold for TransferRead {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let base = self.base(rw);
        if let Some(write) = base.defined_by::<TransferWrite>(rw)
            && write.access(rw).is_exactly(&self.access(rw))
        {
            return write.value_to_store(rw).into();
        }
        if let Some(source) = tensor::more_static_source(rw, base) {
            rw.set_operand(**self, 0, source);
            return FoldResult::InPlace;
        }
        self.fold_bounds_and_casts(rw)
    }
}

impl Fold for TransferWrite {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let (access, base) = (self.access(rw), self.base(rw));
        let ty = base.ty(rw);
        let read = self.value_to_store(rw).defined_by::<TransferRead>(rw);
        if let Some(read) =
            read.filter(|read| ty.is_tensor() && read.access(rw).is_exactly(&access))
        {
            let covers_all = access.map.is_identity() && access.vector.shape() == ty.shape();
            let source = read.base(rw);
            if source == base || covers_all && source.ty(rw) == ty {
                return source.into();
            }
        }
        let overwritten = base.defined_by::<TransferWrite>(rw).filter(|_| base.has_one_use(rw));
        if let Some(earlier) =
            overwritten.filter(|earlier| !access.is_masked && earlier.access(rw) == access)
        {
            let original = earlier.base(rw);
            rw.set_operand(**self, 1, original);
            return FoldResult::InPlace;
        }
        self.fold_bounds_and_casts(rw)
    }
}
