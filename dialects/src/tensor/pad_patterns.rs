//! Canonicalization of `tensor.pad`.

use transform_ir::prelude::*;

use super::pad::padded_shape;
use super::{Cast, ExtractSlice, Pad, more_static_source, replace_with_cast, shape_of};
use crate::affine;
use crate::slice::{all_equal_to, compatible_shapes, fold_mixed_list, static_list};

const IS_KEPT: &str = "it is marked `nofold`";

/// A pad that adds nothing is its source.
#[pattern(canonicalizes)]
fn drop_empty_padding(pad: Pad, rw: &mut Rewriter) -> Matched {
    require!(!pad.nofold(rw), "{IS_KEPT}");
    let adds_nothing =
        all_equal_to(rw, &pad.low_padding(rw), 0) && all_equal_to(rw, &pad.high_padding(rw), 0);
    require!(adds_nothing, "it may add elements");
    let source = pad.source(rw);
    let fits = compatible_shapes(shape_of(rw, source), shape_of(rw, pad.padded(rw)));
    require!(fits, "its type contradicts that of its source");
    replace_with_cast(rw, pad, &[source]);
    Ok(())
}

/// The low and high padding with constants as numbers, if that makes the result more static. Otherwise
/// they stay operands, as in MLIR.
fn static_padding(ir: &Ir, pad: Pad) -> Option<[Vec<OpFoldResult>; 2]> {
    let mut sides = [pad.low_padding(ir), pad.high_padding(ir)];
    for side in &mut sides {
        fold_mixed_list(ir, side, |amount| amount >= 0);
    }
    let [low, high] = sides.each_ref().map(|side| static_list(side));
    let implied = padded_shape(shape_of(ir, pad.source(ir)), &low, &high);
    let mut sizes = implied.iter().zip(shape_of(ir, pad.padded(ir)));
    sizes.any(|(&implied, &declared)| implied != DYNAMIC && declared == DYNAMIC).then_some(sides)
}

/// The type that the only user asserts. A cast in another block may not run, and so says nothing.
fn asserted_type(ir: &Ir, pad: Pad) -> Option<Type> {
    let cast = pad.padded(ir).only_user(ir)?.cast::<Cast>(ir)?;
    cast.asserted_type(ir).filter(|_| cast.block(ir) == pad.block(ir))
}

/// Takes in what constants and neighbouring casts say about the sizes.
#[pattern(canonicalizes)]
fn make_pad_static(pad: Pad, rw: &mut Rewriter) -> Matched {
    let padding = static_padding(rw, pad);
    let source = more_static_source(rw, pad.source(rw));
    let asserted = asserted_type(rw, pad);
    require!(padding.is_some() || source.is_some() || asserted.is_some(), "nothing more is known");
    let [low, high] = padding.unwrap_or_else(|| [pad.low_padding(rw), pad.high_padding(rw)]);
    let source = source.unwrap_or(pad.source(rw));
    let known = asserted.unwrap_or(pad.padded(rw).ty(rw)).shape().unwrap_or(&[]);
    let inferred = padded_shape(shape_of(rw, source), &static_list(&low), &static_list(&high));
    require!(compatible_shapes(&inferred, known), "the sizes contradict each other");
    let padded = pad.rebuild(rw, source, &low, &high, Some(known)).padded(rw);
    replace_with_cast(rw, pad, &[padded]);
    Ok(())
}

fn require_same_element(ir: &Ir, a: Pad, b: Pad) -> Matched {
    let elements = a.uniform_element(ir).zip(b.uniform_element(ir));
    let (a, b) = elements.ok_or("a padding element depends on its position")?;
    let are_equal = a == b || a.constant(ir).is_some_and(|a| b.constant(ir) == Some(a));
    require!(are_equal, "the two pad with different elements");
    Ok(())
}

