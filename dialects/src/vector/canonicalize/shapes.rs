//! Merging broadcasts, casts and transpositions.

use transform_ir::prelude::*;

use super::{
    flat_index, is_broadcastable, position_of, read_from, replace_with_broadcast,
    replace_with_shape_cast, reshaped_uniform, sizes,
};
use crate::arith::cast_folds::repeat_bits;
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
        read_from(rw, self.source_use(rw), original)
    }
}

/// A broadcast of a broadcast is one broadcast.
#[pattern(canonicalizes)]
fn merge_broadcasts(second: Broadcast, rw: &mut Rewriter) -> Matched {
    let first =
        second.source(rw).defined_by::<Broadcast>(rw).ok_or("the source is no broadcast")?;
    second.set_source(rw, first.source(rw));
    Ok(())
}

impl Fold for ShapeCast {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let (source, ty) = (self.source(rw), self.result(rw).ty(rw));
        if source.ty(rw) == ty {
            return source.into();
        }
        let listed = || constants[0]?.reshaped(ty);
        if let Some(constant) = reshaped_uniform(constants[0], ty).or_else(listed) {
            return constant.into();
        }
        let transpose = source.defined_by::<Transpose>(rw).filter(|op| op.keeps_order(rw));
        let cast = source.defined_by::<ShapeCast>(rw).map(|op| op.source(rw));
        let original = cast.or(transpose.map(|op| op.vector(rw)));
        read_from(rw, self.source_use(rw), original)
    }
}

/// A cast needs no broadcast before it that repeats nothing.
#[pattern(canonicalizes)]
fn cast_of_padded_shape(cast: ShapeCast, rw: &mut Rewriter) -> Matched {
    let broadcast =
        cast.source(rw).defined_by::<Broadcast>(rw).ok_or("the source is no broadcast")?;
    let original = broadcast.source(rw);
    require!(original.ty(rw).is_vector(), "a scalar is broadcast");
    let repeats_nothing = differ_in_leading_ones(original.ty(rw), cast.source(rw).ty(rw));
    require!(repeats_nothing, "the broadcast repeats elements");
    cast.set_source(rw, original);
    Ok(())
}

/// A cast of a broadcast is a broadcast, if both would repeat the source as a whole, or along the
/// same dimensions.
#[pattern(canonicalizes)]
fn cast_of_broadcast(cast: ShapeCast, rw: &mut Rewriter) -> Matched {
    let broadcast =
        cast.source(rw).defined_by::<Broadcast>(rw).ok_or("the source is no broadcast")?;
    let original = broadcast.source(rw);
    let before = cast.source(rw).ty(rw);
    let after = cast.result(rw).ty(rw);
    require!(is_broadcastable(original.ty(rw), after), "no broadcast gives the new shape");
    let block = without_leading_ones(original.ty(rw));
    let is_repeated_whole = dims(before).ends_with(&block) && dims(after).ends_with(&block);
    require!(
        is_repeated_whole || differ_in_leading_ones(before, after),
        "a broadcast to the new shape would order the elements differently"
    );
    replace_with_broadcast(rw, *cast, original)
}

impl Fold for BitCast {
    fn fold(&self, rw: &mut Rewriter, constants: &[Option<Attr>]) -> FoldResult {
        let source = self.source(rw);
        let ty = self.result(rw).ty(rw);
        if source.ty(rw) == ty {
            return source.into();
        }
        // Joining equal elements gives the same bits whatever the target's byte order.
        let narrow = constants[0].and_then(Attr::as_splat);
        let element = source.ty(rw).element_type();
        if let Some(wide) =
            narrow.and_then(|narrow| repeat_bits(narrow, element, ty.element_type()))
        {
            return Attr::splat(ty, wide).into();
        }
        let original = source.defined_by::<BitCast>(rw).map(|cast| cast.source(rw));
        read_from(rw, self.source_use(rw), original)
    }
}

impl Transpose {
    /// Whether only dimensions of size 1 move, so that the elements stay in their order.
    fn keeps_order(self, ir: &Ir) -> bool {
        let dims = dims(self.vector(ir).ty(ir));
        self.permutation(ir).iter().filter(|&&dim| !dims[dim as usize].is_one()).is_sorted()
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

/// Two transpositions are one.
#[pattern(canonicalizes)]
fn merge_transposes(second: Transpose, rw: &mut Rewriter) -> Matched {
    let first =
        second.vector(rw).defined_by::<Transpose>(rw).ok_or("the source is no transposition")?;
    let before = first.permutation(rw);
    let both: Vec<i64> = second.permutation(rw).iter().map(|&dim| before[dim as usize]).collect();
    let merged = Transpose::build(rw, first.vector(rw), &both);
    rw.replace_op_with(second, merged);
    Ok(())
}

/// A transposition that keeps the elements in their order merges with a cast before it.
#[pattern(canonicalizes)]
fn transpose_of_shape_cast(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    let cast =
        transpose.vector(rw).defined_by::<ShapeCast>(rw).ok_or("the source is no shape cast")?;
    require!(transpose.keeps_order(rw), "it reorders the elements");
    replace_with_shape_cast(rw, *transpose, cast.source(rw))
}

/// A transposition that only exchanges neighboring dimensions along which a broadcast repeats is a
/// broadcast.
#[pattern(canonicalizes)]
fn transpose_of_broadcast(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    let broadcast =
        transpose.vector(rw).defined_by::<Broadcast>(rw).ok_or("the source is no broadcast")?;
    let source = broadcast.source(rw);
    let own = dims(source.ty(rw));
    let permutation = transpose.permutation(rw);
    for (dim, size) in (permutation.len() - own.len()..).zip(own) {
        let stays = permutation[dim] == dim as i64;
        let is_crossed = permutation[..dim].iter().any(|&other| other > dim as i64);
        require!(
            size.is_one() || stays && !is_crossed,
            "dimension {dim} of the source moves among the others"
        );
    }
    replace_with_broadcast(rw, *transpose, source)
}

/// The transposition of a list of elements is the list in another order.
#[pattern(canonicalizes)]
fn transpose_of_list(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    let source = transpose.vector(rw);
    let list = source.defined_by::<FromElements>(rw).ok_or("the source is no list of elements")?;
    let elements = list.elements(rw);
    let ty = transpose.result(rw).ty(rw);
    let element = |flat: usize| {
        let position = position_of(flat as i64, sizes(ty));
        let mut original = position.clone();
        for (&dim, index) in transpose.permutation(rw).iter().zip(position) {
            original[dim as usize] = index;
        }
        Some(elements[flat_index(&original, sizes(source.ty(rw)))? as usize])
    };
    let reordered: Option<Vec<Value>> = (0..elements.len()).map(element).collect();
    let reordered = FromElements::create(rw, &reordered.ok_or("there are too many elements")?, ty);
    rw.replace_op_with(transpose, reordered);
    Ok(())
}
