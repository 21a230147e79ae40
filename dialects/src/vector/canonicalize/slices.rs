//! Simplifying strided slices and shuffles.

use std::iter::successors;

use transform_ir::prelude::*;

use super::insert::constant_to_change;
use super::masks::slice_of_mask;
use super::{
    MAX_CHAIN, flat_index, listed_count, position_of, repeated_scalar, replace, reshaped_uniform,
    sizes,
};
use crate::ub;
use crate::vector::types::dims;
use crate::vector::{
    Broadcast, Extract, ExtractStridedSlice, InsertStridedSlice, Interleave, ShapeCast, Shuffle,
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
        let (offsets, extents) = (self.all_offsets(ir), sizes(self.result(ir).ty(ir)));
        let insertion = |vector: Value| vector.defined_by::<InsertStridedSlice>(ir);
        let chain = successors(insertion(self.source(ir)), |op| insertion(op.dest(ir)));
        for insert in chain.take(MAX_CHAIN) {
            let value = insert.value_to_store(ir);
            let written = Some(sizes(value.ty(ir))).filter(|it| it.len() == extents.len())?;
            let starts: Vec<i64> =
                offsets.iter().zip(insert.offsets(ir)).map(|(a, b)| a - b).collect();
            let mut spans =
                (0..starts.len()).map(|it| (starts[it], starts[it] + extents[it], written[it]));
            if spans.clone().all(|(start, end, size)| start >= 0 && end <= size) {
                return Some((value, starts));
            }
            spans.find(|&(start, end, size)| end <= 0 || start >= size)?;
        }
        None
    }

    /// Slices the source of a broadcast, and broadcasts that.
    fn move_before_broadcast(self, rw: &mut Rewriter) -> Option<Value> {
        let mut source = self.source(rw).defined_by::<Broadcast>(rw)?.source(rw);
        let (from, ty, offsets) = (source.ty(rw), self.result(rw).ty(rw), self.all_offsets(rw));
        let added = offsets.len() - sizes(from).len();
        let kept = |(dim, &size): (usize, &i64)| match size {
            1 => (0, 1),
            _ => (offsets[added + dim], sizes(ty)[added + dim]),
        };
        let (starts, extents): (Vec<_>, Vec<_>) = sizes(from).iter().enumerate().map(kept).unzip();
        if extents != sizes(from) {
            let part = Type::scalable_vector(&extents, from.scalable_dims(), from.element_type());
            let strides = vec![1; starts.len()];
            source = Self::create(rw, source, starts, extents, strides, part).result(rw);
        }
        Some(Broadcast::create(rw, source, ty).vector(rw))
    }

    /// Reads a slice that is a whole inner vector with a `vector.extract`.
    fn extract_inner_vector(self, rw: &mut Rewriter) -> Option<Value> {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        let (whole, part) = (sizes(source.ty(rw)), sizes(ty));
        let sliced = (0..whole.len()).rfind(|&dim| whole[dim] != part[dim])? + 1;
        if sliced == whole.len() || ty.is_scalable() || part[..sliced].iter().any(|&size| size != 1)
        {
            return None;
        }
        let ones = part.iter().take_while(|&&size| size == 1).count();
        let position = &self.all_offsets(rw)[..ones.min(whole.len() - 1)];

        let inner = Extract::build(rw, source, position).result(rw);
        Some(ShapeCast::create(rw, inner, ty).result(rw))
    }
}

impl Fold for ExtractStridedSlice {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        if source.ty(rw) == ty {
            return source.into();
        }
        if let Some((inserted, mut offsets)) = self.inserted_source(rw) {
            let extents = sizes(ty);
            if extents[self.offsets(rw).len()..] == sizes(inserted.ty(rw))[self.offsets(rw).len()..]
            {
                offsets.truncate(self.offsets(rw).len());
                rw.set_operand(**self, 0, inserted);
                self.set_offsets(rw, offsets);
                return FoldResult::InPlace;
            }
        }
        reshaped_uniform(constants[0], ty)
            .or_else(|| self.part_of_constant(rw, constants[0]?))
            .into()
    }
}

impl Canonicalize for ExtractStridedSlice {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (source, ty, offsets) = (self.source(rw), self.result(rw).ty(rw), self.all_offsets(rw));
        let simpler = slice_of_mask(rw, source, &offsets, ty)
            .or_else(|| self.move_before_broadcast(rw))
            .or_else(|| self.extract_inner_vector(rw));
        replace(rw, **self, simpler)
    }
}

impl InsertStridedSlice {
    /// Whether the destination already holds the value at that place.
    fn changes_nothing(self, ir: &Ir) -> bool {
        let (value, dest) = (self.value_to_store(ir), self.dest(ir));
        let writes_back = value.defined_by::<ExtractStridedSlice>(ir).is_some_and(|slice| {
            slice.source(ir) == dest && slice.all_offsets(ir) == self.offsets(ir)
        });
        let scalar = repeated_scalar(ir, value);
        writes_back || scalar.is_some() && scalar == repeated_scalar(ir, dest)
    }

    fn changed_constant(self, ir: &Ir, value: Attr) -> Option<Attr> {
        let (mut elements, ty) = (constant_to_change(ir, self.dest(ir))?, self.dest(ir).ty(ir));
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

    fn is_interleaving(self, ir: &Ir) -> bool {
        let (ty, mask) = (self.v1(ir).ty(ir), self.mask(ir));
        let rows = mask.len() as i64 / 2;
        ty == self.v2(ir).ty(ir)
            && dims(ty).len() == 1
            && self.first_rows(ir) == Some(rows)
            && mask.iter().copied().eq((0..rows).flat_map(|row| [row, rows + row]))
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

impl Canonicalize for Shuffle {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (first, second, ty) = (self.v1(rw), self.v2(rw), self.vector(rw).ty(rw));
        let scalar =
            repeated_scalar(rw, first).filter(|&it| Some(it) == repeated_scalar(rw, second));
        let only_element = match (self.first_rows(rw), self.mask(rw)) {
            (None, &[index]) => Some(if index == 0 { first } else { second }),
            _ => None,
        };
        let simpler = match scalar.or(only_element) {
            Some(repeated) => Some(Broadcast::create(rw, repeated, ty).vector(rw)),
            None => {
                self.is_interleaving(rw).then(|| Interleave::create(rw, first, second).result(rw))
            }
        };
        replace(rw, **self, simpler)
    }
}
