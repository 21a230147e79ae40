//! Simplifying transfers: proving them in bounds, and seeing through the tensors between them.

use std::iter::successors;

use transform_ir::prelude::*;

use super::{MAX_CHAIN, enclosing_mask, replace, sizes};
use crate::slice::{all_equal_to, same_indices};
use crate::vector::types::{Dim, dims, vector_of};
use crate::vector::{Broadcast, TransferRead, TransferWrite, Transpose};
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
        self == other && self.is_complete()
    }

    fn is_complete(&self) -> bool {
        !self.is_masked && self.in_bounds.iter().all(|flag| flag.0)
    }

    /// The vector dimension that runs along dimension `dim` of the base.
    fn along(&self, dim: usize) -> Option<usize> {
        self.map.results().iter().position(|index| index.as_dim() == Some(dim))
    }

    /// How far the window reaches along dimension `dim` of the base, if it runs along that.
    fn extent(&self, dim: usize) -> Option<Dim> {
        Some(dims(self.vector)[self.along(dim)?])
    }

    /// Whether constant indices prove that no element is touched by both.
    fn is_disjoint_from(&self, ir: &Ir, other: &Access) -> bool {
        let ends_before = |a: &Access, b: &Access, dim: usize| {
            let extent = Some(a.extent(dim).unwrap_or(Dim::ONE)).filter(|it| !it.is_scalable)?;
            let end = a.indices[dim].constant_int(ir)?.checked_add(extent.size)?;
            Some(end <= b.indices[dim].constant_int(ir)?)
        };
        let is_apart = |dim| {
            [(self, other), (other, self)].iter().any(|(a, b)| ends_before(a, b, dim) == Some(true))
        };
        // A vector of another type may be stored in elements of another width.
        self.vector == other.vector && (0..self.indices.len()).any(is_apart)
    }

    /// The last write to `tensor` that may touch the same elements. `may_skip` limits the search.
    fn last_write(
        &self,
        ir: &Ir,
        tensor: Value,
        may_skip: impl Fn(Value) -> bool,
    ) -> Option<TransferWrite> {
        let write =
            |tensor: Value| tensor.defined_by::<TransferWrite>(ir).filter(|_| may_skip(tensor));
        let mut writes = successors(write(tensor), |later| write(later.base(ir))).take(MAX_CHAIN);
        writes.find(|write| !write.access(ir).is_disjoint_from(ir, self))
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
                    is_masked: self.mask(ir).is_some() || enclosing_mask(ir, *self).is_some(),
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
        let (access, base) = (self.access(rw), self.base(rw));
        if let Some(write) = access.last_write(rw, base, |_| true)
            && write.access(rw).is_exactly(&access)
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
        let overwritten = access.last_write(rw, base, |tensor| tensor.has_one_use(rw));
        if let Some(earlier) =
            overwritten.filter(|earlier| !access.is_masked && earlier.access(rw) == access)
        {
            let (written, original) = (Op::result(*earlier, rw, 0), earlier.base(rw));
            rw.replace_all_uses(written, original);
            return FoldResult::InPlace;
        }
        self.fold_bounds_and_casts(rw)
    }
}

impl TransferRead {
    /// What was just written, if this reads it back in another order or with repeats.
    fn rearrange_written(self, rw: &mut Rewriter) -> Option<Value> {
        let write = self.base(rw).defined_by::<TransferWrite>(rw)?;
        let (read, written, element) = (self.access(rw), write.access(rw), self.padding(rw).ty(rw));
        let is_same_window = read.is_complete()
            && written.is_complete()
            && read.indices == written.indices
            && [read.vector, written.vector].iter().all(|ty| ty.element_type() == element)
            && (0..read.indices.len()).all(|dim| read.extent(dim) == written.extent(dim));
        if !is_same_window {
            return None;
        }
        let (mut repeats, mut permutation) = (Vec::new(), Vec::new());
        let num_repeats = read.map.num_results() - written.map.num_results();
        for (index, dim) in read.map.results().iter().zip(dims(read.vector)) {
            let own = index.as_dim().and_then(|dim| written.along(dim));
            permutation.push(own.map_or(repeats.len(), |own| num_repeats + own) as i64);
            repeats.extend(own.is_none().then_some(dim));
        }
        let (value, ty) = (
            write.value_to_store(rw),
            vector_of(&[repeats, dims(written.vector)].concat(), element),
        );
        let repeated = Broadcast::create(rw, value, ty).vector(rw);
        Some(Transpose::create(rw, repeated, &permutation, read.vector).result(rw))
    }
}

impl Canonicalize for TransferRead {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let forwarded = self.rearrange_written(rw);
        replace(rw, **self, forwarded)
    }
}

fn only_user<T: OpView>(ir: &Ir, value: Value) -> Option<T> {
    value.users(ir).next().filter(|_| value.has_one_use(ir))?.cast(ir)
}

impl TransferWrite {
    /// Where all of a tensor is written only for its corner to be inserted into another, writes
    /// straight to a slice of that other tensor. The first then needs no buffer.
    fn write_to_final_place(self, rw: &mut Rewriter) -> Option<()> {
        let (access, ty) = (self.access(rw), self.base(rw).ty(rw));
        let corner = only_user::<tensor::ExtractSlice>(rw, self.results(rw).next()?)?;
        let part = corner.part(rw);
        let insert =
            only_user::<tensor::InsertSlice>(rw, part).filter(|it| it.source(rw) == part)?;
        let (from, to) = (corner.slice(rw), insert.slice(rw));
        let is_filled = |(dim, &size): (usize, &i64)| {
            access.extent(dim) == Some(Dim { size, is_scalable: false })
                && access.indices[dim].constant_int(rw) == Some(0)
        };
        let applies = !access.is_masked
            && access.vector.element_type() == ty.element_type()
            && sizes(ty).iter().enumerate().all(is_filled)
            && part.ty(rw).rank() == ty.rank()
            && all_equal_to(rw, &from.offsets, 0)
            && from.has_unit_strides(rw)
            && to.has_unit_strides(rw)
            && same_indices(rw, &from.sizes, &to.sizes);
        if !applies {
            return None;
        }
        rw.set_insertion_point(InsertPoint::Before(*insert));
        let (dest, part_type) = (insert.dest(rw), part.ty(rw));
        let place = tensor::ExtractSlice::build_as(rw, dest, &to, part_type).part(rw);
        let mut state = OpState::like(rw, *self);
        (state.operands[1], state.result_types[0]) = (place, part_type);
        state.set_attr("in_bounds", vec![Bool(false); access.in_bounds.len()].to_attr());
        let written = rw.create(state).result(rw, 0);
        rw.set_operand(*insert, 0, written);
        Some(())
    }
}

impl Canonicalize for TransferWrite {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        self.write_to_final_place(rw).is_some()
    }
}
