//! Simplifying transfers: proving them in bounds, and seeing through the tensors between them.

use std::iter::successors;

use transform_ir::prelude::*;

use super::masks::uniform_flag;
use super::{MAX_CHAIN, enclosing_mask, sizes};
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
    mask: Option<Value>,
    is_in_mask_op: bool,
}

impl Access {
    /// Whether both touch the same elements, none of them masked off or out of bounds.
    fn is_exactly(&self, other: &Access) -> bool {
        self == other && self.is_complete()
    }

    fn is_masked(&self) -> bool {
        self.mask.is_some() || self.is_in_mask_op
    }

    /// Whether this touches every element that `earlier` does.
    fn covers(&self, earlier: &Access) -> bool {
        let is_same_window = self.indices == earlier.indices
            && self.map == earlier.map
            && self.vector == earlier.vector;
        is_same_window && self.mask == earlier.mask && !self.is_in_mask_op
    }

    fn is_complete(&self) -> bool {
        !self.is_masked() && self.in_bounds.iter().all(|flag| flag.0)
    }

    /// The vector dimension that runs along dimension `dim` of the base.
    fn along(&self, dim: usize) -> Option<usize> {
        self.map.results().iter().position(|index| index.as_dim() == Some(dim))
    }

    /// How far the window reaches along dimension `dim` of the base.
    fn extent(&self, dim: usize) -> Dim {
        self.along(dim).map_or(Dim::ONE, |along| dims(self.vector)[along])
    }

    /// Whether constant indices prove that no element is touched by both.
    fn is_disjoint_from(&self, ir: &Ir, other: &Access) -> bool {
        let ends_before = |a: &Access, b: &Access, dim: usize| {
            let extent = Some(a.extent(dim)).filter(|it| !it.is_scalable)?;
            let end = a.indices[dim].constant_int(ir)?.checked_add(extent.size)?;
            Some(end <= b.indices[dim].constant_int(ir)?)
        };
        let is_apart = |dim| {
            [(self, other), (other, self)].iter().any(|(a, b)| ends_before(a, b, dim) == Some(true))
        };
        // A vector of another type may be stored in elements of another width.
        self.vector == other.vector && (0..self.indices.len()).any(is_apart)
    }

    /// The last write to `tensor` that may touch the same elements.
    fn last_write(&self, ir: &Ir, tensor: Value) -> Option<TransferWrite> {
        let write = |tensor: Value| tensor.defined_by::<TransferWrite>(ir);
        let mut writes = successors(write(tensor), |later| write(later.base(ir))).take(MAX_CHAIN);
        writes.find(|write| !write.access(ir).is_disjoint_from(ir, self))
    }

    /// The `in_bounds` flags, with those set that constant indices into `base` prove.
    fn proven_in_bounds(&self, ir: &Ir, base: Type) -> Option<Vec<Bool>> {
        let shape = base.shape()?;
        let lengths = self.vector.shape()?;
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

#[for_ops(TransferRead, TransferWrite)]
impl Self {
    fn access(self, ir: &Ir) -> Access {
        Access {
            indices: self.indices(ir).to_vec(),
            map: self.permutation_map(ir),
            vector: self.vector_type(ir),
            in_bounds: self.in_bounds(ir),
            mask: self.mask(ir),
            is_in_mask_op: enclosing_mask(ir, *self).is_some(),
        }
    }

    /// Sets the `in_bounds` flags that are proven, drops a mask that is set everywhere, or skips a
    /// cast of a memref.
    fn fold_in_place(self, rw: &mut Rewriter) -> FoldResult {
        let stated = self.in_bounds(rw);
        if stated.contains(&Bool(false))
            && let Some(proven) = self.access(rw).proven_in_bounds(rw, self.base(rw).ty(rw))
            && proven != stated
        {
            self.set_in_bounds(rw, proven);
            return FoldResult::InPlace;
        }
        if self.mask(rw).is_some_and(|mask| uniform_flag(rw, mask) == Some(true)) {
            self.set_mask(rw, None);
            return FoldResult::InPlace;
        }
        memref::fold_casts(rw, [self.base_use(rw)])
    }
}

impl Fold for TransferRead {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let base = self.base(rw);
        if base.defined_by::<TransferWrite>(rw).is_some()
            && let access = self.access(rw)
            && let Some(write) = access.last_write(rw, base)
            && write.access(rw).is_exactly(&access)
        {
            return write.value_to_store(rw).into();
        }
        if let Some(source) = tensor::more_static_source(rw, base) {
            self.set_base(rw, source);
            return FoldResult::InPlace;
        }
        self.fold_in_place(rw)
    }
}

impl Fold for TransferWrite {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let base = self.base(rw);
        let ty = base.ty(rw);
        if let Some(read) = self.value_to_store(rw).defined_by::<TransferRead>(rw)
            && ty.is_tensor()
            && let access = self.access(rw)
            && read.access(rw).is_exactly(&access)
        {
            // Writing back what was read, or copying all of a tensor, gives the tensor that was read.
            let covers_all = access.map.is_identity() && access.vector.shape() == ty.shape();
            let source = read.base(rw);
            if source == base || covers_all && source.ty(rw) == ty {
                return source.into();
            }
        }
        self.fold_in_place(rw)
    }
}

