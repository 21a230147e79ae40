//! Simplifying the ops that list a vector's elements.

use transform_ir::prelude::*;

use super::{
    flat_index, is_known, is_number, listed_count, position_of, repeated_scalar,
    replace_with_broadcast, replace_with_shape_cast, sizes,
};
use crate::vector::{Broadcast, Extract, FromElements, ToElements};

impl FromElements {
    /// The vector that was taken apart into just these elements.
    fn taken_from(self, ir: &Ir) -> Option<Value> {
        let elements = self.elements(ir);
        let list = elements[0].defined_by::<ToElements>(ir)?;
        list.results(ir).eq(elements.iter().copied()).then(|| list.source(ir))
    }

    /// The vector, and the position in it, of the part whose elements were extracted in order.
    fn extracted_from(self, ir: &Ir) -> Option<(Value, &'static [i64])> {
        let elements = self.elements(ir);
        let first = elements[0].defined_by::<Extract>(ir)?;
        let source = first.source(ir);
        let shape = Some(source.ty(ir)).filter(|ty| !ty.is_scalable()).map(sizes)?;
        let flat = |element: &Value| {
            let op = element.defined_by::<Extract>(ir).filter(|op| op.source(ir) == source)?;
            flat_index(Some(op.static_position(ir)).filter(|it| is_known(it))?, shape)
        };
        let start = flat(&elements[0])?;
        let count = elements.len() as i64;
        let is_part = |&depth: &usize| {
            shape[depth..].iter().try_fold(1, |all: i64, &size| all.checked_mul(size))
                == Some(count)
        };
        let depth = (0..shape.len()).rfind(is_part)?;
        let is_in_order = elements.iter().map(flat).eq((0..count).map(|it| start.checked_add(it)));
        (is_in_order && start % count == 0).then(|| (source, &first.static_position(ir)[..depth]))
    }
}

impl Fold for FromElements {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let ty = self.dest(rw).ty(rw);
        if let Some(source) = self.taken_from(rw).filter(|source| source.ty(rw) == ty) {
            return source.into();
        }
        let number = |constant: &Option<Attr>| constant.filter(|&it| is_number(it));
        let numbers: Option<Vec<Attr>> = constants.iter().map(number).collect();
        numbers.map(|numbers| Attr::dense(ty, &numbers)).into()
    }
}

/// A list of one scalar over and over is a broadcast.
#[pattern(canonicalizes)]
fn list_of_one_scalar(list: FromElements, rw: &mut Rewriter) -> Matched {
    let first = list.elements(rw)[0];
    require!(list.elements(rw).iter().all(|&element| element == first), "the elements differ");
    replace_with_broadcast(rw, *list, first)
}

/// A list of all the elements of an inner vector, in order, is a cast of that vector.
#[pattern(canonicalizes)]
fn list_of_extracted_part(list: FromElements, rw: &mut Rewriter) -> Matched {
    let (source, position) =
        list.extracted_from(rw).ok_or("the elements are not one part of a vector")?;
    let part = Extract::build(rw, source, position).result(rw);
    replace_with_shape_cast(rw, *list, part)
}

impl Fold for ToElements {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let source = self.source(rw);
        let listed = source.defined_by::<FromElements>(rw).map(|op| op.elements(rw).to_vec());
        let repeated = || Some(vec![repeated_scalar(rw, source)?; self.results(rw).len()]);
        match listed.or_else(repeated) {
            Some(elements) => FoldResult::Replaced(elements.into_iter().map(Into::into).collect()),
            None => FoldResult::Unchanged,
        }
    }
}

/// Takes apart the source of a broadcast in place of its result.
#[pattern(canonicalizes)]
fn elements_of_broadcast(list: ToElements, rw: &mut Rewriter) -> Matched {
    let broadcast =
        list.source(rw).defined_by::<Broadcast>(rw).ok_or("the source is no broadcast")?;
    let source = broadcast.source(rw);
    require!(source.ty(rw).is_vector(), "a scalar is broadcast");
    let ty = list.source(rw).ty(rw);
    let count = listed_count(ty).ok_or("there are too many elements")?;

    let shape = sizes(source.ty(rw));
    let scalars = ToElements::create(rw, source).results(rw).to_vec();
    let element = |flat: usize| {
        let position = position_of(flat as i64, sizes(ty));
        let indices = position[position.len() - shape.len()..].iter().zip(shape);
        scalars[indices.fold(0, |flat, (index, size)| flat * size + index % size) as usize]
    };
    rw.replace_op(list, &(0..count).map(element).collect::<Vec<_>>());
    Ok(())
}
