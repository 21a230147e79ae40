//! Simplifying `vector.insert` and chains of it.

use std::iter::successors;

use transform_ir::prelude::*;

use super::extract::{fold_position, part_type};
use super::{MAX_CHAIN, flat_range, is_known, is_number, listed_count, repeated_scalar, replace};
use crate::ub;
use crate::vector::position::POISON_INDEX;
use crate::vector::types::dims;
use crate::vector::{Broadcast, FromElements, Insert, ToElements};

/// The most elements of a constant that is copied with a change while the original stays in use.
const MAX_COPIED: usize = 256;

/// The elements of `dest`, if it is a constant that is cheap to replace with a changed one.
pub(super) fn constant_to_change(ir: &Ir, dest: Value) -> Option<Vec<Attr>> {
    listed_count(dest.ty(ir)).filter(|&count| count <= MAX_COPIED || dest.has_one_use(ir))?;
    dest.constant(ir)?.dense_elements()
}

impl Insert {
    /// The position, if it is constant and the value fills what lies there.
    pub(super) fn known_position(self, ir: &Ir) -> Option<&'static [i64]> {
        let position = self.static_position(ir);
        let part = part_type(self.dest(ir).ty(ir), position.len());
        (is_known(position) && self.value_to_store(ir).ty(ir) == part).then_some(position)
    }

    /// The row-major numbers of the elements that are written.
    fn flat_range(self, ir: &Ir) -> Option<std::ops::Range<usize>> {
        flat_range(self.known_position(ir)?, self.dest(ir).ty(ir), self.value_to_store(ir).ty(ir))
    }

    fn changed_constant(self, ir: &Ir, value: Attr) -> Option<Attr> {
        let (mut elements, range) = (constant_to_change(ir, self.dest(ir))?, self.flat_range(ir)?);
        elements
            .splice(range, if is_number(value) { vec![value] } else { value.dense_elements()? });
        Some(Attr::dense(self.dest(ir).ty(ir), &elements))
    }

    /// The destination without an insertion that this one overwrites.
    fn dest_before_overwritten(self, ir: &Ir) -> Option<Value> {
        let earlier = self.dest(ir).defined_by::<Insert>(ir)?;
        let is_same_place = earlier.static_position(ir) == self.static_position(ir)
            && earlier.dynamic_position(ir) == self.dynamic_position(ir);
        is_same_place.then(|| earlier.dest(ir))
    }

    /// Lists the elements, if this op ends a chain of insertions that writes them all.
    fn list_elements(self, rw: &mut Rewriter) -> Option<Value> {
        let (result, ty) = (self.result(rw), self.result(rw).ty(rw));
        let continues = |user: Op| user.cast::<Insert>(rw).is_some_and(|it| it.dest(rw) == result);
        if result.users(rw).any(continues) {
            return None;
        }
        let earlier = |op: &Insert| {
            Some(op.dest(rw)).filter(|dest| dest.has_one_use(rw))?.defined_by::<Insert>(rw)
        };
        // For each element, the last value that is written over it, and its place in that value.
        let mut origins = vec![None; listed_count(ty)?];
        let (mut unwritten, mut values) = (origins.len(), Vec::new());
        for op in successors(Some(self), earlier).take(MAX_CHAIN) {
            for (place, origin) in origins[op.flat_range(rw)?].iter_mut().enumerate() {
                unwritten -= usize::from(origin.is_none());
                origin.get_or_insert((values.len(), place));
            }
            values.push(op.value_to_store(rw));
            if unwritten == 0 {
                break;
            }
        }
        let origins: Vec<(usize, usize)> = origins.into_iter().collect::<Option<_>>()?;
        let mut scalars = vec![Vec::new(); values.len()];
        for (scalars, &value) in scalars.iter_mut().zip(&values).rev() {
            *scalars = match value.ty(rw).is_vector() {
                true => ToElements::create(rw, value).results(rw).to_vec(),
                false => vec![value],
            };
        }
        let elements: Vec<Value> = origins.iter().map(|&(op, place)| scalars[op][place]).collect();
        Some(FromElements::create(rw, &elements, ty).dest(rw))
    }
}

impl Fold for Insert {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (value, ty) = (self.value_to_store(rw), self.dest(rw).ty(rw));
        if self.static_position(rw).is_empty() && value.ty(rw) == ty {
            return value.into();
        }
        if self.static_position(rw).contains(&POISON_INDEX) {
            return ub::poison().into();
        }
        if let Some(original) = self.dest_before_overwritten(rw) {
            rw.set_operand(**self, 1, original);
            return FoldResult::InPlace;
        }
        if fold_position(rw, **self, 2, ty) {
            return FoldResult::InPlace;
        }
        constants[0].and_then(|value| self.changed_constant(rw, value)).into()
    }
}

impl Canonicalize for Insert {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (value, dest) = (self.value_to_store(rw), self.dest(rw));
        let fills_all = value.ty(rw).is_vector()
            && self.known_position(rw).is_some_and(|position| {
                let outer = &dims(dest.ty(rw))[..position.len()];
                outer.iter().all(|dim| dim.is_one())
            });
        let scalar = repeated_scalar(rw, value).filter(|&scalar| scalar != value);
        let simpler = if fills_all {
            let ty = dest.ty(rw);
            Some(Broadcast::create(rw, value, ty).vector(rw))
        } else if scalar.is_some() && scalar == repeated_scalar(rw, dest) {
            Some(dest)
        } else {
            self.list_elements(rw)
        };
        replace(rw, **self, simpler)
    }
}
