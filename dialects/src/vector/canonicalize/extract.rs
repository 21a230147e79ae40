//! Simplifying `vector.extract`.

use transform_ir::prelude::*;

use super::origin::{Part, moves_elements};
use super::shapes::broadcast_source;
use super::{
    flat_range, is_broadcastable, is_known, replace_with_broadcast, replace_with_shape_cast,
    reshaped_uniform, sizes,
};
use crate::ub;
use crate::vector::position::POISON_INDEX;
use crate::vector::types::{dims, is_exact_part};
use crate::vector::{Broadcast, Extract, FromElements, Insert, ShapeCast};

#[for_ops(Extract, Insert)]
impl Self {
    /// Moves the constant operands of the position, in a vector of type `whole`, into its attribute.
    pub(super) fn fold_position(self, rw: &mut Rewriter, whole: Type) -> bool {
        if self.dynamic_position(rw).is_empty() {
            return false;
        }
        let old = self.position(rw);
        let fold = |(&index, &size): (&OpFoldResult, &i64)| {
            let inside =
                index.constant_int(rw).filter(|index| (POISON_INDEX..size).contains(index));
            inside.map_or(index, OpFoldResult::index)
        };
        let new: Vec<OpFoldResult> = old.iter().zip(sizes(whole)).map(fold).collect();
        if new != old {
            self.set_position(rw, &new);
        }
        new != old
    }
}

impl Extract {
    /// Whether the result is the part itself, and not a vector of one element that stands for it.
    pub(super) fn is_exact(self, ir: &Ir) -> bool {
        let depth = self.static_position(ir).len();
        is_exact_part(self.source(ir).ty(ir), depth, self.result(ir).ty(ir))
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
        let elements: Vec<Attr> = elements.collect::<Option<_>>()?;
        let ty = self.result(ir).ty(ir);
        Some(if ty.is_vector() { Attr::dense(ty, &elements) } else { elements[0] })
    }

    fn listed_elements(self, ir: &Ir) -> Option<&[Value]> {
        self.source(ir).defined_by::<FromElements>(ir)?.elements(ir).get(self.flat_range(ir)?)
    }

    /// The same elements in the earliest vector that is known to hold them.
    fn origin(self, ir: &Ir) -> Option<(Value, Vec<OpFoldResult>)> {
        let part = Part { vector: self.source(ir), position: self.known_position(ir)?.into() };
        let origin = part.origin(ir)?;
        Some((origin.vector, origin.position.into_iter().map(OpFoldResult::index).collect()))
    }

    /// The same elements in the source of a broadcast.
    fn before_broadcast(self, ir: &Ir) -> Option<(Value, Vec<OpFoldResult>)> {
        let source = broadcast_source(ir, self.source(ir)).filter(|_| self.is_exact(ir))?;
        let source_dims = dims(source.ty(ir));
        let outer = source_dims.strip_suffix(&dims(self.result(ir).ty(ir))[..])?;
        let position = self.position(ir);
        let indices = position[position.len() - outer.len()..].iter().zip(outer);
        let first = OpFoldResult::index(0);
        Some((source, indices.map(|(&it, dim)| if dim.is_one() { first } else { it }).collect()))
    }
}

impl Fold for Extract {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        let position = self.static_position(rw);
        if position.is_empty() && source.ty(rw) == ty {
            return source.into();
        }
        if position.contains(&POISON_INDEX) {
            return ub::poison().into();
        }
        if let Some(constant) =
            reshaped_uniform(constants[0], ty).or_else(|| self.part_of_constant(rw, constants[0]?))
        {
            return constant.into();
        }
        if position.contains(&DYNAMIC) && self.fold_position(rw, source.ty(rw)) {
            return FoldResult::InPlace;
        }
        let Some(producer) = source.defining_op(rw) else { return FoldResult::Unchanged };
        if producer.is::<FromElements>(rw)
            && !ty.is_vector()
            && let Some(&[element]) = self.listed_elements(rw)
        {
            return element.into();
        }
        if !producer.is::<Broadcast>(rw) && !moves_elements(rw, producer) {
            return FoldResult::Unchanged;
        }
        match self.before_broadcast(rw).or_else(|| self.origin(rw)) {
            None => FoldResult::Unchanged,
            Some((whole, position)) if position.is_empty() && whole.ty(rw) == ty => whole.into(),
            Some((vector, position)) => {
                self.set_source(rw, vector);
                self.set_position(rw, &position);
                FoldResult::InPlace
            }
        }
    }
}

/// The type of the inner vector that `extract` reads.
pub(super) fn inner_vector_type(ir: &Ir, extract: Extract) -> Result<Type, Refusal> {
    let ty = extract.result(ir).ty(ir);
    require!(ty.is_vector() && extract.is_exact(ir), "it reads one element");
    Ok(ty)
}

/// An inner vector of a broadcast is a smaller broadcast.
#[pattern(canonicalizes)]
fn extract_from_broadcast(extract: Extract, rw: &mut Rewriter) -> Matched {
    let repeated = broadcast_source(rw, extract.source(rw)).ok_or("the source is no broadcast")?;
    let ty = inner_vector_type(rw, extract)?;
    require!(is_broadcastable(repeated.ty(rw), ty), "it reads only a part of what is repeated");
    replace_with_broadcast(rw, *extract, repeated)
}

/// Reading all the elements of a cast is another cast.
#[pattern(canonicalizes)]
fn extract_all_of_shape_cast(extract: Extract, rw: &mut Rewriter) -> Matched {
    let source = extract.source(rw);
    let cast = source.defined_by::<ShapeCast>(rw).ok_or("the source is no shape cast")?;
    inner_vector_type(rw, extract)?;
    let outer = &dims(source.ty(rw))[..extract.static_position(rw).len()];
    require!(outer.iter().all(|dim| dim.is_one()), "it leaves out some elements");
    replace_with_shape_cast(rw, *extract, cast.source(rw))
}

/// An inner vector of a list of elements is a shorter list.
#[pattern(canonicalizes)]
fn extract_from_list(extract: Extract, rw: &mut Rewriter) -> Matched {
    let elements = extract.listed_elements(rw).ok_or("it reads no known part of a list")?.to_vec();
    let ty = inner_vector_type(rw, extract)?;
    let list = FromElements::create(rw, &elements, ty);
    rw.replace_op_with(extract, list);
    Ok(())
}
