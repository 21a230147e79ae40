//! Simplifying `vector.insert` and chains of it.

use std::iter::successors;

use transform_ir::prelude::*;

use super::{
    MAX_CHAIN, common_scalar, flat_range, is_known, is_number, listed_count, replace_with_broadcast,
};
use crate::ub;
use crate::vector::position::POISON_INDEX;
use crate::vector::types::dims;
use crate::vector::types::is_exact_part;
use crate::vector::{FromElements, Insert, ToElements};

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
        let part = self.value_to_store(ir).ty(ir);
        let is_exact = is_exact_part(self.dest(ir).ty(ir), position.len(), part);
        (is_known(position) && is_exact).then_some(position)
    }

    /// The row-major numbers of the elements that are written.
    fn flat_range(self, ir: &Ir) -> Option<std::ops::Range<usize>> {
        flat_range(self.known_position(ir)?, self.dest(ir).ty(ir), self.value_to_store(ir).ty(ir))
    }

    fn changed_constant(self, ir: &Ir, value: Attr) -> Option<Attr> {
        let mut elements = constant_to_change(ir, self.dest(ir))?;
        let written = if is_number(value) { vec![value] } else { value.dense_elements()? };
        elements.splice(self.flat_range(ir)?, written);
        Some(Attr::dense(self.dest(ir).ty(ir), &elements))
    }

    /// The destination without an insertion that this one overwrites.
    fn dest_before_overwritten(self, ir: &Ir) -> Option<Value> {
        let earlier = self.dest(ir).defined_by::<Insert>(ir)?;
        let is_same_place = earlier.static_position(ir) == self.static_position(ir)
            && earlier.dynamic_position(ir) == self.dynamic_position(ir);
        is_same_place.then(|| earlier.dest(ir))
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
            self.set_dest(rw, original);
            return FoldResult::InPlace;
        }
        if self.fold_position(rw, ty) {
            return FoldResult::InPlace;
        }
        constants[0].and_then(|value| self.changed_constant(rw, value)).into()
    }
}

/// An insertion that fills its whole destination is a broadcast.
#[pattern(canonicalizes)]
fn insert_everything(insert: Insert, rw: &mut Rewriter) -> Matched {
    let value = insert.value_to_store(rw);
    require!(value.ty(rw).is_vector(), "it writes one element");
    let position = insert.known_position(rw).ok_or("the position is not constant")?;
    let outer = &dims(insert.dest(rw).ty(rw))[..position.len()];
    require!(outer.iter().all(|dim| dim.is_one()), "some of the destination stays");
    replace_with_broadcast(rw, *insert, value)
}

/// Inserting a broadcast of a scalar into a broadcast of that scalar changes nothing.
#[pattern(canonicalizes)]
fn insert_same_scalar(insert: Insert, rw: &mut Rewriter) -> Matched {
    let value = insert.value_to_store(rw);
    let dest = insert.dest(rw);
    require!(value.ty(rw).is_vector(), "it writes one element");
    common_scalar(rw, value, dest).ok_or("the operands do not repeat the same scalar")?;
    rw.replace_op(insert, &[dest]);
    Ok(())
}

/// A chain of insertions that writes every element is a list of those elements.
#[pattern(canonicalizes)]
fn list_inserted_elements(last: Insert, rw: &mut Rewriter) -> Matched {
    let result = last.result(rw);
    let ty = result.ty(rw);
    let continues = |user: Op| user.cast::<Insert>(rw).is_some_and(|it| it.dest(rw) == result);
    require!(!result.users(rw).any(continues), "the chain goes on");
    let count = listed_count(ty).ok_or("there are too many elements")?;

    // For each element: which of `values` is the last to be written over it, and its place there.
    let mut origins: Vec<Option<(usize, usize)>> = vec![None; count];
    let mut values = Vec::new();
    let mut unwritten = count;
    let earlier = |insert: &Insert| {
        Some(insert.dest(rw)).filter(|dest| dest.has_one_use(rw))?.defined_by::<Insert>(rw)
    };
    for insert in successors(Some(last), earlier).take(MAX_CHAIN) {
        let written = insert.flat_range(rw).ok_or("a position is not constant")?;
        for (place, origin) in origins[written].iter_mut().enumerate() {
            if origin.is_none() {
                *origin = Some((values.len(), place));
                unwritten -= 1;
            }
        }
        values.push(insert.value_to_store(rw));
        if unwritten == 0 {
            break;
        }
    }
    require!(unwritten == 0, "{unwritten} elements are not written");

    let mut scalars = vec![Vec::new(); values.len()];
    for (scalars, &value) in scalars.iter_mut().zip(&values).rev() {
        if value.ty(rw).is_vector() {
            *scalars = ToElements::create(rw, value).results(rw).to_vec();
        } else {
            scalars.push(value);
        }
    }
    let elements: Vec<Value> =
        origins.into_iter().flatten().map(|(value, place)| scalars[value][place]).collect();
    let list = FromElements::create(rw, &elements, ty);
    rw.replace_op_with(last, list);
    Ok(())
}