/// Two pads with the same element are one.
#[pattern(canonicalizes)]
fn merge_pads(pad: Pad, rw: &mut Rewriter) -> Matched {
    let first = pad.source(rw).defined_by::<Pad>(rw).ok_or("its source is no pad")?;
    require!(!pad.nofold(rw) && !first.nofold(rw), "{IS_KEPT}");
    require_same_element(rw, pad, first)?;
    let sum = AffineMap::new(2, 0, &[AffineExpr::dim(0) + AffineExpr::dim(1)]);
    let mut add = |side: fn(Pad, &Ir) -> Vec<OpFoldResult>| -> Vec<OpFoldResult> {
        let pairs = side(pad, rw).into_iter().zip(side(first, rw));
        pairs.map(|(a, b)| affine::apply_folded(rw, sum, &[a, b])).collect()
    };
    let high = add(Pad::high_padding);
    let low = add(Pad::low_padding);
    let known = shape_of(rw, pad.padded(rw));
    let padded = pad.rebuild(rw, first.source(rw), &low, &high, Some(known)).padded(rw);
    replace_with_cast(rw, pad, &[padded]);
    Ok(())
}

/// The slice that `pad` pads, if it is a plain box with padding only after it.
fn padded_box(ir: &Ir, pad: Pad) -> Result<ExtractSlice, Refusal> {
    let extract =
        pad.source(ir).defined_by::<ExtractSlice>(ir).ok_or("a pad's source is no slice")?;
    let keeps_rank = extract.static_sizes(ir).len() == shape_of(ir, extract.part(ir)).len();
    require!(keeps_rank && extract.slice(ir).has_unit_strides(ir), "a slice is no plain box");
    require!(all_equal_to(ir, &pad.low_padding(ir), 0), "a pad adds elements in front");
    Ok(extract)
}

/// Slicing and padding along some dimensions, and then along others, is done in one go. Two levels of
/// tiling leave such chains.
///
/// ```text
/// pad(slice(pad(slice(t, [i, 0] [m, 64]), high [p, 0]), [0, j] [8, n]), high [0, q])
///   becomes
/// pad(slice(t, [i, j] [m, n]), high [p, q])
/// ```
#[pattern(canonicalizes)]
fn merge_orthogonal_pads(second: Pad, rw: &mut Rewriter) -> Matched {
    let second_slice = padded_box(rw, second)?;
    let first = second_slice.source(rw).defined_by::<Pad>(rw).ok_or("the slice is not of a pad")?;
    require!(!first.nofold(rw), "{IS_KEPT}");
    let first_slice = padded_box(rw, first)?;
    require_same_element(rw, first, second)?;

    let is_zero = |index: OpFoldResult| index.constant_int(rw) == Some(0);
    let outer = first_slice.slice(rw);
    let mut slice = second_slice.slice(rw);
    let mut high = second.high_padding(rw);
    for (dim, earlier) in first.high_padding(rw).into_iter().enumerate() {
        if is_zero(slice.offsets[dim]) {
            slice.offsets[dim] = outer.offsets[dim];
        } else {
            require!(
                is_zero(outer.offsets[dim]),
                "both slices have an offset along dimension {dim}"
            );
        }
        if is_zero(earlier) {
            continue;
        }
        require!(is_zero(high[dim]), "both pad dimension {dim}");
        // Only then does the second slice hold all of the first padding.
        let padded_size = shape_of(rw, first.padded(rw))[dim];
        let is_whole = slice.sizes[dim].constant_int(rw) == Some(padded_size);
        require!(is_whole, "the second slice cuts the padded dimension {dim}");
        slice.sizes[dim] = outer.sizes[dim];
        high[dim] = earlier;
    }
    let source = first_slice.source(rw);
    slice.check_in_bounds(shape_of(rw, source))?;
    let known = shape_of(rw, second.padded(rw));
    let low = second.low_padding(rw);
    let inferred = padded_shape(&slice.shape(), &static_list(&low), &static_list(&high));
    require!(compatible_shapes(&inferred, known), "the sizes contradict each other");
    let part = ExtractSlice::build(rw, source, &slice).part(rw);
    let padded = second.rebuild(rw, part, &low, &high, Some(known)).padded(rw);
    replace_with_cast(rw, second, &[padded]);
    Ok(())
}
