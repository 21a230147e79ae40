//! Finding where the part that a `vector.extract` reads comes from.

use std::iter::successors;

use transform_ir::prelude::*;

use super::masks::extract_from_mask;
use super::shapes::broadcast_source;
use super::{
    MAX_CHAIN, flat_index, flat_range, is_broadcastable, is_known, position_of, replace,
    reshaped_uniform, sizes,
};
use crate::slice::{mixed_list, split_mixed_list};
use crate::ub;
use crate::vector::position::POISON_INDEX;
use crate::vector::types::{dims, vector_or_scalar};
use crate::vector::{
    Broadcast, Extract, ExtractStridedSlice, FromElements, Insert, InsertStridedSlice, ShapeCast,
    Shuffle, Transpose,
};

/// The element or inner vector of `vector` at a known position.
#[derive(Clone)]
struct Part {
    vector: Value,
    position: Vec<i64>,
}

/// The type of what lies `depth` indices deep in `vector`.
pub(super) fn part_type(vector: Type, depth: usize) -> Type {
    vector_or_scalar(&dims(vector)[depth..], vector.element_type())
}

impl Part {
    /// The same elements in an operand of the op that defines the vector.
    fn earlier(&self, ir: &Ir) -> Option<Part> {
        let op = self.vector.defining_op(ir)?;
        (op.cast(ir).and_then(|op| self.before_insert(ir, op)))
            .or_else(|| self.before_extract(ir, op.cast(ir)?))
            .or_else(|| self.before_transpose(ir, op.cast(ir)?))
            .or_else(|| self.before_shape_cast(ir, op.cast(ir)?))
            .or_else(|| self.before_shuffle(ir, op.cast(ir)?))
            .or_else(|| self.before_slice(ir, op.cast(ir)?))
            .or_else(|| self.before_slice_insertion(ir, op.cast(ir)?))
    }

    fn moved_to(&self, vector: Value) -> Part {
        Part { vector, position: self.position.clone() }
    }

    fn before_insert(&self, ir: &Ir, insert: Insert) -> Option<Part> {
        let written = insert.known_position(ir)?;
        if written.iter().zip(&self.position).any(|(a, b)| a != b) {
            return Some(self.moved_to(insert.dest(ir)));
        }
        let position = self.position.get(written.len()..)?.to_vec();
        Some(Part { vector: insert.value_to_store(ir), position })
    }

    fn before_extract(&self, ir: &Ir, extract: Extract) -> Option<Part> {
        let position = [extract.known_position(ir)?, &self.position].concat();
        Some(Part { vector: extract.source(ir), position })
    }

    fn before_transpose(&self, ir: &Ir, transpose: Transpose) -> Option<Part> {
        let (permutation, depth) = (transpose.permutation(ir), self.position.len());
        if (depth..permutation.len()).any(|dim| permutation[dim] != dim as i64) {
            return None;
        }
        let mut part = self.moved_to(transpose.vector(ir));
        for (&dim, &index) in permutation.iter().zip(&self.position) {
            part.position[dim as usize] = index;
        }
        Some(part)
    }

    fn before_shape_cast(&self, ir: &Ir, cast: ShapeCast) -> Option<Part> {
        let (vector, depth) = (cast.source(ir), self.position.len());
        let (from, to) = (dims(vector.ty(ir)), dims(self.vector.ty(ir)));
        let outer = from.strip_suffix(&to[depth..])?;
        if outer.iter().chain(&to[..depth]).any(|dim| dim.is_scalable) {
            return None;
        }
        let flat = flat_index(&self.position, &sizes(self.vector.ty(ir))[..depth])?;
        Some(Part { vector, position: position_of(flat, &sizes(vector.ty(ir))[..outer.len()]) })
    }

    fn before_shuffle(&self, ir: &Ir, shuffle: Shuffle) -> Option<Part> {
        let (&[index], &[length]) = (&self.position[..], sizes(shuffle.v1(ir).ty(ir))) else {
            return None;
        };
        match shuffle.mask(ir)[index as usize] {
            ..0 => None,
            index if index < length => Some(Part { vector: shuffle.v1(ir), position: vec![index] }),
            index => Some(Part { vector: shuffle.v2(ir), position: vec![index - length] }),
        }
    }

    fn before_slice(&self, ir: &Ir, slice: ExtractStridedSlice) -> Option<Part> {
        let mut part = self.moved_to(slice.source(ir));
        part.position.iter_mut().zip(slice.offsets(ir)).for_each(|(index, start)| *index += start);
        let inner = |vector: Value| &sizes(vector.ty(ir))[self.position.len()..];
        (inner(part.vector) == inner(self.vector)).then_some(part)
    }

    fn before_slice_insertion(&self, ir: &Ir, insert: InsertStridedSlice) -> Option<Part> {
        let (vector, offsets) = (insert.value_to_store(ir), insert.offsets(ir));
        let missing = offsets.len() - sizes(vector.ty(ir)).len();
        let extents = [&vec![1; missing], sizes(vector.ty(ir))].concat();
        let relative: Vec<i64> = self.position.iter().zip(offsets).map(|(a, b)| a - b).collect();
        if relative.iter().zip(&extents).any(|(index, &extent)| !(0..extent).contains(index)) {
            return Some(self.moved_to(insert.dest(ir)));
        }
        let position = relative.get(missing..)?.to_vec();
        let is_covered = extents[relative.len()..] == sizes(self.vector.ty(ir))[relative.len()..];
        is_covered.then_some(Part { vector, position })
    }
}

