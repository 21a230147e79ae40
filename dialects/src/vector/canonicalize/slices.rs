//! Simplifying strided slices and shuffles.

use std::iter::successors;

use transform_ir::prelude::*;

use super::insert::constant_to_change;
use super::{
    MAX_CHAIN, common_scalar, flat_index, listed_count, position_of, replace_with_broadcast,
    replace_with_shape_cast, reshaped_uniform, sizes,
};
use crate::ub;
use crate::vector::{
    Broadcast, Extract, ExtractStridedSlice, InsertStridedSlice, Interleave, Shuffle,
};

/// The row-major numbers, in a vector of type `whole`, of the box of type `part` at `offsets`.
fn box_elements(whole: Type, part: Type, offsets: &[i64]) -> Option<Vec<usize>> {
    let element = |flat: usize| {
        let mut position = offsets.to_vec();
        let within = position_of(flat as i64, sizes(part));
        position.iter_mut().rev().zip(within.iter().rev()).for_each(|(index, step)| *index += step);
        Some(flat_index(&position, sizes(whole))? as usize)
    };
    (0..listed_count(part)?).map(element).collect()
}

impl ExtractStridedSlice {
    /// The offset along every dimension, those that the attribute leaves out included.
    fn all_offsets(self, ir: &Ir) -> Vec<i64> {
        let mut offsets = self.offsets(ir);
        offsets.resize(sizes(self.source(ir).ty(ir)).len(), 0);
        offsets
    }

    fn part_of_constant(self, ir: &Ir, constant: Attr) -> Option<Attr> {
        let ty = self.result(ir).ty(ir);
        let indices = box_elements(self.source(ir).ty(ir), ty, &self.all_offsets(ir))?;
        let elements = indices.into_iter().map(|index| constant.dense_element(index));
        Some(Attr::dense(ty, &elements.collect::<Option<Vec<_>>>()?))
    }

    /// The inserted vector that holds all of the slice, and the offsets of the slice in it.
    fn inserted_source(self, ir: &Ir) -> Option<(Value, Vec<i64>)> {
        let offsets = self.all_offsets(ir);
        let extents = sizes(self.result(ir).ty(ir));
        let insertion = |vector: Value| vector.defined_by::<InsertStridedSlice>(ir);
        let chain = successors(insertion(self.source(ir)), |op| insertion(op.dest(ir)));
        for insert in chain.take(MAX_CHAIN) {
            let value = insert.value_to_store(ir);
            let written = Some(sizes(value.ty(ir))).filter(|it| it.len() == extents.len())?;
            let starts: Vec<i64> =
                offsets.iter().zip(insert.offsets(ir)).map(|(a, b)| a - b).collect();
            let is_within =
                |dim: usize| starts[dim] >= 0 && starts[dim] + extents[dim] <= written[dim];
            let is_apart =
                |dim: usize| starts[dim] + extents[dim] <= 0 || starts[dim] >= written[dim];
            if (0..starts.len()).all(is_within) {
                return Some((value, starts));
            }
            if !(0..starts.len()).any(is_apart) {
                return None;
            }
        }
        None
    }
}

impl Fold for ExtractStridedSlice {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        if source.ty(rw) == ty {
            return source.into();
        }
        if let Some((inserted, mut offsets)) = self.inserted_source(rw) {
            let listed = self.offsets(rw).len();
            if sizes(ty)[listed..] == sizes(inserted.ty(rw))[listed..] {
                offsets.truncate(listed);
                self.set_source(rw, inserted);
                self.set_offsets(rw, offsets);
                return FoldResult::InPlace;
            }
        }
        reshaped_uniform(constants[0], ty)
            .or_else(|| self.part_of_constant(rw, constants[0]?))
            .into()
    }
}

/// A slice of a broadcast is a broadcast of a slice.
#[pattern(canonicalizes)]
fn slice_of_broadcast(slice: ExtractStridedSlice, rw: &mut Rewriter) -> Matched {
    let broadcast =
        slice.source(rw).defined_by::<Broadcast>(rw).ok_or("the source is no broadcast")?;
    let mut source = broadcast.source(rw);
    let own = sizes(source.ty(rw));
    let offsets = slice.all_offsets(rw);
    let part = sizes(slice.result(rw).ty(rw));
    let added = offsets.len() - own.len();
    let kept = |(dim, &size): (usize, &i64)| match size {
        1 => (0, 1),
        _ => (offsets[added + dim], part[added + dim]),
    };
    let (starts, extents): (Vec<_>, Vec<_>) = own.iter().enumerate().map(kept).unzip();
    if extents != own {
        source = ExtractStridedSlice::build(rw, source, &starts, &extents).result(rw);
    }
    replace_with_broadcast(rw, *slice, source)
}

/// A slice that is a whole inner vector is read with a `vector.extract`.
#[pattern(canonicalizes)]
fn slice_of_inner_vector(slice: ExtractStridedSlice, rw: &mut Rewriter) -> Matched {
    let source = slice.source(rw);
    let ty = slice.result(rw).ty(rw);
    require!(!ty.is_scalable(), "the slice is scalable");
    let whole = sizes(source.ty(rw));
    let part = sizes(ty);
    let last_cut =
        (0..whole.len()).rfind(|&dim| whole[dim] != part[dim]).ok_or("nothing is cut")?;
    require!(last_cut + 1 < whole.len(), "the innermost dimension is cut");
    let ones = part.iter().take_while(|&&size| size == 1).count();
    require!(ones > last_cut, "it takes several inner vectors");

    // Indexing further dimensions of size 1 leaves less for the cast to do.
    let offsets = slice.offsets(rw);
    let depth = ones.min(offsets.len() - 1).max(last_cut + 1);
    let inner = Extract::build(rw, source, &offsets[..depth]).result(rw);
    replace_with_shape_cast(rw, *slice, inner)
}

