//! Merging broadcasts, casts and transpositions.

use transform_ir::prelude::*;

use super::masks::{transpose_mask, trim_mask};
use super::{
    flat_index, is_broadcastable, listed_count, position_of, read_from, replace, reshaped_uniform,
    sizes,
};
use crate::vector::types::{Dim, dims};
use crate::vector::{BitCast, Broadcast, FromElements, ShapeCast, Transpose};

/// What `value` repeats, if it is a broadcast or a cast that only adds leading dimensions.
pub(super) fn broadcast_source(ir: &Ir, value: Value) -> Option<Value> {
    value.defined_by::<Broadcast>(ir).map(|op| op.source(ir)).or_else(|| {
        let source = value.defined_by::<ShapeCast>(ir)?.source(ir);
        dims(value.ty(ir)).ends_with(&dims(source.ty(ir))).then_some(source)
    })
}

fn without_leading_ones(ty: Type) -> Vec<Dim> {
    dims(ty).into_iter().skip_while(|dim| dim.is_one()).collect()
}

/// Whether a cast between the two types only adds or drops leading dimensions of size 1.
fn differ_in_leading_ones(a: Type, b: Type) -> bool {
    without_leading_ones(a) == without_leading_ones(b)
}

impl Fold for Broadcast {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.vector(rw).ty(rw));
        if source.ty(rw) == ty {
            return source.into();
        }
        if let Some(constant) = reshaped_uniform(constants[0], ty) {
            return constant.into();
        }
        let original =
            source.defined_by::<ShapeCast>(rw).map(|cast| cast.source(rw)).filter(|it| {
                differ_in_leading_ones(it.ty(rw), source.ty(rw)) && is_broadcastable(it.ty(rw), ty)
            });
        read_from(rw, **self, original)
    }
}

impl Canonicalize for Broadcast {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let original = self.source(rw).defined_by::<Broadcast>(rw).map(|op| op.source(rw));
        read_from(rw, **self, original) == FoldResult::InPlace
    }
}

impl Fold for ShapeCast {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        if source.ty(rw) == ty {
            return source.into();
        }
        let listed =
            || listed_count(ty).and(Some(Attr::dense(ty, &constants[0]?.dense_elements()?)));
        if let Some(constant) = reshaped_uniform(constants[0], ty).or_else(listed) {
            return constant.into();
        }
        let transpose = source.defined_by::<Transpose>(rw).filter(|op| op.keeps_order(rw));
        let cast = source.defined_by::<ShapeCast>(rw).map(|op| op.source(rw));
        let padded = source.defined_by::<Broadcast>(rw).map(|op| op.source(rw)).filter(|it| {
            it.ty(rw).is_vector()
                && differ_in_leading_ones(it.ty(rw), source.ty(rw))
                && !is_broadcastable(it.ty(rw), ty)
        });
        let original = cast.or(padded).or(transpose.map(|op| op.vector(rw)));
        read_from(rw, **self, original)
    }
}

impl Canonicalize for ShapeCast {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        // Both broadcasts have to repeat the source as a whole, or along the same dimensions.
        let repeated = source.defined_by::<Broadcast>(rw).map(|op| op.source(rw)).filter(|it| {
            let (original, block) = (it.ty(rw), without_leading_ones(it.ty(rw)));
            let is_repeated_whole =
                dims(source.ty(rw)).ends_with(&block) && dims(ty).ends_with(&block);
            is_broadcastable(original, ty)
                && (is_repeated_whole || differ_in_leading_ones(source.ty(rw), ty))
        });
        let simpler = if let Some(repeated) = repeated {
            Some(Broadcast::create(rw, repeated, ty).vector(rw))
        } else {
            trim_mask(rw, source, ty)
        };
        replace(rw, **self, simpler)
    }
}

impl Fold for BitCast {
    fn fold(&self, rw: &mut Rewriter, _: &[Option<Attr>]) -> FoldResult {
        let source = self.source(rw);
        if source.ty(rw) == self.result(rw).ty(rw) {
            return source.into();
        }
        let original = source.defined_by::<BitCast>(rw).map(|cast| cast.source(rw));
        read_from(rw, **self, original)
    }
}

impl Transpose {
    /// Whether only dimensions of size 1 move, so that the elements stay in their order.
    fn keeps_order(self, ir: &Ir) -> bool {
        let dims = dims(self.vector(ir).ty(ir));
        self.permutation(ir).iter().filter(|&&dim| !dims[dim as usize].is_one()).is_sorted()
    }

    /// The source of a broadcast whose own dimensions all stay in their places.
    fn unmoved_broadcast(self, ir: &Ir) -> Option<Value> {
        let source = self.vector(ir).defined_by::<Broadcast>(ir)?.source(ir);
        let (own, permutation) = (dims(source.ty(ir)), self.permutation(ir));
        let stays = |(dim, size): (usize, &Dim)| size.is_one() || permutation[dim] == dim as i64;
        (permutation.len() - own.len()..).zip(&own).all(stays).then_some(source)
    }

    fn reordered_elements(self, ir: &Ir) -> Option<Vec<Value>> {
        let elements = self.vector(ir).defined_by::<FromElements>(ir)?.elements(ir);
        let element = |flat: usize| {
            let position = position_of(flat as i64, sizes(self.result(ir).ty(ir)));
            let mut original = position.clone();
            for (&dim, index) in self.permutation(ir).iter().zip(position) {
                original[dim as usize] = index;
            }
            Some(elements[flat_index(&original, sizes(self.vector(ir).ty(ir)))? as usize])
        };
        (0..elements.len()).map(element).collect()
    }
}

impl Fold for Transpose {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.vector(rw), self.result(rw).ty(rw));
        if source.ty(rw) == ty && self.keeps_order(rw) {
            return source.into();
        }
        reshaped_uniform(constants[0], ty).into()
    }
}

impl Canonicalize for Transpose {
    fn canonicalize(&self, rw: &mut Rewriter) -> bool {
        let (source, ty) = (self.vector(rw), self.result(rw).ty(rw));
        let permutation = self.permutation(rw);
        let simpler = if let Some(first) = source.defined_by::<Transpose>(rw) {
            let (original, before) = (first.vector(rw), first.permutation(rw));
            let both: Vec<i64> = permutation.iter().map(|&dim| before[dim as usize]).collect();
            Some(Transpose::create(rw, original, &both, ty).result(rw))
        } else if let Some(cast) =
            source.defined_by::<ShapeCast>(rw).filter(|_| self.keeps_order(rw))
        {
            let original = cast.source(rw);
            Some(ShapeCast::create(rw, original, ty).result(rw))
        } else if let Some(repeated) = self.unmoved_broadcast(rw) {
            Some(Broadcast::create(rw, repeated, ty).vector(rw))
        } else if let Some(elements) = self.reordered_elements(rw) {
            Some(FromElements::create(rw, &elements, ty).dest(rw))
        } else {
            transpose_mask(rw, source, permutation, ty)
        };
        replace(rw, **self, simpler)
    }
}