/// Moves the constant operands of a position in a vector of type `whole` into its attribute.
/// They follow `leading` other operands.
pub(super) fn fold_position(rw: &mut Rewriter, op: Op, leading: usize, whole: Type) -> bool {
    let statics = op.attr(rw, "static_position").and_then(Attr::as_i64_array).unwrap_or_default();
    let old = mixed_list(statics, &op.operands(rw)[leading..]);
    let fold = |(&index, &size): (&OpFoldResult, &i64)| {
        let inside = index.constant_int(rw).filter(|index| (POISON_INDEX..size).contains(index));
        inside.map_or(index, OpFoldResult::index)
    };
    let new: Vec<OpFoldResult> = old.iter().zip(sizes(whole)).map(fold).collect();
    if new != old {
        let others = op.operands(rw)[..leading].to_vec();
        set_position(rw, op, &others, &new);
    }
    new != old
}

fn set_position(rw: &mut Rewriter, op: Op, leading: &[Value], position: &[OpFoldResult]) {
    let (statics, dynamics) = split_mixed_list(position);
    rw.set_operands(op, &[leading, &dynamics].concat());
    rw.set_attr(op, "static_position", Attr::i64_array(&statics));
}

impl Extract {
    /// Whether the result is the part itself, and not a vector of one element that stands for it.
    fn is_exact(self, ir: &Ir) -> bool {
        let depth = self.static_position(ir).len();
        self.result(ir).ty(ir) == part_type(self.source(ir).ty(ir), depth)
    }

    pub(super) fn known_position(self, ir: &Ir) -> Option<&'static [i64]> {
        Some(self.static_position(ir)).filter(|position| is_known(position) && self.is_exact(ir))
    }

    /// The row-major numbers of the elements that are read.
    fn flat_range(self, ir: &Ir) -> Option<std::ops::Range<usize>> {
        flat_range(self.known_position(ir)?, self.source(ir).ty(ir), self.result(ir).ty(ir))
    }

    fn part_of_constant(self, ir: &Ir, constant: Attr) -> Option<Attr> {
        let elements = self.flat_range(ir)?.map(|index| constant.dense_element(index));
        let (elements, ty) = (elements.collect::<Option<Vec<_>>>()?, self.result(ir).ty(ir));
        Some(if ty.is_vector() { Attr::dense(ty, &elements) } else { elements[0] })
    }

    fn listed_elements(self, ir: &Ir) -> Option<&[Value]> {
        self.source(ir).defined_by::<FromElements>(ir)?.elements(ir).get(self.flat_range(ir)?)
    }

    /// The same elements in the earliest vector that is known to hold them.
    fn origin(self, ir: &Ir) -> Option<(Value, Vec<OpFoldResult>)> {
        let part = Part { vector: self.source(ir), position: self.known_position(ir)?.to_vec() };
        let earlier = |part: &Part| part.earlier(ir).filter(|it| it.vector != part.vector);
        let origin = successors(earlier(&part), earlier).take(MAX_CHAIN).last()?;
        Some((origin.vector, origin.position.into_iter().map(OpFoldResult::index).collect()))
    }

    /// The same elements in the source of a broadcast.
    fn before_broadcast(self, ir: &Ir) -> Option<(Value, Vec<OpFoldResult>)> {
        let source = broadcast_source(ir, self.source(ir)).filter(|_| self.is_exact(ir))?;
        let source_dims = dims(source.ty(ir));
        let outer = source_dims.strip_suffix(&dims(self.result(ir).ty(ir))[..])?;
        let position = mixed_list(self.static_position(ir), self.dynamic_position(ir));
        let indices = position[position.len() - outer.len()..].iter().zip(outer);
        let first = OpFoldResult::index(0);
        Some((source, indices.map(|(&it, dim)| if dim.is_one() { first } else { it }).collect()))
    }
}

impl Fold for Extract {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        if self.static_position(rw).is_empty() && source.ty(rw) == ty {
            return source.into();
        }
        if self.static_position(rw).contains(&POISON_INDEX) {
            return ub::poison().into();
        }
        if let Some(constant) =
            reshaped_uniform(constants[0], ty).or_else(|| self.part_of_constant(rw, constants[0]?))
        {
            return constant.into();
        }
        if fold_position(rw, **self, 1, source.ty(rw)) {
            return FoldResult::InPlace;
        }
        if let Some(&[element]) = self.listed_elements(rw).filter(|_| !ty.is_vector()) {
            return element.into();
        }
        match self.before_broadcast(rw).or_else(|| self.origin(rw)) {
            None => FoldResult::Unchanged,
            Some((whole, position)) if position.is_empty() && whole.ty(rw) == ty => whole.into(),
            Some((vector, position)) => {
                set_position(rw, **self, &[vector], &position);
                FoldResult::InPlace
            }
        }
    }
}

impl Canonicalize for Extract {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        if !ty.is_vector() || !self.is_exact(rw) {
            return false;
        }
        let repeated = broadcast_source(rw, source).filter(|it| is_broadcastable(it.ty(rw), ty));
        let is_whole =
            dims(source.ty(rw))[..self.static_position(rw).len()].iter().all(|dim| dim.is_one());
        let simpler = if let Some(repeated) = repeated {
            Some(Broadcast::create(rw, repeated, ty).vector(rw))
        } else if let Some(cast) = source.defined_by::<ShapeCast>(rw).filter(|_| is_whole) {
            let original = cast.source(rw);
            Some(ShapeCast::create(rw, original, ty).result(rw))
        } else if let Some(elements) = self.listed_elements(rw).map(<[Value]>::to_vec) {
            Some(FromElements::create(rw, &elements, ty).dest(rw))
        } else {
            extract_from_mask(rw, *self)
        };
        replace(rw, **self, simpler)
    }
}