impl InsertStridedSlice {
    /// Whether the destination already holds the value at that place.
    fn changes_nothing(self, ir: &Ir) -> bool {
        let (value, dest) = (self.value_to_store(ir), self.dest(ir));
        let writes_back = value.defined_by::<ExtractStridedSlice>(ir).is_some_and(|slice| {
            slice.source(ir) == dest && slice.all_offsets(ir) == self.offsets(ir)
        });
        writes_back || common_scalar(ir, value, dest).is_some()
    }

    fn changed_constant(self, ir: &Ir, value: Attr) -> Option<Attr> {
        let mut elements = constant_to_change(ir, self.dest(ir))?;
        let ty = self.dest(ir).ty(ir);
        let indices = box_elements(ty, self.value_to_store(ir).ty(ir), &self.offsets(ir))?;
        for (index, element) in indices.into_iter().zip(value.dense_elements()?) {
            elements[index] = element;
        }
        Some(Attr::dense(ty, &elements))
    }
}

impl Fold for InsertStridedSlice {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (value, dest) = (self.value_to_store(rw), self.dest(rw));
        if value.ty(rw) == dest.ty(rw) {
            return value.into();
        }
        if self.changes_nothing(rw) {
            return dest.into();
        }
        constants[0].and_then(|value| self.changed_constant(rw, value)).into()
    }
}

impl Shuffle {
    /// The number of rows of the first operand, unless it has rank 0.
    fn first_rows(self, ir: &Ir) -> Option<i64> {
        sizes(self.v1(ir).ty(ir)).first().copied()
    }

    /// The operand whose rows are all picked, in order.
    fn copied_operand(self, ir: &Ir) -> Option<Value> {
        let (mask, ty) = (self.mask(ir), self.vector(ir).ty(ir));
        let is_copied = |&(operand, start): &(Value, i64)| {
            operand.ty(ir) == ty
                && mask.iter().zip(0..).all(|(&index, row)| start.checked_add(row) == Some(index))
        };
        let operands = [(self.v1(ir), 0), (self.v2(ir), self.first_rows(ir)?)];
        operands.into_iter().find(is_copied).map(|(operand, _)| operand)
    }

    fn picked_constants(self, ir: &Ir, first: Attr, second: Attr) -> Option<Attr> {
        if ub::is_poison(first) && ub::is_poison(second) {
            return Some(first);
        }
        let (ty, rows) = (self.vector(ir).ty(ir), self.first_rows(ir)?);
        let element = |constant: Attr, index: i64| {
            constant.as_splat().or_else(|| constant.dense_element(usize::try_from(index).ok()?))
        };
        // Any element may stand for poison.
        let any = element(first, 0).or(element(second, 0)).filter(|_| ty.rank() == Some(1))?;
        let pick = |&index: &i64| {
            let (constant, row) =
                if index < rows { (first, index) } else { (second, index - rows) };
            if index < 0 || ub::is_poison(constant) { Some(any) } else { element(constant, row) }
        };
        Some(Attr::dense(ty, &self.mask(ir).iter().map(pick).collect::<Option<Vec<_>>>()?))
    }
}

impl Fold for Shuffle {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        match (self.copied_operand(rw), constants) {
            (Some(operand), _) => operand.into(),
            (None, &[Some(first), Some(second)]) => self.picked_constants(rw, first, second).into(),
            _ => FoldResult::Unchanged,
        }
    }
}

/// A shuffle of one scalar's broadcasts is a broadcast of it.
#[pattern(canonicalizes)]
fn shuffle_of_one_scalar(shuffle: Shuffle, rw: &mut Rewriter) -> Matched {
    let scalar = common_scalar(rw, shuffle.v1(rw), shuffle.v2(rw));
    replace_with_broadcast(
        rw,
        *shuffle,
        scalar.ok_or("the operands do not repeat the same scalar")?,
    )
}

/// Picking one of two vectors of rank 0 is a broadcast of it.
#[pattern(canonicalizes)]
fn shuffle_to_one_element(shuffle: Shuffle, rw: &mut Rewriter) -> Matched {
    require!(shuffle.first_rows(rw).is_none(), "the operands have dimensions");
    let &[index] = shuffle.mask(rw) else { return Err(refusal!("it picks several elements")) };
    let picked = if index == 0 { shuffle.v1(rw) } else { shuffle.v2(rw) };
    replace_with_broadcast(rw, *shuffle, picked)
}

/// A shuffle that alternates the elements of its operands is a `vector.interleave`.
#[pattern(canonicalizes)]
fn shuffle_to_interleave(shuffle: Shuffle, rw: &mut Rewriter) -> Matched {
    let first = shuffle.v1(rw);
    let second = shuffle.v2(rw);
    require!(first.ty(rw) == second.ty(rw), "the operands differ in length");
    require!(sizes(first.ty(rw)).len() <= 1, "it picks rows, not elements");
    let length = shuffle.first_rows(rw).unwrap_or(1);
    let alternating = (0..length).flat_map(|index| [index, length.saturating_add(index)]);
    require!(shuffle.mask(rw).iter().copied().eq(alternating), "the elements do not alternate");
    let interleave = Interleave::create(rw, first, second);
    rw.replace_op_with(shuffle, interleave);
    Ok(())
}
