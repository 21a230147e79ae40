//! Simplifying the ops that list a vector's elements.

use transform_ir::prelude::*;

use super::{
    flat_index, is_known, is_number, listed_count, position_of, repeated_scalar, replace, sizes,
};
use crate::vector::{Broadcast, Extract, FromElements, ShapeCast, ToElements};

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
        let (source, position) = (first.source(ir), first.static_position(ir));
        let shape = Some(source.ty(ir)).filter(|ty| !ty.is_scalable()).map(sizes)?;
        let flat = |element: &Value| {
            let op = element.defined_by::<Extract>(ir).filter(|op| op.source(ir) == source)?;
            flat_index(Some(op.static_position(ir)).filter(|it| is_known(it))?, shape)
        };
        let (start, count) = (flat(&elements[0])?, elements.len() as i64);
        let is_part = |&depth: &usize| {
            shape[depth..].iter().try_fold(1, |all: i64, &size| all.checked_mul(size))
                == Some(count)
        };
        let depth = (0..shape.len()).find(is_part)?;
        let is_in_order = elements.iter().map(flat).eq((0..count).map(|it| start.checked_add(it)));
        (is_in_order && start % count == 0).then(|| (source, &position[..depth]))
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

impl Canonicalize for FromElements {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (first, ty) = (self.elements(rw)[0], self.dest(rw).ty(rw));
        let simpler = if self.elements(rw).iter().all(|&element| element == first) {
            Some(Broadcast::create(rw, first, ty).vector(rw))
        } else {
            self.extracted_from(rw).map(|(source, position)| {
                let part = Extract::build(rw, source, position).result(rw);
                ShapeCast::create(rw, part, ty).result(rw)
            })
        };
        replace(rw, **self, simpler)
    }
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

impl Canonicalize for ToElements {
    /// Takes apart the source of a broadcast in place of its result.
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let ty = self.source(rw).ty(rw);
        let source = self.source(rw).defined_by::<Broadcast>(rw).map(|op| op.source(rw));
        let (Some(source), Some(count)) =
            (source.filter(|source| source.ty(rw).is_vector()), listed_count(ty))
        else {
            return false;
        };
        let (shape, scalars) = (sizes(source.ty(rw)), ToElements::create(rw, source));
        let element = |flat: usize| {
            let position = position_of(flat as i64, sizes(ty));
            let indices = position[position.len() - shape.len()..].iter().zip(shape);
            let flat = indices.fold(0, |flat, (index, size)| flat * size + index % size);
            scalars.result(rw, flat as usize)
        };
        let elements: Vec<Value> = (0..count).map(element).collect();
        rw.replace_op(**self, &elements);
        true
    }
}
