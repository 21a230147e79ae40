//! Canonical forms of ops that consume a filled tensor.

use transform_ir::prelude::*;

use super::{CopyOp, Fill, Pack, Transpose};
use crate::slice::Slice;
use crate::{affine, tensor};

/// The `linalg.fill` that makes `tensor`.
fn filler_of(ir: &Ir, tensor: Value) -> Result<Fill, Refusal> {
    Ok(tensor.defined_by::<Fill>(ir).ok_or("the tensor is not filled")?)
}

/// Replaces `op` with a fill of `init`.
fn replace_with_fill(rw: &mut Rewriter, op: impl Into<Op>, scalar: Value, init: Value) -> Matched {
    let fill = Fill::build(rw, &[scalar], init).expect("any scalar can be forwarded");
    tensor::replace_with_cast(rw, op, &[fill.result(rw, 0)]);
    Ok(())
}

/// Any element of a filled tensor is the scalar.
#[pattern(canonicalizes)]
fn extract_from_fill(extract: tensor::Extract, rw: &mut Rewriter) -> Matched {
    let fill = filler_of(rw, extract.tensor(rw))?;
    rw.replace_op(extract, &[fill.scalar(rw)]);
    Ok(())
}

/// Expands the init of a fill, and fills that instead.
#[pattern(canonicalizes)]
fn fill_after_expansion(expand: tensor::ExpandShape, rw: &mut Rewriter) -> Matched {
    fill_after_reshape(rw, *expand, expand.src(rw))
}

/// Collapses the init of a fill, and fills that instead.
#[pattern(canonicalizes)]
fn fill_after_collapse(collapse: tensor::CollapseShape, rw: &mut Rewriter) -> Matched {
    fill_after_reshape(rw, *collapse, collapse.src(rw))
}

fn fill_after_reshape(rw: &mut Rewriter, reshape: Op, source: Value) -> Matched {
    let fill = filler_of(rw, source)?;
    let mut mapping = Mapping::new();
    mapping.map(source, fill.init(rw));
    let init = rw.clone_op(reshape, &mut mapping).result(rw, 0);
    replace_with_fill(rw, reshape, fill.scalar(rw), init)
}

/// Joins the inits of fills with one scalar, and fills that instead.
#[pattern(canonicalizes)]
fn fill_after_concat(concat: tensor::Concat, rw: &mut Rewriter) -> Matched {
    let fills = concat.inputs(rw).iter().map(|&input| filler_of(rw, input));
    let fills = fills.collect::<Result<Vec<Fill>, _>>()?;
    let scalar = fills[0].scalar(rw);
    require!(fills.iter().all(|fill| fill.scalar(rw) == scalar), "the scalars differ");
    let inits: Vec<Value> = fills.iter().map(|fill| fill.init(rw)).collect();
    let ty = concat.joined(rw).ty(rw);
    let joined = tensor::Concat::create(rw, concat.dim(rw), &inits, ty).joined(rw);
    replace_with_fill(rw, concat, scalar, joined)
}

/// Keeps the search along a long chain of insertions from taking quadratic time.
const MAX_INSERTIONS_SKIPPED: usize = 64;

/// Inserts just the source of a padded tensor where the destination already holds the padding.
#[pattern(canonicalizes, benefit = 0)]
fn insert_without_padding(insert: tensor::InsertSlice, rw: &mut Rewriter) -> Matched {
    let pad = insert.source(rw).defined_by::<tensor::Pad>(rw).ok_or("its source is not padded")?;
    let slice = insert.slice(rw);
    let low = pad.low_padding(rw);
    require!(low.len() == slice.rank() && slice.has_unit_strides(rw), "the slice is no plain box");
    let mut amounts = pad.static_low(rw).iter().chain(pad.static_high(rw));
    require!(amounts.all(|&it| it >= 0 || it == DYNAMIC), "the pad cuts elements off");

    let dest = insert.dest(rw);
    let before_elsewhere = |&dest: &Value| {
        let earlier = dest.defined_by::<tensor::InsertSlice>(rw)?;
        earlier.slice(rw).is_disjoint_from(rw, &slice).then(|| earlier.dest(rw))
    };
    let chain = std::iter::successors(Some(dest), before_elsewhere);
    let fill = filler_of(rw, chain.take(MAX_INSERTIONS_SKIPPED).last().unwrap_or(dest))?;
    require!(
        pad.uniform_element(rw) == Some(fill.scalar(rw)),
        "the destination holds another scalar"
    );

    let sum = AffineMap::new(2, 0, &[AffineExpr::dim(0) + AffineExpr::dim(1)]);
    let shift = |(low, offset)| affine::apply_folded(rw, sum, &[low, offset]);
    let offsets = low.into_iter().zip(slice.offsets).map(shift).collect();
    let source = pad.source(rw);
    let slice = Slice::contiguous(offsets, tensor::sizes(rw, source));
    let source = tensor::cast_to(rw, source, source.ty(rw).with_shape(&slice.shape()));
    let unpadded = tensor::InsertSlice::build(rw, source, dest, &slice);
    rw.replace_op_with(insert, unpadded);
    Ok(())
}

/// Padding a filled tensor with the same scalar is one larger fill.
#[pattern(canonicalizes, benefit = 0)]
fn fill_padded_shape(pad: tensor::Pad, rw: &mut Rewriter) -> Matched {
    let scalar = filler_of(rw, pad.source(rw))?.scalar(rw);
    require!(pad.uniform_element(rw) == Some(scalar), "it pads with another scalar");
    let sizes = pad.result_sizes(rw);
    let init = tensor::Empty::build(rw, &sizes, scalar.ty(rw)).tensor(rw);
    replace_with_fill(rw, pad, scalar, init)
}

/// Replaces `op`, which only moves the elements of `input` into `init`, with a fill.
fn fill_in_place_of_move(rw: &mut Rewriter, op: Op, input: Value, init: Value) -> Matched {
    let scalar = filler_of(rw, input)?.scalar(rw);
    require!(scalar.ty(rw) == init.ty(rw).element_type(), "it converts the elements");
    replace_with_fill(rw, op, scalar, init)
}

/// A copy of a filled tensor is a fill.
#[pattern(canonicalizes)]
fn fill_in_place_of_copy(copy: CopyOp, rw: &mut Rewriter) -> Matched {
    fill_in_place_of_move(rw, *copy, copy.inputs(rw)[0], copy.outputs(rw)[0])
}

/// A copy overwrites all that a fill of its destination wrote.
#[pattern(canonicalizes)]
fn copy_past_fill(copy: CopyOp, rw: &mut Rewriter) -> Matched {
    let fill = filler_of(rw, copy.outputs(rw)[0])?;
    copy.set_outputs(rw, &[fill.init(rw)]);
    Ok(())
}

/// A transposition of a filled tensor is a fill.
#[pattern(canonicalizes)]
fn fill_in_place_of_transposition(transpose: Transpose, rw: &mut Rewriter) -> Matched {
    fill_in_place_of_move(rw, *transpose, transpose.input(rw), transpose.init(rw))
}

/// A pack of a filled tensor is a fill, unless it pads with another scalar.
#[pattern(canonicalizes)]
fn fill_in_place_of_pack(pack: Pack, rw: &mut Rewriter) -> Matched {
    let scalar = filler_of(rw, pack.source(rw))?.scalar(rw);
    require!(pack.padding_value(rw).is_none_or(|it| it == scalar), "it pads with another scalar");
    fill_in_place_of_move(rw, *pack, pack.source(rw), pack.dest(rw))
}
