//! Moving collapses down and expansions up past each other, and past padding.
//!
//! ```text
//! expand [[0], [1, 2]] (collapse [[0, 1], [2]] %t)      becomes      collapse (expand %t)
//! ```
//!
//! Each pair has to work on different dimensions.

use transform_ir::prelude::*;

use super::is_only_use;
use crate::interfaces::reshape::Reassociation;
use crate::interfaces::slice::count_dynamic;
use crate::tensor::{self, CollapseShape, ExpandShape, Pad, shape_of};
use crate::transforms::indexing::{as_typed, typed_sizes};

/// Moves collapses below, and expansions above, the reshapes and pads that work on other dimensions.
#[pattern_set]
pub struct MoveReshapes;

/// Groups of these `lengths`, one after another.
pub(super) fn groups_of(lengths: impl IntoIterator<Item = usize>) -> Reassociation {
    let mut next = 0;
    let group = |length: usize| {
        next += length;
        (next - length..next).collect()
    };
    lengths.into_iter().map(group).collect()
}

/// An expansion can come before a collapse of other dimensions.
#[pattern(set = MoveReshapes)]
fn expand_before_collapse(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let collapse =
        expand.src(rw).defined_by::<CollapseShape>(rw).ok_or("the source is no collapse")?;
    let source = collapse.src(rw);
    let pairs: Vec<_> = collapse.groups(rw).into_iter().zip(expand.groups(rw)).collect();
    require!(!pairs.is_empty(), "the collapsed tensor has no dimensions");
    for (merged, split) in &pairs {
        let sizes_of = |value, dims: &[usize]| &shape_of(rw, value)[dims[0]..][..dims.len()];
        let before = sizes_of(source, merged);
        let is_undone = before == sizes_of(expand.expanded(rw), split) && count_dynamic(before) < 2;
        require!(
            is_undone || (merged.len() == 1) != (split.len() == 1),
            "both reshape one dimension"
        );
    }

    let source_sizes = typed_sizes(rw, source);
    let result_sizes = expand.sizes(rw);
    let mut sizes = Vec::new();
    let mut split_lengths = Vec::new();
    let mut merged_lengths = Vec::new();
    for (merged, split) in &pairs {
        if merged.len() < split.len() {
            sizes.extend(split.iter().map(|&dim| result_sizes[dim]));
            split_lengths.push(split.len());
        } else {
            sizes.extend(merged.iter().map(|&dim| source_sizes[dim]));
            split_lengths.extend(vec![1; merged.len()]);
        }
        match merged.len() > split.len() {
            true => merged_lengths.push(merged.len()),
            false => merged_lengths.extend(vec![1; split.len()]),
        }
    }
    let mut value = source;
    if split_lengths.len() < sizes.len() {
        value = ExpandShape::build(rw, value, &groups_of(split_lengths), &sizes).expanded(rw);
    }
    if merged_lengths.len() < sizes.len() {
        value = CollapseShape::build(rw, value, &groups_of(merged_lengths)).collapsed(rw);
    }
    tensor::replace_with_cast(rw, *expand, &[value]);
    Ok(())
}

/// The low and high amounts of `pad` for a tensor whose dimensions are split into `groups`.
fn split_amounts(
    ir: &Ir,
    pad: Pad,
    groups: &Reassociation,
) -> Result<[Vec<OpFoldResult>; 2], Refusal> {
    require!(
        pad.uniform_element(ir).is_some() && pad.is_memory_effect_free(ir),
        "the padding is not one value"
    );
    require!(!groups.is_empty(), "the padded tensor has no dimensions");
    let split = |amounts: Vec<OpFoldResult>| {
        let mut split = Vec::new();
        for (amount, group) in amounts.into_iter().zip(groups) {
            let is_whole = group.len() == 1;
            require!(
                is_whole || amount.constant_int(ir) == Some(0),
                "a reshaped dimension is padded"
            );
            split.extend(vec![if is_whole { amount } else { OpFoldResult::index(0) }; group.len()]);
        }
        Ok::<_, Refusal>(split)
    };
    Ok([split(pad.low_padding(ir))?, split(pad.high_padding(ir))?])
}

/// Pads `source`, whose dimensions are those of the source of `pad` split into `groups`, as `pad` does.
fn pad_split(
    rw: &mut Rewriter,
    pad: Pad,
    source: Value,
    groups: &Reassociation,
    amounts: &[Vec<OpFoldResult>; 2],
) -> Value {
    let mut shape = shape_of(rw, source).to_vec();
    for (group, &padded) in groups.iter().zip(shape_of(rw, pad.padded(rw))) {
        if let [whole] = group[..] {
            shape[whole] = padded;
        }
    }
    let element = pad.materialize_element(rw).expect("the amounts were split for one value");
    let ty = source.ty(rw).with_shape(&shape);
    let new = Pad::build_as(rw, source, &amounts[0], &amounts[1], element, ty);
    let nofold = pad.nofold(rw);
    new.set_nofold(rw, nofold);
    new.padded(rw)
}

/// Padding can come before a collapse of other dimensions.
#[pattern(set = MoveReshapes)]
fn pad_before_collapse(pad: Pad, rw: &mut Rewriter) -> Matched {
    let collapse =
        pad.source(rw).defined_by::<CollapseShape>(rw).ok_or("the source is no collapse")?;
    require!(is_only_use(rw, pad.source(rw)), "the collapse has other uses");
    let groups = collapse.groups(rw);
    let amounts = split_amounts(rw, pad, &groups)?;
    let source = collapse.src(rw);
    let padded = pad_split(rw, pad, source, &groups, &amounts);
    let collapsed = CollapseShape::build(rw, padded, &groups).collapsed(rw);
    tensor::replace_with_cast(rw, *pad, &[collapsed]);
    Ok(())
}

/// An expansion can come before the padding of other dimensions.
#[pattern(set = MoveReshapes)]
fn expand_before_pad(expand: ExpandShape, rw: &mut Rewriter) -> Matched {
    let pad = expand.src(rw).defined_by::<Pad>(rw).ok_or("the source is no pad")?;
    require!(is_only_use(rw, expand.src(rw)), "the pad has other uses");
    let groups = expand.groups(rw);
    let amounts = split_amounts(rw, pad, &groups)?;
    let source = pad.source(rw);
    let mut sizes = expand.sizes(rw);
    for (dim, (group, &typed)) in groups.iter().zip(shape_of(rw, source)).enumerate() {
        if let [whole] = group[..] {
            let size = tensor::dim(rw, source, dim);
            sizes[whole] = as_typed(rw, size, typed);
        }
    }
    let expanded = ExpandShape::build(rw, source, &groups, &sizes).expanded(rw);
    let padded = pad_split(rw, pad, expanded, &groups, &amounts);
    tensor::replace_with_cast(rw, *expand, &[padded]);
    Ok(())
}