/// Reading back what was just written, in another order or with repeats, is a broadcast and a
/// transposition of the written vector.
#[pattern(canonicalizes)]
fn rearrange_written_vector(op: TransferRead, rw: &mut Rewriter) -> Matched {
    let write =
        op.base(rw).defined_by::<TransferWrite>(rw).ok_or("the base was not just written")?;
    let read = op.access(rw);
    let written = write.access(rw);
    require!(
        read.is_complete() && written.is_complete(),
        "elements may be masked off or out of bounds"
    );
    let element = op.padding(rw).ty(rw);
    let has_same_elements =
        [read.vector, written.vector].iter().all(|ty| ty.element_type() == element);
    require!(has_same_elements, "a vector has other elements than the tensor");
    require!(read.indices == written.indices, "the windows may start at different places");
    for dim in 0..read.indices.len() {
        require!(
            read.extent(dim) == written.extent(dim),
            "the windows differ along dimension {dim}"
        );
        let is_dropped = written.along(dim).is_some() && read.along(dim).is_none();
        require!(!is_dropped, "the read drops dimension {dim}");
    }

    // The repeats become leading dimensions, and the transposition puts them in their places.
    let num_repeats = read.map.num_results() - written.map.num_results();
    let mut repeats = Vec::new();
    let mut permutation = Vec::new();
    for (index, size) in read.map.results().iter().zip(dims(read.vector)) {
        if let Some(own) = index.as_dim().and_then(|dim| written.along(dim)) {
            permutation.push((num_repeats + own) as i64);
        } else {
            permutation.push(repeats.len() as i64);
            repeats.push(size);
        }
    }
    let ty = vector_of(&[repeats, dims(written.vector)].concat(), element);
    let repeated = Broadcast::create(rw, write.value_to_store(rw), ty).vector(rw);
    let transpose = Transpose::build(rw, repeated, &permutation);
    rw.replace_op_with(op, transpose);
    Ok(())
}

/// A write skips an earlier write to the tensor that it overwrites. Writes between the two must
/// touch other elements, and nothing else may see their results, which change.
#[pattern(canonicalizes)]
fn skip_overwritten_write(write: TransferWrite, rw: &mut Rewriter) -> Matched {
    let access = write.access(rw);
    let mut later = write;
    for _ in 0..MAX_CHAIN {
        let tensor = later.base(rw);
        let earlier =
            tensor.defined_by::<TransferWrite>(rw).ok_or("no earlier write is overwritten")?;
        let touched = earlier.access(rw);
        if access.covers(&touched) {
            later.set_base(rw, earlier.base(rw));
            return Ok(());
        }
        require!(touched.is_disjoint_from(rw, &access), "an earlier write may overlap it in part");
        require!(tensor.has_one_use(rw), "the result of an earlier write has other uses");
        later = earlier;
    }
    Err(refusal!("the chain of writes is too long"))
}

/// A write to a tensor whose sizes were cast away writes to the original, and casts the result.
#[pattern(canonicalizes)]
fn write_before_cast(write: TransferWrite, rw: &mut Rewriter) -> Matched {
    require!(enclosing_mask(rw, *write).is_none(), "it is in a vector.mask");
    tensor::absorb_operand_casts(rw, *write)
}

/// Where all of a tensor is written only for its corner to be inserted into another, writes
/// straight to a slice of that other tensor. The first then needs no buffer.
#[pattern(canonicalizes)]
fn write_to_final_place(write: TransferWrite, rw: &mut Rewriter) -> Matched {
    let written = write.result(rw).ok_or("it writes to a memref")?;
    let corner = written.only_user(rw).and_then(|user| user.cast::<tensor::ExtractSlice>(rw));
    let corner = corner.ok_or("the result is not just sliced")?;
    let part = corner.part(rw);
    let insert = part.only_user(rw).and_then(|user| user.cast::<tensor::InsertSlice>(rw));
    let insert =
        insert.filter(|it| it.source(rw) == part).ok_or("the slice is not just inserted")?;

    let access = write.access(rw);
    let ty = written.ty(rw);
    let is_filled = |(dim, &size): (usize, &i64)| {
        access.along(dim).is_some()
            && access.extent(dim) == Dim { size, is_scalable: false }
            && access.indices[dim].constant_int(rw) == Some(0)
    };
    require!(!access.is_masked(), "the write is masked");
    require!(
        access.vector.element_type() == ty.element_type(),
        "the vector has other elements than the tensor"
    );
    require!(sizes(ty).iter().enumerate().all(is_filled), "some of the tensor is not written");
    let from = corner.slice(rw);
    let to = insert.slice(rw);
    require!(part.ty(rw).rank() == ty.rank(), "the slice drops dimensions");
    require!(all_equal_to(rw, &from.offsets, 0), "the slice does not start at the origin");
    require!(from.has_unit_strides(rw) && to.has_unit_strides(rw), "a stride is not 1");
    require!(same_indices(rw, &from.sizes, &to.sizes), "the two slices may differ in size");

    rw.set_insertion_point(InsertPoint::Before(*insert));
    let place = tensor::ExtractSlice::build_as(rw, insert.dest(rw), &to, part.ty(rw)).part(rw);
    let in_bounds = vec![Bool(false); access.in_bounds.len()];
    let vector = write.value_to_store(rw);
    let direct =
        TransferWrite::create(rw, vector, place, &access.indices, access.map, None, in_bounds);
    insert.set_source(rw, direct.result(rw).expect("a write to a tensor has a result"));
    Ok(())
}
